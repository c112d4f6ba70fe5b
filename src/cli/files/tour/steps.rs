//! Finds the squares of a list among its titles, words and step numbers.

use foldhash::HashMap;

use crate::cli::{
    failure::{Failure, Result},
    files::{
        notes::Notes,
        text::row::{Form, Row, quoted},
        titles,
    },
    terms::{self, Term, weight},
};

/// A list's squares as they were written.
#[derive(Default)]
pub(super) struct Steps {
    pub(super) coordinates: Vec<i64>,
    /// For each square.
    pub(super) is_chess: Vec<bool>,
    /// In lower case: the keys, the words that each row has, or the header.
    pub(super) names: Vec<String>,
    /// Whether its rows have nothing but squares.
    pub(super) is_plain: bool,
    pub(super) notes: Notes,
    /// The complaint about a line that may have been misread.
    pub(super) doubt: Option<Failure>,
}

/// A row, parted into its words and the rest.
pub(super) struct Entry<'a> {
    pub(super) row: &'a Row,
    words: Vec<&'a str>,
    pub(super) data: Vec<Term<'a>>,
    /// Whether it has enough for a square, and is no date.
    has_square: bool,
    /// Whether it began as `Tour:` does.
    had_label: bool,
}

impl<'a> Entry<'a> {
    /// `None` for a blank row, a border or a comment.
    pub(super) fn new(row: &'a Row, sides: &[i64]) -> Option<Self> {
        let dimensions = sides.len().max(2);
        let read = |text| terms::terms(text, terms::files(sides));
        let text = row.text.split("# ").next().unwrap_or_default();
        let mut data = match row.record() {
            Some(record) => record.cells.iter().flat_map(|cell| read(cell)).collect(),
            None => read(text),
        };
        let starts_with_word = data.first()?.word().is_some() && row.is_text();
        // As in `Tour 1: a1 …` and `The tour is a1 …`.
        let after_label = starts_with_word.then(|| match text.split_once([':', '=']) {
            Some((_, rest)) => read(rest),
            None => data.iter().copied().skip_while(|term| term.word().is_some()).collect(),
        });
        let after_label = after_label.filter(|rest| {
            rest.iter().all(|term| term.word().is_none()) && weight(rest) >= 3 * dimensions
        });
        let had_label = after_label.map(|rest| data = rest).is_some();
        let words: Vec<_> = data.iter().filter_map(Term::word).collect();
        data.retain(|term| term.word().is_none());
        let is_date = || {
            words.is_empty()
                && !had_label
                && row.is_text()
                && text.contains(['-', '/', '.', ':'])
                && is_title(text)
        };
        let has_square =
            weight(&data) >= dimensions && !matches!(row.form, Form::Members(_)) && !is_date();
        (!titles::is_rule(text)).then_some(Self { row, words, data, has_square, had_label })
    }

    pub(super) fn is_title(&self) -> bool {
        !self.has_square || is_title(&self.row.text)
    }

    pub(super) fn is_plain(&self) -> bool {
        self.has_square && self.words.is_empty()
    }

    pub(super) fn unreadable(&self) -> Failure {
        self.row.fault(match self.words.first() {
            Some(word) => format!("can't read {} as a square or a coordinate", quoted(word)),
            None => format!("can't read {} as squares", quoted(&self.row.text)),
        })
    }
}

/// A title may mention a square, as `Start: a1` does. The verdict is then given only for a tour.
fn is_title(text: &str) -> bool {
    titles::is_title(text, usize::MAX, |token| {
        let terms = terms::terms(token, terms::SHORT_FILES);
        (!terms.is_empty() && terms.iter().all(|term| term.word().is_none()))
            .then(|| weight(&terms))
    })
}

impl Steps {
    pub(super) fn read(rows: &[Row], sides: &[i64]) -> Result<Self> {
        let dimensions = sides.len().max(2);
        let mut entries: Vec<_> = rows.iter().filter_map(|row| Entry::new(row, sides)).collect();
        let body = own_rows(&entries)?;
        let mut steps = Self::default();
        for title in entries[..body.start].iter().chain(&entries[body.end..]) {
            steps.skip(title, sides)?;
        }
        let first = &entries[body.start];
        let header = body
            .start
            .checked_sub(1)
            .map(|above| &entries[above])
            .filter(|above| above.data.is_empty());
        let words = header
            .filter(|header| first.words.is_empty() && header.words.len() == first.data.len())
            .unwrap_or(first)
            .words
            .iter();
        steps.names = match first.row.record() {
            Some(record) => record.keys.iter().map(|key| key.to_lowercase()).collect(),
            None => words.map(|word| word.to_lowercase()).collect(),
        };
        let entries = &mut entries[body];
        if let Some(labelled) = entries.iter().find(|entry| entry.had_label && entries.len() > 1) {
            steps.doubt = Some(labelled.row.fault("the list is no tour; if these squares are no part of it, remove them, or else their label"));
        }
        if let Some(entry) = entries
            .iter()
            .find(|entry| entry.row.record().is_some() && entry.data.len() > 2 * dimensions + 2)
        {
            return Err(entry.row.fault(
                "can't read this object as one step; list the squares in order, under \"squares\"",
            ));
        }
        let is_axis = |entry: &Entry<'_>| {
            entry.data.len() > 8
                && entry.data.len() == entries[0].data.len()
                && entry.data[0].number().is_some()
        };
        if entries.len() == dimensions && entries.iter().all(is_axis) {
            steps.doubt = Some(Failure::bad_input(
                "the list is no tour; if one line has its rows and another its columns, write them in pairs",
            ));
        }
        let is_numbered = drop_step_numbers(entries, sides)?;
        if is_numbered {
            steps.notes.frame.push("skipped the numbers of the steps".into());
        }
        steps.is_plain = !is_numbered && entries[0].words.is_empty();
        let names_one_square = steps.names.iter().filter(|name| name.contains("row")).count() == 1;
        for entry in entries {
            if names_one_square && entry.data.len() > dimensions && entry.words.len() < dimensions {
                return Err(entry
                    .row
                    .fault("keep only the row, the column and, in order, the number of the step"));
            }
            steps.add(entry, dimensions)?;
        }
        Ok(steps)
    }

    fn skip(&mut self, title: &Entry<'_>, sides: &[i64]) -> Result<()> {
        if !title.is_title() {
            return Err(title.unreadable());
        }
        self.notes.skip(title.row);
        let is_size = titles::size(&title.row.text).is_some_and(|size| size == sides);
        if title.has_square || !(is_size || is_title(&title.row.text)) {
            let text = quoted(&title.row.text);
            let cause =
                format!("can't read {text} as part of the list, which is no tour without it");
            self.doubt = Some(title.row.fault(cause));
        }
        Ok(())
    }

    pub(super) fn add(&mut self, entry: &Entry<'_>, dimensions: usize) -> Result<()> {
        let mut rest = &entry.data[..];
        while let Some(first) = rest.first() {
            let before = self.coordinates.len();
            let taken = match first {
                Term::Square(square) => {
                    self.coordinates.extend(square);
                    1
                }
                _ => {
                    self.coordinates.extend(rest.iter().take(dimensions).map_while(Term::number));
                    dimensions
                }
            };
            if self.coordinates.len() - before != dimensions {
                return Err(entry
                    .row
                    .fault(format!("some numbers are left over; each square needs {dimensions}")));
            }
            self.is_chess.push(taken == 1);
            rest = &rest[taken..];
        }
        Ok(())
    }
}

