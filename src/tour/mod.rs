//! Tours: one method a file, and the choice between them.

mod assembly;
mod blocks;
mod checker;
mod diamonds;
mod effort;
mod exact;
mod problem;
mod route;
mod search;
#[cfg(test)]
mod tests;
mod theorems;
mod tiled;
mod vandermonde;
mod warnsdorff;

use std::sync::Arc;

pub use self::{
    checker::{TourCheck, TourChecker},
    route::Tour,
};
use self::{
    effort::{Attempt, Stop},
    route::Route,
    theorems::KnightBoard,
    tiled::TiledTour,
};
use crate::{
    budget::Budget,
    error::{Error, Result},
    graph::Graph,
    limits::{MAX_LISTED_TOUR_SQUARES, MAX_TOUR_SQUARES},
    memory::Held,
    square::Square,
};

/// A way to find a tour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TourMethod {
    /// Always move to the square with the fewest onward moves, and repair dead ends.
    Warnsdorff,
    /// Walk the four 16-square networks of 8 x 8, one after another.
    SquaresAndDiamonds,
    /// Cover the board with small circuits and join them into one.
    Vandermonde,
    /// Tile an empty board with the knight's tours of small blocks.
    DivideAndConquer,
    /// Exhaustive search with edge forcing, which can also prove that there is no tour.
    ExactSearch,
}

impl TourMethod {
    fn name(self) -> &'static str {
        match self {
            Self::Warnsdorff => "Warnsdorff's rule",
            Self::SquaresAndDiamonds => "squares and diamonds",
            Self::Vandermonde => "Vandermonde's method",
            Self::DivideAndConquer => "divide and conquer",
            Self::ExactSearch => "exact search",
        }
    }
}

/// What tour is wanted. The default is any tour of all free squares.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TourOptions {
    /// Where it starts. `None` for any square from which a tour starts.
    pub start: Option<Square>,
    /// The last square must be a move away from the first.
    pub closed: bool,
    /// Tour only what the piece can reach from the start or, without one, from the first free square.
    pub reachable_only: bool,
    /// `None` lets the solver choose, and try others where one gives up.
    pub method: Option<TourMethod>,
}

/// A tour, or the reason why there is none to show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum TourVerdict {
    /// Here is one.
    Found(Tour),
    /// There is none, by this argument.
    Impossible(String),
    /// These methods gave up; a tour may still exist.
    Undecided(String),
}

/// How a query will be answered, as far as arithmetic can tell.
pub(crate) enum TourPlan {
    Impossible(String),
    Construct(KnightBoard),
    Search(Vec<TourMethod>),
}

pub(crate) fn plan(graph: &Graph, options: &TourOptions) -> Result<TourPlan> {
    let (board, TourOptions { start, closed, method, .. }) = (graph.board(), *options);
    let sides = board.finite_sides("a tour")?;
    start.map(|start| board.check_start(&start)).transpose()?;
    let knight_board = KnightBoard::new(graph);
    let is_connected = knight_board.as_ref().is_some_and(|known| known.is_connected(board));
    let is_odd = sides.iter().all(|side| side % 2 == 1);
    let can_construct =
        is_connected && !(is_odd && matches!(knight_board, Some(KnightBoard::Box(_))));
    let misfit = |method: TourMethod, needs| {
        Err(Error::invalid(
            "method",
            format!("{} works only for the knight on {needs}", method.name()),
        ))
    };
    match method {
        Some(method @ TourMethod::SquaresAndDiamonds)
            if knight_board.is_none() || sides != [8, 8] =>
        {
            return misfit(method, "an empty 8 x 8 board");
        }
        Some(method @ TourMethod::DivideAndConquer) if knight_board.is_none() => {
            return misfit(method, "an empty board");
        }
        _ => {}
    }

    if is_connected || !options.reachable_only {
        let by_theorem = || knight_board.as_ref()?.objection(board, start.as_ref(), closed);
        let by_counting = || theorems::objection(graph, start.as_ref(), closed);
        let objection = if is_connected {
            by_counting().or_else(by_theorem)
        } else {
            by_theorem().or_else(by_counting)
        };
        if let Some(reason) = objection {
            return Ok(TourPlan::Impossible(reason));
        }
    }
    let (plan, limit, purpose) = match (method, knight_board) {
        (None | Some(TourMethod::DivideAndConquer), Some(known)) if can_construct => match known {
            KnightBoard::Rectangle(rectangle) if rectangle.short_side_first().sides[0] >= 5 => {
                (TourPlan::Construct(known), MAX_TOUR_SQUARES, "a tour")
            }
            _ => (
                TourPlan::Construct(known),
                MAX_LISTED_TOUR_SQUARES,
                "a tour of a box or a narrow board",
            ),
        },
        (Some(method @ TourMethod::DivideAndConquer), _) if board.squares() != Some(1) => {
            return misfit(method, "a rectangle of at least 3 x 4, or a box with a closed tour");
        }
        _ => (
            TourPlan::Search(method.map_or(search::IN_TURN.into(), |method| vec![method])),
            MAX_LISTED_TOUR_SQUARES,
            "a tour found by search",
        ),
    };
    board.squares_up_to(limit, purpose)?;
    Ok(plan)
}

