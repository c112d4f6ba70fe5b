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
        prometheus.io/port: "9090"
        # Istio's older sidecar, which is no init container, would stop 5 s after SIGTERM.
        proxy.istio.io/config: "terminationDrainDuration: 16s"
    spec:
      automountServiceAccountToken: false
      # The delay, the drain, and some to spare.
      terminationGracePeriodSeconds: 20
      containers:
        - name: knight
          image: knight-solver:0.1.0
          args:
            - serve
            - --admin-listen=0.0.0.0:9090
            - --threads=2
            # Lets the mesh hear of the shutdown before the port closes.
            - --shutdown-delay=5s
            - --drain-timeout=10s
            - --max-connection-age=30m
          ports:
            - name: grpc
              containerPort: 50051
            - name: admin
              containerPort: 9090
          resources:
            requests:
              cpu: "2"
              memory: 2Gi
            limits:
              # The server fits its cache and work memory to this. It allows their full defaults.
              memory: 2Gi
          readinessProbe:
            httpGet:
              path: /readyz
              port: admin
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: admin
            timeoutSeconds: 5
            failureThreshold: 6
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
