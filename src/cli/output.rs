//! Standard output for results, and a progress bar on standard error.

use std::{
    fmt::Display,
    io::{self, BufWriter, IsTerminal, Stdout, Write},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Quicker work shows no progress.
const QUIET_TIME: Duration = Duration::from_millis(500);

pub(crate) struct Output {
    writer: BufWriter<Pipe>,
    is_terminal: bool,
    progress: ProgressBar,
}

/// Standard output, whose reader may leave early, as `head` does. That is no failure, and must not
/// cost the command its exit status or its picture.
struct Pipe {
    stdout: Stdout,
    is_closed: bool,
}

impl Pipe {
    fn unless_closed(
        &mut self,
        write: impl FnOnce(&mut Stdout) -> io::Result<()>,
    ) -> io::Result<()> {
        if !self.is_closed {
            match write(&mut self.stdout) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.is_closed = true,
                written => written?,
            }
        }
        Ok(())
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_closed(|stdout| stdout.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(Stdout::flush)
    }
}

impl Output {
    pub(crate) fn new() -> Self {
        let progress = ProgressBar::hidden().with_style(style("{spinner} working, {elapsed}"));
        if io::stderr().is_terminal() {
            let progress = progress.downgrade();
            tokio::spawn(async move {
                tokio::time::sleep(QUIET_TIME).await;
                if let Some(progress) =
                    progress.upgrade().filter(|progress| !progress.is_finished())
                {
                    progress.set_draw_target(ProgressDrawTarget::stderr());
                    progress.enable_steady_tick(Duration::from_millis(100));
                }
            });
        }
        Self {
            writer: BufWriter::with_capacity(
                1 << 16,
                Pipe { stdout: io::stdout(), is_closed: false },
            ),
            is_terminal: io::stdout().is_terminal(),
            progress,
        }
    }

    /// Turns the spinner into a bar, which [`Self::advance`] or the returned handle moves.
    pub(crate) fn expect(&self, total: u64) -> ProgressBar {
        self.progress.set_length(total);
        self.progress.set_style(style("{wide_bar} {percent}%, {eta} left"));
        self.progress.clone()
    }

    pub(crate) fn advance(&self, done: usize) {
        self.progress.inc(done as u64);
    }

    /// Whether the reader has left, so that results which are only printed need not be computed.
    pub(crate) fn is_closed(&self) -> bool {
        self.writer.get_ref().is_closed
    }

    pub(crate) fn has_colour(&self) -> bool {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        self.is_terminal
            && !is_set("NO_COLOR")
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
    }

    /// Says something on standard error.
    pub(crate) fn remark(&self, message: impl Display) {
        self.progress.suspend(|| remark(message));
    }

    /// The same for another thread.
    pub(crate) fn remarks(&self) -> impl Fn(String) + Send + use<> {
        let progress = self.progress.clone();
        move |message| progress.suspend(|| remark(message))
    }

    /// Writes a result that is one line, and is the last.
    pub(crate) fn answer(mut self, line: impl Display) -> io::Result<()> {
        writeln!(self, "{line}")?;
        self.flush()
    }
}

/// Says something on standard error, where no progress bar is showing.
pub(crate) fn remark(message: impl Display) {
    _ = writeln!(io::stderr(), "knight: {message}");
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // On a terminal, the results themselves show the progress from here on.
        if self.is_terminal && !self.progress.is_finished() {
            self.progress.finish_and_clear();
        }
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        self.progress.finish_and_clear();
    }
}
