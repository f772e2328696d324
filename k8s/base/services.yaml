# Balances connections: all the calls of one channel go to one pod.
apiVersion: v1
kind: Service
metadata:
  name: dhyan
spec:
  selector:
    app.kubernetes.io/name: dhyan
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
      appProtocol: grpc
---
# Names every ready pod, so that a channel to dns:///dhyan-headless:50051 can balance calls.
apiVersion: v1
kind: Service
metadata:
  name: dhyan-headless
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: dhyan
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
      appProtocol: grpc
