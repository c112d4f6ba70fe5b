//! Weights, changed costs, cost fields and each unit's reach, against a plain Dijkstra.

use std::collections::BTreeMap;

use futures_util::TryStreamExt;
use knight_solver::{
    Board, CostFieldOptions, Graph, Limit, Piece, ReachOptions, RouteOptions, Solver,
    SolverOptions, Square, proto,
};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::{
    binary::knight,
    harness::*,
    oracle::{Point, Puzzle, any_piece, cases, priced::Priced, square, wire},
};

fn squares(points: &[Point]) -> Vec<Square> {
    points.iter().map(|point| square(point)).collect()
}

fn to(targets: &[Square]) -> CostFieldOptions {
    let mut options = CostFieldOptions::default();
    options.targets = targets.to_vec();
    options
}

async fn check_routes(
    solver: &Solver,
    tick: &Priced,
    graph: &Graph,
    [units, goals]: [&[Point]; 2],
    most: Option<u64>,
) -> Vec<Option<knight_solver::Route>> {
    let mut options = RouteOptions::default();
    (options.nearest, options.capture, options.max_cost) = (goals.len() > 1, true, most);
    let expected = tick.prices(goals, false);
    let mut routes =
        solver.find_routes(graph, &squares(units), &squares(goals), options).await.unwrap();
    routes.extend(
        solver.find_routes(graph, &squares(&units[..1]), &squares(goals), options).await.unwrap(),
    );
    for (route, unit) in routes.iter().zip(units.iter().cycle()) {
        let goal = &goals[route.as_ref().map_or(0, |route| route.target)];
        check_route(tick, route, [unit, goal], expected.get(unit), most);
    }
    routes
}

fn check_route(
    tick: &Priced,
    route: &Option<knight_solver::Route>,
    [unit, goal]: [&Point; 2],
    best: Option<&(u64, u64)>,
    most: Option<u64>,
) {
    let best = best.copied().filter(|best| best.0 <= most.unwrap_or(u64::MAX));
    assert_eq!(route.as_ref().map(|route| (route.cost, route.moves)), best);
    let Some(route) = route else { return };
    let (mut here, mut paid) = (unit.clone(), 0);
    for (made, next) in (1..).zip(route.squares()) {
        paid += tick.edges(&here).filter(|edge| edge.0 == *next).map(|edge| edge.1).min().unwrap();
        here = next.to_vec();
        assert!(made == route.moves || tick.puzzle.is_free(&here));
    }
    assert_eq!((paid, &here), (route.cost, goal));
}

