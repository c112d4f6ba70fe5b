//! Connect, gRPC-Web and the page, over HTTP/1.1.

use bytes::{Buf, Bytes};
use knight_solver::proto;
use prost::Message;
use serde_json::{Value, json};

use crate::{binary::Daemon, harness::*, oracle::Puzzle};

async fn post(
    server: &Server,
    method: &str,
    content_type: &str,
    more: &[(&str, &str)],
    body: impl Into<Bytes>,
) -> http::Response<Bytes> {
    let headers = [&[("content-type", content_type)], more].concat();
    http(server.address, &format!("POST /knight.v1.KnightSolver/{method}"), &headers, body).await
}

async fn unary(
    server: &Server,
    method: &str,
    more: &[(&str, &str)],
    body: impl ToString,
) -> (u16, Value) {
    let reply =
        post(server, method, "application/json; charset=utf-8", more, body.to_string()).await;
    assert_eq!(reply.headers()["content-type"], "application/json");
    (reply.status().as_u16(), serde_json::from_slice(reply.body()).unwrap())
}

/// Each message after its flags.
fn messages(mut body: Bytes) -> Vec<(u8, Bytes)> {
    std::iter::from_fn(|| {
        let flags = body.try_get_u8().ok()?;
        let len = body.get_u32() as usize;
        Some((flags, body.split_to(len)))
    })
    .collect()
}

async fn streamed(
    server: &Server,
    method: &str,
    more: &[(&str, &str)],
    request: Value,
) -> Vec<(u8, Value)> {
    let reply = post(
        server,
        method,
        "application/connect+json",
        more,
        enveloped(0, request.to_string().as_bytes()),
    )
    .await;
    assert_eq!(reply.status(), 200);
    messages(reply.into_body())
        .into_iter()
        .map(|(flags, json)| (flags, serde_json::from_slice(&json).unwrap()))
        .collect()
}

fn chess(start: i64) -> Value {
    json!({ "board": { "rows": 8, "cols": 8 }, "start": { "row": start, "col": 1 }, "target": { "row": 1, "col": "1" } })
}

#[tokio::test]
async fn connect_answers_unary_calls_in_json_and_binary() {
    let server = Server::start().await;
    assert_eq!(
        unary(&server, "MinMoves", &[], chess(1)).await,
        (200, json!({ "moves": "0", "method": "DISTANCE_METHOD_BFS", "cached": false }))
    );
    let large =
        json!({ "board": { "rows": 8, "cols": 8 }, "starts": [1, 1], "targets": vec![8; 400_000] });
    assert_eq!(
        unary(&server, "BatchMinMoves", &[], large).await,
        (200, json!({ "moves": vec!["6"; 200_000] }))
    );
    let binary = post(
        &server,
        "MinMoves",
        "application/proto",
        &[],
        query(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8]).encode_to_vec(),
    )
    .await;
    assert_eq!(proto::MinMovesResponse::decode(binary.into_body()).unwrap().moves, 6);
    let packed = zstd::encode_all(chess(8).to_string().as_bytes(), 1).unwrap();
    assert!(
        post(&server, "MinMoves", "application/json", &[("content-encoding", "zstd")], packed)
            .await
            .body()
            .starts_with(br#"{"moves":"5""#)
    );
}

