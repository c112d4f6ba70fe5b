//! A text file as numbered lines, which rows are made from.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::limits;
use crate::cli::failure::{Failure, Result};

/// A longer line comes in parts of about this many bytes, so that JSON on one line can be streamed.
const PART: usize = 1 << 20;

/// A text file's lines, in UTF-8 or, with a byte-order mark, UTF-16, and with any line ends.
pub(crate) struct Lines {
    reader: Box<dyn BufRead + Send>,
    /// Parts to give again before reading on.
    unread: VecDeque<Part>,
    ended: usize,
    is_after_return: bool,
}

/// A line, or some of a long one.
#[derive(Default)]
pub(super) struct Part {
    pub(super) line: usize,
    pub(super) bytes: Vec<u8>,
    /// Whether the line goes on in the next part.
    pub(super) is_cut: bool,
}

pub(super) fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

impl Lines {
    /// `-` is standard input.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::open_through(path, |file, _| file)
    }

    /// The same, where an ordinary file is read through `watcher`, which is told its length.
    pub(crate) fn open_through<R: Read + Send + 'static>(
        path: &Path,
        watcher: impl FnOnce(File, u64) -> R,
    ) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::new(io::stdin()));
        }
        let unreadable = |error| Failure::unreadable(path, &error);
        let file = File::open(path).map_err(unreadable)?;
        match file.metadata().map_err(unreadable)? {
            about if about.is_dir() => Err(unreadable(io::ErrorKind::IsADirectory.into())),
            about if about.is_file() => Ok(Self::new(watcher(file, about.len()))),
            _ => Ok(Self::new(file)),
        }
    }

    pub(crate) fn new(bytes: impl Read + Send + 'static) -> Self {
        let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
        Self {
            reader: Box::new(BufReader::with_capacity(1 << 16, text)),
            unread: VecDeque::new(),
            ended: 0,
            is_after_return: false,
        }
    }

    pub(super) fn next(&mut self) -> Result<Option<Part>> {
        if let Some(part) = self.unread.pop_front() {
            return Ok(Some(part));
        }
        let mut bytes = Vec::new();
        let line = self.ended + 1;
        while bytes.len() < PART {
            let buffer = self
                .reader
                .fill_buf()
                .map_err(|error| Failure::bad_input(format!("can't read line {line}: {error}")))?;
            if std::mem::take(&mut self.is_after_return) && buffer.first() == Some(&b'\n') {
                self.reader.consume(1);
                continue;
            }
            if buffer.is_empty() && bytes.is_empty() {
                return Ok(None);
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\r' | b'\n' | 0));
            let len = end.unwrap_or(buffer.len());
            let ending = end.map(|end| buffer[end]);
            bytes.extend_from_slice(&buffer[..len]);
            self.reader.consume(len + usize::from(end.is_some()));
            if ending == Some(0) {
                return Err(Failure::bad_input(format!(
                    "line {line} is not text; unpack the file, or save it as CSV or plain text, in UTF-8"
                )));
            }
            if end.is_some() || len == 0 {
                self.ended = line;
                self.is_after_return = ending == Some(b'\r');
                return Ok(Some(Part { line, bytes, is_cut: false }));
            }
        }
        Ok(Some(Part { line, bytes, is_cut: true }))
    }

    /// The whole line that begins with `part`.
    pub(super) fn complete(&mut self, mut part: Part) -> Result<String> {
        while part.is_cut
            && let Some(more) = self.next()?
        {
            if part.bytes.len() + more.bytes.len() > limits::LINE {
                return Err(limits::too_long(format_args!("line {}", part.line), limits::LINE));
            }
            part.bytes.extend(more.bytes);
            part.is_cut = more.is_cut;
        }
        Ok(text(part.bytes))
    }

    /// The first few of the coming bytes that are not spaces, from at most a few lines.
    pub(super) fn peek(&mut self) -> Result<Vec<u8>> {
        const FEW: usize = 3;
        let mut parts = Vec::new();
        let mut seen = Vec::new();
        while seen.len() < FEW
            && parts.len() < 4 * FEW
            && let Some(part) = self.next()?
        {
            seen.extend(part.bytes.iter().filter(|byte| !byte.is_ascii_whitespace()).take(FEW));
            parts.push(part);
        }
        parts.into_iter().rev().for_each(|part| self.unread(part));
        Ok(seen)
    }

    pub(super) fn unread(&mut self, part: Part) {
        self.unread.push_front(part);
    }
}
