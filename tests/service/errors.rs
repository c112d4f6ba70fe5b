//! Bad requests and limits.

use std::time::Duration;

use knight_solver::proto::{self, MinMovesRequest};
use tonic::Code;

use crate::{
    harness::*,
    oracle::{KNIGHT, Puzzle, wire},
};

#[tokio::test]
async fn a_bad_query_names_its_field_as_a_call_and_on_a_stream() {
    let server = Server::start().await;
    let good = || query(&Puzzle::knight(&[8, 8]), &[1, 1], &[2, 2]);
    let on = |board: proto::Board| MinMovesRequest { board: Some(board), ..good() };
    let chess = || good().board.unwrap();
    let infinite = || proto::Board { infinite: true, ..Default::default() };
    let leaping =
        |leaps: &[(u32, u32)]| MinMovesRequest { piece: Puzzle::new(&[], leaps).piece(), ..good() };
    let blocking =
        |square: &[i64]| on(proto::Board { blocked: vec![wire(square).unwrap()], ..chess() });
    let cases = [
        (
            MinMovesRequest { start: wire(&[0, 0]), ..good() },
            "start.row",
            "start (0, 0) is off the 8 x 8 board; squares count from 1",
        ),
        (
            MinMovesRequest { target: wire(&[1, i64::MIN]), ..good() },
            "target.col",
            "is off the 8 x 8 board",
        ),
        (
            MinMovesRequest { target: wire(&[1, 1, 1]), ..good() },
            "target.layers",
            "has 3 coordinates",
        ),
        (MinMovesRequest { start: wire(&[1; 9]), ..good() }, "start.layers", "at most 8"),
        (MinMovesRequest { start: None, ..good() }, "start", "missing"),
        (MinMovesRequest { board: None, ..good() }, "board", "missing"),
        (MinMovesRequest { method: 9, ..good() }, "method", "9"),
        (
            MinMovesRequest { method: 3, ..leaping(&[(1, 3)]) },
            "method",
            "no exact formula for the (1, 3) leaper",
        ),
        (MinMovesRequest { method: 1, ..on(infinite()) }, "board.infinite", "needs a finite board"),
        (
            MinMovesRequest { target: wire(&[-FAR - 1, 0]), ..on(infinite()) },
            "target.row",
            "too far out",
        ),
        (on(proto::Board { rows: 0, ..chess() }), "board.rows", "from 1 to 10^18"),
        (
            on(proto::Board { layers: vec![2, FAR + 1], ..chess() }),
            "board.layers[1]",
            "from 1 to 10^18",
        ),
        (on(proto::Board { layers: vec![2; 7], ..chess() }), "board.layers", "not 9"),
        (on(proto::Board { infinite: true, ..chess() }), "board.rows", "leave it unset"),
        (on(proto::Board { blocked_mask: vec![0; 7], ..chess() }), "board.blocked_mask", "needs 8"),
        (
            on(proto::Board { blocked_mask: vec![0], ..infinite() }),
            "board.blocked_mask",
            "can't have a mask",
        ),
        (blocking(&[1, 9]), "board.blocked[0].col", "blocked square (1, 9) is off"),
        (blocking(&[1; 12]), "board.blocked[0].layers", "has 12 coordinates"),
        (blocking(&[1, 1]), "start", "start (1, 1) is blocked"),
        (leaping(&[KNIGHT, (0, 0)]), "piece.leaps[1]", "goes nowhere"),
        (leaping(&[(1, 1001)]), "piece.leaps[0].b", "over 1,000"),
        (leaping(&[KNIGHT; 17]), "piece.leaps", "at most 16"),
    ];
    for (request, field, words) in cases {
        assert_invalid(server.client().min_moves(request.clone()).await, field, words);
        let replies = server.stream(vec![request, good()]).await;
        let error = replies[0].clone().unwrap_err();
        assert!(
            error.code == Code::InvalidArgument as i32
                && error.field == field
                && error.message.contains(words),
            "{error:?}"
        );
        assert_eq!(replies[1].clone().unwrap().moves, 4);
    }
}

