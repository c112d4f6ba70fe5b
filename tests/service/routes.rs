//! `FindRoutes` and `Reach`, against a plain Dijkstra.

use std::collections::BTreeMap;

use knight_solver::proto::*;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use tonic::Code;

use crate::{
    harness::*,
    oracle::{KNIGHT, Point, Puzzle, any_maze, any_piece, cases, wire},
};

/// One tick of a game, on a board that may have costs.
struct Tick {
    puzzle: Puzzle,
    costs: Vec<u8>,
    starts: Vec<Point>,
    targets: Vec<Point>,
    /// Its board is left out.
    request: FindRoutesRequest,
}

impl Tick {
    /// Units and targets are drawn from `squares`, and some of them become obstacles.
    fn draw(mut puzzle: Puzzle, costs: Vec<u8>, squares: &[Point], random: &mut Random) -> Self {
        let many = *[2, 4, 18].choose(random).unwrap();
        let nearest = random.random_ratio(1, 3);
        let counts = match random.random_range(0..4) {
            _ if nearest => [many, random.random_range(0..6)],
            0 => [1, many],
            1 => [many, 1],
            _ => [many, many],
        };
        let [starts, targets] = counts.map(|count| -> Vec<_> {
            (0..count).map(|_| squares.choose(random).unwrap().clone()).collect()
        });
        let units = starts.iter().chain(&targets).filter(|_| random.random_ratio(1, 3));
        puzzle.blocked.extend(units.cloned());
        let request = FindRoutesRequest {
            board: None,
            nearest,
            capture: random.random(),
            max_cost: random.random_ratio(1, 3).then(|| random.random_range(0..25)),
            ..routes(&puzzle, &starts.concat(), &targets.concat())
        };
        Self { puzzle, costs, starts, targets, request }
    }

    fn board(&self) -> Board {
        Board { costs: self.costs.clone(), ..self.puzzle.board().unwrap() }
    }

    /// The same board, as changes to `map`.
    fn edits_to(&self, map: &Puzzle) -> Board {
        let apart = |a: &Puzzle, b: &Puzzle| -> Vec<_> {
            a.blocked.difference(&b.blocked).filter_map(|point| wire(point)).collect()
        };
        Board {
            blocked: apart(&self.puzzle, map),
            freed: apart(map, &self.puzzle),
            costs: self.costs.clone(),
            ..map.masked_board().unwrap()
        }
    }

    async fn ask(&self, server: &Server, board: Board, steps: Option<u32>) -> Vec<Route> {
        let request = FindRoutesRequest { board: Some(board), steps, ..self.request.clone() };
        soon(server.routes(request)).await.unwrap()
    }

    /// Returns the routes, once they are seen to be the best, and to begin with their next steps.
    async fn check_routes(&self, server: &Server, board: Board) -> Vec<Route> {
        let Self { puzzle, costs, starts, targets, request } = self;
        let found = self.ask(server, board.clone(), None).await;
        let count = if request.nearest { starts.len() } else { starts.len().max(targets.len()) };
        assert_eq!(found.len(), count);
        for (index, (route, start)) in found.iter().zip(starts.iter().cycle()).enumerate() {
            let prices = puzzle.prices(costs, start, request.max_cost.unwrap_or(u64::MAX));
            let may_end = |end: &&Point| request.capture || puzzle.is_free(end) || *end == start;
            let ends =
                if request.nearest { &targets[..] } else { &targets[index % targets.len()..][..1] };
            let best = ends.iter().filter(may_end).filter_map(|end| prices.get(end)).min();
            let expected = best.map_or((-1, -1), |&(cost, moves)| (cost as i64, moves as i64));
            assert_eq!((route.cost, route.moves), expected, "route {index} of {request:?}");
            let way: Vec<_> = route.squares.chunks(start.len()).collect();
            assert_eq!(way.len() as i64, route.moves.max(0));
            if best.is_some() {
                let all = [&[&start[..]], &way[..]].concat();
                assert_eq!(all[way.len()], ends[route.target as usize]);
                assert!(may_end(&&ends[route.target as usize]));
                assert!(all.windows(2).all(|pair| puzzle.is_move(pair[0], pair[1])));
                assert!(way.iter().rev().skip(1).all(|point| puzzle.is_free(point)));
                let paid: u64 = way.iter().map(|point| puzzle.cost(costs, point)).sum();
                assert_eq!(paid as i64, route.cost);
            }
        }
        for steps in [0, 1, 3] {
            let mut begun = found.clone();
            begun.iter_mut().for_each(|route| route.squares.truncate(steps * puzzle.sides.len()));
            assert_eq!(self.ask(server, board.clone(), Some(steps as u32)).await, begun);
        }
        found
    }

    async fn check_reach(&self, server: &Server, board: Board) {
        let Self { puzzle, costs, starts, request, .. } = self;
        let mut expected = BTreeMap::new();
        for start in starts {
            for (point, (cost, _)) in
                puzzle.prices(costs, start, request.max_cost.unwrap_or(u64::MAX))
            {
                if puzzle.is_free(&point) || point == *start {
                    let least = expected.entry(point).or_insert(cost);
                    *least = cost.min(*least);
                }
            }
        }
        let request = ReachRequest {
            board: Some(board),
            ..reach(puzzle, &starts.concat(), request.max_cost)
        };
        let found = soon(server.reach(request)).await.unwrap();
        assert!(found.costs.is_sorted() && found.costs.len() == expected.len());
        let squares = found.squares.chunks(puzzle.sides.len()).map(Vec::from);
        assert_eq!(squares.zip(found.costs).collect::<BTreeMap<_, _>>(), expected);
    }
}

fn any_costs(squares: usize, random: &mut Random) -> Vec<u8> {
    let choices: [&[u8]; 9] = [
        &[],
        &[],
        &[5],
        &[0],
        &[0, 1],
        &[0, 0, 0, 7, 255],
        &[1, 2, 3, 9],
        &[3, 4],
        &[1, 1, 1, 200],
    ];
    let choices = choices.choose(random).unwrap();
    (0..squares).filter_map(|_| choices.choose(random).copied()).collect()
}

/// The squares of a box of this side, from `first` on each axis.
fn patch(dimensions: usize, first: i64, side: i64) -> Vec<Point> {
    let shifted = |point: Point| point.iter().map(|at| at + first - 1).collect();
    Puzzle::knight(&vec![side; dimensions]).squares().into_iter().map(shifted).collect()
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn routes_and_reach_are_exact_and_the_same_whatever_is_cached((map, ..) in any_maze(900), seed: u64) {
        let random = &mut Random::seed_from_u64(seed);
        let squares = map.squares();
        let costs = any_costs(squares.len(), random);
        RUNTIME.block_on(async {
            let (warm, cold) = (Server::start().await, Server::with_cache(0).await);
            for round in 0..2 {
                let mut puzzle = map.clone();
                let frees = random.random();
                puzzle.blocked.retain(|_| !(frees && random.random_ratio(1, 5)));
                let tick = Tick::draw(puzzle, costs.clone(), &squares, random);
                let edited = if round == 0 { hashed } else { by_hash }(tick.edits_to(&map));
                let found = tick.check_routes(&warm, edited.clone()).await;
                assert_eq!(tick.ask(&cold, tick.board(), None).await, found);
                tick.check_reach(&warm, edited).await;
            }
        });
    }

    #[test]
    fn routes_and_reach_are_exact_on_boards_of_any_size(piece in any_piece(2), side in prop::sample::select(&[0, 400, FAR][..]), seed: u64) {
        let random = &mut Random::seed_from_u64(seed);
        let squares = patch(2, if side == 0 { -5 } else { 1 }, 12);
        let percent = *[0, 10, 50].choose(random).unwrap();
        let obstacles = squares.iter().filter(|_| random.random_ratio(percent, 100)).cloned();
        let puzzle = piece.on(&[side; 2]).without(obstacles);
        let mut costs = if side == 400 { any_costs(160_000, random) } else { Vec::new() };
        // Where squares are free of cost, even a near route may cross the whole board.
        costs.iter_mut().for_each(|cost| *cost = (*cost).max(1));
        let mut tick = Tick::draw(puzzle, costs, &squares, random);
        tick.request.max_cost = Some(random.random_range(0..6));
        RUNTIME.block_on(async {
            let server = Server::start().await;
            tick.check_routes(&server, tick.board()).await;
            tick.check_reach(&server, tick.board()).await;
        });
    }
}

#[tokio::test]
async fn routes_stay_the_same_once_a_map_has_landmarks_and_where_memory_is_short() {
    let random = &mut Random::seed_from_u64(1);
    let sides = &[130, 130];
    for open in [
        Puzzle::knight(sides),
        Puzzle::new(sides, &[(1, 50)]),
        Puzzle::named(sides, "xiangqi-horse"),
        Puzzle::jumping(sides, &[[2, 1], [-1, 2], [-1, -2], [1, -1], [-2, 0]]),
    ] {
        let squares = open.squares();
        let is_wall =
            |point: &&Point| point[0] % 16 < 2 && (point[1] + point[0] / 16 * 40) % 130 > 5;
        let map = open.without(squares.iter().filter(is_wall).cloned());
        let free = map.free_squares();
        let warm = Server::start().await;
        let cold =
            Server::with(|solver, _| (solver.cache_bytes, solver.work_bytes) = (0, 4 * MIB)).await;
        let [starts, targets] = [(); 2].map(|()| -> Vec<_> {
            (0..400).flat_map(|_| free.choose(random).unwrap().clone()).collect()
        });
        let board = map.masked_board().map(hashed);
        warm.routes(FindRoutesRequest { board, ..routes(&map, &starts, &targets) }).await.unwrap();
        for round in 0..4 {
            let mut puzzle = map.clone();
            puzzle.blocked.retain(|_| round != 2 || random.random_ratio(9, 10));
            let costs = if round == 3 {
                (0..130 * 130).map(|_| random.random_range(1..=9)).collect()
            } else {
                Vec::new()
            };
            let tick = Tick::draw(puzzle, costs, &squares, random);
            let found = tick.check_routes(&warm, hashed(tick.edits_to(&map))).await;
            assert_eq!(tick.ask(&cold, tick.board(), None).await, found);
        }
    }
}

