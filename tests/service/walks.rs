//! The four walk RPCs, against plain answers and against each other.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
    time::Duration,
};

use knight_solver::proto::*;
use proptest::prelude::*;
use tonic::{Code, Status};

use crate::{
    harness::*,
    oracle::{KNIGHT, Point, Puzzle, any_query, cases, wire},
};

static SERVER: LazyLock<Server> = LazyLock::new(|| RUNTIME.block_on(Server::start()));

impl Server {
    async fn return_time(
        &self,
        puzzle: &Puzzle,
        start: &[i64],
    ) -> Result<ReturnTimeResponse, Status> {
        let request =
            ReturnTimeRequest { board: puzzle.board(), piece: puzzle.piece(), start: wire(start) };
        Ok(self.client().return_time(request).await?.into_inner())
    }

    async fn hitting_time(
        &self,
        puzzle: &Puzzle,
        start: &[i64],
        target: &[i64],
    ) -> Result<f64, Status> {
        let request = HittingTimeRequest {
            board: puzzle.board(),
            piece: puzzle.piece(),
            start: wire(start),
            target: wire(target),
        };
        Ok(self.client().hitting_time(request).await?.into_inner().mean_moves)
    }

    async fn simulate(
        &self,
        puzzle: &Puzzle,
        start: &[i64],
        target: Option<&[i64]>,
        walks: u64,
        seed: u64,
    ) -> Result<SimulateWalksResponse, Status> {
        let request = SimulateWalksRequest {
            board: puzzle.board(),
            piece: puzzle.piece(),
            start: wire(start),
            target: target.and_then(wire),
            walks,
            seed,
            cover: false,
        };
        Ok(self.client().simulate_walks(request).await?.into_inner())
    }

    async fn count(
        &self,
        puzzle: &Puzzle,
        start: Option<&[i64]>,
        target: Option<&[i64]>,
        moves: u32,
    ) -> Result<CountWalksResponse, Status> {
        let request = CountWalksRequest {
            board: puzzle.board(),
            piece: puzzle.piece(),
            start: start.and_then(wire),
            target: target.and_then(wire),
            moves,
        };
        Ok(self.client().count_walks(request).await?.into_inner())
    }
}

#[tokio::test]
async fn return_times_from_a_corner() {
    let server = Server::start().await;
    for (dimensions, edges, exact) in
        [(2, "168", "168"), (3, "4032", "1344"), (4, "64512", "10752")]
    {
        let time = server
            .return_time(&Puzzle::knight(&vec![8; dimensions]), &vec![1; dimensions])
            .await
            .unwrap();
        assert_eq!(
            (time.edges.as_str(), time.exact.as_str(), time.mean_moves.to_string()),
            (edges, exact, exact.into())
        );
    }
    let fraction =
        server.return_time(&Puzzle::knight(&[8, 8]).without([[1, 1]]), &[2, 3]).await.unwrap();
    assert_eq!((fraction.exact.as_str(), fraction.mean_moves, fraction.degree), ("332/5", 66.4, 5));
    let stuck = server.return_time(&Puzzle::knight(&[1, FAR]), &[1, 1]).await.unwrap();
    assert_eq!(
        stuck,
        ReturnTimeResponse { mean_moves: f64::INFINITY, edges: "0".into(), ..Default::default() }
    );
}

#[tokio::test]
async fn huge_boards_need_no_array() {
    let server = Server::start().await;
    let n = FAR as u128;
    let planes = [
        (KNIGHT, 4 * (n - 1) * (n - 2)),
        ((1, 3), 2 * (n - 1) * (n - 3)),
        ((2, 4), (n - 2) * (n - 4)),
        ((99, 100), 4 * (n - 99) * (n - 100)),
    ];
    for (leap, edges) in planes {
        assert_eq!(
            server.return_time(&Puzzle::new(&[FAR, FAR], &[leap]), &[1, 1]).await.unwrap().edges,
            edges.to_string(),
            "{leap:?}"
        );
    }
    // 112 pairs of opposite moves, each from nearly all 10^144 squares, over a degree of 56.
    assert_eq!(
        server.return_time(&Puzzle::knight(&[FAR; 8]), &[1; 8]).await.unwrap().mean_moves,
        4e144
    );
    assert_eq!(server.stats().await.searches, 0);

    let huge = Puzzle::knight(&[FAR, FAR]);
    assert_eq!(
        server.count(&huge, None, None, 1).await.unwrap().walks,
        (8 * (n - 1) * (n - 2)).to_string()
    );
    assert_eq!(server.count(&huge, Some(&[1, 1]), None, 2).await.unwrap().walks, "12");
    assert_eq!(
        server.count(&huge, Some(&[1, 1]), Some(&[FAR, FAR]), u32::MAX).await.unwrap().walks,
        "0"
    );
}

