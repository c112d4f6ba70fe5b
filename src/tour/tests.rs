//! Verdicts and tours, checked by the oracle.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::{
    choices::Choices,
    effort::{Effort, Stop},
    problem::Problem,
    sieve::Sieve,
    *,
};
use crate::{
    model::TwoWayGraph,
    oracle::{KNIGHT, Point, Puzzle, any_query, any_tour_query, cases, square},
    resources::Budget,
};

pub(super) fn finite(puzzle: &Puzzle) -> TwoWayGraph {
    let graph = puzzle.graph().finite("a test").unwrap();
    let tried = || TwoWayGraph::by_trial(&graph, "a test", &Budget::ample()).unwrap();
    TwoWayGraph::by_moves(&graph).unwrap_or_else(tried)
}

fn verdict(graph: &TwoWayGraph, options: TourOptions) -> TourVerdict {
    find(graph, &options, &plan(graph, &options).unwrap(), &Budget::ample()).unwrap().into()
}

fn wanted(start: Option<&[i64]>, closed: bool) -> TourOptions {
    TourOptions { start: start.map(square), closed, ..Default::default() }
}

/// Whether there is a tour; it is checked if there is.
fn has_tour(puzzle: &Puzzle, options: TourOptions) -> bool {
    match verdict(&finite(puzzle), options) {
        TourVerdict::Found(tour) => {
            let start = options.start.as_deref();
            puzzle.assert_is_tour(
                &tour.squares(0..u64::MAX),
                start,
                options.closed,
                options.reachable_only,
            );
            assert!(
                options
                    .end
                    .is_none_or(|end| tour.iter().nth(tour.length() as usize - 1) == Some(end))
            );
            assert!(options.method.is_none_or(|method| method == tour.method()));
            true
        }
        TourVerdict::Impossible(_) => false,
        TourVerdict::Undecided(_) => panic!("undecided: {puzzle:?}, {options:?}"),
    }
}

#[track_caller]
fn assert_tour(puzzle: &Puzzle, options: TourOptions) {
    assert!(has_tour(puzzle, options), "{puzzle:?}, {options:?}");
}

fn assert_follows_theory(sides: [i64; 2], start: Option<&[i64]>) {
    for closed in [false, true] {
        let expected = crate::oracle::rectangle_has_tour(sides, start, closed);
        assert_eq!(
            has_tour(&Puzzle::knight(&sides), wanted(start, closed)),
            expected,
            "{sides:?} from {start:?}, closed: {closed}"
        );
    }
}

fn assert_follows_theory_from_every_start(sides: [i64; 2]) {
    assert_follows_theory(sides, None);
    Puzzle::knight(&sides)
        .squares()
        .iter()
        .for_each(|start| assert_follows_theory(sides, Some(start)));
}

#[test]
fn every_start_on_every_rectangle_up_to_twelve_by_twelve() {
    (1..=12).for_each(|rows| {
        (1..=12).for_each(|cols| assert_follows_theory_from_every_start([rows, cols]))
    });
}

/// Longer boards only repeat the extensions, around a core that is one of these.
#[test]
fn every_core_of_a_narrow_board() {
    (13..=40).for_each(|cols| assert_follows_theory_from_every_start([3, cols]));
    (13..=24).for_each(|rows| assert_follows_theory_from_every_start([rows, 4]));
}

/// So every odd board has a tour from every start of the right colour.
#[test]
fn every_odd_block_of_a_tiled_board() {
    let mut seen = BTreeSet::new();
    let is_new = |&(side, start): &(i64, i64)| {
        let [before, after] = tiled::margins(side, start);
        seen.insert((side - before - after, start - before, before > 0, after > 0))
    };
    let cuts: Vec<_> = (5..60)
        .step_by(2)
        .flat_map(|side| (0..side).map(move |start| (side, start)))
        .filter(is_new)
        .collect();
    for &(rows, row) in &cuts {
        for &(cols, col) in cuts.iter().filter(|(_, col)| (row + col) % 2 == 0) {
            assert_tour(&Puzzle::knight(&[rows, cols]), wanted(Some(&[row + 1, col + 1]), false));
        }
    }
}

#[test]
fn every_closed_block_and_join_of_a_tiled_board() {
    (5..=30).for_each(|rows| (5..=30).for_each(|cols| assert_follows_theory([rows, cols], None)));
}

#[test]
fn long_and_large_rectangles() {
    for (sides, start) in [
        ([3, 2001], [2, 1000]),
        ([4, 1999], [4, 777]),
        ([7, 100], [3, 3]),
        ([999, 1001], [500, 400]),
    ] {
        assert_follows_theory(sides, Some(&start));
    }
    for sides in [[9, 1, 14], [1, 30, 3]] {
        assert_tour(&Puzzle::knight(&sides), wanted(Some(&sides), true));
    }
}

