apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: deployment.yaml
resources:
  - network-policy.yaml
generatorOptions:
  disableNameSuffixHash: true
  labels:
    app.kubernetes.io/name: dhyan
configMapGenerator:
  - name: dhyan-alerts
    files: [alerts.yaml]
  - name: dhyan-dashboard
    files: [dhyan.json=dashboard.json]
    options:
      labels:
        # Grafana's sidecar loads every ConfigMap that has this label.
        grafana_dashboard: "1"
