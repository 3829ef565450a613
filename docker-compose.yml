# Readscale in scaled mode. docs/scaling.md shows how to write the three passwords into .env.

x-environment: &environment
  DATABASE_URL: postgres://readscale:${POSTGRES_PASSWORD:?Set it in .env. See docs/scaling.md}@postgres:5432/readscale
  REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in .env. See docs/scaling.md}@redis:6379/0
  # These are passed on where .env sets them. docs/running.md explains each.
  READSCALE_PUBLIC_URL:
  READSCALE_SECRET_KEY:
  READSCALE_STORAGE:
  READSCALE_ENCODER:
  READSCALE_THREADS:
  READSCALE_WEB_PROCESSES:
  READSCALE_METRICS_TOKEN:
  READSCALE_LOG_FORMAT:
  READSCALE_RATE_LIMIT:
  READSCALE_QUEUED_TEXTS:
  READSCALE_KEEP_JOB_DAYS:
  READSCALE_PROMPT_URL:
  READSCALE_PROMPT_KEY:
  AWS_ENDPOINT_URL:
  AWS_DEFAULT_REGION:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:

x-readscale: &readscale
  build: .
  init: true
  restart: unless-stopped
  environment: *environment
  volumes:
    - home:/var/lib/readscale
    - cache:/var/cache/readscale
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-worker: &worker
  <<: *readscale
  stop_grace_period: 30s
  healthcheck:
    test: [CMD, readscale, worker, --check]
    interval: 60s
    timeout: 30s
    start_period: 120s

x-gpu-worker: &gpu-worker
  <<: *worker
  profiles: [gpu]
  build:
    context: .
    args:
      TORCH_INDEX: https://pypi.org/simple
  environment:
    <<: *environment
    READSCALE_DEVICE: cuda
  deploy:
    resources:
      reservations:
        devices:
          - driver: nvidia
            count: 1
            capabilities: [gpu]

services:
  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=200]
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: readscale
      POSTGRES_DB: readscale
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the image's first start runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=readscale]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7.2
    # It keeps nothing: a job is a row in PostgreSQL, and a lost message is sent again.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s

  migrate:
    <<: *readscale
    command: [readscale, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *readscale
    command: [readscale, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      READSCALE_ADMIN_PASSWORD: ${READSCALE_ADMIN_PASSWORD:?Set it in .env. See docs/scaling.md}
    ports:
      - ${READSCALE_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - >-
          import http.client, sys; web = http.client.HTTPConnection('127.0.0.1:8000');
          web.request('GET', '/healthz'); sys.exit(web.getresponse().status != 200)
      interval: 15s
      timeout: 10s
      # The first start downloads and prepares the default model.
      start_period: 600s

  score-worker:
    <<: *worker
    command: [readscale, worker, --queue, score]

  train-worker:
    <<: *worker
    command: [readscale, worker, --queue, train]

  beat:
    <<: *readscale
    command: [celery, -A, readscale, beat]

  gpu-score-worker:
    <<: *gpu-worker
    command: [readscale, worker, --queue, score, --processes, "1"]

  gpu-train-worker:
    <<: *gpu-worker
    command: [readscale, worker, --queue, train]

volumes:
  database:
  home:
  cache:
