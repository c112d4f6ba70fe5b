//! The choice of method for a tour, as far as arithmetic can make it.

use super::{
    options::{TourMethod, TourOptions},
    search, theorems,
    theorems::KnightBoard,
};
use crate::{
    error::{Error, Result},
    limits::Limit,
    model::TwoWayGraph,
    text::Sentence,
};

/// How a query will be answered, as far as arithmetic can tell.
pub(crate) enum TourPlan {
    Impossible(Sentence),
    Construct(KnightBoard),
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
        (Some(method @ TourMethod::DivideAndConquer), _) if board.squares() != Some(1) => {
            return misfit(
                method,
                "a rectangle of at least 3 x 4, or a box with a closed tour and at most one end given",
            );
        }
        _ => (
            TourPlan::Search(method.map_or(search::IN_TURN.into(), |method| vec![method])),
            Limit::ListedTourSquares,
            "a tour found by search",
        ),
    };
    extent.squares_up_to(limit, purpose)?;
    Ok(plan)
}
