//! What the user says that the marks in a grid mean.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Free,
    Blocked,
    Start,
    Target,
    /// Of empty cells: those in wholly empty rows and columns at the edges are no part of the grid.
    Margin,
}

const ROLES: [(&str, Role); 6] = [
    ("free", Role::Free),
    ("unvisited", Role::Free),
    ("blocked", Role::Blocked),
    ("start", Role::Start),
    ("target", Role::Target),
    ("margin", Role::Margin),
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Legend {
    /// Each is a letter, a word or a number, with its value if it is a number.
    marks: Vec<(String, Option<f64>, Role)>,
    /// For the letters and numbers that are not named.
    other: Option<Role>,
}

impl FromStr for Legend {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let role = |name: &str| ROLES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known));
        let mut legend = Self::default();
        let text = text.replace(" = ", "=");
        for entry in text.split([',', ' ']).filter(|entry| !entry.is_empty()) {
            let forwards =
                entry.rsplit_once('=').and_then(|(mark, name)| Some((mark, role(name)?)));
            let backwards =
                || entry.split_once('=').and_then(|(name, mark)| Some((mark, role(name)?)));
            let (mark, &(_, role)) = forwards.or_else(backwards).filter(|(mark, _)| !mark.is_empty()).ok_or_else(|| {
                format!("can't read {entry:?}; write a mark, = and one of free, blocked, start and target, as in W=blocked")
            })?;
            if role == Role::Margin && mark != "empty" {
                return Err(format!("can't read {entry:?}; only empty cells make a margin"));
            }
            let earlier = match mark {
                "other" => legend.other.replace(role),
                "empty" => legend.add("", role),
                "space" => legend.add(" ", role),
                _ => legend.add(mark, role),
            };
            if earlier.is_some_and(|earlier| earlier != role) {
                return Err(format!("{mark:?} has two meanings"));
            }
        }
        Ok(legend)
    }
}

impl Legend {
    /// Names a mark, unless it has a meaning already, which is returned.
    pub(super) fn add(&mut self, mark: &str, role: Role) -> Option<Role> {
        let earlier = self.named(mark);
        self.marks.push((mark.into(), number(mark), role));
        earlier
    }

    /// A number is the same however it is written, and a word in any case. A letter's case counts.
    pub(super) fn named(&self, cell: &str) -> Option<Role> {
        let value = self.marks.first().and_then(|_| number(cell));
        let is_it = |(mark, number, _): &&(String, Option<f64>, Role)| {
            (value.is_some() && *number == value)
                || if cell.len() > 1 { mark.eq_ignore_ascii_case(cell) } else { mark == cell }
        };
        self.marks.iter().find(is_it).map(|&(.., role)| role)
    }

    /// What `other` makes of a cell. A word is left to be refused, since it may be a header's.
    pub(super) fn other(&self, cell: &str) -> Option<Role> {
        self.other.filter(|_| cell.chars().count() == 1 || number(cell).is_some())
    }

    pub(super) fn without_other(&self) -> Self {
        Self { other: None, ..self.clone() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.marks.is_empty() && self.other.is_none()
    }

    pub(super) fn names(&self, letter: char) -> bool {
        self.named(letter.encode_utf8(&mut [0; 4])).is_some()
    }
}

/// How `--legend` would name a cell, for advice.
pub(super) fn mark_for(cell: &str) -> &str {
    match cell {
        " " => "space",
        _ if cell.len() > 20 || cell.contains([' ', ',', '=']) || cell.contains("..") => "MARK",
        _ => cell,
    }
}

/// A cell's value as spreadsheets and NumPy write it. `010` is a run of marks, and no number.
pub(super) fn number(cell: &str) -> Option<f64> {
    match cell.as_bytes() {
        [b'0', b'0'..=b'9', ..] => None,
        _ if cell.eq_ignore_ascii_case("true") => Some(1.0),
        _ if cell.eq_ignore_ascii_case("false") => Some(0.0),
        _ if cell == "∞" => Some(f64::INFINITY),
        _ => cell.parse().or_else(|_| cell.replacen(',', ".", 1).parse()).ok(),
    }
}
