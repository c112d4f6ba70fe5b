//! A file as rows, whether they are lines, the inner lists of a nested one, or JSON.

use std::{collections::VecDeque, io};

pub(crate) use super::json::object_row;
use super::{
    json::{self, ListKeys, Stream},
    limits,
    lines::{Lines, Part},
    nested::{self, Nested},
    row::{Form, Row},
};
use crate::cli::failure::Result;

pub(crate) struct Rows {
    lines: Lines,
    lists: ListKeys,
    /// Tells of a nested list on one line that it is a single row, such as `[[1, 1], [4, 5]]`.
    pub(crate) is_one_row: Box<dyn Fn(&str) -> bool + Send>,
    /// The separator that a spreadsheet's `sep=;` line named.
    pub(crate) separator: Option<char>,
    state: State,
    ready: VecDeque<Row>,
}

enum State {
    Lines,
    /// A line of JSON has been read, so one that is cut short is a bad row and no start of more.
    JsonLines,
    /// Every line is a row, whatever brackets it has.
    Plain,
    Nested(Nested),
    Json(Stream),
}

impl Rows {
    pub(crate) fn new(lines: Lines, lists: ListKeys) -> Self {
        let is_one_row = Box::new(|_: &str| false);
        Self {
            lines,
            lists,
            is_one_row,
            separator: None,
            state: State::Lines,
            ready: VecDeque::new(),
        }
    }

    /// For when it is clear that each line is a row, whatever text it has.
    pub(crate) fn take_lines_as_they_are(&mut self) {
        if matches!(self.state, State::Lines) {
            self.state = State::Plain;
        }
    }

    /// The next row that is not blank.
    pub(crate) fn next(&mut self) -> Result<Option<Row>> {
        loop {
            match self.next_even_if_blank()? {
                Some(row) if row.is_blank() => {}
                row => return Ok(row),
            }
        }
    }

    pub(crate) fn next_even_if_blank(&mut self) -> Result<Option<Row>> {
        loop {
            if let Some(row) = self.ready.pop_front() {
                return Ok(Some(row));
            }
            match &mut self.state {
                State::Nested(list) => {
                    if !list.read(&mut self.lines, &mut self.ready)? {
                        self.state = State::Lines;
                    }
                }
                State::Json(stream) => {
                    if let Some(row) = stream.next() {
                        return Ok(Some(row));
                    }
                    if let State::Json(stream) = std::mem::replace(&mut self.state, State::Lines) {
                        self.lines = stream.finish()?;
                    }
                }
                _ => match self.lines.next()? {
                    Some(part) => self.begin(part)?,
                    None => return Ok(None),
                },
            }
        }
    }

    pub(crate) fn unread(
        &mut self,
        rows: impl IntoIterator<Item = Row, IntoIter: DoubleEndedIterator>,
    ) {
        rows.into_iter().rev().for_each(|row| self.ready.push_front(row));
    }

    /// Adds rows to `held` until it has `enough`. Returns whether the file ended first.
    pub(crate) fn hold(&mut self, held: &mut Vec<Row>, enough: usize) -> Result<bool> {
        let mut bytes: usize = held.iter().map(|row| row.text.len()).sum();
        while held.len() < enough {
            let Some(row) = self.next_even_if_blank()? else { return Ok(true) };
            if matches!(row.form, Form::BadJson) {
                return Err(row.fault(&row.text));
            }
            bytes += row.text.len() + 1;
            held.push(row);
            if bytes > limits::HELD {
                return Err(limits::too_long("the file", limits::HELD));
            }
            if held.len() > limits::HELD_ROWS {
                return Err(limits::too_many_rows());
            }
        }
        Ok(false)
    }

    pub(crate) fn all(mut self) -> Result<Vec<Row>> {
        let mut held = Vec::new();
        self.hold(&mut held, usize::MAX)?;
        Ok(held)
    }

    /// Makes rows of a line, or begins the list or JSON that opens on it.
    fn begin(&mut self, mut part: Part) -> Result<()> {
        let line = part.line;
        if !matches!(self.state, State::Plain) && !part.bytes.trim_ascii_start().starts_with(b"#") {
            if matches!(part.bytes.trim_ascii_start(), [b'[' | b'{', ..]) {
                self.lines.unread(part);
                let start = self.lines.peek()?;
                part = self.lines.next()?.unwrap_or_default();
                if json::opens_object(&start) {
                    return self.begin_json(part);
                }
            }
            if let Some(at) = nested::start(&part.bytes)
                && (part.is_cut || !(self.is_one_row)(&String::from_utf8_lossy(&part.bytes[at..])))
            {
                let list = part.bytes.split_off(at);
                self.ready.push_back(Row::new(line, String::from_utf8_lossy(&part.bytes).into()));
                self.lines.unread(Part { bytes: list, ..part });
                self.state = State::Nested(Nested::new(line));
                return Ok(());
            }
        }
        let text = self.lines.complete(part)?;
        match text.trim_start_matches('"').strip_prefix("sep=") {
            Some(named) if !matches!(self.state, State::Plain) => {
                self.separator = named.chars().next().filter(char::is_ascii)
            }
            // Markdown's fence around a pasted file.
            _ if text.starts_with("```") => {}
            _ => self.ready.push_back(Row::new(line, text)),
        }
        Ok(())
    }

    fn begin_json(&mut self, part: Part) -> Result<()> {
        if !part.is_cut {
            let text = String::from_utf8_lossy(&part.bytes);
            let cause = match json::rows_of_line(&text, part.line, self.lists) {
                Ok(rows) => {
                    self.ready.extend(rows);
                    self.state = State::JsonLines;
                    return Ok(());
                }
                Err(error) if error.is_eof() && self.goes_on(&text)? => None,
                Err(error) => Some(json::cause(&error)),
            };
            if let Some(text) = cause {
                self.ready.push_back(Row { line: part.line, text, form: Form::BadJson });
                return Ok(());
            }
        }
        self.lines.unread(part);
        let lines = std::mem::replace(&mut self.lines, Lines::new(io::empty()));
        self.state = State::Json(Stream::new(lines, self.lists));
        Ok(())
    }

    /// Whether a line of unfinished JSON is continued, and not one of several that was cut short.
    fn goes_on(&mut self, text: &str) -> Result<bool> {
        Ok(matches!(self.state, State::Lines)
            && (text.contains('[') && !text.contains(']')
                || text.trim_start().starts_with('[')
                || !self.lines.peek()?.starts_with(b"{")))
    }
}
