//! A file as rows, whether they are lines or stand between brackets.

use std::collections::VecDeque;

pub(crate) use super::brackets::Keys;
use super::{
    brackets::{Brackets, closes, is_quote, opens},
    limits,
    lines::{self, Input, Lines, Part},
    row::{Form, Row},
};
use crate::cli::failure::{Failure, Result};

pub(crate) struct Rows {
    lines: Lines,
    keys: Keys,
    is_cell: Box<dyn Fn(&str) -> bool + Send>,
    /// The separator that a spreadsheet's `sep=;` line named.
    pub(crate) separator: Option<char>,
    /// Set once it is clear that each line is a row, whatever it has in it.
    pub(crate) has_only_lines: bool,
    brackets: Option<Brackets>,
    /// What follows the last bracket on its line.
    rest: Option<Part>,
    ready: VecDeque<Row>,
}

impl Rows {
    /// A list on one line is a single row if its first item `is_cell`, as in `['S', '.']` or the query
    /// `[[1, 1], [4, 5]]`. That item comes with its opening quote or bracket.
    pub(crate) fn new(
        input: Input,
        keys: Keys,
        is_cell: impl Fn(&str) -> bool + Send + 'static,
    ) -> Self {
        Self {
            lines: Lines::new(input),
            keys,
            is_cell: Box::new(is_cell),
            separator: None,
            has_only_lines: false,
            brackets: None,
            rest: None,
            ready: VecDeque::new(),
        }
    }

    /// Whether members of a JSON object may follow the rows.
    pub(crate) fn is_in_object(&self) -> bool {
        self.brackets.as_ref().is_some_and(Brackets::is_in_object)
            || self.ready.iter().any(|row| matches!(row.form, Form::Members(_)))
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
        while self.ready.is_empty() {
            match self.rest.take().map_or_else(|| self.lines.next(), |rest| Ok(Some(rest)))? {
                Some(part) => self.read(part)?,
                None => return self.brackets.take().map(Brackets::cut_short).transpose(),
            }
        }
        Ok(self.ready.pop_front())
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
            let Some(mut row) = self.next_even_if_blank()? else { return Ok(true) };
            // As pandas writes the rows of a grid.
            if let Some(record) = row.record().filter(|record| record.is_unnamed()) {
                row = Row::new(row.line, record.cells.join(","));
            }
            if matches!(row.form, Form::BadJson) {
                return Err(row.fault(&row.text));
            }
            bytes += row.text.len() + 1;
            held.push(row);
            if bytes > limits::HELD {
                return Err(limits::too_long("the file", limits::HELD));
            }
            if held.len() > limits::HELD_ROWS {
                let most = limits::HELD_ROWS / 1_000_000;
                let cause = format!("the file is too long; the limit is {most} million rows");
                return Err(Failure::no_answer(cause));
            }
        }
        Ok(false)
    }

    fn read(&mut self, mut part: Part) -> Result<()> {
        if let Some(brackets) = self.brackets.take_if(|open| open.is_cut_short_by(&part)) {
            self.ready.push_back(brackets.cut_short()?);
        }
        let mut brackets = match self.brackets.take() {
            Some(brackets) => brackets,
            None => {
                let Some((at, is_object)) = self.opening(&part) else {
                    return self.read_line(part);
                };
                let before = Row::new(part.line, lines::text(part.bytes[part.at..at].into()));
                self.ready.extend((!before.is_blank()).then_some(before));
                part.at = at + 1;
                Brackets::new(part.line, is_object, self.keys)
            }
        };
        if brackets.read(&mut part, &mut self.ready)? {
            part.at += part.bytes[part.at..].iter().take_while(|b| b"),; \t".contains(b)).count();
            self.rest = (part.at < part.bytes.len()).then_some(part);
        } else {
            self.brackets = Some(brackets);
        }
        Ok(())
    }

    fn read_line(&mut self, part: Part) -> Result<()> {
        let row = Row::new(part.line, self.lines.complete(part)?);
        match row.text.trim_start_matches('"').strip_prefix("sep=") {
            Some(named) if !self.has_only_lines => {
                self.separator = named.chars().next().filter(char::is_ascii)
            }
            // Markdown's fence around a pasted file.
            _ if row.text.starts_with("```") => {}
            _ => self.ready.push_back(row),
        }
        Ok(())
    }

    /// Where an object or a list of rows opens, and whether it is an object.
    fn opening(&self, part: &Part) -> Option<(usize, bool)> {
        let bytes = &part.bytes[..];
        let start = bytes[part.at..].trim_ascii_start();
        let after = |at: usize| bytes[at + 1..].trim_ascii_start();
        let first = bytes.len() - start.len();
        if self.has_only_lines || *start.first()? == b'#' {
            return None;
        }
        if start[0] == b'{' && !matches!(after(first), [b'{' | b'-' | b'0'..=b'9', ..]) {
            return Some((first, true));
        }
        // After a list, only one that follows at once is looked for, to keep a line's time linear.
        let searched = if part.at == 0 { bytes } else { &bytes[..=first] };
        let last_closing = || searched.iter().rposition(|&byte| closes(byte));
        let last_closing = std::cell::LazyCell::new(last_closing);
        let at = memchr::memchr3_iter(b'[', b'{', b'(', &searched[first..])
            .map(|at| first + at)
            .find(|&at| {
                let is_assigned = bytes[..at].trim_ascii_end().ends_with(b"=");
                // The bracket of `array(` or `:(` is no list's.
                (bytes[at] != b'(' || at == first || is_assigned)
                    && (after(at).first().is_none_or(|&next| opens(next) || is_quote(next))
                        || is_assigned && *last_closing < Some(at))
            })?;
        let is_one_row = after(at).split_first().is_some_and(|(&first, rest)| {
            let ends =
                |&byte: &u8| if opens(first) { opens(byte) || closes(byte) } else { byte == first };
            let len = rest.iter().position(ends).filter(|&len| !opens(rest[len]));
            let item = len.map(|len| String::from_utf8_lossy(&after(at)[..=len]));
            item.is_some_and(|item| (self.is_cell)(&item)) && rest.iter().any(|&byte| closes(byte))
        });
        (!is_one_row).then_some((at, false))
    }
}
