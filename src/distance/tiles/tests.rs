//! Searches between two squares against the oracle, with and without landmarks.

use fearless_simd::Level;
use proptest::prelude::*;

use super::*;
use crate::{
    distance::{
        effort::{Effort, Stop},
        paths,
        route::way_back,
    },
    model::Square,
    oracle::{Point, Puzzle, any_maze, cases, square, wrapped},
    resources::Budget,
};

/// Asks from `start` to each target and back, all with one flood.
fn assert_pairs_match(puzzle: &Puzzle, start: &[i64], targets: &[Point], simd: Level) {
    let graph = puzzle.graph();
    let budget = &Budget::ample();
    let layout = Layout::new(&graph).unwrap();
    let board = TiledBoard::new(simd, &graph, layout, budget).unwrap();
    let flood = &mut Flood::new(&layout);
    let found = puzzle.search_within(start, u64::MAX);
    let cut_off = targets.iter().find(|&target| !found.contains_key(target));
    let seeds = [Some(start), cut_off.map(Vec::as_slice)].into_iter().flatten();
    let parts: Vec<_> =
        seeds.map(|seed| Landmarks::new(&board, flood, seed, u64::MAX, budget).unwrap()).collect();
    assert!(!graph.is_reversible() || parts.iter().all(Option::is_some));
    let start = &square(start);
    for target in targets.iter().filter(|&target| **target != **start) {
        let expected = found.get(target);
        let returns = puzzle.search_within(target, u64::MAX);
        let back = returns.get(&start[..]);
        let target = &square(target);
        for landmarks in [&parts[..0], &parts[..], &parts[1..]] {
            for (ends, expected) in [([start, target], expected), ([target, start], back)] {
                let mut pair = Pair::new(&board, landmarks.iter().flatten(), &[], ends);
                let outcome =
                    pair.distance((0..=u64::MAX, 0), flood, &mut Effort::unlimited(), budget);
                assert_eq!(outcome, Ok(expected.map(|found| found.0)), "{ends:?}");
            }
            let Some(&(moves, count)) = expected else { continue };
            let pair = Pair::new(&board, landmarks.iter().flatten(), &[], [start, target]);
            let exact = |square: &Square| Some(found.get(&square[..])?.0);
            let check = |flooded: &dyn Fn(&Square) -> Option<u64>| {
                let way = way_back(&graph, target, moves, flooded);
                assert!(way.eq(way_back(&graph, target, moves, exact)));
                if moves < 40 {
                    let counted = paths::count(&graph, target, moves, flooded, budget)?;
                    assert_eq!(wrapped(&counted.to_string()), count);
                }
                Ok(())
            };
            pair.levels(moves, u64::MAX, (flood, &mut None), check, budget).unwrap();
        }
    }
}

fn some_free_squares(puzzle: &Puzzle, count: usize) -> Vec<Point> {
    let free = puzzle.free_squares();
    (1..=count).map(|index| free[index * 7919 % free.len()].clone()).collect()
}

proptest! {
    #![proptest_config(cases(600))]

    #[test]
    fn pairs_match_on_any_maze((puzzle, start, _) in prop_oneof![4 => any_maze(2500), 1 => any_maze(25_000)], is_baseline: bool) {
        prop_assume!(Layout::new(&puzzle.graph()).is_some());
        let simd = if is_baseline { Level::baseline() } else { Level::new() };
        assert_pairs_match(&puzzle, &start, &some_free_squares(&puzzle, 6), simd);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_global_rejects: 10_000, ..cases(200) })]

    #[test]
    fn landmarks_hold_where_squares_are_freed((map, start, _) in any_maze(25_000), doors: [prop::sample::Index; 6]) {
        let (graph, budget) = (map.graph(), &Budget::ample());
        let layout = Layout::new(&graph);
        prop_assume!(layout.is_some() && graph.leaper().is_some() && !map.blocked.is_empty());
        let (layout, walls) = (layout.unwrap(), Vec::from_iter(&map.blocked));
        let (mut board, flood) = (TiledBoard::new(Level::new(), &graph, layout, budget).unwrap(), &mut Flood::new(&layout));
        let landmarks = Landmarks::new(&board, flood, &start, u64::MAX, budget).unwrap();
        let freed = doors.map(|door| square(door.get::<&Point>(&walls)));
        board.flip(graph.board().edited(&[], &freed).unwrap().flipped());
        let mut opened = map.clone();
        opened.blocked.retain(|at| !freed.contains(&square(at)));
        let found = opened.search_within(&start, u64::MAX);
        for target in some_free_squares(&map, 8).iter().filter(|&target| *target != start) {
            let ends = [&square(&start), &square(target)];
            let outcome = Pair::new(&board, landmarks.iter(), &freed, ends).distance((0..=u64::MAX, 0), flood, &mut Effort::unlimited(), budget);
            prop_assert_eq!(outcome, Ok(found.get(target).map(|found| found.0)));
        }
    }
}

