apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dhyan-metrics
  labels:
    app.kubernetes.io/name: dhyan
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: dhyan
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: metrics
      from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
