//! Every kernel, formula and search against the oracle.

use fearless_simd::Level;
use proptest::prelude::*;

use super::{
    effort::Effort,
    levels::{Apart, Scope},
    tiles::{
        Layout,
        whole::{self, Persistence},
    },
    *,
};
use crate::{
    error::Result,
    model::{FiniteGraph, Graph, Square},
    oracle::{KNIGHT, Point, Puzzle, Step, any_piece, any_query, cases, square, sum, wrapped},
    resources::Budget,
};

const FAR: i64 = 1_000_000_000_000_000_000;

fn signed(moves: Option<u64>) -> i64 {
    moves.map_or(-1, |moves| moves as i64)
}

fn finite(puzzle: &Puzzle) -> FiniteGraph {
    puzzle.graph().finite("a test").unwrap()
}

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

fn assert_arrays_match(puzzle: &Puzzle, start: &[i64]) -> Vec<(&'static str, DistanceArray)> {
    let expected = puzzle.field(start);
    let arrays = arrays(&finite(puzzle), start);
    for (name, array) in &arrays {
        assert!(listed(array) == expected, "{name} on {:?} from {start:?}", puzzle.sides);
    }
    arrays
}

fn search(
    graph: &Graph,
    ends: [&Square; 2],
    longest_path: u64,
    budget: &Budget,
) -> Result<Option<(u64, Vec<Square>)>> {
    let heuristic = &Heuristic::sharpened(graph, budget)?.value;
    let search = bidirectional::Search { graph, heuristic, ends, most: u64::MAX, longest_path };
    let is_free = graph.board().is_free(ends[1]);
    Ok(if is_free { search.run(&mut Effort::unlimited(), budget)? } else { None })
}

fn from_both_ends(
    graph: &Graph,
    from: &Square,
    to: &Square,
    budget: &Budget,
) -> Result<Option<u64>> {
    Ok(search(graph, [from, to], 0, budget)?.map(|found| found.0))
}

fn assert_searches_match(
    puzzle: &Puzzle,
    graph: &Graph,
    start: &[i64],
    target: &[i64],
    expected: i64,
) {
    let from = &square(start);
    let to = &square(target);
    let budget = &Budget::ample();
    let found = [from_both_ends, deepening::distance]
        .map(|search| signed(search(graph, from, to, budget).unwrap()));
    assert_eq!(found, [expected; 2], "{puzzle:?} from {start:?} to {target:?}");
}

/// Returns the path's moves.
fn checked_path(puzzle: &Puzzle, start: &[i64], target: &[i64]) -> i64 {
    let found =
        search(&puzzle.graph(), [&square(start), &square(target)], 100_000, &Budget::ample());
    let path: Vec<Point> =
        found.unwrap().unwrap_or_default().1.iter().map(|at| at.to_vec()).collect();
    if !path.is_empty() {
        puzzle.assert_is_path(&path, start, target);
    }
    path.len() as i64 - 1
}

fn assert_formula_matches(puzzle: &Puzzle, starts: impl IntoIterator<Item = Point>) {
    let formula = Formula::exact(&puzzle.graph()).unwrap();
    let squares = puzzle.squares();
    for start in starts {
        for (target, expected) in squares.iter().zip(puzzle.field(&start)) {
            assert_eq!(
                signed(formula.distance(&start, target)),
                expected,
                "{:?}: {start:?} to {target:?}",
                puzzle.sides
            );
        }
    }
}

#[test]
fn every_method_matches_for_all_pairs_up_to_twelve_by_twelve() {
    for (rows, cols) in (1..=12).flat_map(|rows| (1..=12).map(move |cols| (rows, cols))) {
        let puzzle = Puzzle::knight(&[rows, cols]);
        let graph = puzzle.graph();
        let squares = puzzle.squares();
        assert_formula_matches(&puzzle, squares.clone());
        for start in &squares {
            assert_arrays_match(&puzzle, start);
            for (target, expected) in squares.iter().zip(puzzle.field(start)) {
                assert_searches_match(&puzzle, &graph, start, target, expected);
            }
        }
    }
}

#[test]
fn the_knights_formula_holds_on_long_rectangles_and_boxes() {
    let rectangles: [&[i64]; 7] =
        [&[2, 41], &[3, 40], &[4, 40], &[5, 40], &[40, 3], &[1, 3, 9], &[4, 1, 1, 7]];
    let boxes: [&[i64]; 8] = [
        &[4, 4, 4],
        &[4, 4, 5],
        &[4, 4, 14],
        &[4, 9, 9],
        &[5, 6, 7],
        &[4, 1, 4, 5],
        &[4; 4],
        &[4, 4, 5, 8],
    ];
    for sides in rectangles.into_iter().chain(boxes) {
        let puzzle = Puzzle::knight(sides);
        assert_formula_matches(&puzzle, puzzle.squares());
    }
    // On a cube of side 4, every start is a mirror image of one made of 1s and then 2s.
    for (dimensions, most_twos) in [(5, 5), (6, 6), (7, 7), (8, 0)] {
        let starts =
            (0..=most_twos).map(|twos| [vec![1; dimensions - twos], vec![2; twos]].concat());
        assert_formula_matches(&Puzzle::knight(&vec![4; dimensions]), starts);
    }
}

#[test]
fn formulas_hold_near_the_start_on_the_infinite_board() {
    let knights =
        [(2, 30), (3, 9), (4, 5), (5, 4)].map(|(dimensions, radius)| (dimensions, KNIGHT, radius));
    let short = (0..=8).flat_map(|a| (a.max(1)..=9).map(move |b| (2, (a, b), 24)));
    let long = [(20, 21), (1, 1000), (999, 1000), (414, 999), (333, 999)].map(|leap| (2, leap, 12));
    for (dimensions, leap, radius) in knights.into_iter().chain(short).chain(long) {
        let puzzle = Puzzle::infinite(dimensions, &[leap]);
        let start = vec![-3; dimensions];
        let formula = Formula::exact(&puzzle.graph()).unwrap();
        let found = puzzle.search_within(&start, radius);
        for (target, (moves, _)) in &found {
            assert_eq!(formula.distance(&start, target), Some(*moves), "{leap:?} to {target:?}");
        }
        for target in Puzzle::knight(&vec![6; dimensions])
            .squares()
            .iter()
            .filter(|&target| !found.contains_key(target))
        {
            assert!(
                formula.distance(&start, target).is_none_or(|moves| moves > radius),
                "{leap:?} to {target:?}"
            );
        }
    }
}

