//! Diameters, fields of hitting times and cover times, against plain answers.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use knight_solver::proto::*;
use proptest::{prelude::*, sample::Index};
use tonic::{Code, Status};

use crate::{
    harness::*,
    oracle::{KNIGHT, Point, Puzzle, any_maze, any_piece, cases, point, wire},
};

static SERVER: LazyLock<Server> = LazyLock::new(|| RUNTIME.block_on(Server::start()));

impl Server {
    async fn diameter(&self, puzzle: &Puzzle) -> Result<DiameterResponse, Status> {
        let request = DiameterRequest { board: puzzle.board(), piece: puzzle.piece() };
        Ok(self.client().diameter(request).await?.into_inner())
    }

    /// Without targets, until the first illegal move.
    async fn times(&self, puzzle: &Puzzle, targets: &[Point]) -> Result<Vec<f64>, Status> {
        let mut replies =
            self.client().hitting_time_field(times(puzzle, targets)).await?.into_inner();
        let mut times = Vec::new();
        while let Some(reply) = replies.message().await? {
            times.extend(reply.mean_moves);
        }
        Ok(times)
    }

    async fn cover(&self, request: SimulateWalksRequest) -> Result<SimulateWalksResponse, Status> {
        Ok(self.client().simulate_walks(request).await?.into_inner())
    }
}

pub(crate) fn times(puzzle: &Puzzle, targets: &[Point]) -> HittingTimeFieldRequest {
    let (board, piece) = (puzzle.board(), puzzle.piece());
    HittingTimeFieldRequest {
        board,
        piece,
        targets: targets.concat(),
        until_illegal: targets.is_empty(),
    }
}

pub(crate) fn cover(puzzle: &Puzzle, start: &[i64], walks: u64) -> SimulateWalksRequest {
    let (board, piece) = (puzzle.board(), puzzle.piece());
    SimulateWalksRequest {
        board,
        piece,
        start: wire(start),
        walks,
        cover: true,
        ..Default::default()
    }
}

/// The free squares in board order, and each one's neighbours by their places in that list.
fn lists(puzzle: &Puzzle) -> (Vec<Point>, Vec<Vec<usize>>) {
    let (free, steps) = (puzzle.free_squares(), puzzle.steps());
    let places: HashMap<_, _> = free.iter().zip(0..).collect();
    let list = |from: &Point| puzzle.landings(&steps, from).iter().map(|to| places[to]).collect();
    let lists = free.iter().map(list).collect();
    (free, lists)
}

fn distances(lists: &[Vec<usize>], start: usize) -> Vec<Option<u64>> {
    let mut moves = vec![None; lists.len()];
    moves[start] = Some(0);
    let mut queue = std::collections::VecDeque::from([start]);
    while let Some(from) = queue.pop_front() {
        for &to in &lists[from] {
            if moves[to].is_none() {
                moves[to] = moves[from].map(|moves| moves + 1);
                queue.push_back(to);
            }
        }
    }
    moves
}

async fn assert_diameter_of_all_pairs(server: &Server, puzzle: &Puzzle) {
    let (free, lists) = lists(puzzle);
    let most =
        (0..free.len()).filter_map(|start| distances(&lists, start).into_iter().max()?).max();
    let found = server.diameter(puzzle).await.unwrap();
    let [start, target] =
        [found.start, found.target].map(|end| free.binary_search(&point(&end.unwrap())).unwrap());
    let from_start = distances(&lists, start);
    assert_eq!(
        (Some(found.moves), from_start[target], found.connected),
        (most, most, !from_start.contains(&None)),
        "{puzzle:?}"
    );
}

/// Solves rows that each end in their right-hand side, by Gauss-Jordan elimination.
pub(crate) fn dense_solve(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    for pivot in 0..rows.len() {
        let scaled: Vec<_> = rows[pivot].iter().map(|value| value / rows[pivot][pivot]).collect();
        for row in rows.iter_mut().filter(|row| row[pivot] != 0.0) {
            let factor = row[pivot];
            row.iter_mut().zip(&scaled).for_each(|(value, scaled)| *value -= factor * scaled);
        }
        rows[pivot] = scaled;
    }
    rows.iter().map(|row| row[rows.len()]).collect()
}