#[test]
fn boxes_have_closed_tours_where_the_theorem_says() {
    // Sides up to 11 make every kind of block, beside every other.
    let solids =
        (2..=11).flat_map(|a| (2..=11).flat_map(move |b| (2..=11).map(move |c| vec![a, b, c])));
    let thin = [[2, 3, 4], [3, 3, 4], [2, 3, 5], [5, 3, 2], [2, 3, 13], [7, 7, 2]].into_iter();
    let stacked = thin.flat_map(|base| {
        [&[2][..], &[3, 3], &[1, 2, 3], &[2; 5], &[3; 5]].map(|more| [more, &base].concat())
    });
    for sides in solids.chain(stacked).chain([
        vec![8; 4],
        vec![2, 3, 4001],
        vec![3, 3, 2000],
        vec![5, 5, 5, 5, 2],
    ]) {
        let mut sorted = sides.clone();
        sorted.sort_unstable_by(|a, b| b.cmp(a));
        let expected = sorted[0] >= 4 && sorted[1] >= 3 && sides.iter().any(|side| side % 2 == 0);
        assert_eq!(
            has_tour(&Puzzle::knight(&sides), wanted(Some(&sides), true)),
            expected,
            "{sides:?}"
        );
    }
    assert_tour(&Puzzle::knight(&[8, 8, 8]), wanted(Some(&[4, 5, 6]), false));
    assert_tour(&Puzzle::knight(&[5, 7, 9]), wanted(None, false));
}

/// The answer of exact search alone, with no theorem.
fn by_exact_search(puzzle: &Puzzle, start: Option<&[i64]>, closed: bool) -> bool {
    let graph = finite(puzzle);
    let budget = Budget::ample();
    let adjacency = search::adjacency(&graph, puzzle.squares().len(), None, &budget).unwrap();
    match search::find(
        &graph,
        &adjacency,
        [start.map(square), None],
        closed,
        &mut vec![TourMethod::ExactSearch],
        &budget,
    ) {
        Ok(_) => true,
        Err(Stop::Proved(_)) => false,
        Err(stop) => panic!("{puzzle:?} from {start:?}: {stop:?}"),
    }
}

#[test]
fn exact_search_confirms_the_theorems() {
    let rectangles = [(1, 5), (2, 8), (3, 12), (4, 7), (5, 7), (6, 6)]
        .into_iter()
        .flat_map(|(rows, most)| (rows..=most).map(move |cols| vec![rows, cols]));
    let boxes = [[2, 2, 2], [2, 2, 6], [2, 3, 3], [3, 3, 3], [2, 3, 4], [3, 3, 4]].map(Vec::from);
    for puzzle in rectangles.chain(boxes).map(|sides| Puzzle::knight(&sides)) {
        let squares = puzzle.squares();
        let queries = squares
            .iter()
            .map(|start| (Some(&start[..]), false))
            .chain([(None, false), (None, true)]);
        for (start, closed) in queries {
            let objects = matches!(
                plan(&finite(&puzzle), &wanted(start, closed)),
                Ok(TourPlan::Impossible(_))
            );
            assert_eq!(
                by_exact_search(&puzzle, start, closed),
                !objects,
                "{:?} from {start:?}, closed: {closed}",
                puzzle.sides
            );
        }
    }
}

fn by(method: TourMethod, start: Option<&[i64]>, closed: bool) -> TourOptions {
    TourOptions { method: Some(method), ..wanted(start, closed) }
}

#[test]
fn warnsdorff_handles_the_sizes_that_stop_the_plain_rule() {
    for (side, start) in [(5, 1), (8, 4), (15, 1), (76, 1), (76, 38), (76, 75), (300, 150)] {
        for closed in [false, side % 2 == 0] {
            assert_tour(
                &Puzzle::knight(&[side, side]),
                by(TourMethod::Warnsdorff, Some(&[start, start]), closed),
            );
        }
    }
}

/// Each square's network, and its quarter.
fn circuits_walked(options: TourOptions) -> Vec<(u8, [i64; 2])> {
    let puzzle = Puzzle::knight(&[8, 8]);
    assert_tour(&puzzle, options);
    let TourVerdict::Found(tour) = verdict(&finite(&puzzle), options) else { unreachable!() };
    let circuit = |square: crate::Square| {
        let [row, col] = [square[0] - 1, square[1] - 1];
        let network =
            ["ABCD", "CDAB", "BADC", "DCBA"][row as usize % 4].as_bytes()[col as usize % 4];
        (network, [row / 4, col / 4])
    };
    tour.iter().map(circuit).collect()
}

