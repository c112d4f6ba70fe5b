//! Maps that are named by hash, and changes to them.

use futures_util::{StreamExt, stream};
use knight_solver::proto::*;
use proptest::prelude::*;
use tonic::Code;

use crate::{
    harness::*,
    oracle::{Puzzle, any_maze, cases, point, wire},
    tours::tour,
};

fn walled() -> Puzzle {
    Puzzle::knight(&[100, 100]).without((1..90).flat_map(|col| [[50, col], [51, col]]))
}

fn across(board: Board) -> MinMovesRequest {
    MinMovesRequest { board: Some(board), ..bare_query(&[1, 1], &[100, 1]) }
}

#[tokio::test]
async fn a_replica_that_has_lost_a_map_recovers_after_one_not_found() {
    let server = Server::with_cache(MIB).await;
    let map = Board { costs: vec![2; 10_000], ..walled().masked_board().unwrap() };
    let moves = walled().field(&[1, 1])[9900];
    let ask = async |board| {
        let request =
            FindRoutesRequest { board: Some(board), ..routes(&walled(), &[1, 1], &[100, 1]) };
        server.routes(request).await.map(|routes| routes[0].cost)
    };
    for _ in 0..2 {
        assert_fails(ask(by_hash(map.clone())).await, Code::NotFound, "blocked_mask and costs");
        assert_eq!(ask(hashed(map.clone())).await.unwrap(), 2 * moves);
        assert_eq!(ask(by_hash(map.clone())).await.unwrap(), 2 * moves);
        // Other maps push it out.
        for cost in 3..150 {
            let other =
                Board { costs: vec![cost; 10_000], ..Puzzle::knight(&[100, 100]).board().unwrap() };
            server.client().min_moves(across(hashed(other))).await.unwrap();
        }
    }
    assert!(server.stats().await.bytes <= MIB as u64);
}

#[tokio::test]
async fn on_a_stream_a_lost_map_fails_its_query_alone() {
    let map = walled().masked_board().unwrap();
    let queries = [by_hash, hashed, by_hash].map(|spell| across(spell(map.clone())));
    let replies = Server::start().await.stream(queries.into()).await;
    let outcomes: Vec<_> = replies
        .into_iter()
        .map(|reply| reply.map(|answer| answer.moves).map_err(|error| error.code))
        .collect();
    let moves = walled().field(&[1, 1])[9900];
    assert_eq!(outcomes, [Err(Code::NotFound as i32), Ok(moves), Ok(moves)]);
}

#[tokio::test]
async fn a_hash_stands_only_for_its_own_bytes_on_its_own_board() {
    let server = Server::start().await;
    let ask = async |board| server.client().min_moves(across(board)).await;
    let map = hashed(walled().masked_board().unwrap());
    ask(map.clone()).await.unwrap();
    let field = "board.blocked_mask_sha256";
    let other_bytes = Board { blocked_mask: vec![0; 1250], ..map.clone() };
    assert_invalid(ask(other_bytes).await, field, "is not the SHA-256");
    let in_hex = Board { blocked_mask_sha256: vec![b'a'; 64], ..map.clone() };
    assert_invalid(ask(in_hex).await, field, "hex");
    let costs = Board { costs: vec![2; 10_000], costs_sha256: sha256(b"other"), ..map.clone() };
    assert_invalid(ask(costs).await, "board.costs_sha256", "is not the SHA-256");
    let reshaped = Board { rows: 200, cols: 50, blocked_mask: Vec::new(), ..map.clone() };
    assert_fails(ask(reshaped).await, Code::NotFound, "blocked_mask");
    let as_costs = Board { costs_sha256: map.blocked_mask_sha256.clone(), ..map.clone() };
    assert_fails(ask(as_costs).await, Code::NotFound, "costs");
    let freed = Board { freed: wire(&[101, 1]).into_iter().collect(), ..map };
    assert_invalid(ask(freed).await, "board.freed[0].row", "off the");
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn every_call_sees_an_edited_map_as_the_board_that_it_spells((puzzle, start, target) in any_maze(6000), [blocks, frees] in [2..40_usize, 2..40_usize]) {
        let squares = puzzle.squares();
        let units: Vec<_> = puzzle.blocked.iter().step_by(blocks).collect();
        let doors: Vec<_> = puzzle.free_squares().into_iter().step_by(frees).collect();
        let mut map = puzzle.clone().without(doors.clone());
        map.blocked.retain(|square| units.binary_search(&square).is_err());
        // Where both lists have a square, it is blocked.
        let freed = doors.iter().chain(units.first().copied()).filter_map(|square| wire(square)).collect();
        let blocked = units.iter().filter_map(|square| wire(square)).collect();
        let edited = Board { blocked, freed, ..map.masked_board().unwrap() };
        let (distances, is_two_way) = (puzzle.field(&start), puzzle.is_two_way());
        let moves = distances[squares.binary_search(&target).unwrap()];
        RUNTIME.block_on(async {
            let server = Server::start().await;
            let mut client = server.client();
            for board in [hashed(edited.clone()), by_hash(edited.clone()), edited].map(Some) {
                let request = MinMovesRequest { board: board.clone(), ..query(&puzzle, &start, &target) };
                assert_eq!(client.min_moves(request).await.unwrap().into_inner().moves, moves);
                let request = ShortestPathRequest { board: board.clone(), ..path(&puzzle, &start, &target, false) };
                let found = client.shortest_path(request).await.unwrap().into_inner();
                assert_eq!(found.moves, moves);
                if moves >= 0 {
                    puzzle.assert_is_path(&found.path.iter().map(point).collect::<Vec<_>>(), &start, &target);
                }
                let request = BatchMinMovesRequest { board: board.clone(), ..batch(&puzzle, &start, &squares.concat()) };
                assert_eq!(server.batch(request).await.unwrap(), distances);
                let whole = server.field(DistanceFieldRequest { board: board.clone(), ..field(&puzzle, &start) }).await;
                assert!(whole.unwrap().moves.into_iter().map(i64::from).eq(distances.iter().copied()));

                let mut walks = Vec::new();
                for board in [board, puzzle.board()] {
                    let (piece, start) = (puzzle.piece(), wire(&start));
                    let count = CountWalksRequest { board: board.clone(), piece: piece.clone(), start: start.clone(), moves: 3, ..Default::default() };
                    let count = client.count_walks(count).await.unwrap().into_inner();
                    let back = client.return_time(ReturnTimeRequest { board, piece, start }).await;
                    walks.push((count, back.map(tonic::Response::into_inner).map_err(|status| status.code())));
                }
                assert_eq!(walks[0], walks[1]);
                assert_eq!(walks[0].1.is_ok(), is_two_way);
            }
        });
    }
}

