//! What stands between brackets, as rows: a list as JSON, Python, NumPy or C writes it, or a JSON object.
//!
//! A list's items are rows, wherever its lines break. An object is a row too, unless it has a list of
//! rows among its members. Only the brackets and quotes are followed here, so that a list of any length
//! is read in flat memory, and serde parses each object.

use std::{collections::VecDeque, mem::take};

use knight_solver::UniqueKeys;
use serde::de::DeserializeSeed;
use serde_json::{Map, Value};

use super::{
    limits,
    lines::{self, Part},
    row::{EMPTY_ITEM, Form, Record, Row},
};
use crate::cli::failure::{Failure, Result};

/// The keys under which an object may have its rows.
pub(crate) type Keys = &'static [&'static str];

pub(super) fn opens(byte: u8) -> bool {
    matches!(byte, b'[' | b'(' | b'{')
}

pub(super) fn closes(byte: u8) -> bool {
    matches!(byte, b']' | b')' | b'}')
}

pub(super) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'')
}

#[derive(Default)]
pub(super) struct Brackets {
    keys: Keys,
    first_line: usize,
    depth: usize,
    /// The depth of the items that are rows, or `None` among an object's members.
    row_depth: Option<usize>,
    quote: Option<u8>,
    is_escaped: bool,
    /// The item or the object so far, and the line that it began on.
    text: Vec<u8>,
    line: usize,
    /// The object up to its list of rows, with `null` for that, and how many members it has.
    before: Option<(Vec<u8>, usize)>,
    last_ended_line: usize,
}

impl Brackets {
    /// For after the opening bracket.
    pub(super) fn new(line: usize, is_object: bool, keys: Keys) -> Self {
        let (mut text, row_depth) = if is_object { (vec![b'{'], None) } else { (vec![], Some(1)) };
        text.reserve(128);
        Self { keys, first_line: line, line, depth: 1, row_depth, text, ..Self::default() }
    }

    /// Reads on to the end of `part`, or to the last bracket. Returns whether it came to that.
    pub(super) fn read(&mut self, part: &mut Part, rows: &mut VecDeque<Row>) -> Result<bool> {
        // NumPy indents the rest of a long row, which would look like squares left blank.
        if part.at == 0 && self.quote.is_none() && self.text.ends_with(b" ") {
            part.at = part.bytes.len() - part.bytes.trim_ascii_start().len();
        }
        while let Some(&byte) = part.bytes.get(part.at) {
            part.at += 1;
            self.push(byte, part.line, rows)?;
            if self.depth == 0 {
                return Ok(true);
            }
        }
        if !part.is_cut {
            (self.quote, self.last_ended_line) = (None, part.line);
            if self.is_between_rows() { self.end_item(rows) } else { self.text.push(b' ') }
        }
        let is_json = self.row_depth.is_none() || is_object(&self.text);
        let limit = if is_json { limits::JSON_VALUE } else { limits::LINE };
        if self.text.len() > limit {
            return Err(limits::too_long(format_args!("the value on line {}", self.line), limit));
        }
        Ok(false)
    }

    /// Whether `part` begins the next of some objects that have a line each, so that this one is cut short.
    pub(super) fn is_cut_short_by(&self, part: &Part) -> bool {
        part.bytes.starts_with(b"{")
            && part.line == self.last_ended_line + 1
            && self.row_depth.is_none()
            && !self.text.trim_ascii_end().last().copied().is_some_and(opens)
    }

    /// For when the last bracket never comes.
    pub(super) fn cut_short(self) -> Result<Row> {
        if self.row_depth.is_none() && self.before.is_none() {
            return Ok(object_row(self.line, &self.text));
        }
        let line = self.first_line;
        Err(Failure::bad_input(format!("the bracket that opens on line {line} is not closed")))
    }

    pub(super) fn is_in_object(&self) -> bool {
        self.before.is_some()
    }

    fn is_between_rows(&self) -> bool {
        self.row_depth == Some(self.depth)
    }

