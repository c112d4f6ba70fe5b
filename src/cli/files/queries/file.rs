//! Tells which form a file of queries has, and reads it a row at a time.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::{
    bare,
    columns::Columns,
    objects::Objects,
    query::{Given, Query},
    scenario::Scenario,
};
use crate::cli::{
    failure::{Failure, Result},
    files::{
        text::{
            cells::Splitter,
            lines::Lines,
            row::{Form, JOINT, Row, quoted},
            rows::Rows,
        },
        titles,
    },
    terms,
};

/// How far down a header is looked for, and how many lines one quoted field may span.
const MOST_LINES: usize = 50;
/// Names past these are not looked at to tell a header.
const MOST_COLUMNS: usize = 1000;
const SEPARATORS: [char; 5] = [',', ';', '\t', '|', ' '];
const JSON_KEYS: &[&str] = &["queries"];
const NO_HEADER: &str = "found no header with the columns rows, cols, start_row, start_col, target_row and target_col, or board, start and target; for two squares a line, give --board";

#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) line: usize,
    pub(crate) query: Result<Query>,
}

pub(crate) struct QueryFile {
    rows: Rows,
    scenario: Option<Scenario>,
}

impl QueryFile {
    /// `dimensions` are those of a square, if each query has two.
    pub(crate) fn open(lines: Lines, dimensions: Option<usize>) -> Result<Self> {
        let mut rows = Rows::new(lines, JSON_KEYS);
        rows.is_one_row = Box::new(move |list| {
            let first = list.split([']', ')', '}']).next().unwrap_or_default();
            let weight = terms::weight(&terms::terms(first, i64::MAX));
            Some(weight) == dimensions && first.matches(['[', '(', '{']).count() == 2
        });
        Ok(Self { scenario: Scenario::open(&mut rows)?, rows })
    }

    /// Where the map is that a scenario at `path` names.
    pub(crate) fn own_map(&self, path: &Path) -> Result<Option<PathBuf>> {
        self.scenario.as_ref().map(|scenario| scenario.find_map(path)).transpose()
    }

    /// Gives `take` each query as it is read, for as long as it returns `true`. `say` is told what
    /// was skipped.
    pub(crate) fn read(
        self,
        given: &Given,
        take: impl FnMut(Entry) -> bool,
        say: impl Fn(String),
    ) -> Result<()> {
        let mut reader = Reader { rows: self.rows, given, take, say, told: HashSet::default() };
        match (self.scenario, &given.board) {
            (Some(_), _) if given.target.is_some() => {
                Err(Failure::bad_input("a scenario names its own targets; leave out --to"))
            }
            (Some(scenario), Some(sides)) => {
                let first = i64::from(!given.zero_based);
                reader.each_row(|_, row| Ok(Some(scenario.query(&row.text, sides, first))))
            }
            _ => reader.read(),
        }
    }
}

struct Reader<'a, T, S> {
    rows: Rows,
    given: &'a Given,
    take: T,
    say: S,
    /// The ignored columns that have been mentioned.
    told: HashSet<String>,
}

/// A comment or a rule. `#N/A` and `#REF!` are a spreadsheet's bad cells.
fn is_comment(row: &Row) -> bool {
    let text = row.text.trim_start();
    let first = || terms::tokens(text).next().unwrap_or_default();
    let is_bad_cell = || first().contains(['/', '!', '?']) && !first().contains(char::is_lowercase);
    matches!(row.form, Form::Text) && ((text.starts_with('#') && !is_bad_cell()) || is_rule(row))
}

fn is_rule(row: &Row) -> bool {
    row.text.trim_start().starts_with(['|', '+', '-', '=', ':'])
        && titles::is_rule(&row.text)
        && !row.text.contains([',', ';'])
}

