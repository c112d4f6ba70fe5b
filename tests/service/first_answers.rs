//! What the engine does with pairs that nobody asked before.

use knight_solver::proto::{self, DistanceMethod};

use crate::{
    harness::*,
    oracle::{Point, Puzzle, point},
};

/// Too large for an array at once. Its wall has a door at the far end, and (1, 1) is walled in.
fn walled(side: i64) -> Puzzle {
    let wall = (1..side - 9).flat_map(|col| [[side / 2, col], [side / 2 + 1, col]]);
    Puzzle::knight(&[side, side]).without(wall).without([[2, 3], [3, 2]])
}

/// Distinct free squares, all over a square board.
fn scattered(puzzle: &Puzzle, count: i64) -> Vec<Point> {
    let side = puzzle.sides[0];
    let squares =
        (1..).map(|step| step * 7919 % (side * side)).map(|at| vec![at / side + 1, at % side + 1]);
    squares.filter(|square| puzzle.is_free(square)).take(count as usize).collect()
}

fn distances(puzzle: &Puzzle, start: &[i64], targets: &[Point]) -> Vec<i64> {
    let found = puzzle.search_within(start, u64::MAX);
    targets.iter().map(|target| found.get(target).map_or(-1, |found| found.0 as i64)).collect()
}

#[tokio::test]
async fn equal_ends_a_blocked_target_and_the_wrong_colour_are_free() {
    let server = Server::start().await;
    let camel = Puzzle::new(&[5000, 5000], &[(1, 3)]).without([[9, 9]]);
    for (target, expected) in [([1, 1], 0), ([9, 9], -1), ([4000, 4001], -1)] {
        assert_eq!(server.moves(&camel, &[1, 1], &target).await.moves, expected);
        assert_eq!(server.batch(batch(&camel, &[1, 1], &target)).await.unwrap(), [expected]);
        let path = server.client().shortest_path(path(&camel, &[1, 1], &target, true)).await;
        let path = path.unwrap().into_inner();
        assert_eq!((path.moves, path.number_of_paths), (expected, (expected + 1).to_string()));
    }
    let stats = server.stats().await;
    assert_eq!((stats.entries, stats.searches, stats.answer_misses), (0, 0, 0));
}

#[tokio::test]
async fn a_way_that_nothing_blocks_leaves_only_its_answer() {
    let server = Server::start().await;
    let puzzle = Puzzle::knight(&[10_000, 10_000]).without([[9, 9]]);
    for (target, expected) in [([52, 51], 1), ([9050, 4550], 4500)] {
        for cached in [false, true] {
            let answer = server.moves(&puzzle, &[50, 50], &target).await;
            assert_eq!(
                (answer.moves, answer.method(), answer.cached),
                (expected, DistanceMethod::Bidirectional, cached)
            );
        }
    }
    let stats = server.stats().await;
    assert!(stats.entries == 2 && stats.bytes < 1000, "{stats:?}");
}

#[tokio::test]
async fn a_start_or_a_target_earns_its_array() {
    let puzzle = walled(400);
    let others = scattered(&puzzle, 60);
    let expected = distances(&puzzle, &[20, 20], &others);
    for is_start in [true, false] {
        let server = Server::start().await;
        let ends = |other: &Point| {
            if is_start { [vec![20, 20], other.clone()] } else { [other.clone(), vec![20, 20]] }
        };
        let queries =
            others.iter().map(ends).map(|[start, target]| query(&puzzle, &start, &target));
        let answers: Vec<_> =
            server.stream(queries.collect()).await.into_iter().map(Result::unwrap).collect();
        assert!(answers.iter().map(|answer| answer.moves).eq(expected.iter().copied()));
        assert_eq!(answers[0].method(), DistanceMethod::Bidirectional);
        assert!(
            answers[10..]
                .iter()
                .all(|answer| answer.cached && answer.method() == DistanceMethod::Bfs)
        );
        assert_eq!(server.stats().await.searches, 1);
    }
}

