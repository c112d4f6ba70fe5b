//! `FindTour` and `VerifyTour` over a socket.

use knight_solver::proto::{
    FindTourRequest, FindTourResponse, TourMethod, TourVerdict, VerifyTourRequest,
    VerifyTourResponse,
};
use tonic::{Code, Status};

use crate::{
    harness::*,
    oracle::{KNIGHT, Puzzle, wire},
};

pub(crate) fn tour(puzzle: &Puzzle, closed: bool) -> FindTourRequest {
    FindTourRequest { board: puzzle.board(), piece: puzzle.piece(), closed, ..Default::default() }
}

pub(crate) async fn find(
    server: &Server,
    request: FindTourRequest,
) -> Result<FindTourResponse, Status> {
    let mut parts = server.client().find_tour(request).await?.into_inner();
    let mut whole = parts.message().await?.unwrap();
    while let Some(part) = parts.message().await? {
        assert_eq!((part.verdict, part.method, part.length), (0, 0, 0));
        whole.squares.extend(part.squares);
    }
    Ok(whole)
}

/// Sends seven numbers at a time, so that squares straddle messages.
pub(crate) async fn verify(
    server: &Server,
    puzzle: &Puzzle,
    reachable_only: bool,
    squares: &[i64],
) -> Result<VerifyTourResponse, Status> {
    let first = VerifyTourRequest {
        board: puzzle.board(),
        piece: puzzle.piece(),
        reachable_only,
        squares: vec![],
    };
    let rest = squares
        .chunks(7)
        .map(|squares| VerifyTourRequest { squares: squares.to_vec(), ..Default::default() });
    let parts: Vec<_> = [first].into_iter().chain(rest).collect();
    Ok(server.client().verify_tour(tokio_stream::iter(parts)).await?.into_inner())
}

#[tokio::test]
async fn every_method_gives_a_tour_that_verifies_and_the_same_one_on_every_server() {
    let server = Server::start().await;
    let replica = Server::with_cache(0).await;
    let puzzle = Puzzle::knight(&[8, 8]);
    for (method, closed) in (0..=5).flat_map(|method| [(method, false), (method, true)]) {
        let request = FindTourRequest { method, start: wire(&[3, 4]), ..tour(&puzzle, closed) };
        let found = find(&server, request.clone()).await.unwrap();
        assert_eq!((found.verdict(), found.length), (TourVerdict::Found, 64));
        assert_eq!(
            found.method,
            if method == 0 { TourMethod::DivideAndConquer as i32 } else { method }
        );
        puzzle.assert_is_tour(&found.squares, Some(&[3, 4]), closed, false);
        let check = verify(&server, &puzzle, false, &found.squares).await.unwrap();
        assert_eq!(
            (check.valid, check.closed),
            (true, puzzle.is_move(&found.squares[..2], &found.squares[126..]))
        );
        assert_eq!(find(&replica, request).await.unwrap(), found);
    }
}

#[tokio::test]
async fn offset_and_limit_cut_a_stretch_from_the_same_tour() {
    let server = Server::start().await;
    let puzzle = Puzzle::knight(&[151, 201]);
    let whole = find(&server, tour(&puzzle, false)).await.unwrap();
    puzzle.assert_is_tour(&whole.squares, None, false, false);
    for (offset, limit) in [
        (0, Some(0)),
        (9000, Some(10_000)),
        (30_000, None),
        (30_350, Some(u64::MAX)),
        (u64::MAX, Some(5)),
    ] {
        let squares = whole
            .squares
            .chunks(2)
            .skip(offset as usize)
            .take(limit.unwrap_or(u64::MAX) as usize)
            .flatten()
            .copied()
            .collect();
        let stretch =
            find(&server, FindTourRequest { offset, limit, ..tour(&puzzle, false) }).await.unwrap();
        assert_eq!(stretch, FindTourResponse { squares, ..whole.clone() });
    }
}

#[tokio::test]
async fn an_impossible_tour_names_its_argument() {
    let server = Server::start().await;
    let chess = || Puzzle::knight(&[8, 8]);
    let cases = [
        (
            tour(&Puzzle::knight(&[5, 5]), true),
            "5 x 5 has 13 squares of one colour and 12 of the other, and a closed tour needs as many of each",
        ),
        (
            FindTourRequest { start: wire(&[1, 2]), ..tour(&Puzzle::knight(&[5, 5]), false) },
            "must start on the commoner colour",
        ),
        (tour(&Puzzle::knight(&[FAR - 1; 3]), true), "a closed tour needs as many of each"),
        (tour(&Puzzle::knight(&[4, FAR]), true), "outer lines"),
        (tour(&Puzzle::knight(&[2, FAR]), false), "can't reach every square"),
        (tour(&Puzzle::new(&[FAR, FAR], &[(1, 3)]), false), "keeps to one colour"),
        (
            tour(&chess().without([[1, 1], [8, 8]]), false),
            "32 squares of one colour and 30 of the other",
        ),
        (tour(&chess().without([[2, 3], [3, 2]]), false), "can't get from (1, 1)"),
        (tour(&chess().without([[2, 3], [5, 5]]), true), "dead end with only one move, (1, 1)"),
        (
            tour(&chess().without([[2, 3], [7, 3]]), true),
            "2 dead ends with only one move, (1, 1) and (8, 1),",
        ),
        (
            tour(&chess().without([[2, 3], [7, 3], [2, 6], [7, 6]]), false),
            "4 dead ends with only one move, among them (1, 1) and",
        ),
        (tour(&Puzzle::knight(&[1, 1]), true), "at least three squares"),
        (tour(&Puzzle::knight(&[1, 1]).without([[1, 1]]), false), "every square is blocked"),
    ];
    for (request, words) in cases {
        let reply = find(&server, request).await.unwrap();
        assert!(
            reply.verdict() == TourVerdict::Impossible && reply.reason.contains(words),
            "{words}: {reply:?}"
        );
    }
}

