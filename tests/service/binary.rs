//! Runs the real binary.

use std::{net::SocketAddr, path::Path, process::Stdio, sync::Arc};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, Command},
};

use crate::harness::*;

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Run {
    /// Standard error, without the remarks on how a file was read.
    pub(crate) fn complaints(&self) -> Vec<&str> {
        let remarks =
            [": skipped ", ": ignored the ", ": read the list as", ": found no header, so"];
        self.err
            .lines()
            .filter(|line| !remarks.iter().any(|remark| line.contains(remark)))
            .collect()
    }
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

/// Writes a file, and returns its path quoted for [`command`].
pub(crate) fn file(folder: impl AsRef<Path>, name: &str, contents: impl AsRef<[u8]>) -> String {
    let path = folder.as_ref().join(name);
    std::fs::write(&path, contents).unwrap();
    format!("'{}'", path.display())
}

/// `knight serve` on a free port, killed when this is dropped.
pub(crate) struct Daemon {
    pub(crate) address: SocketAddr,
    pub(crate) admin: Option<SocketAddr>,
    child: Child,
    log: Arc<Mutex<String>>,
}

impl Daemon {
    pub(crate) async fn start(flags: &str, variables: &[(&str, &str)]) -> Self {
        let mut command = command(&format!("serve --listen 127.0.0.1:0 {flags}"));
        let mut child = command.envs(variables.iter().copied()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let log = Arc::<Mutex<String>>::default();
        let kept = Arc::clone(&log);
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                *kept.lock() += &(line + "\n");
            }
        });
        until(async || log.lock().contains("listening")).await;
        let text = log.lock().clone();
        let mut addresses = text.split("127.0.0.1:").skip(1).map(|rest| {
            let port: String = rest.chars().take_while(char::is_ascii_digit).collect();
            format!("127.0.0.1:{port}").parse().unwrap()
        });
        Self { address: addresses.next().unwrap(), admin: addresses.next(), child, log }
    }

    pub(crate) fn client(&self) -> Client {
        Client::new(channel(self.address))
    }

    pub(crate) fn log(&self) -> String {
        self.log.lock().clone()
    }

    pub(crate) async fn until_logged(&self, words: &str) {
        until(async || self.log().contains(words)).await;
    }

    #[cfg(unix)]
    pub(crate) fn pid(&self) -> rustix::process::Pid {
        rustix::process::Pid::from_raw(self.child.id().unwrap() as i32).unwrap()
    }

    #[cfg(unix)]
    pub(crate) fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(self.pid(), signal).unwrap();
    }

    pub(crate) async fn exit_status(&mut self) -> Option<i32> {
        soon(self.child.wait()).await.unwrap().code()
    }
}