#[tokio::test]
async fn published_values() {
    let server = Server::start().await;
    // OEIS A254129, and the phone keypad of LeetCode 935.
    let closed = server
        .count(&Puzzle::infinite(2, &[KNIGHT]), Some(&[0, 0]), Some(&[0, 0]), 18)
        .await
        .unwrap();
    assert_eq!(closed.walks, "123938999632448");
    let dialled = server
        .count(&Puzzle::knight(&[4, 3]).without([[4, 1], [4, 3]]), None, None, 3130)
        .await
        .unwrap();
    let remainder = dialled
        .walks
        .bytes()
        .fold(0, |rest, digit| (rest * 10 + u64::from(digit - b'0')) % 1_000_000_007);
    assert_eq!((remainder, dialled.probability), (136_006_598, 0.0));
}

#[tokio::test]
async fn a_hitting_time_is_accurate_where_the_system_is_ill_conditioned() {
    // On two rows the knight walks a path, whose far end takes the square of its length to reach.
    let time = Server::start()
        .await
        .hitting_time(&Puzzle::knight(&[2, 12_001]), &[1, 1], &[1, 12_001])
        .await
        .unwrap();
    assert!((time / 36e6 - 1.0).abs() <= 1e-9, "{time}");
}

#[tokio::test]
async fn a_seed_fixes_the_reply_on_any_number_of_threads() {
    let puzzle = Puzzle::knight(&[8, 8]);
    let mut replies = Vec::new();
    for (threads, seed) in [(1, 7), (2, 7), (7, 7), (2, 8)] {
        let server = Server::with(|solver, _| solver.threads = threads.try_into().unwrap()).await;
        replies.push(server.simulate(&puzzle, &[1, 1], None, 0, seed).await.unwrap());
    }
    assert!(
        replies[0].walks == 10_000
            && replies[0] == replies[1]
            && replies[0] == replies[2]
            && replies[0] != replies[3]
    );
}

#[tokio::test]
async fn refuses_what_can_not_be_walked() {
    let server = Server::start().await;
    let chess = Puzzle::knight(&[8, 8]);
    let infinite = Puzzle::infinite(2, &[KNIGHT]);
    assert_invalid(server.return_time(&infinite, &[0, 0]).await, "board.infinite", "finite");
    assert_invalid(
        server.count(&infinite, None, Some(&[0, 0, 0]), 2).await,
        "start",
        "needs a start",
    );
    assert_invalid(server.simulate(&chess, &[1, 1], None, 1, 0).await, "walks", "at least 2");
    assert_invalid(
        server.simulate(&Puzzle::knight(&[3, 3]), &[2, 2], None, 9, 0).await,
        "start",
        "no move",
    );
    assert_invalid(
        server.simulate(&Puzzle::knight(&[3, 3]), &[1, 1], Some(&[2, 2]), 9, 0).await,
        "target",
        "no walk",
    );
    let too_long = "moves; the limit is 10,000,000,000";
    assert_fails(
        server.simulate(&Puzzle::knight(&[FAR, FAR]), &[1, 1], None, 2, 0).await,
        Code::ResourceExhausted,
        too_long,
    );
    assert_fails(
        server.simulate(&chess, &[1, 1], Some(&[8, 8]), 50_000_000, 0).await,
        Code::ResourceExhausted,
        too_long,
    );
    assert_fails(
        server.count(&infinite, Some(&[0, 0]), None, u32::MAX).await,
        Code::ResourceExhausted,
        "digits",
    );

    let hasty = Server::with(|solver, _| solver.max_query_time = Duration::from_millis(50)).await;
    let out_of_time =
        |result: Result<(), _>| assert_fails(result, Code::ResourceExhausted, "--max-query-time");
    out_of_time(
        soon(hasty.hitting_time(&Puzzle::knight(&[900, 900]), &[1, 1], &[9, 9])).await.map(drop),
    );
    out_of_time(soon(hasty.simulate(&chess, &[1, 1], None, 50_000_000, 0)).await.map(drop));
    out_of_time(soon(hasty.count(&chess, Some(&[1, 1]), None, 300_000)).await.map(drop));
}