proptest! {
    #![proptest_config(cases(120))]

    /// Planes of 32 or more a side are for the tiles, and the rest for Dijkstra's method.
    #[test]
    fn routes_fields_and_reach_are_exact_with_weights_and_changed_costs(
        (piece, sides) in prop_oneof![
            (any_piece(2), prop::collection::vec(1..20_i64, 2)),
            (prop_oneof![any_piece(2), Just(Puzzle::knight(&[0; 2]))], prop::collection::vec(32..60_i64, 2)),
            (any_piece(3), prop::collection::vec(1..8_i64, 3)),
        ],
        seed: u64,
    ) {
        let (open, random) = (piece.on(&sides), &mut Random::seed_from_u64(seed));
        let (map, all) = (Priced::draw(&open, random), open.squares());
        let (board, solver) = (map.board(), Solver::default());
        RUNTIME.block_on(async {
            for _ in 0..2 {
                let (tick, board) = map.edited(&board, random);
                let graph = Graph::new(board, tick.piece());
                let most = random.random_ratio(1, 3).then(|| random.random_range(0..60));
                let is_near = |price: &&(u64, u64)| price.0 <= most.unwrap_or(u64::MAX);
                let [units, goals] = [4, random.random_range(1..3)].map(|count| all.sample(random, count).cloned().collect::<Vec<_>>());
                let routes = check_routes(&solver, &tick, &graph, [&units, &goals], most).await;

                for is_forward in [false, true] {
                    let mut options = to(&squares(&goals));
                    options.max_cost = most;
                    if is_forward {
                        options.starts = std::mem::take(&mut options.targets);
                    }
                    let field = solver.cost_field(&graph, options).await.unwrap();
                    let prices = tick.prices(&goals, is_forward);
                    let cost = |at: &Point| prices.get(at).filter(is_near).filter(|price| price.1 == 0 || tick.puzzle.is_free(at)).map_or(-1, |price| price.0 as i64);
                    assert_eq!(field.costs_in(0..usize::MAX), all.iter().map(cost).collect::<Vec<_>>());
                    for (unit, route) in units.iter().zip(&routes).filter(|(unit, _)| tick.puzzle.is_free(unit)) {
                        let next = route.as_ref().filter(|_| !is_forward).and_then(|route| route.squares().next());
                        assert_eq!(field.next_square(&square(unit)), next);
                    }
                }
                // Now they are read from the field.
                assert_eq!(check_routes(&solver, &tick, &graph, [&units, &goals], most).await, routes);

                // So many targets are searched for from the units, of which the second and third have one each.
                let goals: Vec<_> = all.sample(random, 60).cloned().collect();
                let from: Vec<_> = (0..goals.len()).map(|at| units.get(at).filter(|_| at < 3).unwrap_or(&units[0]).clone()).collect();
                let mut options = RouteOptions::default();
                (options.capture, options.max_cost) = (true, most);
                let fanned = solver.find_routes(&graph, &squares(&from), &squares(&goals), options).await.unwrap();
                let prices: BTreeMap<_, _> = units.iter().map(|unit| (unit, tick.prices(std::slice::from_ref(unit), true))).collect();
                for ((route, unit), goal) in fanned.iter().zip(&from).zip(&goals) {
                    check_route(&tick, route, [unit, goal], prices[unit].get(goal), most);
                }

                let captures: Vec<_> = tick.puzzle.blocked.iter().filter(|_| random.random()).cloned().collect();
                let mut options = ReachOptions::from(most);
                (options.captures, options.each_start) = (squares(&captures), random.random());
                let mut expected = BTreeMap::new();
                for (index, starts) in units.chunks(if options.each_start { 1 } else { 4 }).enumerate() {
                    let prices = tick.prices(starts, true);
                    let reached = prices.iter().filter(|(at, price)| is_near(price) && (price.1 == 0 || tick.puzzle.is_free(at) || captures.contains(at)));
                    expected.extend(reached.map(|(at, price)| ((index, square(at)), price.0)));
                }
                let reach = solver.reach(&graph, &squares(&units), options).await.unwrap();
                assert!(reach.len() == expected.len() && reach.by_start().is_sorted_by_key(|(start, _, cost)| (start, cost)));
                assert_eq!(reach.by_start().map(|(start, at, cost)| ((start, at), cost)).collect::<BTreeMap<_, _>>(), expected);
            }
        });
    }

    /// A field is searched for from all the targets, and these routes first from their units.
    #[test]
    fn the_nearest_of_many_is_the_one_that_their_field_leads_to(
        (piece, sides) in prop_oneof![
            (any_piece(2), (1..5_i64, 30..400_i64).prop_map(|(rows, cols)| vec![rows, cols])),
            (Just(Puzzle::knight(&[0; 2])), Just(vec![900, 3])),
            (Just(Puzzle::new(&[0; 2], &[(2, 49)])), Just(vec![60, 70])),
        ],
        is_even: bool,
        capture: bool,
        seed: u64,
    ) {
        let (open, random) = (piece.on(&sides), &mut Random::seed_from_u64(seed));
        let (mut map, all) = (Priced::draw(&open, random), open.squares());
        let (cost, weight) = (random.random_range(0..4), random.random_range(1..3));
        // Random weights seldom leave a piece reversible.
        map.moves.iter_mut().for_each(|(step, own)| *own = if is_even || step.offset[0].abs() == 1 { weight } else { 2 });
        if is_even {
            map.costs.fill(cost);
        }
        let (graph, solver) = (Graph::new(map.board(), map.piece()), Solver::default());
        let [units, goals] = [2, 12].map(|count| all.sample(random, count).cloned().collect::<Vec<_>>());
        let mut options = RouteOptions::default();
        (options.nearest, options.capture) = (true, capture);
        options.max_cost = random.random_ratio(1, 3).then(|| random.random_range(0..30));
        let routes = RUNTIME.block_on(solver.find_routes(&graph, &squares(&units), &squares(&goals), options)).unwrap();

        let open: Vec<_> = goals.iter().filter(|goal| capture || map.puzzle.is_free(goal)).cloned().collect();
        prop_assume!(!open.is_empty());
        let mut whole = to(&squares(&open));
        whole.max_cost = options.max_cost;
        let (field, prices) = (RUNTIME.block_on(solver.cost_field(&graph, whole)).unwrap(), map.prices(&open, false));
        let cost = |at: &Point| prices.get(at).filter(|price| price.0 <= options.max_cost.unwrap_or(u64::MAX) && (price.1 == 0 || map.puzzle.is_free(at)));
        prop_assert_eq!(field.costs_in(7..usize::MAX), all[7..].iter().map(|at| cost(at).map_or(-1, |price| price.0 as i64)).collect::<Vec<_>>());
        for (route, unit) in routes.iter().zip(&units).filter(|(_, unit)| !goals.contains(unit)) {
            let goal = &goals[route.as_ref().map_or(0, |route| route.target)];
            check_route(&map, route, [unit, goal], prices.get(unit), options.max_cost);
            if let (Some(route), true) = (route, map.puzzle.is_free(unit)) {
                prop_assert_eq!(route.squares().next(), field.next_square(&square(unit)));
            }
        }
    }

    /// The odd squares are among the ends, and are often in the way.
    #[test]
    fn routes_are_exact_where_all_but_a_few_squares_cost_the_same(
        (piece, sides) in prop_oneof![
            (any_piece(2), (3..8_i64).prop_map(|rows| vec![rows, 36])),
            (Just(Puzzle::knight(&[0; 2])), Just(vec![3, 60])),
            (any_piece(3), Just(vec![2, 3, 36])),
        ],
        (usual, weight) in (1..5_u8, 1..3_u8),
        seed: u64,
    ) {
        let (open, random) = (piece.on(&sides), &mut Random::seed_from_u64(seed));
        let (mut map, all, solver) = (Priced::draw(&open, random), open.squares(), Solver::default());
        map.moves.iter_mut().for_each(|(_, own)| *own = weight);
        for _ in 0..6 {
            map.costs.fill(usual);
            let odd: Vec<_> = (0..random.random_range(1..=all.len() / 16)).map(|_| random.random_range(0..all.len())).collect();
            let choices = [&[usual + 1, 50][..], &[0, usual - 1], &[0, usual + 1, usual + 2]];
            let choices = choices.choose(random).unwrap();
            let (on_map, changed) = odd.split_at(random.random_range(0..=odd.len()));
            on_map.iter().for_each(|&at| map.costs[at] = *choices.choose(random).unwrap());
            let board = map.board();
            changed.iter().for_each(|&at| map.costs[at] = *choices.choose(random).unwrap());
            let changes: Vec<_> = changed.iter().map(|&at| (square(&all[at]), map.costs[at])).collect();
            let graph = Graph::new(board.with_changed_costs(&changes).unwrap(), map.piece());

            let mut options = RouteOptions::default();
            (options.nearest, options.capture) = (random.random(), random.random());
            options.max_cost = random.random_ratio(1, 3).then(|| random.random_range(0..20 * u64::from(usual * weight)));
            let [mut units, mut goals] = [20, *[1, if options.nearest { 3 } else { 20 }].choose(random).unwrap()].map(|count| {
                let mut place = || if random.random_ratio(1, 8) { odd[0] } else { random.random_range(0..all.len()) };
                (0..count).map(|_| all[place()].clone()).collect::<Vec<_>>()
            });
            // The shortest routes are tried only if the first is long.
            (units[0], goals[0]) = (all[0].clone(), all[all.len() - 1].clone());
            let routes = RUNTIME.block_on(solver.find_routes(&graph, &squares(&units), &squares(&goals), options)).unwrap();
            for (at, (route, unit)) in routes.iter().zip(&units).enumerate() {
                let own = if options.nearest { &goals[..] } else { &goals[at % goals.len()..][..1] };
                let open: Vec<_> = own.iter().filter(|&goal| options.capture || goal == unit || map.puzzle.is_free(goal)).cloned().collect();
                let goal = &own[route.as_ref().map_or(0, |route| route.target)];
                check_route(&map, route, [unit, goal], map.prices(&open, false).get(unit), options.max_cost);
            }
        }
    }
}

