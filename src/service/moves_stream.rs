//! `StreamMinMoves`: one reply for each query, in order.
//!
//! Queries are taken only when a reply can be sent, which gives backpressure and flat memory. Cache
//! hits, formulas and near squares are answered in place, with no task or future. Hits in packed
//! arrays that have already arrived are taken a few dozen at a time.

use std::{
    collections::VecDeque,
    pin::Pin,
    task::{Context, Poll, ready},
};

use futures_util::{FutureExt, Stream, StreamExt, future::BoxFuture};
use tonic::{Status, Streaming};

use super::{
    boards, codec,
    context::{BoardContext, from_within, no_board},
    proto::{
        MinMovesRequest, StreamMinMovesRequest, StreamMinMovesResponse, stream_min_moves_response,
    },
    wire,
};
use crate::{
    distance::READS_AT_ONCE,
    error::{Error, Result, contain_panic},
    model::Board,
    solver::{Lookup, Moves, Solver, Unread, read_all},
};

pub(crate) struct MovesStream {
    solver: Solver,
    queries: Streaming<StreamMinMovesRequest>,
    context: Option<BoardContext>,
    /// The id of the query that is being worked on, and the work.
    waiting: Option<(u64, Wait)>,
    /// Hits that are to be read together, and then their answers, each with its id.
    unread: Vec<(u64, Unread)>,
    read: VecDeque<(u64, Moves)>,
    /// What came after them, which may be the pause before a search.
    held_back: Option<Poll<Option<Item>>>,
}

type Item = Result<StreamMinMovesResponse, Status>;

/// A query's id, and how far it has got.
type Progress = (u64, Result<Step>);

