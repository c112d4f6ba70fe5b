//! A file of queries: a table, JSON Lines, or bare pairs of squares.

use std::sync::Arc;

use csv_core::ReadFieldResult;
use serde_json::Value;

use super::{
    columns::Columns,
    lines::{Line, Lines},
    moving_ai::Scenario,
    query::{Query, Setting},
};
use crate::cli::{
    failure::{Failure, Result},
    notation,
    notation::{Sides, TypedSquare},
};

/// How far down a header is looked for, and how many lines one quoted field may span.
const MOST_LINES: usize = 50;
const SEPARATORS: [char; 5] = [',', ';', '\t', '|', ' '];

#[derive(Debug)]
pub(crate) struct Row {
    pub(crate) line: usize,
    pub(crate) query: Result<Query>,
}

/// Gives `take` each row as it is read, for as long as it returns `true`.
pub(crate) fn read(
    mut lines: Lines,
    board: Option<Sides>,
    has_piece_flag: bool,
    take: impl FnMut(Row) -> bool,
) -> Result<()> {
    let board = board.map(Arc::new);
    let columns = |names| Columns::new(names, board.as_ref(), has_piece_flag);
    let mut above = Vec::new();
    let mut separators = SEPARATORS.to_vec();
    let mut bad_header = None;
    while above.len() < MOST_LINES
        && let Some(line) = lines.next()?
    {
        if let Some(separator) = line.named_separator().filter(char::is_ascii) {
            separators = vec![separator];
            continue;
        }
        if line.text.trim_start().starts_with('{') {
            lines.unread(above.into_iter().chain([line]));
            return each_line(lines, take, |line| json_query(&line.text, columns));
        }
        let splittings = separators
            .iter()
            .rev()
            .map(|&separator| (Splitter::new(separator).fields(&line.text), separator));
        // A title may well mention a start and a board, but is not mostly made of such words.
        let is_header = |(names, separator): &(Vec<String>, char)| match Columns::known(names) {
            known if *separator == ' ' => {
                known >= 2 && 2 * known > names.len() && !line.text.contains([',', ';'])
            }
            known => known >= 2,
        };
        if let Some((names, separator)) =
            splittings.filter(is_header).max_by_key(|(names, _)| Columns::known(names))
        {
            match columns(names) {
                Ok(columns) => return table(lines, &columns, Splitter::new(separator), take),
                // It may be a title after all, with the real header below it.
                Err(failure) => bad_header = Some(line.fault(failure)),
            }
        }
        let is_pair = board.as_ref().is_some_and(|sides| pair(&line.text, sides).is_ok());
        above.push(line);
        if is_pair {
            break;
        }
    }
    bad_header.map_or(Ok(()), Err)?;
    match (board, above.first()) {
        (_, None) => Ok(()),
        (None, Some(line)) => Err(line.fault(
            "found no header with the columns rows, cols, start_row, start_col, target_row and target_col, or board, start and target; for two squares a line, give --board",
        )),
        (Some(sides), _) => bare_pairs(lines, above, &sides, take),
    }
}

/// The same for a scenario on a board of these sides, whose squares are to count from `first`.
pub(crate) fn read_scenario(
    lines: Lines,
    scenario: &Scenario,
    sides: Sides,
    first: i64,
    take: impl FnMut(Row) -> bool,
) -> Result<()> {
    let sides = Arc::new(sides);
    each_line(lines, take, |line| scenario.query(&line.text, &sides, first))
}

fn is_comment(line: &Line) -> bool {
    line.text.trim_start().starts_with('#')
}

fn each_line(
    mut lines: Lines,
    mut take: impl FnMut(Row) -> bool,
    mut query: impl FnMut(&Line) -> Result<Query>,
) -> Result<()> {
    while let Some(line) = lines.next()? {
        if !is_comment(&line) && !take(Row { line: line.number, query: query(&line) }) {
            break;
        }
    }
    Ok(())
}