#[test]
fn the_order_of_a_box_s_axes_hardly_changes_its_tiles() {
    let tiles =
        |sides: [i64; 3]| Layout::new(&Puzzle::knight(&sides).graph()).unwrap().inner_tiles();
    assert!(
        [[2, 1000, 1000], [1000, 2, 1000]]
            .map(tiles)
            .iter()
            .all(|&own| own < 2 * tiles([1000, 1000, 2]))
    );
}

#[test]
fn a_flood_to_a_unit_in_a_pocket_stops_early() {
    // The corner leads to two squares, and those nowhere.
    let walls = [[1, 5], [3, 1], [3, 5], [4, 2], [4, 4], [5, 1], [1, 3], [5, 3], [2, 4]];
    let (graph, budget) = (Puzzle::knight(&[2000, 2000]).without(walls).graph(), &Budget::ample());
    let layout = Layout::new(&graph).unwrap();
    let board = TiledBoard::new(Level::new(), &graph, layout, budget).unwrap();
    let ([unit, target], flood) =
        ([[1, 1], [1000, 1000]].map(Square::from), &mut Flood::new(&layout));
    let ends = [unit, target].map(std::iter::once);
    let levels =
        nearest::levels(&graph, &board, ends[0].clone(), ends[1].clone(), u64::MAX, flood, budget);
    assert_eq!(levels.unwrap().level_of(&[2, 3]), None);
    assert!(flood.effort() < whole::likely_effort(&graph, &layout) / 10);
}

#[test]
fn pairs_match_for_legs_around_the_side_of_a_tile() {
    for leap in [(14, 15), (15, 16), (1, 16), (0, 16), (16, 17), (31, 32), (2, 33), (47, 48)] {
        let open = Puzzle::new(&[130, 113], &[leap]);
        let puzzle = open.clone().without(some_free_squares(&open, 1000));
        let targets = some_free_squares(&puzzle, 12);
        assert_pairs_match(&puzzle, &targets[0], &targets, Level::new());
    }
}

#[test]
fn a_far_target_is_in_a_pocket_only_if_nothing_leads_there() {
    let named = |name| Puzzle::named(&[400, 9], name);
    for open in [Puzzle::knight(&[400, 9]), named("shogi-knight"), named("xiangqi-horse")] {
        // Thick enough for pockets, and for squares with a way in and none out.
        let thicket = some_free_squares(&open, 1500).into_iter().filter(|at| at[0] > 380);
        let puzzle = open.clone().without(thicket);
        let mut targets = puzzle.free_squares();
        targets.retain(|at| at[0] > 375);
        assert_pairs_match(&puzzle, &[1, 5], &targets, Level::new());
    }
}

#[test]
fn landmarks_hold_past_the_distances_that_they_can_store() {
    let puzzle =
        Puzzle::knight(&[8, 70_000]).without((1..69_990).flat_map(|col| [[4, col], [5, col]]));
    assert_pairs_match(&puzzle, &[1, 1], &[vec![8, 2], vec![2, 900]], Level::new());
}

#[test]
fn effort_follows_the_way_and_not_the_board() {
    // A wall with its door at the far end, and a pocket in a corner.
    let wall = (1..=560).flat_map(|col| [[300, col], [301, col]]);
    let graph = Puzzle::knight(&[600, 600]).without(wall).without([[2, 3], [3, 2]]).graph();
    let budget = &Budget::ample();
    let layout = Layout::new(&graph).unwrap();
    let board = TiledBoard::new(Level::new(), &graph, layout, budget).unwrap();
    let flood = &mut Flood::new(&layout);
    let whole = whole::likely_effort(&graph, &layout);
    assert!(Landmarks::new(&board, flood, &[9, 9], whole / 10, budget).unwrap().is_none());
    let landmarks = [Landmarks::new(&board, flood, &[9, 9], whole, budget).unwrap().unwrap()];
    let mut effort = |landmarks: &[Landmarks], [start, target]: [[i64; 2]; 2], allowed| {
        let ends = [&start.into(), &target.into()];
        let mut effort = Effort::up_to(allowed);
        let outcome = Pair::new(&board, landmarks.iter(), &[], ends).distance(
            (0..=u64::MAX, 0),
            flood,
            &mut effort,
            budget,
        );
        (outcome != Err(Stop::GaveUp)).then_some(effort.spent())
    };
    let around = [[280, 20], [320, 20]];
    assert!(effort(&[], [[100, 100], [110, 115]], whole / 100).is_some());
    assert!(effort(&[], [[9, 9], [1, 1]], whole / 100).is_some());
    assert!(effort(&[], [[290, 590], [1, 1]], whole / 1000).is_some());
    assert_eq!(effort(&landmarks, [[590, 9], [1, 1]], whole), Some(0));
    assert_eq!(effort(&[], around, whole / 100), None);
    let without = effort(&[], around, u64::MAX).unwrap();
    assert!(effort(&landmarks, around, without / 2).is_some());
}