#[tokio::test]
async fn connect_errors_follow_the_specification() {
    let server = Server::start().await;
    let (status, error) = unary(&server, "MinMoves", &[], chess(0)).await;
    assert_eq!(
        (status, [&error["code"], &error["details"][0]["type"]]),
        (400, [&json!("invalid_argument"), &json!("google.rpc.BadRequest")])
    );
    let endless = json!({ "board": { "rows": 4, "cols": FAR }, "start": { "row": 1, "col": 1 }, "target": { "row": 1, "col": FAR }, "method": 4 });
    let twice = async |members: &str| {
        let request = chess(1).to_string().replace(r#""rows""#, &format!(r#"{members},"rows""#));
        unary(&server, "MinMoves", &[], request).await
    };
    let cases = [
        (unary(&server, "MinMoves", &[], r#"{"bord":{}}"#).await, 400, "bord"),
        (twice(r#""blocked":[{"row":2,"col":3}],"blocked":[]"#).await, 400, "given twice"),
        (twice(r#""blockedMask":"AQ==","blocked_mask":"""#).await, 400, "given twice"),
        (twice(r#""blocked":[{"row":2,"row":3,"col":3}]"#).await, 400, "given twice"),
        (unary(&server, "MinMoves", &[], "{} {}").await, 400, "not a MinMovesRequest"),
        (
            unary(&server, "MinMoves", &[("connect-timeout-ms", "50")], endless).await,
            504,
            "deadline",
        ),
        (unary(&server, "MinMoves", &[], " ".repeat(16 * MIB + 1)).await, 429, "16.0 MiB"),
        (unary(&server, "MinMoves", &[], "{},".repeat(2 * MIB)).await, 429, "--work-memory"),
    ];
    for ((status, error), expected, words) in cases {
        assert!(
            status == expected && error["message"].as_str().unwrap().contains(words),
            "{status} {error}"
        );
    }
    assert_eq!(post(&server, "MinMoves", "text/plain", &[], "{}").await.status(), 415);
    assert_eq!(post(&server, "FindTour", "application/json", &[], "{}").await.status(), 415);
    assert_eq!(post(&server, "Nothing", "application/json", &[], "{}").await.status(), 404);
    assert_eq!(
        http(server.address, "GET /knight.v1.KnightSolver/MinMoves", &[], "").await.status(),
        405
    );
}

#[tokio::test]
async fn a_connect_stream_ends_with_its_own_message() {
    let server = Server::start().await;
    let field = streamed(
        &server,
        "DistanceField",
        &[],
        json!({ "board": { "rows": 3, "cols": 3 }, "start": { "row": 1, "col": 1 } }),
    )
    .await;
    assert_eq!(field[0].1["moves"], json!([0, 3, 2, 3, -1, 1, 2, 1, 4]));
    assert_eq!(field[1..], [(2, json!({}))]);
    let refused = streamed(&server, "DistanceField", &[], json!({})).await;
    assert_eq!(
        (refused.len(), refused[0].0, &refused[0].1["error"]["message"]),
        (1, 2, &json!("board is missing"))
    );
    let cut_short = streamed(
        &server,
        "FindTour",
        &[("connect-timeout-ms", "200")],
        json!({ "board": { "rows": 1_000_000, "cols": 1_000_000 } }),
    )
    .await;
    assert_eq!(cut_short.last().unwrap().1["error"]["code"], "deadline_exceeded");
}

#[tokio::test]
async fn grpc_web_carries_its_status_in_the_body() {
    let request = enveloped(0, &query(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8]).encode_to_vec());
    let reply = messages(
        post(&Server::start().await, "MinMoves", "application/grpc-web+proto", &[], request)
            .await
            .into_body(),
    );
    assert_eq!(proto::MinMovesResponse::decode(reply[0].1.clone()).unwrap().moves, 6);
    assert_eq!(reply[1], (0x80, "grpc-status:0\r\n".into()));
}

#[tokio::test]
async fn other_origins_and_the_page_are_each_behind_a_flag() {
    let plain = Server::start().await;
    let configured = Server::with(|_, options| {
        (options.allowed_origins, options.page) = (vec!["https://Example.com/".into()], false)
    })
    .await;
    let allowed = async |server: &Server, origin| {
        let headers = [("origin", origin), ("access-control-request-method", "POST")];
        http(server.address, "OPTIONS /knight.v1.KnightSolver/MinMoves", &headers, "")
            .await
            .headers()
            .contains_key("access-control-allow-origin")
    };
    assert!(allowed(&configured, "https://example.com").await);
    assert!(
        !allowed(&configured, "https://example.org").await
            && !allowed(&plain, "https://example.com").await
    );
    for path in ["GET /", "GET /page.js", "GET /page.css"] {
        assert_eq!(
            [
                http(plain.address, path, &[], "").await.status(),
                http(configured.address, path, &[], "").await.status()
            ],
            [200, 404]
        );
    }
}

#[tokio::test]
async fn long_paths_are_listed_in_json_within_the_work_memory() {
    let request = |col: i64| {
        let (start, target) = (json!({ "row": 0, "col": 0 }), json!({ "row": 0, "col": col }));
        json!({ "board": { "infinite": true }, "start": start, "target": target, "limit": 3 })
    };
    let server = Server::with(|solver, _| solver.work_bytes = 32 * MIB).await;
    let replies = streamed(&server, "ListPaths", &[], request(4000)).await;
    let lengths: Vec<_> =
        replies.iter().map(|(_, reply)| reply["path"].as_array().map(Vec::len)).collect();
    assert_eq!(lengths, [Some(2001), Some(2001), Some(2001), None]);
    assert_eq!(replies[3].1, json!({}));
    let refused = streamed(&server, "ListPaths", &[], request(80_000)).await;
    assert_eq!(refused[0].1["error"]["code"], "resource_exhausted");
    until_metric(server.address, "knight_work_memory_bytes", 0.0).await;
}

#[tokio::test]
async fn on_loopback_a_browser_must_name_loopback_or_an_allowed_origin() {
    let flags = "--admin-listen 127.0.0.1:0 --allow-origin https://game.example";
    let daemon = Daemon::start(flags, &[]).await;
    let call = "POST /knight.v1.KnightSolver/GetCacheStats";
    let (json, language) = (("content-type", "application/json"), ("accept-language", "en"));
    let rebound = ("origin", "http://rebound.example:50051");
    let cases: [(_, _, &[_], _); _] = [
        (call, "rebound.example:50051", &[json, rebound], 403),
        (call, "rebound.example:50051", &[("content-type", "application/grpc"), rebound], 403),
        ("GET /metrics", "rebound.example", &[language], 403),
        ("GET /metrics", "rebound.example", &[("accept-language", "*")], 403),
        ("GET /metrics", "rebound.example", &[("user-agent", "Mozilla/5.0 Gecko/20100101")], 403),
        ("GET /metrics", "rebound.example", &[("sec-fetch-site", "same-origin")], 403),
        ("GET /", "localhost.example", &[language], 403),
        ("GET /", "127.0.0.1.example", &[language], 403),
        ("GET /", "LocalHost:50051", &[language], 200),
        ("GET /", "game.localhost", &[language], 200),
        ("GET /", "127.0.0.1:50051", &[language], 200),
        ("GET /", "[::1]:50051", &[language], 200),
        ("GET /", "game.example", &[language], 200),
        (call, "solver.example", &[json, ("origin", "https://game.example")], 200),
        (call, "solver.example", &[json], 200),
        // As Node.js sends it.
        (
            call,
            "solver.example",
            &[json, ("accept-language", "*"), ("sec-fetch-mode", "cors")],
            200,
        ),
    ];
    for (target, host, more, status) in cases {
        let headers = [&[("host", host)], more].concat();
        let reply = http(daemon.address, target, &headers, "").await;
        assert_eq!(reply.status(), status, "{target} with {headers:?}");
    }
    let headers = [("host", "rebound.example"), language];
    assert_eq!(http(daemon.admin.unwrap(), "GET /metrics", &headers, "").await.status(), 403);
}
