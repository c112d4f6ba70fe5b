//! Routes and fields that go by costs.

use std::time::{Duration, Instant};

use knight_solver::{CostFieldOptions, Graph, Piece, proto};
use pathfinding::prelude::astar;
use rand::{RngExt, seq::IndexedRandom};
use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::{Maze, from_one, seeded, square},
        maps::{Pair, PairKind},
        textbook::{self, KNIGHT_MOVES, onward},
    },
    fields::without_cache,
    game::{GOALS, Game, UNITS, levels},
    pairs::open_distance,
    report::{Aim, Report, medians, rounds, timed},
};

const TICKS: u32 = 5;
/// Of each tick's far routes, `astar` finds so many.
const SAMPLE: usize = 10;
const FIRES: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum Ground {
    /// From 1 to 9, square by square.
    Noise,
    /// Patches of 32 x 32.
    Terrain,
    /// Terrain for `knight*3+wazir`, of which some squares get dearer in each tick.
    Burning,
}

impl Ground {
    fn costs(self, map: &Maze<2>) -> Vec<u8> {
        let random = &mut seeded(9);
        let all = 0..map.blocked.len();
        if self == Self::Noise {
            return all.map(|_| random.random_range(1..=9)).collect();
        }
        let patches: Vec<u8> =
            all.clone().map(|_| *[1, 2, 3, 5, 9].choose(random).expect("a cost")).collect();
        let corner = |at: usize| {
            map.index(map.square_at(at as i32).map(|at| at / 32 * 32)).expect("on the map")
        };
        all.map(|at| patches[corner(at)]).collect()
    }
}

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    for (name, map) in levels(report) {
        let row = |work: &str, measure: &dyn Fn(&str, Game<'_>)| {
            let work = format!("Costs: {work}, {name}");
            if report.wants(&work) {
                measure(&work, Game::new(report, runtime, map()));
            }
        };
        for (work, ground, kind, aim) in [
            ("ticks to random targets, 1 to 9", Ground::Noise, PairKind::Connected, 50.0),
            ("ticks to random targets, terrain", Ground::Terrain, PairKind::Connected, 50.0),
            ("ticks with weights and fires", Ground::Burning, PairKind::Connected, 25.0),
            ("ticks within 20 squares", Ground::Noise, PairKind::Near, 2.0),
        ] {
            row(work, &|work, game| ticks(report, work, game, (ground, kind), aim));
        }
        for (work, ground) in
            [("a field, 1 to 9", Ground::Noise), ("a field, terrain", Ground::Terrain)]
        {
            row(work, &|work, game| field(report, runtime, work, game, ground));
        }
        row("next moves to the nearest of 50", &|work, game| nearest(report, work, game));
    }
}

/// The first five ticks of a new server, so that its tiles and landmarks are paid for.
fn ticks(
    report: &Report,
    work: &str,
    mut game: Game<'_>,
    (ground, kind): (Ground, PairKind),
    aim: f64,
) {
    let costs = ground.costs(&game.map);
    let is_far = matches!(kind, PairKind::Connected);
    let sample = if is_far { SAMPLE } else { UNITS };
    let [ours, theirs, wall] = rounds(|| {
        game.restart();
        let map = game.send_map(costs.clone());
        let mut times = [Duration::ZERO; 3];
        for _ in 0..TICKS {
            let (pairs, maze) = game.draw(kind);
            let (mut map, mut costs) = (map.clone(), costs.clone());
            for _ in 0..if ground == Ground::Burning { FIRES } else { 0 } {
                let (at, index) = maze.any_free_square(&mut game.random);
                costs[index] = game.random.random_range(10..=50);
                map.changed_costs
                    .push(proto::SquareCost { square: square(at), cost: costs[index].into() });
            }
            let name = if ground == Ground::Burning { "knight*3+wazir" } else { "knight" }.into();
            let piece = Some(proto::Piece { name, ..Default::default() });
            let began = Instant::now();
            let (ours, paid) = game.ask(proto::FindRoutesRequest {
                steps: None,
                piece,
                ..Game::tick(&map, &pairs)
            });
            let wall = began.elapsed();
            let by_astar =
                || pairs[..sample].iter().map(|&pair| cheapest(&maze, &costs, ground, pair));
            let theirs = timed(|| assert!(by_astar().eq(paid[..sample].iter().copied())));
            let tick = [ours, theirs * (UNITS / sample) as u32, wall];
            times = std::array::from_fn(|at| times[at] + tick[at] / TICKS);
        }
        times
    });
    report.speed_up(work, [ours, theirs], Aim::AtLeast(aim), "against `astar`");
    if is_far && ground == Ground::Noise {
        report.speed_up(
            "… by the clock, against its own processor time",
            [wall, ours],
            Aim::AtLeast(1.7),
            "",
        );
    }
}

fn cheapest(maze: &Maze<2>, costs: &[u8], ground: Ground, [start, target]: Pair) -> i64 {
    let cost = |to: [i32; 2]| u32::from(costs[(to[0] * maze.sides[1] + to[1]) as usize]);
    let found = if ground == Ground::Burning {
        let successors = |&[row, col]: &[i32; 2]| {
            let moves = KNIGHT_MOVES
                .map(|leap| (leap, 3))
                .into_iter()
                .chain([(0, 1), (1, 0), (0, -1), (-1, 0)].map(|step| (step, 1)));
            let landings =
                moves.map(move |((down, across), weight)| ([row + down, col + across], weight));
            landings
                .filter(|&(to, _)| maze.index(to).is_some_and(|at| !maze.blocked[at]))
                .map(|(to, weight)| (to, weight * cost(to)))
        };
        astar(
            &start,
            successors,
            |at| at[0].abs_diff(target[0]) + at[1].abs_diff(target[1]),
            |&at| at == target,
        )
    } else {
        let successors = |&from: &[i32; 2]| onward(maze, from).map(|to| (to, cost(to)));
        astar(&start, successors, |&at| open_distance(at, target), |&at| at == target)
    };
    found.map_or(-1, |(_, cost)| cost.into())
}

/// In process and with no cache, so that each field makes its tiles too.
fn field(report: &Report, runtime: &Runtime, work: &str, mut game: Game<'_>, ground: Ground) {
    let (goal, map) = (game.draw(PairKind::Connected).0[0][0], &game.map);
    let (costs, solver) = (ground.costs(map), without_cache());
    let graph = Graph::new(
        map.graph().board().clone().with_costs(costs.clone()).expect("costs"),
        Piece::knight(),
    );
    let mut options = CostFieldOptions::default();
    options.targets = vec![from_one(goal).into()];
    let ours = || runtime.block_on(solver.cost_field(&graph, options.clone())).expect("a field");
    let theirs = || textbook::costs_to(map, &costs, &[goal]);
    assert!(ours().costs_in(0..usize::MAX).into_iter().eq(theirs().into_iter().map(i64::from)));
    let times = medians([&mut || timed(ours), &mut || timed(theirs)]);
    report.speed_up(work, times, Aim::AtLeast(4.0), "against Dijkstra's method on buckets");
}

fn nearest(report: &Report, work: &str, mut game: Game<'_>) {
    let costs = Ground::Noise.costs(&game.map);
    let map = game.send_map(costs.clone());
    let times = rounds(|| {
        let (pairs, maze) = game.draw(PairKind::Connected);
        let goals: Vec<_> = pairs[..GOALS].iter().map(|pair| pair[1]).collect();
        let targets = goals.iter().copied().flat_map(from_one).collect();
        let (ours, paid) = game.ask(proto::FindRoutesRequest {
            targets,
            nearest: true,
            ..Game::tick(&map, &pairs)
        });
        let theirs = timed(|| {
            let field = textbook::costs_to(&maze, &costs, &goals);
            for (&[unit, _], &paid) in pairs.iter().zip(&paid) {
                let places = onward(&maze, unit)
                    .filter_map(|at| maze.index(at))
                    .filter(|&at| field[at] >= 0);
                assert_eq!(
                    places
                        .map(|at| i64::from(field[at]) + i64::from(costs[at]))
                        .min()
                        .unwrap_or(-1),
                    paid
                );
            }
        });
        [ours, theirs]
    });
    report.speed_up(work, times, Aim::AtLeast(3.0), "against one such search from all targets");
}
