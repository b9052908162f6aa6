# The pipeline of compose.yaml. The store's address and keys come from the environment.
brokers: kafka:19092
topic: orders
table: s3://lake/orders
commit-interval: 5s
set:
  # Small rowgroups, so that the dashboard shows one being compressed every few minutes.
  rowgroup.max-rows: 200000
  compaction.interval: 15s
