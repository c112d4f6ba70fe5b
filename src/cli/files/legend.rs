//! What the marks in a map mean.

use std::str::FromStr;

use super::text::cells;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Free,
    Blocked,
    Start,
    Target,
    /// Of empty cells: those in wholly empty rows and columns at the edges are no part of the map.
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

/// The marks that the user named. Each is a letter, or a word that fills a cell.
#[derive(Clone, Debug, Default)]
pub(crate) struct Legend(Vec<(String, Role)>);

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
            let mark = match mark {
                "empty" => "",
                "space" => " ",
                _ => mark,
            };
            if legend.named(mark).is_some_and(|other| other != role) {
                return Err(format!("{mark:?} has two meanings"));
            }
            if role == Role::Margin && !mark.is_empty() {
                return Err(format!("can't read {entry:?}; only empty cells make a margin"));
            }
            legend.0.push((mark.into(), role));
        }
        Ok(legend)
    }
}

impl Legend {
    pub(super) fn named(&self, mark: &str) -> Option<Role> {
        self.0.iter().find(|(named, _)| named == mark).map(|&(_, role)| role)
    }

    pub(super) fn named_letter(&self, letter: char) -> Option<Role> {
        self.named(letter.encode_utf8(&mut [0; 4]))
    }

    /// Whether a mark is one that would otherwise part cells, such as a space.
    pub(super) fn names_a_separator(&self) -> bool {
        self.0.iter().any(|(mark, _)| mark.parse().is_ok_and(cells::is_separator))
    }

    /// A letter's meaning in a map.
    pub(super) fn role(&self, letter: char) -> Option<Role> {
        let usual = |letter: char| match letter.to_ascii_uppercase() {
            '.' | '·' | '0' => Some(Role::Free),
            '#' | '*' | 'X' | '1' => Some(Role::Blocked),
            'S' | 'K' => Some(Role::Start),
            'T' | 'E' | 'G' => Some(Role::Target),
            _ => None,
        };
        // Where 1 is said to be free, 0 can't be taken to be free too.
        let partner = [('0', '1'), ('1', '0'), ('.', '#'), ('#', '.')]
            .into_iter()
            .find(|&(own, _)| own == letter);
        let is_taken =
            partner.is_some_and(|(_, partner)| self.named_letter(partner) == usual(letter));
        self.named_letter(letter).or(usual(letter).filter(|_| !is_taken))
    }
}
