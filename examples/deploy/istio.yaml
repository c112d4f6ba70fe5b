apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata:
  name: knight-solver
spec:
  host: knight-solver
  trafficPolicy:
    loadBalancer:
      consistentHash:
        httpHeaderName: knight-affinity
      # Outlier detection would turn on failover by zone, and each zone would cache the same boards.
      localityLbSetting:
        enabled: false
    # Without this, the hash keeps sending a lost replica its calls.
    outlierDetection:
      # Only lost connections count. A busy replica's UNAVAILABLE would pass for a 503.
      splitExternalLocalOriginErrors: true
      consecutiveLocalOriginFailures: 1
      consecutive5xxErrors: 0
      interval: 1s
      baseEjectionTime: 5s
      maxEjectionPercent: 67
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: knight-solver
spec:
  hosts: [knight-solver]
  http:
    # These need no token, so they are for scrapers that reach a pod's admin port.
    - match:
        - uri:
            exact: /metrics
      directResponse:
        status: 404
    - route:
        - destination:
            host: knight-solver
      # Calls have no side effects, so one that got no reply can go elsewhere.
      retries:
        attempts: 3
        retryOn: connect-failure,refused-stream,reset
        # Or the hash would choose the same replica again.
        retryIgnorePreviousHosts: true
