apiVersion: apps/v1
kind: Deployment
metadata:
  name: dhyan
spec:
  # No `replicas`: every apply would undo the autoscaler's choice.
  selector:
    matchLabels:
      app.kubernetes.io/name: dhyan
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
  # Time for DNS, and so for callers, to learn of a new pod before an old one goes.
  minReadySeconds: 30
  template:
    metadata:
      labels:
        app.kubernetes.io/name: dhyan
    spec:
      automountServiceAccountToken: false
      # A Service named dhyan would add DHYAN_* variables, and those are the server's flags.
      enableServiceLinks: false
      # More than preStop, the drain delay and the drain timeout together.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: dhyan
      containers:
        - name: server
          image: dhyan:0.1.0
          # Variables and not arguments, since a patch merges these by name.
          env:
            - name: DHYAN_LISTEN
              value: 0.0.0.0:50051
            # The probes' own port stays plaintext under TLS, and open while the server drains.
            - name: DHYAN_HEALTH_LISTEN
              value: 0.0.0.0:50052
            - name: DHYAN_METRICS_LISTEN
              value: 0.0.0.0:9464
            # Callers look for new pods only when a connection ends.
            - name: DHYAN_MAX_CONNECTION_AGE
              value: "30"
            - name: DHYAN_DRAIN_DELAY
              value: "1"
            - name: DHYAN_DRAIN_TIMEOUT
              value: "25"
          ports:
            - name: grpc
              containerPort: 50051
            - name: health
              containerPort: 50052
            - name: metrics
              containerPort: 9464
          startupProbe:
            grpc:
              port: 50052
              service: readiness
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            grpc:
              port: 50052
              service: readiness
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          livenessProbe:
            grpc:
              port: 50052
              service: liveness
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            # The pod leaves its Services in this time, and still serves whoever has not heard.
            preStop:
              sleep:
                seconds: 5
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
            limits:
              # Also the number of decoding threads.
              cpu: "1"
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
