# Serves the bundle `current`, a folder or a link, from the claim dhyan-models.
# The whole volume is mounted, since a pod would not see a subPath being replaced.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dhyan
spec:
  template:
    spec:
      containers:
        - name: server
          env:
            - name: DHYAN_MODEL
              value: /models/current
          volumeMounts:
            - name: models
              mountPath: /models
              readOnly: true
      volumes:
        - name: models
          persistentVolumeClaim:
            claimName: dhyan-models
            readOnly: true
