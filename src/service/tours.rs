//! `FindTour` and `VerifyTour`.

use std::ops::Range;

use futures_util::{StreamExt, stream};
use tonic::{Status, Streaming};

use super::{
    boards,
    int_array::{MESSAGE_BYTES, in_width, width_of},
    proto,
    proto::{FindTourResponse, VerifyTourResponse},
    wire,
    wire::Replies,
};
use crate::{
    error::{Error, Result},
    solver::Solver,
    text::Sentence,
    tour::{Finding, Tour, TourCheck, TourMethod, TourOptions},
};

/// Numbers in one message, and checked between two chances for other tasks to run.
const CHUNK: usize = 1 << 14;

const METHODS: [(proto::TourMethod, TourMethod); 6] = [
    (proto::TourMethod::Warnsdorff, TourMethod::Warnsdorff),
    (proto::TourMethod::SquaresAndDiamonds, TourMethod::SquaresAndDiamonds),
    (proto::TourMethod::Vandermonde, TourMethod::Vandermonde),
    (proto::TourMethod::DivideAndConquer, TourMethod::DivideAndConquer),
    (proto::TourMethod::ExactSearch, TourMethod::ExactSearch),
    (proto::TourMethod::PlainWarnsdorff, TourMethod::PlainWarnsdorff),
];

pub(super) async fn find(
    solver: &Solver,
    query: proto::FindTourRequest,
) -> Result<Replies<FindTourResponse>> {
    let graph =
        boards::graph(solver, query.board, query.piece.as_ref(), query.start.as_ref()).await?;
    let method =
        METHODS.iter().find(|(wire, _)| *wire as i32 == query.method).map(|&(_, method)| method);
    if method.is_none() && query.method != 0 {
        return Err(wire::unknown_method(query.method));
    }
    let start = wire::optional_square("start", query.start.as_ref())?;
    let end = wire::optional_square("end", query.end.as_ref())?;
    let options = TourOptions {
        start,
        end,
        closed: query.closed,
        reachable_only: query.reachable_only,
        method,
        seed: query.seed,
    };
    let without_tour = |verdict: proto::TourVerdict, reason: Sentence| {
        let reply = FindTourResponse {
            verdict: verdict.into(),
            reason: reason.to_string(),
            sentence: wire::sentence(&reason),
            ..Default::default()
        };
        Ok(stream::iter([Ok(reply)]).boxed())
    };
    let tour = match solver.look_for_tour(&graph, options).await? {
        Finding::Found(tour) => tour,
        Finding::Impossible(reason) => return without_tour(proto::TourVerdict::Impossible, reason),
        Finding::Undecided(reason) => {
            return without_tour(proto::TourVerdict::Undecided, reason.into());
        }
    };

    let end = query.offset.saturating_add(query.limit.unwrap_or(u64::MAX)).min(tour.length());
    let first = query.offset.min(end);
    let dimensions = graph.board().dimensions();
    let width = width_of(graph.board().sides().into_iter().flatten().copied().fold(0, i64::max));
    let chunk = if query.raw { MESSAGE_BYTES / width } else { CHUNK } / dimensions;
    let heading = FindTourResponse {
        verdict: proto::TourVerdict::Found.into(),
        method: METHODS
            .iter()
            .find(|(_, method)| *method == tour.method())
            .map_or(0, |&(wire, _)| wire.into()),
        length: tour.length(),
        ..Default::default()
    };
    let mut heading = Some(heading);
    // At least one message, for the heading.
    let messages = (first..end.max(first + 1)).step_by(chunk).map(move |from| {
        let stretch = from..end.min(from + chunk as u64);
        let reply = heading.take().unwrap_or_default();
        Ok(if query.raw {
            let squares = in_width!(width, write => narrowed(&tour, (stretch, dimensions), write));
            FindTourResponse { raw_squares: Some(squares), ..reply }
        } else {
            FindTourResponse { squares: tour.squares(stretch), ..reply }
        })
    });
    Ok(stream::iter(messages).boxed())
}

/// The coordinates of a stretch, read a little at a time so that their wide form stays in the processor's cache.
fn narrowed<T>(
    tour: &Tour,
    (stretch, dimensions): (Range<u64>, usize),
    write: impl Fn(i64) -> T,
) -> Vec<T> {
    const PIECE: u64 = 4096;
    let mut numbers = Vec::with_capacity((stretch.end - stretch.start) as usize * dimensions);
    for from in stretch.clone().step_by(PIECE as usize) {
        numbers
            .extend(tour.squares(from..stretch.end.min(from + PIECE)).iter().map(|&at| write(at)));
    }
    numbers
}

pub(super) async fn verify(
    solver: &Solver,
    mut parts: Streaming<proto::VerifyTourRequest>,
) -> Result<VerifyTourResponse, Status> {
    let first = parts
        .message()
        .await?
        .ok_or_else(|| Error::invalid("board", "the stream ended before its first message"))?;
    let graph = boards::graph(solver, first.board, first.piece.as_ref(), None).await?;
    let mut checker = solver.tour_checker(&graph, first.reachable_only).await?;
    let mut next = Some(first.squares);
    'parts: while let Some(squares) = next.take() {
        for (turn, chunk) in squares.chunks(CHUNK).enumerate() {
            if turn > 0 {
                tokio::task::yield_now().await;
            }
            if !checker.extend(chunk) {
                break 'parts;
            }
        }
        drop(squares);
        next = parts.message().await?.map(|part| part.squares);
    }
    Ok(match solver.finish_check(checker).await? {
        TourCheck::Valid { closed } => {
            VerifyTourResponse { valid: true, closed, ..Default::default() }
        }
        TourCheck::Faulty { reason, sentence, position } => VerifyTourResponse {
            reason,
            sentence: wire::sentence(&sentence),
            position: position.unwrap_or(0),
            ..Default::default()
        },
    })
}
