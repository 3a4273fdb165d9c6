# The server and its Postgres on one machine. Set POSTGRES_PASSWORD and UNSTICK_ADMIN_TOKEN, then: docker compose up
name: unstick
services:
  server:
    image: unstick-server:0.1.0
    build:
      context: ..
      dockerfile: deploy/images/Containerfile
      args:
        PROGRAM: unstick-server
    environment:
      UNSTICK_LISTEN: 0.0.0.0:8080
      UNSTICK_ADMIN_TOKEN: ${UNSTICK_ADMIN_TOKEN:?set it, as to the output of openssl rand -hex 32}
      DATABASE_URL: postgres://unstick@postgres/unstick
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it, as to the output of openssl rand -hex 32}
    # Plain HTTP, so it stays on loopback until you add UNSTICK_TLS_CERT or a proxy.
    ports: ["127.0.0.1:8080:8080"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: unstick
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=unstick]
      interval: 2s
      retries: 30
volumes:
  postgres:
