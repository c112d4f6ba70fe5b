//! Requests that have a quick way and a slow one. Each gets the right answer, and what it leaves in the cache,
//! or the little memory that it gets by with, shows that it took the quick way.

use knight_solver::{Board, Graph, Limit, RouteOptions, Solver, SolverOptions, Square, Via};
use proptest::prelude::*;

use crate::{
    harness::{MIB, RUNTIME, soon},
    oracle::{Point, Puzzle, any_maze, cases, square},
};

fn with_work_memory(bytes: usize) -> Solver {
    let mut options = SolverOptions::default();
    options.work_bytes = bytes;
    Solver::new(options)
}

fn points(squares: &[Square]) -> Vec<Point> {
    squares.iter().map(|square| square.to_vec()).collect()
}

#[tokio::test]
async fn a_way_round_a_wall_is_the_same_on_a_board_of_any_size() {
    let wall = || (700..1300).flat_map(|row| [[row, 1000], [row, 1001]]);
    let [start, target] = [[1000, 990], [1000, 1010]].map(Square::from);
    let ask = async |puzzle: Puzzle| {
        // A search square by square needs several times this memory.
        let (solver, graph) = (with_work_memory(12 * MIB), puzzle.without(wall()).graph());
        let mut options = RouteOptions::default();
        options.nearest = true;
        let (units, targets) = ([start], [target, [1, 2000].into()]);
        let nearest = solver.find_routes(&graph, &units, &targets, options);
        let path = solver.shortest_path(&graph, start, target, false).await.unwrap().squares;
        let mut listed = solver.list_paths(&graph, start, target).await.unwrap();
        (nearest.await.unwrap()[0].as_ref().unwrap().moves, path, listed.next_path().await.unwrap())
    };
    let small = Puzzle::knight(&[2000, 2000]);
    let expected = ask(small.clone()).await;
    let small = small.without(wall());
    small.assert_is_path(&points(&expected.1), &start, &target);
    let field = Solver::default().distance_field(&small.graph(), start, None).await.unwrap();
    assert_eq!([expected.0, expected.1.len() as u64 - 1].map(Some), [field.moves_to(&target); 2]);
    for sides in [[20_000, 20_000], [1_000_000_000_000, 2000], [0, 0]] {
        assert_eq!(ask(Puzzle::knight(&sides)).await, expected, "{sides:?}");
    }
}

proptest! {
    #![proptest_config(cases(60))]

    /// A wall closes the maze off, so windows of several sizes are tried on the way.
    #[test]
    fn windows_change_no_distance((maze, start, target) in any_maze(40_000)) {
        let reach = maze.steps().iter().map(|step| step.offset[0].abs()).max().unwrap();
        let (mut beyond, mut sides) = (maze.sides.clone(), maze.sides.clone());
        (beyond[0], sides[0]) = (beyond[0] + reach, 1_000_000_000_000);
        let wall = maze.on(&beyond).squares().into_iter().filter(|at| at[0] > maze.sides[0]);
        let puzzle = Puzzle { sides, ..maze.clone() }.without(wall);
        prop_assume!(puzzle.blocked.len() < 250_000);
        let (solver, graph) = (Solver::default(), puzzle.graph());
        let path = RUNTIME.block_on(solver.shortest_path(&graph, square(&start), square(&target), false));
        let path = points(&path.unwrap().squares);
        let expected = puzzle.search_within(&start, u64::MAX).get(&target).map(|found| found.0);
        prop_assert_eq!((path.len() as u64).checked_sub(1), expected);
        if expected.is_some() {
            puzzle.assert_is_path(&path, &start, &target);
        }
    }
}

