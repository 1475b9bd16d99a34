# Three daemons on one PostgreSQL, behind HAProxy at https://localhost:7443. It starts only with a
# token, a password and a certificate: docs/scaling.md has the commands that make them.
name: aabbd-cluster

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-daemon: &daemon
  <<: *confined
  build: ../..
  environment:
    AABBD_TOKEN: ${AABBD_TOKEN:?set it in .env; see docs/scaling.md}
    AABBD_READ_TOKEN: ${AABBD_READ_TOKEN:-}
    AABBD_ALLOW_ORIGIN: ${AABBD_ALLOW_ORIGIN:-}
    AABBD_POSTGRES: postgresql://aabbd@postgres/aabbd
    # Apart from the URL, so that no character in it needs escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env; see docs/scaling.md}
  # Without a limit, each daemon would count on three quarters of the machine.
  mem_limit: ${DAEMON_MEMORY:-1g}
  # For --drain-timeout, and then for handing over the sets that are not durable.
  stop_grace_period: 45s
  networks: [daemons, database]
  depends_on:
    postgres: {condition: service_healthy}

services:
  aabbd-1: *daemon
  aabbd-2: *daemon
  aabbd-3: *daemon

  haproxy:
    <<: *confined
    image: haproxy:2.6
    ports: ["${PUBLISH:-127.0.0.1:7443}:7443"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    secrets: [certificate]
    # Longer than its hard-stop-after.
    stop_grace_period: 25s
    networks: [outside, daemons]
    depends_on: [aabbd-1, aabbd-2, aabbd-3]

  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: aabbd
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    healthcheck:
      # By TCP, since the server that sets a new database up answers on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=aabbd]
      interval: 2s
      start_period: 60s
    networks: [database]

networks:
  outside:
  daemons: {internal: true}
  database: {internal: true}

secrets:
  certificate: {file: private/proxy.pem}

volumes:
  postgres:
