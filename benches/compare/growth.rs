//! How time and memory grow with the size of the work, and how little a far search takes.

use std::{
    fmt::Write,
    process::{Command, Stdio},
    time::Duration,
};

use knight_solver::{Board, Graph, Piece, Square, proto};
use rand::RngExt;
use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::{Maze, query, seeded},
        process::{KNIGHT, Server, peak_mib},
    },
    fields::without_cache,
    report::{Aim, Report, medians, timed},
};

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    let solver = without_cache();
    let work = "Growth: a field of ten times the squares, 20% blocked";
    if report.wants(work) {
        let mazes = [3163, 1000].map(|side| Maze::random([side; 2], 20));
        let graphs = mazes.each_ref().map(Maze::graph);
        let field = |size: usize| {
            timed(|| runtime.block_on(solver.distance_field(&graphs[size], [3, 3].into(), None)))
        };
        let [large, small] = mazes.map(|maze| runtime.block_on(added_mib(maze.board())));
        let notes = format!("against 1000²; the server grows by {large:.0} and {small:.0} MiB");
        report.slow_down(work, medians([&mut || field(0), &mut || field(1)]), Aim::None, notes);
    }

    let work = "Growth: `knight batch`, a million rows";
    if report.wants(work) {
        let files = [1_000_000, 100_000].map(|rows| {
            let mut table = "rows,cols,start_row,start_col,target_row,target_col\n".to_owned();
            let mut random = seeded(rows);
            for _ in 0..rows {
                let [a, b, c, d] = [(); 4].map(|()| random.random_range(1..=8));
                _ = writeln!(table, "8,8,{a},{b},{c},{d}");
            }
            let file = tempfile::NamedTempFile::new().expect("a file");
            std::fs::write(&file, table).expect("it is written");
            file
        });
        let mut large = 0.0;
        let mut small = 0.0;
        let times = medians([&mut || timed(|| large = batch(&files[0])), &mut || {
            timed(|| small = batch(&files[1]))
        }]);
        report.slow_down(
            work,
            times,
            Aim::AtMost(12.0),
            format!("against 100,000; peaks of {large:.0} and {small:.0} MiB"),
        );
    }

    for (name, (a, b)) in [("knight", (1, 2)), ("zebra", (2, 3))] {
        let work = format!("Both ends: the {name}, 10,000 moves, hemmed in at each");
        if report.wants(&work) {
            let piece = Piece::new([(a as u32, b as u32)]).expect("a leap");
            let target = [10_000 * b, 4000 * a];
            let onward = [(a, b), (b, a), (a, -b), (b, -a), (-a, b), (-b, a)];
            let blocked: Vec<Square> = onward
                .iter()
                .flat_map(|&(x, y)| [[x, y].into(), [target[0] - x, target[1] - y].into()])
                .collect();
            let graph = Graph::new(
                Board::infinite(2).and_then(|board| board.with_blocked(&blocked)).expect("a board"),
                piece,
            );
            let search = || {
                runtime
                    .block_on(solver.min_moves(&graph, [0, 0].into(), target.into(), None))
                    .expect("an answer")
            };
            report.figure(
                &work,
                medians([&mut || timed(search)])[0],
                format!("{} moves", search().moves.expect("a path")),
            );
        }
    }

    let work = "Both ends: the gnu, 10,000 moves, one obstacle";
    if report.wants(work) {
        let board = Board::infinite(2).and_then(|board| board.with_blocked(&[[3, 1].into()]));
        let graph = Graph::new(board.expect("a board"), "gnu".parse().expect("a piece"));
        let targets =
            [[30_000, 5001], [30_000, 9999], [30_000, 0], [20_000, 19_999], [25_001, 15_000]];
        let search = |target: [i64; 2]| {
            let moves = solver.min_moves(&graph, [0, 0].into(), target.into(), None);
            timed(|| runtime.block_on(moves).expect("an answer"))
        };
        let slowest = &mut || targets.map(search).into_iter().max().unwrap_or_default();
        report.figure(
            work,
            medians([slowest])[0],
            "the slowest of five directions; the aim is 1 s",
        );
    }
}

async fn added_mib(board: Option<proto::Board>) -> f64 {
    let server = Server::knight(&[]);
    let mut client = server.client().await;
    let before = server.peak_mib();
    let method = proto::DistanceMethod::Bfs.into();
    client
        .min_moves(proto::MinMovesRequest { method, ..query(board, [3, 3], [4, 4]) })
        .await
        .expect("an answer");
    server.peak_mib() - before
}

/// Runs the command, and returns its peak memory.
fn batch(file: &tempfile::NamedTempFile) -> f64 {
    let mut child = Command::new(KNIGHT)
        .arg("batch")
        .arg(file.path())
        .stdout(Stdio::null())
        .spawn()
        .expect("it starts");
    let mut peak = 0.0;
    while let Some(mib) = peak_mib(&child) {
        peak = mib;
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(child.wait().expect("it ends").success());
    peak
}