async fn assert_times_of_a_dense_solve(puzzle: &Puzzle, targets: &[Point]) {
    let (free, lists) = lists(puzzle);
    let offsets: HashSet<_> = puzzle.steps().into_iter().map(|step| step.offset).collect();
    let ends: Vec<_> =
        targets.iter().filter_map(|target| free.binary_search(target).ok()).collect();
    let reaches: Vec<_> = ends.iter().map(|&end| distances(&lists, end)).collect();
    let can_end =
        |from: usize| targets.is_empty() || reaches.iter().any(|reach| reach[from].is_some());
    let equation = |from: usize| {
        let mut row = vec![0.0; free.len() + 1];
        row[from] = 1.0;
        if can_end(from) && !ends.contains(&from) {
            let choices = if targets.is_empty() { offsets.len() } else { lists[from].len() };
            lists[from].iter().for_each(|&to| row[to] = -1.0 / choices as f64);
            row[free.len()] = 1.0;
        }
        row
    };
    let solved = dense_solve((0..free.len()).map(equation).collect());
    let found = SERVER.times(puzzle, targets).await.unwrap();
    assert_eq!(found.len(), puzzle.squares().len());
    for (square, found) in puzzle.squares().iter().zip(found) {
        let place = free.binary_search(square).ok().filter(|&place| can_end(place));
        let expected = place.map_or(f64::INFINITY, |place| solved[place]);
        assert!(
            found == expected || (found / expected - 1.0).abs() <= 1e-9,
            "{square:?}: {found}, not {expected}"
        );
    }
}

/// Long enough for multigrid, and small enough for a dense solve.
fn any_long_board() -> impl Strategy<Value = Puzzle> {
    let wazir = |sides: &[i64]| Just(Puzzle::new(sides, &[(0, 1)]));
    let empty = prop_oneof![
        2 => (3..6_i64, any::<bool>()).prop_map(|(rows, is_tall)| Puzzle::knight(&if is_tall { [140, rows] } else { [rows, 140] })),
        2 => (1..5_i64, any_piece(2)).prop_map(|(rows, piece)| piece.on(&[rows, 200])),
        1 => any_piece(3).prop_map(|piece| piece.on(&[2, 140, 2])),
        1 => wazir(&[27, 27]),
        1 => wazir(&[3, 4, 50]),
    ];
    (empty, prop::sample::select(&[0_u32, 3, 25][..])).prop_perturb(
        |(empty, percent), mut random| {
            let blocked: Vec<_> =
                empty.squares().into_iter().filter(|_| random.next_u32() % 100 < percent).collect();
            empty.without(blocked)
        },
    )
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn a_diameter_is_that_of_all_pairs((puzzle, ..) in any_maze(900)) {
        prop_assume!(puzzle.squares().len() <= 1500);
        match puzzle.is_two_way() {
            true => RUNTIME.block_on(assert_diameter_of_all_pairs(&SERVER, &puzzle)),
            false => assert_invalid(RUNTIME.block_on(SERVER.diameter(&puzzle)), "piece", "can undo"),
        }
    }

    #[test]
    fn hitting_times_are_those_of_a_dense_solve(
        puzzle in prop_oneof![any_maze(150).prop_map(|(puzzle, ..)| puzzle), any_long_board()],
        targets in prop::collection::vec(any::<Index>(), 0..4),
    ) {
        let squares = puzzle.squares();
        prop_assume!(squares.len() <= 800);
        let targets: Vec<_> = targets.iter().map(|target| target.get(&squares).clone()).collect();
        match puzzle.is_two_way() {
            true => RUNTIME.block_on(assert_times_of_a_dense_solve(&puzzle, &targets)),
            false => assert_invalid(RUNTIME.block_on(SERVER.times(&puzzle, &targets)), "piece", "can undo"),
        }
    }
}

