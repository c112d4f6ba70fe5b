//! The distance between two squares, from floods that are cut to a bound.
//!
//! A tile is left alone once its level, plus a lower bound on the way from it to the goal, is over
//! the bound. Every path within the bound survives that, so a goal that is found is found exactly.
//! Otherwise the bound grows, and the next flood goes the other way, which soon shows up an end that is
//! walled in.

use std::ops::RangeInclusive;

use super::{
    board::TiledBoard,
    flood::Flood,
    landmarks::{LandmarkBound, Landmarks},
    recorder::Recorder,
    tile::Place,
};
use crate::{
    distance::effort::{Attempt, Effort},
    error::Result,
    model::{End, Square},
    resources::Budget,
};

/// How far the first bound is over the least distance there can be. In the open, that is nearly the
/// distance. Where landmarks show a detour it falls shorter, since they know only whole tiles.
const SLACK_IN_THE_OPEN: u32 = 8;
const SLACK_ON_A_DETOUR: u32 = 24;
/// For ends this many moves apart, a few levels from the target cost little beside the first flood.
const FAR: u32 = 64;
const LEVELS_OF_A_POCKET: u32 = 3;
// The start must lie outside a pocket, since nothing looks for it there.
const _: () = assert!(FAR > LEVELS_OF_A_POCKET);

