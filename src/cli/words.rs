//! A board and then squares, as words that were parted anywhere: `8x8 c1-g6`, or `7 2 2 6 7`.

use super::{
    failure::{Failure, Result},
    notation,
    notation::{Sides, TypedSquare},
    terms,
};

fn is_number(word: &str) -> bool {
    notation::integer(word).is_some()
}

/// The words in the first `most` tokens of a line, with a board such as `8 x 8` as one.
pub(crate) fn of_line(text: &str, most: usize) -> Vec<String> {
    notation::rejoined(&terms::tokens(text).take(most).map(String::from).collect::<Vec<_>>())
}

/// The board, and the words after it. Bare coordinates come in pairs, so an even run of numbers starts
/// with two sides, and an odd one with the side of a square board.
pub(crate) fn board(words: &[String]) -> Result<(Sides, &[String])> {
    let numbers = words.iter().take_while(|word| is_number(word)).count();
    let (board, rest) =
        words.split_at(words.len().min(if numbers % 2 == 0 && numbers > 0 { 2 } else { 1 }));
    Ok((notation::board(&board.join("x"))?, rest))
}

/// Up to `most` squares. `hint` follows the complaint about one more.
pub(crate) fn squares(
    words: &[String],
    sides: &[i64],
    most: usize,
    hint: &str,
) -> Result<Vec<TypedSquare>> {
    let mut squares = Vec::new();
    for run in words.chunk_by(|first, second| is_number(first) && is_number(second)) {
        let text = run.join(" ");
        let too_many =
            || Failure::bad_input(format!("{:?} is one argument too many{hint}", text.trim()));
        if squares.len() == most {
            return Err(too_many());
        }
        let dimensions = match sides.len() {
            0 => (run.len() / (most - squares.len())).max(2),
            dimensions => dimensions,
        };
        let several = || TypedSquare::parse_run(&text, sides, dimensions);
        match TypedSquare::parse(&text) {
            _ if run.len() > 1 => squares.extend(several()?),
            Ok(square) => squares.push(square),
            Err(_) if squares.is_empty() && !hint.is_empty() && notation::board(&text).is_ok() => {
                return Err(too_many());
            }
            Err(failure) => {
                squares.extend(several().ok().filter(|run| !run.is_empty()).ok_or(failure)?)
            }
        }
        if squares.len() > most {
            return Err(too_many());
        }
    }
    Ok(squares)
}
