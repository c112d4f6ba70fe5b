//! A line as the numbers, chess squares and words in it, however they are parted or run together.

use knight_solver::notation::{chess_square, file_number, integer};

/// The last file with two letters. Off the board, `tour1` is more likely a word than a square.
pub(crate) const SHORT_FILES: i64 = 26 * 27;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Term<'a> {
    Number(i64),
    /// Rank and file.
    Square([i64; 2]),
    Word(&'a str),
}

impl<'a> Term<'a> {
    pub(crate) fn word(&self) -> Option<&'a str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    pub(crate) fn number(&self) -> Option<i64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

/// How many coordinates these terms give.
pub(crate) fn weight(terms: &[Term<'_>]) -> usize {
    let own = |term: &Term<'_>| match term {
        Term::Number(_) => 1,
        Term::Square(_) => 2,
        Term::Word(_) => 0,
    };
    terms.iter().map(own).sum()
}

/// How many files a board with these sides has.
pub(crate) fn files(sides: &[i64]) -> i64 {
    sides.get(1).copied().unwrap_or(i64::MAX)
}

pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> + Clone {
    let parts = |letter: char| match letter {
        ',' | ';' | ':' | '|' | '=' | '>' | '→' | '♘' | '♞' => true,
        '"' | '\'' | '“' | '”' | '‘' | '’' | '(' | ')' | '[' | ']' | '{' | '}' => true,
        _ => letter.is_whitespace() || letter.is_control(),
    };
    text.split(parts).filter(|token| !token.is_empty())
}

/// The terms of a line about a board with so many files. The `from` and `to` of a move are none.
pub(crate) fn terms(text: &str, files: i64) -> Vec<Term<'_>> {
    let mut terms = Vec::new();
    for token in tokens(text) {
        // A dash is a sign only at the start of a number.
        match integer(token).or_else(|| integer(token.strip_prefix('–')?)?.checked_neg()) {
            Some(number) => terms.push(Term::Number(number)),
            None => token.split(['-', '–', '—']).for_each(|part| push(part, files, &mut terms)),
        }
    }
    terms
}

fn push<'a>(part: &'a str, files: i64, terms: &mut Vec<Term<'a>>) {
    let before = terms.len();
    if push_run(part, files, terms).is_none() {
        terms.truncate(before);
        let is_filler = ["from", "to"].iter().any(|filler| part.eq_ignore_ascii_case(filler));
        terms.extend((!is_filler).then_some(Term::Word(part)));
    }
}

/// A number as in `#2`, or squares as in `c1g6` and `2.Nf3+`.
fn push_run(part: &str, files: i64, terms: &mut Vec<Term<'_>>) -> Option<()> {
    if let Some(number) = integer(part.strip_prefix('#').unwrap_or(part)) {
        terms.push(Term::Number(number));
        return Some(());
    }
    let mut rest = part.trim_end_matches(['+', '#', '!', '?', '.']);
    if let Some((step, squares)) = rest.split_once('.') {
        terms.push(Term::Number(step.parse().ok()?));
        rest = squares.trim_start_matches('.');
    }
    while !rest.is_empty() {
        let digits = rest.find(|letter: char| letter.is_ascii_digit())?;
        let len = rest[digits..].find(|letter: char| !letter.is_ascii_digit());
        let (square, after) = rest.split_at(len.map_or(rest.len(), |len| digits + len));
        let [rank, file] = chess_square(square)?;
        let file = without_piece_letter(file, files);
        (file <= files.max(SHORT_FILES)).then(|| terms.push(Term::Square([rank, file])))?;
        rest = after;
    }
    // Marks alone, such as `#` or `?`, are a word.
    (part.is_empty() || part.contains(|letter: char| letter.is_ascii_digit())).then_some(())
}

/// `Nf3`, `Nxf3` and the `xf3` of `g1xf3` are `f3`, unless the board has a file of that name.
pub(crate) fn without_piece_letter(file: i64, files: i64) -> i64 {
    if file <= files {
        return file;
    }
    let letters = file_letters(file);
    let shorter =
        ["n", "nx", "x"].iter().filter_map(|piece| file_number(letters.strip_prefix(piece)?));
    shorter.into_iter().find(|file| (1..=files).contains(file)).unwrap_or(file)
}

pub(crate) fn file_letters(mut file: i64) -> String {
    let mut letters = String::new();
    while file > 0 {
        letters.insert(0, char::from(b'a' + ((file - 1) % 26) as u8));
        file = (file - 1) / 26;
    }
    letters
}
