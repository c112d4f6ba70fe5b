//! Boards, squares and pieces as people type them.

pub(crate) use knight_solver::notation::{file_number, integer};
use knight_solver::{
    Piece,
    notation::{self, WrittenMove, WrittenPiece, chess_square, numbers},
    proto::{self, sentence::part::Content},
};

pub(crate) use super::terms::file_letters;
use super::{
    failure::{Failure, Result},
    terms::{self, Term},
};

/// In a grid, parts a row's label from its squares.
pub(crate) const AXIS: char = '│';
/// Begins the line above each layer of a grid.
pub(crate) const LAYER: &str = "layer ";

/// A board's sides, rows first. The infinite board has none.
pub(crate) type Sides = Vec<i64>;
/// A square's coordinates, counting from 1.
pub(crate) type Point = Vec<i64>;

/// Joins the arguments that the shell split, as in `8 x 8 1, 1`.
pub(crate) fn rejoined(arguments: &[String]) -> Vec<String> {
    let is_times = |word: &str| ["x", "×", "*", "by"].contains(&word.to_lowercase().as_str());
    let mut words = Vec::<String>::new();
    let mut goes_on = false;
    for argument in arguments.iter().map(|argument| argument.trim()) {
        match words.last_mut() {
            Some(word) if goes_on || is_times(argument) || argument.starts_with(',') => {
                word.push_str(argument)
            }
            _ => words.push(argument.into()),
        }
        goes_on = is_times(argument) || argument.ends_with(',');
    }
    words
}

/// A whole number in a table's cell, where some spreadsheets write 4.0 as 4,0.
pub(crate) fn cell_integer(text: &str) -> Option<i64> {
    integer(text).or_else(|| integer(&text.replacen(',', ".", 1)))
}

pub(crate) fn board(text: &str) -> Result<Sides> {
    Ok(notation::sides(text)?)
}

/// The same, where JSON may have it as a list of sides.
pub(crate) fn listed_board(text: &str) -> Result<Sides> {
    match text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
        Some(sides) => board(&sides.replace(',', "x")),
        None => board(text),
    }
}

pub(crate) fn board_message(sides: &[i64]) -> proto::Board {
    match sides {
        [rows, cols, layers @ ..] => {
            proto::Board { rows: *rows, cols: *cols, layers: layers.to_vec(), ..Default::default() }
        }
        _ => proto::Board { infinite: true, ..Default::default() },
    }
}

pub(crate) fn board_text(sides: &[i64]) -> String {
    if sides.is_empty() { "inf".into() } else { joined(sides, "x") }
}

pub(crate) fn piece(text: &str) -> Result<proto::Piece> {
    let WrittenPiece { leaps, names, moves } = notation::piece(text)?;
    Ok(proto::Piece {
        leaps: leaps.into_iter().map(|((a, b), weight)| proto::Leap { a, b, weight }).collect(),
        moves: moves.into_iter().map(move_message).collect(),
        name: names
            .iter()
            .map(|&(name, weight)| name.to_owned() + &notation::weight_text(weight))
            .collect::<Vec<_>>()
            .join("+"),
    })
}

/// Whether the name of a piece stands for leaps alone, as an empty one does.
pub(crate) fn names_only_leaps(name: &str) -> bool {
    let only_leaps =
        |piece: Piece| Piece::new(piece.leaps().iter().copied()) == piece.with_weight(1);
    name.is_empty() || name.parse().is_ok_and(only_leaps)
}

pub(crate) fn one_move(text: &str) -> Result<proto::Move> {
    Ok(move_message(notation::one_move(text)?))
}

fn move_message(WrittenMove { offset, over, weight }: WrittenMove) -> proto::Move {
    proto::Move { offset, over, weight }
}

