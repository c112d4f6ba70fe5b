//! Boards, squares and pieces as people type them.

use knight_solver::proto;

use super::failure::{Failure, Result};

const NAMED_PIECES: &[(&str, &[(u32, u32)])] = &[
    ("knight", &[(1, 2)]),
    ("camel", &[(1, 3)]),
    ("giraffe", &[(1, 4)]),
    ("zebra", &[(2, 3)]),
    ("king", &[(0, 1), (1, 1)]),
    ("wazir", &[(0, 1)]),
    ("ferz", &[(1, 1)]),
    ("fers", &[(1, 1)]),
    ("dabbaba", &[(0, 2)]),
    ("alfil", &[(2, 2)]),
    ("threeleaper", &[(0, 3)]),
    ("tripper", &[(3, 3)]),
    ("stag", &[(2, 4)]),
    ("antelope", &[(3, 4)]),
    ("flamingo", &[(1, 6)]),
    ("gnu", &[(1, 2), (1, 3)]),
    ("wildebeest", &[(1, 2), (1, 3)]),
    ("bison", &[(1, 3), (2, 3)]),
    ("squirrel", &[(0, 2), (1, 2), (2, 2)]),
    ("fiveleaper", &[(0, 5), (3, 4)]),
];

/// A board's sides, rows first. The infinite board has none.
pub(super) type Sides = Vec<i64>;

pub(super) fn board(text: &str) -> Result<Sides> {
    let lower = text.trim().to_lowercase();
    if ["inf", "infinite", "infinity", "∞"].contains(&lower.as_str()) {
        return Ok(Vec::new());
    }
    let sides: Option<Sides> =
        lower.replace("by", "x").split(['x', '×', '*']).map(integer).collect();
    let unreadable = || {
        Failure::bad_input(format!("can't read {text:?} as a board; write 8, 8x10, 8x8x8 or inf"))
    };
    let sides = sides.ok_or_else(unreadable)?;
    Ok(if let [side] = sides[..] { vec![side, side] } else { sides })
}

pub(super) fn board_message(sides: &[i64]) -> proto::Board {
    match sides {
        [rows, cols, layers @ ..] => {
            proto::Board { rows: *rows, cols: *cols, layers: layers.to_vec(), ..Default::default() }
        }
        _ => proto::Board { infinite: true, ..Default::default() },
    }
}

pub(super) fn board_text(sides: &[i64]) -> String {
    if sides.is_empty() { "inf".into() } else { joined(sides, "x") }
}

pub(super) fn piece(text: &str) -> Result<proto::Piece> {
    let mut leaps = Vec::new();
    for part in text.to_lowercase().split('+') {
        let name: String =
            part.chars().filter(|letter| !letter.is_whitespace() && *letter != '-').collect();
        if let Some((_, named)) = NAMED_PIECES.iter().find(|(known, _)| *known == name) {
            leaps.extend(named.iter().map(|&(a, b)| proto::Leap { a, b }));
        } else if let Some(&[a, b]) = numbers(part).as_deref()
            && let (Ok(a), Ok(b)) = (a.unsigned_abs().try_into(), b.unsigned_abs().try_into())
        {
            leaps.push(proto::Leap { a, b });
        } else {
            let names: Vec<_> = NAMED_PIECES.iter().map(|(name, _)| *name).collect();
            let message = format!(
                "can't read {:?} as a piece; write a leap such as 2,3 or one of {}",
                part.trim(),
                names.join(", ")
            );
            return Err(Failure::bad_input(message));
        }
    }
    Ok(proto::Piece { leaps })
}

/// How squares are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Chess,
    /// Row, then column, counting from `first`.
    Numbers {
        first: i64,
    },
}

impl Style {
    /// How numbers count on this board. The infinite one has no first square to count from.
    pub(super) fn numbers(sides: &[i64], zero_based: bool) -> Self {
        Self::Numbers { first: i64::from(!zero_based || sides.is_empty()) }
    }

    /// Writes a square that counts from 1. What chess notation can't name is written in numbers.
    pub(super) fn write(self, square: &[i64]) -> String {
        match (self, square) {
            (Self::Chess, &[rank, file]) if rank > 0 && file > 0 => {
                format!("{}{rank}", file_letters(file))
            }
            (Self::Chess, _) => joined(square, ","),
            (Self::Numbers { first }, _) => joined(
                &square.iter().map(|at| at.saturating_add(first - 1)).collect::<Vec<_>>(),
                ",",
            ),
        }
    }
}

