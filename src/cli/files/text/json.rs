//! JSON that has objects in it, as rows. A list's items are rows, and so is an object, unless it has
//! a list of rows among its members.

use std::{
    cell::Cell,
    fmt,
    io::{self, Read},
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use knight_solver::UniqueKeys;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{
    limits,
    lines::{Lines, Part},
    row::{Form, JOINT, Row},
};
use crate::cli::{
    failure::{Failure, Result},
    notation,
};

/// The keys under which an object may have its rows.
pub(crate) type ListKeys = &'static [&'static str];

/// Whether text that starts with these bytes, spaces aside, opens an object. `{{` and `{1` are C's lists.
pub(super) fn opens_object(start: &[u8]) -> bool {
    let after_lists = &start[start.iter().take_while(|&&byte| byte == b'[').count()..];
    matches!(after_lists, [b'{', key, ..] if !key.is_ascii_digit() && !b"{-".contains(key))
}

/// The rows of a line that is JSON by itself.
pub(super) fn rows_of_line(
    text: &str,
    line: usize,
    lists: ListKeys,
) -> serde_json::Result<Vec<Row>> {
    let mut rows = Vec::new();
    let mut take = |row| {
        rows.push(row);
        true
    };
    let mut json = serde_json::Deserializer::from_str(text.trim_end().trim_end_matches(','));
    json.deserialize_any(&mut Walk { lists, line: &Cell::new(line), take: &mut take })?;
    json.end().map(|()| rows)
}

pub(super) fn cause(error: &serde_json::Error) -> String {
    let text = error.to_string();
    // Its place counts from the start of the value, not of the file.
    format!("can't read the JSON: {}", text.split(" at line ").next().unwrap_or_default())
}

/// The members of an object as a row. A square's or a board's own members become `start.row` and so on.
pub(crate) fn object_row(line: usize, object: Map<String, Value>) -> Row {
    const INNER: [&str; 9] = ["row", "col", "column", "x", "y", "rows", "cols", "width", "height"];
    let mut keys = Vec::with_capacity(object.len());
    let mut text = String::new();
    let mut push = |key: String, value: &Value| {
        text.extend((!keys.is_empty()).then_some(JOINT));
        text += &if value.is_null() { String::new() } else { cell(value) };
        keys.push(key);
    };
    for (key, value) in object {
        match value {
            Value::Object(inner)
                if !inner.is_empty() && inner.keys().all(|key| INNER.contains(&key.as_str())) =>
            {
                inner.iter().for_each(|(name, value)| push(format!("{key}.{name}"), value));
            }
            value => push(key, &value),
        }
    }
    Row { line, text, form: Form::Object(Arc::new(keys)) }
}

/// A value as it would be typed in a table.
fn cell(value: &Value) -> String {
    let item = |item: &Value| match item {
        Value::String(text) if notation::integer(text).is_none() => format!("[{text}]"),
        _ => cell(item),
    };
    match value {
        Value::String(text) => text.trim().replace(JOINT, " "),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(item).collect::<Vec<_>>().join(","))
        }
        Value::Object(square)
            if square.len() == 2 && square.contains_key("row") && square.contains_key("col") =>
        {
            format!("[{},{}]", square["row"], square["col"])
        }
        other => other.to_string(),
    }
}

/// Hands over each row as soon as it is parsed.
struct Walk<'a> {
    lists: ListKeys,
    /// The line that the parser has come to.
    line: &'a Cell<usize>,
    take: &'a mut dyn FnMut(Row) -> bool,
}

impl Walk<'_> {
    fn give<E: de::Error>(&mut self, row: Row) -> Result<(), E> {
        (self.take)(row).then_some(()).ok_or_else(|| E::custom("no more rows are wanted"))
    }

    fn give_members<E: de::Error>(
        &mut self,
        line: usize,
        members: Map<String, Value>,
    ) -> Result<(), E> {
        if members.is_empty() {
            return Ok(());
        }
        let text = members.keys().cloned().collect::<Vec<_>>().join(", ");
        self.give(Row { line, text, form: Form::Members(Box::new(members)) })
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(row) = items.next_element_seed(Item(self.line))? {
            self.give(row)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let mut line = self.line.get();
        let mut members = Map::new();
        let mut has_rows = false;
        // Rows, and the members before them, are handed over and so leave `members`.
        let mut seen = None;
        while let Some(key) = entries.next_key::<String>()? {
            let may_be_rows = self.lists.iter().any(|list| key.eq_ignore_ascii_case(list));
            if may_be_rows || has_rows {
                let seen = seen.get_or_insert_with(|| members.clone());
                UniqueKeys::Read.insert(seen, key.clone(), Value::Null)?;
            }
            let value = match may_be_rows {
                true => {
                    entries.next_value_seed(MaybeRows { walk: self, line, before: &mut members })?
                }
                false => Some(entries.next_value_seed(UniqueKeys::Read)?),
            };
            match value {
                Some(value) => UniqueKeys::Read.insert(&mut members, key, value)?,
                None => (has_rows, line) = (true, self.line.get()),
            }
        }
        if has_rows {
            self.give_members(line, members)
        } else {
            self.give(object_row(line, members))
        }
    }
}

