//! Counts of tours, and tours that take a search or have both ends given. Each is timed once, on a
//! server of its own, and set against its aim.

use std::time::Duration;

use knight_solver::proto::{self, TourVerdict};
use rand::RngExt;
use tokio::runtime::Runtime;

use crate::{
    common::{boards::seeded, process::Server, textbook::KNIGHT_MOVES, time},
    report::{Report, timed},
};

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    counts(report, runtime);
    searches(report, runtime);
}

fn board(rows: i64, cols: i64) -> Option<proto::Board> {
    Some(proto::Board { rows, cols, ..Default::default() })
}

fn piece(name: &str) -> Option<proto::Piece> {
    Some(proto::Piece { name: name.into(), ..Default::default() })
}

/// Those that are checked are from the OEIS: A175881, A165134, A193054 and A001230.
fn counts(report: &Report, runtime: &Runtime) {
    for (rows, cols, closed, aim, published) in [
        (3, 100, false, "2 s", None),
        (4, 100, false, "2 s", None),
        (5, 100, true, "2 s", None),
        (6, 6, true, "a twentieth of Graphillion's time", Some("9862")),
        (6, 8, true, "1 s", Some("55488142")),
        (6, 6, false, "3 s", Some("6637920")),
        (7, 8, true, "5 s and 200 MiB", Some("34524432316")),
        (8, 8, true, "3 minutes and 1 GiB", Some("13267364410532")),
    ] {
        let kind = if closed { "closed" } else { "open" };
        let work = format!("Count of tours, {rows} x {cols}, {kind}");
        // The largest takes minutes, so it runs only when it is asked for.
        if !report.wants(&work) || (rows == 8 && report.wants_all()) {
            continue;
        }
        let server = Server::knight(&["--max-query-time", "1h"]);
        let mut client = runtime.block_on(server.client());
        let request =
            proto::CountToursRequest { board: board(rows, cols), closed, ..Default::default() };
        let mut tours = String::new();
        let took = timed(|| {
            let mut replies =
                runtime.block_on(client.count_tours(request)).expect("a count").into_inner();
            while let Some(reply) = runtime.block_on(replies.message()).expect("a reply") {
                tours = reply.tours;
            }
        });
        assert!(published.is_none_or(|published| published == tours), "{work}: {tours}");
        let count = if published.is_some() { tours } else { format!("{} digits", tours.len()) };
        let notes = format!("{count}; a peak of {:.0} MiB; the aim is {aim}", server.peak_mib());
        report.figure(&work, time(took), notes);
    }
}

fn searches(report: &Report, runtime: &Runtime) {
    let square = |row, col| Some(proto::Square { row, col, layers: Vec::new() });
    let of = |name, side, closed| proto::FindTourRequest {
        board: board(side, side),
        piece: piece(name),
        closed,
        ..Default::default()
    };
    let between = |rows, cols, end| proto::FindTourRequest {
        board: board(rows, cols),
        start: square(1, 1),
        end,
        ..Default::default()
    };
    let holed =
        |closed| proto::FindTourRequest { board: holed(1000), ..of("knight", 1000, closed) };
    let camel = proto::FindTourRequest { reachable_only: true, ..of("camel", 1000, true) };
    for (work, request) in [
        ("Proof: no closed zebra tour of 12²", of("zebra", 12, true)),
        ("Proof: no zebra tour of 12²", of("zebra", 12, false)),
        ("Proof: no antelope tour of 24²", of("antelope", 24, false)),
        ("Tour search: the camel on 1000², closed", camel),
        ("Tour search: 1000², 5% blocked, closed", holed(true)),
        ("Tour search: 1000², 5% blocked, open", holed(false)),
        ("Tour with both ends, 3 x 3,000,000", between(3, 3_000_000, square(1, 3_000_000))),
        ("Tour with both ends, 4 x 2,500,000", between(4, 2_500_000, square(1, 2_500_000))),
        (
            "Tour with both ends, 10⁹ a side",
            between(1_000_000_000, 1_000_000_000, square(999, 1000)),
        ),
    ] {
        if report.wants(work) {
            let (verdict, took) =
                verdict(proto::FindTourRequest { limit: Some(1), ..request }, runtime);
            let expected = if work.starts_with("Proof") {
                TourVerdict::Impossible
            } else {
                TourVerdict::Found
            };
            assert_eq!(verdict, expected, "{work}");
            report.figure(work, time(took), "");
        }
    }
}

fn verdict(request: proto::FindTourRequest, runtime: &Runtime) -> (TourVerdict, Duration) {
    let server = Server::knight(&[]);
    let mut client = runtime.block_on(server.client());
    let mut first = None;
    let took = timed(|| {
        let mut parts =
            runtime.block_on(client.find_tour(request)).expect("a verdict").into_inner();
        first = runtime.block_on(parts.message()).expect("a part");
    });
    (first.expect("a part").verdict(), took)
}

/// A twentieth is blocked, as many of each colour, and every free square keeps two moves.
fn holed(side: i32) -> Option<proto::Board> {
    let mut random = seeded(1);
    let mut mask = vec![0_u8; (side * side / 8) as usize];
    let bit =
        |[row, col]: [i32; 2]| (((row * side + col) / 8) as usize, 1 << ((row * side + col) % 8));
    let mut holes = 0;
    while holes < side * side / 20 {
        let is_free = |square: &[i32; 2]| {
            square.iter().all(|at| (0..side).contains(at))
                && mask[bit(*square).0] & bit(*square).1 == 0
        };
        let onward = |[row, col]: [i32; 2]| {
            KNIGHT_MOVES
                .into_iter()
                .map(move |(down, across)| [row + down, col + across])
                .filter(is_free)
        };
        let hole = [0; 2].map(|_| random.random_range(0..side));
        if is_free(&hole)
            && (hole[0] + hole[1] + holes) % 2 == 0
            && onward(hole).all(|next| onward(next).count() > 2)
        {
            mask[bit(hole).0] |= bit(hole).1;
            holes += 1;
        }
    }
    board(side.into(), side.into()).map(|board| proto::Board { blocked_mask: mask, ..board })
}