#[tokio::test]
async fn ticks_earn_landmarks_keep_their_routes_and_add_nothing_more_to_the_cache() {
    let random = &mut Random::seed_from_u64(5);
    let open = Puzzle::knight(&[200, 200]);
    let wall =
        (1..=200).flat_map(|col| [[100, col], [101, col]]).filter(|at| at[1] < 150 || at[1] > 155);
    let costs = (0..40_000).map(|_| random.random_range(1..=9)).collect();
    let map = Priced {
        puzzle: open.clone().without(wall),
        costs,
        moves: open.steps().into_iter().map(|step| (step, 1)).collect(),
    };
    let (board, all) = (map.board(), open.squares());
    let [warm, cold] = [1 << 26, 0].map(|bytes| {
        let mut options = SolverOptions::with_memory(Some(bytes), None);
        options.threads = 1.try_into().unwrap();
        Solver::new(options)
    });
    let mut sizes = Vec::new();
    for count in [1, 100, 100, 100, 100, 100] {
        let (tick, board) = map.edited(&board, random);
        let graph = Graph::new(board, Piece::knight());
        let [units, goals] =
            [(); 2].map(|()| all.sample(random, count).cloned().collect::<Vec<_>>());
        let ends = [squares(&units), squares(&goals)];
        let routes = warm.find_routes(&graph, &ends[0], &ends[1], RouteOptions::default()).await;
        assert_eq!(
            routes,
            cold.find_routes(&graph, &ends[0], &ends[1], RouteOptions::default()).await
        );
        check_routes(&warm, &tick, &graph, [&units[..1], &goals[..1]], None).await;
        sizes.push(warm.cache_stats().bytes);
    }
    assert!(sizes[1] > sizes[0] && sizes[2..] == [sizes[1]; 4], "{sizes:?}");
}

