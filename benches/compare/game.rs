//! A game's ticks, in server CPU: 300 units on a map that is named by hash.

use std::{collections::HashSet, time::Duration};

use knight_solver::proto;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::{Maze, from_one, hashed, query, seeded, square},
        maps::{Pair, PairKind},
        process::{Client, Server},
        textbook::{self, PairSearch, onward},
    },
    pairs::{by_astar, time_each},
    report::{Aim, Report, rounds, timed},
};

pub(crate) const UNITS: usize = 300;
pub(crate) const GOALS: usize = 50;
/// Small calls in one round.
const CALLS: u32 = 2000;

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    for (name, map) in levels(report) {
        let row = |work: &str, measure: fn(Game<'_>, &str)| {
            let work = format!("A tick, {work}, {name}");
            if report.wants(&work) {
                measure(Game::new(report, runtime, map()), &work);
            }
        };
        row("next moves to targets within 20 squares", |game, work| {
            game.next_moves(work, PairKind::Near, 2.0)
        });
        row("next moves to random targets", |game, work| {
            game.next_moves(work, PairKind::Connected, 30.0)
        });
        row("next moves to the nearest of 50", |game, work| game.nearest(work));
    }
    for (side, units) in [(1000, 0), (4000, 0), (1000, UNITS), (4000, UNITS)] {
        let with = if units == 0 { "" } else { ", with 300 units listed" };
        for (is_reach, work, aim) in
            [(true, "reach within 3 moves", 2.0), (false, "a cached MinMoves", 1.3)]
        {
            let work = format!("By hash, {work}, {side}²{with}");
            if report.wants(&work) && (is_reach || side == 4000) {
                let game = Game::new(report, runtime, Maze::random([side; 2], 20));
                game.small_calls(&work, is_reach, units, aim);
            }
        }
    }
}

/// The user's maps and a generated one, each with its name and a way to make it.
pub(crate) fn levels(report: &Report) -> impl Iterator<Item = (String, impl Fn() -> Maze<2>)> {
    let given = report.maps.iter().map(|path| {
        let name = path.file_name().expect("a file").to_string_lossy();
        (name.trim_end_matches(".gz").to_owned(), Some(path))
    });
    let all = given.chain([("1024², rooms with doors".into(), None)]);
    all.map(|(name, path)| {
        (name, move || path.map_or_else(|| Maze::rooms(1024), |path| Maze::read(path)))
    })
}

/// One server throughout, which has the map from before the first tick.
pub(crate) struct Game<'a> {
    report: &'a Report,
    runtime: &'a Runtime,
    pub(crate) map: Maze<2>,
    parts: Vec<u32>,
    pub(crate) random: Random,
    server: Server,
    client: Client,
}

impl<'a> Game<'a> {
    pub(crate) fn new(report: &'a Report, runtime: &'a Runtime, map: Maze<2>) -> Self {
        let server = Server::knight(&[]);
        let client = runtime.block_on(server.client());
        Self { report, runtime, parts: map.parts(), map, random: seeded(1), server, client }
    }

    /// Starts another server, which has no map yet.
    pub(crate) fn restart(&mut self) {
        self.server = Server::knight(&[]);
        self.client = self.runtime.block_on(self.server.client());
    }

    /// Returns the board that names it.
    pub(crate) fn send_map(&mut self, costs: Vec<u8>) -> proto::Board {
        let [whole, named] = hashed(proto::Board { costs, ..self.map.board().expect("a board") });
        let request = proto::FindRoutesRequest { board: Some(whole), ..Default::default() };
        self.runtime.block_on(self.client.find_routes(request)).expect("the map is taken");
        named
    }

    /// New units, each with a target where none stands; and the map with them on it.
    pub(crate) fn draw(&mut self, kind: PairKind) -> (Vec<Pair>, Maze<2>) {
        let mut taken = HashSet::new();
        let drawn = std::iter::repeat_with(|| kind.draw(&self.map, &self.parts, &mut self.random));
        let pairs: Vec<_> =
            drawn.filter(|pair| pair.iter().all(|&end| taken.insert(end))).take(UNITS).collect();
        let mut maze = Maze { blocked: self.map.blocked.clone(), ..self.map };
        for &[unit, _] in &pairs {
            maze.blocked[self.map.index(unit).expect("on the map")] = true;
        }
        (pairs, maze)
    }

    pub(crate) fn tick(map: &proto::Board, pairs: &[Pair]) -> proto::FindRoutesRequest {
        let [starts, targets] =
            [0, 1].map(|end| pairs.iter().flat_map(|pair| from_one(pair[end])).collect());
        let blocked = pairs.iter().filter_map(|pair| square(from_one(pair[0]))).collect();
        let board = Some(proto::Board { blocked, ..map.clone() });
        proto::FindRoutesRequest { board, starts, targets, steps: Some(1), ..Default::default() }
    }

