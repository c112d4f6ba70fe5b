//! A server for one machine, or for one parent process.

use std::path::Path;

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Child,
};

use crate::{
    binary::{assert_prints, assert_refuses, command, file},
    harness::*,
};

async fn serve_on(socket: &Path, flags: &str) -> Child {
    let address = format!("unix:{}", socket.display());
    let mut child = command(&format!("serve --listen '{address}' {flags}")).spawn().unwrap();
    let mut line = String::new();
    soon(BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line)).await.unwrap();
    assert!(line.contains("listening") && line.contains(&address), "{line}");
    child
}

async fn assert_answers(socket: &Path, flags: &str) {
    let line = format!("moves 6x6 1,1 4,5 --server 'unix:{}' {flags}", socket.display());
    assert_prints(&line, "3").await;
}

#[tokio::test]
async fn it_serves_until_its_input_ends_and_then_removes_its_socket() {
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("a knight.sock");
    let token = format!("--token-file {}", file(&folder, "token", "open-sesame"));
    let mut server = serve_on(&socket, &format!("--exit-with-stdin {token}")).await;
    assert_answers(&socket, &token).await;
    drop(server.stdin.take());
    assert_eq!(soon(server.wait()).await.unwrap().code(), Some(0));
    assert!(!socket.exists());
}

#[tokio::test]
async fn it_replaces_a_dead_servers_socket_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("knight.sock");
    let mut first = serve_on(&socket, "").await;
    // Without the flag, the end of its input is nothing to it.
    drop(first.stdin.take());
    assert_refuses(&format!("serve --listen 'unix:{}'", socket.display()), 2, "in use").await;
    assert_answers(&socket, "").await;

    first.kill().await.unwrap();
    assert!(socket.exists());
    let _second = serve_on(&socket, "").await;
    assert_answers(&socket, "").await;

    let notes = file(&folder, "notes", "kept");
    assert_refuses(&format!("serve --listen 'unix:{}", &notes[1..]), 2, "in use").await;
    assert_eq!(std::fs::read(folder.path().join("notes")).unwrap(), b"kept");
}
