//! One row of a file: a line, an item of a list, or a JSON object.

use std::fmt::{self, Display};

use serde_json::{Map, Value};

use crate::cli::{failure::Failure, notation};

/// The text of an item with nothing in it. It is a row too, or the answers after it would shift.
pub(crate) const EMPTY_ITEM: &str = "[]";

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) line: usize,
    pub(crate) text: String,
    pub(crate) form: Form,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Text,
    Object(Box<Record>),
    /// The members of a JSON object that stand before or after its list of rows. The text has their keys.
    Members(Box<Map<String, Value>>),
    /// An object that is no JSON. The text says why.
    BadJson,
}

/// A JSON object as a table's header and one row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub(crate) keys: Vec<String>,
    pub(crate) cells: Vec<String>,
}

impl Row {
    pub(crate) fn new(line: usize, text: String) -> Self {
        Self { line, text, form: Form::Text }
    }

    pub(crate) fn fault(&self, cause: impl Display) -> Failure {
        Failure::bad_input(format!("line {}: {cause}", self.line))
    }

    pub(crate) fn is_text(&self) -> bool {
        matches!(self.form, Form::Text)
    }

    /// Nothing but separators, as a spreadsheet saves an empty row.
    pub(crate) fn is_blank(&self) -> bool {
        let is_separator = |letter: char| letter.is_whitespace() || ",;|\"".contains(letter);
        self.is_text() && self.text.chars().all(is_separator)
    }

    pub(crate) fn record(&self) -> Option<&Record> {
        if let Form::Object(record) = &self.form { Some(record) } else { None }
    }

    pub(crate) fn skipped(&self) -> String {
        format!("skipped line {}: {}", self.line, quoted(&self.text))
    }
}

/// The start of some text, for a message.
pub(crate) fn quoted(text: &str) -> String {
    const MOST_LETTERS: usize = 60;
    let text = Some(text.trim().trim_matches([',', ';'])).filter(|t| !t.is_empty()).unwrap_or(text);
    if let Ok(letter) = text.parse::<char>() {
        return format!("{letter:?}");
    }
    let start: String = text.chars().take(MOST_LETTERS).collect();
    let more = if start.len() < text.len() { "…" } else { "" };
    format!("{:?}{more}", start.replace('\t', " "))
}

impl Record {
    /// A square's or a board's own members become `start.row` and so on.
    pub(crate) fn new(object: Map<String, Value>) -> Self {
        const INNER: [&str; 9] =
            ["row", "col", "column", "x", "y", "rows", "cols", "width", "height"];
        let mut record = Self::default();
        let mut push = |key, value: Value| {
            record.keys.push(key);
            record.cells.push(cell(value));
        };
        for (key, value) in object {
            match value {
                Value::Object(inner)
                    if !inner.is_empty() && inner.keys().all(|key| INNER.contains(&&**key)) =>
                {
                    inner.into_iter().for_each(|(name, value)| push(format!("{key}.{name}"), value))
                }
                value => push(key, value),
            }
        }
        record
    }

    /// Whether its keys only count its cells, from 0.
    pub(super) fn is_unnamed(&self) -> bool {
        let is_plain = |cell: &String| !cell.contains([',', '{']);
        !self.keys.is_empty()
            && self.keys.iter().zip(0..).all(|(key, at)| key.parse() == Ok(at))
            && self.cells.iter().all(is_plain)
    }
}

/// A value as it would be typed in a table.
fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim().len() == text.len() => text,
        Value::String(text) => text.trim().into(),
        other => Item(&other).to_string(),
    }
}

/// A value that may stand in a list, where brackets keep a string such as `4,5` apart from the next.
struct Item<'a>(&'a Value);

impl Display for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::String(text) if notation::integer(text).is_some() => text.fmt(f),
            Value::String(text) => write!(f, "[{text}]"),
            Value::Number(number) => number.fmt(f),
            Value::Array(items) => {
                f.write_str("[")?;
                for (at, item) in items.iter().enumerate() {
                    write!(f, "{}{}", if at > 0 { "," } else { "" }, Item(item))?;
                }
                f.write_str("]")
            }
            square => {
                match (square.as_object().map(Map::len), square.get("row"), square.get("col")) {
                    (Some(2), Some(row), Some(col)) => write!(f, "[{row},{col}]"),
                    _ => square.fmt(f),
                }
            }
        }
    }
}
