//! Numbers as words, and sentences that keep their squares as values.

use std::fmt;

/// A message whose squares are still values, so that each reader can write them its own way.
/// [`Display`](fmt::Display) writes them as in `(3, 2)`.
///
/// ```
/// use knight_solver::Board;
///
/// let error = Board::new(&[8, 8])?.with_blocked(&[[9, 2].into()]).unwrap_err();
/// assert!(error.sentence().squares().eq([[9, 2]]));
/// let text = error.sentence().written_with(|square| format!("r{}c{}", square[0], square[1]));
/// assert!(text.starts_with("blocked square r9c2 is off"));
/// # Ok::<(), knight_solver::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Words(String),
    Square(Vec<i64>),
}

/// Joins words, squares and other sentences.
macro_rules! sentence {
    ($($part:expr),+) => {
        $crate::text::Sentence::joining([$($part.into()),+])
    };
}
pub(crate) use sentence;

impl Sentence {
    /// The coordinates of the squares that it names, in order.
    pub fn squares(&self) -> impl Iterator<Item = &[i64]> {
        self.0.iter().filter_map(|part| match part {
            Part::Words(_) => None,
            Part::Square(square) => Some(&square[..]),
        })
    }

    /// The text, with each square as `write_square` has it.
    pub fn written_with(&self, mut write_square: impl FnMut(&[i64]) -> String) -> String {
        let write = |part: &Part| match part {
            Part::Words(words) => words.clone(),
            Part::Square(square) => write_square(square),
        };
        self.0.iter().map(write).collect()
    }

    pub(crate) fn square(coordinates: &[i64]) -> Self {
        Self(vec![Part::Square(coordinates.to_vec())])
    }

    pub(crate) fn joining(sentences: impl IntoIterator<Item = Self>) -> Self {
        Self(sentences.into_iter().flat_map(|sentence| sentence.0).collect())
    }

    pub(crate) fn parts(&self) -> &[Part] {
        &self.0
    }
}

impl From<String> for Sentence {
    fn from(words: String) -> Self {
        Self(vec![Part::Words(words)])
    }
}

impl From<&str> for Sentence {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written_with(bracketed))
    }
}

/// Coordinates as in `(3, 2)`.
pub(crate) fn bracketed(coordinates: &[i64]) -> String {
    format!("({})", joined(coordinates, ", "))
}

pub(crate) fn joined(numbers: &[i64], separator: &str) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(separator)
}

/// A whole number with its thousands set apart, for messages.
pub(crate) fn grouped(number: impl fmt::Display) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A count with its noun, as in "1 move" and "1,000 moves".
pub(crate) fn counted(number: impl fmt::Display, noun: &str) -> String {
    let number = grouped(number);
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// A size in bytes, as in "4.0 MiB".
pub(crate) fn byte_size(bytes: usize) -> impl fmt::Display {
    bytesize::ByteSize(bytes as u64)
}
