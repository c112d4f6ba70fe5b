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
        names::is_column_first,
        text::{
            cells::Splitter,
            lines::Input,
            row::{Form, Record, Row, quoted},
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
    pub(crate) fn open(input: Input, dimensions: Option<usize>) -> Result<Self> {
        let is_square = move |item: &str| {
            !item.contains(':') && Some(terms::weight(&terms::terms(item, i64::MAX))) == dimensions
        };
        let mut rows = Rows::new(input, &["queries"], is_square);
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

fn is_comment(text: &str) -> bool {
    let first = || terms::tokens(text).next().unwrap_or_default();
    text.trim_start().starts_with('#') && !titles::is_bad_cell(first()) || titles::is_rule(text)
}

impl<T: FnMut(Entry) -> bool, S: Fn(String)> Reader<'_, T, S> {
    /// Looks for a header above the first query.
    fn read(&mut self) -> Result<()> {
        let mut above = Vec::new();
        let mut first_query = None;
        // Names that make no header, and whether they are refused even above bare queries. A line such
        // as `row,col,row,col` is only a title there, but `col,row,col,row` would change their meaning.
        let mut bad_header = None;
        while above.len() < MOST_LINES
            && let Some(row) = self.rows.next()?
        {
            if !row.is_text() || bare::query(&row.text, self.given).is_ok() {
                first_query = Some(row);
                break;
            }
            let Some((names, separator)) = self.header(&row) else {
                above.extend((!is_comment(&row.text)).then_some((row, false)));
                continue;
            };
            let is_usual = Columns::are_usual(&names);
            let is_certain = is_usual || is_column_first(&names);
            let is_remark = row.text.starts_with("# ") && !is_usual;
            let cause = match Columns::new(names, self.given) {
                _ if is_remark && !is_certain => continue,
                _ if is_remark => row.fault("remove the # before the header"),
                Err(cause) => row.fault(cause),
                Ok(columns) => {
                    above.iter().for_each(|(row, _)| (self.say)(row.skipped()));
                    return self.table(&columns, Splitter::new(separator));
                }
            };
            bad_header = Some((cause, is_certain || self.given.board.is_none()));
            above.push((row, true));
        }
        let is_json = first_query.as_ref().is_some_and(|row| !row.is_text());
        if let Some((failure, _)) =
            bad_header.filter(|(_, is_certain)| !is_json && (*is_certain || first_query.is_none()))
        {
            return Err(failure);
        }
        self.rows.has_only_lines = !is_json;
        let titles = above
            .iter()
            .take_while(|(row, is_header)| *is_header || bare::is_title(row, self.given))
            .count();
        let has_query = first_query.is_some();
        let rows = above.into_iter().map(|(row, _)| row).chain(first_query).collect();
        self.without_header(rows, titles, has_query)
    }

    /// A row's names and their separator, if enough of them are known.
    fn header(&self, row: &Row) -> Option<(Vec<String>, char)> {
        let least = if self.given.target.is_some() { 1 } else { 2 };
        let separators = self.rows.separator.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
        // With --to, a header may be `start` alone, with no separator.
        let used = separators
            .iter()
            .rev()
            .filter(|&&separator| least == 1 || row.text.contains(separator));
        let split = |&separator: &char| {
            let names = Splitter::new(separator).split(&row.text);
            let known = Columns::known(names.iter().copied().take(MOST_COLUMNS));
            // A title may well mention a start and a board, but is not mostly made of such words.
            let is_header =
                separator != ' ' || (2 * known > names.len() && !row.text.contains([',', ';']));
            (known >= least && is_header).then_some((known, names, separator))
        };
        let (_, names, separator) = used.filter_map(split).max_by_key(|(known, ..)| *known)?;
        Some((names.into_iter().map(String::from).collect(), separator))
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
            if !(row.is_text() && is_comment(&row.text))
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
        self.rows.has_only_lines = true;
        while let Some(row) = self.rows.next()? {
            // A quoted field may go on over some lines. If it never closes, those are rows of their own.
            let mut more: Vec<Row> = Vec::new();
            let mut joined;
            let mut fields = splitter.split(&row.text);
            while splitter.ends_in_quotes
                && more.len() < MOST_LINES
                && let Some(next) = self.rows.next_even_if_blank()?
            {
                more.push(next);
                joined = more.iter().fold(row.text.clone(), |text, next| text + " " + &next.text);
                fields = splitter.split(&joined);
            }
            let query = if splitter.ends_in_quotes {
                self.rows.unread(more);
                Err(Failure::bad_input("a quote is not closed"))
            } else if fields == columns.names() || titles::is_rule(&row.text) {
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
                && is_comment(fields[0])
                && (fields.len() != columns.names().len()
                    || fields[1..].iter().all(|field| field.is_empty()));
            if !is_remark && !(self.take)(Entry { line: row.line, query }) {
                break;
            }
        }
        Ok(())
    }

    /// Bare queries and JSON objects. The first `rows` have been read, and begin with so many `titles`.
    fn without_header(&mut self, mut rows: Vec<Row>, titles: usize, has_query: bool) -> Result<()> {
        let needs_boards = self.given.board.is_none() && rows.last().is_none_or(Row::is_text);
        let has_board_lines =
            needs_boards && !has_query && rows.get(titles).is_some_and(bare::is_board);
        let has_names = || titles > 0 && bare::names_columns(&rows[titles - 1], &rows[titles]);
        if let Some(first) = rows.first()
            && (titles == rows.len()
                || needs_boards && (!(has_query || has_board_lines) || has_names()))
        {
            return Err(first.fault(if needs_boards {
                NO_HEADER
            } else {
                "found only words, and no query"
            }));
        }
        rows.drain(..titles).for_each(|row| (self.say)(row.skipped()));
        let is_count = rows.first().is_some_and(|first| bare::count(first).is_some())
            && (!has_board_lines || rows.get(1).is_some_and(bare::is_board));
        let stated = is_count.then(|| rows.remove(0));
        if needs_boards {
            (self.say)("found no header, so each query is read as a board and then its squares, rows first".into());
        }
        if let Some(row) = rows.first().filter(|row| row.text.trim() == "0,1,2,3") {
            (self.say)(format!(
                "line {} is read as a query; remove it if it is a header",
                row.line
            ));
        }
        self.rows.unread(rows);
        let mut found = 0;
        let mut objects = Objects::default();
        self.each_row(|reader, mut row| {
            let query = match row.form {
                Form::Text => {
                    if let Some(key) = &objects.shared_key {
                        return Err(row.fault(format!("for {key:?} to apply, write each query as an object with a start and a target")));
                    }
                    has_board_lines.then(|| reader.gather_case(&mut row)).transpose()?;
                    bare::query(&row.text, reader.given)
                }
                Form::BadJson => Err(Failure::bad_input(row.text)),
                Form::Object(record) => objects.query(&record, reader.given, |columns| reader.tell_ignored(columns)),
                Form::Members(ref mut members) => {
                    objects = Objects::sharing(Record::new(std::mem::take(members)));
                    let late = objects.shared_key.as_ref().filter(|_| found > 0);
                    return late.map_or(Ok(None), |key| Err(row.fault(format!("put {key:?} before the list of queries"))));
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