#[test]
fn squares_and_diamonds_walks_whole_circuits_and_one_network_after_another() {
    for (start, closed) in
        Puzzle::knight(&[8, 8]).squares().iter().flat_map(|start| [(start, false), (start, true)])
    {
        let mut walked = circuits_walked(by(TourMethod::SquaresAndDiamonds, Some(start), closed));
        // A closed tour is entered at its start, which may be within a network.
        let entered = walked.iter().take_while(|at| closed && at.0 == walked[0].0).count();
        walked.rotate_left(entered);
        assert_eq!(walked.chunk_by(|a, b| a.0 == b.0).count(), 4, "from {start:?}");
        assert_eq!(walked.chunk_by(PartialEq::eq).count(), 16, "from {start:?}, closed: {closed}");
    }
}

#[test]
fn squares_and_diamonds_leaves_a_circuit_early_to_come_back_to_its_end() {
    let options = between(&[1, 1], &[2, 3]);
    let walked =
        circuits_walked(TourOptions { method: Some(TourMethod::SquaresAndDiamonds), ..options });
    assert_eq!(walked[0], walked[63]);
    assert_eq!(walked.chunk_by(PartialEq::eq).count(), 17);
}

fn between(start: &[i64], end: &[i64]) -> TourOptions {
    TourOptions { end: Some(square(end)), ..wanted(Some(start), false) }
}

/// These are past the size of a block, so a refusal has to come from an argument. A search confirms each
/// one that is not about colours or inner lines.
#[test]
fn both_ends_on_the_shortest_rectangles_that_are_cut() {
    for sides in
        [[3, 31], [32, 3], [4, 7], [4, 8], [46, 4], [5, 19], [20, 5], [6, 16], [7, 14], [15, 7]]
    {
        let puzzle = Puzzle::knight(&sides);
        let graph = finite(&puzzle);
        let budget = Budget::ample();
        let squares = puzzle.squares();
        let adjacency = search::adjacency(&graph, squares.len(), None, &budget).unwrap();
        let pairs = squares.iter().flat_map(|start| squares.iter().map(move |end| (start, end)));
        for (number, (start, end)) in pairs.enumerate() {
            let options = between(start, end);
            match plan(&graph, &options).unwrap() {
                TourPlan::Impossible(reason) if !reason.to_string().contains("colour") => {
                    let methods = &mut vec![TourMethod::ExactSearch];
                    let search =
                        search::find(&graph, &adjacency, options.ends(), false, methods, &budget);
                    assert!(matches!(search, Err(Stop::Proved(_))), "{sides:?}: {options:?}");
                }
                TourPlan::Construct(_) if number % 13 == 0 => assert_tour(&puzzle, options),
                _ => {}
            }
        }
    }
}

