# One machine, with TLS. Put DOMAIN, POSTGRES_PASSWORD and TEXTOCR_SECRET_KEY in deploy/.env, with
# any other setting, and then in this folder:
#   docker compose --profile gpu up -d    # or --profile cpu, to train without an NVIDIA card
name: textocr

x-workbench: &workbench
  image: textocr-workbench:cpu
  pull_policy: build
  build: &build
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://textocr:${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}@postgres/textocr
    TEXTOCR_SECRET_KEY: ${TEXTOCR_SECRET_KEY:?make one with openssl rand -hex 32}
    TEXTOCR_PUBLIC_URL: https://${DOMAIN:?the name at which people reach this machine}
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy

services:
  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on: [web]

  web:
    <<: *workbench
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.urlopen("http://127.0.0.1:8000/health/ready", timeout=8)
      interval: 15s
      start_period: 2m

  default-worker:
    <<: *workbench
    command: [worker, --queue, default]

  assist-worker:
    <<: *workbench
    command: [worker, --queue, assist]
    cpu_shares: 256

  cpu-trainer:
    <<: *workbench
    profiles: [cpu]
    command: [worker, --queue, gpu]
    cpu_shares: 256

  gpu-worker:
    <<: *workbench
    profiles: [gpu]
    image: textocr-workbench:cuda
    build:
      <<: *build
      args:
        DEVICE: cuda
    command: [worker, --queue, gpu]
    shm_size: 1gb # for a run over several cards
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [postgres, -c, shared_buffers=256MB, -c, work_mem=32MB, -c, random_page_cost=1.1, -c, jit=off]
    shm_size: 256mb
    environment:
      POSTGRES_USER: textocr
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, as the image's first start has a passing server that answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, textocr]
      interval: 2s
      retries: 60

volumes:
  certificates:
  data:
  postgres:
