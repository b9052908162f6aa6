# Kafka, Flink, S3, Prometheus and Grafana on one machine, with a stream of made-up orders: docker compose up --build
# For trying things: nothing here asks for a real login, so every port is published on 127.0.0.1 alone.
name: alluvium

x-kafka: &kafka
  image: apache/kafka:4.2.1

x-flink: &flink
  build:
    context: ..
    dockerfile: docker/Dockerfile
  restart: on-failure
  environment:
    AWS_ENDPOINT_URL: http://s3:9000
    AWS_ACCESS_KEY_ID: &access-key alluvium
    AWS_SECRET_ACCESS_KEY: &secret-key only-for-trying
    AWS_EC2_METADATA_DISABLED: "true"
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      parallelism.default: 2
      web.submit.enable: false
      taskmanager.numberOfTaskSlots: 2
      taskmanager.memory.process.size: 2g
      taskmanager.memory.managed.size: 0
      taskmanager.memory.task.off-heap.size: 128m
      metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
      metrics.reporter.prom.port: 9249
      metrics.reporter.prom.filterLabelValueCharacters: false

services:
  kafka:
    <<: *kafka
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,STACK://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,STACK://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,STACK:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: STACK
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_RETENTION_HOURS: 6
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    # The table knows its topic by id, so the two are kept, and removed, together.
    volumes: [kafka:/var/lib/kafka/data]

  topic:
    <<: *kafka
    depends_on: [kafka]
    entrypoint: /opt/kafka/bin/kafka-topics.sh
    command: --bootstrap-server kafka:19092 --create --if-not-exists --topic orders --partitions 4

  shop:
    <<: *kafka
    depends_on:
      topic: {condition: service_completed_successfully}
    init: true
    entrypoint: [bash, -c]
    command:
      - >-
        bash /orders.sh | /opt/kafka/bin/kafka-console-producer.sh --bootstrap-server kafka:19092 --topic orders
        --producer-property enable.metrics.push=false
    volumes: [./orders.sh:/orders.sh:ro]

  s3:
    image: minio/minio:RELEASE.2025-01-20T14-49-07Z
    ports: ["127.0.0.1:9000:9000"]
    # To MinIO, a folder is a bucket.
    entrypoint: [sh, -c]
    command: [mkdir -p /data/lake && exec minio server /data]
    environment:
      MINIO_ROOT_USER: *access-key
      MINIO_ROOT_PASSWORD: *secret-key
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
      MINIO_CALLHOME_ENABLE: "off"
    healthcheck:
      test: [CMD, mc, ready, local]
      interval: 2s
      retries: 30
    volumes: [s3:/data]

  jobmanager:
    <<: *flink
    depends_on:
      topic: {condition: service_completed_successfully}
      s3: {condition: service_healthy}
    command: standalone-job --job-classname io.alluvium.internal.jobs.AlluviumJob ingest /pipeline.yaml
    ports: ["127.0.0.1:8081:8081"]
    volumes: [./pipeline.yaml:/pipeline.yaml:ro]

  taskmanager:
    <<: *flink
    depends_on: [jobmanager]
    command: taskmanager

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: [./prometheus:/etc/prometheus:ro]

  grafana:
    image: grafana/grafana:12.3.1
    depends_on: [prometheus]
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/alluvium.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro

volumes:
  kafka:
  s3:
