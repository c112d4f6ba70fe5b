//! One row of a file: a line, an inner list, or a JSON object.

use std::{fmt::Display, sync::Arc};

use serde_json::{Map, Value};

use crate::cli::failure::Failure;

/// Parts cells that have been told apart already.
pub(crate) const JOINT: char = '\x1f';

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) line: usize,
    pub(crate) text: String,
    pub(crate) form: Form,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Text,
    /// The text has a value for each of these keys.
    Object(Arc<Vec<String>>),
    /// The members of a JSON object that stand before or after its list of rows.
    Members(Box<Map<String, Value>>),
    /// A line that is not the JSON that it looks like. The text says why.
    BadJson,
}

impl Row {
    pub(crate) fn new(line: usize, text: String) -> Self {
        Self { line, text, form: Form::Text }
    }

    pub(crate) fn fault(&self, cause: impl Display) -> Failure {
        Failure::bad_input(format!("line {}: {cause}", self.line))
    }

    /// Nothing but separators, as a spreadsheet saves an empty row.
    pub(crate) fn is_blank(&self) -> bool {
        let is_separator = |letter: char| letter.is_whitespace() || ",;|\"\x1f".contains(letter);
        matches!(self.form, Form::Text) && self.text.chars().all(is_separator)
    }

    pub(crate) fn keys(&self) -> Option<&[String]> {
        if let Form::Object(keys) = &self.form { Some(keys) } else { None }
    }

    /// What it has between quotes, each as a row.
    pub(crate) fn strings(&self) -> Vec<Self> {
        let strings = self.text.split(['"', '\'']).skip(1).step_by(2);
        strings.map(|text| Self::new(self.line, text.into())).collect()
    }

    pub(crate) fn quoted(&self) -> String {
        quoted(&self.text)
    }
}

/// The start of some text, for a message.
pub(crate) fn quoted(text: &str) -> String {
    const MOST_LETTERS: usize = 60;
    let text = text.trim().trim_matches([',', ';']);
    let start: String = text.chars().take(MOST_LETTERS).collect();
    let more = if start.len() < text.len() { "…" } else { "" };
    format!("{:?}{more}", start.replace([JOINT, '\t'], " "))
}
