# With the tls component: callers need a certificate from the CA in the Secret dhyan-client-ca.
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
            - name: DHYAN_TLS_CLIENT_CA
              value: /etc/dhyan/client-ca/ca.crt
          volumeMounts:
            - name: client-ca
              mountPath: /etc/dhyan/client-ca
              readOnly: true
      volumes:
        - name: client-ca
          secret:
            secretName: dhyan-client-ca
