//! Servers in processes of their own, on loopback.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::Duration,
};

use knight_solver::proto::knight_solver_client::KnightSolverClient;
use tonic::transport::Channel;

pub(crate) type Client = KnightSolverClient<Channel>;

pub(crate) const KNIGHT: &str = env!("CARGO_BIN_EXE_knight");

/// Killed when it is dropped.
pub(crate) struct Server {
    pub(crate) address: String,
    child: Child,
    /// Of `knight serve`.
    flags: Vec<String>,
}

impl Server {
    pub(crate) fn knight(flags: &[&str]) -> Self {
        Self::knight_at("127.0.0.1:0", flags.iter().map(|&flag| flag.into()).collect())
    }

    fn knight_at(address: &str, flags: Vec<String>) -> Self {
        let mut server =
            Self::start(Command::new(KNIGHT).args(["serve", "--listen", address]).args(&flags));
        server.flags = flags;
        server
    }

    /// Kills it, and starts another in its place.
    pub(crate) fn restart(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
        *self = Self::knight_at(&self.address, std::mem::take(&mut self.flags));
    }

    /// The command must first write its address to standard error.
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().expect("the server starts");
        let mut lines =
            BufReader::new(child.stderr.take().expect("a pipe")).lines().map_while(Result::ok);
        let first = lines.next().expect("the server writes a line");
        let address = first
            .split([' ', '='])
            .find(|word| word.starts_with("127.0.0.1:"))
            .expect("an address")
            .into();
        std::thread::spawn(move || lines.for_each(|line| eprintln!("{line}")));
        Self { address, child, flags: Vec::new() }
    }

    /// On a new connection.
    pub(crate) async fn client(&self) -> Client {
        let endpoint = Channel::from_shared(format!("http://{}", self.address)).expect("a URL");
        Client::new(endpoint.connect().await.expect("the server accepts"))
    }

    /// The processor time of its threads so far. Those that have ended are left out.
    pub(crate) fn cpu_time(&self) -> Duration {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id()));
        let nanoseconds = |thread: std::fs::DirEntry| {
            let counters = std::fs::read_to_string(thread.path().join("schedstat")).ok()?;
            counters.split(' ').next()?.parse::<u64>().ok()
        };
        // A running thread's count is brought up to date when it next sleeps.
        std::thread::sleep(Duration::from_millis(2));
        Duration::from_nanos(
            threads.expect("this is Linux").flatten().filter_map(nanoseconds).sum(),
        )
    }

    pub(crate) fn peak_mib(&self) -> f64 {
        peak_mib(&self.child).expect("this is Linux, and the server is running")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The most memory that a running process has had resident.
pub(crate) fn peak_mib(child: &Child) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let kib =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}
