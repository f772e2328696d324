# One NVIDIA GPU for each pod, and the image's CUDA target.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dhyan
spec:
  template:
    spec:
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: server
          image: dhyan:0.1.0-cuda
          env:
            - name: DHYAN_DEVICE
              value: cuda
          resources:
            requests:
              cpu: "2"
              memory: 2Gi
            limits:
              cpu: "2"
              memory: 4Gi
              nvidia.com/gpu: 1