/// The rows of the list itself. They all have the same words, such as `Move`, or none.
fn own_rows(entries: &[Entry<'_>]) -> Result<std::ops::Range<usize>> {
    let mut weights = HashMap::<&[&str], usize>::default();
    for entry in entries.iter().filter(|entry| entry.has_square) {
        *weights.entry(&entry.words).or_default() += 1;
    }
    // One row's words may be a slip.
    weights.retain(|words, rows| words.is_empty() || *rows > 1);
    let Some((words, _)) =
        weights.into_iter().max_by_key(|&(words, rows)| (rows, std::cmp::Reverse(words)))
    else {
        let empty = || Failure::bad_input("the file has no tour in it");
        return Err(entries
            .iter()
            .find(|entry| entry.has_square)
            .map_or_else(empty, Entry::unreadable));
    };
    let is_step = |entry: &Entry<'_>| entry.has_square && entry.words == words;
    let start = entries.iter().position(is_step).unwrap_or(0);
    let end = entries.iter().rposition(is_step).map_or(0, |last| last + 1);
    match entries[start..end].iter().find(|entry| !is_step(entry)) {
        Some(odd) => Err(odd.unreadable()),
        None => Ok(start..end),
    }
}

/// Takes out the numbers of the steps, if there are any. Returns whether there were.
fn drop_step_numbers(entries: &mut [Entry<'_>], sides: &[i64]) -> Result<bool> {
    let all: Vec<_> = entries.iter().flat_map(|entry| entry.data.iter().copied()).collect();
    let is_number = |term: &Term<'_>| term.number().is_some();
    let numbers = |stride: usize, offset: usize| {
        all.iter().skip(offset).step_by(stride).filter_map(Term::number)
    };
    let (stride, offset) = if all.iter().all(is_number) {
        let dimensions = sides.len().max(2);
        let longest = sides.iter().copied().max().unwrap_or(0);
        let is_numbering = |&(stride, offset): &(usize, usize)| {
            let steps = all.len() / stride;
            // A coordinate may count up too, but only to the edge of the board.
            let is_one_too_many = stride % dimensions != 0
                && entries.iter().all(|entry| entry.data.len() % stride == 0);
            let rises = numbers(stride, offset)
                .zip(numbers(stride, offset).skip(1))
                .filter(|&(a, b)| a.checked_add(1) == Some(b));
            steps > 2
                && (is_one_too_many || steps as i64 - 1 > longest)
                && 4 * rises.count() >= if stride == dimensions { 4 } else { 3 } * (steps - 1)
        };
        let strides =
            [dimensions + 1, 2 * dimensions + 1, 2 * dimensions + 2, 2 * dimensions, dimensions];
        let mut places =
            strides.into_iter().flat_map(|stride| (0..stride).map(move |offset| (stride, offset)));
        let Some(place) = places.find(is_numbering) else { return Ok(false) };
        place
    } else if all.iter().any(is_number) && !all.windows(2).any(|pair| pair.iter().all(is_number)) {
        // Among chess squares, a number by itself can be nothing else.
        (1, 0)
    } else {
        return Ok(false);
    };
    let mut place = 0;
    let mut last = None;
    for entry in entries {
        let mut out_of_turn = None;
        entry.data.retain(|term| {
            place += 1;
            let (Term::Number(step), true) = (*term, (place - 1) % stride == offset) else {
                return true;
            };
            if last
                .replace(step)
                .map_or(!(0..=1).contains(&step), |last: i64| last.checked_add(1) != Some(step))
            {
                out_of_turn = out_of_turn.or(Some(step));
            }
            false
        });
        if let Some(step) = out_of_turn {
            return Err(entry.row.fault(format!(
                "step {step} is out of turn; the numbers of steps count up from 0 or 1"
            )));
        }
    }
    Ok(true)
}