/// A square as it was typed.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct TypedSquare {
    pub(super) numbers: Vec<i64>,
    pub(super) is_chess: bool,
}

impl TypedSquare {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let chess =
            chess_square(text).map(|numbers| Self { numbers: numbers.to_vec(), is_chess: true });
        let listed = || numbers(text).filter(|numbers| numbers.len() >= 2);
        chess.or_else(|| listed().map(|numbers| Self { numbers, is_chess: false })).ok_or_else(
            || {
                Failure::bad_input(format!(
                    "can't read {:?} as a square; write e4, or row and column as in 4,5",
                    text.trim()
                ))
            },
        )
    }

    /// The coordinates counting from 1, whether or not they are on the board.
    pub(super) fn coordinates(mut self, numbers: Style) -> Vec<i64> {
        if !self.is_chess && numbers == (Style::Numbers { first: 0 }) {
            self.numbers.iter_mut().for_each(|at| *at = at.saturating_add(1));
        }
        self.numbers
    }

    /// The coordinates counting from 1. The error, unlike the server's, is in the user's notation.
    pub(super) fn on_board(self, role: &str, sides: &[i64], numbers: Style) -> Result<Vec<i64>> {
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
pub(super) fn square_message(square: &[i64]) -> proto::Square {
    proto::Square { row: square[0], col: square[1], layers: square[2..].to_vec() }
}

/// Row (the rank) and column (the file).
fn chess_square(text: &str) -> Option<[i64; 2]> {
    let text = text.trim();
    let (letters, digits) = text.split_at(text.find(|letter: char| !letter.is_ascii_alphabetic())?);
    let digits = digits.trim_start();
    let is_rank = !letters.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    Some([digits.parse().ok().filter(|_| is_rank)?, file_number(letters)?])
}

/// `a` is 1, `z` is 26 and `aa` is 27.
pub(super) fn file_number(letters: &str) -> Option<i64> {
    letters.bytes().try_fold(0_i64, |file, letter| {
        let letter =
            letter.is_ascii_alphabetic().then(|| letter.to_ascii_lowercase() - b'a' + 1)?;
        file.checked_mul(26)?.checked_add(letter.into())
    })
}

pub(super) fn file_letters(mut file: i64) -> String {
    let mut letters = String::new();
    while file > 0 {
        letters.insert(0, char::from(b'a' + ((file - 1) % 26) as u8));
        file = (file - 1) / 26;
    }
    letters
}

/// Whole numbers parted by commas or spaces, perhaps in brackets.
fn numbers(text: &str) -> Option<Vec<i64>> {
    let text = text.trim();
    let bracketed = [('(', ')'), ('[', ']')]
        .iter()
        .find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    match bracketed.unwrap_or(text) {
        list if list.contains(',') => list.split(',').map(integer).collect(),
        list => list.split_whitespace().map(integer).collect(),
    }
}

/// A whole number, perhaps as a spreadsheet writes it (`4.0`), or a power of ten (`1e9`, `10^9`).
pub(super) fn integer(text: &str) -> Option<i64> {
    let text = text.trim();
    if let Ok(number) = text.parse() {
        return Some(number);
    }
    let power = |exponent: &str| 10_i64.checked_pow(exponent.parse().ok()?);
    if let Some(magnitude) = text.strip_prefix('−') {
        return magnitude
            .parse::<i64>()
            .ok()
            .filter(|&magnitude| magnitude >= 0)
            .map(|magnitude| -magnitude);
    }
    if let Some(exponent) = text.strip_prefix("10^") {
        return power(exponent);
    }
    if let Some((digits, exponent)) = text.split_once(['e', 'E']) {
        // With a fraction it would be a spreadsheet's rounding of some other number.
        return digits.parse::<i64>().ok()?.checked_mul(power(exponent)?);
    }
    // Three zeros may be a thousand.
    let (whole, zeros) = text.split_once('.')?;
    whole.parse().ok().filter(|_| zeros.len() != 3 && zeros.bytes().all(|digit| digit == b'0'))
}

pub(super) fn joined(numbers: &[i64], separator: &str) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(separator)
}
