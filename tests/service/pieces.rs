//! What is particular to pieces that are no leapers. The other files' random puzzles have them too.

use knight_solver::proto::{self, DistanceMethod, TourVerdict};
use proptest::{prelude::*, sample::Index};
use tonic::Code;

use crate::{
    binary::*,
    harness::*,
    oracle::{KNIGHT, Point, Puzzle, Step, any_query, cases, point},
    tours::{find, tour, verify},
};

const HORSE: &str = "xiangqi-horse";

/// It can get anywhere, but can undo none of its moves.
const HALF_A_KNIGHT: [[i64; 2]; 4] = [[2, 1], [2, -1], [-1, 2], [-1, -2]];

#[tokio::test]
async fn the_knight_is_the_knight_however_it_is_spelled() {
    let server = Server::start().await;
    let spellings = |sides: &[i64]| {
        let knight = Puzzle::knight(sides);
        let shogi = Puzzle::named(sides, "shogi-knight");
        [
            Puzzle::moving(sides, knight.steps().into_iter().rev()),
            Puzzle { name: "Knight", ..Puzzle::moving(sides, knight.steps()) },
            Puzzle { leaps: vec![KNIGHT], ..shogi },
            Puzzle { leaps: vec![KNIGHT], ..Puzzle::named(sides, HORSE) },
            Puzzle::named(sides, HORSE),
        ]
    };
    for sides in [&[FAR, FAR][..], &[0, 0], &[FAR; 3]] {
        let (start, target) = (vec![1; sides.len()], vec![FAR; sides.len()]);
        let expected = server.moves(&Puzzle::knight(sides), &start, &target).await;
        assert_eq!(expected.method(), DistanceMethod::Formula);
        for puzzle in spellings(sides) {
            assert_eq!(server.moves(&puzzle, &start, &target).await, expected, "{puzzle:?}");
        }
    }
    for (blocked, is_horse_cached) in [(None, true), (Some([2, 1]), false)] {
        server.moves(&Puzzle::knight(&[8, 8]).without(blocked), &[1, 1], &[3, 2]).await;
        let mut cached = Vec::new();
        for puzzle in spellings(&[8, 8]) {
            let answer = server.moves(&puzzle.without(blocked), &[1, 1], &[3, 2]).await;
            assert_eq!(answer.moves, if answer.cached { 1 } else { 3 });
            cached.push(answer.cached);
        }
        assert_eq!(cached, [true, true, true, true, is_horse_cached]);
    }
    let huge = Puzzle::named(&[1_000_000; 2], HORSE);
    let stretch = proto::FindTourRequest { limit: Some(5), ..tour(&huge, true) };
    assert_eq!(find(&server, stretch).await.unwrap().length, 1_000_000_000_000);
}

#[tokio::test]
async fn pieces_with_the_same_numbers_do_not_share_answers() {
    let server = Server::start().await;
    let sides = &[9, 9];
    let pieces = [
        Puzzle::knight(sides),
        Puzzle::jumping(sides, &[[1, 2]]),
        Puzzle::jumping(sides, &[[-1, -2]]),
        Puzzle::jumping(sides, &[[1, 2], [1, 0]]),
        Puzzle::moving(sides, [Step::new(&[1, 2], &[&[1, 0]])]),
        Puzzle::moving(sides, [Step::new(&[1, 0], &[&[1, 2]])]),
    ];
    for puzzle in pieces.map(|puzzle| puzzle.without([[7, 7], [7, 5]])) {
        let moves = server.field(field(&puzzle, &[5, 5])).await.unwrap().moves;
        assert!(moves.into_iter().map(i64::from).eq(puzzle.field(&[5, 5])), "{puzzle:?}");
    }
}

