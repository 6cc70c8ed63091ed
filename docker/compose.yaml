# Airflow on PostgreSQL, and the endpoint. Make the secrets first: sh docker/make-env.sh SHOP_FOLDER
name: int2ba

x-int2ba: &int2ba
  image: int2ba
  pull_policy: never
  user: ${RUN_AS:-1000:1000}
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  logging: {driver: json-file, options: {max-size: 20m, max-file: "3"}}
  security_opt: ["no-new-privileges:true"]
  volumes:
    - ${STATE_FOLDER:-state}:/var/lib/int2ba
    - ${SHOP_FOLDER:?run docker/make-env.sh first}:/shop:ro

x-airflow-environment: &airflow-environment
  INT2BA_CONFIG: /shop/int2ba.toml
  INT2BA_AIRFLOW__KEEP_LOG_DAYS: ${KEEP_LOG_DAYS:-30}
  AIRFLOW_HOME: /var/lib/int2ba/airflow
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${POSTGRES_PASSWORD:?run docker/make-env.sh first}@postgres/airflow
  AIRFLOW__API__BASE_URL: http://127.0.0.1:${AIRFLOW_PORT:-8090}
  AIRFLOW__API__SECRET_KEY: ${API_SECRET:?run docker/make-env.sh first}
  AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run docker/make-env.sh first}
  AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?run docker/make-env.sh first}
  AIRFLOW__CORE__DAGS_FOLDER: /opt/int2ba/dags
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://airflow:8090/execution/
  AIRFLOW__CORE__EXECUTOR: LocalExecutor
  AIRFLOW__CORE__LOAD_EXAMPLES: "False"
  AIRFLOW__CORE__PARALLELISM: "2"
  AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /var/lib/int2ba/passwords.json
  AIRFLOW__LOGGING__DAG_PROCESSOR_LOG_TARGET: stdout

x-airflow: &airflow
  <<: *int2ba
  environment: *airflow-environment
  depends_on:
    migrate: {condition: service_completed_successfully}

x-health: &health
  interval: 30s
  timeout: 60s # Airflow's command line is slow beside a training
  retries: 3
  start_period: 120s

services:
  postgres:
    image: postgres:17-bookworm
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/make-env.sh first}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, airflow]
      interval: 5s

  migrate:
    <<: *int2ba
    build: {context: .., dockerfile: docker/Dockerfile} # here alone, or the builds would collide
    restart: "no"
    environment:
      <<: *airflow-environment
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run docker/make-env.sh first}
    command:
      - sh
      - -ec
      - |
        umask 077
        printf '{"admin": "%s"}' "$$ADMIN_PASSWORD" > "$$AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE"
        airflow db migrate
    depends_on:
      postgres: {condition: service_healthy}

  airflow:
    <<: *airflow
    command: [airflow, api-server, --host, 0.0.0.0, --port, "8090"]
    ports: ["127.0.0.1:${AIRFLOW_PORT:-8090}:8090"]
    healthcheck:
      <<: *health
      # Without a space, at which Podman would split it.
      test: [CMD, python, -c, "__import__('urllib.request').request.urlopen('http://127.0.0.1:8090/api/v2/version')"]

  scheduler:
    <<: *airflow
    command: [airflow, scheduler, --skip-serve-logs]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  endpoint:
    <<: *int2ba
    command: [int2ba, serve, --port, "8080"]
    environment:
      INT2BA_CONFIG: /shop/int2ba.toml
      # Its address on the Compose network, where the scheduler deploys to it.
      INT2BA_SERVING__HOST: endpoint
    ports: ["127.0.0.1:${ENDPOINT_PORT:-8080}:8080"]
    depends_on:
      migrate: {condition: service_completed_successfully}
    stop_grace_period: 30s
    healthcheck:
      <<: *health
      test: [CMD, int2ba, ping]

volumes:
  state:
  database:
