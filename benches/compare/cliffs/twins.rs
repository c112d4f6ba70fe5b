//! Requests that could take a slow way, each timed beside one that is almost the same.

use std::time::Duration;

use rand::RngExt;
use tokio::runtime::Runtime;

use super::{
    plain,
    request::{Call, Request},
    world::{Point, World, plus},
};
use crate::{
    common::boards::{Maze, seeded},
    report::{Aim, Report, medians},
};

/// A request may take four times as long as its twin, and so much more.
const GRACE: Duration = Duration::from_millis(10);

/// Makes the request, or else its twin.
type Twins = fn(bool) -> Request;

const TWINS: [(&str, &str, Twins); 16] = [
    ("a walled-in unit, with costs, 3163²", "a free one", |is_own| squads(1, 1, is_own)),
    ("five squads with one such each", "free ones", |is_own| squads(5, 10, is_own)),
    ("one start and 300 targets, with costs", "the other way round", |is_own| {
        fan(noisy(World::empty(&[1000, 1000])), 300, is_own)
    }),
    ("one start and 3,000 targets", "the other way round", |is_own| {
        fan(World::of(Maze::random([1000; 2], 20)), 3000, is_own)
    }),
    ("costs of 1, but one of 0", "one of 2", |is_own| {
        let cost = |at| if at != 500_500 { 1 } else { 2 * u8::from(!is_own) };
        drawn(World::empty(&[1000, 1000]).with_costs(cost), Call::Routes, 100)
    }),
    ("costs all 5", "all 1", |is_own| {
        let world = World::empty(&[1000, 1000]).with_costs(|_| if is_own { 5 } else { 1 });
        drawn(world, Call::Routes, 100)
    }),
    ("round a wall of 3,000 squares on 20,000²", "10,000²", |is_own| {
        let wall = (3500..6500).flat_map(|row| [[row, 5000, 1], [row, 5001, 1]]);
        let world = World::empty(&[if is_own { 20_000 } else { 10_000 }; 2]).with_blocked(wall);
        pair(world, Call::Distances, [[5000, 4990, 1], [5000, 5010, 1]])
    }),
    ("a batch for the (2, 47) leaper on 3163²", "(2, 49)", |is_own| {
        drawn(
            World::of(Maze::random([3163; 2], 1)).with_piece(if is_own { "2,47" } else { "2,49" }),
            Call::Batch,
            20,
        )
    }),
    ("routes for the (2, 49) leaper", "a batch", |is_own| {
        let call = if is_own { Call::Routes } else { Call::Batch };
        drawn(World::of(Maze::random([3163; 2], 1)).with_piece("2,49"), call, 20)
    }),
    ("a route along 3 x 10⁷", "10⁷ x 3", |is_own| {
        let sides = if is_own { [3, 10_000_000] } else { [10_000_000, 3] };
        pair(holed(&sides), Call::NextMoves, [[1, 1, 1], [sides[0], sides[1], 1]])
    }),
    ("a weight of 255 along 2 x 100,000, with costs up to 255", "a weight of 1", |is_own| {
        let random = &mut seeded(9);
        let world = World::empty(&[2, 100_000]).with_costs(|_| random.random_range(1..=255));
        let world = world.with_piece(if is_own { "wazir*255" } else { "0,1" });
        pair(world, Call::NextMoves, [[1, 1, 1], [2, 100_000, 1]])
    }),
    ("routes on 2 x 1000 x 1000", "1000 x 1000 x 2", |is_own| {
        let world =
            World::of(Maze::random(if is_own { [2, 1000, 1000] } else { [1000, 1000, 2] }, 20));
        drawn(world, Call::Routes, 5)
    }),
    ("the nearest of two on an empty 10,000²", "routes to both", |is_own| Request {
        world: World::empty(&[10_000; 2]),
        call: if is_own { Call::Nearest } else { Call::NextMoves },
        starts: vec![[5000, 5000, 1]],
        targets: vec![[1, 1, 1], [9000, 10_000, 1]],
    }),
    ("listed paths of 58 moves on 10,000²", "10,001²", |is_own| {
        let world = holed(&[if is_own { 10_000 } else { 10_001 }; 2]);
        pair(world, Call::ListedPaths, [[1, 1, 1], [100, 74, 1]])
    }),
    ("5,000 next moves with one freed square", "none", |is_own| {
        let freed = [[513, 513, 1]];
        let world = World::of(Maze::rooms(1024));
        Request {
            world: world.clone().edited(&[], &freed[..usize::from(is_own)]),
            ..drawn(world, Call::NextMoves, 5000)
        }
    }),
    ("2,000 new pairs, one call each", "a batch", |is_own| {
        let call = if is_own { Call::Distances } else { Call::Batch };
        drawn(World::of(Maze::random([1000; 2], 20)), call, 2000)
    }),
];

