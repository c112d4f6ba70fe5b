//! A search of the whole board on tiles.

use fearless_simd::Level;

use super::{
    board::TiledBoard,
    flood::{Flood, Gain, visit_effort},
    layout::Layout,
    packed::PackedArray,
    recorder::Recorder,
};
use crate::{
    distance::effort,
    error::Result,
    model::{End, FiniteGraph, Graph, Square},
    resources::{Budget, Held},
};

/// The squares that a search finds are counted on one level in so many.
const SAMPLE: u32 = 7;

/// When to leave a search to the general kernel.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Persistence {
    /// Once the frontier has proved so thin, as in a corridor, that tiles are the slower way.
    WhileFaster,
    #[cfg(test)]
    ToTheEnd,
}

/// The memory that a search without long detours needs. The array takes the flood's place.
pub(crate) fn work_bytes(graph: &Graph, layout: &Layout) -> usize {
    let last = Flood::bytes(layout).max(PackedArray::likely_bytes(layout));
    TiledBoard::bytes(graph, layout) + Recorder::bytes(layout) + last
}

/// A knight visits a tile about 20 times, and recording its distances costs as much again.
pub(crate) fn likely_effort(graph: &Graph, layout: &Layout) -> u64 {
    layout.inner_tiles() as u64 * (20 * visit_effort(graph.lookups()) + 100)
}

/// `None` where the general kernel suits the board better.
pub(crate) fn search(
    simd: Level,
    graph: &FiniteGraph,
    layout: Layout,
    start: &Square,
    persistence: Persistence,
    budget: &Budget,
) -> Result<Option<Held<PackedArray>>> {
    let _board_memory = budget.reserve(TiledBoard::bytes(graph, &layout))?;
    let board = TiledBoard::new(simd, graph, layout, budget)?;
    let mut flood =
        Held { memory: budget.reserve(Flood::bytes(&layout))?, value: Flood::new(&layout) };
    let mut recorder = Recorder::new(&board, budget)?;
    // What the general kernel would have spent so far, less what this one has, with a head start.
    let mut lead = (likely_effort(graph, &layout) / 4) as i64;
    flood.value.begin([layout.place(start)], End::Start);
    loop {
        let flood = &mut flood.value;
        recorder.add(flood, budget)?;
        if !flood.advance(&board, |_| u32::MAX, budget)? {
            break;
        }
        lead -= flood.take_effort() as i64;
        if flood.level().is_multiple_of(SAMPLE) {
            let found = u64::from(SAMPLE) * flood.gains().iter().map(count).sum::<u64>();
            lead += effort::of_plain_search(graph, found) as i64;
            if lead < 0 && persistence == Persistence::WhileFaster {
                return Ok(None);
            }
        }
    }
    drop(flood);
    recorder.finish(start, budget).map(Some)
}

fn count(gain: &Gain) -> u64 {
    gain.squares.iter().map(|word| word.count_ones() as u16).sum::<u16>().into()
}