#[tokio::test]
async fn what_is_past_a_limit_is_refused_before_the_work_and_nothing_else_is() {
    let server = Server::start().await;
    let chess = Puzzle::knight(&[8, 8]);
    let count = async |puzzle, start: Option<&[i64]>, target: Option<&[i64]>, moves| {
        server.count(puzzle, start, target, moves).await.map(|count| count.walks)
    };
    let (a1, h8): (&[i64], &[i64]) = (&[1, 1], &[8, 8]);
    for (start, target) in [(Some(a1), None), (Some(a1), Some(h8)), (None, Some(h8)), (None, None)]
    {
        let counted = count(&chess, start, target, 4_000_000_000).await;
        assert_fails(counted, Code::ResourceExhausted, "digits");
    }
    assert_eq!(count(&chess, Some(a1), Some(h8), 4_000_000_001).await.unwrap(), "0");
    let cut_off = chess.clone().without([[7, 6], [6, 7]]);
    assert_eq!(count(&cut_off, Some(a1), Some(h8), 4_000_000_000).await.unwrap(), "0");
    let to_and_fro = Puzzle::new(&[2, 2], &[(1, 1)]);
    assert_eq!(count(&to_and_fro, Some(a1), Some(&[2, 2]), u32::MAX).await.unwrap(), "1");
    assert_eq!(count(&to_and_fro, Some(a1), Some(a1), u32::MAX).await.unwrap(), "0");
    assert_eq!(count(&to_and_fro, None, None, u32::MAX).await.unwrap(), "4");
    // There are 2^n walks on a ring, so this is only a tenth past the limit.
    let ring = Puzzle::new(&[2, 2], &[(0, 1)]);
    assert_fails(count(&ring, Some(a1), None, 1_100_000).await, Code::ResourceExhausted, "digits");

    let vast = Puzzle::knight(&[10_000, 10_000]).without([[2, 3]]);
    assert_fails(
        server.hitting_time(&vast, a1, h8).await,
        Code::ResourceExhausted,
        "--work-memory",
    );
    let walled_in = vast.without([[3, 2]]);
    assert_eq!(server.hitting_time(&walled_in, h8, a1).await.unwrap(), f64::INFINITY);
    let stats = server.stats().await;
    assert_eq!(stats.searches, 0);
}

fn edges_by_counting(puzzle: &Puzzle, start: &[i64]) -> String {
    let steps = puzzle.steps();
    let moves: usize = puzzle
        .search_within(start, u64::MAX)
        .keys()
        .map(|square| puzzle.landings(&steps, square).len())
        .sum();
    (moves / 2).to_string()
}

fn plain_hitting_time(puzzle: &Puzzle, start: &[i64], target: &[i64]) -> f64 {
    let squares: Vec<Point> = puzzle.search_within(start, u64::MAX).into_keys().collect();
    if !squares.iter().any(|square| square == target) {
        return f64::INFINITY;
    }
    let equation = |from: &Point| {
        let neighbours = if from == target { vec![] } else { puzzle.neighbours(from) };
        let share = |to: &Point| {
            f64::from(to == from)
                - if neighbours.contains(to) { 1.0 / neighbours.len() as f64 } else { 0.0 }
        };
        squares.iter().map(share).chain([f64::from(from != target)]).collect::<Vec<_>>()
    };
    let solved = crate::whole_board::dense_solve(squares.iter().map(equation).collect());
    solved[squares.iter().position(|square| square == start).unwrap()]
}

