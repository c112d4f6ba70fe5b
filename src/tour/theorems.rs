//! What is known about tours without a search.
//!
//! Closed tours of rectangles follow Schwenk's theorem, and those of boxes the theorems of DeMaio
//! and Mathew and of Erde, Golénia and Golénia. The tests confirm the small cases by exact search.

use num_bigint::BigUint;

use crate::{
    distance::Heuristic,
    model::{Blocked, Extent, Leaper, Square, TwoWayGraph},
    text::{Sentence, counted, grouped, sentence},
};

/// Row and column, counting from 0.
pub(super) type Place = [i64; 2];

/// A board without obstacles for the knight, with its sides of 1 set aside.
#[derive(Clone, Debug)]
pub(crate) enum KnightBoard {
    Rectangle(Rectangle),
    /// The axes of the three or more sides longer than 1, longest first.
    Box(Vec<usize>),
}

/// Two axes in order, and their sides. All other sides are 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rectangle {
    pub(super) axes: [usize; 2],
    pub(super) sides: [i64; 2],
}

impl Rectangle {
    pub(super) fn short_side_first(self) -> Self {
        let Self { axes: [a, b], sides: [m, n] } = self;
        if m <= n { self } else { Self { axes: [b, a], sides: [n, m] } }
    }

    /// A square's two coordinates, counting from 0.
    pub(super) fn place(&self, square: &Square) -> [i64; 2] {
        self.axes.map(|axis| square[axis] - 1)
    }
}

impl KnightBoard {
    pub(crate) fn new(graph: &TwoWayGraph) -> Option<Self> {
        if !graph.leaper().is_some_and(Leaper::is_knight) || graph.board().has_obstacles() {
            return None;
        }
        let sides = graph.extent().sides();
        let mut axes: Vec<_> = (0..sides.len()).collect();
        axes.sort_by_key(|&axis| -sides[axis]);
        if axes.get(2).is_some_and(|&axis| sides[axis] > 1) {
            axes.retain(|&axis| sides[axis] > 1);
            return Some(Self::Box(axes));
        }
        let axes = [axes[0].min(axes[1]), axes[0].max(axes[1])];
        Some(Self::Rectangle(Rectangle { axes, sides: axes.map(|axis| sides[axis]) }))
    }

    /// Whether the knight can reach every square from every other, on a board with room to move.
    pub(crate) fn is_connected(&self, board: &Extent) -> bool {
        let sides = board.sides();
        match self {
            Self::Rectangle(rectangle) => {
                matches!(rectangle.short_side_first().sides, [short, long] if short >= 3 && long >= 4)
            }
            Self::Box(axes) => sides[axes[0]] >= 4 && sides[axes[1]] >= 3,
        }
    }

    /// Why there is no tour, beyond the count of colours. On a rectangle with at most one end
    /// given, and for a closed tour of a box, there is a tour if neither objects.
    pub(super) fn objection(
        &self,
        board: &Extent,
        ends: [Option<Square>; 2],
        closed: bool,
    ) -> Option<Sentence> {
        let of_one_end = |which: usize| self.objection_at(board, ends[which], VERBS[which], closed);
        of_one_end(0).or_else(|| of_one_end(1)).or_else(|| match (self, ends) {
            (Self::Rectangle(rectangle), [Some(start), Some(end)])
                if board.squares() != Some(1) =>
            {
                Some(match snag(rectangle.sides, [start, end].map(|end| rectangle.place(&end)))? {
                    Snag::SameSquare => same_ends(start),
                    Snag::Corners(which) => sentence![
                        "two corners that are not ends must each use their move to ",
                        [start, end][which],
                        ", but an end has only one move"
                    ],
                    Snag::Shortcut => sentence![
                        "the moves that the squares at that end of the board must make join ",
                        start,
                        " to ",
                        end,
                        " without the rest"
                    ],
                })
            }
            _ => None,
        })
    }

