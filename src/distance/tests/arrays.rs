//! Whole arrays, by every kernel that makes them.

use fearless_simd::Level;

use super::*;
use crate::distance::tiles::{
    Layout,
    whole::{self, Persistence},
};

fn listed(array: &DistanceArray) -> Vec<i64> {
    let mut read = Vec::new();
    for first in (0..array.len()).step_by(37) {
        array.read(first..array.len().min(first + 37), |moves| moves, &mut read);
    }
    let mut counts = Vec::new();
    for stretch in array.stretches() {
        counts.resize(counts.len().max(array.bound(stretch.clone()) + 1), 0);
        array.tally(stretch, &mut counts);
    }
    read.iter().filter(|&&moves| moves >= 0).for_each(|&moves| counts[moves as usize] -= 1);
    assert!(counts.iter().all(|&count| count == 0));
    assert!(read.into_iter().eq((0..array.len()).map(|index| array.signed(index))));
    (0..array.len()).map(|index| signed(array.get(index))).collect()
}

/// The array from each way of making one that applies.
fn arrays(graph: &FiniteGraph, start: &[i64]) -> Vec<(&'static str, DistanceArray)> {
    let start = &square(start);
    let budget = &Budget::ample();
    let squares = graph.extent().array_len("a test").unwrap();
    let tiles = |level| {
        let array =
            whole::search(level, graph, Layout::new(graph)?, start, Persistence::ToTheEnd, budget);
        Some(array.unwrap()?.map(|array| DistanceArray::Packed(Box::new(array))))
    };
    let filler = Formula::exact(graph).and_then(Formula::filler);
    let fill = |filler: Filler| filler.fill(graph.extent(), start, budget);
    let arrays = [
        ("queue", queue::search(graph, start, squares, budget).ok()),
        ("tiles", tiles(Level::new())),
        ("baseline tiles", tiles(Level::baseline())),
        ("chosen kernel", search_array(graph, start, budget).ok()),
        ("fastest", filler.map_or_else(|| search_array(graph, start, budget), fill).ok()),
    ];
    assert!(arrays.iter().all(|(name, array)| array.is_some() || name.ends_with("tiles")));
    arrays.into_iter().filter_map(|(name, array)| Some((name, array?.value))).collect()
}

pub(super) fn assert_arrays_match(
    puzzle: &Puzzle,
    start: &[i64],
) -> Vec<(&'static str, DistanceArray)> {
    let expected = puzzle.field(start);
    let arrays = arrays(&finite(puzzle), start);
    for (name, array) in &arrays {
        assert!(listed(array) == expected, "{name} on {:?} from {start:?}", puzzle.sides);
    }
    arrays
}

#[test]
fn plain_arrays_are_as_narrow_as_their_distances_allow() {
    for (cols, bytes) in [(509, 1), (511, 2), (131_069, 2), (131_071, 4), (140_000, 4)] {
        for (name, array) in assert_arrays_match(&Puzzle::knight(&[2, cols]), &[1, 1]) {
            let is_plain = !matches!(array, DistanceArray::Packed(_));
            assert!(is_plain || name != "queue");
            assert!(!is_plain || array.bytes() == bytes * array.len(), "{name} on 2 x {cols}");
        }
    }
    for cols in (490..515).chain([131_100]) {
        let arrays = assert_arrays_match(&Puzzle::knight(&[4, cols]), &[2, 1]);
        assert!(arrays.iter().any(|(name, _)| *name == "tiles"));
    }
}

#[test]
fn a_packed_array_is_wide_only_in_the_tiles_that_need_it() {
    let packed_bytes = |puzzle: &Puzzle| {
        let arrays = assert_arrays_match(puzzle, &[1, 1]);
        arrays.iter().find(|(name, _)| *name == "tiles").unwrap().1.bytes()
    };
    let open = Puzzle::knight(&[160, 158]);
    assert!(packed_bytes(&open) < 160 * 158 / 2);
    // Each side of the wall is reached in the same tiles, up to 150 moves apart.
    let wall = (1..=150).flat_map(|col| [[8, col], [9, col]]);
    let extra = packed_bytes(&open.clone().without(wall)).saturating_sub(packed_bytes(&open));
    assert!((1..160 * 158 / 10).contains(&extra), "{extra}");
    // Over 65,535 moves apart.
    packed_bytes(
        &Puzzle::knight(&[8, 70_000]).without((1..69_990).flat_map(|col| [[4, col], [5, col]])),
    );
}

proptest! {
    #![proptest_config(cases(1200))]

    #[test]
    fn kernels_match_on_any_board((puzzle, start, _) in any_query(5000)) {
        assert_arrays_match(&puzzle, &start);
    }

    #[test]
    fn a_mirror_image_has_the_same_distances((puzzle, start, _) in any_query(300)) {
        let graph = finite(&puzzle);
        let mirror = Mirror::new(&graph, graph.extent(), &start);
        let image = puzzle.field(&graph.extent().square_at(mirror.index(&start)));
        let mapped: Vec<_> = puzzle.squares().iter().map(|square| image[mirror.index(square)]).collect();
        prop_assert_eq!(mapped, puzzle.field(&start));
    }
}
