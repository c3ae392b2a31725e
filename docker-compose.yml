# `docker compose up` prints an admin key on its first start.
# For more training processes: docker compose up --scale worker=2

x-gaintree: &gaintree
  build: .
  environment:
    GAINTREE_DATABASE_URL: postgresql://gaintree@database/gaintree
    # Apart from the address, where some characters would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:-gaintree}
    GAINTREE_API_KEY: ${GAINTREE_API_KEY:-}
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 2m

services:
  gaintree:
    <<: *gaintree
    ports:
      - "127.0.0.1:8000:8000"

  worker:
    <<: *gaintree
    command: ["gaintree", "worker"]
    healthcheck:
      disable: true
    scale: 0

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: gaintree
      # Its port is not published, so only the services here can try the password.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-gaintree}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "gaintree"]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:
