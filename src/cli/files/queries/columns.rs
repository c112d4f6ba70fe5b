//! What the columns of a table of queries mean, which is also what the keys of JSON mean.

use std::sync::{Arc, LazyLock};

use foldhash::HashSet;

use super::query::{Given, Query, Setting};
use crate::cli::{
    failure::{Failure, Result},
    files::names::BLOCKED,
    notation,
    notation::{Sides, TypedSquare},
    terms,
};

/// A part of a query has one column, or two for its numbers.
struct Part {
    /// The names that the manual gives. Where a table has one of these, the others mean nothing.
    usual: [&'static str; 3],
    /// Other names for the whole. With `row` and `col`, or `y` and `x`, they also name its numbers.
    others: &'static str,
    /// Other names for its row and column.
    pairs: &'static str,
}

const BOARD: Part = Part {
    usual: ["board", "rows", "cols"],
    others: "size boardsize n",
    pairs: "height,width boardrows,boardcols boardheight,boardwidth n,m",
};
const START: Part = Part {
    usual: ["start", "start_row", "start_col"],
    others: "from source src origin startpos startsquare fromsquare",
    pairs: "sr,sc r1,c1 row1,col1 sy,sx ky,kx y1,x1 row,col",
};
const TARGET: Part = Part {
    usual: ["target", "target_row", "target_col"],
    others: "to end goal finish destination dest dst endpos targetpos targetsquare endsquare tosquare",
    pairs: "tr,tc er,ec r2,c2 row2,col2 ty,tx ey,ex gy,gx y2,x2",
};
/// The names of a column with a row's own map, which can't be used and must not be ignored.
const MAPS: [&str; 8] = ["map", "grid", "matrix", "maze", "costs", "terrain", "cells", "fen"];

/// Every name of a board or a square, as [`plain`] writes it.
static KNOWN: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let wholes = |part: &Part| part.usual.into_iter().chain(part.others.split(' ')).map(plain);
    [BOARD, START, TARGET]
        .iter()
        .flat_map(|part| wholes(part).chain(part.other_pairs().flatten()))
        .collect()
});

#[derive(Clone, Copy, Debug)]
enum Place {
    One(usize),
    Two([usize; 2]),
}

impl Place {
    fn columns(&self) -> &[usize] {
        match self {
            Self::One(place) => std::slice::from_ref(place),
            Self::Two(places) => places,
        }
    }
}

#[derive(Debug)]
pub(super) struct Columns {
    names: Vec<String>,
    /// Each of these is otherwise what the command line gave.
    board: Result<Place, Arc<Sides>>,
    target: Result<Place, TypedSquare>,
    /// Columns that may give a board, though the command line did.
    rival_board: Option<Place>,
    start: Place,
    piece: Option<usize>,
    blocked: Option<usize>,
    has_unnamed_axes: bool,
    /// The columns that are not used, each with whether anything in it would be the row's own map.
    ignored: Vec<(usize, bool)>,
}

/// `Start Row`, `startRow` and `start_row` are all `startrow`.
fn plain(name: &str) -> String {
    let letters: String = name.chars().filter(|letter| letter.is_alphanumeric()).collect();
    letters.to_lowercase().replace("column", "col").replace("position", "pos")
}

impl Part {
    fn other_pairs(&self) -> impl Iterator<Item = [String; 2]> {
        let axes = |whole: &str| {
            let axes = [["row", "col"], ["r", "c"], ["y", "x"]];
            let after = axes.map(|axes| axes.map(|axis| format!("{whole}{axis}")));
            after.into_iter().chain(axes.map(|axes| axes.map(|axis| format!("{axis}{whole}"))))
        };
        let pairs = self.pairs.split(' ').filter_map(|pair| pair.split_once(','));
        let made = [self.usual[0]].into_iter().chain(self.others.split(' ')).flat_map(axes);
        pairs.map(|(row, col)| [row.into(), col.into()]).chain(made)
    }

    fn usual_place(&self, names: &[String]) -> Result<Option<Place>> {
        let [whole, first, second] = self.usual;
        let missing = |name| Err(Failure::bad_input(format!("{name} is missing")));
        match (find(names, whole)?, find(names, first)?, find(names, second)?) {
            (None, None, None) => Ok(None),
            (Some(place), None, None) => Ok(Some(Place::One(place))),
            (None, Some(first), Some(second)) => Ok(Some(Place::Two([first, second]))),
            (Some(_), ..) => Err(Failure::bad_input(format!(
                "give either {whole}, or {first} and {second}, but not both"
            ))),
            (None, Some(_), None) => missing(second),
            (None, None, Some(_)) => missing(first),
        }
    }

    fn place(&self, names: &[String]) -> Result<Option<Place>> {
        if let Some(place) = self.usual_place(names)? {
            return Ok(Some(place));
        }
        let mut places = Vec::new();
        for [row, col] in self.other_pairs() {
            places.extend(
                find(names, &row)?.zip(find(names, &col)?).map(|both| Place::Two(both.into())),
            );
        }
        for whole in self.others.split(' ') {
            let place = find(names, whole)?
                .filter(|place| !places.iter().any(|other| other.columns().contains(place)));
            places.extend(place.map(Place::One));
        }
        if let [one, other, ..] = places[..] {
            let [one, other] = [one, other].map(|place| &names[place.columns()[0]]);
            let whole = self.usual[0];
            return Err(Failure::bad_input(format!(
                "either of the columns {one} and {other} may be the {whole}; name that one {whole}"
            )));
        }
        Ok(places.pop())
    }

    fn missing(&self, hint: &str) -> Failure {
        let [whole, first, second] = self.usual;
        Failure::bad_input(format!("{whole} is missing, or {first} and {second}{hint}"))
    }
}

fn find(names: &[String], wanted: &str) -> Result<Option<usize>> {
    let wanted_plain = plain(wanted);
    let mut places = (0..names.len()).filter(|&place| names[place] == wanted_plain);
    match (places.next(), places.next()) {
        (_, Some(_)) => Err(Failure::bad_input(format!("there are two columns named {wanted}"))),
        (place, None) => Ok(place),
    }
}

/// Whether a cell is a list of as many rows, of as many cells or letters, as the board has.
fn is_grid(cell: &str, sides: &[i64]) -> bool {
    cell.strip_prefix("[[").is_some_and(|rows| {
        let first = rows.split(']').next().unwrap_or_default();
        let cols = if first.contains([',', ' ']) {
            terms::tokens(first).count()
        } else {
            first.chars().count()
        };
        let rows = 1 + rows.matches('[').count();
        [[rows, cols], [cols, rows]].iter().any(|own| own.map(|side| side as i64) == sides)
    })
}

impl Columns {
    /// How many of these names are those of a board or a square.
    pub(super) fn known<'a>(names: impl Iterator<Item = &'a str>) -> usize {
        names.filter(|name| KNOWN.contains(&plain(name))).count()
    }

    /// Whether they include the manual's own, so that their row is a header for certain.
    pub(super) fn are_usual(names: &[String]) -> bool {
        let usual = [BOARD, START, TARGET].map(|part| part.usual.map(plain));
        names.iter().filter(|name| usual.as_flattened().contains(&plain(name))).count() > 1
    }

    /// Whether it has a start and then a target, and nothing else.
    pub(super) fn is_bare(&self) -> bool {
        matches!(
            (self.names.len(), self.start, &self.target),
            (2, Place::One(0), Ok(Place::One(1)))
        )
    }

    /// Whether a column of this name would change the answers.
    pub(super) fn matters(name: &str) -> bool {
        let name = plain(name);
        KNOWN.contains(&name)
            || BLOCKED.iter().chain(&MAPS).chain(&["piece"]).any(|&known| known == name)
    }

    pub(super) fn new(names: Vec<String>, given: &Given) -> Result<Self> {
        let plain_names: Vec<_> = names.iter().map(|name| plain(name)).collect();
        let own = |what: &str, flags: &str| {
            Err(Failure::bad_input(format!("the file names its own {what}; leave out {flags}")))
        };
        let board = match &given.board {
            None => {
                Ok(BOARD.place(&plain_names)?.ok_or_else(|| BOARD.missing("; or give --board"))?)
            }
            Some(_) if BOARD.usual_place(&plain_names)?.is_some() => {
                return own("boards", "--board and --map");
            }
            Some(sides) => Err(Arc::clone(sides)),
        };
        // An `n` may number the rows.
        let is_rival =
            |place: &Place| given.board.is_some() && plain_names[place.columns()[0]] != "n";
        let rival_board = BOARD.place(&plain_names).ok().flatten().filter(is_rival);
        let start = START.place(&plain_names)?.ok_or_else(|| START.missing(""))?;
        let target = match (TARGET.place(&plain_names)?, &given.target) {
            (place, None) => Ok(place.ok_or_else(|| TARGET.missing("; or give --to"))?),
            (None, Some(target)) => Err(target.clone()),
            (Some(_), Some(_)) => return own("targets", "--to"),
        };
        let piece = find(&plain_names, "piece")?;
        if piece.is_some() && given.has_piece {
            return own("pieces", "--piece and --move");
        }
        if find(&plain_names, "layers")?.is_some() {
            return Err(Failure::bad_input(
                "for more than two dimensions, use the columns board, start and target, as in 8x8x8",
            ));
        }
        let blocked =
            BLOCKED.iter().find_map(|name| find(&plain_names, name).transpose()).transpose()?;
        let second_name =
            |place: &Place| place.columns().get(1).map_or("", |&second| &plain_names[second]);
        let has_width = board.as_ref().is_ok_and(|place| second_name(place).contains("width"));
        let has_x = [start].iter().chain(&target).any(|place| second_name(place).contains('x'));
        let places = board.iter().chain([&start]).chain(&target).flat_map(Place::columns);
        let used: Vec<_> = places.chain(&piece).chain(&blocked).collect();
        // Beside --map, such a column may only name that.
        let is_map = |place: usize| {
            MAPS.contains(&&*plain_names[place]) && !(given.has_map && plain_names[place] == "map")
        };
        let ignored = (0..names.len())
            .filter(|place| !used.contains(&place))
            .map(|place| (place, is_map(place)))
            .collect();
        let has_unnamed_axes = has_x && !has_width;
        Ok(Self {
            names,
            board,
            target,
            rival_board,
            start,
            piece,
            blocked,
            has_unnamed_axes,
            ignored,
        })
    }

    pub(super) fn names(&self) -> &[String] {
        &self.names
    }

    pub(super) fn ignored(&self) -> impl Iterator<Item = &str> {
        self.ignored
            .iter()
            .filter(|(_, is_map)| !is_map)
            .map(|&(place, _)| &*self.names[place])
            .filter(|name| !name.is_empty())
    }

    pub(super) fn query(&self, fields: &[&str]) -> Result<Query> {
        if fields.iter().skip(self.names.len()).any(|field| !field.is_empty()) {
            let counts =
                format!("the row has {} fields, and the header {}", fields.len(), self.names.len());
            return Err(Failure::bad_input(format!(
                "{counts}; put quotes around a square such as \"4,5\""
            )));
        }
        let optional = |place: Option<usize>| {
            place.and_then(|place| fields.get(place)).map_or("", |field| field)
        };
        let field = |place: usize| match optional(Some(place)) {
            "" => Err(Failure::bad_input(format!("{} is empty", self.names[place]))),
            text => Ok(text),
        };
        let number = |place: usize| {
            let text = field(place)?;
            notation::cell_integer(text).ok_or_else(|| {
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
        let board = |place: Place| match place {
            Place::One(place) => notation::listed_board(field(place)?),
            Place::Two([rows, cols]) => Ok(vec![number(rows)?, number(cols)?]),
        };
        let sides = match &self.board {
            Ok(place) => Arc::new(board(*place)?),
            Err(given) => Arc::clone(given),
        };
        if self.rival_board.is_some_and(|place| board(place).is_ok_and(|own| own != *sides)) {
            return Err(Failure::bad_input(
                "the row names another board; leave out --board and --map",
            ));
        }
        let is_own_map = |&&(place, is_named): &&(usize, bool)| match optional(Some(place)) {
            "" => false,
            text => is_named || is_grid(text, &sides),
        };
        if let Some(&(place, _)) = self.ignored.iter().find(is_own_map) {
            let name = &self.names[place];
            return Err(Failure::bad_input(format!(
                "can't use the row's own {name}; save that as a file for --map, or remove the column"
            )));
        }
        let setting = Setting {
            sides,
            piece: optional(self.piece).into(),
            blocked: optional(self.blocked).into(),
            has_unnamed_axes: self.has_unnamed_axes,
        };
        let start = square(self.start)?;
        let target =
            self.target.as_ref().map_or_else(|given| Ok(given.clone()), |&place| square(place))?;
        Ok(Query { setting, ends: [start, target] })
    }
}