#[tokio::test]
async fn a_batch_makes_arrays_only_for_the_squares_that_it_asks_about_often() {
    let server = Server::start().await;
    let puzzle = walled(400);
    let others = scattered(&puzzle, 100);
    let [from, to] = [vec![20, 20], vec![380, 20]];
    // A hundred from one start, a hundred to one target, and a few from a third square.
    let starts = [from.repeat(100), others.concat(), [7, 7].repeat(2)].concat();
    let targets = [others.concat(), to.repeat(100), vec![1, 1, 9, 8]].concat();
    let expected =
        [distances(&puzzle, &from, &others), distances(&puzzle, &to, &others), vec![-1, 1]]
            .concat();
    assert_eq!(server.batch(batch(&puzzle, &starts, &targets)).await.unwrap(), expected);
    let first = server.stats().await;
    assert!(first.searches == 2 && first.answer_misses < 20, "{first:?}");
    assert_eq!(first.misses + first.answer_misses, 202);

    assert_eq!(server.batch(batch(&puzzle, &starts, &targets)).await.unwrap(), expected);
    assert_eq!(
        server.batch(batch(&puzzle, &others.concat(), &to)).await.unwrap(),
        expected[100..200]
    );
    let again = server.stats().await;
    assert_eq!(
        (again.searches, again.misses, again.answer_misses),
        (2, first.misses, first.answer_misses)
    );
}

#[tokio::test]
async fn a_batch_does_not_flush_the_arrays_of_others() {
    let server = Server::with_cache(MIB).await;
    let puzzle = walled(300);
    let theirs = [[20, 20], [30, 30], [40, 40], [50, 50]];
    for start in &theirs {
        server.field(field(&puzzle, start)).await.unwrap();
    }
    let squares = scattered(&puzzle, 24_000);
    let many_answers = batch(&puzzle, &squares[..12_000].concat(), &squares[12_000..].concat());
    let many_arrays = proto::BatchMinMovesRequest {
        all_pairs: true,
        ..batch(&puzzle, &squares[..60].concat(), &squares[100..300].concat())
    };
    for request in [many_answers, many_arrays] {
        let evictions = server.stats().await.evictions;
        server.batch(request).await.unwrap();
        let stats = server.stats().await;
        assert!(stats.evictions > evictions + 30 && stats.bytes <= MIB as u64, "{stats:?}");
    }
    for start in &theirs {
        let answer = server.moves(&puzzle, start, &[299, 7]).await;
        assert!(answer.cached && answer.method() == DistanceMethod::Bfs);
    }
}

#[tokio::test]
async fn a_board_that_is_asked_often_gets_landmarks_and_the_same_answers() {
    let puzzle = walled(300);
    let squares = scattered(&puzzle, 600);
    let request = batch(&puzzle, &squares[..300].concat(), &squares[300..].concat());
    let server = Server::start().await;
    server.moves(&puzzle, &[20, 20], &[280, 20]).await;
    let before = server.stats().await;
    let answers = server.batch(request.clone()).await.unwrap();
    let after = server.stats().await;
    // They take three eighths of a byte a square, and each answer 192 bytes.
    assert!(
        after.bytes - before.bytes > 300 * 192 + 300 * 300 / 3 && after.searches == 0,
        "{after:?}"
    );
    assert_eq!(Server::with_cache(0).await.batch(request).await.unwrap(), answers);
    for pair in [0, 150, 299] {
        assert_eq!(
            distances(&puzzle, &squares[pair], &squares[300 + pair..][..1]),
            [answers[pair]]
        );
    }
}

#[tokio::test]
async fn a_path_is_the_same_from_a_search_and_from_an_array() {
    let puzzle = walled(300);
    let [warm, cold] = [Server::start().await, Server::with_cache(0).await];
    warm.field(field(&puzzle, &[20, 20])).await.unwrap();
    let found = puzzle.search_within(&[20, 20], u64::MAX);
    for target in scattered(&puzzle, 20).into_iter().chain([vec![25, 31]]) {
        let request = path(&puzzle, &[20, 20], &target, true);
        let reply = cold.client().shortest_path(request.clone()).await.unwrap().into_inner();
        assert_eq!(warm.client().shortest_path(request).await.unwrap().into_inner(), reply);
        puzzle.assert_is_path(
            &reply.path.iter().map(point).collect::<Vec<_>>(),
            &[20, 20],
            &target,
        );
        assert_eq!(reply.moves, found[&target].0 as i64);
    }
    assert_eq!((cold.stats().await.searches, warm.stats().await.answer_misses), (0, 0));
}

