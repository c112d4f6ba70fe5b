//! Boards, squares and pieces as people type them, read but not yet checked.
//!
//! The `knight` binary shares these readers, since it prints back what was typed. They are no part
//! of the library's promise: use `str::parse`.

use super::named::piece_names;
use crate::error::{Error, Result};

/// A board's sides, rows first. The infinite board has none.
pub fn sides(text: &str) -> Result<Vec<i64>> {
    let lower = text.trim().to_lowercase();
    if ["inf", "infinite", "infinity", "∞"].contains(&lower.as_str()) {
        return Ok(Vec::new());
    }
    let sides: Option<Vec<_>> =
        lower.replace("by", "x").split(['x', '×', '*']).map(integer).collect();
    let sides = sides.ok_or_else(|| {
        let message = format!("can't read {text:?} as a board; write 8, 8x10, 8x8x8 or inf");
        Error::invalid("board", message)
    })?;
    Ok(if let [side] = sides[..] { vec![side, side] } else { sides })
}

/// A chess square's coordinates, or two or more numbers.
pub fn coordinates(text: &str) -> Result<Vec<i64>> {
    let listed = || numbers(text).filter(|numbers| numbers.len() >= 2);
    chess_square(text).map(Vec::from).or_else(listed).ok_or_else(|| {
        let text = text.trim();
        let message =
            format!("can't read {text:?} as a square; write e4, or row and column as in 4,5");
        Error::invalid("square", message)
    })
}

