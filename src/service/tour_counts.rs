//! `CountTours`.

use std::{sync::Arc, time::Duration};

use futures_util::{FutureExt, StreamExt, stream};
use parking_lot::Mutex;
use tokio::time::timeout;

use super::{boards, proto, proto::CountToursResponse, wire, wire::Replies};
use crate::{error::Result, solver::Solver, tour::CountOptions};

const BETWEEN_REPORTS: Duration = Duration::from_secs(1);

pub(super) async fn count(
    solver: Solver,
    query: proto::CountToursRequest,
) -> Result<Replies<CountToursResponse>> {
    let square = query.start.as_ref().or(query.end.as_ref());
    let graph = boards::graph(&solver, query.board, query.piece.as_ref(), square).await?;
    let options = CountOptions {
        closed: query.closed,
        start: wire::optional_square("start", query.start.as_ref())?,
        end: wire::optional_square("end", query.end.as_ref())?,
    };
    let most_done = Arc::new(Mutex::new(0.0_f64));
    let reported = Arc::clone(&most_done);
    let report = move |done: f64| {
        let mut most = reported.lock();
        *most = most.max(done).min(1.0);
    };
    let counting = async move { solver.count_tours_with_progress(&graph, options, report).await };
    let mut replies = stream::unfold(Some((counting.boxed(), most_done)), |state| async {
        let (mut counting, most_done) = state?;
        Some(match timeout(BETWEEN_REPORTS, &mut counting).await {
            Ok(outcome) => (outcome.map(|tours| CountToursResponse { progress: 1.0, tours }), None),
            Err(_) => {
                let progress = *most_done.lock();
                (
                    Ok(CountToursResponse { progress, ..Default::default() }),
                    Some((counting, most_done)),
                )
            }
        })
    })
    .boxed();
    // A refusal that comes before the headers can be retried on another replica.
    let first = replies.next().await.transpose()?;
    Ok(stream::iter(first.map(Ok)).chain(replies.map(|reply| Ok(reply?))).boxed())
}