#[tokio::test]
async fn where_an_array_does_not_fit_a_search_answers() {
    let server = Server::with(|solver, _| solver.work_bytes = 4 * MIB).await;
    let puzzle = walled(2000);
    let targets: Vec<_> = (1..=40).map(|step| vec![1900, 40 * step]).collect();
    let roomy = Server::start().await;
    let expected = roomy.batch(batch(&puzzle, &[20, 20], &targets.concat())).await.unwrap();
    assert_eq!(roomy.stats().await.searches, 1);
    assert_eq!(
        server.batch(batch(&puzzle, &[20, 20], &targets[..20].concat())).await.unwrap(),
        expected[..20]
    );
    for (target, expected) in targets.iter().zip(expected) {
        assert_eq!(server.moves(&puzzle, &[20, 20], target).await.moves, expected);
    }
    assert_eq!(server.stats().await.searches, 0);
}

#[tokio::test]
async fn a_search_that_would_take_longer_than_an_array_gives_way_to_one() {
    let server = Server::start().await;
    // The leap is too long for tiles, and the wall misleads a search from both ends.
    let wall = (125..176).flat_map(|row| (1..300).map(move |col| [row, col]));
    let puzzle = Puzzle::new(&[300, 300], &[(50, 51)]).without(wall);
    let targets = [vec![51, 52], vec![298, 3], vec![250, 20]];
    let expected = distances(&puzzle, &[1, 1], &targets);
    let near = server.moves(&puzzle, &[1, 1], &targets[0]).await;
    let far = server.moves(&puzzle, &[1, 1], &targets[1]).await;
    assert_eq!((near.moves, near.method()), (expected[0], DistanceMethod::Bidirectional));
    assert_eq!((far.moves, far.method()), (expected[1], DistanceMethod::Bfs));
    assert_eq!(server.batch(batch(&puzzle, &targets[2], &[1, 1])).await.unwrap(), expected[2..]);
}

#[tokio::test]
async fn bfs_makes_an_array_even_after_a_search_has_answered() {
    let server = Server::start().await;
    let searched = query(&walled(300), &[20, 20], &[280, 20]);
    let by_array =
        proto::MinMovesRequest { method: DistanceMethod::Bfs.into(), ..searched.clone() };
    let first = server.client().min_moves(searched).await.unwrap().into_inner();
    assert_eq!(server.stats().await.searches, 0);
    let second = server.client().min_moves(by_array).await.unwrap().into_inner();
    assert_eq!((second.moves, second.cached), (first.moves, false));
    assert_eq!(server.stats().await.searches, 1);
}

#[tokio::test]
async fn a_large_board_gets_its_tiles_only_once_they_pay() {
    let server = Server::start().await;
    let puzzle = Puzzle::knight(&[3000, 3000]).without([[2, 3]]);
    assert_eq!(server.moves(&puzzle, &[1, 1], &[3, 5]).await.moves, 4);
    assert!(server.stats().await.bytes < 1000);
    let walled = walled(3000);
    let across = server.moves(&walled, &[1400, 9], &[1600, 9]).await;
    assert!(across.moves > 2900 && server.stats().await.bytes > MIB as u64);
}

#[tokio::test]
async fn a_stream_keeps_its_order_around_runs_of_hits() {
    let server = Server::start().await;
    let puzzle = walled(300);
    server.field(field(&puzzle, &[20, 20])).await.unwrap();
    let targets = scattered(&puzzle, 400);
    let expected = distances(&puzzle, &[20, 20], &targets);
    // Runs of every length up to past what is read at once, between errors and searches.
    let mut queries = Vec::new();
    let mut answers = Vec::new();
    for run in 0..70 {
        for pair in (0..run).map(|step| (run * 7 + step) % targets.len()) {
            queries.push(query(&puzzle, &[20, 20], &targets[pair]));
            answers.push(Some(expected[pair]));
        }
        let row = 30 + run as i64;
        let (target, answer) =
            if run % 2 == 0 { ([row, 999], None) } else { ([row + 50, 109], Some(50)) };
        queries.push(query(&puzzle, &[row, 9], &target));
        answers.push(answer);
    }
    queries.pop();
    answers.pop();
    queries[1..].iter_mut().for_each(|query| query.board = None);
    let replies = server.stream(queries).await;
    assert!(replies.into_iter().map(|reply| reply.ok().map(|reply| reply.moves)).eq(answers));
}