#[tokio::test]
async fn each_ticks_field_is_cached_in_the_place_of_an_earlier_one() {
    let (solver, map) = (Solver::default(), Board::new(&[1, 50]).unwrap());
    let field = async |board: Board| {
        let graph = Graph::new(board, "wazir".parse().unwrap());
        solver.cost_field(&graph, to(&[[1, 1].into()])).await.unwrap()
    };
    field(map.clone()).await;
    let (mut sizes, mut _held) = (Vec::new(), None);
    for tick in 2..8 {
        let board = map.clone().with_changed_costs(&[([1, 9].into(), tick)]).unwrap();
        // A caller's loop holds the last tick's field while it asks for the next.
        _held = Some(field(board.clone()).await);
        assert_eq!(field(board).await.cost(&[1, 50].into()), Some(48 + u64::from(tick)));
        assert_eq!(field(map.clone()).await.cost(&[1, 50].into()), Some(49));
        assert_eq!(solver.cache_stats().searches, u64::from(tick));
        sizes.push(solver.cache_stats().bytes);
    }
    assert_eq!(sizes[2..], [sizes[1]; 4]);
}

#[tokio::test]
async fn a_captured_target_may_be_cheaper_than_every_free_square() {
    let mut costs = vec![5; 400];
    costs[14 * 20 + 14] = 0;
    let (unit, goal) = ([Square::from([1, 1])], [Square::from([15, 15])]);
    let board =
        Board::new(&[20, 20]).unwrap().with_costs(costs).unwrap().with_blocked(&goal).unwrap();
    let mut options = RouteOptions::default();
    options.capture = true;
    for (piece, cost) in [("wazir*2+ferz*3", 195), ("wazir+knight*3", 125)] {
        let graph = Graph::new(board.clone(), piece.parse().unwrap());
        let routes = Solver::default().find_routes(&graph, &unit, &goal, options).await.unwrap();
        assert_eq!(routes[0].as_ref().map(|route| route.cost), Some(cost), "{piece}");
    }
}

