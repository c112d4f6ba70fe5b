# Spreads calls over three replicas: envoy -c envoy.yaml
static_resources:
  listeners:
    - address:
        socket_address: { address: 127.0.0.1, port_value: 50050 }
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: knight
                # The longest that a stream may idle.
                stream_idle_timeout: 600s
                # Or half a header would hold its connection for that long.
                request_headers_timeout: 5s
                # gRPC's C core, as in Python, may update its window for each reply that it reads, and one
                # frame holds up to thousands. Past the default of 10, Envoy drops the connection as a flood.
                http2_protocol_options: { max_inbound_window_update_frames_per_data_frame_sent: 4096 }
                route_config:
                  virtual_hosts:
                    - name: knight
                      domains: ["*"]
                      routes:
                        # These need no token, so they are for scrapers that reach a replica itself.
                        - match: { path: /metrics }
                          direct_response: { status: 404 }
                        - match: { prefix: / }
                          route:
                            cluster: knight
                            # Calls bring their own deadlines. Envoy's 15 s would cut streams off.
                            timeout: 0s
                            # A call without the header goes to any replica.
                            hash_policy:
                              - header: { header_name: knight-affinity }
                            # Calls have no side effects, so one that got no reply can go elsewhere.
                            retry_policy:
                              retry_on: connect-failure,refused-stream,reset
                              num_retries: 3
                              # Or the hash would choose the same replica again.
                              retry_host_predicate:
                                - name: envoy.retry_host_predicates.previous_hosts
                                  typed_config:
                                    "@type": type.googleapis.com/envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate
                              host_selection_retry_max_attempts: 10
                http_filters:
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
    - name: knight
      connect_timeout: 2s
      lb_policy: RING_HASH
      common_lb_config:
        # The last replica that is up gets all calls, however many are down.
        healthy_panic_threshold: { value: 0 }
      circuit_breakers:
        # A lost replica's calls are all retried at once, and the default allows three.
        thresholds: [{ max_retries: 1024 }]
      outlier_detection:
        # Only lost connections count. A busy replica's UNAVAILABLE would pass for a 503.
        split_external_local_origin_errors: true
        consecutive_local_origin_failure: 1
        enforcing_consecutive_5xx: 0
        enforcing_success_rate: 0
        interval: 1s
        base_ejection_time: 5s
        max_ejection_percent: 67
      health_checks:
        - grpc_health_check: {}
          interval: 1s
          no_traffic_interval: 1s
          timeout: 2s
          healthy_threshold: 1
          unhealthy_threshold: 2
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config:
            http2_protocol_options:
              # Breaks the streams of a replica that has gone silent.
              connection_keepalive: { interval: 20s, timeout: 10s }
      load_assignment:
        cluster_name: knight
        endpoints:
          - lb_endpoints:
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 50051 } } }
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 50052 } } }
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 50053 } } }
