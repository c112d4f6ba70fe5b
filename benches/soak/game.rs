//! Many games at once, with more maps than the cache holds, and every answer checked.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use knight_solver::proto;
use pathfinding::prelude::dijkstra_all;
use rand::{RngExt, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use tokio::time::{sleep, timeout};
use tonic::{Code, Status};

use crate::{
    Trial, check,
    common::{
        boards::{Maze, hashed, seeded, square},
        process::Client,
        textbook::{self, onward},
    },
    judge,
};

const CALLERS: u64 = 60;
const DURATION: Duration = Duration::from_secs(40);
const HOME: [i64; 2] = [3, 3];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    NextMoves,
    CostlyRoutes,
    NearReach,
    WholeReach,
    CostField,
    Threats,
    Paths,
    Waypoints,
    Cancelled,
    Unread,
}

/// Each with its share of the calls, and the fewest that must get what an idle server would give.
const MIX: [(Kind, u32, u32); 10] = [
    (Kind::CostField, 3, 30),
    (Kind::Threats, 10, 250),
    (Kind::NextMoves, 30, 800),
    (Kind::CostlyRoutes, 4, 60),
    (Kind::NearReach, 30, 1500),
    (Kind::WholeReach, 2, 20),
    (Kind::Paths, 10, 250),
    (Kind::Waypoints, 10, 250),
    (Kind::Cancelled, 10, 250),
    (Kind::Unread, 2, 10),
];

/// A map, with the moves and the cost from [`HOME`] to each square, or -1.
struct Level {
    maze: Maze<2>,
    /// Without costs and with them; each with its bytes, and by hash.
    boards: [[proto::Board; 2]; 2],
    costs: Vec<u8>,
    moves: Vec<i32>,
    prices: Vec<i64>,
}

impl Level {
    fn new(side: i32) -> Self {
        let maze = Maze::random([side; 2], 20);
        let mut random = seeded(1);
        let costs: Vec<u8> = maze.blocked.iter().map(|_| random.random_range(0..=9)).collect();
        let place = |square| maze.index(square).expect("on the map");
        let successors =
            |&from: &[i32; 2]| onward(&maze, from).map(|to| (to, i64::from(costs[place(to)])));
        let mut prices = vec![-1; costs.len()];
        for (to, (_, price)) in dijkstra_all(&maze.start, successors) {
            prices[place(to)] = price;
        }
        prices[place(maze.start)] = 0;
        let plain = maze.board().expect("a board");
        let boards = [plain.clone(), proto::Board { costs: costs.clone(), ..plain }].map(hashed);
        Self { moves: textbook::field(&maze), maze, boards, costs, prices }
    }

    fn index(&self, square: &[i64]) -> usize {
        self.maze.index([0, 1].map(|axis| square[axis] as i32 - 1)).expect("on the map")
    }
}

