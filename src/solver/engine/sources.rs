//! The squares that one search begins on, and the ways back to them from many targets.

use foldhash::HashMap;

use super::reader::{Reader, Route};
use crate::{
    distance::{
        effort::Attempt,
        route::{self, Price},
    },
    error::{Result, fault},
    model::{Square, SquareSet, Squares},
    resources::{Budget, Reservation},
};

/// A way is noted wherever its moves that are left are a multiple of this.
const MOVES_PER_NOTE: u64 = 256;
const MOST_NOTES: u64 = 8192;

/// The squares that one search begins on.
pub(super) struct Sources {
    squares: SquareSet,
    /// Where each first comes in the caller's list.
    indices: Vec<usize>,
    _memory: Reservation,
}

impl Sources {
    pub(super) fn new(packed: &[i64], dimensions: usize, budget: &Budget) -> Result<Self> {
        let count = packed.len() / dimensions;
        let bytes = SquareSet::bytes_with_capacity(dimensions, count) + count * size_of::<usize>();
        let _memory = budget.reserve(bytes)?;
        let mut squares = SquareSet::with_capacity(dimensions, count);
        let mut indices = Vec::with_capacity(count);
        for (index, square) in packed.chunks_exact(dimensions).enumerate() {
            budget.spend(1)?;
            indices.extend(squares.insert(square).1.then_some(index));
        }
        Ok(Self { squares, indices, _memory })
    }

    pub(super) fn len(&self) -> usize {
        self.indices.len()
    }

    pub(super) fn squares(&self) -> impl Squares {
        (0..self.len()).map(|at| self.squares.get(at))
    }

    /// For an `index` that [`Self::index_of`] gives.
    pub(super) fn at(&self, index: usize) -> Square {
        self.squares.get(self.indices.partition_point(|&own| own < index))
    }

    pub(super) fn index_of(&self, square: &Square) -> Option<usize> {
        self.squares.position(square).map(|position| self.indices[position])
    }

    /// The way of each of `targets`, from a search that left the prices `beyond`.
    pub(super) fn read_all(
        &self,
        reader: &mut Reader<'_>,
        targets: impl Iterator<Item = Square>,
        beyond: impl Fn(&Square) -> Option<Price>,
    ) -> Attempt<Vec<Option<Route>>> {
        let back = (reader.graph.reversed(), reader.wanted.pays(reader.graph));
        let mut ways = Ways::new(self, reader.budget)?;
        for target in targets {
            reader.budget.spend(reader.graph.lookups())?;
            match route::best_from(back, target, &beyond) {
                Some(best) => {
                    ways.add(reader, &target, best, route::squares(back, target, best, &beyond))?
                }
                None => ways.routes.push(None),
            }
        }
        Ok(ways.routes)
    }
}

/// The ways that have been read from one search.
///
/// Two that make the same move to the same square go on alike, so a long way is followed only until it joins
/// an earlier one.
pub(super) struct Ways<'a> {
    sources: &'a Sources,
    pub(super) routes: Vec<Option<Route>>,
    /// Moves, each with the first route that made it.
    notes: HashMap<[Square; 2], usize>,
    memory: Reservation,
}

impl<'a> Ways<'a> {
    pub(super) fn new(sources: &'a Sources, budget: &Budget) -> Result<Self> {
        Ok(Self {
            sources,
            routes: Vec::new(),
            notes: HashMap::default(),
            memory: budget.reserve(0)?,
        })
    }

    /// Keeps what is wanted of `way`, and follows the rest to see which source it ends on.
    pub(super) fn add(
        &mut self,
        reader: &mut Reader<'_>,
        target: &Square,
        price: Price,
        way: impl Iterator<Item = Square>,
    ) -> Attempt<()> {
        let Self { sources, routes, notes, memory } = self;
        let Reader { graph, wanted, budget, .. } = *reader;
        // An earlier route that is cut short lacks the squares to copy.
        let is_whole = wanted.is_backwards() || wanted.kept_steps() == u64::MAX;
        let kept_first = if is_whole { 0 } else { wanted.kept_steps() };
        // Where an offset has two weights, two squares don't say which move was made.
        let is_ambiguous = graph.moves().len() > graph.plain().moves().len();
        let noted = if is_ambiguous { 0 } else { price.moves.saturating_sub(kept_first) };
        let most_notes = (notes.len() as u64 + noted / MOVES_PER_NOTE).min(MOST_NOTES) as usize;
        // A table that is 7/8 full is copied to one of twice the size.
        budget.track(memory, most_notes * 4 * size_of::<([Square; 2], usize)>())?;
        let (mut last, mut left, mut joined) = (*target, price.moves, None);
        let mut way = way.take_while(|&at| {
            left -= 1;
            if left % MOVES_PER_NOTE == 0 && (1..noted).contains(&left) {
                joined = notes.get(&[last, at]).and_then(|&earlier| routes[earlier].as_ref());
                if joined.is_none() && notes.len() < most_notes {
                    notes.insert([last, at], routes.len());
                }
            }
            last = at;
            joined.is_none()
        });
        let mut found = reader.keep(target, price, &mut way)?;
        if found.is_some() && sources.len() > 1 {
            way.try_for_each(|_| budget.spend(graph.lookups()))?;
        }
        drop(way);
        if let Some(route) = &mut found {
            match joined {
                Some(earlier) if wanted.is_backwards() => {
                    let shared = route.packed.len().min(left as usize * target.len());
                    route.packed[..shared].copy_from_slice(&earlier.packed[..shared]);
                }
                Some(earlier) => {
                    let rest = if is_whole { (left as usize + 1) * target.len() } else { 0 };
                    route.packed.extend_from_slice(&earlier.packed[earlier.packed.len() - rest..]);
                    route.target = earlier.target;
                }
                None if sources.len() > 1 => {
                    route.target = sources.index_of(&last).ok_or_else(fault)?
                }
                None => {}
            }
        }
        routes.push(found);
        Ok(())
    }
}