#[tokio::test]
async fn far_routes_give_their_next_moves_and_refuse_the_rest_with_a_hint() {
    let server = Server::start().await;
    let plane = Puzzle::infinite(2, &[KNIGHT]);
    let far = routes(&plane, &[0, 0], &[FAR, FAR / 2]);
    let next = server.routes(FindRoutesRequest { steps: Some(1), ..far.clone() }).await.unwrap();
    assert_eq!((next[0].moves, &next[0].squares[..]), (FAR / 2, &[2, 1][..]));
    assert_fails(server.routes(far).await, Code::ResourceExhausted, "set steps");
    // Few enough squares, but with large coordinates.
    let wide = routes(&plane, &[FAR / 2; 2].repeat(300), &[FAR / 2 + 2000, FAR / 2]);
    assert_fails(server.routes(wide).await, Code::ResourceExhausted, "set steps");

    let edge = server.routes(routes(&plane, &[FAR, FAR], &[FAR - 1, FAR - 1])).await;
    assert_fails(edge, Code::ResourceExhausted, "10^18");
    let along = server.routes(routes(&plane, &[FAR, 0], &[FAR, 8])).await.unwrap();
    assert!(along[0].moves == 4 && along[0].squares.iter().all(|&at| at <= FAR));
    let far_along =
        FindRoutesRequest { steps: Some(1), ..routes(&plane, &[-FAR, 0], &[-FAR, FAR]) };
    assert_eq!(server.routes(far_along).await.unwrap()[0].squares, [1 - FAR, 2]);
    let beyond = server.reach(reach(&plane, &[FAR, 0], Some(1))).await;
    assert_fails(beyond, Code::ResourceExhausted, "10^18");
    let vast = soon(server.reach(reach(&plane, &[0, 0], Some(u64::MAX)))).await;
    assert_fails(vast, Code::ResourceExhausted, "in reach");
}

#[tokio::test]
async fn a_wrong_request_for_routes_or_reach_names_its_field() {
    let server = Server::start().await;
    let chess = Puzzle::knight(&[8, 8]);
    let ask = async |starts: &[i64], targets: &[i64]| {
        server.routes(routes(&chess, starts, targets)).await
    };
    assert_invalid(ask(&[1, 1, 1], &[1, 1]).await, "starts", "3 numbers");
    assert_invalid(ask(&[1, 1], &[1, 1, 9, 1]).await, "targets[1].row", "off the");
    assert_fails(ask(&[1; 4], &[1; 6]).await, Code::InvalidArgument, "nearest");
    assert_fails(ask(&[1; 500_002], &[1, 1]).await, Code::ResourceExhausted, "250,000");
    assert_eq!(ask(&[], &[]).await.unwrap(), []);
    for (puzzle, words) in
        [(&chess, "needs 64"), (&Puzzle::infinite(2, &[KNIGHT]), "can't have any")]
    {
        let board = puzzle.board().map(|board| Board { costs: vec![2; 63], ..board });
        let request = ReachRequest { board, ..reach(puzzle, &[1, 1], Some(1)) };
        assert_invalid(server.reach(request).await, "board.costs", words);
    }
    let endless = reach(&Puzzle::infinite(2, &[KNIGHT]), &[0, 0], None);
    assert_invalid(server.reach(endless).await, "max_cost", "infinite");
}

#[tokio::test]
async fn blocked_ends_make_no_difference_to_far_routes() {
    let server = Server::start().await;
    let ends = [[0, 0], [40_000, 20_000], [7, 7], [300_001, 5]];
    let (starts, targets) = ([ends[0], ends[2]].concat(), [ends[1], ends[3]].concat());
    let holes = Puzzle::infinite(2, &[KNIGHT]).without([[2, 1], [9, 8], [39_998, 19_999]]);
    let mut found = Vec::new();
    for puzzle in [holes.clone(), holes.without(ends)] {
        let request = FindRoutesRequest {
            capture: true,
            steps: Some(2),
            ..routes(&puzzle, &starts, &targets)
        };
        let routes = soon(server.routes(request)).await.unwrap();
        assert!(routes.iter().all(|route| route.squares.len() == 4));
        found.push([routes[0].moves, routes[1].moves]);
    }
    assert_eq!(found, [[20_002, 149_998]; 2]);
}