fn is_close(a: f64, b: f64) -> bool {
    a == b || (a / b - 1.0).abs() <= 1e-9
}

proptest! {
    #![proptest_config(cases(500))]

    #[test]
    fn edge_arithmetic_equals_counting((mut puzzle, start, _) in any_query(2500), is_empty in prop::bool::weighted(0.9)) {
        puzzle.blocked.retain(|_| !is_empty);
        let time = RUNTIME.block_on(SERVER.return_time(&puzzle, &start));
        if !puzzle.is_two_way() {
            assert_invalid(time, "piece", "can undo its moves");
            return Ok(());
        }
        let time = time.unwrap();
        prop_assert_eq!((time.edges, time.degree as usize), (edges_by_counting(&puzzle, &start), puzzle.neighbours(&start).len()));
    }

    #[test]
    fn return_time_hitting_time_and_simulation_agree((puzzle, start, target) in any_query(60), seed: u64) {
        prop_assume!(puzzle.squares().len() <= 200);
        let server = &*SERVER;
        RUNTIME.block_on(async {
            if !puzzle.is_two_way() {
                assert_invalid(server.hitting_time(&puzzle, &start, &target).await, "piece", "can undo");
                assert_invalid(server.simulate(&puzzle, &start, None, 9, seed).await, "piece", "can undo");
                return;
            }
            let hitting = server.hitting_time(&puzzle, &start, &target).await.unwrap();
            assert!(is_close(hitting, plain_hitting_time(&puzzle, &start, &target)), "{hitting}");

            let round_trip = server.return_time(&puzzle, &start).await.unwrap().mean_moves; let neighbours = puzzle.neighbours(&start);
            let mut mean_back = 0.0;
            for neighbour in &neighbours {
                mean_back += server.hitting_time(&puzzle, neighbour, &start).await.unwrap() / neighbours.len() as f64;
            }
            assert!(is_close(round_trip, if neighbours.is_empty() { f64::INFINITY } else { 1.0 + mean_back }));

            for (target, mean) in [(None, round_trip), (Some(&target[..]), hitting)] {
                if mean.is_finite() && mean > 0.0 {
                    let walked = server.simulate(&puzzle, &start, target, 3001, seed).await.unwrap();
                    assert!(walked.walks == 3001 && (walked.mean_moves - mean).abs() <= 5.0 * walked.standard_error + 1e-8, "{walked:?}, not {mean}");
                    assert!(walked.standard_error <= mean / 4.0);
                }
            }
        });
    }

    #[test]
    fn counts_equal_enumeration((puzzle, start, target) in any_query(400), moves in prop_oneof![0..5_u32, 5..40_u32], has_start: bool, has_target: bool) {
        let starts = if has_start { vec![start.clone()] } else { puzzle.free_squares() };
        let steps = puzzle.steps();
        let offsets: HashSet<_> = steps.iter().map(|step| &step.offset).collect();
        let start_count = starts.len();
        // Many moves only where they are few to choose from, so that the counts fit.
        let moves = if steps.len() <= 8 && start_count <= 100 { moves } else { moves % 5 };
        let mut ends: HashMap<Point, u128> = starts.into_iter().map(|start| (start, 1)).collect();
        for _ in 0..moves {
            for (from, count) in std::mem::take(&mut ends) {
                puzzle.landings(&steps, &from).into_iter().for_each(|to| *ends.entry(to).or_default() += count);
            }
        }
        let expected: u128 = ends.iter().filter(|(end, _)| !has_target || **end == target).map(|(_, count)| count).sum();
        let request = SERVER.count(&puzzle, has_start.then_some(&start), has_target.then_some(&target), moves);
        let counted = RUNTIME.block_on(request).unwrap();
        prop_assert_eq!(counted.walks, expected.to_string());
        prop_assert!(is_close(counted.probability, expected as f64 / (offsets.len() as f64).powi(moves as i32) / start_count as f64));
    }
}
