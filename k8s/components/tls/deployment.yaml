# Serves the certificate of the Secret dhyan-tls, and each renewal of it.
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
            - name: DHYAN_TLS_CERT
              value: /etc/dhyan/tls/tls.crt
            - name: DHYAN_TLS_KEY
              value: /etc/dhyan/tls/tls.key
          volumeMounts:
            - name: tls
              mountPath: /etc/dhyan/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: dhyan-tls