pub(crate) fn find(
    graph: &Graph,
    options: &TourOptions,
    plan: TourPlan,
    budget: &Budget,
) -> Result<TourVerdict> {
    let (attempt, tried) = match plan {
        TourPlan::Impossible(reason) => return Ok(TourVerdict::Impossible(reason)),
        TourPlan::Construct(known) => (
            Ok((TourMethod::DivideAndConquer, construct(graph, options, known, budget)?)),
            Vec::new(),
        ),
        TourPlan::Search(methods) => (by_search(graph, options, &methods, budget), methods),
    };
    match attempt {
        Ok((method, route)) => {
            Ok(TourVerdict::Found(Tour { board: graph.board().clone(), method, route }))
        }
        Err(Stop::Proved(reason)) => Ok(TourVerdict::Impossible(reason)),
        Err(Stop::GaveUp) => {
            let names: Vec<_> = tried.iter().map(|method| method.name()).collect();
            Ok(TourVerdict::Undecided(format!(
                "gave up after trying {}; a tour may still exist",
                names.join(", then ")
            )))
        }
        Err(Stop::Failed(error)) => Err(error),
    }
}

fn construct(
    graph: &Graph,
    options: &TourOptions,
    known: KnightBoard,
    budget: &Budget,
) -> Result<Route> {
    let start = options.start.unwrap_or_else(|| graph.board().square_at(0));
    let indices = match known {
        KnightBoard::Box(axes) => assembly::closed_box(graph, &axes, budget)?,
        KnightBoard::Rectangle(rectangle) => match rectangle.short_side_first() {
            narrow if narrow.sides[0] < 5 => {
                let has_closed =
                    narrow.sides[0] == 3 && narrow.sides[1] >= 10 && narrow.sides[1] % 2 == 0;
                assembly::narrow(
                    graph,
                    narrow,
                    (!has_closed).then(|| narrow.place(&start)),
                    budget,
                )?
            }
            _ => {
                return Ok(Route::Tiled(
                    TiledTour::new(rectangle.sides, rectangle.place(&start), budget)?,
                    rectangle.axes,
                ));
            }
        },
    };
    listed(graph, indices, Some(start), budget)
}

fn by_search(
    graph: &Graph,
    options: &TourOptions,
    methods: &[TourMethod],
    budget: &Budget,
) -> Attempt<(TourMethod, Route)> {
    let board = graph.board();
    let squares = board.array_len("a tour")?;
    let first_free = || {
        (0..squares).map(|index| board.square_at(index)).find(|square| !board.is_blocked(square))
    };
    let start = options.start.or_else(|| options.reachable_only.then(first_free)?);
    let network =
        search::network(graph, squares, start.as_ref().filter(|_| options.reachable_only), budget)?;
    let (method, indices) =
        search::find(graph, &network, start.as_ref(), options.closed, methods, budget)?;
    Ok((method, listed(graph, indices, start, budget)?))
}

/// Enters a closed tour at `start`. An open one already begins there.
fn listed(
    graph: &Graph,
    mut indices: Vec<u32>,
    start: Option<Square>,
    budget: &Budget,
) -> Result<Route> {
    let start = start.map(|start| graph.board().index(&start) as u32);
    let entry = indices.iter().position(|&index| Some(index) == start);
    indices.rotate_left(entry.unwrap_or(0));
    Ok(Route::Listed(Arc::new(Held {
        memory: budget.reserve(size_of_val(&indices[..]))?,
        value: indices,
    })))
}
