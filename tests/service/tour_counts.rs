//! `CountTours`, tours with both ends, and their commands.

use knight_solver::proto::{CountToursRequest, FindTourRequest, TourMethod, TourVerdict};
use tonic::{Code, Status};

use crate::{
    binary::*,
    harness::*,
    oracle::{KNIGHT, Puzzle, wire},
    tours::{find, tour},
};

pub(crate) fn tours(puzzle: &Puzzle, closed: bool) -> CountToursRequest {
    CountToursRequest { board: puzzle.board(), piece: puzzle.piece(), closed, ..Default::default() }
}

async fn count(server: &Server, request: CountToursRequest) -> Result<String, Status> {
    let mut replies = server.client().count_tours(request).await?.into_inner();
    loop {
        let reply = replies.message().await?.unwrap();
        if !reply.tours.is_empty() {
            assert_eq!((reply.progress, replies.message().await?), (1.0, None));
            return Ok(reply.tours);
        }
    }
}

#[tokio::test]
async fn each_count_is_kept_apart_in_the_cache() {
    let server = Server::start().await;
    let (corner, centre) = (Some(&[5, 5][..]), Some(&[3, 3][..]));
    let whole = Puzzle::knight(&[5, 5]);
    let holed = whole.clone().without([[1, 1]]);
    let questions = [
        (&whole, [None, None], false),
        (&whole, [None, None], true),
        (&whole, [corner, None], false),
        (&whole, [None, centre], false),
        (&whole, [corner, centre], false),
        (&holed, [None, None], true),
    ];
    for round in 0..2 {
        for (puzzle, ends, closed) in questions {
            let [start, end] = ends.map(|end| end.and_then(wire));
            let request = CountToursRequest { start, end, ..tours(puzzle, closed) };
            assert_eq!(
                count(&server, request).await.unwrap(),
                puzzle.tours(ends, closed).to_string()
            );
        }
        let stats = server.stats().await;
        assert_eq!((stats.answer_misses, stats.answer_hits, stats.entries), (6, 6 * round, 6));
    }
    assert_eq!(count(&server, tours(&Puzzle::knight(&[4, FAR]), true)).await.unwrap(), "0");
}

#[tokio::test]
async fn a_long_count_reports_progress_and_stops_when_its_caller_leaves() {
    let server = Server::with(|solver, _| solver.max_query_time *= 100).await;
    let request = tours(&Puzzle::knight(&[5, 20_000]), true);
    let mut replies = server.client().count_tours(request).await.unwrap().into_inner();
    let mut before = 0.0;
    while before == 0.0 {
        let reply = soon(replies.message()).await.unwrap().unwrap();
        assert!(reply.tours.is_empty() && (0.0..1.0).contains(&reply.progress), "{reply:?}");
        before = reply.progress;
    }
    assert!(replies.message().await.unwrap().unwrap().progress >= before);
    drop(replies);
    until_metric(server.address, "knight_work_memory_bytes", 0.0).await;
}

#[tokio::test]
async fn a_count_that_is_wrong_or_too_large_says_why() {
    let server = Server::with(|solver, _| solver.work_bytes = 4 * MIB).await;
    let chess = Puzzle::knight(&[8, 8]);
    let holed = chess.clone().without([[2, 2]]);
    for (request, field, words) in [
        (CountToursRequest { start: wire(&[1, 1]), ..tours(&chess, true) }, "start", "circuits"),
        (CountToursRequest { end: wire(&[1, 1]), ..tours(&chess, true) }, "end", "circuits"),
        (CountToursRequest { end: wire(&[9, 1]), ..tours(&chess, false) }, "end.row", "(9, 1)"),
        (CountToursRequest { end: wire(&[2, 2]), ..tours(&holed, false) }, "end", "is blocked"),
        (tours(&Puzzle::infinite(2, &[KNIGHT]), false), "board.infinite", "a count of tours"),
        (tours(&Puzzle::named(&[8, 8], "shogi-knight"), false), "piece", "but not back"),
    ] {
        assert_invalid(count(&server, request).await, field, words);
    }
    for (request, words) in [
        (tours(&chess, false), "too wide"),
        (tours(&chess, true), "--work-memory"),
        (tours(&Puzzle::knight(&[1_000_000; 2]), true), "a count of tours"),
    ] {
        assert_fails(soon(count(&server, request)).await, Code::ResourceExhausted, words);
    }
}