#[tokio::test]
async fn prices_that_outgrow_the_tiles_are_exact_and_those_past_the_limit_are_refused() {
    let solver = Solver::default();
    let graph = |sides: [i64; 2]| {
        let board = Board::new(&sides)
            .unwrap()
            .with_costs(vec![255; (sides[0] * sides[1]) as usize])
            .unwrap();
        Graph::new(board, "wazir*255".parse().unwrap())
    };
    let field = solver.cost_field(&graph([32, 3000]), to(&[[1, 1].into()])).await.unwrap();
    assert_eq!(field.cost(&[32, 3000].into()), Some((31 + 2999) * 255 * 255));
    let ends = [[1, 1].into(), [1, 500_000].into()];
    let far = solver
        .find_routes(&graph([1, 500_000]), &ends[..1], &ends[1..], RouteOptions::default())
        .await;
    assert_eq!(far.unwrap_err().limit(), Some(Limit::RouteCost));
}

#[tokio::test]
async fn weights_count_on_the_infinite_board_and_not_in_counts_of_moves() {
    let solver = Solver::default();
    let walled_in = Puzzle::infinite(2, &[(1, 2), (0, 1)]).search_within(&[900, 900], 2);
    let wall: Vec<_> =
        walled_in.iter().filter(|(_, found)| found.0 == 2).map(|(at, _)| square(at)).collect();
    let graph = Graph::new(
        Board::infinite(2).unwrap().with_blocked(&wall).unwrap(),
        "knight*4+wazir".parse().unwrap(),
    );
    let units = [[20, 10].into(), [900, 900].into()];
    let routes =
        soon(solver.find_routes(&graph, &units, &[[0, 0].into()], RouteOptions::default()))
            .await
            .unwrap();
    assert_eq!(
        routes.iter().map(|route| Some(route.as_ref()?.moves)).collect::<Vec<_>>(),
        [Some(30), None]
    );

    let graph = Graph::new(Board::infinite(2).unwrap(), "ferz*2".parse().unwrap());
    let mut nearest = RouteOptions::default();
    nearest.nearest = true;
    let [units, goals] = [[[0, 1], [3, 3]], [[0, 0], [9, 9]]].map(|list| list.map(Square::from));
    let routes = soon(solver.find_routes(&graph, &units, &goals, nearest)).await.unwrap();
    let costs: Vec<_> = routes.iter().map(|route| Some(route.as_ref()?.cost)).collect();
    assert_eq!(costs, [None, Some(6)]);

    for (piece, cached) in [("knight+wazir", false), ("knight*3+wazir*2", true)] {
        let graph = Graph::new("8x8".parse().unwrap(), piece.parse().unwrap());
        let found = solver.min_moves(&graph, [1, 1].into(), [8, 8].into(), None).await.unwrap();
        assert_eq!((found.moves, found.cached), (Some(6), cached));
        assert_eq!(graph.piece().to_string().parse().as_ref(), Ok(graph.piece()));
    }
}

