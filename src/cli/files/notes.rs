//! What was left out in reading a file, for standard error.

use super::text::row::Row;

#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    lines: Vec<String>,
    /// About labels and borders, which `knight tour` prints too.
    pub(super) frame: Vec<String>,
}

impl Notes {
    pub(super) fn add(&mut self, note: impl Into<String>) {
        const MOST: usize = 20;
        match self.lines.len() {
            ..MOST => self.lines.push(note.into()),
            MOST => self.lines.push("skipped more lines".into()),
            _ => {}
        }
    }

    pub(super) fn skip(&mut self, row: &Row) {
        self.add(row.skipped());
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().chain(&self.frame).map(String::as_str)
    }
}