/// Whether the answer was right, or the status that came instead.
async fn call(
    kind: Kind,
    mut client: Client,
    level: &Level,
    sends_bytes: bool,
    random: &mut Random,
) -> Result<bool, Status> {
    let has_costs = matches!(
        kind,
        Kind::CostlyRoutes | Kind::CostField | Kind::WholeReach | Kind::Cancelled | Kind::Unread
    );
    let board = Some(level.boards[usize::from(has_costs)][usize::from(!sends_bytes)].clone());
    let (units, places): (Vec<_>, Vec<_>) =
        (0..300).map(|_| level.maze.any_free_square(random)).unzip();
    let moves = |unit: usize| i64::from(level.moves[places[unit]]);
    let routes = proto::FindRoutesRequest {
        board: board.clone(),
        starts: units.concat(),
        targets: HOME.into(),
        steps: Some(1),
        ..Default::default()
    };
    let reach =
        proto::ReachRequest { board: board.clone(), starts: HOME.into(), ..Default::default() };
    let paths = proto::ListPathsRequest {
        board: board.clone(),
        start: square(HOME),
        target: square(units[0]),
        ..Default::default()
    };
    Ok(match kind {
        Kind::NextMoves => {
            let found = client.find_routes(routes).await?.into_inner().routes;
            found.iter().map(|route| route.moves).eq((0..units.len()).map(moves))
        }
        Kind::CostlyRoutes => {
            let found = client.find_routes(routes).await?.into_inner().routes;
            // The way back pays for home, and not for the unit's own square.
            let cost = |place: usize| i64::from(level.costs[place]);
            let back = |&place: &usize| match level.prices[place] {
                -1 => -1,
                price => price - cost(place) + cost(level.index(&HOME)),
            };
            found.iter().map(|route| route.cost).eq(places.iter().map(back))
        }
        Kind::NearReach | Kind::WholeReach => {
            let max_cost = (kind == Kind::NearReach).then(|| random.random_range(0..30));
            let mut parts =
                client.reach(proto::ReachRequest { max_cost, ..reach }).await?.into_inner();
            let known = |place: usize| {
                if has_costs { level.prices[place] } else { level.moves[place].into() }
            };
            let within = 0..=max_cost.map_or(i64::MAX, |most| most as i64);
            let mut left = (0..level.moves.len())
                .filter(|&place| within.contains(&known(place)))
                .count() as i64;
            let mut is_right = true;
            while let Some(part) = parts.message().await? {
                left -= part.costs.len() as i64;
                let mut squares = part.squares.chunks(2).zip(part.costs);
                is_right &= squares.all(|(square, cost)| known(level.index(square)) == cost as i64);
            }
            is_right && left == 0
        }
        Kind::CostField => {
            // No route lands on its own start, so this change makes a new field with the same costs.
            let changed_costs =
                vec![proto::SquareCost { square: square(HOME), cost: random.random_range(0..9) }];
            let board = board.map(|board| proto::Board { changed_costs, ..board });
            let piece = Some(proto::Piece { name: "knight*2".into(), ..Default::default() });
            let request =
                proto::CostFieldRequest { board, piece, starts: HOME.into(), ..Default::default() };
            let mut parts = client.cost_field(request).await?.into_inner();
            let (mut expected, mut is_right) =
                (level.prices.iter().map(|price| (2 * price).max(-1)), true);
            while let Some(part) = parts.message().await? {
                let proto::IntArray { width, data } = part.costs.unwrap_or_default();
                let mut costs = data.chunks(width as usize).zip(&mut expected);
                is_right &= costs.all(|(bytes, cost)| *bytes == cost.to_le_bytes()[..bytes.len()]);
            }
            is_right && expected.next().is_none()
        }
        Kind::Threats => {
            let request = proto::ReachRequest {
                starts: units.concat(),
                max_cost: Some(1),
                each_start: true,
                ..reach
            };
            let mut parts = client.reach(request).await?.into_inner();
            let mut counts = vec![0; units.len()];
            while let Some(part) = parts.message().await? {
                part.start_indexes.iter().for_each(|&unit| counts[unit as usize] += 1);
            }
            let landings =
                |&place: &usize| onward(&level.maze, level.maze.square_at(place as i32)).count();
            counts.into_iter().eq(places.iter().map(|place| 1 + landings(place)))
        }
        Kind::Paths => {
            let mut paths = client
                .list_paths(proto::ListPathsRequest { limit: Some(20), ..paths })
                .await?
                .into_inner();
            let mut is_right = moves(0) == -1;
            while let Some(proto::ListPathsResponse { path }) = paths.message().await? {
                let distances = path.iter().map(|at| level.moves[level.index(&[at.row, at.col])]);
                is_right = distances.map(i64::from).eq(0..=moves(0));
                if !is_right {
                    break;
                }
            }
            is_right
        }
        Kind::Waypoints => {
            let via = [units[0], HOME, units[1]].into_iter().filter_map(square).collect();
            let request = proto::ShortestPathRequest {
                board,
                start: square(HOME),
                target: square(HOME),
                via,
                ..Default::default()
            };
            let expected = if moves(0).min(moves(1)) < 0 { -1 } else { 2 * (moves(0) + moves(1)) };
            client.shortest_path(request).await?.into_inner().moves == expected
        }
        Kind::Cancelled => {
            let targets = units.iter().rev().flatten().copied().collect();
            let patience = Duration::from_millis(random.random_range(0..100));
            let call = client.find_routes(proto::FindRoutesRequest { targets, ..routes });
            timeout(patience, call)
                .await
                .map_err(|_| Status::cancelled(""))??
                .into_inner()
                .routes
                .len()
                == units.len()
        }
        Kind::Unread => {
            let _squares = client.reach(reach).await?;
            let _paths = client.list_paths(paths).await?;
            sleep(Duration::from_secs(3)).await;
            return Err(Status::cancelled(""));
        }
    })
}