#[tokio::test]
async fn the_nearest_of_few_and_a_first_listed_path_need_nothing_for_the_whole_board() {
    let (solver, puzzle) = (Solver::default(), Puzzle::knight(&[10_000, 10_000]).without([[2, 3]]));
    let (graph, unit) = (puzzle.graph(), Square::from([5000, 5000]));
    let mut options = RouteOptions::default();
    options.nearest = true;
    let targets = [[9000, 10_000].into(), [1000, 5000].into()];
    let route = solver.find_routes(&graph, &[unit], &targets, options).await.unwrap().remove(0);
    assert_eq!(route.map(|route| (route.target, route.moves)), Some((1, 2000)));

    let mut paths = solver.list_paths(&graph, [1, 1].into(), [100, 74].into()).await.unwrap();
    for expected in Puzzle::knight(&[200, 200]).without([[2, 3]]).paths(&[1, 1], &[100, 74], 58, 50)
    {
        assert_eq!(points(&paths.next_path().await.unwrap().unwrap()), expected);
    }
    assert!(solver.cache_stats().bytes < 1000);
}

#[tokio::test]
async fn a_piece_whose_moves_all_cost_the_same_takes_the_formula() {
    let graph = Graph::new(Board::infinite(2).unwrap(), "knight*7".parse().unwrap());
    let mut options = RouteOptions::default();
    options.steps = Some(1);
    let cost = async |moves: i64, options| {
        let ends = [[0, 0], [moves, 2 * moves]].map(Square::from);
        let routes = Solver::default().find_routes(&graph, &ends[..1], &ends[1..], options).await;
        routes
            .map(|routes| routes[0].as_ref().map(|route| route.cost))
            .map_err(|error| error.limit())
    };
    assert_eq!(soon(cost(1_000_000_000, options)).await, Ok(Some(7_000_000_000)));
    assert_eq!(cost(10_000_000_000, options).await, Err(Some(Limit::RouteCost)));
    for (most, expected) in [(69, None), (70, Some(70))] {
        options.max_cost = Some(most);
        assert_eq!(cost(10, options).await, Ok(expected));
    }
}

#[tokio::test]
async fn routes_from_one_unit_read_its_array() {
    let wall = (1..=190).flat_map(|col| [[100, col], [101, col]]);
    let (solver, graph) = (Solver::default(), Puzzle::knight(&[200, 200]).without(wall).graph());
    let (unit, options) = (Square::from([1, 1]), RouteOptions::default());
    let targets: Vec<_> = (1..=40).map(|col| Square::from([200, col])).collect();
    let searched = Solver::default().find_routes(&graph, &[unit], &targets, options).await.unwrap();
    solver.distance_field(&graph, unit, None).await.unwrap();
    assert_eq!(solver.find_routes(&graph, &[unit], &targets, options).await.unwrap(), searched);
    assert_eq!(solver.cache_stats().entries, 1);
}

#[tokio::test]
async fn a_path_or_a_reach_that_must_be_too_large_is_refused_without_a_search() {
    let (solver, graph) =
        (Solver::default(), Puzzle::knight(&[1000, 1000]).without([[2, 3]]).graph());
    let stops: Vec<_> = (0..1000).map(|at| Square::from([1 + at % 2 * 900, 1 + at / 2])).collect();
    let path = solver.shortest_path_via(&graph, stops[0], Via::InOrder(&stops), stops[0], false);
    assert_eq!(path.await.unwrap_err().limit(), Some(Limit::PathMoves));
    assert_eq!(solver.cache_stats().entries, 0);
    let path =
        solver.shortest_path_via(&graph, stops[0], Via::InOrder(&stops[..200]), stops[0], false);
    let mut moves = 0;
    for leg in [&stops[..200], &stops[..1]].concat().windows(2) {
        moves += solver.min_moves(&graph, leg[0], leg[1], None).await.unwrap().moves.unwrap();
    }
    assert_eq!(path.await.unwrap().squares.len() as u64, moves + 1);

    // A search would run out of this memory long before it came to the limit on squares.
    let (solver, vast) =
        (with_work_memory(MIB), Puzzle::knight(&[1_000_000_000; 2]).without([[2, 3]]));
    let reach = solver.reach(&vast.graph(), &[[1, 1].into()], None).await;
    assert_eq!(reach.unwrap_err().limit(), Some(Limit::ReachedSquares));
    let walled_in = solver.reach(&vast.without([[3, 2]]).graph(), &[[1, 1].into()], None).await;
    assert_eq!(walled_in.unwrap().len(), 1);
}