#[test]
fn rounding_the_real_optimum_would_not_do() {
    let formula = Formula::exact(&Puzzle::infinite(2, &[(20, 21)]).graph()).unwrap();
    assert_eq!(formula.distance(&[0, 0], &[3861, 13015]), Some(622));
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

#[test]
fn a_compound_goes_far_around_an_obstacle_in_little_memory() {
    // A gnu's camel leaps keep its colour, so an odd sum takes a knight's leap, which is shorter.
    let gnu = Puzzle::infinite(2, &[KNIGHT, (1, 3)]).without([[3, 1]]).graph();
    for (target, expected) in [
        ([30_000, 5000], 10_000),
        ([30_000, 5001], 10_001),
        ([30_000, 10_000], 10_001),
        ([20_000, 19_999], 10_000),
        ([20_001, 19_999], 10_001),
    ] {
        let budget = Budget::apart(std::time::Duration::MAX, 32 << 20);
        assert_eq!(
            from_both_ends(&gnu, &[0, 0].into(), &target.into(), &budget),
            Ok(Some(expected)),
            "{target:?}"
        );
    }
}

#[test]
fn obstacles_at_both_ends_of_a_long_way_need_little_memory() {
    // Only the moves that lead away are left at each end, so both force a detour.
    for (leap, target) in
        [(KNIGHT, [20_000, 3_000]), (KNIGHT, [15_000, 15_000]), ((2, 3), [30_000, 8_000])]
    {
        let open = Puzzle::infinite(2, &[leap]);
        let onward =
            open.neighbours(&[0, 0]).into_iter().filter(|square| square[0] > 0 || square[1] > 0);
        let back = open
            .neighbours(&target)
            .into_iter()
            .filter(|square| square[0] < target[0] || square[1] < target[1]);
        let puzzle = open.clone().without(onward.chain(back));

        // Six moves out from each end, nothing is in the way any more.
        let formula = Formula::exact(&open.graph()).unwrap();
        let frontier = |centre: &[i64]| -> Vec<Point> {
            puzzle
                .search_within(centre, 6)
                .into_iter()
                .filter(|(_, found)| found.0 == 6)
                .map(|(square, _)| square)
                .collect()
        };
        let near = frontier(&[0, 0]);
        let far = frontier(&target);
        let between =
            near.iter().flat_map(|from| far.iter().map(|to| formula.distance(from, to).unwrap()));
        let expected = between.min().unwrap() + 12;
        assert!(Some(expected) > formula.distance(&[0, 0], &target));

        let budget = Budget::apart(std::time::Duration::MAX, 32 << 20);
        assert_eq!(
            from_both_ends(&puzzle.graph(), &[0, 0].into(), &target.into(), &budget),
            Ok(Some(expected))
        );
        assert_eq!(checked_path(&puzzle, &[0, 0], &target), expected as i64);
    }
}

#[test]
fn an_obstacle_does_not_stop_a_crossing_of_the_largest_board() {
    let start = [1, 1];
    let target = [FAR, FAR];
    let open = Puzzle::knight(&[FAR, FAR]);
    let expected = Formula::exact(&open.graph()).unwrap().distance(&start, &target);
    let graph = open.without([[2, 3], [FAR - 1, FAR - 2], [2001, 1001]]).graph();
    assert_eq!(
        from_both_ends(&graph, &start.into(), &target.into(), &Budget::ample()),
        Ok(expected)
    );
}

#[test]
fn a_walled_in_end_is_unreachable_however_far_the_other() {
    for (dimensions, leaps) in [(2, &[KNIGHT][..]), (3, &[KNIGHT]), (2, &[KNIGHT, (1, 3)])] {
        let inside = vec![0; dimensions];
        let outside = vec![FAR / 2; dimensions];
        let open = Puzzle::infinite(dimensions, leaps);
        let wall = open.search_within(&inside, 3).into_iter().filter(|(_, found)| found.0 == 3);
        let puzzle = open.without(wall.map(|(square, _)| square));
        assert_eq!(
            [checked_path(&puzzle, &inside, &outside), checked_path(&puzzle, &outside, &inside)],
            [-1, -1]
        );
    }
}

proptest! {
    #![proptest_config(cases(1200))]

    #[test]
    fn kernels_match_on_any_board((puzzle, start, _) in any_query(5000)) {
        assert_arrays_match(&puzzle, &start);
    }

    #[test]
    fn a_search_that_stops_early_has_whole_levels((puzzle, start, target) in any_query(5000)) {
        let (graph, budget, effort) = (finite(&puzzle), &Budget::ample(), &mut Effort::unlimited());
        let scope = Scope { graph: &graph, most: u64::MAX, budget };
        let ([from, to], expected) = ([&start, &target].map(|end| square(end)), puzzle.field(&start));
        let towards = scope.towards([from].into_iter(), [to].into_iter(), effort);
        let [(_, quick), (whole, apart)] = [false, true].map(|needs_way| scope.between([&from, &to], needs_way, effort).unwrap());
        for apart in [quick, apart].into_iter().filter(|_| puzzle.is_free(&target) && start != target) {
            let moves = if let Apart::Moves(moves) = apart { signed(Some(moves)) } else { -1 };
            prop_assert_eq!(moves, expected[graph.extent().index(&to)]);
        }
        for levels in [towards, Ok(whole)] {
            let levels = levels.unwrap();
            let found: Vec<_> = puzzle.squares().iter().map(|at| signed(levels.level_of(&square(at)))).collect();
            let last = *found.iter().max().unwrap();
            let up_to_last = expected.iter().map(|&moves| if moves > last { -1 } else { moves });
            prop_assert!(up_to_last.eq(found));
            if puzzle.is_free(&target) && start != target {
                prop_assert_eq!(signed(levels.moves_to(&graph, to)), expected[graph.extent().index(&to)]);
            }
        }
    }

    #[test]
    fn searches_match_on_any_board((puzzle, start, target) in any_query(2500)) {
        let found = puzzle.search_within(&start, u64::MAX);
        let graph = puzzle.graph();
        let expected = signed(found.get(&target).map(|found| found.0));
        assert_searches_match(&puzzle, &graph, &start, &target, expected);
        prop_assert_eq!(checked_path(&puzzle, &start, &target), expected);
        if let Some(&(moves, paths)) = found.get(&target) {
            let heuristic = Heuristic::new(&graph);
            let count = paths::count(&graph, &square(&target), moves, |square| heuristic.bound(&start, square), &Budget::ample());
            prop_assert_eq!(wrapped(&count.unwrap().to_string()), paths);
        }
    }

    #[test]
    fn a_mirror_image_has_the_same_distances((puzzle, start, _) in any_query(300)) {
        let graph = finite(&puzzle);
        let mirror = Mirror::new(&graph, graph.extent(), &start);
        let image = puzzle.field(&graph.extent().square_at(mirror.index(&start)));
        let mapped: Vec<_> = puzzle.squares().iter().map(|square| image[mirror.index(square)]).collect();
        prop_assert_eq!(mapped, puzzle.field(&start));
    }

    #[test]
    fn searches_end_on_the_infinite_board(
        piece in any_piece(2),
        target in prop::collection::vec(-4..=4_i64, 2),
        blocked in prop::collection::vec([-4..=4_i64, -4..=4], 0..40),
    ) {
        let puzzle = piece.without(blocked.into_iter().filter(|square| *square != [0, 0]));
        let near = puzzle.search_within(&[0, 0], 6).get(&target).map(|found| found.0 as i64);
        let (graph, budget) = (puzzle.graph(), Budget::apart(std::time::Duration::MAX, 1 << 20));
        if graph.unblockable_leaper().is_none()
            && let Err(error) = from_both_ends(&graph, &[0, 0].into(), &square(&target), &budget)
        {
            prop_assert!(near.is_none() && error.to_string().contains("nor a proof"), "{error}");
            return Ok(());
        }
        let moves = checked_path(&puzzle, &[0, 0], &target);
        prop_assert!(near.map_or(moves == -1 || moves > 6, |near| moves == near), "{moves}");
    }

    /// On any route, however long, it is a lower bound that A* can trust from either end.
    #[test]
    fn an_aimed_heuristic_falls_by_at_most_one_with_each_move(
        puzzle in prop_oneof![2..4_usize, 2..=8_usize].prop_flat_map(any_piece),
        runs in prop::collection::vec((any::<prop::sample::Index>(), 0..1_i64 << 50, prop_oneof![0..50, 46..50]), 1..6),
    ) {
        let (graph, budget) = (puzzle.graph(), &Budget::ample());
        let steps: Vec<_> = puzzle.steps().into_iter().map(|step| step.offset).collect();
        let start = vec![0; puzzle.sides.len()];
        let (mut target, mut moves) = (start.clone(), 0);
        let mut corners = vec![start.clone()];
        for (choice, times, shift) in runs {
            target.iter_mut().zip(choice.get(&steps)).for_each(|(at, leg)| *at += leg * (times >> shift));
            moves += (times >> shift) as u64;
            corners.push(target.clone());
        }
        let heuristic = Heuristic::sharpened(&graph, budget).unwrap().value;
        let heuristic = heuristic.aimed(&graph, [&square(&start), &square(&target)], budget).unwrap().unwrap();
        prop_assert!(heuristic.bound(&start, &target).unwrap() <= moves);
        for (here, step) in corners.iter().flat_map(|here| steps.iter().map(move |step| (here, step))) {
            let left = |at: &Point| heuristic.bound(at, &target).unwrap_or(u64::MAX);
            prop_assert!(left(here) < u64::MAX && left(here) <= left(&sum(here, step)).saturating_add(1));
            let made = |at: &Point| heuristic.bound(&start, at).unwrap();
            prop_assert!(made(&sum(here, step)) <= made(here) + 1);
        }
    }

    /// The moves are those that keep a sum of multiples of the coordinates whole, or from falling.
    #[test]
    fn a_target_off_the_lattice_or_outside_the_cone_needs_no_search(
        vectors in (2..=8_usize).prop_flat_map(|axes| prop::collection::vec(prop::collection::vec(-9..=9_i64, axes), 3..60)),
        modulus in prop::option::of(2..6_i64),
        scale in prop::sample::select(&[1, FAR / 10 + 1][..]),
    ) {
        let (weights, vectors) = vectors.split_first().unwrap();
        let is_move = |vector: &&Point| {
            let product: i128 = vector.iter().zip(weights).map(|(&a, &b)| i128::from(a) * i128::from(b)).sum();
            modulus.map_or(product >= 0, |modulus| product % i128::from(modulus) == 0)
        };
        let moves = vectors.iter().filter(is_move).filter(|legs| legs.iter().any(|&leg| leg != 0));
        let puzzle = Puzzle::moving(&vec![0; weights.len()], moves.map(|legs| Step::new(legs, &[])));
        prop_assume!(!puzzle.moves.is_empty());
        let (graph, start) = (puzzle.graph(), square(&puzzle.sides));
        let targets = vectors.iter().map(|legs| legs.iter().map(|leg| leg * scale).collect::<Point>());
        for target in targets.filter(|target| !is_move(&target)).take(3) {
            let heuristic = Heuristic::new(&graph);
            prop_assert!(heuristic.aimed(&graph, [&start, &square(&target)], &Budget::ample()).unwrap().is_none());
        }
    }

    /// That makes it a lower bound, and one that A* can trust.
    #[test]
    fn a_sharpened_heuristic_changes_by_at_most_one_with_each_move(
        leaps in prop::collection::vec(prop_oneof![8 => (0..6_u32, 1..9_u32), 1 => (0..=1000_u32, 1..=1000_u32)], 2..5),
        offsets in [(-FAR..=FAR, prop_oneof![0..60, 54..60]), (-FAR..=FAR, prop_oneof![0..60, 54..60])],
    ) {
        let puzzle = Puzzle::infinite(2, &leaps);
        let heuristic = Heuristic::sharpened(&puzzle.graph(), &Budget::ample()).unwrap().value;
        prop_assert_eq!(heuristic.bound(&[7, -7], &[7, -7]), Some(0));
        let here = offsets.map(|(offset, shift)| offset >> shift);
        let bound = heuristic.bound(&[0, 0], &here);
        for there in puzzle.neighbours(&here) {
            let change = bound.zip(heuristic.bound(&[0, 0], &there)).map(|(here, there)| here.abs_diff(there));
            prop_assert!(change.is_some() == bound.is_some() && change <= Some(1));
        }
    }

    /// The true distance is the only function that satisfies this everywhere.
    #[test]
    fn far_out_a_formula_is_one_more_than_its_least_neighbour(
        (leap, dimensions) in prop_oneof![((0..=1000_u32, 1..=1000_u32), Just(2)), (Just(KNIGHT), 2..=8_usize)],
        offsets in prop::collection::vec((-FAR..=FAR, prop_oneof![0..60, 50..60]), 8),
    ) {
        let puzzle = Puzzle::infinite(dimensions, &[leap]);
        let formula = Formula::exact(&puzzle.graph()).unwrap();
        let target: Point = offsets[..dimensions].iter().map(|(offset, shift)| offset >> shift).collect();
        let distance = |square: &Point| formula.distance(&vec![0; dimensions], square);
        let least = puzzle.neighbours(&target).iter().filter_map(distance).min();
        prop_assume!(target.iter().any(|&offset| offset != 0));
        prop_assert_eq!(distance(&target), least.map(|moves| moves + 1));
    }
}

proptest! {
    #![proptest_config(cases(300))]

    /// Long enough for A* to make runs of equal moves, with obstacles where they would go.
    #[test]
    fn long_runs_stop_at_obstacles(
        (open, [a, b]) in prop::sample::select(vec![
            (Puzzle::knight(&[0; 2]), [1, 2]),
            (Puzzle::infinite(2, &[(2, 3)]), [2, 3]),
            (Puzzle::infinite(2, &[(0, 1), (1, 1)]), [1, 1]),
            (Puzzle::named(&[0; 2], "xiangqi-horse"), [1, 2]),
            (Puzzle::jumping(&[0; 2], &[[2, 1], [2, -1], [-1, 2], [-1, -2]]), [1, 2]),
            (Puzzle::moving(&[0; 2], [Step::new(&[2, 1], &[&[2, 2]]), Step::new(&[1, 0], &[]), Step::new(&[0, 1], &[])]), [1, 2]),
        ]),
        target in [700..=1200_i64, 1..=620],
        hindrances in prop::collection::vec((1..300_i64, any::<bool>(), [-1..=0_i64, -1..=1]), 1..12),
    ) {
        let open = open.on(&[1200, 620]);
        let blocked = hindrances.iter().map(|&(times, near_start, [back, aside])| match near_start {
            true => [1 + b * times + back, 1 + a * times + aside],
            false => [target[0] - b * times + back, target[1] - a * times + aside],
        });
        let puzzle = open.clone().without(blocked.filter(|square| open.is_free(square) && *square != [1, 1]));
        let graph = finite(&puzzle);
        let start = Square::from([1, 1]);
        let array = search_array(&graph, &start, &Budget::ample()).unwrap().value;
        prop_assert_eq!(checked_path(&puzzle, &start, &target), signed(array.get(graph.extent().index(&target))));
    }
}

#[test]
fn levels_are_charged_for_as_far_as_they_reach() {
    let graph = Puzzle::knight(&[3, 1_000_000]).graph();
    let search = |col| {
        let budget = &Budget::apart(std::time::Duration::from_secs(600), 1 << 20);
        let [start, goal] = [1, col].map(|col| std::iter::once(Square::from([1, col])));
        let scope = Scope { graph: &graph, most: u64::MAX, budget };
        scope.towards(start, goal, &mut Effort::unlimited()).map(drop).map_err(crate::Error::from)
    };
    assert!(search(1000).is_ok());
    assert!(search(1_000_000).unwrap_err().is_past_work_memory());
}
