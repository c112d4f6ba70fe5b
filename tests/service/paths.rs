//! `ListPaths`, and `ShortestPath` with squares to visit.

use futures_util::{StreamExt, TryStreamExt};
use knight_solver::proto::*;
use proptest::{prelude::*, sample::Index};
use tonic::Code;

use crate::{
    harness::*,
    oracle::{KNIGHT, Point, Puzzle, any_maze, any_piece, cases, point, wire},
};

async fn listed(server: &Server, request: ListPathsRequest) -> Vec<Vec<Point>> {
    let replies = soon(server.client().list_paths(request)).await.unwrap().into_inner();
    replies.map_ok(|reply| reply.path.iter().map(point).collect()).try_collect().await.unwrap()
}

fn via(puzzle: &Puzzle, [start, target]: [&[i64]; 2], squares: &[Point]) -> ShortestPathRequest {
    let via = squares.iter().filter_map(|square| wire(square)).collect();
    ShortestPathRequest { via, ..path(puzzle, start, target, false) }
}

fn orders(squares: &[Point]) -> Vec<Vec<Point>> {
    let Some((first, rest)) = squares.split_first() else { return vec![Vec::new()] };
    let with_first = |order: Vec<Point>| {
        (0..=order.len())
            .map(move |at| [&order[..at], std::slice::from_ref(first), &order[at..]].concat())
    };
    orders(rest).into_iter().flat_map(with_first).collect()
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn paths_are_listed_in_order((puzzle, start, target) in any_maze(9000)) {
        let request = ListPathsRequest { limit: Some(60), ..all_paths(&puzzle, &start, &target) };
        let found = RUNTIME.block_on(async { listed(&Server::start().await, request).await });
        prop_assert_eq!(found, puzzle.paths(&start, &target, u64::MAX, 60));
    }

    #[test]
    fn paths_are_listed_on_the_infinite_board(piece in any_piece(2), walk: [Index; 4], holes in prop::collection::vec([1..6_i64, -3..6_i64], 0..12)) {
        let puzzle = piece.without(holes);
        let target = walk.iter().fold(vec![0, 0], |at, choice| {
            let onward = puzzle.neighbours(&at);
            if onward.is_empty() { at } else { choice.get(&onward).clone() }
        });
        let request = all_paths(&puzzle, &[0, 0], &target);
        let found = RUNTIME.block_on(async { listed(&Server::start().await, request).await });
        prop_assert_eq!(found, puzzle.paths(&[0, 0], &target, 4, usize::MAX));
    }

    #[test]
    fn waypoints_are_visited_in_their_order_or_the_best((puzzle, start, target) in any_maze(200), picks in prop::collection::vec(any::<Index>(), 1..5), any_order: bool) {
        let squares = puzzle.squares();
        let waypoints: Vec<_> = picks.iter().map(|pick| pick.get(&squares).clone()).collect();
        let total = |order: Vec<Point>| {
            let stops = [vec![start.clone()], order, vec![target.clone()]].concat();
            stops.windows(2).try_fold((0, 1), |(moves, paths), leg| {
                let (more, ways) = *puzzle.search_within(&leg[0], u64::MAX).get(&leg[1])?;
                Some((moves + more as i64, paths * ways))
            })
        };
        let allowed = if any_order { orders(&waypoints) } else { vec![waypoints.clone()] };
        let (moves, paths) = allowed.into_iter().filter_map(total).min().unwrap_or((-1, 0));
        let request = ShortestPathRequest { any_order, count_paths: !any_order, ..via(&puzzle, [&start, &target], &waypoints) };
        let found = RUNTIME.block_on(async { Server::start().await.client().shortest_path(request).await });
        let found = found.unwrap().into_inner();
        let path: Vec<_> = found.path.iter().map(point).collect();
        prop_assert_eq!((found.moves, path.len() as i64), (moves, moves + 1));
        prop_assert!(any_order || found.number_of_paths == paths.to_string());
        if moves >= 0 {
            puzzle.assert_is_path(&path, &start, &target);
            let mut rest = &path[..];
            for waypoint in &waypoints {
                let place = rest.iter().position(|at| at == waypoint).unwrap();
                rest = &rest[if any_order { 0 } else { place }..];
            }
        }
    }
}

#[tokio::test]
async fn long_paths_are_listed_from_an_array_or_without_one() {
    let puzzle =
        Puzzle::knight(&[150, 150]).without((1..140).flat_map(|col| [[70, col], [71, col]]));
    let expected = puzzle.paths(&[1, 1], &[150, 2], u64::MAX, 50);
    let request = ListPathsRequest { limit: Some(50), ..all_paths(&puzzle, &[1, 1], &[150, 2]) };
    for server in [Server::start().await, Server::with_cache(0).await] {
        assert_eq!(listed(&server, request.clone()).await, expected);
    }
}

#[tokio::test]
async fn endless_paths_take_flat_memory_and_stop_when_the_reader_leaves() {
    let server = Server::with(|solver, _| solver.work_bytes = 4 * MIB).await;
    let request = all_paths(&Puzzle::infinite(2, &[KNIGHT]), &[0, 0], &[200, 0]);
    let replies = server.client().list_paths(request).await.unwrap().into_inner();
    let paths: Vec<Vec<_>> = replies
        .take(3000)
        .map(|reply| reply.unwrap().path.iter().map(point).collect())
        .collect()
        .await;
    assert!(paths.len() == 3000 && paths.is_sorted_by(|a, b| a < b));
    until_metric(server.address, "knight_work_memory_bytes", 0.0).await;
}

#[tokio::test]
async fn waypoints_have_limits() {
    let server = Server::start().await;
    let chess = Puzzle::knight(&[8, 8]);
    let ask = async |squares: &[Point], any_order, count_paths| {
        let request = ShortestPathRequest {
            any_order,
            count_paths,
            ..via(&chess, [&[1, 1], &[1, 1]], squares)
        };
        server.client().shortest_path(request).await.map(|reply| reply.into_inner().moves)
    };
    let quarter = Puzzle::knight(&[4, 4]).squares();
    let in_order = ask(&quarter, false, false).await.unwrap();
    assert!((17..in_order).contains(&ask(&quarter, true, false).await.unwrap()));
    assert_fails(ask(&chess.squares()[..17], true, false).await, Code::ResourceExhausted, "16");
    assert_fails(
        ask(&vec![vec![1, 1]; 10_001], false, false).await,
        Code::ResourceExhausted,
        "10,000",
    );
    assert_invalid(ask(&quarter, true, true).await, "any_order", "can't be counted");
    assert_invalid(ask(&[vec![1, 1], vec![1, 9]], false, false).await, "via[1].col", "off the");
}
