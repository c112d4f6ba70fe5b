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
pub(crate) type Sides = Vec<i64>;
/// A square's coordinates, counting from 1.
pub(crate) type Point = Vec<i64>;

/// Joins the arguments that the shell split, as in `8 x 8 1, 1`.
pub(crate) fn rejoined(arguments: &[String]) -> Vec<String> {
    let is_times = |word: &str| ["x", "×", "*", "by"].contains(&word.to_lowercase().as_str());
    let (mut words, mut goes_on) = (Vec::<String>::new(), false);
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

pub(crate) fn board(text: &str) -> Result<Sides> {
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

pub(crate) fn piece_text(piece: &proto::Piece) -> String {
    let leaps: Vec<_> = piece.leaps.iter().map(|leap| (leap.a, leap.b)).collect();
    match NAMED_PIECES.iter().find(|(_, named)| *named == leaps) {
        Some((name, _)) => (*name).into(),
        None => leaps.iter().map(|(a, b)| format!("{a},{b}")).collect::<Vec<_>>().join("+"),
    }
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

    /// Rewrites the squares in one of the server's messages, which are like `(3, 2)`.
    pub(crate) fn translate(self, message: &str) -> String {
        let mut parts = message.split('(');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            // Leaps are written the same way.
            let is_leap = |rest: &str| {
                text.ends_with("leap ") || rest.starts_with(" leaper") || rest.starts_with(" +")
            };
            let square = part.split_once(')').and_then(|(inside, rest)| {
                Some((numbers(inside).filter(|square| square.len() >= 2 && !is_leap(rest))?, rest))
            });
            text += &match (square, self) {
                (Some((square, rest)), Self::Chess) => self.write(&square) + rest,
                (Some((square, rest)), _) => {
                    format!("({}){rest}", joined(&self.shifted(&square), ", "))
                }
                (None, _) => format!("({part}"),
            };
        }
        if self == (Self::Numbers { first: 0 }) {
            text.replace("count from 1", "count from 0")
        } else {
            text
        }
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

    /// Squares that run on, as in `b1-d5` or `1 1 4 5`, with `dimensions` numbers to each.
    pub(crate) fn parse_run(text: &str, dimensions: usize) -> Result<Vec<Self>> {
        let (mut squares, mut numbers) = (Vec::new(), Vec::new());
        for token in tokens(text) {
            // A dash is a sign only at the start of a number.
            let parts = if integer(token).is_some() {
                vec![token]
            } else {
                token.split(['-', '–']).collect()
            };
            for part in parts.into_iter().filter(|part| !part.is_empty()) {
                match (chess_square(part), integer(part)) {
                    (Some(square), _) if numbers.is_empty() => {
                        squares.push(Self { numbers: square.into(), is_chess: true })
                    }
                    (_, Some(number)) => numbers.push(number),
                    _ => {
                        return Err(Failure::bad_input(format!(
                            "can't read {part:?} as a square or a coordinate"
                        )));
                    }
                }
                if numbers.len() == dimensions {
                    squares.push(Self { numbers: std::mem::take(&mut numbers), is_chess: false });
                }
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
    pub(crate) fn on_board(self, role: &str, sides: &[i64], numbers: Style) -> Result<Vec<i64>> {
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
    let (mut rest, mut square) = (index as i64, sides.to_vec());
    for at in square.iter_mut().rev() {
        (rest, *at) = (rest / *at, rest % *at + 1);
    }
    square
}

/// The words of a line, whatever parts them.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || ",;:|\"'()[]>→".contains(letter))
        .filter(|word| !word.is_empty())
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
pub(crate) fn file_number(letters: &str) -> Option<i64> {
    letters.bytes().try_fold(0_i64, |file, letter| {
        let letter =
            letter.is_ascii_alphabetic().then(|| letter.to_ascii_lowercase() - b'a' + 1)?;
        file.checked_mul(26)?.checked_add(letter.into())
    })
}

pub(crate) fn file_letters(mut file: i64) -> String {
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
pub(crate) fn integer(text: &str) -> Option<i64> {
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
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if fraction.is_empty() {
            return whole.parse::<i64>().ok()?.checked_mul(power(exponent)?);
        }
        // A fraction too short to give every digit may be a spreadsheet's rounding.
        let (digits, rest) = fraction.split_at_checked(exponent.parse().ok()?)?;
        return format!("{whole}{digits}")
            .parse()
            .ok()
            .filter(|_| rest.bytes().all(|digit| digit == b'0'));
    }
    // Three zeros may be a thousand.
    let (whole, zeros) = text.split_once('.')?;
    whole.parse().ok().filter(|_| zeros.len() != 3 && zeros.bytes().all(|digit| digit == b'0'))
}

pub(crate) fn joined(numbers: &[i64], separator: &str) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(separator)
}
