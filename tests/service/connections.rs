//! The life of connections and of the process: caps, timeouts, age, start-up and drain.

use std::time::Duration;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tonic::Code;

use crate::{binary::*, harness::*};

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const GOAWAY: u8 = 7;

/// A connection that says `opening`, and then nothing.
async fn silent_after(server: &Server, opening: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(server.address).await.unwrap();
    socket.write_all(opening).await.unwrap();
    socket
}

/// The payload of the next HTTP/2 frame of one type.
async fn next_frame(socket: &mut TcpStream, kind: u8) -> Vec<u8> {
    loop {
        let mut header = [0; 9];
        soon(socket.read_exact(&mut header)).await.unwrap();
        let mut payload =
            vec![0; u32::from_be_bytes([0, header[0], header[1], header[2]]) as usize];
        socket.read_exact(&mut payload).await.unwrap();
        if header[3] == kind {
            return payload;
        }
    }
}

async fn until_closed(mut socket: TcpStream) {
    _ = soon(socket.read_to_end(&mut Vec::new())).await;
}

#[tokio::test]
async fn a_connection_that_does_not_finish_its_handshake_is_closed() {
    let server =
        Server::with(|_, options| options.handshake_timeout = Duration::from_millis(100)).await;
    for opening in [&b""[..], b"PRI * HT", b"GET / HTTP/1.1\r\n"] {
        until_closed(silent_after(&server, opening).await).await;
    }
}

#[tokio::test]
async fn a_peer_that_answers_no_pings_is_dropped() {
    let server = Server::with(|_, options| {
        (options.keepalive_interval, options.max_streams) = (Duration::from_millis(100), 7)
    })
    .await;
    let mut socket = silent_after(&server, PREFACE).await;
    assert!(
        next_frame(&mut socket, SETTINGS)
            .await
            .chunks(6)
            .any(|setting| setting == [0, 3, 0, 0, 0, 7]),
        "streams are capped"
    );
    next_frame(&mut socket, PING).await;
    until_closed(socket).await;
}

#[tokio::test]
async fn a_peer_that_is_still_sending_need_not_answer_a_ping() {
    let interval = Duration::from_millis(500);
    let server = Server::with(|_, options| options.keepalive_interval = interval).await;
    let mut socket = silent_after(&server, PREFACE).await;
    next_frame(&mut socket, PING).await;
    let ping = [0, 0, 8, PING, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8];
    for byte in ping {
        socket.write_u8(byte).await.unwrap();
        tokio::time::sleep(interval / 5).await;
    }
    assert_eq!(next_frame(&mut socket, PING).await, ping[9..]);
}

#[tokio::test]
async fn a_connection_past_the_cap_waits_for_a_place() {
    let server = Server::with(|_, options| options.max_connections = 1).await;
    let mut first = silent_after(&server, PREFACE).await;
    next_frame(&mut first, SETTINGS).await;
    let mut second = silent_after(&server, PREFACE).await;
    assert!(tokio::time::timeout(Duration::from_millis(200), second.read_u8()).await.is_err());
    drop(first);
    next_frame(&mut second, SETTINGS).await;
}

#[tokio::test]
async fn an_old_connection_gets_goaway_and_its_calls_finish() {
    let server = Server::with(|solver, options| {
        (options.max_connection_age, solver.max_query_time) =
            (Some(Duration::from_millis(300)), Duration::from_secs(1));
    })
    .await;
    let (client, connection) = Bare::connect(server.address).await;
    let call = client.call("MinMoves", &[], &endless_query()).await;
    next_frame(&mut silent_after(&server, PREFACE).await, GOAWAY).await;
    call.assert_ends(Code::ResourceExhausted, "--max-query-time").await;
    _ = soon(connection).await;
}

#[tokio::test]
async fn what_stops_start_up_is_said_in_one_line() {
    let taken = Server::start().await;
    let folder = tempfile::tempdir().unwrap();
    let junk = file(&folder, "junk.pem", "junk");
    let empty = file(&folder, "empty", "\n");
    let cases = [
        ("--cache-size lots".to_owned(), "write a size such as 512MiB"),
        ("--cache-sise 1".to_owned(), "unexpected argument '--cache-sise'"),
        ("--max-query-time 0s".to_owned(), "more than zero"),
        ("--log loud".to_owned(), "write off, error"),
        (format!("--tls-cert {junk}"), "--tls-key"),
        (format!("--listen {}", taken.address), "can't listen on"),
        (format!("--admin-listen {}", taken.address), "can't listen on"),
        (format!("--tls-cert missing.pem --tls-key {junk}"), "can't read missing.pem"),
        (format!("--tls-cert {junk} --tls-key {junk}"), "not a PEM certificate"),
        (format!("--token-file {empty}"), "must hold the token"),
        ("--allow-origin *".to_owned(), "not an origin"),
    ];
    for (flags, words) in cases {
        let listen = if flags.contains("--listen") { "" } else { "--listen 127.0.0.1:0" };
        let run = knight(&format!("serve {listen} {flags}")).await;
        assert!(
            run.status == 2 && run.err.lines().count() == 1 && run.err.contains(words),
            "{flags}: {run:?}"
        );
    }
}

