//! A text file as numbered lines, which rows are made from.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::limits;
use crate::cli::failure::{Failure, Result};

/// A longer line comes in parts of about this many bytes, so that JSON on one line can be streamed.
const PART: usize = 1 << 20;

pub(crate) type Input = Box<dyn Read + Send>;

/// `-` is standard input. An ordinary file is read through `watcher`, which is told its length.
pub(crate) fn open<R: Read + Send + 'static>(
    path: &Path,
    watcher: impl FnOnce(File, u64) -> R,
) -> Result<Input> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    let unreadable = |error| Failure::unreadable(path, &error);
    let file = File::open(path).map_err(unreadable)?;
    match file.metadata().map_err(unreadable)? {
        about if about.is_dir() => Err(unreadable(io::ErrorKind::IsADirectory.into())),
        about if about.is_file() => Ok(Box::new(watcher(file, about.len()))),
        _ => Ok(Box::new(file)),
    }
}

/// A text file's lines, in UTF-8 or, with a byte-order mark, UTF-16, and with any line ends.
pub(super) struct Lines {
    reader: Box<dyn BufRead + Send>,
    ended: usize,
    is_after_return: bool,
}

/// A line, or some of a long one.
pub(super) struct Part {
    pub(super) line: usize,
    pub(super) bytes: Vec<u8>,
    /// How many of the bytes have been used.
    pub(super) at: usize,
    /// Whether the line goes on in the next part.
    pub(super) is_cut: bool,
}

pub(super) fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

impl Lines {
    pub(super) fn new(input: Input) -> Self {
        let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
        let reader = Box::new(BufReader::with_capacity(1 << 16, text));
        Self { reader, ended: 0, is_after_return: false }
    }

    pub(super) fn next(&mut self) -> Result<Option<Part>> {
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
            let end = memchr::memchr3(b'\r', b'\n', 0, buffer);
            let len = end.unwrap_or(buffer.len());
            let ending = end.map(|end| buffer[end]);
            bytes.extend_from_slice(&buffer[..len]);
            self.reader.consume(len + usize::from(end.is_some()));
            if ending == Some(0) {
                return Err(Failure::bad_input(format!(
                    "line {line} is not text; unpack the file, or save it as CSV or plain text in UTF-8, or a map as PNG or .npy"
                )));
            }
            if end.is_some() || len == 0 {
                self.ended = line;
                self.is_after_return = ending == Some(b'\r');
                return Ok(Some(Part { line, bytes, at: 0, is_cut: false }));
            }
        }
        Ok(Some(Part { line, bytes, at: 0, is_cut: true }))
    }

    /// The rest of the line that `part` is of.
    pub(super) fn complete(&mut self, mut part: Part) -> Result<String> {
        part.bytes.drain(..part.at);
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
}