/// What [`piece`] reads back, without spaces.
pub(crate) fn piece_text(piece: &proto::Piece) -> String {
    let mut parts: Vec<_> = piece
        .leaps
        .iter()
        .map(|leap| format!("{},{}{}", leap.a, leap.b, notation::weight_text(leap.weight)))
        .collect();
    parts.extend(Some(piece.name.clone()).filter(|name| !name.is_empty()));
    for proto::Move { offset, over, weight } in &piece.moves {
        let bracketed = |legs: &[i32]| format!("({})", joined(legs, ","));
        let over: Vec<_> = over.chunks(offset.len()).map(bracketed).collect();
        let word = if over.is_empty() { "" } else { "over" };
        parts.push(format!(
            "move{}{word}{}{}",
            bracketed(offset),
            over.join("and"),
            notation::weight_text(*weight)
        ));
    }
    parts.join("+")
}

/// How squares are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Chess,
    /// Row, then column, counting from `first`.
    Numbers {
        first: i64,
    },
}

impl Style {
    /// How numbers count on this board. The infinite one has no first square to count from.
    pub(crate) fn numbers(sides: &[i64], zero_based: bool) -> Self {
        Self::Numbers { first: i64::from(!zero_based || sides.is_empty()) }
    }

    /// Writes a square that counts from 1. What chess notation can't name is written in numbers.
    pub(crate) fn write(self, square: &[i64]) -> String {
        match (self, square) {
            (Self::Chess, &[rank, file]) if rank > 0 && file > 0 => {
                format!("{}{rank}", file_letters(file))
            }
            _ => joined(&self.shifted(square), ","),
        }
    }

    pub(crate) fn write_all(self, squares: &[Point]) -> Vec<String> {
        squares.iter().map(|square| self.write(square)).collect()
    }

    /// The numbers that the user would give for a square that counts from 1.
    pub(crate) fn shifted(self, square: &[i64]) -> Vec<i64> {
        let first = if let Self::Numbers { first } = self { first } else { 1 };
        square.iter().map(|at| at.saturating_add(first - 1)).collect()
    }

    /// Writes a square as it stands in a message.
    pub(crate) fn mention(self, square: &[i64]) -> String {
        match self {
            Self::Chess => self.write(square),
            Self::Numbers { .. } => format!("({})", joined(&self.shifted(square), ", ")),
        }
    }

    /// One of the server's messages, from its `sentence` if it names squares.
    pub(crate) fn retell(self, message: &str, sentence: Option<&proto::Sentence>) -> String {
        let Some(sentence) = sentence else { return message.into() };
        let write = |content: &Content| match content {
            Content::Words(words) => words.clone(),
            Content::Square(square) => self.mention(&point(square)),
        };
        sentence.parts.iter().filter_map(|part| part.content.as_ref()).map(write).collect()
    }
}

/// A square as it was typed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TypedSquare {
    pub(crate) numbers: Vec<i64>,
    pub(crate) is_chess: bool,
}