#[test]
fn small_boards_that_defeat_backtracking_have_proofs() {
    let leaper = |sides: [i64; 2], leap| Puzzle::new(&sides, &[leap]);
    for (puzzle, closed, words) in [
        (leaper([12, 12], (2, 3)), true, "cover the board with circuits"),
        (leaper([11, 11], (1, 4)), false, "cover the board with circuits"),
        (
            Puzzle::knight(&[4, 20]).without([[2, 10], [4, 5]]),
            true,
            "cover the board with circuits",
        ),
        (leaper([8, 8], (1, 4)), false, "SAT solver"),
    ] {
        let outcome = verdict(&finite(&puzzle), wanted(None, closed));
        assert!(
            matches!(&outcome, TourVerdict::Impossible(reason) if reason.contains(words)),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_large_board_with_holes_goes_to_the_method_that_makes_progress() {
    let open = Puzzle::knight(&[200, 200]);
    let is_hole = |at: &Point| {
        at.iter().all(|at| (5..195).contains(at))
            && (at[0] * at[0] * 7 + at[1] * at[1] * 13 + at[0] * at[1]) % 101 < 6
    };
    let (mut even, mut odd): (Vec<_>, Vec<_>) =
        open.squares().into_iter().filter(is_hole).partition(|at| (at[0] + at[1]) % 2 == 0);
    even.truncate(odd.len());
    odd.truncate(even.len());
    let puzzle = open.without(even).without(odd);
    assert_tour(&puzzle, wanted(None, true));
    assert_tour(
        &puzzle,
        TourOptions { method: Some(TourMethod::Vandermonde), ..wanted(None, false) },
    );
}

/// By the sieve and the SAT solver, which small boards would not get as far as.
fn by_proof_alone(puzzle: &Puzzle, options: TourOptions) -> bool {
    let graph = finite(puzzle);
    let budget = &Budget::ample();
    let adjacency = search::adjacency(&graph, puzzle.squares().len(), None, budget).unwrap();
    let prove = || {
        let Some(problem) =
            search::problem(&graph, &adjacency, options.ends(), options.closed, budget)?
        else {
            return Ok(());
        };
        let effort = &mut Effort::new(u64::MAX, budget);
        let network = problem.network(budget)?;
        let mut choices = Choices::new(network.adjacency());
        let mut sieve = Sieve::new(&network, effort)?;
        if !choices.settle()
            || sieve.as_mut().is_some_and(|sieve| !sieve.sift(&mut choices, effort).unwrap())
        {
            return Err(Stop::Proved("".into()));
        }
        let tour = problem.tour_from(&exact::prove(&network, &mut choices, sieve, effort)?);
        let squares: Vec<_> =
            tour.into_iter().flat_map(|vertex| problem.square(vertex).to_vec()).collect();
        puzzle.assert_is_tour(&squares, options.start.as_deref(), options.closed, false);
        Ok(())
    };
    prove().inspect_err(|stop| assert!(matches!(stop, Stop::Proved(_)), "{stop:?}")).is_ok()
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn no_proof_rules_out_a_tour_that_exists((puzzle, [start, end], closed) in any_tour_query()) {
        let expected = puzzle.tours([start.as_deref(), end.as_deref()], closed) > 0;
        let options = TourOptions { end: end.as_deref().map(square), ..wanted(start.as_deref(), closed) };
        prop_assert_eq!(has_tour(&puzzle, options), expected);
        prop_assert_eq!(by_proof_alone(&puzzle, options), expected);
        for method in [TourMethod::Warnsdorff, TourMethod::Vandermonde].into_iter().filter(|_| expected) {
            let graph = finite(&puzzle);
            let budget = &Budget::ample();
            let adjacency = search::adjacency(&graph, puzzle.squares().len(), None, budget).unwrap();
            if let Some(problem) = search::problem(&graph, &adjacency, options.ends(), closed, budget).unwrap() {
                let outcome = search::attempt(method, &problem, &mut Effort::new(100_000, budget));
                prop_assert!(matches!(outcome, Ok(_) | Err(Stop::GaveUp)), "{:?}", outcome);
            }
        }
    }

    #[test]
    fn a_rectangle_with_an_end_given_is_never_undecided(
        (sides, start, end) in prop_oneof![[3..=6_i64, 3..=300], [3..=40_i64, 3..=40]]
            .prop_flat_map(|sides| (Just(sides), [1..=sides[0], 1..=sides[1]], [1..=sides[0], 1..=sides[1]])),
    ) {
        let puzzle = Puzzle::knight(&sides);
        let has_both = has_tour(&puzzle, between(&start, &end));
        let has_end = has_tour(&puzzle, TourOptions { start: None, ..between(&start, &end) });
        prop_assert_eq!(has_end, crate::oracle::rectangle_has_tour(sides, Some(&end), false));
        let colours_fit = start != end && has_end && (start.iter().chain(&end).sum::<i64>() + sides[0] * sides[1]) % 2 == 1;
        prop_assert!(sides[0].min(sides[1]) < 6 || has_both == colours_fit);
    }
}

#[test]
fn vandermonde_closes_every_even_rectangle_up_to_a_hundred() {
    for (rows, cols) in
        (6..=100).step_by(2).flat_map(|rows| (6..=100).step_by(2).map(move |cols| (rows, cols)))
    {
        assert_tour(&Puzzle::knight(&[rows, cols]), by(TourMethod::Vandermonde, None, true));
    }
}

#[test]
fn giraffe_zebra_and_camel() {
    let giraffe = (1, 4);
    let zebra = (2, 3);
    let camel = (1, 3);
    let closed =
        [10, 14, 16, 18, 20, 100].into_iter().flat_map(|side| [(giraffe, side), (zebra, side)]);
    let open = [15, 17, 19]
        .into_iter()
        .flat_map(|side| [(giraffe, side), (zebra, side)])
        .chain([(giraffe, 9), (giraffe, 13)]);
    for (leap, side) in closed.chain(open) {
        assert_tour(&Puzzle::new(&[side, side], &[leap]), wanted(None, side % 2 == 0));
    }
    for side in [6, 8, 10, 12, 14, 100] {
        let puzzle = Puzzle::new(&[side, side], &[camel]);
        assert_tour(&puzzle, TourOptions { reachable_only: true, ..wanted(None, true) });
        assert!(!has_tour(&puzzle, wanted(None, false)));
    }
}

#[test]
fn a_method_that_gives_up_proves_nothing() {
    let graph = finite(&Puzzle::knight(&[4, 6]));
    let budget = Budget::ample();
    let adjacency = search::adjacency(&graph, 24, None, &budget).unwrap();
    let problem = Problem::new(&graph, &adjacency, [None; 2], true, &budget).unwrap();
    for method in [TourMethod::Warnsdorff, TourMethod::Vandermonde] {
        assert!(matches!(
            search::attempt(method, &problem, &mut Effort::new(100_000, &budget)),
            Err(Stop::GaveUp)
        ));
    }
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn samples_up_to_sixty_by_sixty((sides, start) in [1..=60_i64, 1..=60].prop_flat_map(|sides| (Just(sides), [1..=sides[0], 1..=sides[1]]))) {
        assert_follows_theory(sides, Some(&start));
    }

    #[test]
    fn verdicts_match_plain_backtracking((puzzle, start, _) in any_query(10), closed: bool, from_start: bool, reachable_only: bool) {
        prop_assume!(puzzle.free_squares().len() <= 16 && puzzle.is_two_way());
        let start = (from_start || reachable_only).then_some(&start[..]);
        let expected = puzzle.has_tour(start, closed, reachable_only);
        prop_assert_eq!(has_tour(&puzzle, TourOptions { reachable_only, ..wanted(start, closed) }), expected);
        prop_assert!(reachable_only || by_exact_search(&puzzle, start, closed) == expected);
    }

    #[test]
    fn verdicts_on_boards_with_holes_match_plain_backtracking(holes in prop::collection::vec([1..=5_i64, 1..=5], 4..10), closed: bool) {
        let puzzle = Puzzle::knight(&[5, 5]).without(holes);
        prop_assert_eq!(has_tour(&puzzle, wanted(None, closed)), puzzle.has_tour(None, closed, false));
    }

    #[test]
    fn a_stretch_is_part_of_the_whole(sides in [3..=150_i64, 9..=150], first in 0..25_000_u64, len in 0..3000_u64) {
        let graph = finite(&Puzzle::knight(&sides));
        let found = || match verdict(&graph, wanted(Some(&[sides[0], 3]), false)) {
            TourVerdict::Found(tour) => tour,
            other => panic!("{other:?}"),
        };
        let whole = found().squares(0..u64::MAX);
        let expected: Vec<_> = whole.into_iter().skip(2 * first as usize).take(2 * len as usize).collect();
        prop_assert_eq!(found().squares(first..first + len), expected);
    }

    #[test]
    fn an_iterator_gives_the_same_squares(
        sides in prop::sample::select(vec![vec![3, 700], vec![50, 61], vec![40, 1, 60], vec![12, 12, 12]]),
        skipped in prop::collection::vec(0..1500_usize, 0..5),
    ) {
        let TourVerdict::Found(tour) = verdict(&finite(&Puzzle::knight(&sides)), wanted(None, false)) else { panic!("no tour") };
        let whole = tour.squares(0..u64::MAX);
        let mut expected = whole.chunks(sides.len()).map(square);
        let mut squares = tour.iter();
        for count in skipped {
            prop_assert_eq!(squares.nth(count), expected.nth(count));
        }
        prop_assert_eq!(squares.size_hint().1, Some(expected.len()));
        prop_assert!(squares.eq(expected));
    }

    #[test]
    fn any_stretch_of_a_huge_tour_is_legal(sides in [5..=1_000_000_000_i64, 5..=1_000_000_000], fraction in 0.0..1.0) {
        let puzzle = Puzzle::new(&sides, &[KNIGHT]);
        let start = [(sides[0] / 2) | 1, (sides[1] / 3) | 1];
        let closed = sides[0] * sides[1] % 2 == 0;
        let TourVerdict::Found(tour) = verdict(&finite(&puzzle), wanted(Some(&start), closed)) else { panic!("no tour") };
        let first = (tour.length() as f64 * fraction) as u64;
        let stretch: Vec<Point> = tour.squares(first..first + 500).chunks(2).map(Vec::from).collect();
        puzzle.assert_is_path(&stretch, &stretch[0], &stretch[stretch.len() - 1]);
        prop_assert_eq!(stretch.iter().collect::<BTreeSet<_>>().len(), stretch.len());
        prop_assert_eq!(tour.squares(0..1), start);
        prop_assert!(!closed || puzzle.is_move(&start, &tour.squares(tour.length() - 1..u64::MAX)));
    }
}