    fn push(&mut self, byte: u8, line: usize, rows: &mut VecDeque<Row>) -> Result<()> {
        if let Some(quote) = self.quote {
            self.quote.take_if(|_| byte == quote && !self.is_escaped);
            self.is_escaped = byte == b'\\' && !self.is_escaped;
            self.text.push(byte);
            if self.quote.is_none() && self.is_between_rows() {
                self.end_item(rows);
            }
            return Ok(());
        }
        if opens(byte) || closes(byte) || is_quote(byte) {
            if self.row_depth.is_none() {
                self.look_for_rows(byte, rows)?;
            }
            if self.is_between_rows() {
                self.end_item(rows);
            }
        }
        if self.text.is_empty() {
            if byte == b',' || byte.is_ascii_whitespace() {
                return Ok(());
            }
            self.line = line;
        }
        if closes(byte) && self.is_between_rows() {
            (self.depth, self.row_depth) = (self.depth - 1, None);
            self.text = self.before.as_mut().map(|(text, _)| take(text)).unwrap_or_default();
            return Ok(());
        }
        self.text.push(byte);
        self.quote = Some(byte).filter(|&byte| is_quote(byte));
        self.depth += usize::from(opens(byte));
        self.depth -= usize::from(closes(byte));
        match self.before {
            _ if closes(byte) && self.is_between_rows() => self.end_item(rows),
            _ if self.depth > 0 => {}
            Some((_, given)) => self.give_members(self.members()?.into_iter().skip(given), rows),
            None => rows.push_back(object_row(self.line, &self.text)),
        }
        Ok(())
    }

    /// Among an object's members, sees whether the bracket or quote `next` stands first in a list of rows.
    fn look_for_rows(&mut self, next: u8, rows: &mut VecDeque<Row>) -> Result<()> {
        let text = self.text.trim_ascii_end();
        // As C writes a list of lists.
        if text == b"{" && next == b'{' {
            (self.text, self.row_depth) = (Vec::new(), Some(1));
            return Ok(());
        }
        let key = text
            .strip_suffix(b"[")
            .filter(|_| self.depth == 2)
            .and_then(|text| text.trim_ascii_end().strip_suffix(b":"))
            .and_then(|text| text.rsplit(|&byte| byte == b'"').nth(1));
        let is_known =
            |key: &[u8]| self.keys.iter().any(|k| key.eq_ignore_ascii_case(k.as_bytes()));
        if !key.is_some_and(is_known) {
            return Ok(());
        }
        self.text = [&text[..text.len() - 1], b"null}"].concat();
        let members = self.members()?;
        if self.before.is_some() {
            return Err(self.fault("the object has two lists that may be its rows; keep one"));
        }
        let given = members.len();
        self.give_members(members.into_iter().take(given - 1), rows);
        self.text.pop();
        (self.before, self.row_depth) = (Some((take(&mut self.text), given)), Some(2));
        Ok(())
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::bad_input(format!("line {}: {cause}", self.line))
    }

    fn members(&self) -> Result<Map<String, Value>> {
        parse(&String::from_utf8_lossy(&self.text)).map_err(|cause| self.fault(cause))
    }

    fn give_members(
        &self,
        members: impl Iterator<Item = (String, Value)>,
        rows: &mut VecDeque<Row>,
    ) {
        let members: Map<_, _> = members.collect();
        if !members.is_empty() {
            let text = members.keys().cloned().collect::<Vec<_>>().join(", ");
            rows.push_back(Row { line: self.line, text, form: Form::Members(Box::new(members)) });
        }
    }

    fn end_item(&mut self, rows: &mut VecDeque<Row>) {
        let text = match self.text[..] {
            [] => return,
            _ if is_object(&self.text) => {
                rows.push_back(object_row(self.line, &self.text));
                return self.text.clear();
            }
            [first, ref inside @ .., _] if opens(first) => {
                let is_empty = inside.iter().all(|byte| b"\"', \t".contains(byte));
                if is_empty { String::new() } else { lines::text(inside.trim_ascii().into()) }
            }
            [first, ref inside @ .., last] if is_quote(first) && last == first => {
                serde_json::from_slice(&self.text).unwrap_or_else(|_| lines::text(inside.into()))
            }
            _ => String::from_utf8_lossy(&self.text).trim_end_matches([',', ' ']).into(),
        };
        self.text.clear();
        rows.push_back(Row::new(self.line, if text.is_empty() { EMPTY_ITEM.into() } else { text }));
    }
}

/// C's lists have braces too, but no colon soon after.
fn is_object(text: &[u8]) -> bool {
    text.starts_with(b"{") && text.iter().take(256).any(|&byte| byte == b':')
}

fn parse(object: &str) -> Result<Map<String, Value>, String> {
    match UniqueKeys::Read.deserialize(&mut serde_json::Deserializer::from_str(object)) {
        Ok(Value::Object(members)) => Ok(members),
        // An error's place counts from the start of the value, not of the file.
        other => {
            let cause = other.err().map(|error| error.to_string()).unwrap_or_default();
            Err(format!("can't read the JSON: {}", cause.split(" at line ").next().unwrap_or("")))
        }
    }
}

fn object_row(line: usize, object: &[u8]) -> Row {
    let text = lines::text(object.into());
    match parse(&text).map(Record::new) {
        Ok(record) => Row { line, text, form: Form::Object(record.into()) },
        Err(text) => Row { line, text, form: Form::BadJson },
    }
}
