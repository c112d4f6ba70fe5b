//! Routes as they are found, with the memory that they take.

use super::query::Query;
use crate::{
    distance::route::Price,
    error::{Error, Result, fault},
    limits::Limit,
    model::Square,
    resources::{Budget, Held, Reservation},
    text::byte_size,
};

/// The best way from a start to a target. A start that is its own target has one of no moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// Of the whole route.
    pub cost: u64,
    /// Of the whole route.
    pub moves: u64,
    /// Where the nearest was asked for, which target it ends on, counting from 0.
    pub target: usize,
    pub(crate) packed: Vec<i64>,
    dimensions: usize,
}

impl Route {
    /// The squares that it lands on, as many as were asked for. The start is not one of them.
    pub fn squares(&self) -> impl ExactSizeIterator<Item = Square> {
        Square::unpack(&self.packed, self.dimensions)
    }
}

/// A route, the same in a reply, and the allocator's rounding of its squares.
const ROUTE_BYTES: usize = 2 * size_of::<Option<Route>>() + 16;

pub(super) struct Found<'a> {
    query: &'a Query,
    budget: &'a Budget,
    routes: Vec<Option<Route>>,
    /// Of all the squares so far.
    coordinates: usize,
    memory: Reservation,
}

impl<'a> Found<'a> {
    pub(super) fn new(query: &'a Query, budget: &'a Budget) -> Result<Self> {
        let memory = budget.reserve(query.len * ROUTE_BYTES)?;
        Ok(Self { query, budget, routes: vec![None; query.len], coordinates: 0, memory })
    }

    /// Keeps a route, with as much of its `way` as was asked for.
    pub(super) fn set(
        &mut self,
        index: usize,
        Price { cost, moves }: Price,
        way: impl Iterator<Item = Square>,
    ) -> Result<&mut Route> {
        let graph = &self.query.graph;
        let dimensions = graph.board().dimensions();
        let steps = self.check_room(moves)?;
        self.coordinates += steps * dimensions;
        let bytes = self.query.len * ROUTE_BYTES + self.coordinates * size_of::<i64>();
        self.budget.track(&mut self.memory, bytes)?;
        let mut packed = Vec::with_capacity(steps * dimensions);
        for square in way.take(steps) {
            self.budget.spend(graph.lookups())?;
            packed.extend_from_slice(&square);
        }
        if packed.len() < steps * dimensions {
            return Err(fault());
        }
        Ok(self.routes[index].insert(Route { cost, moves, target: 0, packed, dimensions }))
    }

    /// How many squares are wanted of a route of so many `moves`, if a reply can hold them.
    pub(super) fn check_room(&self, moves: u64) -> Result<usize> {
        let steps = self.query.steps().min(moves as usize);
        let more = steps.saturating_mul(self.query.graph.board().dimensions());
        // Each takes at least a byte there.
        let bytes = more.saturating_add(self.coordinates) as u64;
        if bytes > Limit::ReplyBytes.most() { Err(too_many_squares(bytes)) } else { Ok(steps) }
    }

    pub(super) fn finish(self) -> Held<Vec<Option<Route>>> {
        Held { value: self.routes, memory: self.memory }
    }
}

/// For routes that would take at least `bytes` in a reply.
pub(crate) fn too_many_squares(bytes: u64) -> Error {
    let limit = Limit::ReplyBytes;
    let message = format!(
        "the routes would take at least {}; the limit is {limit} for a reply (set steps to get only the first squares of each)",
        byte_size(bytes as usize)
    );
    Error::past_in_words(limit, Some(bytes), message)
}