impl TypedSquare {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        match notation::coordinates(text) {
            Ok(numbers) => Ok(Self { numbers, is_chess: chess_square(text).is_some() }),
            // As in `Nf3+`.
            Err(error) => match terms::terms(text, i64::MAX)[..] {
                [Term::Square(square)] if !text.contains('-') => {
                    Ok(Self { numbers: square.into(), is_chess: true })
                }
                _ => Err(error.into()),
            },
        }
    }

    /// Squares that each stand apart, as in `b3,c2`, `2,3 3,2` or `(2, 3), (3, 2)`.
    pub(crate) fn parse_list(text: &str) -> Result<Vec<Self>> {
        if let Ok(square) = Self::parse(text) {
            return Ok(vec![square]);
        }
        let is_bracketed = text.contains(['(', '[']);
        let parts: Vec<String> = match text.contains(|letter: char| letter.is_alphabetic()) {
            _ if is_bracketed => text
                .split(['(', ')', '[', ']'])
                .map(|part| part.trim_matches([',', ';', ' ']).into())
                .collect(),
            true if !text
                .split([' ', ';'])
                .any(|part| numbers(part).is_some_and(|numbers| numbers.len() > 1)) =>
            {
                text.split([',', ';', ' ']).map(String::from).collect()
            }
            _ => rejoined(
                &text
                    .split([';', ' '])
                    .filter(|part| !part.is_empty())
                    .map(String::from)
                    .collect::<Vec<_>>(),
            ),
        };
        parts.iter().filter(|part| !part.trim().is_empty()).map(|part| Self::parse(part)).collect()
    }

    /// The same for a flag that may be repeated.
    pub(crate) fn parse_lists(lists: &[String]) -> Result<Vec<Self>> {
        let lists: Result<Vec<_>> = lists.iter().map(|list| Self::parse_list(list)).collect();
        Ok(lists?.concat())
    }

    /// Squares that run on, as in `b1-d5` or `1 1 4 5`, with `dimensions` numbers to each.
    pub(crate) fn parse_run(text: &str, sides: &[i64], dimensions: usize) -> Result<Vec<Self>> {
        let mut squares = Vec::new();
        let mut numbers = Vec::new();
        for term in terms::terms(text, terms::files(sides)) {
            match term {
                Term::Square(square) if numbers.is_empty() => {
                    squares.push(Self { numbers: square.into(), is_chess: true })
                }
                Term::Square(_) => break,
                Term::Number(number) => numbers.push(number),
                Term::Word(word) => {
                    return Err(Failure::bad_input(format!(
                        "can't read {word:?} as a square or a coordinate"
                    )));
                }
            }
            if numbers.len() == dimensions {
                squares.push(Self { numbers: std::mem::take(&mut numbers), is_chess: false });
            }
        }
        if !numbers.is_empty() {
            return Err(Failure::bad_input(format!(
                "some numbers are left over; each square needs {dimensions}"
            )));
        }
        Ok(squares)
    }

    /// The coordinates counting from 1, whether or not they are on the board.
    pub(crate) fn coordinates(mut self, numbers: Style) -> Vec<i64> {
        if !self.is_chess && numbers == (Style::Numbers { first: 0 }) {
            self.numbers.iter_mut().for_each(|at| *at = at.saturating_add(1));
        }
        self.numbers
    }

    /// The coordinates counting from 1. The error, unlike the server's, is in the user's notation.
    pub(crate) fn on_board(
        mut self,
        role: &str,
        sides: &[i64],
        numbers: Style,
    ) -> Result<Vec<i64>> {
        if self.is_chess {
            self.numbers[1] = terms::without_piece_letter(self.numbers[1], terms::files(sides));
        }
        let style = if self.is_chess { Style::Chess } else { numbers };
        let square = self.coordinates(numbers);
        let problem = if sides.is_empty() || sides.iter().any(|&side| side < 1) {
            return Ok(square);
        } else if square.len() != sides.len() {
            format!(
                "has {} coordinates, and the {} board needs {}",
                square.len(),
                joined(sides, " x "),
                sides.len()
            )
        } else if square.iter().zip(sides).all(|(at, &side)| (1..=side).contains(at)) {
            return Ok(square);
        } else {
            let hint = match style {
                Style::Chess => "",
                Style::Numbers { first: 0 } => "; with --zero-based, squares count from 0",
                Style::Numbers { .. } if square.contains(&0) => {
                    "; squares count from 1, or from 0 with --zero-based"
                }
                Style::Numbers { .. } => "; squares are row, then column, from 1",
            };
            format!("is off the {} board{hint}", joined(sides, " x "))
        };
        Err(Failure::bad_input(format!("{role} {} {problem}", style.write(&square))))
    }
}

/// For coordinates of which there are at least two.
pub(crate) fn square_message(square: &[i64]) -> proto::Square {
    proto::Square { row: square[0], col: square[1], layers: square[2..].to_vec() }
}

pub(crate) fn point(square: &proto::Square) -> Point {
    [square.row, square.col].iter().chain(&square.layers).copied().collect()
}

/// The square at a place in board order.
pub(crate) fn square_at(sides: &[i64], index: usize) -> Point {
    let mut rest = index as i64;
    let mut square = sides.to_vec();
    for at in square.iter_mut().rev() {
        (rest, *at) = (rest / *at, rest % *at + 1);
    }
    square
}

pub(crate) fn joined(numbers: &[impl ToString], separator: &str) -> String {
    numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

/// To so many significant digits.
pub(crate) fn rounded(value: f64, digits: usize) -> String {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value).to_string()
}