/// An item of a list of rows.
struct Item<'a>(&'a Cell<usize>);

impl<'de> DeserializeSeed<'de> for Item<'_> {
    type Value = Row;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Row, D::Error> {
        let line = self.0.get();
        Ok(match UniqueKeys::Read.deserialize(json)? {
            Value::Object(object) => object_row(line, object),
            Value::Array(cells) => {
                Row::new(line, cells.iter().map(cell).collect::<Vec<_>>().join(&JOINT.to_string()))
            }
            Value::String(text) => Row::new(line, text),
            other => Row::new(line, other.to_string()),
        })
    }
}

/// A member that holds the rows if it is a list. Otherwise its value is returned.
struct MaybeRows<'a, 'b> {
    walk: &'a mut Walk<'b>,
    line: usize,
    before: &'a mut Map<String, Value>,
}

impl<'de> DeserializeSeed<'de> for MaybeRows<'_, '_> {
    type Value = Option<Value>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for MaybeRows<'_, '_> {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        self.walk.give_members(self.line, std::mem::take(self.before))?;
        self.walk.visit_seq(items).map(|()| None)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        UniqueKeys::Read.visit_map(entries).map(Some)
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Some(text.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Some(number.into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Some(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Some(number.into()))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(Some(flag.into()))
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Some(Value::Null))
    }
}

/// JSON of any length. Serde pushes its rows, so a thread turns them into ones that can be pulled.
pub(super) struct Stream {
    rows: mpsc::Receiver<Row>,
    parser: JoinHandle<Result<Lines>>,
}

impl Stream {
    /// The JSON comes next in `lines`.
    pub(super) fn new(lines: Lines, lists: ListKeys) -> Self {
        let (sender, rows) = mpsc::sync_channel(1024);
        Self { rows, parser: thread::spawn(move || parse(lines, lists, &sender)) }
    }

    pub(super) fn next(&self) -> Option<Row> {
        self.rows.recv().ok()
    }

    /// After the last row: the lines that follow the JSON.
    pub(super) fn finish(self) -> Result<Lines> {
        self.parser.join().map_err(|_| Failure::no_answer("the JSON parser stopped"))?
    }
}

fn parse(mut lines: Lines, lists: ListKeys, sender: &mpsc::SyncSender<Row>) -> Result<Lines> {
    let (line, since_row) = (Cell::new(0), Cell::new(0));
    let mut take = |row| {
        since_row.set(0);
        sender.send(row).is_ok()
    };
    loop {
        let mut source = Source {
            lines: &mut lines,
            part: Part::default(),
            at: 0,
            line: &line,
            since_row: &since_row,
        };
        let mut json = serde_json::Deserializer::from_reader(&mut source);
        json.deserialize_any(&mut Walk { lists, line: &line, take: &mut take }).map_err(
            |error| {
                let fault = Failure::bad_input(format!("line {}: {}", line.get(), cause(&error)));
                io::Error::from(error).downcast().unwrap_or(fault)
            },
        )?;
        let rest = Part { bytes: source.part.bytes.split_off(source.at), ..source.part };
        lines.unread(rest);
        // Indented objects may follow one another, and are not worth a thread each.
        if !opens_object(&lines.peek()?) {
            return Ok(lines);
        }
    }
}

/// Lines as the bytes that serde reads, one at a time and none too many.
struct Source<'a> {
    lines: &'a mut Lines,
    part: Part,
    at: usize,
    line: &'a Cell<usize>,
    since_row: &'a Cell<usize>,
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.at == self.part.bytes.len() {
            if self.since_row.get() > limits::JSON_VALUE {
                let what = format!("the JSON value that reaches line {}", self.line.get());
                return Err(io::Error::other(limits::too_long(what, limits::JSON_VALUE)));
            }
            let Some(mut part) = self.lines.next().map_err(io::Error::other)? else { return Ok(0) };
            part.bytes.extend((!part.is_cut).then_some(b'\n'));
            self.line.set(part.line);
            (self.part, self.at) = (part, 0);
        }
        let len = (&self.part.bytes[self.at..]).read(buffer)?;
        self.at += len;
        self.since_row.set(self.since_row.get() + len);
        Ok(len)
    }
}
