//! Requests that have a quick way and a slow one. Each gets the right answer, and what it leaves in the cache,
//! or the little memory that it gets by with, shows that it took the quick way.

use knight_solver::{Batch, Board, Graph, Limit, RouteOptions, Solver, SolverOptions, Square, Via};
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

#[tokio::test]
async fn a_few_odd_costs_need_no_search_by_costs() {
    let board = Board::new(&[1_000_000_000; 2]).unwrap();
    let (start, targets) = ([1000, 1000].into(), [[21_000, 21_001].into()]);
    let (solver, mut options) = (with_work_memory(12 * MIB), RouteOptions::default());
    options.steps = Some(1);
    let route = async |board| {
        let graph = Graph::new(board, knight_solver::Piece::knight());
        solver.find_routes(&graph, &[start], &targets, options).await.unwrap().remove(0).unwrap()
    };
    let direct = route(board.clone()).await;
    let fire = direct.squares().next().unwrap();
    let detour = route(board.with_changed_costs(&[(fire, 50), ([1, 1].into(), 0)]).unwrap()).await;
    assert_eq!([detour.cost, detour.moves], [direct.moves; 2]);
    assert_ne!(detour.squares().next(), Some(fire));
}

#[tokio::test]
async fn a_dear_square_is_no_wall() {
    const MIDDLE: i64 = 500_000_000_000;
    let across = [[1, MIDDLE], [2, MIDDLE]].map(|at| (at.into(), 2));
    let cases = [
        ("2x1e12", "wazir", &across[..], [[1, MIDDLE - 20], [1, MIDDLE + 20]], 41),
        ("50x50", "xiangqi-horse", &[([2, 1].into(), 50)], [[1, 1], [41, 21]], 20),
    ];
    for (board, piece, changes, [start, target], cost) in cases {
        let board = board.parse::<Board>().unwrap().with_changed_costs(changes).unwrap();
        let (solver, graph) = (Solver::default(), Graph::new(board, piece.parse().unwrap()));
        let (starts, targets) = ([start.into()], [target.into()]);
        let routes = soon(solver.find_routes(&graph, &starts, &targets, RouteOptions::default()));
        assert_eq!(routes.await.unwrap()[0].as_ref().unwrap().cost, cost);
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

    #[test]
    fn near_pairs_that_share_an_end_get_their_own_distances((maze, hub, _) in any_maze(30_000)) {
        let is_near = |at: &Point| at.iter().zip(&hub).all(|(at, hub)| at.abs_diff(*hub) <= 3);
        let others: Vec<_> = maze.free_squares().into_iter().filter(is_near).take(12).collect();
        let (graph, packed) = (maze.graph(), others.concat());
        let moves = |from: &Point, to: &Point| {
            let found = maze.search_within(from, 4).remove(to).or_else(|| maze.search_within(from, u64::MAX).remove(to));
            found.map_or(-1, |found| found.0 as i64)
        };
        let batch = |from, to| RUNTIME.block_on(Solver::default().batch_min_moves(&graph, Batch::paired(from, to))).unwrap();
        prop_assert_eq!(batch(&hub, &packed), others.iter().map(|at| moves(&hub, at)).collect::<Vec<_>>());
        prop_assert_eq!(batch(&packed, &hub), others.iter().map(|at| moves(at, &hub)).collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn near_pairs_that_share_an_end_need_neither_an_array_nor_tiles() {
    let pillars = (1..=100).flat_map(|row| (1..=200).map(move |col| [10 * row, 5 * col]));
    let (solver, puzzle) = (Solver::default(), Puzzle::knight(&[1000, 1000]).without(pillars));
    let (graph, others) =
        (puzzle.graph(), (501..=509).flat_map(|row| (501..=504).flat_map(move |col| [row, col])));
    let (others, found) = (others.collect::<Vec<i64>>(), puzzle.search_within(&[491, 491], 20));
    for misses in [36, 36] {
        let answers =
            solver.batch_min_moves(&graph, Batch::paired(&others, &[491, 491])).await.unwrap();
        assert!(others.chunks(2).map(|at| found[at].0 as i64).eq(answers));
        assert_eq!(solver.cache_stats().answer_misses, misses);
        assert!(solver.cache_stats().bytes < 20_000);
    }
}

#[tokio::test]
async fn an_end_that_many_single_calls_share_gets_its_array_soon() {
    // Small boards, and a short part of a strip.
    let wall = (1..=3).flat_map(|row| [[row, 1000], [row, 1001]]);
    for puzzle in [
        Puzzle::knight(&[40, 40]).without([[2, 3]]),
        Puzzle::named(&[40, 40], "shogi-knight").without([[2, 3]]),
        Puzzle::knight(&[3, 300_000]).without(wall),
    ] {
        let (solver, graph, target) = (Solver::default(), puzzle.graph(), [3, 7]);
        let found = puzzle.reversed().search_within(&target, u64::MAX);
        for start in (1..=40).rev().map(|at| [1, at * puzzle.sides[1] / 40]).chain([[1, 8]]) {
            let answer = solver.min_moves(&graph, start.into(), target.into(), None).await.unwrap();
            assert_eq!(answer.moves, found.get(&start[..]).map(|found| found.0));
        }
        assert!(solver.cache_stats().hits >= 30, "{:?}", solver.cache_stats());
    }
}

#[tokio::test]
async fn a_square_that_is_often_captured_stays_out_of_reach() {
    let (solver, graph) =
        (Solver::default(), Puzzle::knight(&[40, 40]).without([[20, 20]]).graph());
    let (mut options, prey) = (RouteOptions::default(), Square::from([20, 20]));
    options.capture = true;
    for unit in (0..200).map(|at| Square::from([1 + at / 40, 1 + at % 40])) {
        assert!(solver.find_routes(&graph, &[unit], &[prey], options).await.unwrap()[0].is_some());
    }
    for start in (1..=8).map(|col| Square::from([30, col])) {
        assert_eq!(solver.min_moves(&graph, start, prey, None).await.unwrap().moves, None);
    }
}

#[tokio::test]
async fn a_unit_on_a_long_strip_need_not_search_it_for_targets_that_are_cut_off() {
    let wall = (1..=3).flat_map(|row| [[row, 1000], [row, 1001]]);
    let board = Puzzle::knight(&[3, 10_000_000]).without(wall).graph().board().clone();
    let targets: Vec<_> = (1..=5).map(|at| Square::from([1, 100 * at])).collect();
    let mut options = RouteOptions::default();
    options.nearest = true;
    for piece in ["knight", "knight+wazir*2"] {
        let (graph, unit) =
            (Graph::new(board.clone(), piece.parse().unwrap()), [[1, 5_000_000].into()]);
        let routes = with_work_memory(16 * MIB).find_routes(&graph, &unit, &targets, options).await;
        assert_eq!(routes.unwrap(), [None]);
    }
}

#[tokio::test]
async fn a_horse_keeps_off_dear_squares_and_may_pass_over_them() {
    let open = Puzzle::named(&[5, 200], "xiangqi-horse").graph();
    let ends = [[3, 1], [3, 199]].map(|end| [Square::from(end)]);
    let route = async |graph: &Graph, steps| {
        let mut options = RouteOptions::default();
        options.steps = steps;
        let routes = Solver::default().find_routes(graph, &ends[0], &ends[1], options).await;
        routes.unwrap().remove(0).unwrap()
    };
    let shortest = route(&open, None).await;
    let [landed_on, next] = [50, 51].map(|at| shortest.squares().nth(at).unwrap());
    let passed_over = Square::from([landed_on[0], landed_on[1] + (next[1] - landed_on[1]) / 2]);
    for dear in [passed_over, landed_on] {
        let board = open.board().with_changed_costs(&[(dear, 50)]).unwrap();
        let graph = Graph::new(board, open.piece().clone());
        let (whole, first) = (route(&graph, None).await, route(&graph, Some(2)).await);
        assert_eq!(whole == shortest, dear == passed_over);
        assert!(whole.cost == whole.moves && whole.squares().all(|at| at != dear));
        assert!(first.cost == whole.cost && first.squares().eq(whole.squares().take(2)));
    }
}

#[tokio::test]
async fn a_horse_gets_its_next_moves_where_its_whole_routes_pass_the_memory() {
    // Corridors four squares wide, which wind from the top of the board to its bottom.
    let walls = (1..50).flat_map(|wall| (1..=250).map(move |at| [5 * wall, at + wall % 2 * 6]));
    let open = Puzzle::named(&[256, 256], "xiangqi-horse").without(walls).graph();
    let board = open.board().with_changed_costs(&[([256, 256].into(), 9)]).unwrap();
    let graph = Graph::new(board, open.piece().clone());
    let units: Vec<_> = (1..=200).map(|col| Square::from([2, col])).collect();
    let mut options = RouteOptions::default();
    options.steps = Some(1);
    let routes = async |solver: Solver| {
        solver.find_routes(&graph, &units, &[[250, 128].into()], options).await.unwrap()
    };
    let expected = routes(Solver::default()).await;
    assert!(expected.iter().all(|route| route.as_ref().unwrap().moves > 5000));
    assert_eq!(routes(with_work_memory(8 * MIB)).await, expected);
}

#[tokio::test]
async fn targets_that_are_cut_off_have_no_route_however_dear_the_rest_of_the_board() {
    let costs = (0..4_000_000).map(|at| 254 + (at % 2) as u8).collect();
    let board = Board::new(&[1, 4_000_000]).unwrap().with_costs(costs).unwrap();
    let board = board.edited(&[[1, 1000].into()], &[]).unwrap();
    let graph = Graph::new(board, "wazir*255".parse().unwrap());
    let targets = [100, 200, 300, 400, 500].map(|col| Square::from([1, col]));
    let (solver, mut options) = (Solver::default(), RouteOptions::default());
    options.nearest = true;
    let routes = solver.find_routes(&graph, &[[1, 2000].into()], &targets, options).await;
    assert_eq!(routes, Ok(vec![None]));
}

#[tokio::test]
async fn a_target_past_the_limit_on_costs_does_not_hide_a_near_one() {
    let walls = (1..=4).flat_map(|row| [[row, 1], [row, 3]]).chain([[1, 2], [4, 2]]);
    let board = Puzzle::infinite(2, &[(1, 2)]).without(walls).graph().board().clone();
    let graph = Graph::new(board, "wazir*2+ferz*3".parse().unwrap());
    let targets = [[3, 2], [1_000_000_000_000_000, 5]].map(Square::from);
    let (solver, mut options) = (Solver::default(), RouteOptions::default());
    options.nearest = true;
    let routes = solver.find_routes(&graph, &[[2, 2].into()], &targets, options).await.unwrap();
    assert_eq!(routes[0].as_ref().map(|route| (route.target, route.cost)), Some((0, 2)));
}

#[tokio::test]
async fn a_tour_around_holes_names_what_stopped_it() {
    let refusal = async |solver: Solver, puzzle: Puzzle| {
        solver.find_tour(&puzzle.graph(), Default::default()).await.err().unwrap()
    };
    let holes = (1..=1000).flat_map(|at| [[1000 * at; 2], [1000 * at, 1000 * at + 1]]);
    let many = Puzzle::knight(&[1_000_000_000; 2]).without(holes);
    assert_eq!(refusal(with_work_memory(MIB), many).await.limit(), Some(Limit::WorkMemory(MIB)));
    // The corner is a dead end.
    let cornered = Puzzle::knight(&[4000; 2]).without([[2, 3], [10, 10]]);
    let message = refusal(Solver::default(), cornered).await.to_string();
    assert!(message.contains("around these holes, and the "), "{message}");
}

#[tokio::test]
async fn long_ways_that_join_are_those_that_each_would_be_alone() {
    for leaps in [&[(1, 2)][..], &[(0, 1), (1, 1)]] {
        let puzzle =
            Puzzle::new(&[3, 4000], leaps).without((1..40).map(|at| [1 + at % 3, 97 * at]));
        let graph = puzzle.graph();
        let ends = [[1, 1], [3, 4000]].map(Square::from);
        let many: Vec<_> = (0..40).map(|at| Square::from([1 + at % 3, 1001 + 50 * at])).collect();
        let routes = async |solver: &Solver, units, targets, nearest, steps| {
            let mut options = RouteOptions::default();
            (options.nearest, options.steps) = (nearest, steps);
            let found = solver.find_routes(&graph, units, targets, options).await.unwrap();
            found.into_iter().map(Option::unwrap).collect::<Vec<_>>()
        };
        // From an array, each route is read on its own.
        let with_array = Solver::default();
        with_array.distance_field(&graph, ends[0], None).await.unwrap();
        for steps in [None, Some(1), Some(300)] {
            let searched = routes(&Solver::default(), &ends[..1], &many, false, steps).await;
            assert_eq!(searched, routes(&with_array, &ends[..1], &many, false, steps).await);
            let inwards = routes(&Solver::default(), &many, &ends[..1], false, steps).await;
            assert_eq!(inwards, routes(&with_array, &many, &ends[..1], false, steps).await);
            let whole = routes(&Solver::default(), &many, &ends, true, None).await;
            for (part, whole) in
                routes(&Solver::default(), &many, &ends, true, steps).await.iter().zip(whole)
            {
                assert_eq!(Some(ends[part.target]), whole.squares().last());
                assert!(
                    part.squares().eq(whole.squares().take(steps.unwrap_or(u32::MAX) as usize))
                );
            }
        }
    }
}

#[tokio::test]
async fn paths_on_a_crowded_map_are_listed_without_an_array() {
    let walls = (1..=15).flat_map(|wall| {
        (0..270).flat_map(move |at| [0, 1].map(|line| [19 * wall + line, 1 + at + wall % 2 * 30]))
    });
    let (solver, puzzle) = (Solver::default(), Puzzle::knight(&[300, 300]).without(walls));
    let (start, target) = ([12, 40], [25, 40]);
    let to_target = puzzle.search_within(&target, u64::MAX);
    let mut paths = solver.list_paths(&puzzle.graph(), start.into(), target.into()).await.unwrap();
    for expected in puzzle.paths(&start, &target, to_target[&start[..]].0, 200) {
        assert_eq!(points(&paths.next_path().await.unwrap().unwrap()), expected);
    }
    assert_eq!(solver.cache_stats().searches, 0);
}

#[tokio::test]
async fn listed_paths_and_the_nearest_by_weights_keep_within_the_largest_coordinate() {
    const EDGE: i64 = 1_000_000_000_000_000_000;
    let graph = Graph::new(Board::infinite(2).unwrap(), "knight+camel*3".parse().unwrap());
    let mut options = RouteOptions::default();
    options.nearest = true;
    for edge in [EDGE, -EDGE] {
        let knight = Puzzle::infinite(2, &[(1, 2)]).graph();
        let mut paths = Solver::default()
            .list_paths(&knight, [edge, 0].into(), [edge, 120].into())
            .await
            .unwrap();
        for _ in 0..20 {
            let path = paths.next_path().await.unwrap().unwrap();
            assert!(path.len() == 61 && path.iter().all(|at| at[0].abs() <= EDGE));
        }

        let targets = [[edge, 4].into(), [edge, 40].into()];
        let routes =
            Solver::default().find_routes(&graph, &[[edge, 0].into()], &targets, options).await;
        let route = routes.unwrap().remove(0).unwrap();
        assert_eq!(
            points(&route.squares().collect::<Vec<_>>()),
            [[edge - edge.signum(), 2], [edge, 4]]
        );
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