const TOURS: [(&str, i64, &[Point]); 4] = [
    ("3000² without two neighbours", 3000, &[[500, 500, 1], [500, 501, 1]]),
    ("3000² without two squares far apart", 3000, &[[500, 500, 1], [2500, 1701, 1]]),
    ("3001² without a corner", 3001, &[[3001, 3001, 1]]),
    ("10⁹ a side without two neighbours", 1_000_000_000, &[[500, 500, 1], [500, 501, 1]]),
];

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    let row = |work: &str, twin: &str, make: &dyn Fn(bool) -> Request| {
        let work = format!("Twins: {work}");
        if report.wants(&work) {
            let requests = [true, false].map(make);
            for request in &requests {
                let answers = request.timed(runtime).1.expect("answers");
                let expected = match request.call {
                    Call::ClosedTour => Some(vec![request.world.free_squares()]),
                    _ => plain::best(request).map(|(.., expected)| expected),
                };
                assert!(expected.is_none_or(|expected| expected == answers), "{work}");
            }
            let time = |at: usize| requests[at].timed(runtime).0;
            let times = medians([&mut || time(0), &mut || time(1)]);
            let aim = 4.0 + GRACE.div_duration_f64(times[1].median).floor();
            report.slow_down(&work, times, Aim::AtMost(aim), format!("against {twin}"));
        }
    };
    TWINS.iter().for_each(|(work, twin, make)| row(work, twin, make));
    for (work, side, holes) in TOURS {
        row(&format!("a closed tour of {work}"), "an empty board", &|is_own| {
            let empty = World::empty(&[if is_own { side } else { side / 2 * 2 }; 2]);
            let world = empty.with_blocked(holes.iter().copied().filter(|_| is_own));
            pair(world, Call::ClosedTour, [[1; 3]; 2])
        });
    }

    let refusal = |work: &str, make: fn() -> Request| {
        if report.wants(work) {
            let request = make();
            let time = &mut || {
                let (time, answers) = request.timed(runtime);
                assert!(answers.is_err_and(|error| error.limit().is_some()), "{work}");
                time
            };
            report.figure(work, medians([time])[0], "the aim is 0.1 s");
        }
    };
    refusal("Twins: refusing 10,000 waypoints whose path is too long", || {
        drawn(World::of(Maze::random([1000; 2], 20)), Call::Waypoints, 10_000)
    });
    refusal("Twins: refusing all that is in reach on a board 10⁹ a side", || {
        pair(holed(&[1_000_000_000; 2]), Call::Reach(None), [[1; 3]; 2])
    });
}

fn pair(world: World, call: Call, [start, target]: [Point; 2]) -> Request {
    Request { world, call, starts: vec![start], targets: vec![target] }
}

/// So many pairs of free squares.
fn drawn(world: World, call: Call, pairs: usize) -> Request {
    let (random, sides) = (&mut seeded(31), world.sides.expect("a finite board"));
    let points = std::iter::repeat_with(|| sides.map(|side| random.random_range(1..=side)));
    let mut starts: Vec<_> = points.filter(|&at| world.is_free(at)).take(2 * pairs).collect();
    Request { world, call, targets: starts.split_off(pairs), starts }
}

fn holed(sides: &[i64]) -> World {
    World::empty(sides).with_blocked([[2, 3, 1]])
}

fn noisy(world: World) -> World {
    let random = &mut seeded(9);
    world.with_costs(|_| random.random_range(1..=9))
}

/// Routes from one square to many, or from many to one.
fn fan(world: World, routes: usize, is_outwards: bool) -> Request {
    let Request { world, call, starts: many, mut targets } = drawn(world, Call::Routes, routes);
    targets.truncate(1);
    let [starts, targets] = if is_outwards { [targets, many] } else { [many, targets] };
    Request { world, call, starts, targets }
}

/// Each squad has a target nearby. Its first unit may be walled in.
fn squads(squads: i64, units: i64, is_walled_in: bool) -> Request {
    let world = noisy(World::empty(&[3163; 2]));
    let unit = |at: i64| [500 * (1 + at / units), 500 + 5 * (at % units), 1];
    let starts: Vec<_> = (0..squads * units).map(unit).collect();
    let leaders = starts.iter().step_by(units as usize).filter(|_| is_walled_in);
    let moves = world.moves();
    let walls: Vec<_> = leaders
        .flat_map(|&leader| moves.iter().map(move |step| plus(leader, step.offset)))
        .collect();
    let targets = starts.iter().map(|&[row, ..]| [row + 15, 510, 1]).collect();
    Request { world: world.edited(&walls, &[]), call: Call::Routes, starts, targets }
}