#[tokio::test]
async fn a_bad_batch_names_the_square() {
    let server = Server::start().await;
    let puzzle = Puzzle::knight(&[8, 8]).without([[4, 4]]);
    let ask =
        async |starts: &[i64], targets: &[i64]| server.batch(batch(&puzzle, starts, targets)).await;
    assert_invalid(ask(&[1, 1], &[2, 2, 3, 9]).await, "targets[1].col", "targets[1] (3, 9) is off");
    assert_invalid(ask(&[1, 1, 4, 4], &[2, 2, 3, 3]).await, "starts[1]", "blocked");
    assert_invalid(ask(&[1, 1, 1], &[2, 2]).await, "starts", "3 numbers");
    assert_invalid(ask(&[1, 1, 2, 2], &[2; 6]).await, "targets", "2 starts and 3 targets");
    let request = proto::BatchMinMovesRequest { dimensions: 3, ..batch(&puzzle, &[], &[]) };
    assert_invalid(server.batch(request).await, "dimensions", "has 2");
    assert_eq!(ask(&[], &[]).await.unwrap(), [0_i64; 0]);
    assert_eq!(ask(&[1, 1], &[4, 4]).await.unwrap(), [-1]);
}

#[tokio::test]
async fn a_limit_is_stated_with_what_was_asked() {
    let server = Server::start().await;
    let exhausted =
        |result: Result<(), _>, words| assert_fails(result, Code::ResourceExhausted, words);
    let chess = Puzzle::knight(&[8, 8]);
    let huge = Puzzle::knight(&[FAR; 8]);

    let table =
        proto::BatchMinMovesRequest { all_pairs: true, ..batch(&chess, &[1; 1002], &[1; 1000]) };
    exhausted(server.batch(table).await.map(drop), "250,500 answers; the limit is 250,000");
    assert_eq!(
        server.batch(batch(&chess, &[1, 1], &[8; 500_000])).await.unwrap(),
        vec![6; 250_000]
    );

    let too_wide = field(&Puzzle::knight(&[10_000, 10_001]), &[1, 1]);
    exhausted(
        server.field(too_wide).await.map(drop),
        "100,010,000 squares; the limit is 100,000,000",
    );
    exhausted(server.field(field(&huge, &[1; 8])).await.map(drop), "the limit is 100,000,000");

    let far_path = path(&Puzzle::knight(&[3, FAR]), &[1, 1], &[2, 200_003], false);
    exhausted(
        server.client().shortest_path(far_path).await.map(drop),
        "100,001 moves; the limit is 100,000",
    );
    let heavy_path = path(&huge, &[FAR; 8], &[FAR - 30_000; 8], false);
    exhausted(server.client().shortest_path(heavy_path).await.map(drop), "the limit is 4.0 MiB");

    let with = |board| MinMovesRequest { board: Some(board), ..bare_query(&[1, 1], &[2, 2]) };
    let many =
        proto::Board { blocked: vec![wire(&[5, 5]).unwrap(); 250_001], ..chess.board().unwrap() };
    exhausted(
        server.client().min_moves(with(many)).await.map(drop),
        "250,001 blocked squares; the limit is 250,000",
    );
    let large = batch(&huge, &[1; 8], &vec![FAR; 2 * MIB]);
    exhausted(server.batch(large).await.map(drop), "the limit is 16.0 MiB");
}

#[tokio::test]
async fn a_search_ends_at_the_limits_of_time_and_memory() {
    let hasty = Server::with(|solver, _| solver.max_query_time = Duration::from_millis(50)).await;
    assert_fails(
        soon(hasty.client().min_moves(endless_query())).await,
        Code::ResourceExhausted,
        "50ms (--max-query-time)",
    );

    let cramped = Server::with(|solver, _| solver.work_bytes = MIB).await;
    let large = Puzzle::knight(&[2000, 2000]).without([[9, 9]]);
    assert_fails(
        cramped.field(field(&large, &[1, 1])).await,
        Code::ResourceExhausted,
        "1.0 MiB (--work-memory)",
    );
    assert_eq!(cramped.moves(&large, &[1, 1], &[1999, 1999]).await.moves, 1332);
    let cut = Puzzle::knight(&[3, FAR])
        .without((1..=3).flat_map(|row| [[row, FAR / 2], [row, FAR / 2 + 1]]));
    assert_fails(
        cramped.client().min_moves(query(&cut, &[1, 1], &[1, FAR])).await,
        Code::ResourceExhausted,
        "--work-memory",
    );
}

