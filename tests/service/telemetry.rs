//! Logs, metrics and exported spans.

use std::sync::Arc;

use http_body_util::{BodyExt, Empty};
use knight_solver::proto;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tonic::Code;

use crate::{binary::*, harness::*, oracle::Puzzle};

const TRACE_ID: u128 = 0x4bf9_2f35_77b3_4da6_a3ce_929d_0e0e_4736;
const PARENT_ID: u64 = 0x00f0_67aa_0ba9_02b7;

async fn traced_call(daemon: &Daemon) {
    let mut request = tonic::Request::new(query(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8]));
    request
        .metadata_mut()
        .insert("traceparent", format!("00-{TRACE_ID:032x}-{PARENT_ID:016x}-01").parse().unwrap());
    request.metadata_mut().insert("x-request-id", "order \"66\"".parse().unwrap());
    daemon.client().min_moves(request).await.unwrap();
}

#[tokio::test]
async fn metrics_count_calls_under_labels_that_clients_can_not_add_to() {
    let server = Server::start().await;
    let (client, _connection) = Bare::connect(server.address).await;
    for target in [[8, 8], [4, 4], [9, 9]] {
        client
            .call("MinMoves", &[], &query(&Puzzle::knight(&[8, 8]), &[1, 1], &target))
            .await
            .status()
            .await
            .unwrap();
        client
            .call(&format!("Invented{}", target[0]), &[], &())
            .await
            .assert_ends(Code::Unimplemented, "no such method")
            .await;
    }
    let method = r#"grpc_method="knight.v1.KnightSolver/MinMoves""#;
    let expected = [
        (format!("grpc_server_call_started_total{{{method}}}"), 3.0),
        (format!(r#"grpc_server_call_duration_seconds_count{{{method},grpc_status="OK"}}"#), 2.0),
        (
            format!(
                r#"grpc_server_call_duration_seconds_count{{{method},grpc_status="INVALID_ARGUMENT"}}"#
            ),
            1.0,
        ),
        (
            format!(
                r#"grpc_server_call_sent_total_compressed_message_size_bytes_sum{{{method},grpc_status="OK"}}"#
            ),
            20.0,
        ),
        (r#"grpc_server_call_started_total{grpc_method="other"}"#.into(), 3.0),
        ("knight_cache_hits_total".into(), 1.0),
        ("knight_cache_entries".into(), 1.0),
    ];
    for (series, value) in expected {
        until_metric(server.address, &series, value).await;
    }
    let page =
        String::from_utf8(http(server.address, "GET /metrics", &[], "").await.into_body().into())
            .unwrap();
    assert!(!page.contains("Invented"));
    for name in page.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next()) {
        assert!(
            include_str!("../../docs/operations.md").contains(name),
            "{name} is not in the manual"
        );
    }
}

async fn until_ended(address: std::net::SocketAddr, method: &str, status: &str, calls: f64) {
    let labels = format!(r#"grpc_method="knight.v1.KnightSolver/{method}",grpc_status="{status}""#);
    until_metric(address, &format!("grpc_server_call_duration_seconds_count{{{labels}}}"), calls)
        .await;
}

#[tokio::test]
async fn a_caller_that_leaves_in_mid_request_is_no_fault_of_the_server() {
    let server = Server::start().await;
    let begun = [Vec::new(), enveloped(0, &[0; 100])[..20].to_vec()];
    for method in ["MinMoves", "VerifyTour", "StreamMinMoves"] {
        let started = format!(
            r#"grpc_server_call_started_total{{grpc_method="knight.v1.KnightSolver/{method}"}}"#
        );
        let mut calls = 0.0;
        for (bytes, hangs_up) in begun.iter().flat_map(|bytes| [(bytes, false), (bytes, true)]) {
            let (client, connection) = Bare::connect(server.address).await;
            let call = client.send(method, &[], bytes.clone(), false).await.unwrap();
            calls += 1.0;
            until_metric(server.address, &started, calls).await;
            if hangs_up {
                connection.abort();
            } else {
                drop(call);
            }
            until_ended(server.address, method, "CANCELLED", calls).await;
        }
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_limit_on_open_files_is_raised_at_start_up() {
    use tokio::io::{AsyncBufReadExt, BufReader};

    let script = r#"ulimit -Sn 100 && ulimit -Hn 900 && exec "$0" serve --listen 127.0.0.1:0"#;
    let mut shell = tokio::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_knight")]).stderr(std::process::Stdio::piped());
    let mut server = shell.kill_on_drop(true).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let listening = soon(log.next_line()).await.unwrap().unwrap();
    let address = listening.split_whitespace().find_map(|word| word.strip_prefix("address="));
    assert_eq!(metric(address.unwrap().parse().unwrap(), "process_max_fds").await, 900.0);
}

#[tokio::test]
async fn metrics_describe_the_process_in_the_format_that_is_asked_for() {
    let daemon = Daemon::start("", &[]).await;
    daemon.client().get_cache_stats(proto::GetCacheStatsRequest {}).await.unwrap();
    until_ended(daemon.address, "GetCacheStats", "OK", 1.0).await;
    for (accept, content_type, suffix) in [
        ("*/*", "text/plain; version=0.0.4", "_total"),
        ("application/openmetrics-text;version=1.0.0,*/*;q=0.1", "application/openmetrics", ""),
    ] {
        let reply = http(daemon.address, "GET /metrics", &[("accept", accept)], "").await;
        assert!(reply.headers()["content-type"].to_str().unwrap().starts_with(content_type));
        let page = str::from_utf8(reply.body()).unwrap();
        assert!(page.contains(&format!("# TYPE knight_cache_hits{suffix} counter\n")));
        assert!(page.contains(r#"{le="1.0","#) && page.ends_with("# EOF\n"), "{page}");
        assert!(page.contains(concat!("knight_build_info{version=\"", env!("CARGO_PKG_VERSION"))));
    }
    if cfg!(target_os = "linux") {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
        assert!((metric(daemon.address, "process_start_time_seconds").await - now).abs() < 600.0);
        assert!(metric(daemon.address, "process_resident_memory_bytes").await > MIB as f64);
        let _held =
            futures_util::future::join_all((0..20).map(|_| Bare::connect(daemon.address))).await;
        until(async || metric(daemon.address, "process_open_fds").await > 23.0).await;
    }
}

#[tokio::test]
async fn logs_are_quiet_by_default_and_have_a_line_a_call_on_request() {
    let quiet = Daemon::start("", &[]).await;
    traced_call(&quiet).await;
    quiet.client().min_moves(bare_query(&[0, 0], &[0, 0])).await.unwrap_err();

    let chatty = Daemon::start("--log-format json --log info,knight_solver=debug", &[]).await;
    traced_call(&chatty).await;
    chatty.until_logged("call ended").await;
    let lines: Vec<serde_json::Value> =
        chatty.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let ended = lines.iter().find(|line| line["message"] == "call ended").unwrap();
    assert_eq!(
        [&ended["status"], &ended["span"]["otel.name"]],
        ["OK", "knight.v1.KnightSolver/MinMoves"]
    );
    assert_eq!(ended["span"]["trace_id"], format!("{TRACE_ID:032x}"));
    assert_eq!(ended["span"]["request_id"], "order \"66\"");
    let peer: std::net::SocketAddr = ended["peer"].as_str().unwrap().parse().unwrap();
    assert!(peer.ip().is_loopback() && peer != chatty.address);
    assert_eq!(quiet.log().lines().count(), 1, "{}", quiet.log());
}

#[tokio::test]
async fn the_engine_logs_its_choice_for_every_kind_of_query() {
    let daemon = Daemon::start("--log-format json --log info,knight_solver=debug", &[]).await;
    let open = Puzzle::knight(&[100, 100]);
    let holed = open.clone().without([[9, 9]]);
    let mut client = daemon.client();
    client.min_moves(query(&open, &[1, 1], &[5, 5])).await.unwrap();
    client.batch_min_moves(batch(&holed, &[1, 1], &[5, 5])).await.unwrap();
    client.shortest_path(path(&open, &[1, 1], &[5, 5], false)).await.unwrap();
    client.distance_field(field(&open, &[1, 1])).await.unwrap();
    let walk = knight_solver::proto::ReturnTimeRequest {
        board: holed.board(),
        start: crate::oracle::wire(&[1, 1]),
        piece: None,
    };
    client.return_time(walk).await.unwrap();
    daemon.until_logged("return time").await;
    let log = daemon.log();
    let lines = log.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let methods: Vec<_> = lines
        .filter(|line| line["message"] == "planned")
        .map(|line| line["method"].clone())
        .collect();
    assert_eq!(methods, ["Formula", "Bidirectional", "Formula", "Formula", "Bfs"]);
    assert!(log.contains(r#""kernel":"tiles""#), "{log}");
    let searched = log.lines().find(|line| line.contains(r#""message":"searched""#)).unwrap();
    let searched: serde_json::Value = serde_json::from_str(searched).unwrap();
    assert!(searched["kernel"] == "arithmetic" && searched["effort"].as_u64() > Some(0), "{log}");
}

/// Takes OTLP over HTTP or gRPC, and keeps the bytes. Returns its URL too.
async fn collector() -> (String, Arc<Mutex<Vec<u8>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let received = Arc::<Mutex<Vec<u8>>>::default();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let kept = Arc::clone(&received);
    let service =
        hyper::service::service_fn(move |request: http::Request<hyper::body::Incoming>| {
            let kept = Arc::clone(&kept);
            async move {
                let body = request.into_body().collect().await.unwrap().to_bytes();
                kept.lock().extend(body);
                http::Response::builder()
                    .header("grpc-status", "0")
                    .body(Empty::<bytes::Bytes>::new())
            }
        });
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let builder =
                hyper_util::server::conn::auto::Builder::new(hyper_util::rt::TokioExecutor::new());
            tokio::spawn(
                builder
                    .serve_connection(hyper_util::rt::TokioIo::new(socket), service.clone())
                    .into_owned(),
            );
        }
    });
    (url, received)
}

#[cfg(unix)]
#[tokio::test]
async fn spans_continue_the_callers_trace_and_go_out_only_when_asked() {
    let settings = [
        (("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf"), true),
        (("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"), true),
        (("OTEL_TRACES_EXPORTER", "none"), false),
        (("OTEL_SDK_DISABLED", "true"), false),
    ];
    for (setting, exports) in settings {
        let (url, received) = collector().await;
        let mut daemon = Daemon::start("", &[("OTEL_EXPORTER_OTLP_ENDPOINT", &url), setting]).await;
        traced_call(&daemon).await;
        daemon.signal(rustix::process::Signal::TERM);
        assert_eq!(daemon.exit_status().await, Some(0));
        let count = |part: &[u8]| {
            received.lock().windows(part.len()).filter(|window| *window == part).count()
        };
        let parts: [&[u8]; 3] =
            [&TRACE_ID.to_be_bytes(), &PARENT_ID.to_be_bytes(), b"knight.v1.KnightSolver/MinMoves"];
        // The method is the span's name, and its `rpc.method`.
        assert_eq!(
            parts.map(count),
            if exports { [1, 1, 2] } else { [0; 3] },
            "{setting:?}: {}",
            daemon.log()
        );
    }
}
