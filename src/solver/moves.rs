//! The fewest moves between two squares.

use super::{
    cache::{Answer, Origin},
    handle::Solver,
    key::{Address, Key},
    plan::{self, ArraySource, DistanceMethod, Glance, Plan},
    searches::{InArray, Unread},
};
use crate::{
    distance::{Guide, deepening, effort::Outcome},
    error::Result,
    model::{Extent, Graph, Square},
};

/// The fewest moves between two squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moves {
    /// `None` where the target can't be reached.
    pub moves: Option<u64>,
    /// The method that answered.
    pub method: DistanceMethod,
    /// The answer was already in the cache.
    pub cached: bool,
}

/// How far a query got without computing.
pub(crate) enum Lookup {
    Known(Moves),
    /// To be read, and that is quicker for many at once.
    Unread(Unread),
    /// To be passed to [`Solver::search_moves`].
    Needs(Work),
}

#[derive(Clone, Copy)]
pub(crate) enum Work {
    /// The start's array, and no other way.
    Array,
    /// The array of the start (0) or the target (1) or, if that doesn't fit after all, a search.
    EarnedArray {
        end: usize,
        at_least: u64,
    },
    /// A search, and the start's array if it takes more effort than `patience`.
    Between {
        at_least: u64,
        patience: u64,
    },
    Deepening,
}

impl Solver {
    /// The fewest moves from `start` to `target`. With no `method`, the solver chooses.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let answer = Solver::default().min_moves(&graph, "a1".parse()?, "h8".parse()?, None).await?;
    /// assert_eq!(answer.moves, Some(6));
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For a square off the board, a blocked start, a method that does not apply, or a search past
    /// a limit.
    pub async fn min_moves(
        &self,
        graph: &Graph,
        start: Square,
        target: Square,
        method: Option<DistanceMethod>,
    ) -> Result<Moves> {
        match self.look_up_moves(graph, &start, &target, method)? {
            Lookup::Known(moves) => Ok(moves),
            Lookup::Unread(Unread { array, index }) => Ok(from_array(array.get(index))),
            Lookup::Needs(work) => self.search_moves(graph, start, target, work).await,
        }
    }

    /// Checks a query, and answers it if a formula, the cache or a very short search can.
    #[inline]
    pub(crate) fn look_up_moves(
        &self,
        graph: &Graph,
        start: &Square,
        target: &Square,
        method: Option<DistanceMethod>,
    ) -> Result<Lookup> {
        graph.board().check_start(start)?;
        graph.board().check_square("target", target)?;
        let searches = &self.0.searches;
        let plan = self.0.planner.for_moves(graph, method)?;
        let arrays = match plan {
            Plan::Formula(formula) => {
                return Ok(known(formula.distance(start, target), plan.method(), false));
            }
            Plan::Deepening => return Ok(Lookup::Needs(Work::Deepening)),
            Plan::Array(extent) => Some(extent),
            Plan::Between { arrays } => arrays,
        };
        let in_array = |extent| {
            let from_start = searches.cached_in_array(graph, extent, start, target);
            from_start.or_else(|| searches.cached_in_array(graph.reversed(), extent, target, start))
        };
        match arrays.and_then(in_array) {
            Some(InArray::Read(moves)) => Ok(Lookup::Known(from_array(moves))),
            Some(InArray::Unread(unread)) => Ok(Lookup::Unread(unread)),
            None => self.look_past_arrays(graph, [start, target], plan, arrays),
        }
    }

    #[inline(never)]
    fn look_past_arrays(
        &self,
        graph: &Graph,
        ends: [&Square; 2],
        plan: Plan<'_>,
        arrays: Option<&Extent>,
    ) -> Result<Lookup> {
        let searches = &self.0.searches;
        let [start, target] = ends;
        let key = Key::answer(graph, [start, target]);
        let will_do = |answer: &Answer| answer.is_from_array || !matches!(plan, Plan::Array(_));
        if let Some(moves) = self.0.records.cache.answer_if(&key, 1, will_do) {
            return Ok(known(moves, plan.method(), true));
        }
        let at_least = match (plan, plan::glance(graph, &Guide::quick(graph), [start, target])) {
            (Plan::Array(_), _) => return Ok(Lookup::Needs(Work::Array)),
            (_, Glance::Answer(moves)) => return Ok(known(moves, plan.method(), false)),
            (_, Glance::AtLeast(moves)) => moves,
        };
        let offer = arrays.and_then(|extent| self.0.planner.offer(graph, extent));
        if let Some(offer) = &offer
            && let Some(end) =
                (0..2).find(|&end| searches.has_earned_array(graph.leaving(end), offer, ends[end]))
        {
            return Ok(Lookup::Needs(Work::EarnedArray { end, at_least }));
        }
        let patience = offer.map_or(u64::MAX, |offer| offer.patience);
        Ok(match searches.answer_in_place(graph, ends, at_least)? {
            Outcome::Moves(moves) => known(moves, plan.method(), false),
            Outcome::GaveUp => Lookup::Needs(Work::Between { at_least, patience }),
        })
    }

    /// Computes what [`Self::look_up_moves`] could not find.
    pub(crate) async fn search_moves(
        &self,
        graph: &Graph,
        start: Square,
        target: Square,
        mut work: Work,
    ) -> Result<Moves> {
        let ends = [start, target];
        let computed = |moves, method| Ok(Moves { moves, method, cached: false });
        loop {
            work = match work {
                Work::Array => {
                    return computed(self.by_array(graph, ends, 0).await?, DistanceMethod::Bfs);
                }
                Work::EarnedArray { end, at_least } => {
                    match self.by_array(graph, ends, end).await {
                        Err(error) if error.is_past_work_memory() => {
                            Work::Between { at_least, patience: u64::MAX }
                        }
                        moves => return computed(moves?, DistanceMethod::Bfs),
                    }
                }
                Work::Between { at_least, patience } => {
                    match self
                        .0
                        .searches
                        .answer(self.caller(), graph, ends, at_least, patience)
                        .await?
                    {
                        Outcome::Moves(moves) => {
                            return computed(moves, DistanceMethod::Bidirectional);
                        }
                        // It joined another caller's search.
                        Outcome::GaveUp if patience == u64::MAX => work,
                        Outcome::GaveUp => Work::EarnedArray { end: 0, at_least },
                    }
                }
                Work::Deepening => {
                    let span = start.iter().zip(&*target).map(|(a, b)| a.abs_diff(*b)).max();
                    let kind = plan::kind("deepening", graph, span.unwrap_or(0));
                    let graph = graph.clone();
                    let work =
                        move |budget: &_| deepening::distance(&graph, &start, &target, budget);
                    return computed(
                        self.run(kind, work).await?,
                        DistanceMethod::IterativeDeepening,
                    );
                }
            };
        }
    }

    async fn by_array(&self, graph: &Graph, ends: [Square; 2], end: usize) -> Result<Option<u64>> {
        let searches = &self.0.searches;
        let leaving = graph.leaving(end);
        let address =
            Address::new(leaving, graph.board().finite_extent("a distance array")?, &ends[end]);
        let made = searches
            .array(self.caller(), leaving, &address, ArraySource::Search, 1, Origin::Query)
            .await?;
        let moves = made.array.get(address.mirror.index(&ends[1 - end]));
        searches.keep_answer(graph, &made, [&ends[0], &ends[1]], moves, Origin::Query);
        Ok(moves)
    }
}

#[inline]
fn known(moves: Option<u64>, method: DistanceMethod, cached: bool) -> Lookup {
    Lookup::Known(Moves { moves, method, cached })
}

#[inline]
fn from_array(moves: Option<u64>) -> Moves {
    Moves { moves, method: DistanceMethod::Bfs, cached: true }
}

/// Empties `unread`, and fills `read` with its answers in order, each with its tag.
#[cfg(feature = "server")]
pub(crate) fn read_all(
    unread: &mut Vec<(u64, Unread)>,
    read: &mut std::collections::VecDeque<(u64, Moves)>,
) {
    read.clear();
    read.extend(unread.iter().map(|(tag, _)| (*tag, from_array(None))));
    let wanted = unread.iter().enumerate().map(|(at, (_, cell))| (at, &*cell.array, cell.index));
    crate::distance::read_scattered(wanted, |at, moves| read[at].1.moves = moves.try_into().ok());
    unread.clear();
}