/// Enough pairs that the server goes on from tiles to landmarks and arrays, and asks each both ways.
#[tokio::test]
async fn a_board_that_is_asked_often_keeps_its_directions_apart() {
    let sides = &[150, 150];
    let drifting = Puzzle::jumping(sides, &[[1, 0], [0, 1], [0, -1], [2, 3]]);
    for open in [Puzzle::named(sides, HORSE), Puzzle::jumping(sides, &HALF_A_KNIGHT), drifting] {
        let is_wall = |at: &Point| {
            (at[0] * 31 + at[1] * at[1]) % 7 == 0 || (at[0] % 40 < 2 && (at[0] + at[1]) % 150 > 9)
        };
        let puzzle = open.clone().without(open.squares().into_iter().filter(is_wall));
        let (squares, free) = (puzzle.squares(), puzzle.free_squares());
        let ends: Vec<_> = (1..=60).map(|step| free[step * 7919 % free.len()].clone()).collect();
        let fields: Vec<_> = ends.iter().map(|start| puzzle.field(start)).collect();
        let expected =
            |from: usize, to: usize| fields[from][squares.binary_search(&ends[to]).unwrap()];
        for server in [Server::start().await, Server::with_cache(64 << 10).await] {
            for shift in (1..60).flat_map(|shift| [shift, 60 - shift]).take(24) {
                let pairs = (0..60).map(|from| (from, (from + shift) % 60));
                let targets = pairs.clone().flat_map(|(_, to)| ends[to].clone());
                let request = batch(&puzzle, &ends.concat(), &targets.collect::<Vec<_>>());
                let moves = server.batch(request).await.unwrap();
                assert!(pairs.map(|(from, to)| expected(from, to)).eq(moves), "{shift}");
            }
            for (rows, cols) in [(60, 3), (3, 60), (60, 60)] {
                let table = batch(&puzzle, &ends[..rows].concat(), &ends[..cols].concat());
                let table = proto::BatchMinMovesRequest { all_pairs: true, ..table };
                let all = (0..rows * cols).map(|pair| expected(pair / cols, pair % cols));
                assert!(all.eq(server.batch(table).await.unwrap()));
            }
        }
    }
}

#[tokio::test]
async fn the_infinite_board_has_answers_proofs_and_a_limit() {
    let server = Server::with(|solver, _| solver.work_bytes = 8 * MIB).await;
    let plane = |moves: &[[i64; 2]]| Puzzle::jumping(&[0; 2], moves);
    let shogi = Puzzle::named(&[0; 2], "shogi-knight");
    let rising = Puzzle::jumping(&[0; 3], &[[1, 1, 0], [0, 1, 1], [1, 0, 1]]);
    let journeys: [(&Puzzle, &[i64], i64); 10] = [
        (&shogi, &[FAR, 0], FAR / 2),
        // Outside the cone, and then off the lattice.
        (&shogi, &[-2, 1], -1),
        (&shogi, &[FAR, FAR / 2 + 2], -1),
        (&shogi, &[FAR, 1], -1),
        (&plane(&[[3, 1], [-1, 2], [-2, -3]]), &[FAR, 0], -1),
        (&plane(&HALF_A_KNIGHT), &[-FAR, 0], FAR),
        (&rising, &[FAR; 3], FAR / 2 * 3),
        (&rising, &[FAR, FAR, FAR - 1], -1),
        (&rising, &[FAR, FAR / 2, FAR / 2 - 2], -1),
        // One leg is blocked, and the other way to begin is as good.
        (&Puzzle::named(&[0; 2], HORSE).without([[0, 1]]), &[FAR, 0], FAR / 2),
    ];
    for (puzzle, target, moves) in journeys {
        let start = vec![0; target.len()];
        assert_eq!(soon(server.moves(puzzle, &start, target)).await.moves, moves, "{target:?}");
    }

    // Each end has a ray of its own, and the obstacle keeps them from meeting.
    let cut = plane(&[[1, 0]]).without([[5, 0]]);
    assert_eq!(soon(server.moves(&cut, &[0, 0], &[FAR, 0])).await.moves, -1);

    // The two rows up would take one move of two or three each, and no sum of those is one.
    let gap = plane(&[[2, 0], [3, 0], [0, 1], [0, -1]]);
    assert_eq!(soon(server.moves(&gap, &[0, 0], &[5, 9])).await.moves, 11);
    let endless = soon(server.client().min_moves(query(&gap, &[0, 0], &[1, 0]))).await;
    assert_fails(endless, Code::ResourceExhausted, "nor a proof that there is none");
}

