//! Tours.

use knight_solver::{Board, Graph, Piece, Solver, Tour, TourOptions, TourVerdict, proto};
use tokio::runtime::Runtime;

use crate::{
    common::{process::Server, textbook, time},
    report::{Aim, Report, medians, timed},
};

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    let solver = Solver::default();
    let tour = |side: i64| -> Tour {
        let graph = Graph::new(Board::new(&[side, side]).expect("a board"), Piece::knight());
        match runtime.block_on(solver.find_tour(&graph, TourOptions::default())) {
            Ok(TourVerdict::Found(tour)) => tour,
            other => panic!("{other:?}"),
        }
    };

    let work = "Whole tour, 2000²";
    if report.wants(work) {
        let ours = || tour(2000).squares(0..u64::MAX);
        assert_is_tour(
            ours().chunks(2).map(|square| (square[0] as i32 - 1, square[1] as i32 - 1)).collect(),
            2000,
        );
        assert_is_tour(textbook::warnsdorff(2000), 2000);
        report.speed_up(
            work,
            medians([&mut || timed(ours), &mut || timed(|| textbook::warnsdorff(2000))]),
            Aim::AtLeast(10.0),
            "",
        );
    }

    let work = "1,000 squares from mid-tour, 10⁹ a side";
    if report.wants(work) {
        let stretch = |side: i64| {
            timed(|| tour(side).squares((side * side / 2) as u64..(side * side / 2) as u64 + 1000))
        };
        report.slow_down(
            work,
            medians([&mut || stretch(1_000_000_000), &mut || stretch(1000)]),
            Aim::AtMost(10.0),
            "against 1000²",
        );
    }

    let work = "Streaming a tour of 10,000²";
    if report.wants(work) {
        let server = Server::knight(&[]);
        let before = server.peak_mib();
        let took = timed(|| {
            runtime.block_on(async {
                let board = Some(proto::Board { rows: 10_000, cols: 10_000, ..Default::default() });
                let parts = server
                    .client()
                    .await
                    .find_tour(proto::FindTourRequest { board, ..Default::default() })
                    .await;
                let mut parts = parts.expect("a tour").into_inner();
                let mut numbers = 0;
                while let Some(part) = parts.message().await.expect("a part") {
                    numbers += part.squares.len();
                }
                assert_eq!(numbers, 200_000_000);
            })
        });
        report.figure(
            work,
            time(took),
            format!("adds {:.1} MiB; the aim is under 32", server.peak_mib() - before),
        );
    }
}

fn assert_is_tour(mut squares: Vec<(i32, i32)>, side: i32) {
    assert!(
        squares
            .windows(2)
            .all(|pair| ((pair[0].0 - pair[1].0) * (pair[0].1 - pair[1].1)).abs() == 2)
    );
    squares.sort_unstable();
    assert!(squares.into_iter().eq((0..side * side).map(|index| (index / side, index % side))));
}