/// A search on tiles between two different squares that may be landed on.
pub(crate) struct Pair<'a> {
    board: &'a TiledBoard,
    ends: [&'a Square; 2],
    /// Where the present flood begins.
    from: End,
    /// From the first landmarks that know of either end.
    landmarks: Option<LandmarkBound<'a>>,
    /// Squares that are free here but not on the landmarks' map, each with a bound on its way to either end.
    freed: Vec<(&'a Square, [u32; 2])>,
}

impl<'a> Pair<'a> {
    /// Both ends must be free on the map of any landmarks. Only a piece that can undo its moves may have
    /// those as well as `freed` squares.
    pub(crate) fn new(
        board: &'a TiledBoard,
        mut parts: impl Iterator<Item = &'a Landmarks>,
        freed: &'a [Square],
        ends: [&'a Square; 2],
    ) -> Self {
        let places = ends.map(|end| board.layout.place(end));
        // A freed square may join two parts.
        let landmarks = parts
            .find_map(|part| part.bound(places))
            .filter(|landmarks| freed.is_empty() || !landmarks.are_cut_off);
        let ways = |freed: &'a Square| {
            let (landmarks, centre) = (landmarks?, board.layout.place(freed).tile);
            let nearby = board.course(End::Start).nearby.iter();
            let tiles = nearby.map(|&offset| centre.wrapping_add_signed(offset));
            let way = |end: Place| {
                tiles.clone().map(|tile| landmarks.moves_between([tile, end.tile])).min()
            };
            Some((freed, places.map(|end| way(end).unwrap_or(0))))
        };
        let freed = freed.iter().filter_map(ways).collect();
        Self { board, ends, from: End::Start, landmarks, freed }
    }

    pub(crate) fn has_landmarks(&self) -> bool {
        self.landmarks.is_some()
    }

    /// The distance, if it is in the range `moves`, whose start must be a lower bound on it. So many `steps`
    /// of the way are to be read afterwards.
    pub(crate) fn distance(
        &mut self,
        (moves, steps): (RangeInclusive<u64>, u64),
        flood: &mut Flood,
        effort: &mut Effort,
        budget: &Budget,
    ) -> Attempt<Option<u64>> {
        if self.landmarks.is_some_and(|landmarks| landmarks.are_cut_off) {
            return Ok(None);
        }
        let at_least = *moves.start() as u32;
        let at_most = (*moves.end()).try_into().unwrap_or(u32::MAX);
        let [start, target] = self.places();
        let by_tiles = self.bound_from(start.tile, target);
        // A short way has few obstacles to go round. But one that a second flood finds is read by a third.
        let in_the_open =
            SLACK_IN_THE_OPEN.min(if steps == 0 { 2 + at_least / 4 } else { u32::MAX });
        let mut slack = if by_tiles > at_least { SLACK_ON_A_DETOUR } else { in_the_open };
        let at_least = by_tiles.max(at_least);
        if at_least >= FAR && !self.has_landmarks() && self.ends_in_pocket(flood, effort, budget)? {
            return Ok(None);
        }
        // Without landmarks, a detour may be of any length.
        let growth = if self.has_landmarks() { 2 } else { 4 };
        loop {
            let [start, target] = self.places();
            let bound = at_least.saturating_add(slack).min(at_most);
            flood.begin([start], self.from);
            while self.advance(flood, target, bound, budget)? {
                effort.add(flood.take_effort());
                if flood.has_just_reached(target) {
                    return Ok(Some(flood.level().into()));
                }
                effort.check()?;
            }
            let has_no_way = bound == at_most || flood.is_walled_in(self.board, budget)?;
            effort.add(flood.take_effort());
            if has_no_way {
                return Ok(None);
            }
            self.from = self.from.other();
            slack = slack.max(SLACK_IN_THE_OPEN).saturating_mul(growth);
        }
    }

    /// Whether the target can be reached only from a few moves away.
    fn ends_in_pocket(
        &self,
        flood: &mut Flood,
        effort: &mut Effort,
        budget: &Budget,
    ) -> Result<bool> {
        flood.begin([self.board.layout.place(self.ends[1])], End::Target);
        let mut is_open = true;
        while is_open && flood.level() < LEVELS_OF_A_POCKET {
            is_open = flood.advance(self.board, |_| u32::MAX, budget)?;
        }
        effort.add(flood.take_effort());
        Ok(!is_open)
    }

    /// After [`Self::distance`] has found `moves`: lets `read` have the distances from the start. They
    /// are exact on the last `steps` moves of every shortest path, and elsewhere may be too large, or
    /// missing. It leaves a `spare` recorder for the next pair.
    #[inline]
    pub(crate) fn levels<T>(
        mut self,
        moves: u64,
        steps: u64,
        (flood, spare): (&mut Flood, &mut Option<Recorder>),
        read: impl FnOnce(&dyn Fn(&Square) -> Option<u64>) -> Attempt<T>,
        budget: &Budget,
    ) -> Attempt<T> {
        let was_backward = std::mem::take(&mut self.from) == End::Target;
        let new = || Recorder::readable(self.board, budget);
        let mut recorder = (steps > 1).then(|| spare.take().map_or_else(new, Ok)).transpose()?;
        if steps > 1 || (steps == 1 && was_backward) {
            let [start, target] = self.places();
            flood.begin([start], End::Start);
            for _ in 0..moves {
                recorder.iter_mut().try_for_each(|recorder| recorder.add(flood, budget))?;
                self.advance(flood, target, moves as u32, budget)?;
            }
        }
        let Some(recorder) = recorder else {
            // The flood still has its last two levels, so nothing need be recorded.
            return read(&|at| flood.had_reached(self.board.layout.place(at)).then_some(moves - 1));
        };
        let found = read(&|at| recorder.level_of(at));
        spare.insert(recorder).clear(flood);
        found
    }

    /// Where the present flood begins, and where it is bound for.
    fn places(&self) -> [Place; 2] {
        [self.from, self.from.other()].map(|end| self.board.layout.place(self.ends[end]))
    }

    #[inline]
    fn advance(
        &self,
        flood: &mut Flood,
        target: Place,
        bound: u32,
        budget: &Budget,
    ) -> Result<bool> {
        flood.advance(
            self.board,
            |tile| bound.saturating_sub(self.bound_from(tile, target)),
            budget,
        )
    }

    /// The fewest moves there can be between a tile and the end that the flood is bound for.
    #[inline]
    fn bound_from(&self, tile: usize, goal: Place) -> u32 {
        let gaps = self.board.layout.gaps(tile, self.ends[self.from.other()]);
        let in_the_open = gaps.fewest_moves(&self.board.stride) as u32;
        let tiles = match self.from {
            End::Start => [tile, goal.tile],
            End::Target => [goal.tile, tile],
        };
        let on_the_map = self.landmarks.map_or(0, |landmarks| landmarks.moves_between(tiles));
        in_the_open.max(if self.freed.is_empty() {
            on_the_map
        } else {
            self.over_freed(tile, on_the_map)
        })
    }

    /// Lowers the `bound` from a tile for ways over freed squares, which keep to the map after the last of them.
    #[inline(never)]
    fn over_freed(&self, tile: usize, mut bound: u32) -> u32 {
        for (freed, ways) in &self.freed {
            let rest = ways[self.from.other()];
            if rest < bound {
                let there = self.board.layout.gaps(tile, freed).fewest_moves(&self.board.stride);
                bound = bound.min(there as u32 + rest);
            }
        }
        bound
    }
}
