# UNTRIED: no Docker engine has built this. The package that it installs is tested.
#
#   scripts/build
#   docker build -f packaging/docker/culvert.Dockerfile -t culvert packaging/target/dist
FROM debian:12

# PostgreSQL's programs are for the private cluster, so its own cluster is not made.
RUN --mount=type=bind,target=/dist \
    useradd --uid 7400 --user-group --home-dir /var/lib/culvert --shell /usr/sbin/nologin culvert \
 && install -d -m 700 -o culvert -g culvert /var/lib/culvert \
 && mkdir /etc/postgresql-common \
 && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.conf \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /dist/culvert_*.deb curl postgresql \
 && rm -rf /var/lib/apt/lists/*

USER 7400:7400
# This makes /var/lib/culvert the default data directory, of serve and of commands run beside it.
ENV XDG_DATA_HOME=/var/lib
VOLUME /var/lib/culvert
EXPOSE 7400 7443
HEALTHCHECK --start-period=60s CMD ["curl", "-fsS", "http://127.0.0.1:7400/readyz"]
ENTRYPOINT ["culvert"]
CMD ["serve"]
