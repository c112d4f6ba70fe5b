//! A tour as a list of squares, or of moves from one square to another.

use foldhash::HashSet;

use super::{
    reading::{Reading, Readings},
    steps::{Entry, Steps},
};
use crate::cli::{
    failure::{Failure, Result},
    files::{
        names::is_column_first,
        text::{row::Row, rows::Rows},
        titles,
    },
    notation::{self, Sides, Style},
    terms,
};

pub(super) struct List {
    sides: Sides,
    /// Two where the first line may be a square, or else the board's size or a header, the likelier first.
    ways: Vec<Steps>,
}

/// What the numbers of a list count from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counting {
    Known(i64),
    /// From 0 if its squares fit the board better so.
    AsFits,
    /// The same, but the flags have squares that would then count from 0 too.
    AskIfZero,
}

const ASK_FOR_ZERO: &str = "the list seems to count from 0; if so, give --zero-based";

impl List {
    pub(super) fn read(rows: &[Row], sides: &[i64]) -> Result<Self> {
        let whole = Steps::read(rows, sides);
        let first = rows
            .iter()
            .position(|row| Entry::new(row, sides).is_some_and(|entry| !entry.is_title()));
        // A data frame's header is its columns' numbers.
        let is_header =
            |text: &str| terms::tokens(text).zip(0..).all(|(token, at)| token.parse() == Ok(at));
        let size = first.filter(|&first| {
            is_header(&rows[first].text)
                || titles::size(&rows[first].text).is_some_and(|size| size == sides)
        });
        let after_size = size.and_then(|size| {
            let mut steps = Steps::read(&rows[size + 1..], sides).ok()?;
            rows[..=size]
                .iter()
                .filter(|row| !row.is_blank())
                .for_each(|row| steps.notes.skip(row));
            Some(steps)
        });
        let ways = match (whole, after_size) {
            (whole, None) => vec![whole?],
            (Err(_), Some(rest)) => vec![rest],
            (Ok(whole), Some(rest)) => {
                let first = &whole.coordinates[..2];
                let is_no_square =
                    |square: &[i64]| square == first || (first == sides && square.contains(&0));
                if rest.coordinates.chunks(2).any(is_no_square) {
                    vec![rest, whole]
                } else {
                    vec![whole, rest]
                }
            }
        };
        Ok(Self { sides: sides.into(), ways })
    }

    fn dimensions(&self) -> usize {
        self.sides.len().max(2)
    }

    pub(super) fn is_chess(&self) -> bool {
        self.ways[0].is_chess.first() == Some(&true)
    }

    /// How many squares are off the board, if numbers count from `first`.
    fn off_board(&self, coordinates: &[i64], first: i64) -> usize {
        let is_on = |(at, side): (&i64, &i64)| (first..side.saturating_add(first)).contains(at);
        coordinates
            .chunks(self.dimensions())
            .filter(|square| !square.iter().zip(&self.sides).all(is_on))
            .count()
    }

    pub(super) fn is_on_board(&self) -> bool {
        [0, 1].iter().any(|&first| self.off_board(&self.ways[0].coordinates, first) == 0)
    }

    /// Move numbers are mostly distinct, and run past the board's sides.
    pub(super) fn looks_like_a_grid(&self) -> bool {
        let Steps { coordinates, is_chess, .. } = &self.ways[0];
        let distinct = || coordinates.iter().collect::<HashSet<_>>().len();
        !is_chess.contains(&true)
            && !self.is_on_board()
            && 4 * distinct() > 3 * coordinates.len().max(6)
    }

    /// Whether more rows like these could be checked as they come. `knight tour`'s own have one reading.
    pub(super) fn can_stream(&self, is_own: bool) -> bool {
        let steps = &self.ways[0];
        steps.is_plain
            && !is_column_first(&steps.names)
            && steps.as_moves(&steps.coordinates, self.dimensions()).is_none()
            && !self.looks_like_a_grid()
            && (is_own || (self.ways.len() == 1 && self.is_on_board()))
    }

