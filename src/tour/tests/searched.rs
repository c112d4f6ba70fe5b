//! The methods that search, and their proofs.

use proptest::prelude::*;

use super::*;
use crate::{
    oracle::{Point, any_query, any_tour_query, cases},
    tour::{
        choices::Choices,
        effort::{Effort, Stop},
        problem::Problem,
        two_factor_filter::TwoFactorFilter,
    },
};

/// The answer of exact search alone, with no theorem.
fn by_exact_search(puzzle: &Puzzle, start: Option<&[i64]>, closed: bool) -> bool {
    let graph = finite(puzzle);
    let budget = Budget::ample();
    let adjacency = search::adjacency(&graph, puzzle.squares().len(), None, &budget).unwrap();
    match search::find(
        &graph,
        &adjacency,
        &TourOptions { start: start.map(square), closed, ..Default::default() },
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

#[test]
fn small_boards_that_defeat_backtracking_have_proofs() {
    let leaper = |sides: [i64; 2], leap| Puzzle::new(&sides, &[leap]);
    for (puzzle, closed, words) in [
        (leaper([12, 12], (2, 3)), true, "the moves that remain don't join up"),
        (leaper([11, 11], (1, 4)), false, "the moves that remain don't join up"),
        (
            Puzzle::knight(&[4, 20]).without([[2, 10], [4, 5]]),
            true,
            "the moves that remain don't join up",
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

/// By the 2-factor filter and the SAT solver, which small boards would not get as far as.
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
        let mut filter = TwoFactorFilter::new(&network, effort)?;
        if !choices.settle()
            || filter.as_mut().is_some_and(|filter| !filter.sift(&mut choices, effort).unwrap())
        {
            return Err(Stop::Proved("".into()));
        }
        let tour = problem.tour_from(&exact::prove(&network, &mut choices, filter, effort)?);
        let squares: Vec<_> =
            tour.into_iter().flat_map(|vertex| problem.square(vertex).to_vec()).collect();
        puzzle.assert_is_tour(&squares, options.start.as_deref(), options.closed, false);
        Ok(())
    };
    prove().inspect_err(|stop| assert!(matches!(stop, Stop::Proved(_)), "{stop:?}")).is_ok()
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
}

proptest! {
    #![proptest_config(cases(400))]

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
}
