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

/// Where in a line such a list begins: at a bracket before another one, or before the line's end.
pub(super) fn start(line: &[u8]) -> Option<usize> {
    let at = line.iter().position(|&byte| opens(byte))?;
    let outer = (at..line.len()).find(|&at| {
        opens(line[at]) && line[at + 1..].trim_ascii_start().first().is_none_or(|&next| opens(next))
    })?;
    // The bracket of `array(` is no list's.
    let is_call = line[outer] == b'(' && line[..outer].last().is_some_and(u8::is_ascii_alphabetic);
    match is_call {
        true => start(&line[outer + 1..]).filter(|&at| at == 0).map(|_| outer + 1),
        false => Some(outer),
    }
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
            self.depth -= usize::from(matches!(byte, b']' | b')' | b'}'));
            if was.min(self.depth) > 1 || was == self.depth {
                self.line = if self.row.is_empty() { part.line } else { self.line };
                self.row.push(byte);
                continue;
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