#[tokio::test]
async fn a_method_that_gives_up_is_undecided() {
    // It has no closed tour, but the theorem is for empty boards.
    let four_rows = Puzzle::knight(&[5, 8]).without((1..=8).map(|col| [5, col]));
    let request =
        FindTourRequest { method: TourMethod::Warnsdorff.into(), ..tour(&four_rows, true) };
    let patient = Server::with(|solver, _| solver.max_query_time *= 10).await;
    let reply = find(&patient, request).await.unwrap();
    assert!(
        reply.verdict() == TourVerdict::Undecided && reply.reason.contains("Warnsdorff"),
        "{reply:?}"
    );
}

#[tokio::test]
async fn refuses_what_does_not_apply_or_is_too_large() {
    let server = Server::start().await;
    let by = |method: i32, puzzle: Puzzle| {
        find(&server, FindTourRequest { method, ..tour(&puzzle, false) })
    };
    assert_invalid(by(2, Puzzle::knight(&[10, 10])).await, "method", "empty 8 x 8");
    assert_invalid(by(4, Puzzle::new(&[10, 10], &[(2, 3)])).await, "method", "only for the knight");
    assert_invalid(by(7, Puzzle::knight(&[8, 8])).await, "method", "7");
    assert_invalid(by(0, Puzzle::infinite(2, &[KNIGHT])).await, "board.infinite", "finite");
    assert_fails(
        by(0, Puzzle::knight(&[FAR, 6])).await,
        Code::ResourceExhausted,
        "the limit is 1,000,000,000,000,000,000",
    );
    assert_fails(
        by(0, Puzzle::knight(&[3, 3_333_334])).await,
        Code::ResourceExhausted,
        "the limit is 10,000,000",
    );
    assert_fails(
        verify(&server, &Puzzle::knight(&[10_001, 10_000]), false, &[]).await,
        Code::ResourceExhausted,
        "100,000,000",
    );
    assert_invalid(
        verify(&server, &Puzzle::knight(&[8, 8]), false, &[1, 1, 2]).await,
        "squares",
        "1 coordinate",
    );
}

#[tokio::test]
async fn verify_names_the_first_fault_and_its_position() {
    let server = Server::start().await;
    let board = Puzzle::knight(&[3, 3]);
    let ring = [1, 1, 2, 3, 3, 1, 1, 2, 3, 3, 2, 1, 1, 3, 3, 2];
    let holed = board.clone().without([[2, 2]]);
    let with = |more: &[i64]| [&ring, more].concat();
    for (puzzle, reachable_only, squares) in
        [(&holed, false, with(&[])), (&holed, false, with(&[1, 1])), (&board, true, with(&[]))]
    {
        let check = verify(&server, puzzle, reachable_only, &squares).await.unwrap();
        assert_eq!(check, VerifyTourResponse { valid: true, closed: true, ..Default::default() });
    }
    let faults = [
        (&board, false, with(&[]), 0, "misses 1 square, starting with (2, 2)"),
        (&board, true, ring[..14].to_vec(), 0, "misses (3, 2), which the piece can reach"),
        (&board, false, vec![], 0, "no squares"),
        (&holed, false, with(&[1, 1, 2, 3]), 9, "(1, 1), was visited before"),
        (&holed, false, vec![1, 1, 2, 3, 1, 1], 3, "visited before"),
        (
            &holed,
            false,
            vec![1, 1, 1, 2, 0, 0],
            2,
            "(1, 2), is not a move of the knight from (1, 1)",
        ),
        (&holed, false, vec![1, 1, i64::MIN, 3], 2, "is off the 3 x 3 board"),
        (&holed, false, vec![2, 2], 1, "is blocked"),
    ];
    for (puzzle, reachable_only, squares, position, words) in faults {
        let check = verify(&server, puzzle, reachable_only, &squares).await.unwrap();
        assert!(
            !check.valid
                && !check.closed
                && check.position == position
                && check.reason.contains(words),
            "{words}: {check:?}"
        );
    }
}