enum Wait {
    Board(BoxFuture<'static, Result<Board>>, Box<MinMovesRequest>),
    Search(BoxFuture<'static, Result<Moves>>),
}

enum Step {
    Reply(Moves),
    Read(Unread),
    Wait(Wait),
}

impl MovesStream {
    pub(super) fn new(solver: Solver, queries: Streaming<StreamMinMovesRequest>) -> Self {
        Self {
            solver,
            queries,
            context: None,
            waiting: None,
            unread: Vec::new(),
            read: VecDeque::new(),
            held_back: None,
        }
    }

    #[inline]
    fn begin(&mut self, query: &mut MinMovesRequest) -> Result<Step> {
        let Some(board) = query.board.take() else { return self.ask(query) };
        let spelling = self.context.as_ref().and_then(|context| context.spelling.as_ref());
        if spelling.is_some_and(|(last_board, last_piece)| {
            *last_board == board && *last_piece == query.piece
        }) {
            query.piece = None;
            return self.ask(query);
        }
        self.context = None;
        let dimensions = boards::dimensions(Some(&board), query.start.as_ref());
        if boards::is_large(&board) {
            let solver = self.solver.clone();
            let board = async move { boards::any_board(&solver, board, dimensions).await }.boxed();
            return Ok(Step::Wait(Wait::Board(board, Box::new(std::mem::take(query)))));
        }
        // An infinite board's obstacles are checked against each start that it is sent with.
        let lists_squares = !board.blocked.is_empty() || !board.freed.is_empty();
        let spelling = (!board.infinite || !lists_squares).then(|| board.clone());
        let board = boards::board(&self.solver, board, dimensions);
        // A map that was not found may be there next time.
        let spelling = spelling.filter(|_| board.is_ok());
        self.context = Some(BoardContext::new(board, query.piece.take(), spelling));
        self.ask(query)
    }

    /// For a query with an unknown field, which may have changed what its board means.
    #[cold]
    fn refuse(&mut self, query: Option<&mut MinMovesRequest>, error: &Error) -> Error {
        let error = from_within("query.", error);
        if let Some(query) = query.filter(|query| query.board.is_some()) {
            self.context = Some(BoardContext::new(Err(error.clone()), query.piece.take(), None));
        }
        error
    }

    #[inline]
    fn ask(&mut self, query: &mut MinMovesRequest) -> Result<Step> {
        let context = self.context.as_mut().ok_or_else(no_board)?;
        let dimensions = || boards::dimensions(None, query.start.as_ref());
        let graph = context.graph(&mut query.piece, dimensions, &self.solver.caller().memory)?;
        let [start, target] = wire::ends(query.start.as_ref(), query.target.as_ref())?;
        Ok(
            match self.solver.look_up_moves(
                graph,
                &start,
                &target,
                wire::distance_method(query.method)?,
            )? {
                Lookup::Known(moves) => Step::Reply(moves),
                Lookup::Unread(unread) => Step::Read(unread),
                Lookup::Needs(plan) => {
                    let solver = self.solver.clone();
                    let graph = graph.clone();
                    let search =
                        async move { solver.search_moves(&graph, [start, target], plan).await };
                    Step::Wait(Wait::Search(search.boxed()))
                }
            },
        )
    }

    /// Takes the next query, or the one that is being worked on, a step further.
    #[inline]
    fn poll_step(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Progress, Status>>> {
        let progress = match &mut self.waiting {
            None => {
                let (polled, refusal) = codec::with_refusal(|| self.queries.poll_next_unpin(cx));
                let Poll::Ready(request) = polled? else {
                    self.context.iter_mut().for_each(BoardContext::rest);
                    return Poll::Pending;
                };
                let Some(mut request) = request else { return Poll::Ready(None) };
                let step = contain_panic(|| match refusal {
                    None => self.begin(wire::required("query", request.query.as_mut())?),
                    Some(error) => Err(self.refuse(request.query.as_mut(), &error)),
                });
                (request.id, step)
            }
            Some((id, Wait::Search(search))) => {
                (*id, ready!(search.poll_unpin(cx)).map(Step::Reply))
            }
            Some((id, Wait::Board(board, query))) => {
                let board = ready!(board.poll_unpin(cx));
                let id = *id;
                let mut query = std::mem::take(&mut **query);
                self.context = Some(BoardContext::new(board, query.piece.take(), None));
                (id, contain_panic(|| self.ask(&mut query)))
            }
        };
        self.waiting = None;
        Poll::Ready(Some(Ok(progress)))
    }

    /// What follows the hits that this adds to `unread`. Also pending once there are enough of them.
    #[inline]
    fn poll_past_hits(&mut self, cx: &mut Context<'_>) -> Poll<Option<Item>> {
        while self.unread.len() < READS_AT_ONCE {
            let Some((id, step)) = ready!(self.poll_step(cx)?) else { return Poll::Ready(None) };
            match step {
                Ok(Step::Reply(moves)) => return Poll::Ready(Some(Ok(reply(id, Ok(moves))))),
                Err(error) => return Poll::Ready(Some(Ok(reply(id, Err(error))))),
                Ok(Step::Read(unread)) => self.unread.push((id, unread)),
                Ok(Step::Wait(wait)) => {
                    // Being pending flushes the earlier replies. The work starts on the next poll,
                    // which comes only if the client is still reading.
                    self.waiting = Some((id, wait));
                    cx.waker().wake_by_ref();
                    break;
                }
            }
        }
        Poll::Pending
    }
}

impl Stream for MovesStream {
    type Item = Item;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Item>> {
        let this = self.get_mut();
        if this.read.is_empty() {
            if let Some(next) = this.held_back.take() {
                if next.is_pending() {
                    cx.waker().wake_by_ref();
                }
                return next;
            }
            let next = this.poll_past_hits(cx);
            if this.unread.is_empty() {
                return next;
            }
            if next.is_ready() || this.waiting.is_some() {
                this.held_back = Some(next);
            }
            read_all(&mut this.unread, &mut this.read);
        }
        Poll::Ready(this.read.pop_front().map(|(id, moves)| Ok(reply(id, Ok(moves)))))
    }
}

#[inline]
fn reply(id: u64, answer: Result<Moves>) -> StreamMinMovesResponse {
    let result = match answer {
        Ok(moves) => stream_min_moves_response::Result::Answer(moves.into()),
        Err(error) => stream_min_moves_response::Result::Error(error.into()),
    };
    StreamMinMovesResponse { id, result: Some(result) }
}

#[cfg(test)]
mod tests {
    use http_body_util::Full;
    use prost::Message;
    use tonic::codec::Codec;
    use tonic_prost::ProstCodec;

    use super::*;
    use crate::{oracle::Puzzle, service::proto};

    #[tokio::test]
    async fn the_replies_before_a_search_are_flushed_before_it_starts() {
        let solver = Solver::default();
        let graph = Puzzle::knight(&[300, 300]).without([[9, 9]]).graph();
        solver.distance_field(&graph, [1, 1].into(), None).await.unwrap();
        let square = |row, col| proto::Square { row, col, ..Default::default() };
        let blocked = vec![square(9, 9)];
        let board = proto::Board { rows: 300, cols: 300, blocked, ..Default::default() };
        let frame = |row| {
            let query = Some(MinMovesRequest {
                board: Some(board.clone()),
                start: Some(square(row, 1)),
                target: Some(square(200, 200)),
                method: proto::DistanceMethod::Bfs.into(),
                ..Default::default()
            });
            let message = StreamMinMovesRequest { id: row as u64, query }.encode_to_vec();
            [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat()
        };
        let body = Full::new(bytes::Bytes::from([frame(1), frame(2)].concat()));
        let decoder = ProstCodec::<(), StreamMinMovesRequest>::default().decoder();
        let queries = Streaming::new_request(decoder, body, None, None);
        let mut replies = MovesStream::new(solver.clone(), queries);

        assert_eq!(replies.next().await.unwrap().unwrap().id, 1);
        let misses = solver.cache_stats().misses;
        assert!(replies.next().now_or_never().is_none());
        assert_eq!(solver.cache_stats().misses, misses);
        assert_eq!(replies.next().await.unwrap().unwrap().id, 2);
        assert_eq!(solver.cache_stats().misses, misses + 1);
    }
}