#[tokio::test]
async fn a_tour_takes_in_freed_squares_and_leaves_out_units() {
    let server = Server::start().await;
    let map = Puzzle::knight(&[8, 8]).without([[1, 1], [4, 4], [4, 5]]);
    let puzzle = Puzzle::knight(&[8, 8]).without([[4, 4], [4, 5], [6, 4], [6, 5]]);
    let board = Some(hashed(Board {
        blocked: [[6, 4], [6, 5]].iter().filter_map(|square| wire(square)).collect(),
        freed: wire(&[1, 1]).into_iter().collect(),
        ..map.masked_board().unwrap()
    }));
    let mut tours = Vec::new();
    for board in [board, puzzle.board()] {
        let request = FindTourRequest { board, ..tour(&puzzle, true) };
        let mut parts = server.client().find_tour(request).await.unwrap().into_inner();
        tours.push(parts.message().await.unwrap().unwrap());
    }
    assert_eq!((tours[0].length, &tours[0]), (60, &tours[1]));
}

#[tokio::test]
async fn ticks_on_a_map_without_walls_add_nothing_to_the_cache() {
    let open = Puzzle::knight(&[200, 200]);
    let masked = open.masked_board().unwrap();
    let costed = Board { costs: [1, 5].repeat(20_000), ..open.board().unwrap() };
    for map in [masked, costed].map(hashed) {
        let server = Server::start().await;
        let mut entries = Vec::new();
        for tick in 0..4 {
            // A wall of units, which no straight walk gets past.
            let units = (1..190).flat_map(|col| [[100 + tick, col], [101 + tick, col]]);
            let puzzle = open.clone().without(units);
            let board = Some(Board { blocked: puzzle.board().unwrap().blocked, ..map.clone() });
            let request =
                FindRoutesRequest { board, ..routes(&puzzle, &[1, 1], &[200, 1, 200, 2]) };
            let expected = puzzle.prices(&map.costs, &[1, 1], u64::MAX)[&vec![200, 2]];
            let route = &server.routes(request).await.unwrap()[1];
            assert_eq!((route.cost as u64, route.moves as u64), expected);
            entries.push(server.stats().await.entries);
        }
        assert_eq!(entries, [2; 4]);
    }
}

#[tokio::test]
async fn an_idle_stream_keeps_no_costs_in_the_cache() {
    let server = Server::with_cache(MIB).await;
    let costed =
        |cost| Board { costs: vec![cost; 640_000], ..Puzzle::knight(&[800, 800]).board().unwrap() };
    let first = StreamMinMovesRequest { id: 1, query: Some(across(hashed(costed(2)))) };
    let queries = stream::iter([first]).chain(stream::pending());
    let mut replies = server.client().stream_min_moves(queries).await.unwrap().into_inner();
    replies.message().await.unwrap();
    for spell in [hashed, by_hash] {
        let answer = server.client().min_moves(across(spell(costed(3)))).await;
        assert_eq!(answer.unwrap().into_inner().moves, 51);
    }
}