#[tokio::test]
async fn diameters_of_empty_boards() {
    let server = Server::start().await;
    // OEIS A232007.
    for (side, moves) in (4..=20).zip([5, 4, 4, 5, 6, 6, 7, 8, 8, 9, 10, 10, 11, 12, 12, 13, 14]) {
        assert_eq!(
            server.diameter(&Puzzle::knight(&[side, side])).await.unwrap().moves,
            moves,
            "{side}"
        );
    }
    for rows in 1..=13 {
        let fewest = 100 / rows - 1;
        for cols in fewest..fewest + 8 {
            assert_diameter_of_all_pairs(&server, &Puzzle::knight(&[rows, cols])).await;
            assert_diameter_of_all_pairs(&server, &Puzzle::knight(&[cols, 1, rows])).await;
        }
    }
    for sides in [&[4, 5, 6][..], &[4, 4, 7], &[5, 5, 5], &[4, 4, 21], &[3, 6, 7], &[4; 4], &[4; 5]]
    {
        assert_diameter_of_all_pairs(&server, &Puzzle::knight(sides)).await;
    }
    let far = FAR as u64;
    for (sides, moves, connected) in [
        (&[FAR, FAR][..], (2 * far).div_ceil(3), true),
        (&[2, FAR], far / 2 - 1, false),
        (&[FAR, 1], 0, false),
        (&[FAR; 8], 8 * (far - 1) / 3 + 1, true),
    ] {
        let found = server.diameter(&Puzzle::knight(sides)).await.unwrap();
        assert_eq!((found.moves, found.connected), (moves, connected), "{sides:?}");
    }
}

#[tokio::test]
async fn diameters_of_boards_that_are_searched_on_tiles() {
    let server = Server::start().await;
    for (leap, one_in) in [(KNIGHT, 2), (KNIGHT, 9), ((1, 3), 7), ((0, 1), 4), ((7, 12), 50)] {
        let empty = Puzzle::new(&[61, 75], &[leap]);
        let is_blocked = |at: &Point| {
            (at[0] * at[0] * 31 + at[1] * at[1] * at[0] * 17 + at[1]) % 1009 % one_in == 0
        };
        let blocked: Vec<_> = empty.squares().into_iter().filter(is_blocked).collect();
        assert_diameter_of_all_pairs(&server, &empty.without(blocked)).await;
    }
}

#[tokio::test]
async fn published_times() {
    let server = Server::start().await;
    let chess = Puzzle::knight(&[8, 8]);
    assert!((server.times(&chess, &[]).await.unwrap()[0] - 1.952_524_999_5).abs() < 3e-9);
    // As PyAMG and SciPy give it. The field takes several messages.
    let times = server.times(&Puzzle::knight(&[500, 500]), &[vec![500, 500]]).await.unwrap();
    assert!(times.len() == 250_000 && (times[0] - 1_802_696.106).abs() < 0.003, "{}", times[0]);

    // A ring of n squares is covered in n(n - 1) / 2 moves, and a path of n moves from its end in n². A
    // million covers of the chessboard give 538.8 ± 0.2, and a simulation in NumPy agrees.
    for (puzzle, mean) in
        [(Puzzle::knight(&[3, 3]), 28.0), (Puzzle::knight(&[2, 21]), 100.0), (chess, 538.8)]
    {
        let walked = server.cover(cover(&puzzle, &[1, 1], 20_001)).await.unwrap();
        let error = walked.standard_error;
        assert!(
            (walked.mean_moves - mean).abs() < 4.0 * error && error < mean / 100.0,
            "{walked:?}"
        );
    }
    for (sides, mean_moves) in [([2, 3], 1.0), ([2, 2], 0.0)] {
        let walked = server.cover(cover(&Puzzle::knight(&sides), &[1, 1], 3)).await.unwrap();
        assert_eq!(walked, SimulateWalksResponse { mean_moves, standard_error: 0.0, walks: 3 });
    }
}