#[tokio::test]
async fn every_method_ends_where_it_is_told() {
    let server = Server::start().await;
    let chess = Puzzle::knight(&[8, 8]);
    for (method, start) in (0..=5).flat_map(|method| [(method, None), (method, Some(&[3, 4][..]))])
    {
        let request = FindTourRequest {
            method,
            start: start.and_then(wire),
            end: wire(&[8, 2]),
            ..tour(&chess, false)
        };
        let found = find(&server, request).await.unwrap();
        chess.assert_is_tour(&found.squares, start, false, false);
        assert_eq!(found.squares[126..], [8, 2]);
    }
    let between = |puzzle: &Puzzle, start: &[i64], end: &[i64]| FindTourRequest {
        start: wire(start),
        end: wire(end),
        ..tour(puzzle, false)
    };
    let camel = Puzzle::new(&[8, 8], &[(1, 3)]);
    for (request, words) in [
        (between(&chess, &[1, 1], &[8, 8]), "must end on the other colour"),
        (between(&Puzzle::knight(&[7, 7]), &[1, 1], &[1, 2]), "must end on the commoner colour"),
        (between(&Puzzle::knight(&[7, 7]), &[3, 3], &[3, 3]), "only once"),
        (between(&Puzzle::knight(&[4, FAR]), &[1, 1], &[2, 1]), "must end on an outer line"),
        (between(&Puzzle::knight(&[FAR, 5]), &[9, 1], &[2, 3]), "their move to (2, 3)"),
        (between(&Puzzle::knight(&[3, FAR - 1]), &[1, 3], &[2, 4]), "without the rest"),
        (
            FindTourRequest { reachable_only: true, ..between(&camel, &[1, 1], &[1, 2]) },
            "can't get from",
        ),
    ] {
        let reply = find(&server, request).await.unwrap();
        assert!(
            reply.verdict() == TourVerdict::Impossible && reply.reason.contains(words),
            "{words}: {reply:?}"
        );
    }
    let closed = FindTourRequest { closed: true, ..between(&chess, &[1, 1], &[2, 3]) };
    assert_invalid(find(&server, closed).await, "end", "only an open tour");
    let in_a_box = between(&Puzzle::knight(&[4, 4, 4]), &[1, 1, 1], &[1, 1, 2]);
    assert_eq!(find(&server, in_a_box.clone()).await.unwrap().squares[189..], [1, 1, 2]);
    let built = FindTourRequest { method: TourMethod::DivideAndConquer.into(), ..in_a_box };
    assert_invalid(find(&server, built).await, "method", "at most one end");
}

#[tokio::test]
async fn the_command_line_counts_and_takes_an_end_and_limits() {
    for (line, expected) in [
        ("count 6x6 --closed", "9862"),
        ("count 5 --from a1 --to c3", "16"),
        ("count 5 --to 2,2 --from 0,0 --zero-based --json", r#"{"tours":"16"}"#),
        ("count 5 --closed", "0"),
        ("count 1", "1"),
        ("tour 8 --from a1 --to h1 --offset 63", "h1"),
        ("tour 1e9x1e9 --from 7,7 --to 999,1000 --offset 999999999999999999", "999,1000"),
    ] {
        assert_prints(line, expected).await;
    }
    assert_refuses("count 8", 3, "too wide").await;
    assert_refuses("count 8 --closed --work-memory 2MiB", 3, "--work-memory").await;
    assert_refuses("count 5x9000 --closed --max-query-time 50ms", 3, "--max-query-time").await;
    assert_refuses("count 6 --work-memory 2GiB --server ftp://nowhere", 2, "its own limits").await;
    assert_refuses("count 6 --closed --from a1", 2, "circuits").await;
    assert_refuses("tour 6 --to g7", 2, "end g7").await;
}
