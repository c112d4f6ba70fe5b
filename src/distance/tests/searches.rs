//! Searches between two squares.

use super::*;
use crate::{
    distance::{
        effort::Effort,
        levels::{Apart, Scope},
    },
    error::Result,
};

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

pub(super) fn assert_searches_match(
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

proptest! {
    #![proptest_config(cases(1200))]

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
