//! A row's text into cells, which are given back with [`JOINT`] between them.

use csv_core::ReadFieldResult;

use super::row::JOINT;

/// Splits the rows of a table at one separator. A space stands for any run of them.
pub(crate) struct Splitter {
    separator: char,
    /// Built when it is first needed, which takes longer than reading a small file.
    csv: Option<csv_core::Reader>,
    field: Vec<u8>,
    /// Whether the last row that was split left a quote open.
    pub(crate) ends_in_quotes: bool,
}

fn unquoted(cell: &str) -> &str {
    cell.trim().trim_matches(['"', '\'', '“', '”', '‘', '’'])
}

fn joined<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    cells.for_each(|cell| text.extend([cell, "\x1f"]));
    text.pop();
    text
}

impl Splitter {
    pub(crate) fn new(separator: char) -> Self {
        Self { separator, csv: None, field: Vec::new(), ends_in_quotes: false }
    }

    pub(crate) fn split(&mut self, text: &str) -> String {
        self.ends_in_quotes = false;
        if text.contains(JOINT) {
            return text.into();
        }
        if self.separator == ' ' {
            return joined(text.split_whitespace().map(unquoted));
        }
        let line = [text, "\n"].concat();
        let mut rest = line.as_bytes();
        let mut cells = String::with_capacity(text.len());
        self.field.resize(self.field.len().max(line.len()), 0);
        let csv = self.csv.get_or_insert_with(|| {
            csv_core::ReaderBuilder::new().delimiter(self.separator as u8).build()
        });
        csv.reset();
        loop {
            let (result, read, written) = csv.read_field(rest, &mut self.field);
            cells += unquoted(&String::from_utf8_lossy(&self.field[..written]));
            rest = &rest[read..];
            if !matches!(result, ReadFieldResult::Field { record_end: false }) {
                self.ends_in_quotes =
                    !text.is_empty() && matches!(result, ReadFieldResult::InputEmpty);
                return cells;
            }
            cells.push(JOINT);
        }
    }
}

const BARS: [char; 4] = ['|', '│', '┃', '║'];

/// What may part the cells of a grid.
pub(crate) fn is_separator(letter: char) -> bool {
    matches!(letter, ',' | ';' | ':' | '/' | '"' | '\'' | '[' | ']' | '{' | '}')
        || BARS.contains(&letter)
        || letter.is_whitespace()
}

/// Splits the rows of a grid, whose cells are single words. Each row shows its own separator.
pub(crate) struct GridSplitter([Splitter; 4]);

impl GridSplitter {
    pub(crate) fn new() -> Self {
        // Commas come late, since they may be decimal.
        Self([';', '\t', ',', '|'].map(Splitter::new))
    }

    pub(crate) fn split(&mut self, text: &str) -> String {
        if !text.contains(is_separator) {
            return text.into();
        }
        let inside = text.trim().strip_prefix(BARS).and_then(|text| text.strip_suffix(BARS));
        let text = inside.unwrap_or(text).replace(BARS, "|");
        // Cells between visible separators may be empty, and are then told by their place.
        let splitter = self.0.iter_mut().find(|splitter| text.contains(splitter.separator));
        let cells = splitter.map(|splitter| splitter.split(&text));
        // Beside those, a slash belongs to its cell, as in `n/a`.
        cells
            .filter(|cells| !cells.contains(|letter| letter != '/' && is_separator(letter)))
            .unwrap_or_else(|| joined(text.split(is_separator).filter(|cell| !cell.is_empty())))
    }
}
