# UNTRIED: no Docker engine has run this. A test runs Culvert's command lines and health checks in it
# as plain processes. docs/start/install.md says how to start it, and what goes into .env.

x-culvert: &culvert
  image: culvert
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 1m

x-stores: &stores
  CULVERT_DATABASE_URL: jdbc:postgresql://postgres:5432/culvert?user=culvert&password=${POSTGRES_PASSWORD:?}
  AWS_ENDPOINT_URL: http://s3:9000
  AWS_REGION: us-east-1
  AWS_ACCESS_KEY_ID: culvert
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
  AWS_EC2_METADATA_DISABLED: "true"

x-checked: &checked
  interval: 5s
  start_period: 2m

services:
  postgres:
    image: postgres:15
    user: postgres
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: culvert
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [stores]
    healthcheck:
      <<: *checked
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, culvert]

  # To S3Proxy a folder is a bucket. Mounted here first, the volume also gets a user other than root.
  bucket:
    <<: *culvert
    restart: "no"
    entrypoint: [mkdir, -p, /var/lib/culvert/culvert]
    volumes: ["s3:/var/lib/culvert"]
    network_mode: none

  s3:
    image: andrewgaul/s3proxy:${S3PROXY_TAG:-latest}
    user: "7400:7400"
    restart: unless-stopped
    environment:
      S3PROXY_ENDPOINT: http://0.0.0.0:9000
      S3PROXY_AUTHORIZATION: aws-v4
      S3PROXY_IDENTITY: culvert
      S3PROXY_CREDENTIAL: ${S3_SECRET:?}
      JCLOUDS_PROVIDER: filesystem-nio2
      JCLOUDS_FILESYSTEM_BASEDIR: /data
    volumes: ["s3:/data"]
    networks: [stores]
    depends_on:
      bucket: {condition: service_completed_successfully}
    healthcheck:
      <<: *checked
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/9000"]

  # The API has no TLS here, so only this machine gets it. For others, put a proxy with TLS in front.
  server:
    <<: *culvert
    command: >-
      serve --roles server --data /var/lib/culvert --storage s3://culvert/datasets
      --listen 0.0.0.0:7400 --behind-proxy --internal-listen 0.0.0.0:7444 --internal-address server:7444
    environment: *stores
    ports: ["127.0.0.1:7400:7400"]
    volumes: ["server:/var/lib/culvert"]
    networks: [default, stores]
    depends_on:
      postgres: {condition: service_healthy}
      s3: {condition: service_healthy}
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, "http://127.0.0.1:7400/readyz"]

  worker:
    <<: *culvert
    command: >-
      serve --roles worker --data /var/lib/culvert --storage s3://culvert/datasets
      --listen 127.0.0.1:7401 --internal-listen 0.0.0.0:7445 --internal-address worker:7445
    environment: *stores
    volumes: ["worker:/var/lib/culvert"]
    networks: [default, stores]
    depends_on:
      server: {condition: service_healthy}
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, "http://127.0.0.1:7401/readyz"]

  # Fetches the relay's token once, so that the relay itself never holds the admin's.
  join:
    <<: *culvert
    restart: "no"
    entrypoint:
      - sh
      - -ec
      - |
        [ ! -f /var/lib/culvert/keys/relay.json ] || exit 0
        CULVERT_TOKEN=$$(cat /mnt/server/admin.token) culvert nodes add-relay relay \
          --address "$$RELAY_ADDRESS" --worker-address relay:7443 >/var/lib/culvert/join.token
    environment:
      CULVERT_URL: http://server:7400
      RELAY_ADDRESS: ${RELAY_ADDRESS:?}
    volumes: ["relay:/var/lib/culvert", "server:/mnt/server:ro"]
    depends_on:
      server: {condition: service_healthy}

  # It is not on the stores' network.
  relay:
    <<: *culvert
    command: >-
      serve --roles relay --data /var/lib/culvert --join-token-file /var/lib/culvert/join.token
      --listen 127.0.0.1:7402 --relay-listen 0.0.0.0:7443
    ports: ["7443:7443"]
    volumes: ["relay:/var/lib/culvert"]
    depends_on:
      join: {condition: service_completed_successfully}
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, "http://127.0.0.1:7402/readyz"]

networks:
  stores: {internal: true}

volumes:
  postgres:
  s3:
  server:
  worker:
  relay:
