//! Requests at the edges of gRPC, gRPC-Web and Connect.

use base64::{Engine, prelude::BASE64_STANDARD};
use prost::Message;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tonic::Code;

use crate::{binary::*, harness::*, oracle::Puzzle};

const SOLVER: &str = "POST /knight.v1.KnightSolver";

fn corners() -> Vec<u8> {
    enveloped(0, &query(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8]).encode_to_vec())
}

#[tokio::test]
async fn a_fault_in_the_framing_gets_the_status_that_grpc_specifies() {
    let server = Server::start().await;
    let (client, _connection) = Bare::connect(server.address).await;
    let faults = [
        ("identity", corners()[..9].to_vec(), Code::Internal, "middle of a message"),
        ("identity", enveloped(1, b"x"), Code::Internal, "names no compression"),
        ("gzip", enveloped(1, b"no gzip"), Code::Internal, "can't be decompressed"),
        ("identity", Vec::new(), Code::Unimplemented, "got none"),
        ("identity", enveloped(0, b"").repeat(2), Code::Unimplemented, "got more"),
    ];
    for (encoding, body, code, words) in faults {
        for method in ["MinMoves", "DistanceField"] {
            let headers = [("grpc-encoding", encoding)];
            let call = client.send(method, &headers, body.clone(), true).await.unwrap();
            call.assert_ends(code, words).await;
        }
    }
    let no_queries = client.send("StreamMinMoves", &[], Vec::new(), true).await.unwrap();
    no_queries.assert_ends(Code::Ok, "").await;
}

#[tokio::test]
async fn an_empty_body_is_the_empty_message_however_it_is_marked() {
    let server = Server::start().await;
    for content_type in ["application/proto", "application/json"] {
        for encoding in ["identity", "gzip", "zstd"] {
            let headers = [("content-type", content_type), ("content-encoding", encoding)];
            let reply =
                http(server.address, &format!("{SOLVER}/GetCacheStats"), &headers, "").await;
            assert_eq!(reply.status(), 200, "{headers:?}");
        }
    }
}

#[tokio::test]
async fn grpc_web_is_known_in_any_case_and_with_parameters() {
    let server = Server::start().await;
    let post = async |content_type, body: Vec<u8>| {
        let headers = [("content-type", content_type), ("accept", content_type)];
        let reply = http(server.address, &format!("{SOLVER}/MinMoves"), &headers, body).await;
        (reply.status(), reply.headers()["content-type"].clone(), reply.into_body())
    };
    post("application/grpc-web", corners()).await;
    let binary = post("application/grpc-web", corners()).await;
    assert!(binary.2.ends_with(b"grpc-status:0\r\n"));
    assert_eq!(post("application/grpc-web+proto; charset=utf-8", corners()).await, binary);
    assert_eq!(post("Application/gRPC-Web", corners()).await, binary);
    let base64 = || BASE64_STANDARD.encode(corners()).into_bytes();
    let text = post("application/grpc-web-text", base64()).await;
    assert_eq!(text.1, "application/grpc-web-text+proto");
    assert_eq!(post("application/grpc-web-text;charset=UTF-8", base64()).await, text);
}

#[tokio::test]
async fn a_client_that_sends_all_before_it_reads_gets_an_early_refusal() {
    let folder = tempfile::tempdir().unwrap();
    let token = file(&folder, "token", "open-sesame");
    let daemon = Daemon::start(&format!("--token-file {token}"), &[]).await;
    let refusals = [
        ("MinMoves", "", MIB, "401 Unauthorized", "www-authenticate: Bearer\r\n"),
        ("MinMoves", "", 15 * MIB, "401 Unauthorized", "wants a token"),
        ("MinMoves", "authorization: Bearer open-sesame\r\n", 30 * MIB, "429", "16.0 MiB"),
        ("Invented", "", 15 * MIB, "404", "nothing is here"),
    ];
    for (method, more, len, status, words) in refusals {
        let head = format!(
            "{SOLVER}/{method} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n{more}\
             content-type: application/json\r\ncontent-length: {len}\r\n\r\n"
        );
        let mut socket = TcpStream::connect(daemon.address).await.unwrap();
        soon(socket.write_all(&[head.into_bytes(), vec![b' '; len]].concat())).await.unwrap();
        let mut reply = String::new();
        soon(socket.read_to_string(&mut reply)).await.unwrap();
        assert!(
            reply.starts_with(&format!("HTTP/1.1 {status}")) && reply.contains(words),
            "{reply}"
        );
    }
}

#[tokio::test]
async fn the_rest_of_a_refused_request_is_read_only_up_to_a_bound() {
    let server = Server::start().await;
    let mut socket = TcpStream::connect(server.address).await.unwrap();
    let head = format!("POST /nothing HTTP/1.1\r\ncontent-length: {FAR}\r\n\r\n");
    socket.write_all(head.as_bytes()).await.unwrap();
    assert!(soon(socket.write_all(&vec![0; 200 * MIB])).await.is_err());
}

#[tokio::test]
async fn a_body_that_was_never_asked_for_is_not_waited_for() {
    let server = Server::start().await;
    let mut socket = TcpStream::connect(server.address).await.unwrap();
    let head = "POST /nothing HTTP/1.1\r\nexpect: 100-continue\r\ncontent-length: 999\r\n\r\n";
    socket.write_all(head.as_bytes()).await.unwrap();
    let mut status = [0; 12];
    soon(socket.read_exact(&mut status)).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 404");
    // A server that still waited would take the spaces for the body, and answer what follows.
    _ = socket.write_all(format!("{:999}GET /readyz HTTP/1.0\r\n\r\n", "").as_bytes()).await;
    let mut rest = Vec::new();
    _ = soon(socket.read_to_end(&mut rest)).await;
    assert!(!String::from_utf8_lossy(&rest).contains("200 OK"));
}

#[tokio::test]
async fn over_http2_too_an_early_refusal_takes_the_rest_of_its_request() {
    let server = Server::start().await;
    let (client, _connection) = Bare::connect(server.address).await;
    let mut call = client.send("Invented", &[], vec![0; 15 * MIB], false).await.unwrap();
    assert_eq!(call.read().await.unwrap().1.code(), Code::Unimplemented);
    // Room for one more byte comes only once all the others have been taken.
    call.stream.reserve_capacity(1);
    let room = soon(std::future::poll_fn(|cx| call.stream.poll_capacity(cx))).await;
    assert_eq!(room.unwrap().unwrap(), 1);
}

#[tokio::test]
async fn plain_routes_answer_get_and_head_over_http2() {
    let server = Server::start().await;
    let (Bare(mut client), _connection) = Bare::connect(server.address).await;
    for (method, expected) in [("GET", "serving\n"), ("HEAD", "")] {
        let request = http::Request::builder().method(method).uri("http://localhost/readyz");
        let (response, _) = client.send_request(request.body(()).unwrap(), true).unwrap();
        let (head, mut body) = soon(response).await.unwrap().into_parts();
        assert_eq!((head.status.as_u16(), &head.headers["content-length"]), (200, &8.into()));
        assert_eq!(soon(body.data()).await.transpose().unwrap().unwrap_or_default(), expected);
    }
}
