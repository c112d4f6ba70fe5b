//! Seeded requests of every kind, each checked against the quickest plain method and timed beside it.

use std::time::Duration;

use knight_solver::Limit;
use rand::{RngExt, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use tokio::runtime::Runtime;

use super::{
    plain,
    request::{Call, Request},
    world::{Point, World, plus},
};
use crate::{
    common::{
        boards::{Maze, seeded},
        time,
    },
    report::Report,
};

const REQUESTS: u64 = 200;
const SHOWN: usize = 20;
/// A request may take twice as long as the plain method, and so much more.
const GRACE: Duration = Duration::from_millis(1);
/// On a larger board, the obstacles and the ends lie in a box with this side.
const BOX: i64 = 3000;

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    if !report.wants("Sweep") {
        return;
    }
    let number = |name| std::env::var(name).ok().map(|text| text.parse().expect("a number"));
    let (seed, only): (u64, _) = (number("SWEEP_SEED").unwrap_or(1), number("SWEEP_REQUEST"));
    let (mut rows, mut too_hard) = (Vec::new(), Vec::new());
    for number in (0..REQUESTS).filter(|&number| only.is_none_or(|only| only == number)) {
        let (name, request) = draw(&mut seeded(seed * REQUESTS + number));
        let name = format!("Sweep, request {number}: {name}");
        let (mut ours, answers) = request.timed(runtime);
        let Some((method, mut theirs, expected)) = plain::best(&request) else {
            too_hard.push((name, ours, answers.err()));
            continue;
        };
        let share = |ours: Duration, theirs| ours.div_duration_f64(2 * theirs + GRACE);
        // One slow run may be the machine's doing.
        for _ in 0..2 {
            if answers.is_ok() && share(ours, theirs) >= 0.5 {
                ours = ours.min(request.timed(runtime).0);
                theirs = plain::best(&request).map_or(theirs, |again| again.1.min(theirs));
            }
        }
        // The plain methods only find prices, so they know no limit on the squares of a reply.
        let is_long = expected.iter().sum::<i64>() > Limit::PathMoves.most() as i64;
        let (share, outcome) = match answers {
            Ok(answers) => {
                assert_eq!(answers, expected, "{name}");
                (share(ours, theirs), format!("{:.2} of its allowance", share(ours, theirs)))
            }
            Err(error) => {
                let is_due =
                    is_long && matches!(error.limit(), Some(Limit::PathMoves | Limit::ReplyBytes));
                (if is_due { 0.0 } else { f64::INFINITY }, format!("refused: {error}"))
            }
        };
        rows.push((share, name, ours, format!("{outcome}; {method:?} takes {}", time(theirs))));
    }
    rows.sort_by(|one, other| other.0.total_cmp(&one.0));
    let over = rows.iter().filter(|row| row.0 > 1.0).count();
    let notes = format!("of the {} that a plain method answers; the aim is 0", rows.len());
    report.figure(&format!("Sweep, seed {seed}: over their allowance"), over, notes);
    for (_, name, ours, notes) in rows.into_iter().take(SHOWN) {
        report.figure(&name, time(ours), notes);
    }
    let notes = format!("of the {} for which the plain methods are too slow", too_hard.len());
    too_hard.retain(|(.., error)| error.is_some());
    report.figure(&format!("Sweep, seed {seed}: refused"), too_hard.len(), notes);
    for (name, ours, error) in too_hard {
        report.figure(&name, time(ours), error.map(|error| error.to_string()).unwrap_or_default());
    }
}

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    *choices.choose(random).expect("a choice")
}

