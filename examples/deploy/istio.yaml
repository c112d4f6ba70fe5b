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