    /// The same for a tour with one known end, which it is said to `verb` on.
    fn objection_at(
        &self,
        board: &Extent,
        start: Option<Square>,
        verb: &str,
        closed: bool,
    ) -> Option<Sentence> {
        let sides = board.sides();
        let rectangle = match self {
            Self::Rectangle(rectangle) => rectangle.short_side_first(),
            Self::Box(axes) if sides[axes[1]] == 2 => {
                return Some(sentence![
                    format!("on {board} the knight's long leg fits along one axis at most, "),
                    "so it can't reach every square"
                ]);
            }
            Self::Box(axes) if sides[axes[0]] == 3 => {
                return Some(format!("on {board} a square in the middle has no move").into());
            }
            Self::Box(_) => return None,
        };
        let start = start.map(|start| (start, rectangle.place(&start)));
        Some(match (rectangle.sides, closed, start) {
            ([1, 1], false, _) => return None,
            ([1, 1], true, _) => TOO_FEW.into(),
            ([1, _] | [2, 2], ..) => format!("the knight has no move on {board}").into(),
            ([2, _], ..) => sentence![
                format!("on {board} every move goes two squares along, "),
                "so the knight can't reach every square"
            ],
            ([3, 3], ..) => format!("the centre of {board} has no move").into(),
            ([4, _] | [3, 4], true, _) => sentence![
                format!("{board} has no closed tour: {OUTER_LINES}, "),
                format!("so a closed tour {WOULD_ALTERNATE}")
            ],
            ([3, 6 | 8], true, _) => sentence![
                format!("{board} has no closed tour, by Schwenk's theorem; "),
                "a search of all routes confirms it"
            ],
            ([3, 5 | 6] | [4, 4], ..) => {
                format!("{board} has no tour, as a search of all routes shows").into()
            }
            ([4, _], false, Some((start, [1 | 2, _])))
            | ([3, 4], false, Some((start, [_, 1 | 2]))) => sentence![
                format!("a tour of {board} must {verb} on an outer line, not on "),
                start,
                format!(": {OUTER_LINES}, so a tour with an end on an inner one {WOULD_ALTERNATE}")
            ],
            ([3, 7], false, Some((start, [1, 3]))) | ([3, 8], false, Some((start, [1, 2 | 5]))) => {
                sentence![
                    format!("no tour of {board} {verb}s on "),
                    start,
                    ", as a search of all routes shows"
                ]
            }
            _ => return None,
        })
    }
}

/// What keeps the knight from touring a rectangle between two squares, whatever their colours.
pub(super) enum Snag {
    SameSquare,
    /// This end is a move from two corners, which have just two moves each.
    Corners(usize),
    /// On three rows, the squares of the first two columns have so few moves that they join the ends.
    Shortcut,
}

/// Both sides are at least 3, and one is at least 4.
pub(super) fn snag(sides: [i64; 2], ends: [Place; 2]) -> Option<Snag> {
    let [last_row, last_col] = sides.map(|side| side - 1);
    let corners = [[0, 0], [0, last_col], [last_row, 0], [last_row, last_col]];
    let is_overused = |end: &Place| {
        let needs_it = |corner: &&Place| {
            !ends.contains(corner) && ((corner[0] - end[0]) * (corner[1] - end[1])).abs() == 2
        };
        corners.iter().filter(needs_it).count() >= 2
    };
    // From (0, 2), either (1, 0) leads to (2, 2), or all of (1, 0), (2, 2), (0, 1), (2, 0), (1, 2),
    // (0, 0) and (2, 1) lead to (1, 3).
    let is_cut_short = |across: usize, edge: i64| {
        let is_near = |end: &Place| {
            matches!([end[across], (end[1 - across] - edge).abs()], [0 | 2, 2] | [1, 3])
        };
        sides[across] == 3 && ends.iter().all(is_near)
    };
    if ends[0] == ends[1] {
        Some(Snag::SameSquare)
    } else if let Some(which) = ends.iter().position(is_overused) {
        Some(Snag::Corners(which))
    } else {
        let edges = [(0, 0), (0, last_col), (1, 0), (1, last_row)];
        edges.into_iter().any(|(across, edge)| is_cut_short(across, edge)).then_some(Snag::Shortcut)
    }
}