    pub(super) fn readings(&self, counting: Counting, style: Style) -> Result<Readings> {
        let mut all: Vec<_> =
            self.ways.iter().map(|steps| self.reading(steps, counting, style, false)).collect();
        if counting == Counting::AskIfZero && all[0].style == (Style::Numbers { first: 0 }) {
            return Err(Failure::bad_input(format!(
                "{ASK_FOR_ZERO}, which applies to --blocked too"
            )));
        }
        let steps = &self.ways[0];
        if self.sides.len() == 2
            && (!self.is_on_board() || steps.names.iter().any(|name| name == "x"))
        {
            let swapped = notation::board_text(&[self.sides[1], self.sides[0]]);
            let question = Failure::bad_input(format!(
                "this is a tour only with rows and columns swapped; squares and boards are written rows first, so swap each pair, or give --board {swapped}"
            ));
            all.push(Reading {
                question: Some(question),
                ..self.reading(steps, counting, style, true)
            });
        }
        let doubt = steps
            .doubt
            .clone()
            .or_else(|| self.several(&all[0].squares))
            .or_else(|| self.strange(steps));
        Ok(Readings { all, doubt })
    }

    fn several(&self, coordinates: &[i64]) -> Option<Failure> {
        let squares = coordinates.chunks(self.dimensions());
        let board = self
            .sides
            .iter()
            .try_fold(1_usize, |all, &side| all.checked_mul(side.try_into().ok()?))?;
        let len = squares.len();
        let is_several = board > 2
            && len > board
            && len.is_multiple_of(board)
            && squares.collect::<HashSet<_>>().len() == board;
        is_several.then(|| {
            Failure::bad_input(format!(
                "the list is as long as {} tours; give one at a time",
                len / board
            ))
        })
    }

    /// Chess squares that are off the board since they are another notation, as `Ka1` and `r1c1` are.
    fn strange(&self, steps: &Steps) -> Option<Failure> {
        let files = *self.sides.get(1)?;
        let squares = steps.coordinates.chunks(self.dimensions()).zip(&steps.is_chess);
        let off: Vec<_> = squares
            .filter(|&(square, &is_chess)| is_chess && square[1] > files)
            .map(|(square, _)| square)
            .collect();
        let first = off.first()?;
        let is_everywhere = 2 * off.iter().filter(|square| square[1] == first[1]).count()
            >= steps.is_chess.len().max(6);
        let is_strange =
            is_everywhere || steps.is_chess.contains(&false) || (files <= 26 && first[1] > 26);
        is_strange.then(|| {
            let square = Style::Chess.write(first);
            Failure::bad_input(format!(
                "can't read {square} as a square of this board; write each as e4, or each as 4,5"
            ))
        })
    }

    fn reading(
        &self,
        steps: &Steps,
        counting: Counting,
        style: Style,
        is_swapped: bool,
    ) -> Reading {
        let dimensions = self.dimensions();
        let mut squares = steps.coordinates.clone();
        let mut notes = steps.notes.clone();
        let is_column_first = is_column_first(&steps.names);
        for (square, &is_chess) in squares.chunks_mut(dimensions).zip(&steps.is_chess) {
            if is_swapped != (is_column_first && !is_chess) {
                square.swap(0, 1);
            }
        }
        let first = match counting {
            Counting::Known(first) => first,
            _ => i64::from(
                self.off_board(&squares, 0) >= self.off_board(&squares, 1)
                    || steps.is_chess.contains(&true),
            ),
        };
        let is_guess = first == 0 && counting != Counting::Known(0);
        if is_guess {
            notes.add("read the list as counting from 0");
        }
        count_from_one(&mut squares, &steps.is_chess, dimensions, first);
        let style = if is_guess { Style::Numbers { first } } else { style };
        let (squares, fault) = match steps.as_moves(&squares, dimensions) {
            Some(moves) => join_moves(&moves, dimensions, style),
            None => (squares, None),
        };
        Reading { squares, blocked: Vec::new(), style, fault, question: None, notes }
    }
}

