# UNTRIED: no Docker engine has built this. The package that it installs is tested.
#
#   scripts/build
#   docker build -f packaging/docker/culvert-agent.Dockerfile -t culvert-agent packaging/target/dist
FROM debian:12

RUN --mount=type=bind,target=/dist \
    useradd --uid 7401 --user-group --home-dir /var/lib/culvert-agent --shell /usr/sbin/nologin culvert-agent \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /dist/culvert-agent_*.deb \
 && rm -rf /var/lib/apt/lists/*

USER 7401:7401
VOLUME /var/lib/culvert-agent
# The agent has no port to ask, so each check dials the relay. It must not dial the sources: MySQL
# blocks a host after 100 connections that log in to nothing.
HEALTHCHECK --interval=5m --timeout=2m CMD ["culvert-agent", "doctor", "--skip-sources"]
ENTRYPOINT ["culvert-agent"]
CMD ["run"]