/// The detail of this type in a status.
fn detail<T: prost::Message + Default>(status: &tonic::Status, name: &str) -> Option<T> {
    let details =
        <tonic_types::Status as prost::Message>::decode(status.details()).unwrap().details;
    let detail =
        details.iter().find(|any| any.type_url == format!("type.googleapis.com/{name}"))?;
    Some(T::decode(&detail.value[..]).unwrap())
}

/// The squares of a sentence, which must spell out `message`.
fn squares_in(sentence: Option<proto::Sentence>, message: &str) -> Vec<Vec<i64>> {
    use proto::sentence::part::Content;
    let mut text = String::new();
    let mut squares = Vec::new();
    for part in sentence.unwrap().parts {
        match part.content.unwrap() {
            Content::Words(words) => text += &words,
            Content::Square(square) => {
                text += &format!("({}, {})", square.row, square.col);
                squares.push(crate::oracle::point(&square));
            }
        }
    }
    assert_eq!(text, message);
    squares
}

#[tokio::test]
async fn the_squares_of_an_error_or_a_reason_come_as_values() {
    let server = Server::start().await;
    let off_board = query(&Puzzle::knight(&[8, 8]), &[1, 1], &[3, 9]);
    let status = server.client().min_moves(off_board.clone()).await.unwrap_err();
    assert_eq!(squares_in(detail(&status, "knight.v1.Sentence"), status.message()), [[3, 9]]);
    let error = server.stream(vec![off_board]).await.remove(0).unwrap_err();
    assert_eq!(squares_in(error.sentence.map(|boxed| *boxed), &error.message), [[3, 9]]);

    // The piece's leap is written like a square, and is none.
    let camel = Puzzle::new(&[8, 8], &[(1, 3)]);
    let request =
        proto::FindTourRequest { board: camel.board(), piece: camel.piece(), ..Default::default() };
    let mut parts = server.client().find_tour(request).await.unwrap().into_inner();
    let verdict = parts.message().await.unwrap().unwrap();
    assert_eq!(squares_in(verdict.sentence, &verdict.reason), [[1, 1], [2, 1]]);
    let claim = proto::VerifyTourRequest {
        board: camel.board(),
        piece: camel.piece(),
        squares: vec![1, 1, 5, 6],
        ..Default::default()
    };
    let check =
        server.client().verify_tour(tokio_stream::iter([claim])).await.unwrap().into_inner();
    assert_eq!(squares_in(check.sentence, &check.reason), [[5, 6], [1, 1]]);
}

#[tokio::test]
async fn a_limit_comes_as_values() {
    let server = Server::with(|solver, _| solver.max_query_time = Duration::from_millis(50)).await;
    let by_bfs = |side| MinMovesRequest {
        method: 1,
        ..query(&Puzzle::knight(&[side, side]), &[1, 1], &[2, 2])
    };
    let cases = [
        (by_bfs(20_000), "array_squares", 100_000_000, Some(400_000_000)),
        (by_bfs(FAR), "array_squares", 100_000_000, None),
        (endless_query(), "query_time", 50_000_000, None),
    ];
    for (request, name, most, asked) in cases {
        let expected = Some(proto::ExceededLimit { name: name.into(), most, asked });
        let status = soon(server.client().min_moves(request.clone())).await.unwrap_err();
        assert_eq!(detail(&status, "knight.v1.ExceededLimit"), expected);
        let error = soon(server.stream(vec![request])).await.remove(0).unwrap_err();
        let without_words =
            proto::QueryError { message: String::new(), sentence: None, ..error.clone() };
        assert_eq!(detail(&status, "knight.v1.QueryError"), Some(without_words));
        assert_eq!(error.exceeded_limit.map(|boxed| *boxed), expected);
        assert_eq!(error.message, status.message());
    }
}
