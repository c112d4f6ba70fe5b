//! The choice of method for a tour, as far as arithmetic can make it.

use super::{
    options::{TourMethod, TourOptions},
    search, theorems,
    theorems::KnightBoard,
    tiled::cuts::SHORTEST,
};
use crate::{
    error::{Error, Result},
    limits::Limit,
    model::{Leaper, TwoWayGraph},
    text::Sentence,
};

/// What a board may be too large for.
pub(super) const BY_SEARCH: &str = "a tour found by search";

/// How a query will be answered, as far as arithmetic can tell.
pub(crate) enum TourPlan {
    Impossible(Sentence),
    Construct(KnightBoard),
    /// Divide and conquer on a rectangle with few holes. If that gives up, a search may follow.
    AroundHoles {
        or_search: bool,
    },
    Search(Vec<TourMethod>),
}

pub(crate) fn plan(graph: &TwoWayGraph, options: &TourOptions) -> Result<TourPlan> {
    let board = graph.board();
    let TourOptions { start, end, closed, method, .. } = *options;
    let extent = graph.extent();
    let sides = extent.sides();
    start.map(|start| board.check_start(&start)).transpose()?;
    end.map(|end| board.check_free("end", &end)).transpose()?;
    if closed && end.is_some() {
        return Err(Error::invalid("end", "only an open tour can be given an end"));
    }
    let ends = options.ends();
    let has_both_ends = start.is_some() && end.is_some();
    let knight_board = KnightBoard::new(graph);
    let is_connected = knight_board.as_ref().is_some_and(|known| known.is_connected(extent));
    let is_odd = sides.iter().all(|side| side % 2 == 1);
    let can_construct = is_connected
        && !((is_odd || has_both_ends) && matches!(knight_board, Some(KnightBoard::Box(_))));
    let has_few_holes = has_few_holes(graph) && !has_both_ends;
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
        Some(method @ TourMethod::DivideAndConquer) if knight_board.is_none() && !has_few_holes => {
            return misfit(
                method,
                "an empty board, or a rectangle of at least 6 x 6 with few blocked squares and at most one end given",
            );
        }
        Some(method @ TourMethod::PlainWarnsdorff) if closed || end.is_some() => {
            let message = format!("{} can't choose where a tour ends, or close it", method.name());
            return Err(Error::invalid("method", message));
        }
        _ => {}
    }

    if is_connected || !options.reachable_only {
        let by_theorem = || knight_board.as_ref()?.objection(extent, ends, closed);
        let by_counting = || theorems::objection(graph, ends, closed);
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
                (TourPlan::Construct(known), Limit::TourSquares, "a tour")
            }
            _ => (
                TourPlan::Construct(known),
                Limit::ListedTourSquares,
                "a tour of a box or a narrow board",
            ),
        },
        (None | Some(TourMethod::DivideAndConquer), _) if has_few_holes => {
            (TourPlan::AroundHoles { or_search: method.is_none() }, Limit::TourSquares, "a tour")
        }
        (Some(method @ TourMethod::DivideAndConquer), _) if board.squares() != Some(1) => {
            return misfit(
                method,
                "a rectangle of at least 3 x 4, or a box with a closed tour and at most one end given",
            );
        }
        _ => (
            TourPlan::Search(method.map_or(search::IN_TURN.into(), |method| vec![method])),
            Limit::ListedTourSquares,
            BY_SEARCH,
        ),
    };
    extent.squares_up_to(limit, purpose)?;
    Ok(plan)
}

/// Whether it is the knight on a rectangle that has room for cuts between its holes.
fn has_few_holes(graph: &TwoWayGraph) -> bool {
    let board = graph.board();
    let most = (board.squares().unwrap_or(u64::MAX) / 128).min(Limit::ListedBlocked.most());
    matches!(graph.extent().sides(), [SHORTEST..=i64::MAX, SHORTEST..=i64::MAX])
        && graph.leaper().is_some_and(Leaper::is_knight)
        && (1..=most).contains(&board.blocked_count())
}
