global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # A service's name resolves to all its containers, so task managers can be added while this runs.
  - job_name: flink
    dns_sd_configs:
      - names: [jobmanager, taskmanager]
        type: A
        port: 9249