#[tokio::test]
async fn every_flag_has_its_environment_variable_and_its_line_in_the_manual() {
    let help = knight("serve --help").await.out;
    let manual = include_str!("../../docs/operations.md");
    let flags: Vec<_> = help
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("--")?.split(' ').next())
        .collect();
    assert!(flags.len() > 20 && help.contains("127.0.0.1:50051"));
    for flag in flags {
        assert!(
            help.contains(&format!("KNIGHT_{}=", flag.to_uppercase().replace('-', "_"))),
            "{flag}"
        );
        assert!(manual.contains(&format!("`--{flag}`")), "{flag}");
    }
}

#[cfg(unix)]
mod signals {
    use knight_solver::proto::{StreamMinMovesRequest, StreamMinMovesResponse};
    use prost::Message;
    use rustix::process::Signal;
    use tonic_health::pb::{
        HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
    };

    use super::*;
    use crate::oracle::Puzzle;

    #[tokio::test]
    async fn a_drain_lets_calls_finish_and_waits_for_nothing_else() {
        let mut daemon = Daemon::start("--drain-timeout 1h", &[]).await;
        let mut health = HealthClient::new(channel(daemon.address))
            .watch(HealthCheckRequest::default())
            .await
            .unwrap()
            .into_inner();
        assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
        let _silent = TcpStream::connect(daemon.address).await.unwrap();
        let (_idle, idle_connection) = Bare::connect(daemon.address).await;
        let (client, _connection) = Bare::connect(daemon.address).await;
        let query = Some(query(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8]));
        let message = enveloped(0, &StreamMinMovesRequest { id: 9, query }.encode_to_vec());
        let mut idle = client.send("StreamMinMoves", &[], message.clone(), false).await.unwrap();
        let (begun, rest) = message.split_at(9);
        let mut busy = client.send("StreamMinMoves", &[], begun.into(), false).await.unwrap();
        client.call("GetCacheStats", &[], &()).await.assert_ends(Code::Ok, "").await;

        daemon.signal(Signal::TERM);
        assert_eq!(
            soon(health.message()).await.unwrap().unwrap().status(),
            ServingStatus::NotServing
        );
        _ = soon(idle_connection).await;
        assert!(TcpStream::connect(daemon.address).await.is_err());
        let (answer, ending) = idle.read().await.unwrap();
        assert_eq!(StreamMinMovesResponse::decode(&answer[5..]).unwrap().id, 9);
        assert_fails::<()>(Err(ending), Code::Unavailable, "shutting down");
        busy.stream.send_data(rest.to_vec().into(), true).unwrap();
        let (answer, ending) = busy.read().await.unwrap();
        assert_eq!(StreamMinMovesResponse::decode(&answer[5..]).unwrap().id, 9);
        assert_eq!(ending.code(), Code::Ok);
        assert_eq!(daemon.exit_status().await, Some(0));
    }

    #[tokio::test]
    async fn after_the_drain_timeout_the_rest_are_unavailable() {
        let mut daemon = Daemon::start(
            "",
            &[("KNIGHT_DRAIN_TIMEOUT", "200ms"), ("KNIGHT_MAX_QUERY_TIME", "1h")],
        )
        .await;
        let (client, _connection) = Bare::connect(daemon.address).await;
        let _unread = client
            .call("FindTour", &[], &crate::tours::tour(&Puzzle::knight(&[99_999, 99_999]), false))
            .await;
        let calls = [
            client.send("StreamMinMoves", &[], vec![0], false).await.unwrap(),
            client.call("MinMoves", &[], &endless_query()).await,
        ];
        until_metric(
            daemon.address,
            r#"grpc_server_call_started_total{grpc_method="knight.v1.KnightSolver/MinMoves"}"#,
            1.0,
        )
        .await;
        daemon.signal(Signal::INT);
        for call in calls {
            call.assert_ends(Code::Unavailable, "shutting down").await;
        }
        assert_eq!(daemon.exit_status().await, Some(0));
    }

    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn out_of_file_descriptors_it_backs_off_and_recovers() {
        use rustix::process::{Resource, Rlimit, prlimit};
        let daemon = Daemon::start("", &[]).await;
        prlimit(
            Some(daemon.pid()),
            Resource::Nofile,
            Rlimit { current: Some(24), maximum: Some(24) },
        )
        .unwrap();
        let sockets =
            futures_util::future::join_all((0..30).map(|_| TcpStream::connect(daemon.address)))
                .await;
        daemon.until_logged("backoff=160ms").await;
        drop(sockets);
        assert_eq!(http(daemon.address, "GET /healthz", &[], "").await.status(), 200);
    }
}