#[tokio::test]
async fn a_tour_needs_a_piece_that_can_undo_its_moves_on_that_board() {
    let server = Server::start().await;
    let shogi = find(&server, tour(&Puzzle::named(&[8, 8], "shogi-knight"), false)).await;
    assert_invalid(shogi, "piece", "the shogi-knight can go from");
    let horse = Puzzle::named(&[8, 8], HORSE);
    let hobbled = find(&server, tour(&horse.clone().without([[4, 4], [4, 5]]), false)).await;
    assert_invalid(hobbled, "piece", "but not back");
    // No leg is ever on a corner.
    let cornerless = horse.without([[1, 1], [1, 8]]);
    let found = find(&server, tour(&cornerless, true)).await.unwrap();
    cornerless.assert_is_tour(&found.squares, None, true, false);
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn tours_are_found_where_moves_can_be_undone((puzzle, start, _) in any_query(12), closed: bool) {
        prop_assume!(puzzle.free_squares().len() <= 16);
        let request = proto::FindTourRequest { start: crate::oracle::wire(&start), reachable_only: true, ..tour(&puzzle, closed) };
        let found = RUNTIME.block_on(async { find(&Server::start().await, request).await });
        if !puzzle.is_two_way() {
            assert_invalid(found, "piece", "can undo its moves");
        } else if puzzle.has_tour(Some(&start), closed, true) {
            puzzle.assert_is_tour(&found.unwrap().squares, Some(&start), closed, true);
        } else {
            prop_assert_eq!(found.unwrap().verdict(), TourVerdict::Impossible);
        }
    }

    #[test]
    fn a_walk_verifies_only_in_the_direction_that_it_can_be_made((puzzle, start, _) in any_query(30), choices: [Index; 12], is_backwards: bool) {
        let mut walk = vec![start];
        for choice in choices {
            let mut onward = puzzle.neighbours(&walk[walk.len() - 1]);
            onward.retain(|square| !walk.contains(square));
            walk.extend((!onward.is_empty()).then(|| choice.get(&onward).clone()));
        }
        if is_backwards {
            walk.reverse();
        }
        let fault = walk.windows(2).position(|pair| !puzzle.is_move(&pair[0], &pair[1]));
        let is_valid = fault.is_none() && puzzle.search_within(&walk[0], u64::MAX).len() == walk.len();
        let is_closed = is_valid && walk.len() >= 3 && puzzle.is_move(&walk[walk.len() - 1], &walk[0]);
        let check = RUNTIME.block_on(async { verify(&Server::start().await, &puzzle, true, &walk.concat()).await }).unwrap();
        prop_assert_eq!((check.valid, check.closed, check.position), (is_valid, is_closed, fault.map_or(0, |pair| pair as u64 + 2)));
    }
}

#[tokio::test]
async fn a_path_in_three_dimensions_goes_around_a_blocked_leg() {
    let puzzle = Puzzle::named(&[3, 3, 3], HORSE).without([[2, 1, 1]]);
    let request = path(&puzzle, &[1, 1, 1], &[3, 2, 1], false);
    let found = Server::start().await.client().shortest_path(request).await.unwrap().into_inner();
    assert_eq!(found.moves, 3);
    puzzle.assert_is_path(&found.path.iter().map(point).collect::<Vec<_>>(), &[1; 3], &[3, 2, 1]);
}