impl<T: FnMut(Entry) -> bool, S: Fn(String)> Reader<'_, T, S> {
    fn read(&mut self) -> Result<()> {
        let mut above = Vec::new();
        // With whether it is refused even above bare queries.
        let mut bad_header = None;
        let mut has_query = false;
        while !has_query
            && above.len() < MOST_LINES
            && let Some(row) = self.rows.next()?
        {
            has_query =
                !matches!(row.form, Form::Text) || bare::query(&row.text, self.given).is_ok();
            if !has_query && let Some(rows) = bare::listed(&row, self.given) {
                self.rows.unread(rows);
                continue;
            }
            if !has_query && let Some((names, separator)) = self.header(&row) {
                let is_usual = Columns::are_usual(&names);
                let lower: Vec<_> = names.iter().map(|name| name.to_lowercase()).collect();
                match Columns::new(names, self.given) {
                    _ if !is_usual
                        && row.text.starts_with("# ")
                        && !titles::is_column_first(&lower) => {}
                    Ok(columns) if is_usual || !row.text.starts_with("# ") => {
                        above
                            .iter()
                            .filter(|row| !is_comment(row))
                            .for_each(|row| (self.say)(titles::skipped(row)));
                        return self.table(&columns, Splitter::new(separator));
                    }
                    // It may be a title after all, with the real header below it.
                    read => {
                        let cause = read.err().unwrap_or_else(|| {
                            Failure::bad_input("remove the # before the header")
                        });
                        bad_header = Some((
                            row.fault(cause),
                            is_usual
                                || self.given.board.is_none()
                                || titles::is_column_first(&lower),
                        ));
                    }
                }
            }
            above.push(row);
        }
        let is_json = above.last().is_some_and(|row| !matches!(row.form, Form::Text));
        if let Some((failure, is_certain)) = bad_header
            && !is_json
            && (is_certain || !has_query)
        {
            return Err(failure);
        }
        if !is_json {
            self.rows.take_lines_as_they_are();
        }
        above.retain(|row| !is_comment(row));
        let is_title =
            |row: &&Row| matches!(row.form, Form::Text) && bare::is_title(row, self.given);
        let titles = above.iter().take_while(is_title).count();
        let is_in_cases = self.given.board.is_none()
            && !has_query
            && above.get(titles).is_some_and(bare::is_board);
        let has_names = || titles > 0 && bare::names_columns(&above[titles - 1], &above[titles]);
        let is_lost = titles == above.len()
            || (self.given.board.is_none()
                && !is_json
                && (!(has_query || is_in_cases) || has_names()));
        if let Some(first) = above.first().filter(|_| is_lost) {
            return Err(first.fault(if self.given.board.is_some() {
                "found only words, and no query"
            } else {
                NO_HEADER
            }));
        }
        above.drain(..titles).for_each(|row| (self.say)(titles::skipped(&row)));
        let is_count = above.first().is_some_and(|first| bare::count(first).is_some())
            && (!is_in_cases || above.get(1).is_some_and(bare::is_board));
        let stated = is_count.then(|| above.remove(0));
        if self.given.board.is_none() && !is_json {
            (self.say)("found no header, so each query is read as a board and then its squares, rows first".into());
        }
        if let Some(row) = above.first().filter(|row| row.text.trim() == "0,1,2,3") {
            (self.say)(format!(
                "line {} is read as a query; remove it if it is a header",
                row.line
            ));
        }
        self.rows.unread(above);
        self.without_header(stated, is_in_cases)
    }

    /// A row's names and their separator, if enough of them are known.
    fn header(&self, row: &Row) -> Option<(Vec<String>, char)> {
        let least = if self.given.target.is_some() { 1 } else { 2 };
        let separators = self.rows.separator.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
        // A header of one name has none.
        let is_used = |separator: &&char| least == 1 || row.text.contains([**separator, JOINT]);
        let split = |&separator: &char| {
            let names = Splitter::new(separator).split(&row.text);
            let known = Columns::known(names.split(JOINT).take(MOST_COLUMNS));
            // A title may well mention a start and a board, but is not mostly made of such words.
            let is_header = separator != ' '
                || (2 * known > names.split(JOINT).count() && !row.text.contains([',', ';']));
            (known >= least && is_header).then_some((known, names, separator))
        };
        let (_, names, separator) = separators
            .iter()
            .rev()
            .filter(is_used)
            .filter_map(split)
            .max_by_key(|(known, ..)| *known)?;
        Some((names.split(JOINT).map(String::from).collect(), separator))
    }

    fn tell_ignored(&mut self, columns: &Columns) {
        for name in columns.ignored() {
            if self.told.len() < MOST_LINES && self.told.insert(name.into()) {
                (self.say)(format!("ignored the column {}", quoted(name)));
            }
        }
    }

    /// `read` gives a row's query, or `None` for a row that is none.
    fn each_row(
        &mut self,
        mut read: impl FnMut(&mut Self, Row) -> Result<Option<Result<Query>>>,
    ) -> Result<()> {
        while let Some(row) = self.rows.next()? {
            let line = row.line;
            if !is_comment(&row)
                && let Some(query) = read(self, row)?
                && !(self.take)(Entry { line, query })
            {
                break;
            }
        }
        Ok(())
    }

    fn table(&mut self, columns: &Columns, mut splitter: Splitter) -> Result<()> {
        self.tell_ignored(columns);
        self.rows.take_lines_as_they_are();
        while let Some(row) = self.rows.next()? {
            // A quoted field may go on over some lines. If it never closes, those are rows of their own.
            let mut more: Vec<Row> = Vec::new();
            let mut cells = splitter.split(&row.text);
            while splitter.ends_in_quotes
                && more.len() < MOST_LINES
                && let Some(next) = self.rows.next_even_if_blank()?
            {
                more.push(next);
                cells = splitter.split(
                    &more.iter().fold(row.text.clone(), |text, next| text + " " + &next.text),
                );
            }
            let fields: Vec<_> = cells.split(JOINT).collect();
            let query = if splitter.ends_in_quotes {
                self.rows.unread(more);
                Err(Failure::bad_input("a quote is not closed"))
            } else if fields == columns.names() || is_rule(&row) {
                continue;
            } else {
                // As in `1 1 4 5` under `from to`.
                let unparted = |failure| match columns.is_bare() {
                    true => bare::query(&row.text, self.given).map_err(|_| failure),
                    false => Err(failure),
                };
                columns.query(&fields).or_else(unparted)
            };
            let is_remark = query.is_err()
                && is_comment(&Row::new(row.line, fields[0].into()))
                && fields[1..].iter().all(|field| field.is_empty());
            if !is_remark && !(self.take)(Entry { line: row.line, query }) {
                break;
            }
        }
        Ok(())
    }

    /// Bare queries and JSON objects. `stated` is a line with their count.
    fn without_header(&mut self, stated: Option<Row>, is_in_cases: bool) -> Result<()> {
        let mut found = 0;
        let mut objects = Objects::default();
        self.each_row(|reader, mut row| {
            let query = match row.form {
                Form::Text if is_in_cases => {
                    reader.gather_case(&mut row)?;
                    bare::query(&row.text, reader.given)
                }
                Form::Text => {
                    if let Some(key) = &objects.shared_key {
                        return Err(row.fault(format!("for {key:?} to apply, write each query as an object with a start and a target")));
                    }
                    bare::query(&row.text, reader.given)
                }
                Form::BadJson => Err(Failure::bad_input(row.text)),
                Form::Object(keys) => objects.query(keys, &row.text, reader.given, |columns| reader.tell_ignored(columns)),
                Form::Members(members) => {
                    objects.share(row.line, *members, found > 0)?;
                    return Ok(None);
                }
            };
            found += 1;
            Ok(Some(query))
        })?;
        match stated {
            Some(row) if bare::count(&row) != Some(found) => {
                Err(row
                    .fault(format!("the count is {}, but {found} queries follow", row.text.trim())))
            }
            _ => Ok(()),
        }
    }

    /// Adds to a board on a line of its own the lines with its start and target.
    fn gather_case(&mut self, board: &mut Row) -> Result<()> {
        let mut lines = 0;
        while let Some(next) = self.rows.next()? {
            if bare::is_board(&next) {
                self.rows.unread([next]);
                break;
            }
            lines += 1;
            if lines > 2 || bare::query(&board.text, self.given).is_ok() {
                return Err(board.fault(NO_HEADER));
            }
            board.text.extend([" ", &next.text]);
        }
        Ok(())
    }
}
