//! A list of lists, as JSON, Python, NumPy or C writes it. Each inner list is a row, wherever the
//! lines break.

use std::collections::VecDeque;

use super::{
    limits,
    lines::{self, Lines, Part},
    row::Row,
};
use crate::cli::failure::{Failure, Result};

fn opens(byte: u8) -> bool {
    matches!(byte, b'[' | b'(' | b'{')
}

fn closes(byte: u8) -> bool {
    matches!(byte, b']' | b')' | b'}')
}

/// Where in a line such a list begins: at a bracket before another one or before the line's end, or at
/// one that is assigned and left open.
pub(super) fn start(line: &[u8]) -> Option<usize> {
    let last_closing = line.iter().rposition(|&byte| closes(byte));
    (0..line.len()).filter(|&at| opens(line[at])).find(|&at| {
        let before = line[..at].trim_ascii_end().last();
        let is_value = before.is_none_or(|&byte| byte == b'=');
        match line[at + 1..].trim_ascii_start().first() {
            // The bracket of `array(` or `:(` is no list's.
            _ if line[at] == b'(' && !is_value => false,
            None => true,
            Some(&next) => opens(next) || (before == Some(&b'=') && last_closing < Some(at)),
        }
    })
}

pub(super) struct Nested {
    first_line: usize,
    depth: usize,
    /// The row so far, and the line that it began on.
    row: Vec<u8>,
    line: usize,
}

impl Nested {
    /// The list's first bracket comes next in the lines.
    pub(super) fn new(line: usize) -> Self {
        Self { first_line: line, depth: 0, row: Vec::new(), line }
    }

    /// Reads on for a line. Returns whether the list goes on.
    pub(super) fn read(&mut self, lines: &mut Lines, rows: &mut VecDeque<Row>) -> Result<bool> {
        let mut part = lines.next()?.ok_or_else(|| {
            let line = self.first_line;
            Failure::bad_input(format!("the list that opens on line {line} is not closed"))
        })?;
        for (at, &byte) in part.bytes.iter().enumerate() {
            let was = self.depth;
            self.depth += usize::from(opens(byte));
            self.depth -= usize::from(closes(byte));
            if was.min(self.depth) > 1 || was == self.depth {
                self.line = if self.row.is_empty() { part.line } else { self.line };
                self.row.push(byte);
                continue;
            }
            // An empty list is a row too, or the answers after it would shift.
            if was == 2 && self.row.iter().all(|byte| b"\", ".contains(byte)) {
                self.row.clear();
                rows.push_back(Row::new(part.line, "[]".into()));
            }
            self.end_row(rows);
            if self.depth == 0 {
                let closing = part.bytes[at + 1..].iter().take_while(|byte| b"),; ".contains(byte));
                let bytes = part.bytes.split_off(at + 1 + closing.count());
                lines.unread(Part { bytes, ..part });
                return Ok(false);
            }
        }
        match self.depth {
            _ if part.is_cut => {}
            1 => self.end_row(rows),
            _ => self.row.push(b' '),
        }
        if self.row.len() > limits::LINE {
            return Err(limits::too_long(
                format_args!("the row on line {}", self.line),
                limits::LINE,
            ));
        }
        Ok(true)
    }

    fn end_row(&mut self, rows: &mut VecDeque<Row>) {
        let text = lines::text(std::mem::take(&mut self.row));
        let text = text.trim_matches(|letter: char| letter == ',' || letter.is_whitespace());
        rows.extend((!text.is_empty()).then(|| Row::new(self.line, text.into())));
    }
}
