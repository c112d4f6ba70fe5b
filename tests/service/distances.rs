//! Every distance RPC against the oracle.

use std::sync::LazyLock;

use knight_solver::proto::{self, DistanceMethod};
use proptest::prelude::*;
use tonic::Code;

use crate::{
    harness::*,
    oracle::{KNIGHT, Point, Puzzle, Searched, any_maze, any_query, cases, point, wrapped},
};

/// With a full cache, with one that keeps evicting, and with none.
static SERVERS: LazyLock<[Server; 3]> = LazyLock::new(|| {
    [512 * MIB, 2000, 0]
        .map(|bytes| RUNTIME.block_on(Server::patient(|solver| solver.cache_bytes = bytes)))
});

#[tokio::test]
async fn answers_the_worked_examples() {
    let server = Server::start().await;
    for (sides, target, moves) in
        [([6, 6], [4, 5], 3), ([3, 3], [2, 2], -1), ([8, 8], [8, 8], 6), ([1, 5], [1, 1], 0)]
    {
        for cached in [false, true] {
            let answer = server.moves(&Puzzle::knight(&sides), &[1, 1], &target).await;
            assert_eq!((answer.moves, answer.cached), (moves, cached));
        }
    }
}

#[tokio::test]
async fn chooses_a_small_array_then_a_formula_then_a_search_between_the_ends() {
    let server = Server::with_cache(MIB).await;
    let choices = [
        (Puzzle::knight(&[64, 64]), DistanceMethod::Bfs),
        (Puzzle::knight(&[64, 65]), DistanceMethod::Formula),
        (Puzzle::infinite(2, &[(2, 3)]), DistanceMethod::Formula),
        (Puzzle::new(&[64, 65], &[(2, 3)]), DistanceMethod::Bfs),
        (Puzzle::knight(&[64, 65]).without([[9, 9]]), DistanceMethod::Bfs),
        (Puzzle::knight(&[2000, 2000]).without([[9, 9]]), DistanceMethod::Bidirectional),
        (Puzzle::infinite(2, &[KNIGHT, (0, 1)]), DistanceMethod::Bidirectional),
    ];
    for (puzzle, method) in choices {
        assert_eq!(server.moves(&puzzle, &[1, 1], &[20, 30]).await.method(), method, "{puzzle:?}");
    }
}

#[test]
fn every_rpc_matches_for_all_pairs_up_to_twelve_by_twelve() {
    let servers = &*SERVERS;
    RUNTIME.block_on(async {
        for (rows, cols) in (1..=12).flat_map(|rows| (1..=12).map(move |cols| (rows, cols))) {
            let puzzle = Puzzle::knight(&[rows, cols]);
            let squares = puzzle.squares();
            let expected: Vec<i64> = squares.iter().flat_map(|start| puzzle.field(start)).collect();
            let pairs =
                squares.iter().flat_map(|start| squares.iter().map(move |target| (start, target)));
            let queries: Vec<_> =
                pairs.map(|(start, target)| query(&puzzle, start, target)).collect();
            for server in [&servers[0], &servers[2]] {
                let table = proto::BatchMinMovesRequest {
                    all_pairs: true,
                    ..batch(&puzzle, &squares.concat(), &squares.concat())
                };
                assert_eq!(server.batch(table).await.unwrap(), expected);
                let streamed = server.stream(queries.clone()).await;
                assert!(
                    streamed
                        .into_iter()
                        .map(|reply| reply.unwrap().moves)
                        .eq(expected.iter().copied())
                );
                for (start, row) in squares.iter().zip(expected.chunks(squares.len())) {
                    let moves = server.field(field(&puzzle, start)).await.unwrap().moves;
                    assert!(moves.into_iter().map(i64::from).eq(row.iter().copied()));
                }
            }
        }
    });
}

async fn assert_every_method_matches(
    server: &Server,
    puzzle: &Puzzle,
    [start, target]: [&[i64]; 2],
    moves: i64,
) {
    for method in 0..=4 {
        let board = if method % 2 == 0 { puzzle.masked_board() } else { puzzle.board() };
        let request = proto::MinMovesRequest { method, board, ..query(puzzle, start, target) };
        match server.client().min_moves(request).await {
            Err(status) if method == DistanceMethod::Formula as i32 => {
                assert_invalid::<()>(Err(status), "method", "no exact formula")
            }
            answer => assert_eq!(answer.unwrap().into_inner().moves, moves, "method {method}"),
        }
    }
}

