# One pipeline under Flink's Kubernetes operator, 1.15 or later. Push the image of the Dockerfile to your registry,
# put your own names into this file, and then:
#   kubectl create secret generic orders --from-literal=KAFKA_PASSWORD=...
#   kubectl apply -f kubernetes.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: orders
data:
  pipeline.yaml: |
    brokers: kafka.example.com:9093
    topic: orders
    table: s3://lake/orders
    commit-interval: 30s
    kafka:
      security.protocol: SASL_SSL
      sasl.mechanism: SCRAM-SHA-512
      sasl.jaas.config: >-
        org.apache.kafka.common.security.scram.ScramLoginModule required
        username="alluvium" password="${KAFKA_PASSWORD}";
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: orders
spec:
  image: registry.example.com/alluvium:0.1.0
  flinkVersion: v2_2
  # Give this account a role that may write to the bucket, or add AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to the secret.
  serviceAccount: flink
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: "2"
    # The rowgroup buffers are on the heap, and nothing uses Flink's managed memory.
    taskmanager.memory.managed.size: "0"
    taskmanager.memory.task.off-heap.size: 128m
    metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
    metrics.reporter.prom.port: "9249"
    metrics.reporter.prom.filterLabelValueCharacters: "false"
  jobManager:
    resource:
      memory: 2048m
      cpu: 1
  taskManager:
    resource:
      memory: 4096m
      cpu: 2
  podTemplate:
    spec:
      containers:
        - name: flink-main-container
          envFrom:
            - secretRef:
                name: orders
          ports:
            - name: metrics
              containerPort: 9249
          volumeMounts:
            - name: pipeline
              mountPath: /etc/alluvium
              readOnly: true
      volumes:
        - name: pipeline
          configMap:
            name: orders
  # The pipeline file is read when the job starts. After changing it, change this number too.
  restartNonce: 1
  job:
    jarURI: local:///opt/flink/usrlib/alluvium-job.jar
    args: [ingest, /etc/alluvium/pipeline.yaml]
    parallelism: 2
    # The offsets are in the table, so neither savepoints nor high-availability storage are needed.
    upgradeMode: stateless
