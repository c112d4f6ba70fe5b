//! A whole command on a large file, beside NumPy's reading of that file alone.

use std::{fs, process::Command, time::Duration};

use rand::RngExt;
use tokio::runtime::Runtime;

use crate::{
    common::{boards::seeded, process::KNIGHT},
    python::{NOT_MEASURED, python},
    report::{Aim, Report, medians, timed},
};

pub(crate) fn run(report: &Report, _: &Runtime) {
    let costs: Vec<_> = (1..=255).map(|cost| cost.to_string()).collect();
    let marks = [".", ".", ".", ".", "#"].map(String::from);
    for (work, flag, side, cells, separator, peer) in [
        (
            "Reading a map of 10,000² as text",
            "--map",
            10_000,
            &marks[..],
            "",
            "`fromfile` and `packbits`",
        ),
        ("Reading costs of 4000² as CSV", "--costs", 4000, &costs, ",", "`loadtxt`"),
    ] {
        if !report.wants(work) {
            continue;
        }
        let mut random = seeded(28);
        // The first row and column have the first kind of cell, so that both ends are free.
        let mut cell = |row: usize, col: usize| {
            &*cells[random.random_range(0..cells.len()) * (row * col).min(1)]
        };
        let line =
            |row| (0..side).map(|col| cell(row, col)).collect::<Vec<_>>().join(separator) + "\n";
        let file = tempfile::NamedTempFile::new().expect("a file");
        fs::write(&file, (0..side).map(line).collect::<String>()).expect("it is written");
        let mut ours = Command::new(KNIGHT);
        ours.args(["route", "1,2", "3,1", "--plain", flag]).arg(file.path());
        let mut numpy = python("numpy_read.py");
        numpy
            .iter_mut()
            .for_each(|numpy| _ = numpy.arg(flag).arg(file.path()).arg(side.to_string()));
        let printed = |command: &mut Command| {
            String::from_utf8(command.output().expect("it runs").stdout).expect("text")
        };
        let times = medians([
            &mut || timed(|| assert!(printed(&mut ours).contains("costs 1 in 1 move"))),
            &mut || {
                Duration::from_secs_f64(
                    numpy
                        .as_mut()
                        .map_or(0.0, |numpy| printed(numpy).trim().parse().expect("a time")),
                )
            },
        ]);
        match numpy {
            Some(_) => {
                report.speed_up(work, times, Aim::AtLeast(2.0), format!("against NumPy's {peer}"))
            }
            None => report.figure(work, times[0], format!("NumPy is {NOT_MEASURED}")),
        }
    }
}