async fn assert_rpcs_match(
    server: &Server,
    puzzle: &Puzzle,
    [start, target]: [&[i64]; 2],
    [found, back]: &[Searched; 2],
) -> Vec<Point> {
    let moves_to = |to: &Point| found.get(to).map_or(-1, |found| found.0 as i64);
    let distances: Vec<_> = puzzle.squares().iter().map(moves_to).collect();
    let (moves, paths) = found.get(target).map_or((-1, 0), |&(moves, paths)| (moves as i64, paths));
    assert_every_method_matches(server, puzzle, [start, target], moves).await;

    let reached = server.field(field(puzzle, start)).await.unwrap();
    assert!(reached.moves.iter().map(|&moves| i64::from(moves)).eq(distances.iter().copied()));
    let at_distance =
        |moves| distances.iter().filter(|&&distance| distance == moves).count() as u64;
    assert_eq!(
        reached.squares_at_distance,
        (0..).map(at_distance).take_while(|&count| count > 0).collect::<Vec<_>>()
    );

    let sample = puzzle.squares().into_iter().zip(distances).step_by(7);
    let (targets, expected): (Vec<_>, Vec<_>) = sample.unzip();
    assert_eq!(server.batch(batch(puzzle, start, &targets.concat())).await.unwrap(), expected);

    // The way back, with all that the way out has left in the cache.
    let moves_back = |from: &[i64]| back.get(from).map_or(-1, |found| found.0 as i64);
    if puzzle.is_free(target) {
        assert_every_method_matches(server, puzzle, [target, start], moves_back(target)).await;
    }
    let starts: Vec<_> = targets.into_iter().filter(|square| puzzle.is_free(square)).collect();
    assert_eq!(
        server.batch(batch(puzzle, &starts.concat(), &start.repeat(starts.len()))).await.unwrap(),
        starts.iter().map(|from| moves_back(from)).collect::<Vec<_>>()
    );
    let mut queries = vec![query(puzzle, start, target)];
    let mut expected = vec![moves];
    for square in starts.iter().take(40) {
        queries.extend([bare_query(square, start), bare_query(start, square)]);
        expected.extend([moves_back(square), moves_to(square)]);
    }
    let streamed = server.stream(queries).await.into_iter().map(|reply| reply.unwrap().moves);
    assert_eq!(streamed.collect::<Vec<_>>(), expected);

    let reply = server
        .client()
        .shortest_path(path(puzzle, start, target, true))
        .await
        .unwrap()
        .into_inner();
    let squares: Vec<_> = reply.path.iter().map(point).collect();
    assert_eq!(
        (reply.moves, squares.len() as i64, wrapped(&reply.number_of_paths)),
        (moves, moves + 1, paths)
    );
    if moves >= 0 {
        puzzle.assert_is_path(&squares, start, target);
    }
    squares
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn every_rpc_matches_on_any_board_with_any_cache((puzzle, start, target) in prop_oneof![9 => any_query(400), 1 => any_query(12_000), 2 => any_maze(40_000)]) {
        let searches = [&puzzle, &puzzle.reversed()].map(|puzzle| puzzle.search_within(&start, u64::MAX));
        let paths = SERVERS.each_ref().map(|server| RUNTIME.block_on(assert_rpcs_match(server, &puzzle, [&start, &target], &searches)));
        prop_assert!(paths[0] == paths[1] && paths[0] == paths[2]);
    }
}

#[tokio::test]
async fn distances_may_pass_65535() {
    let server = Server::start().await;
    let puzzle = Puzzle::knight(&[3, 140_000]).without([[2, 9]]);
    let expected = puzzle.field(&[1, 1]);
    let moves = expected[expected.len() - 1];
    assert!(moves > 65_535);
    let reached = server.field(field(&puzzle, &[1, 1])).await.unwrap();
    assert!(reached.moves.iter().map(|&moves| i64::from(moves)).eq(expected.iter().copied()));
    assert_eq!(reached.squares_at_distance.iter().sum::<u64>(), 3 * 140_000 - 1);
    let summary = server
        .field(proto::DistanceFieldRequest { summary_only: true, ..field(&puzzle, &[1, 1]) })
        .await
        .unwrap();
    assert_eq!((summary.moves, summary.squares_at_distance), (vec![], reached.squares_at_distance));
    for method in [DistanceMethod::Bfs, DistanceMethod::Bidirectional] {
        let request = proto::MinMovesRequest {
            method: method.into(),
            ..query(&puzzle, &[1, 1], &[3, 140_000])
        };
        assert_eq!(server.client().min_moves(request).await.unwrap().into_inner().moves, moves);
    }
}

