# Callers need a bearer token from the Secret dhyan-tokens.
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
            - name: DHYAN_TOKEN_FILE
              value: /etc/dhyan/tokens/tokens
          volumeMounts:
            - name: tokens
              mountPath: /etc/dhyan/tokens
              readOnly: true
      volumes:
        - name: tokens
          secret:
            secretName: dhyan-tokens