pub(super) fn same_ends(square: Square) -> Sentence {
    sentence!["a tour visits ", square, " only once, so it can't both start and end there"]
}

const VERBS: [&str; 2] = ["start", "end"];
pub(super) const TOO_FEW: &str = "a closed tour needs at least three squares";
const OUTER_LINES: &str =
    "across its side of 4, the two outer lines lead only to the two inner ones";
const WOULD_ALTERNATE: &str =
    "would alternate between the two, and then visit outer squares of one colour only";

/// The sizes of two sets of squares that every move alternates between.
pub(super) struct ColourCounts {
    pub(super) subject: String,
    pub(super) noun: &'static str,
    pub(super) counts: [BigUint; 2],
}

impl ColourCounts {
    /// Each end comes with the number of its set.
    pub(super) fn objection(
        &self,
        ends: [Option<(Square, usize)>; 2],
        closed: bool,
    ) -> Option<Sentence> {
        let Self { subject, noun, counts } = self;
        let fewer = usize::from(counts[1] < counts[0]);
        let many = &counts[1 - fewer];
        let few = &counts[fewer];
        let rule = match ends {
            [Some((start, one)), Some((end, other))] if many == few && one == other => sentence![
                format!("a tour must end on the other {noun} than it starts on, which "),
                start,
                " and ",
                end,
                " don't allow"
            ],
            _ if many == few => return None,
            _ if closed => "a closed tour needs as many of each".into(),
            _ if *many > few + 1_u8 => {
                "a tour alternates, so it can have only one more of either".into()
            }
            _ => {
                let mut ends = VERBS.into_iter().zip(ends);
                let (verb, (end, _)) =
                    ends.find_map(|(verb, end)| Some((verb, end.filter(|end| end.1 == fewer)?)))?;
                sentence![
                    format!("a tour must {verb} on the commoner {noun}, which "),
                    end,
                    " is not"
                ]
            }
        };
        let counts =
            format!("{} of one {noun} and {} of the other", counted(many, "square"), grouped(few));
        Some(sentence![format!("{subject} has {counts}, and "), rule])
    }
}

/// Why the whole of a board, of any size, has no tour, by arithmetic alone.
pub(super) fn objection(
    graph: &TwoWayGraph,
    ends: [Option<Square>; 2],
    closed: bool,
) -> Option<Sentence> {
    let board = graph.board();
    let sides = graph.extent().sides();
    let corner = graph.extent().first_square();
    let heuristic = Heuristic::new(graph);
    let beside = (0..sides.len()).map(|axis| corner.with(axis, 2));
    let beyond_reach = beside
        .filter(|square| board.is_free(square))
        .find(|square| heuristic.bound(&corner, square).is_none());
    if let Some(lost) = beyond_reach.filter(|_| board.is_free(&corner)) {
        return Some(cut_off(graph, &corner, &lost));
    }
    if !graph.stride().alternates_colours
        || board.blocked().is_some_and(Blocked::are_dense)
        || board.squares() == Some(1)
    {
        return None;
    }
    let set = |square: &Square| usize::from(square.is_even() != corner.is_even());
    let squares = graph.extent().all_squares();
    let mut counts = [(&squares + 1_u8) / 2_u8, squares / 2_u8];
    let mut subject = board.to_string();
    if let Some(blocked) = board.blocked() {
        blocked.squares().for_each(|square| counts[set(&square)] -= 1_u8);
        subject += " without its blocked squares";
    }
    ColourCounts { subject, noun: "colour", counts }
        .objection(ends.map(|end| end.map(|end| (end, set(&end)))), closed)
}

pub(super) fn cut_off(graph: &TwoWayGraph, from: &Square, lost: &Square) -> Sentence {
    let cause = if graph.stride().keeps_colour && from.is_even() != lost.is_even() {
        "keeps to one colour, so it "
    } else {
        ""
    };
    sentence![format!("the {} {cause}can't get from ", graph.piece().noun()), *from, " to ", *lost]
}