fn table(
    mut lines: Lines,
    columns: &Columns,
    mut splitter: Splitter,
    mut take: impl FnMut(Row) -> bool,
) -> Result<()> {
    while let Some(mut line) = lines.next()? {
        // A quoted field may go on over some lines. If it never closes, those are rows of their own.
        let mut more: Vec<Line> = Vec::new();
        let joined = |more: &[Line]| {
            more.iter().fold(line.text.clone(), |text, next| text + " " + &next.text)
        };
        let mut fields = splitter.fields(&line.text);
        while splitter.ends_in_quotes
            && more.len() < MOST_LINES
            && let Some(next) = lines.next_even_if_blank()?
        {
            more.push(next);
            fields = splitter.fields(&joined(&more));
        }
        let query = if splitter.ends_in_quotes {
            lines.unread(more);
            Err(Failure::bad_input("a quote is not closed"))
        } else if fields == columns.names() {
            continue;
        } else {
            columns.query(&fields)
        };
        line.text.retain(|letter| letter != '"');
        let is_remark =
            query.is_err() && is_comment(&line) && fields.iter().skip(1).all(String::is_empty);
        if !is_remark && !take(Row { line: line.number, query }) {
            break;
        }
    }
    Ok(())
}

struct Splitter {
    /// `None` for runs of spaces.
    csv: Option<csv_core::Reader>,
    /// Whether the last line that was split left a quote open.
    ends_in_quotes: bool,
}

impl Splitter {
    fn new(separator: char) -> Self {
        let csv = (separator != ' ')
            .then(|| csv_core::ReaderBuilder::new().delimiter(separator as u8).build());
        Self { csv, ends_in_quotes: false }
    }

    fn fields(&mut self, text: &str) -> Vec<String> {
        let tidy = |field: &str| field.trim().trim_matches('"').to_owned();
        let Some(csv) = &mut self.csv else { return text.split_whitespace().map(tidy).collect() };
        let line = format!("{text}\n");
        let mut rest = line.as_bytes();
        let mut field = vec![0; line.len()];
        let mut fields = Vec::new();
        csv.reset();
        loop {
            let (result, read, written) = csv.read_field(rest, &mut field);
            fields.push(tidy(&String::from_utf8_lossy(&field[..written])));
            rest = &rest[read..];
            if !matches!(result, ReadFieldResult::Field { record_end: false }) {
                self.ends_in_quotes = matches!(result, ReadFieldResult::InputEmpty);
                return fields;
            }
        }
    }
}

fn json_query(text: &str, columns: impl Fn(Vec<String>) -> Result<Columns>) -> Result<Query> {
    let object: serde_json::Map<String, Value> = serde_json::from_str(text).map_err(|error| {
        Failure::bad_input(format!(
            "not a JSON object: {}",
            error.to_string().replace("line 1 ", "")
        ))
    })?;
    let field = |(key, value): (&String, &Value)| match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(sides) if key.eq_ignore_ascii_case("board") => {
            sides.iter().map(Value::to_string).collect::<Vec<_>>().join("x")
        }
        Value::Object(square)
            if square.len() == 2 && square.contains_key("row") && square.contains_key("col") =>
        {
            format!("{},{}", square["row"], square["col"])
        }
        other => other.to_string(),
    };
    columns(object.keys().cloned().collect())?.query(&object.iter().map(field).collect::<Vec<_>>())
}

fn bare_pairs(
    mut lines: Lines,
    above: Vec<Line>,
    sides: &Arc<Sides>,
    take: impl FnMut(Row) -> bool,
) -> Result<()> {
    let mut above =
        above.into_iter().skip_while(|line| is_comment(line) || line.is_title()).peekable();
    let count = |line: &Line| notation::integer(line.text.trim_matches([',', ';', '\t', '"', ' ']));
    let stated = above.next_if(|line| count(line).is_some());
    lines.unread(above.collect::<Vec<_>>());
    let mut found = 0;
    each_line(lines, take, |line| {
        found += 1;
        let setting =
            Setting { sides: Arc::clone(sides), piece: String::new(), blocked: String::new() };
        Ok(Query { setting, ends: pair(&line.text, sides)? })
    })?;
    match stated {
        Some(line) if count(&line) != Some(found) => {
            Err(line
                .fault(format!("the count is {}, but {found} queries follow", line.text.trim())))
        }
        _ => Ok(()),
    }
}

fn pair(text: &str, sides: &[i64]) -> Result<[TypedSquare; 2]> {
    let tokens = notation::tokens(text).count();
    let dimensions = if sides.is_empty() { (tokens / 2).max(2) } else { sides.len() };
    let squares =
        TypedSquare::parse_run(text, dimensions).ok().and_then(|squares| squares.try_into().ok());
    squares.ok_or_else(|| {
        Failure::bad_input(format!(
            "can't read {:?} as two squares; write e2 e4, or {} numbers",
            text.trim(),
            2 * dimensions
        ))
    })
}
