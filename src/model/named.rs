//! The pieces that have names.

pub(super) const LEAPERS: &[(&str, &[(u32, u32)])] = &[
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

/// A named piece that is more than its leaps.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    pub(super) name: &'static str,
    /// Rows and columns of each move, and then of each square that it passes over.
    pub(super) moves: &'static [&'static [[i64; 2]]],
    /// Whether they are made along every pair of axes, with every sign.
    pub(super) is_turned: bool,
}

pub(super) const PATTERNS: &[Pattern] = &[
    Pattern { name: "xiangqi-horse", moves: &[&[[2, 1], [1, 0]]], is_turned: true },
    Pattern { name: "janggi-elephant", moves: &[&[[3, 2], [1, 0], [2, 1]]], is_turned: true },
    Pattern { name: "shogi-knight", moves: &[&[[2, -1]], &[[2, 1]]], is_turned: false },
];

pub(crate) fn piece_names() -> impl Iterator<Item = &'static str> {
    LEAPERS.iter().map(|(name, _)| *name).chain(PATTERNS.iter().map(|pattern| pattern.name))
}
