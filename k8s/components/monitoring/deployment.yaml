# For a Prometheus that finds its targets by annotation.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dhyan
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