/// The parts of a piece, each kind in the order that they were written.
#[derive(Debug, Default)]
pub struct WrittenPiece {
    /// Those that are written as numbers, each with its weight.
    pub leaps: Vec<((u32, u32), u32)>,
    /// In their usual spelling, each with its weight.
    pub names: Vec<(&'static str, u32)>,
    /// Moves in one direction.
    pub moves: Vec<WrittenMove>,
}

/// A move in one direction.
#[derive(Debug)]
pub struct WrittenMove {
    /// One number an axis.
    pub offset: Vec<i32>,
    /// The squares that it passes over, packed.
    pub over: Vec<i32>,
    /// 1 unless it is written.
    pub weight: u32,
}

/// A sum of names, leaps and moves, as in `king + 2,3 * 4 + move 2,1 over 1,0`.
pub fn piece(text: &str) -> Result<WrittenPiece> {
    let letters = |name: &str| -> String {
        name.chars().filter(|letter| !letter.is_whitespace() && !"-_".contains(*letter)).collect()
    };
    let mut piece = WrittenPiece::default();
    for part in text.to_lowercase().split('+').map(str::trim) {
        let (part, weight) = weighted(part)?;
        let name = letters(part);
        if let Some(known) = piece_names().find(|known| letters(known) == name) {
            piece.names.push((known, weight));
        } else if let Some(text) = part.strip_prefix("move") {
            piece.moves.push(WrittenMove { weight, ..one_move(text)? });
        } else if let Some(&[a, b]) =
            numbers(part.strip_suffix("leaper").unwrap_or(part)).as_deref()
            && let (Ok(a), Ok(b)) = (a.unsigned_abs().try_into(), b.unsigned_abs().try_into())
        {
            piece.leaps.push(((a, b), weight));
        } else {
            let names: Vec<_> = piece_names().collect();
            let forms = format!("a leap such as 2,3 or one of {}", names.join(", "));
            let message = format!("can't read {part:?} as a piece; write {forms}");
            return Err(Error::invalid("piece", message));
        }
    }
    Ok(piece)
}

/// An offset, and perhaps the squares that it passes over: `2,-1`, or `(3, 2) over (1, 0) and (2, 1)`.
pub fn one_move(text: &str) -> Result<WrittenMove> {
    let unreadable = |cause: &str| {
        Error::invalid("piece", format!("can't read {:?} as one move; {cause}", text.trim()))
    };
    let legs = |list: &str| -> Result<Vec<i32>> {
        let numbers = numbers(list).filter(|numbers| numbers.len() >= 2);
        let legs = numbers.and_then(|all| all.into_iter().map(|leg| leg.try_into().ok()).collect());
        legs.ok_or_else(|| {
            unreadable("write its rows and columns as in 2,-1, or \"3,2 over 1,0 and 2,1\" if it can be blocked")
        })
    };
    let (text, weight) = weighted(text)?;
    let lower = text.to_lowercase();
    let Some((offset, over)) = lower.split_once("over") else {
        return Ok(WrittenMove { offset: legs(&lower)?, over: Vec::new(), weight });
    };
    let offset = legs(offset)?;
    let over = over.replace("and", ";").replace("over", ";");
    let squares =
        over.split([';', '(', ')', '[', ']']).map(|square| square.trim_matches([' ', ',']));
    let squares: Vec<_> =
        squares.filter(|square| !square.is_empty()).map(legs).collect::<Result<_>>()?;
    if squares.is_empty() || squares.iter().any(|square| square.len() != offset.len()) {
        let need = format!("after \"over\" come squares, and each needs {} numbers", offset.len());
        return Err(unreadable(&need));
    }
    Ok(WrittenMove { offset, over: squares.concat(), weight })
}

/// Splits off the weight of `knight*3`.
fn weighted(text: &str) -> Result<(&str, u32)> {
    let Some((rest, weight)) = text.split_once('*') else { return Ok((text, 1)) };
    let message =
        || format!("can't read the weight of {text:?}; write 1 to 255 last, as in knight*3");
    let weight = weight.trim().parse::<std::num::NonZero<u8>>();
    Ok((rest.trim(), weight.map_err(|_| Error::invalid("piece", message()))?.get().into()))
}

/// What follows a part of a piece that has this weight.
pub fn weight_text(weight: u32) -> String {
    if weight > 1 { format!("*{weight}") } else { String::new() }
}

/// Row (the rank) and column (the file).
pub fn chess_square(text: &str) -> Option<[i64; 2]> {
    let text = text.trim();
    let (letters, digits) = text.split_at(text.find(|letter: char| !letter.is_ascii_alphabetic())?);
    let digits = digits.trim_start();
    let is_rank = !letters.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    Some([digits.parse().ok().filter(|_| is_rank)?, file_number(letters)?])
}

/// `a` is 1, `z` is 26 and `aa` is 27.
pub fn file_number(letters: &str) -> Option<i64> {
    letters.bytes().try_fold(0_i64, |file, letter| {
        let letter =
            letter.is_ascii_alphabetic().then(|| letter.to_ascii_lowercase() - b'a' + 1)?;
        file.checked_mul(26)?.checked_add(letter.into())
    })
}

/// Whole numbers parted by commas or spaces, perhaps in brackets.
pub fn numbers(text: &str) -> Option<Vec<i64>> {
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
pub fn integer(text: &str) -> Option<i64> {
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::{
        Board, Error, Piece, Square,
        oracle::{any_piece, cases},
    };

    #[test]
    fn text_that_is_no_value_names_its_cause() {
        let cause = |error: Option<Error>| error.unwrap().to_string();
        assert!(cause("e".parse::<Square>().err()).contains("write e4"));
        assert!(cause("1,2,3,4,5,6,7,8,9".parse::<Square>().err()).contains("not 9"));
        assert!(cause("8y8".parse::<Board>().err()).contains("as a board"));
        assert!(cause("0x8".parse::<Board>().err()).contains("sides run from 1"));
        assert!(cause("infinite 9-D".parse::<Board>().err()).contains("not 9"));
        assert!(cause("rook".parse::<Piece>().err()).contains("one of knight, camel"));
        assert!(cause("0,0".parse::<Piece>().err()).contains("goes nowhere"));
        assert!(cause("move 0,0".parse::<Piece>().err()).contains("goes nowhere"));
        assert!(cause("move 2,1 over".parse::<Piece>().err()).contains("as one move"));
        assert!(cause("move 2,1 1,2".parse::<Piece>().err()).contains("as one move"));
        assert!(cause("move 2,1 over 1,0,0".parse::<Piece>().err()).contains("each needs 2"));
        assert!(
            cause("move 3,2 over 1,0,0 and 2,1,0".parse::<Piece>().err()).contains("each needs 2")
        );
        assert!(cause("move 2,1 + move 1,1,1".parse::<Piece>().err()).contains("first has 2"));
    }

    proptest! {
        #![proptest_config(cases(200))]

        #[test]
        fn what_is_displayed_parses_back(numbers in prop::collection::vec(-999..999_i64, 2..=8), puzzle in any_piece(4)) {
            let square = Square::new(&numbers).unwrap();
            prop_assert_eq!(square.to_string().parse(), Ok(square));
            let piece = puzzle.graph().piece().clone();
            prop_assert_eq!(piece.to_string().parse(), Ok(piece));
            let sides: Vec<_> = numbers.iter().map(|number| number.abs() + 1).collect();
            for board in [Board::new(&sides), Board::infinite(sides.len())].map(Result::unwrap) {
                let parsed: Board = board.to_string().parse().unwrap();
                prop_assert_eq!((parsed.sides(), parsed.dimensions()), (board.sides(), board.dimensions()));
            }
        }
    }
}