#[tokio::test]
async fn a_bad_piece_names_its_field_in_every_kind_of_call() {
    let server = Server::start().await;
    let one = |offset: &[i32], over: &[i32]| proto::Move {
        offset: offset.into(),
        over: over.into(),
        weight: 0,
    };
    let moving = |moves: Vec<_>| proto::Piece { moves, ..Default::default() };
    let second = |offset: &[i32], over: &[i32]| moving(vec![one(&[1, 2], &[]), one(offset, over)]);
    let named = |name: &str| proto::Piece { name: name.into(), ..Default::default() };
    let faults = [
        (second(&[0, 0], &[]), "piece.moves[1].offset", "goes nowhere"),
        (second(&[], &[]), "piece.moves[1].offset", "2 to 8 axes, not 0"),
        (second(&[1; 9], &[]), "piece.moves[1].offset", "2 to 8 axes, not 9"),
        (second(&[1, 1, 1], &[]), "piece.moves[1].offset", "the first has 2"),
        (second(&[1, i32::MIN], &[]), "piece.moves[1].offset", "from -1,000 to 1,000"),
        (second(&[2, 1], &[1001, 0]), "piece.moves[1].over", "from -1,000 to 1,000"),
        (second(&[2, 1], &[1]), "piece.moves[1].over", "each needs 2"),
        (second(&[2, 1], &[1; 34]), "piece.moves[1].over", "the most is 16"),
        (moving(vec![one(&[1, 1, 1], &[])]), "piece.moves[0].offset", "8 x 8 board needs 2"),
        (moving(vec![one(&[1, 1], &[]); 1025]), "piece.moves", "at most 1,024"),
        (named("rook"), "piece.name", "xiangqi-horse"),
        (named("0,0"), "piece.name", "goes nowhere"),
        (named(&"knight+".repeat(200)), "piece.name", "the most is 1,024"),
    ];
    let chess = Puzzle::knight(&[8, 8]);
    let (a1, b3) = (&[1, 1], &[3, 2]);
    for (piece, name, words) in faults {
        let mut client = server.client();
        macro_rules! refuses {
            ($($call:ident($request:expr);)*) => {$(
                let mut request = $request;
                request.piece = Some(piece.clone());
                assert_invalid(client.$call(request).await, name, words);
            )*};
        }
        refuses! {
            min_moves(query(&chess, a1, b3));
            batch_min_moves(batch(&chess, a1, b3));
            shortest_path(path(&chess, a1, b3, false));
            list_paths(all_paths(&chess, a1, b3));
            distance_field(field(&chess, a1));
            find_routes(routes(&chess, a1, b3));
            reach(reach(&chess, a1, None));
            find_tour(tour(&chess, false));
            count_walks(proto::CountWalksRequest { board: chess.board(), ..Default::default() });
        }
        let streamed = proto::MinMovesRequest { piece: Some(piece), ..query(&chess, a1, b3) };
        let replies = server.stream(vec![streamed, query(&chess, a1, b3)]).await;
        assert_eq!(replies[0].as_ref().unwrap_err().field, name);
        assert!(replies[1].is_ok());
    }
}

#[tokio::test]
async fn the_command_line_takes_names_and_moves() {
    for (line, expected) in [
        ("moves 10x9 1,2 3,3 --piece xiangqi-horse", "1"),
        ("moves 10x9 1,2 3,3 --piece 'Xiangqi Horse' --blocked 2,2", "3"),
        ("moves 9 1,5 5,5 --piece shogi-knight", "2"),
        ("moves 9 5,5 1,5 --piece shogi-knight", "-1"),
        ("moves 9 5,5 1,5 --move -2,1 --move '(-2, -1)'", "2"),
        ("moves 9 5,5 3,4 --move '-2,-1 over -1,0'", "1"),
        ("moves 9 5,5 3,4 --move '-2,-1 over -1,0' --blocked 4,5", "-1"),
        ("moves 9 5,5 4,5 --piece shogi-knight --move -1,0", "1"),
        ("moves 9 5,5 7,6 --piece shogi-knight --move -1,0", "1"),
        ("moves 4x4x4 1,1,1 4,4,4 --move 1,1,1", "3"),
        ("walk count 4 1,1 4,4 --moves 2 --move 1,2 --move 2,1", "2"),
    ] {
        assert_prints(line, expected).await;
    }
    let near_the_edge = "path inf 999999999999999998,0 1000000000000000000,0 --all --plain \
        --move '1,0 over 0,9' --move 1,1 --move 1,-1";
    assert_eq!(knight(near_the_edge).await.out.lines().count(), 1 + 3);
    assert_refuses("moves 8 a1 b3 --move 2", 2, "as one move").await;
    assert_refuses("moves 8 a1 b3 --move 1,1,1", 2, "board needs 2").await;
    assert_refuses("tour 8 --piece shogi-knight", 2, "but not back").await;

    let queries =
        "board,start,target,piece\n9,\"1,5\",\"5,5\",shogi-knight\n9,a1,a3,\"move 1,0\"\n";
    assert_eq!(knight_with_input("batch -", queries).await.out, "2\n2\n");
}

#[tokio::test]
async fn a_printed_tour_names_its_moves_for_verify() {
    let moves = "--move '0,1 over 1,1' --move '0,-1 over 1,0' --move 1,0 --move -1,0";
    for form in ["--grid", "--plain", "--json"] {
        let tour = knight(&format!("tour 3x2 {moves} {form}")).await;
        let check = knight_with_input("verify -", &tour.out).await;
        assert_eq!((check.status, &check.out[..5]), (0, "valid"), "{tour:?}");
    }
    let blocked = "verify - --board 3x3 --piece xiangqi-horse --blocked a2";
    assert!(knight_with_input(blocked, "a1 b3").await.out.contains("as a2 is in the way"));
}
