# Calls come from this namespace, or from one labelled dhyan-client=true. Nothing goes out.
# Probes come from the pod's own node, which no policy shuts out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dhyan
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: dhyan
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: grpc
      from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels:
              dhyan-client: "true"