fn is_in_order(kind: Kind, outcome: &Result<bool, Status>) -> bool {
    matches!(
        (kind, outcome.as_ref().map_err(Status::code)),
        (_, Ok(true) | Err(Code::Unavailable))
            | (Kind::Cancelled | Kind::Unread, Err(Code::Cancelled))
    )
}

pub(crate) async fn run(threads: usize) -> bool {
    let trial = Trial::new(threads, [8, 192], &["--queue-size=16"]);
    let levels = Arc::new([600, 700, 800, 900, 1000, 1100, 1200, 1300].map(Level::new));
    let began = Instant::now();
    let mut callers = Vec::new();
    for seed in 0..CALLERS {
        let levels = Arc::clone(&levels);
        let client = trial.server.client().await;
        callers.push(tokio::spawn(async move {
            let mut random = seeded(seed);
            let mut outcomes = Vec::new();
            while began.elapsed() < DURATION {
                let kind =
                    MIX.choose_weighted(&mut random, |(_, share, _)| *share).expect("a kind").0;
                let level = levels.choose(&mut random).expect("a level");
                let mut outcome = call(kind, client.clone(), level, false, &mut random).await;
                let was_lost =
                    outcome.as_ref().is_err_and(|status| status.code() == Code::NotFound);
                if was_lost {
                    outcome = call(kind, client.clone(), level, true, &mut random).await;
                }
                outcomes.push(((kind, outcome), was_lost));
                sleep(Duration::from_millis(50)).await;
            }
            outcomes
        }));
    }
    let outcomes = join_all(callers).await.into_iter().flat_map(|all| all.expect("no panic"));
    let (outcomes, were_lost): (Vec<_>, Vec<bool>) = outcomes.unzip();
    let lost = were_lost.into_iter().filter(|&was_lost| was_lost).count();
    let sent_again = format!("{lost} of {} calls sent their map again", outcomes.len());
    judge(&MIX, &outcomes, is_in_order)
        & check(lost > levels.len(), sent_again)
        & trial.kept_its_bound()
}

/// Ten minutes of play at ten ticks a second, sent as fast as they are answered. A ring of fire spreads,
/// and the units move.
pub(crate) async fn fire(threads: usize) -> bool {
    const TICKS: usize = 6000;
    let trial = Trial::new(threads, [64, 192], &[]);
    let (level, mut client, mut random) = (Level::new(600), trial.server.client().await, seeded(3));
    let mut sizes = Vec::new();
    for tick in 0..TICKS {
        let radius = tick as i64 / 24;
        let ring = (-radius..radius)
            .flat_map(|at| [[at, radius], [at, -radius], [radius, at], [-radius, at]]);
        let burning = |[row, col]: [i64; 2]| proto::SquareCost {
            square: square([300 + row, 300 + col]),
            cost: 200,
        };
        let [starts, targets] = [(); 2].map(|()| {
            (0..4).map(|_| level.maze.any_free_square(&mut random).0).collect::<Vec<_>>()
        });
        let board = Some(proto::Board {
            changed_costs: ring.map(burning).collect(),
            blocked: starts.iter().copied().filter_map(square).collect(),
            ..level.boards[1][usize::from(tick > 0)].clone()
        });
        let (starts, targets) = (starts.concat(), targets.concat());
        let request = proto::FindRoutesRequest {
            board,
            starts,
            targets,
            steps: Some(1),
            ..Default::default()
        };
        client.find_routes(request).await.expect("routes");
        if tick % 600 == 599 {
            let stats =
                client.get_cache_stats(proto::GetCacheStatsRequest {}).await.expect("counters");
            sizes.push(stats.into_inner().bytes);
        }
    }
    let is_flat = sizes[1..].iter().all(|&size| size == sizes[1]);
    check(is_flat, format!("the cache's bytes after each minute of fire: {sizes:?}"))
        & trial.kept_its_bound()
}
