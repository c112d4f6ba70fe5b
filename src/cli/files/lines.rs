//! A text file as numbered lines, which every kind of file is read from.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::cli::{
    failure::{Failure, Result},
    notation,
    notation::TypedSquare,
};

/// A text file's lines, in UTF-8 or, with a byte-order mark, UTF-16, and with any line ends.
pub(crate) struct Lines {
    reader: Box<dyn BufRead + Send>,
    /// Lines to give again before reading on.
    unread: VecDeque<Line>,
    count: usize,
    is_after_return: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub(crate) number: usize,
    pub(crate) text: String,
}

impl Line {
    pub(super) fn fault(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::bad_input(format!("line {}: {cause}", self.number))
    }

    /// Nothing but separators, as a spreadsheet saves an empty row.
    fn is_blank(&self) -> bool {
        self.text.chars().all(|letter| letter.is_whitespace() || ",;|\"".contains(letter))
    }

    /// Mostly words, as opposed to a first row with a slip in it, which must not go unnoticed.
    pub(super) fn is_title(&self) -> bool {
        let is_word =
            |token: &str| token.chars().take_while(|letter| letter.is_alphabetic()).count() >= 3;
        let (data, others): (Vec<_>, Vec<_>) = notation::tokens(&self.text)
            .partition(|token| TypedSquare::parse_run(token, 1).is_ok());
        // As in "Round 1".
        let is_numbered = data.len() == 1
            && self
                .text
                .split(' ')
                .next()
                .is_some_and(|first| first.chars().all(char::is_alphabetic) && is_word(first));
        others.iter().any(|token| is_word(token)) && (others.len() > data.len() || is_numbered)
    }

    /// The separator that a spreadsheet's `sep=;` line names.
    pub(super) fn named_separator(&self) -> Option<char> {
        self.text.trim_matches('"').strip_prefix("sep=")?.chars().next()
    }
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
            count: 0,
            is_after_return: false,
        }
    }

    /// The next line that is not blank.
    pub(super) fn next(&mut self) -> Result<Option<Line>> {
        loop {
            match self.next_even_if_blank()? {
                Some(line) if line.is_blank() => {}
                line => return Ok(line),
            }
        }
    }

    pub(super) fn next_even_if_blank(&mut self) -> Result<Option<Line>> {
        if let Some(line) = self.unread.pop_front() {
            return Ok(Some(line));
        }
        let mut bytes = Vec::new();
        let number = self.count + 1;
        loop {
            let buffer = self.reader.fill_buf().map_err(|error| {
                Failure::bad_input(format!("can't read line {number}: {error}"))
            })?;
            if std::mem::take(&mut self.is_after_return) && buffer.first() == Some(&b'\n') {
                self.reader.consume(1);
                continue;
            }
            if buffer.is_empty() && bytes.is_empty() {
                return Ok(None);
            }
            let end = buffer.iter().position(|byte| b"\r\n\0".contains(byte));
            let len = end.unwrap_or(buffer.len());
            let ending = end.map(|end| buffer[end]);
            bytes.extend_from_slice(&buffer[..len]);
            self.reader.consume(len + usize::from(end.is_some()));
            if ending == Some(0) {
                return Err(Failure::bad_input(format!(
                    "line {number} is not text; unpack the file, or save it as CSV or plain text, in UTF-8"
                )));
            }
            if end.is_some() || len == 0 {
                self.count = number;
                self.is_after_return = ending == Some(b'\r');
                return Ok(Some(Line {
                    number,
                    text: String::from_utf8_lossy(&bytes).into_owned(),
                }));
            }
        }
    }

    pub(super) fn unread(
        &mut self,
        lines: impl IntoIterator<Item = Line, IntoIter: DoubleEndedIterator>,
    ) {
        lines.into_iter().rev().for_each(|line| self.unread.push_front(line));
    }
}
