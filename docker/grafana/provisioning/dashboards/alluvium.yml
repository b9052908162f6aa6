apiVersion: 1

providers:
  - name: Alluvium
    type: file
    options:
      path: /etc/grafana/dashboards