/// Shifts the squares that were written in numbers, which count from `first`.
fn count_from_one(coordinates: &mut [i64], is_chess: &[bool], dimensions: usize, first: i64) {
    for (square, _) in
        coordinates.chunks_mut(dimensions).zip(is_chess).filter(|(_, is_chess)| !**is_chess)
    {
        square.iter_mut().for_each(|at| *at = at.saturating_add(1 - first));
    }
}

impl Steps {
    /// The squares as moves from their starts to their ends, if they are moves. JSON with sorted keys
    /// names the `end` first.
    fn as_moves(&self, coordinates: &[i64], dimensions: usize) -> Option<Vec<i64>> {
        let place = |words: &[&str]| {
            self.names.iter().position(|name| words.iter().any(|word| name.starts_with(word)))
        };
        let [end, start] =
            [place(&["to", "end", "target", "dest"]), place(&["from", "start", "source"])];
        if is_moves(coordinates, dimensions) {
            return Some(coordinates.to_vec());
        }
        let mut moves = (end.is_some() && end < start).then(|| coordinates.to_vec())?;
        moves.chunks_exact_mut(2 * dimensions).for_each(|one| one.rotate_left(dimensions));
        is_moves(&moves, dimensions).then_some(moves)
    }
}

/// Whether the squares come in pairs, where most pairs start on the square that the last ended on.
fn is_moves(coordinates: &[i64], dimensions: usize) -> bool {
    let joints = coordinates.get(dimensions..).unwrap_or_default().chunks_exact(2 * dimensions);
    let all = joints.len();
    let joined = joints.filter(|joint| joint[..dimensions] == joint[dimensions..]).count();
    coordinates.len().is_multiple_of(2 * dimensions)
        && 2 * joined > all
        && coordinates[..dimensions] != coordinates[dimensions..2 * dimensions]
}

/// The squares of some moves, and the first move that starts elsewhere than the last one ended.
fn join_moves(moves: &[i64], dimensions: usize, style: Style) -> (Vec<i64>, Option<(u64, String)>) {
    let mut squares = moves[..dimensions].to_vec();
    for (one, number) in moves.chunks(2 * dimensions).zip(1..) {
        let (from, to) = one.split_at(dimensions);
        let last = &squares[squares.len() - dimensions..];
        if from != last {
            let [from, last] = [from, last].map(|square| style.mention(square));
            return (
                squares,
                Some((
                    number,
                    format!("move {number} starts on {from}, but the last one ended on {last}"),
                )),
            );
        }
        squares.extend(to);
    }
    (squares, None)
}

/// The rows of a long list after those that were held.
pub(crate) struct Rest {
    pub(super) rows: Rows,
    pub(super) sides: Sides,
    pub(super) counting: Counting,
}

impl Rest {
    /// Gives `take` the coordinates of each row's squares, from 1, for as long as it returns `true`.
    pub(crate) fn read(
        mut self,
        style: Style,
        mut take: impl FnMut(&[i64]) -> bool,
        say: impl Fn(String),
    ) -> Result<()> {
        let dimensions = self.sides.len().max(2);
        let first = match (self.counting, style) {
            (Counting::Known(first), _) | (_, Style::Numbers { first }) => first,
            _ => 1,
        };
        let mut steps = Steps::default();
        let mut title = None;
        while let Some(row) = self.rows.next()? {
            let Some(entry) = Entry::new(&row, &self.sides) else { continue };
            if !entry.is_plain() {
                if !entry.is_title() || !entry.data.iter().all(|term| term.number().is_some()) {
                    return Err(entry.unreadable());
                }
                say(row.skipped());
                title = title.or(Some(entry.unreadable()));
                continue;
            }
            title.take().map_or(Ok(()), Err)?;
            steps.coordinates.clear();
            steps.is_chess.clear();
            steps.add(&entry, dimensions)?;
            if first == 1 && self.counting != Counting::Known(1) && steps.coordinates.contains(&0) {
                return Err(row.fault(ASK_FOR_ZERO));
            }
            count_from_one(&mut steps.coordinates, &steps.is_chess, dimensions, first);
            if !take(&steps.coordinates) {
                break;
            }
        }
        Ok(())
    }
}
