# PostgreSQL -> Thaw on S3 -> Elasticsearch, on a Flink cluster, under pgbench's load.
#
#   cdc-examples/build && docker compose up
#
# This file is checked with "docker-compose config", but has not been run. See cdc-examples/README.md.
# Its passwords are public, so every port is on loopback.
name: thaw

x-flink: &flink
  image: flink:2.1.1-java17
  volumes:
    - type: bind
      source: ./flink-sql/target/thaw-flink-0.1.0-SNAPSHOT.jar
      target: /opt/flink/lib/thaw-flink.jar
      <<: &built
        read_only: true
        bind:
          create_host_path: false
    - type: bind
      source: ./cdc-examples/target/postgres-cdc.jar
      target: /opt/flink/lib/postgres-cdc.jar
      <<: *built
    - type: bind
      source: ./cdc-examples/target/elasticsearch-sink.jar
      target: /opt/flink/lib/elasticsearch-sink.jar
      <<: *built
    - ./cdc-examples:/examples:ro
  environment: &flink-environment
    ENABLE_BUILT_IN_PLUGINS: flink-s3-fs-hadoop-2.1.1.jar
    AWS_EC2_METADATA_DISABLED: "true"
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      rest.address: jobmanager
      taskmanager.numberOfTaskSlots: 4
      taskmanager.memory.process.size: 2g
      taskmanager.memory.managed.fraction: 0.1
      execution.checkpointing.dir: s3://checkpoints/flink
      s3.endpoint: http://minio:9000
      s3.endpoint.region: us-east-1
      s3.path.style.access: true
      s3.access-key: thaw
      s3.secret-key: thaw-example
      s3.aws.credentials.provider: org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider

x-health: &health
  interval: 3s
  timeout: 10s
  retries: 60

services:
  postgres:
    image: postgres:15.18
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_PASSWORD: thaw-example
    ports: ["127.0.0.1:5432:5432"]
    volumes:
      - ./cdc-examples/pgbench:/pgbench:ro
    configs:
      - source: postgres-init
        target: /docker-entrypoint-initdb.d/accounts.sh
    healthcheck:
      # Over TCP, which opens only when the accounts are there.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      <<: *health

  pgbench:
    image: postgres:15.18
    command: [pgbench, --no-vacuum, --client=4, --rate=100, --time=3600, --builtin=tpcb-like@3, --file=/pgbench/churn.pgbench@1]
    environment:
      PGHOST: postgres
      PGUSER: postgres
      PGPASSWORD: thaw-example
    init: true
    volumes:
      - ./cdc-examples/pgbench:/pgbench:ro
    depends_on:
      postgres: {condition: service_healthy}

  minio:
    image: quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z
    # A new server takes the folders that it finds as buckets.
    entrypoint: [sh, -c, mkdir -p /data/lake /data/checkpoints && exec minio server /data]
    environment:
      MINIO_ROOT_USER: thaw
      MINIO_ROOT_PASSWORD: thaw-example
      MINIO_UPDATE: "off"
      MINIO_BROWSER: "off"
      MINIO_CALLHOME_ENABLE: "off"
    ports: ["127.0.0.1:9000:9000"]
    healthcheck:
      test: [CMD, mc, ready, local]
      <<: *health

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.21
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.autoconfiguration.enabled: "false"
      cluster.routing.allocation.disk.threshold_enabled: "false"
      ingest.geoip.downloader.enabled: "false"
      ELASTIC_PASSWORD: thaw-example
      ES_JAVA_OPTS: -Xms512m -Xmx512m
    ports: ["127.0.0.1:9200:9200"]
    healthcheck:
      test: [CMD, curl, -fsu, "elastic:thaw-example", "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]
      <<: *health

  jobmanager:
    <<: *flink
    command: jobmanager
    ports: ["127.0.0.1:8081:8081"]
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:8081/overview"]
      <<: *health

  taskmanager:
    <<: *flink
    command: taskmanager
    healthcheck:
      test: [CMD-SHELL, "curl -fs http://jobmanager:8081/overview | grep -q '\"taskmanagers\":[1-9]'"]
      <<: *health
    depends_on:
      jobmanager: {condition: service_healthy}

  submit:
    <<: *flink
    command: [sh, /examples/elasticsearch/submit]
    environment:
      <<: *flink-environment
      host: postgres
      port: "5432"
      password: thaw-example
      elasticsearch: http://elasticsearch:9200
      elasticsearch_password: thaw-example
    depends_on:
      postgres: {condition: service_healthy}
      minio: {condition: service_healthy}
      elasticsearch: {condition: service_healthy}
      taskmanager: {condition: service_healthy}

configs:
  postgres-init:
    content: |
      createdb catalog
      pgbench --initialize --quiet
      psql --set=ON_ERROR_STOP=1 --file=/pgbench/prepare.sql