#[tokio::test]
async fn a_seed_fixes_a_cover_on_any_number_of_threads() {
    let mut replies = Vec::new();
    for (threads, seed) in [(1, 7), (5, 7), (2, 8)] {
        let server = Server::with(|solver, _| solver.threads = threads.try_into().unwrap()).await;
        let request = SimulateWalksRequest { seed, ..cover(&Puzzle::knight(&[6, 6]), &[1, 1], 0) };
        replies.push(server.cover(request).await.unwrap());
    }
    assert!(replies[0] == replies[1] && replies[0] != replies[2]);
}

#[tokio::test]
async fn a_solution_serves_every_start_and_only_its_own_question() {
    let server = Server::start().await;
    let puzzle = Puzzle::knight(&[90, 90]).without([[5, 5]]);
    let field = server.times(&puzzle, &[vec![9, 9], vec![5, 5], vec![9, 9]]).await.unwrap();
    for col in 1..=8 {
        let (start, target) = (wire(&[1, col]), wire(&[9, 9]));
        let request = HittingTimeRequest { board: puzzle.board(), piece: None, start, target };
        let time = server.client().hitting_time(request).await.unwrap().into_inner().mean_moves;
        assert_eq!(time, field[col as usize - 1]);
    }
    assert_eq!(server.diameter(&puzzle).await.unwrap(), server.diameter(&puzzle).await.unwrap());
    let stats = server.stats().await;
    assert_eq!((stats.answer_misses, stats.answer_hits, stats.misses), (2, 9, 0));
    assert!(stats.bytes > 8 * 8100);

    let uncached = Server::with_cache(0).await;
    assert_eq!(uncached.times(&puzzle, &[vec![9, 9]]).await.unwrap(), field);
    until_metric(uncached.address, WORK_MEMORY, 0.0).await;

    // A move that fits nowhere is still one to pick.
    let [wazir, more] = [&[(0, 1)][..], &[(0, 1), (0, 9)]].map(|leaps| Puzzle::new(&[1, 2], leaps));
    for (puzzle, time) in [(wazir, 4.0 / 3.0), (more, 8.0 / 7.0)] {
        assert!((server.times(&puzzle, &[]).await.unwrap()[0] - time).abs() < 1e-9);
    }
}

#[tokio::test]
async fn refusals_name_their_cause() {
    let server = Server::start().await;
    let (chess, infinite) = (Puzzle::knight(&[8, 8]), Puzzle::infinite(2, &[KNIGHT]));
    assert_invalid(server.diameter(&infinite).await, "board.infinite", "finite");
    assert_invalid(
        server.diameter(&Puzzle::knight(&[1, 1]).without([[1, 1]])).await,
        "board",
        "free square",
    );
    assert_invalid(server.times(&infinite, &[]).await, "board.infinite", "finite");
    assert_invalid(
        server.times(&chess, &[vec![1, 1], vec![9, 1]]).await,
        "targets[1].row",
        "(9, 1)",
    );
    for targets in [vec![], vec![vec![1, 1]]] {
        let request = HittingTimeFieldRequest {
            until_illegal: !targets.is_empty(),
            ..times(&chess, &targets)
        };
        assert_invalid(server.client().hitting_time_field(request).await, "targets", "either");
    }
    let with_target = SimulateWalksRequest { target: wire(&[2, 3]), ..cover(&chess, &[1, 1], 0) };
    assert_invalid(server.cover(with_target).await, "target", "no target");

    let past =
        |result: Result<(), Status>, words| assert_fails(result, Code::ResourceExhausted, words);
    let [huge, vast] = [FAR, 10_000].map(|side| Puzzle::new(&[side, side], &[(2, 3)]));
    past(server.diameter(&huge).await.map(drop), "100,000,000");
    past(server.times(&huge, &[]).await.map(drop), "100,000,000");
    past(soon(server.diameter(&vast)).await.map(drop), "--work-memory");
    past(soon(server.times(&vast, &[])).await.map(drop), "--work-memory");
    // The last is far slower to cover than its size suggests.
    for (puzzle, walks) in [(huge, 2), (chess, 20_000_000), (Puzzle::knight(&[3, 3000]), 10_000)] {
        past(soon(server.cover(cover(&puzzle, &[1, 1], walks))).await.map(drop), "10,000,000,000");
    }
}
