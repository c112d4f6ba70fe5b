apiVersion: apps/v1
kind: Deployment
metadata:
  name: knight-solver
spec:
  replicas: 3
  selector:
    matchLabels:
      app: knight-solver
  template:
    metadata:
      labels:
        app: knight-solver
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "50051"
    spec:
      automountServiceAccountToken: false
      # The sleep below, the drain, and some to spare.
      terminationGracePeriodSeconds: 20
      containers:
        - name: knight
          image: knight-solver:0.1.0
          args:
            - serve
            - --cache-size=512MiB
            - --work-memory=1024MiB
            - --threads=2
            - --drain-timeout=10s
            - --max-connection-age=30m
          ports:
            - name: grpc
              containerPort: 50051
          resources:
            requests:
              cpu: "2"
              memory: 1664Mi
            limits:
              # --cache-size + --work-memory + 128 MiB
              memory: 1664Mi
          readinessProbe:
            grpc:
              port: 50051
            periodSeconds: 5
          livenessProbe:
            grpc:
              port: 50051
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Lets the mesh hear of the shutdown before the port closes.
            preStop:
              sleep:
                seconds: 5
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
---
apiVersion: v1
kind: Service
metadata:
  name: knight-solver
spec:
  selector:
    app: knight-solver
  ports:
    - name: grpc
      appProtocol: grpc
      port: 50051
      targetPort: grpc
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: knight-solver
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: knight-solver
