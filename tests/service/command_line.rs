//! The real binary, as a user runs it.

use std::process::Stdio;

use tokio::{io::AsyncWriteExt, process::Command};

use crate::harness::*;

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

/// `line` is split at spaces, except inside single quotes.
pub(crate) fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_knight"));
    for (part, text) in line.split('\'').enumerate() {
        command.args(if part % 2 == 1 { vec![text] } else { text.split_whitespace().collect() });
    }
    command
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    command
}

pub(crate) async fn knight_with_input(line: &str, input: impl AsRef<[u8]>) -> Run {
    let mut child = command(line).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let feed = async move { _ = stdin.write_all(input.as_ref()).await };
    let output = soon(async { tokio::join!(feed, child.wait_with_output()).1.unwrap() }).await;
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

pub(crate) async fn knight(line: &str) -> Run {
    knight_with_input(line, "").await
}

pub(crate) async fn assert_prints(line: &str, expected: &str) {
    let run = knight(line).await;
    assert_eq!(
        (run.status, run.out.trim_end(), run.err.as_str()),
        (0, expected, ""),
        "knight {line}"
    );
}

pub(crate) async fn assert_refuses(line: &str, status: i32, words: &str) {
    let run = knight(line).await;
    assert!(
        run.status == status && run.out.is_empty() && run.err.contains(words),
        "knight {line}: {run:?}"
    );
}

#[tokio::test]
async fn moves_solves_in_process_or_asks_a_server() {
    assert_prints("moves 6x6 1,1 4,5", "3").await;
    assert_prints("moves 3x3 1,1 2,2", "-1").await;
    assert_refuses("moves 8x8 0,0 4,5", 2, "--zero-based").await;
    let server = Server::start().await;
    assert_prints(&format!("moves 6x6 1,1 4,5 --server http://{}", server.address), "3").await;
    assert_eq!(server.stats().await.searches, 1);
}

#[tokio::test]
async fn every_server_flag_has_its_environment_variable() {
    let help = knight("serve --help").await.out;
    let flags =
        help.lines().filter_map(|line| line.trim_start().strip_prefix("--")?.split(' ').next());
    let variables: Vec<_> =
        flags.map(|flag| format!("KNIGHT_{}=", flag.to_uppercase().replace('-', "_"))).collect();
    assert!(
        variables.len() > 10 && variables.iter().all(|variable| help.contains(variable)),
        "{help}"
    );
}
