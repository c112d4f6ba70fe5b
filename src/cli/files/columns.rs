//! What the columns of a table of queries mean, which is also what the keys of JSON Lines mean.

use std::sync::Arc;

use super::query::{Query, Setting};
use crate::cli::{
    failure::{Failure, Result},
    notation,
    notation::{Sides, TypedSquare},
};

/// Each part of a query has one column, or two for its numbers.
const PARTS: [[&str; 3]; 3] = [
    ["board", "rows", "cols"],
    ["start", "start_row", "start_col"],
    ["target", "target_row", "target_col"],
];

#[derive(Clone, Copy, Debug)]
enum Place {
    One(usize),
    Two([usize; 2]),
}

#[derive(Debug)]
pub(super) struct Columns {
    names: Vec<String>,
    /// Or the board that the command line gave.
    board: Result<Place, Arc<Sides>>,
    ends: [Place; 2],
    piece: Option<usize>,
    blocked: Option<usize>,
}

/// `Start Row`, `startRow` and `start_row` are all `startrow`.
fn plain(name: &str) -> String {
    let letters: String = name.chars().filter(|letter| letter.is_alphanumeric()).collect();
    letters.to_lowercase().replace("column", "col")
}

impl Columns {
    /// How many of these names are those of known columns.
    pub(super) fn known(names: &[String]) -> usize {
        names
            .iter()
            .filter(|name| PARTS.as_flattened().iter().any(|known| plain(known) == plain(name)))
            .count()
    }

    pub(super) fn new(
        names: Vec<String>,
        given_board: Option<&Arc<Sides>>,
        has_piece_flag: bool,
    ) -> Result<Self> {
        let plain_names: Vec<_> = names.iter().map(|name| plain(name)).collect();
        let find = |wanted: &str| {
            let wanted_plain = plain(wanted);
            let mut places = (0..names.len()).filter(|&place| plain_names[place] == wanted_plain);
            match (places.next(), places.next()) {
                (_, Some(_)) => {
                    Err(Failure::bad_input(format!("there are two columns named {wanted}")))
                }
                (place, None) => Ok(place),
            }
        };
        let part =
            |[whole, first, second]: [&str; 3]| match (find(whole)?, find(first)?, find(second)?) {
                (None, None, None) => Ok(None),
                (Some(place), None, None) => Ok(Some(Place::One(place))),
                (None, Some(first), Some(second)) => Ok(Some(Place::Two([first, second]))),
                (Some(_), ..) => Err(Failure::bad_input(format!(
                    "give either {whole}, or {first} and {second}, but not both"
                ))),
                (None, found, _) => Err(Failure::bad_input(format!(
                    "{} is missing",
                    if found.is_some() { second } else { first }
                ))),
            };
        let missing = |[whole, first, second]: [&str; 3], hint| {
            Failure::bad_input(format!("{whole} is missing, or {first} and {second}{hint}"))
        };
        let board = match (part(PARTS[0])?, given_board) {
            (Some(place), None) => Ok(place),
            (None, Some(sides)) => Err(Arc::clone(sides)),
            (None, None) => return Err(missing(PARTS[0], "; or give --board")),
            (Some(_), Some(_)) => {
                return Err(Failure::bad_input(
                    "the file names its own boards; leave out --board and --map",
                ));
            }
        };
        let ends = [
            part(PARTS[1])?.ok_or_else(|| missing(PARTS[1], ""))?,
            part(PARTS[2])?.ok_or_else(|| missing(PARTS[2], ""))?,
        ];
        let piece = find("piece")?;
        let blocked = find("blocked")?;
        if piece.is_some() && has_piece_flag {
            return Err(Failure::bad_input(
                "the file names its own pieces; leave out --piece and --move",
            ));
        }
        if find("layers")?.is_some() {
            return Err(Failure::bad_input(
                "for more than two dimensions, use the columns board, start and target, as in 8x8x8",
            ));
        }
        Ok(Self { names, board, ends, piece, blocked })
    }

    pub(super) fn names(&self) -> &[String] {
        &self.names
    }

    pub(super) fn query(&self, fields: &[String]) -> Result<Query> {
        if fields.iter().skip(self.names.len()).any(|field| !field.is_empty()) {
            let counts =
                format!("the row has {} fields, and the header {}", fields.len(), self.names.len());
            return Err(Failure::bad_input(format!(
                "{counts}; put quotes around a square such as \"4,5\""
            )));
        }
        let optional = |place: Option<usize>| {
            place.and_then(|place| fields.get(place)).map_or("", String::as_str)
        };
        let field = |place: usize| match optional(Some(place)) {
            "" => Err(Failure::bad_input(format!("{} is empty", self.names[place]))),
            text => Ok(text),
        };
        let number = |place: usize| {
            let text = field(place)?;
            // Some spreadsheets write 4.0 as 4,0.
            let number =
                notation::integer(text).or_else(|| notation::integer(&text.replacen(',', ".", 1)));
            number.ok_or_else(|| {
                Failure::bad_input(format!(
                    "{} is {text:?}; write a whole number in plain digits",
                    self.names[place]
                ))
            })
        };
        let square = |place: Place| match place {
            Place::One(place) => TypedSquare::parse(field(place)?),
            Place::Two([row, col]) => {
                Ok(TypedSquare { numbers: vec![number(row)?, number(col)?], is_chess: false })
            }
        };
        let sides = match &self.board {
            Ok(Place::One(place)) => Arc::new(notation::board(field(*place)?)?),
            Ok(Place::Two([rows, cols])) => Arc::new(vec![number(*rows)?, number(*cols)?]),
            Err(given) => Arc::clone(given),
        };
        let setting = Setting {
            sides,
            piece: optional(self.piece).into(),
            blocked: optional(self.blocked).into(),
        };
        Ok(Query { setting, ends: [square(self.ends[0])?, square(self.ends[1])?] })
    }
}