#[tokio::test]
async fn a_cost_field_comes_as_narrow_arrays_and_a_wrong_request_names_its_field() {
    let server = Server::start().await;
    let ask = async |request| {
        server.client().cost_field(request).await?.into_inner().try_collect::<Vec<_>>().await
    };
    let change = |col, cost| proto::SquareCost { square: wire(&[1, col]), cost };
    let row = |changed_costs| {
        Some(proto::Board { rows: 1, cols: 20_000, changed_costs, ..Default::default() })
    };
    let piece = |weight| {
        Some(proto::Piece { leaps: vec![proto::Leap { a: 0, b: 1, weight }], ..Default::default() })
    };
    let good = proto::CostFieldRequest {
        board: row(vec![change(1, 7), change(1, 0)]),
        piece: piece(2),
        targets: vec![1, 1],
        next_moves: true,
        ..Default::default()
    };
    for searches in [1, 1] {
        let [first, last] = &ask(good.clone()).await.unwrap()[..] else { panic!("two parts") };
        let [near, far, moves] =
            [&first.costs, &last.costs, &first.next_moves].map(|array| array.clone().unwrap());
        assert_eq!((near.width, &near.data[..6], far.width), (2, &[0, 0, 0, 0, 2, 0][..], 4));
        assert_eq!(
            (moves.width, &moves.data[..2], &first.offsets[..]),
            (1, &[255, 0][..], &[0, -1, 0, 1][..])
        );
        assert_eq!(server.stats().await.searches, searches);
    }
    let infinite = Some(proto::Board { infinite: true, ..Default::default() });
    type Request = proto::CostFieldRequest;
    for (request, field, words) in [
        (Request { piece: piece(256), ..good.clone() }, "piece.leaps[0].weight", "1 to 255"),
        (
            Request { board: row(vec![change(1, 256)]), ..good.clone() },
            "board.changed_costs[0].cost",
            "0 to 255",
        ),
        (
            Request { board: row(vec![change(0, 1)]), ..good.clone() },
            "board.changed_costs[0].col",
            "off the",
        ),
        (
            Request { board: row(vec![Default::default()]), ..good.clone() },
            "board.changed_costs[0].square",
            "missing",
        ),
        (Request { board: infinite, ..good.clone() }, "board.infinite", "finite"),
        (Request { targets: vec![], ..good.clone() }, "targets", "either starts or targets"),
        (
            Request { starts: vec![1, 1], targets: vec![], ..good.clone() },
            "next_moves",
            "has starts",
        ),
    ] {
        assert_invalid(ask(request).await, field, words);
    }
}

#[tokio::test]
async fn the_command_line_has_fields_weights_changed_costs_and_captures() {
    for (command, out) in [
        // The example in python-tcod's documentation of dijkstra2d.
        (
            "field 3x3 1,1 --blocked 1,2;2,2 --piece wazir*2+ferz*3 --plain",
            "0 -1 10\n2 -1 8\n4 5 7\n",
        ),
        ("field 1x3 --to c1 --piece wazir --set-cost b1=5 --next-moves", "a1 6 b1\nb1 1 c1\n"),
        ("field 1x3 --from a1,c1 --piece wazir --json", "{\"sides\":[1,3],\"costs\":[0,1,0]}\n"),
        (
            "route 1x3 a1 c1 --move 0,1*4 --move 0,2*9 --plain",
            "a1 to c1 costs 8 in 2 moves: b1 c1\n",
        ),
        (
            "reach 1x3 --from a1,c1 --piece wazir --blocked b1 --captures b1 --each-start",
            "a1 0: a1\na1 1: b1\nc1 0: c1\nc1 1: b1\n",
        ),
        ("field 2x3 --to a1 --blocked b2 --piece xiangqi-horse+knight*3 --next-moves", "c2 3 a1\n"),
        ("reach 4x4 --from a1,a1 --each-start --max-cost 0", "a1 0: a1\na1 0: a1\n"),
    ] {
        let run = knight(command).await;
        assert_eq!((run.status, run.out.as_str()), (0, out), "{command}: {run:?}");
    }
    for (command, words) in
        [("moves 8 a1 b3 --piece knight*0", "1 to 255"), ("field 8 a1 --set-cost b3", "as in b3=9")]
    {
        let run = knight(command).await;
        assert!(run.status == 2 && run.err.contains(words), "{command}: {run:?}");
    }
}