#[tokio::test]
async fn the_longest_paths_need_no_search() {
    let server = Server::start().await;
    let journeys = [
        (Puzzle::knight(&[FAR, FAR]), vec![FAR, FAR], vec![FAR - 200_000, FAR - 70_000]),
        (Puzzle::knight(&[3, FAR]), vec![1, 1], vec![1, 200_001]),
        (Puzzle::infinite(2, &[(20, 21)]), vec![0, 0], vec![2_100_000, 2_000_000]),
        (Puzzle::infinite(5, &[KNIGHT]), vec![0; 5], vec![60_000; 5]),
    ];
    for (puzzle, start, target) in journeys {
        let reply = server
            .client()
            .shortest_path(path(&puzzle, &start, &target, false))
            .await
            .unwrap()
            .into_inner();
        assert_eq!(
            (reply.moves, reply.path.len(), reply.number_of_paths.as_str()),
            (100_000, 100_001, "")
        );
        puzzle.assert_is_path(&reply.path.iter().map(point).collect::<Vec<_>>(), &start, &target);
    }
    assert_eq!(server.stats().await.searches, 0);
}

#[tokio::test]
async fn counts_paths_past_128_bits_and_around_obstacles() {
    let server = Server::start().await;
    let count = async |puzzle: &Puzzle, target: &[i64]| {
        server
            .client()
            .shortest_path(path(puzzle, &[0, 0], target, true))
            .await
            .unwrap()
            .into_inner()
            .number_of_paths
    };
    // A hundred each of (2, 1) and (2, -1), in any order: 200 choose 100.
    let open = Puzzle::infinite(2, &[KNIGHT]);
    assert_eq!(
        count(&open, &[400, 0]).await,
        "90548514656103281165404177077484163874504589675413336841320"
    );
    let half = "45274257328051640582702088538742081937252294837706668420660";
    assert_eq!(count(&open.without([[2, 1]]), &[400, 0]).await, half);
}

#[tokio::test]
async fn a_batch_on_the_infinite_board_names_its_dimensions() {
    let request = batch(&Puzzle::infinite(3, &[KNIGHT]), &[0, 0, 0], &[1, 0, 0, 2, 2, 0]);
    let moves =
        Server::start().await.batch(proto::BatchMinMovesRequest { dimensions: 3, ..request }).await;
    assert_eq!(moves.unwrap(), [3, 2]);
}

#[tokio::test]
async fn a_path_keeps_to_coordinates_that_can_be_named_if_any_shortest_one_does() {
    let server = Server::start().await;
    let (mut found, mut refused) = (0, 0);
    for (leaps, sign) in [(vec![KNIGHT], 1), (vec![(2, 3), (0, 1)], -1)] {
        let at = |[row, col]: [i64; 2]| [sign * (FAR + 1 - row), sign * (FAR + 1 - col)];
        let near = Puzzle::new(&[40, 40], &leaps).without([[3, 4]]);
        let within = near.field(&[1, 1]);
        let infinite = Puzzle::infinite(2, &leaps).without([at([3, 4])]);
        for target in (1..6).flat_map(|row| (1..4).map(move |col| [row, col])) {
            let ends = [at([1, 1]), at(target)];
            let moves = server.moves(&infinite, &ends[0], &ends[1]).await.moves;
            let answer =
                server.client().shortest_path(path(&infinite, &ends[0], &ends[1], false)).await;
            if within[((target[0] - 1) * 40 + target[1] - 1) as usize] == moves {
                let squares: Vec<_> = answer.unwrap().into_inner().path.iter().map(point).collect();
                infinite.assert_is_path(&squares, &ends[0], &ends[1]);
                assert!(
                    squares.len() as i64 == moves + 1
                        && squares.concat().iter().all(|at| at.abs() <= FAR)
                );
                found += 1;
            } else {
                assert_fails(answer, Code::ResourceExhausted, "largest coordinate");
                refused += 1;
            }
        }
    }
    assert!(found > 20 && refused > 0, "{found} {refused}");
}
