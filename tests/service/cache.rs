//! What the cache shares, keeps and drops.

use futures_util::future::join_all;
use knight_solver::proto;

use crate::{
    harness::*,
    oracle::{KNIGHT, Puzzle, wire},
};

/// Asks for the answer from an array.
async fn by_array(
    server: &Server,
    puzzle: &Puzzle,
    start: &[i64],
    target: &[i64],
) -> proto::MinMovesResponse {
    let request = proto::MinMovesRequest {
        method: proto::DistanceMethod::Bfs.into(),
        ..query(puzzle, start, target)
    };
    server.client().min_moves(request).await.unwrap().into_inner()
}

#[tokio::test]
async fn equal_boards_and_pieces_share_an_array_however_they_are_spelled() {
    let server = Server::start().await;
    for (searches, side) in [(1, 7), (2, 99)] {
        let puzzle = Puzzle::knight(&[side, side]).without([[2, 3], [5, 5]]);
        let listed =
            [[5, 5], [2, 3], [5, 5]].iter().filter_map(|square| wire(square)).collect::<Vec<_>>();
        let mut stray_bits = puzzle.masked_board().unwrap();
        *stray_bits.blocked_mask.last_mut().unwrap() |= 0x80;
        let boards = [
            puzzle.board(),
            puzzle.masked_board(),
            Some(stray_bits),
            Some(proto::Board { blocked: listed.clone(), ..puzzle.board().unwrap() }),
            Some(proto::Board { blocked: listed, ..puzzle.masked_board().unwrap() }),
        ];
        for board in boards {
            for piece in
                [None, Some(Default::default()), Puzzle::new(&[], &[(2, 1), KNIGHT]).piece()]
            {
                let request = proto::MinMovesRequest {
                    board: board.clone(),
                    piece,
                    ..bare_query(&[1, 1], &[4, 4])
                };
                server.client().min_moves(request).await.unwrap();
            }
        }
        assert_eq!(server.stats().await.searches, searches);
    }
}

#[tokio::test]
async fn different_boards_and_pieces_share_nothing() {
    let server = Server::start().await;
    let board = || Puzzle::knight(&[6, 8]);
    let puzzles = [
        board(),
        Puzzle::knight(&[8, 6]),
        board().without([[2, 3]]),
        board().without([[3, 2]]),
        Puzzle::new(&[6, 8], &[(1, 3)]),
    ];
    for puzzle in &puzzles {
        assert!(!server.moves(puzzle, &[1, 1], &[4, 4]).await.cached);
    }
}

#[tokio::test]
async fn the_targets_array_and_mirror_images_answer_too() {
    let server = Server::start().await;
    let empty = Puzzle::knight(&[8, 8]);
    let holed = Puzzle::knight(&[8, 8]).without([[4, 4]]);
    for puzzle in [&empty, &holed] {
        assert!(!server.moves(puzzle, &[1, 2], &[5, 5]).await.cached);
        assert!(server.moves(puzzle, &[3, 3], &[1, 2]).await.cached);
    }
    for image in [[2, 1], [8, 2], [1, 7], [7, 8]] {
        assert!(server.moves(&empty, &image, &[5, 5]).await.cached);
        assert!(!server.moves(&holed, &image, &[5, 5]).await.cached);
    }
    let stats = server.stats().await;
    assert_eq!((stats.hits, stats.misses, stats.searches), (6, 6, 6));
}

#[tokio::test]
async fn concurrent_misses_share_one_search_and_one_place_in_the_queue() {
    let server =
        Server::with(|solver, _| (solver.threads, solver.queue_size) = (1.try_into().unwrap(), 0))
            .await;
    let puzzle = Puzzle::knight(&[3000, 3000]).without([[9, 9]]);
    let answers =
        join_all((0..50).map(|_| by_array(&server, &puzzle, &[1, 1], &[3000, 3000]))).await;
    assert!(answers.iter().all(|answer| answer.moves == 2000));
    let stats = server.stats().await;
    assert_eq!((stats.searches, stats.hits + stats.misses), (1, 50));

    let answers = join_all((0..50).map(|_| server.moves(&puzzle, &[4, 4], &[2998, 2998]))).await;
    assert!(answers.iter().all(|answer| answer.moves == 1996));
    let stats = server.stats().await;
    assert_eq!((stats.searches, stats.answer_hits + stats.answer_misses), (1, 50));
}

#[tokio::test]
async fn stays_within_its_bytes_and_keeps_what_is_in_use() {
    let server = Server::with_cache(14_000).await;
    let puzzle = Puzzle::knight(&[64, 64]).without([[9, 9]]);
    server.moves(&puzzle, &[1, 1], &[50, 50]).await;
    for row in 2..40 {
        assert!(!server.moves(&puzzle, &[row, 1], &[50, row]).await.cached);
        assert!(server.moves(&puzzle, &[1, 1], &[50, 50]).await.cached);
    }
    assert!(!server.moves(&puzzle, &[2, 1], &[50, 50]).await.cached);
    let stats = server.stats().await;
    assert_eq!((stats.entries, stats.evictions, stats.capacity_bytes), (3, 37, 14_000));
    assert!((3 * 4096 + 1..=14_000).contains(&stats.bytes), "keys count too: {stats:?}");
}

#[tokio::test]
async fn an_array_that_barely_fits_is_kept() {
    let puzzle = Puzzle::knight(&[1000, 1000]).without([[9, 9]]);
    let roomy = Server::start().await;
    by_array(&roomy, &puzzle, &[1, 1], &[500, 500]).await;
    let bytes = roomy.stats().await.bytes as usize;
    for (bytes, is_kept) in [(bytes, true), (bytes - 1, false)] {
        let server = Server::with_cache(bytes).await;
        by_array(&server, &puzzle, &[1, 1], &[500, 500]).await;
        assert_eq!(server.moves(&puzzle, &[1, 1], &[7, 7]).await.cached, is_kept);
    }
}

#[tokio::test]
async fn a_batch_searches_at_most_once_for_each_start_even_if_it_evicts() {
    let server = Server::with_cache(7000).await;
    let puzzle = Puzzle::knight(&[100, 100]).without([[9, 9]]);
    let starts: Vec<_> = (0..600).flat_map(|pair| [pair % 6 + 1, 1]).collect();
    let targets: Vec<_> = (0..600).flat_map(|pair| [pair % 89 + 10, 70]).collect();
    server.batch(batch(&puzzle, &starts, &targets)).await.unwrap();
    assert_eq!(server.stats().await.searches, 6);
}

#[tokio::test]
async fn single_answers_are_kept_where_arrays_are_not() {
    let server = Server::with_cache(3000).await;
    let corridor = Puzzle::knight(&[3, 600]);
    // The last one's array looks as if it would fit, until its distances pass 255.
    for puzzle in [Puzzle::infinite(2, &[KNIGHT]), Puzzle::knight(&[600, 600]), corridor]
        .map(|open| open.without([[2, 3]]))
    {
        let first = server.moves(&puzzle, &[1, 1], &[3, 400]).await;
        let again = server.moves(&puzzle, &[3, 400], &[1, 1]).await;
        assert_eq!((first.cached, again.cached, again.moves), (false, true, first.moves));
        assert_eq!(server.batch(batch(&puzzle, &[1, 1], &[3, 400])).await.unwrap(), [first.moves]);
    }
    let stats = server.stats().await;
    assert_eq!((stats.entries, stats.answer_misses, stats.searches), (3, 2, 1));
}