fn draw(random: &mut Random) -> (String, Request) {
    let (mut world, mut words) = board(random);
    let is_planar = world.sides.is_none_or(|sides| sides[2] == 1);
    let pieces = ["knight", "knight", "knight", "camel", "zebra", "king", "knight*3+wazir"];
    let odd_pieces = ["4,7", "2,47", "2,49", "xiangqi-horse", "shogi-knight"];
    let is_odd = is_planar && random.random_ratio(1, 3);
    let piece = pick(random, if is_odd { &odd_pieces[..] } else { &pieces });
    world = world.with_piece(piece);

    let within = pick(random, &[5, 200]);
    let has_arrays = world.squares().is_some();
    let mut calls = vec![Call::Distances, Call::Batch, Call::Table, Call::Path, Call::ListedPaths];
    calls.extend([Call::Routes, Call::NextMoves, Call::Nearest, Call::Reach(Some(within))]);
    calls.extend([Call::Field, Call::CostField].into_iter().filter(|_| has_arrays));
    let call = pick(random, &calls);

    let kinds = ["none", "none", "1 to 9", "terrain", "all 5", "one 0"];
    let costs = if has_arrays { pick(random, &kinds) } else { "none" };
    let patches: Vec<u8> = (0..997).map(|_| pick(random, &[1, 2, 3, 5, 9])).collect();
    let line = world.sides.map_or(1, |[_, cols, layers]| cols.saturating_mul(layers) as usize);
    world = match costs {
        "1 to 9" => world.with_costs(|_| random.random_range(1..=9)),
        "terrain" => world.with_costs(|at| patches[(at / line / 32 * 61 + at % line / 32) % 997]),
        "all 5" => world.with_costs(|_| 5),
        "one 0" => world.with_costs(|at| u8::from(at != 100)),
        _ => world,
    };
    let edits = pick(random, &["no edits", "no edits", "units", "doors", "fires"]);
    let points: Vec<_> = (0..20).map(|_| anywhere(&world, random)).collect();
    world = match edits {
        "units" => world.edited(&points, &[]),
        "doors" => world.edited(&[], &points),
        "fires" if has_arrays => {
            world.with_changed_costs(&points.iter().map(|&at| (at, 50)).collect::<Vec<_>>())
        }
        _ => world,
    };

    let [starts, targets] = match call {
        Call::Path | Call::ListedPaths | Call::Field => [1, 1],
        Call::Table => pick(random, &[[8, 8], [40, 3], [3, 40]]),
        Call::Nearest => pick(random, &[[1, 2], [1, 50], [100, 2], [100, 50]]),
        _ => pick(random, &[[1, 1], [1, 100], [100, 1], [20, 20]]),
    };
    let is_near = random.random();
    let centre = anywhere(&world, random);
    let mut end = |_| {
        let mut tries = (0..).map(|tries| match is_near && tries < 1000 {
            true => plus(centre, [15, 15, 1].map(|most| random.random_range(-most..=most))),
            false => anywhere(&world, random),
        });
        tries.find(|&point| world.is_free(point)).expect("a free square")
    };
    let ends = [starts, targets].map(|count| (0..count).map(&mut end).collect());
    let spread = if is_near { "near" } else { "far" };
    words += &format!(", `{piece}`, costs {costs}, {edits}, {starts} to {targets} {spread}");
    let [starts, targets] = ends;
    (format!("{call:?}, {words}"), Request { world, call, starts, targets })
}

fn board(random: &mut Random) -> (World, String) {
    let sides: &[i64] = pick(
        random,
        &[
            &[40, 40][..],
            &[200, 300],
            &[1000, 1000],
            &[1000, 1000],
            &[3000, 3000],
            &[10_000, 10_000],
            &[20_000, 20_000],
            &[1_000_000_000, 1_000_000_000],
            &[],
            &[3, 300_000],
            &[300_000, 3],
            &[60, 60, 60],
            &[2, 500, 500],
            &[500, 500, 2],
        ],
    );
    let world = World::empty(sides);
    let is_map = world.squares().is_some() && sides.len() == 2 && sides[0] == sides[1];
    let kinds = ["empty", "sparse", "a wall", "cut in two", "a fifth blocked", "rooms", "a maze"];
    // A wall within the box can't cut a larger board in two.
    let kind = pick(random, &kinds[..if is_map { 7 } else { world.squares().map_or(3, |_| 5) }]);
    let [low, high] = corners(&world);
    // Walls are three squares thick, across the longest axis.
    let axis = usize::from(high[1] - low[1] >= high[0] - low[0]);
    let wall = |gap: i64| {
        let middle = (low[axis] + high[axis]) / 2;
        let across = (low[1 - axis] + gap..=high[1 - axis])
            .flat_map(move |at| [0, 1, 2].map(|line| [middle + line, at]));
        across
            .flat_map(move |own| (1..=high[2]).map(move |layer| [own[axis], own[1 - axis], layer]))
    };
    let side = |axis: usize| sides[axis] as i32;
    let world = match kind {
        "sparse" => {
            let holes: Vec<_> = (0..30).map(|_| anywhere(&world, random)).collect();
            world.with_blocked(holes)
        }
        "a wall" => world.with_blocked(wall(1 + (high[1 - axis] - low[1 - axis]) / 8)),
        "cut in two" => world.with_blocked(wall(0)),
        "a fifth blocked" if sides.len() == 3 => World::of(Maze::random([0, 1, 2].map(side), 20)),
        "a fifth blocked" => World::of(Maze::random([0, 1].map(side), 20)),
        "rooms" => World::of(Maze::rooms(side(0))),
        "a maze" => World::of(Maze::labyrinth(side(0))),
        _ => world,
    };
    let name = world.graph().board().to_string();
    (world, format!("{name}, {kind}"))
}

/// Of the box in which the obstacles and the ends lie.
fn corners(world: &World) -> [Point; 2] {
    let whole = world.sides.filter(|_| world.squares().is_some()).map(|sides| [[1; 3], sides]);
    whole.unwrap_or([[BOX, BOX, 1], [2 * BOX, 2 * BOX, 1]])
}

fn anywhere(world: &World, random: &mut Random) -> Point {
    let [low, high] = corners(world);
    [0, 1, 2].map(|axis| random.random_range(low[axis]..=high[axis]))
}