    /// The server's time, and each route's cost.
    pub(crate) fn ask(&mut self, request: proto::FindRoutesRequest) -> (Duration, Vec<i64>) {
        let before = self.server.cpu_time();
        let reply = self.runtime.block_on(self.client.find_routes(request)).expect("routes");
        let costs = reply.into_inner().routes.iter().map(|route| route.cost).collect();
        (self.server.cpu_time() - before, costs)
    }

    fn next_moves(mut self, work: &str, kind: PairKind, aim: f64) {
        let map = self.send_map(Vec::new());
        let [ours, plain, guided] = rounds(|| {
            let (pairs, maze) = self.draw(kind);
            let (ours, moves) = self.ask(Self::tick(&map, &pairs));
            let mut plain = PairSearch::new(&maze);
            let plain = time_each(&pairs, &moves, |pair| plain.moves(pair));
            let guided = time_each(&pairs, &moves, |pair| by_astar(&maze, pair));
            [ours, plain * UNITS as u32, guided * UNITS as u32]
        });
        self.report.speed_up(work, [ours, plain], Aim::AtLeast(aim), "");
        self.report.also_against("`astar`", [ours, guided], Aim::AtLeast(1.0));
    }

    fn nearest(mut self, work: &str) {
        let map = self.send_map(Vec::new());
        let [ours, to_one, to_first, from_all] = rounds(|| {
            let (pairs, maze) = self.draw(PairKind::Connected);
            let units: Vec<_> = pairs.iter().map(|pair| pair[0]).collect();
            let goals: Vec<_> = pairs[..GOALS].iter().map(|pair| pair[1]).collect();
            let targets = goals.iter().copied().flat_map(from_one).collect();
            let (ours, moves) = self.ask(proto::FindRoutesRequest {
                targets,
                nearest: true,
                ..Self::tick(&map, &pairs)
            });
            let place = |square| maze.index(square).expect("on the map");
            let mut is_goal = vec![false; maze.blocked.len()];
            goals.iter().for_each(|&goal| is_goal[place(goal)] = true);
            let mut plain = PairSearch::new(&maze);
            let to_first =
                time_each(&units, &moves, |unit| plain.moves_until(unit, |at| is_goal[place(at)]));
            let to_one = timed(|| {
                let some = units.iter().zip(&goals).map(|(&unit, &goal)| plain.moves([unit, goal]));
                assert!(some.zip(&moves).all(|(one, &nearest)| one == -1 || one >= nearest));
            });
            let from_all = timed(|| {
                let field = textbook::field_from(&maze, &goals);
                for (&unit, &moves) in units.iter().zip(&moves) {
                    let onward =
                        onward(&maze, unit).map(|at| field[place(at)]).filter(|&left| left >= 0);
                    assert_eq!(onward.min().map_or(-1, |left| i64::from(left) + 1), moves);
                }
            });
            [ours, to_one * (UNITS / GOALS) as u32, to_first * UNITS as u32, from_all]
        });
        let notes = "300 searches, each of which stops at its first target";
        self.report.speed_up(work, [ours, to_first], Aim::AtLeast(500.0), notes);
        self.report.also_against(
            "300 searches, each to one of the targets",
            [ours, to_one],
            Aim::AtLeast(500.0),
        );
        self.report.also_against(
            "one search from all targets",
            [ours, from_all],
            Aim::AtLeast(1.0),
        );
    }

    /// One call after another, beside cached calls on the chessboard.
    fn small_calls(mut self, work: &str, is_reach: bool, units: usize, aim: f64) {
        let map = self.send_map(Vec::new());
        let (pairs, _) = self.draw(PairKind::Near);
        let board = Self::tick(&map, &pairs[..units]).board;
        let free: Vec<_> = pairs.iter().map(|pair| from_one(pair[1])).collect();
        let mut cached = query(board.clone(), free[0], free[1]);
        let chess = query(Maze::random([8; 2], 0).board(), [1, 1], [8, 8]);
        let Self { runtime, server, client, .. } = &mut self;
        cached.set_method(proto::DistanceMethod::Bfs);
        runtime.block_on(client.min_moves(cached.clone())).expect("an answer");
        cached.set_method(proto::DistanceMethod::Unspecified);
        let mut squares = 0;
        let times = rounds(|| {
            squares = 0;
            [true, false].map(|is_ours| {
                let before = server.cpu_time();
                runtime.block_on(async {
                    for &start in free.iter().cycle().take(CALLS as usize) {
                        if is_ours && is_reach {
                            let request = proto::ReachRequest {
                                board: board.clone(),
                                starts: start.into(),
                                max_cost: Some(3),
                                ..Default::default()
                            };
                            let mut parts =
                                client.reach(request).await.expect("squares").into_inner();
                            while let Some(part) = parts.message().await.expect("a part") {
                                squares += part.costs.len();
                            }
                        } else {
                            let request = if is_ours { &cached } else { &chess };
                            client.min_moves(request.clone()).await.expect("an answer");
                        }
                    }
                });
                (server.cpu_time() - before) / CALLS
            })
        });
        let notes = if is_reach {
            format!("{} squares a call", squares / CALLS as usize)
        } else {
            String::new()
        };
        self.report.slow_down(work, times, Aim::AtMost(aim), notes);
    }
}
