# docs/deploy.md lists the variables. None has to be set.
name: greenroom

# Each service builds its own tag from the same layers. A shared `image` name would be looked for in a registry.
x-greenroom: &greenroom
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Every credential derives from the secret in the home, so open worlds need this volume as well as the database.
  volumes: ["home:/var/lib/greenroom"]

x-database: &database
  GREENROOM_DATABASE_URL: postgresql://greenroom@postgres:5432/greenroom
  # Outside the URL, a password needs no percent-encoding.
  PGPASSWORD: &password ${GREENROOM_DATABASE_PASSWORD:-greenroom}

services:
  postgres:
    image: postgres:15-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: greenroom
      POSTGRES_PASSWORD: *password
      POSTGRES_DB: greenroom
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP: while the image sets up a new database, a passing server answers on the Unix socket.
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1, --username=greenroom, --dbname=greenroom]
      interval: 2s
      timeout: 5s
      retries: 5
      start_period: 60s

  greenroom:
    <<: *greenroom
    command: [greenroom, serve]
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      <<: *database
      GREENROOM_PORT: ${GREENROOM_PORT:-8701}
      GREENROOM_RELAY_PORT: ${GREENROOM_RELAY_PORT:-8700}
      GREENROOM_SMTP_PORT: ${GREENROOM_SMTP_PORT:-8725}
      GREENROOM_TOKEN: ${GREENROOM_TOKEN:-}
      GREENROOM_SEED: ${GREENROOM_SEED:-acme}
      GREENROOM_ADVERTISE: ${GREENROOM_ADVERTISE:-127.0.0.1}
      GREENROOM_ALLOWED_HOSTS: greenroom,${GREENROOM_ALLOWED_HOSTS:-}
      GREENROOM_WEBHOOK_HOSTS: ${GREENROOM_WEBHOOK_HOSTS:-}
      GREENROOM_WEBHOOKS: ${GREENROOM_WEBHOOKS:-}
    # The wiring names these ports, so each has the same number inside and outside.
    ports:
      - 127.0.0.1:${GREENROOM_PORT:-8701}:${GREENROOM_PORT:-8701}
      - 127.0.0.1:${GREENROOM_RELAY_PORT:-8700}:${GREENROOM_RELAY_PORT:-8700}
      - 127.0.0.1:${GREENROOM_SMTP_PORT:-8725}:${GREENROOM_SMTP_PORT:-8725}
    extra_hosts: ["host.docker.internal:host-gateway"]
    healthcheck:
      # The image has no curl, and http.client heeds no proxy variable.
      test:
        - CMD
        - python
        - -c
        - |
          import http.client, os, sys
          api = http.client.HTTPConnection("127.0.0.1", int(os.environ["GREENROOM_PORT"]))
          api.request("GET", "/ready")
          sys.exit(api.getresponse().status != 200)
      interval: 5s
      timeout: 10s
      retries: 3
      start_period: 60s

  rehearsal:
    <<: *greenroom
    command: [python, /opt/demo/rehearse.py, /opt/demo/acme]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      greenroom: {condition: service_healthy}
    environment:
      <<: *database
      GREENROOM_SCENARIOS: ${GREENROOM_SCENARIOS:-}

volumes:
  database:
  home:
