//! The pairs of a batch that arrays in the cache answer.

use std::{ops::Range, sync::Arc};

use foldhash::HashMap;

use super::{band::PENDING, hubs::hub, pairs::Pairs};
use crate::{
    distance::{DistanceArray, Mirror, read_scattered},
    model::{End, Extent, Graph},
    solver::store::{cache::Cache, key::Address},
};

/// The arrays that one turn of a batch has asked the cache for, so that it gets each once.
pub(super) struct CachedArrays<'a> {
    cache: &'a Cache,
    graph: &'a Graph,
    extent: &'a Extent,
    /// Places in `found`, by [`hub`]. The table remembers some of the map's entries more cheaply.
    places: HashMap<usize, u32>,
    table: Vec<(u32, u32)>,
    found: Vec<(Mirror, Arc<DistanceArray>)>,
}

impl<'a> CachedArrays<'a> {
    pub(super) fn new(
        cache: &'a Cache,
        graph: &'a Graph,
        extent: &'a Extent,
        pairs: usize,
    ) -> Self {
        let table = vec![(u32::MAX, 0); pairs.next_power_of_two().min(4096)];
        Self { cache, graph, extent, places: HashMap::default(), table, found: Vec::new() }
    }

    /// Fills in the [`PENDING`] answers of a turn that it can, and returns how many those are.
    #[inline(always)]
    pub(super) fn answer(
        &mut self,
        pairs: Pairs<'_>,
        turn: Range<usize>,
        answers: &mut [i64],
    ) -> usize {
        // Reading the arrays in a loop of its own lets the processor wait for many reads at once.
        let mut cells = Vec::with_capacity(turn.len());
        for pair in turn.filter(|&pair| answers[pair] == PENDING) {
            let [start, target] = pairs.ends(pair);
            if let Some((place, index)) = self
                .cell(End::Start, start, target)
                .or_else(|| self.cell_from_target(start, target))
            {
                cells.push((pair as u32, place, index));
            }
        }
        let wanted = cells.iter().map(|&(pair, place, index)| {
            (pair as usize, &*self.found[place as usize].1, index as usize)
        });
        read_scattered(wanted, |pair, moves| answers[pair] = moves.into());
        cells.len()
    }

    /// Which of the arrays found has the distance, and where in it. `from` is that `end`.
    #[inline(always)]
    fn cell(&mut self, end: End, from: &[i64], to: &[i64]) -> Option<(u32, u32)> {
        let index = hub(self.graph, end, self.extent.index(from)) as usize;
        let slot = index & (self.table.len() - 1);
        if self.table[slot].0 != index as u32 {
            self.table[slot] = (index as u32, self.place(index, end, from));
        }
        let place = self.table[slot].1;
        Some((place, self.found.get(place as usize)?.0.index(to) as u32))
    }

    #[inline(never)]
    fn cell_from_target(&mut self, start: &[i64], target: &[i64]) -> Option<(u32, u32)> {
        self.cell(End::Target, target, start)
    }

    #[inline(never)]
    fn place(&mut self, index: usize, end: End, from: &[i64]) -> u32 {
        if let Some(&place) = self.places.get(&index) {
            return place;
        }
        let Address { key, mirror, .. } = Address::new(self.graph.leaving(end), self.extent, from);
        // Squares without an array may be too many to remember.
        let Some(array) = self.cache.array(&key, 0, Arc::clone) else { return u32::MAX };
        let place = self.found.len() as u32;
        self.found.push((mirror, array));
        self.places.insert(index, place);
        place
    }
}
