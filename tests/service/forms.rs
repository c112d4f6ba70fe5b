//! Random tours, maps, costs and queries, written in random mixes of the forms that people post, give the
//! result of the clean file or exit 2.

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::binary::*;

const CASES: usize = 400;

type Square = [usize; 2];

struct Writer(Xoshiro256PlusPlus);

impl Writer {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(&mut self.0).unwrap().clone()
    }

    /// Rows of cells as a table or a nested list. Labels put row 1 at the top unless `may_fall`.
    fn grid(&mut self, mut rows: Vec<Vec<String>>, may_fall: bool) -> String {
        let has_empty = rows.iter().flatten().any(String::is_empty);
        let [height, width] = [rows.len(), rows[0].len()];
        if !has_empty && self.below(4) == 0 {
            let (before, between, after) = self.pick(&[
                ("[[", "], [", "]]"),
                ("[\n  [", "],\n  [", "]\n]"),
                ("board = {{", "}, {", "}};"),
                ("array([[", "],\n [", "]])"),
            ]);
            return format!(
                "{before}{}{after}\n",
                rows.iter().map(|row| row.join(", ")).collect::<Vec<_>>().join(between)
            );
        }
        let separator = if has_empty {
            self.pick(&[",", ";", "\t"])
        } else {
            self.pick(&[" ", ",", ";", "\t", ", ", " | "])
        };
        let (first, is_falling, sides) =
            (self.below(2), may_fall && self.below(2) == 0, self.pick(&[0, 0, 1, 2]));
        for (line, row) in rows.iter_mut().enumerate() {
            let label = (first + if is_falling { height - 1 - line } else { line }).to_string();
            row.splice(..0, (sides > 0).then(|| label.clone()));
            row.extend((sides > 1).then_some(label));
        }
        let has_letters = (may_fall || sides > 0) && self.below(2) == 0;
        let label = |col: usize| {
            if has_letters {
                char::from(b'a' + col as u8).to_string()
            } else {
                (first + col).to_string()
            }
        };
        let labels: Vec<_> =
            (sides > 0).then(String::new).into_iter().chain((0..width).map(label)).collect();
        match self.below(5) {
            0 => rows.insert(0, labels),
            1 => rows.push(labels),
            _ => {}
        }
        let [before, after] = [(); 2].map(|()| if self.below(6) == 0 { separator } else { "" });
        rows.iter().map(|row| format!("{before}{}{after}\n", row.join(separator))).collect()
    }

    fn among_words(&mut self, text: String, [rows, cols]: Square) -> String {
        let size = [
            format!("{rows} {cols}\n"),
            format!("{rows} x {cols}\n"),
            format!("Board size: {rows}x{cols}\n"),
        ];
        let above = self
            .pick(&[
                "",
                "",
                "",
                "Solution 1:\n",
                "My first try\n\n",
                "# saved 2024-01-05\n",
                &size[0],
                &size[1],
                &size[2],
            ])
            .to_owned();
        let below = self.pick(&["", "", "", "\nElapsed: 12 ms\n", "real\t0m0.003s\n", "Done.\n"]);
        format!("{above}{text}{below}").replace('\n', self.pick(&["\n", "\r\n"]))
    }

    /// A way to write squares that count from 0.
    fn notation(&mut self, first: usize) -> impl Fn(Square) -> String + use<> {
        let form = self.below(6);
        move |[row, col]| {
            let chess = format!("{}{}", char::from(b'a' + col as u8), row + 1);
            let [row, col] = [row + first, col + first];
            [
                chess.clone(),
                format!("N{chess}"),
                chess.to_uppercase(),
                format!("{row},{col}"),
                format!("({row}, {col})"),
                format!("{row} {col}"),
            ][form]
                .clone()
        }
    }

    fn list(&mut self, tour: &[Square]) -> String {
        let first = self.below(2);
        let write = self.notation(first);
        let mut steps: Vec<_> = tour.iter().map(|&square| write(square)).collect();
        match self.below(6) {
            0 => {
                let objects = tour.iter().map(|[row, col]| {
                    format!(r#"{{"row": {}, "col": {}}}"#, row + first, col + first)
                });
                return format!(
                    "[{}]\n",
                    objects.collect::<Vec<_>>().join(self.pick(&[", ", ",\n"]))
                );
            }
            1 => {
                let joint = self.pick(&["-", " -> ", " to "]);
                steps = steps.windows(2).map(|ends| ends.join(joint)).collect();
            }
            _ => {}
        }
        if self.below(3) == 0 {
            let (before, after) = self.pick(&[("", ". "), ("", ") "), ("Move ", ": "), ("", "\t")]);
            let first = self.below(2);
            steps = steps
                .iter()
                .zip(first..)
                .map(|(step, number)| format!("{before}{number}{after}{step}"))
                .collect();
        }
        let separator = self.pick(&[" ", ", ", "; "]);
        steps
            .chunks(self.pick(&[1, 1, 5, 8, 1000]))
            .map(|line| line.join(separator) + "\n")
            .collect()
    }
}

/// So that refusing everything does not pass.
fn assert_mostly_read(refused: usize) {
    assert!(4 * refused < CASES, "{refused} of {CASES} were refused");
}

#[tokio::test]
async fn a_tour_in_any_form_gets_its_own_verdict_or_none() {
    let mut writer = Writer::new(1);
    let is_move = |a: Square, b: Square| a[0].abs_diff(b[0]) * a[1].abs_diff(b[1]) == 2;
    let mut tours = Vec::new();
    for (sides @ [rows, cols], flags) in [
        ([3, 4], ""),
        ([7, 3], ""),
        ([4, 5], ""),
        ([5, 5], "--from 2,2"),
        ([5, 6], "--closed"),
        ([8, 8], "--from 7,7"),
        ([10, 11], "--closed"),
    ] {
        let json = knight(&format!("tour {rows}x{cols} {flags} --zero-based --json")).await.out;
        let squares = serde_json::from_str::<serde_json::Value>(&json).unwrap()["squares"].take();
        tours.push((sides, serde_json::from_value::<Vec<Square>>(squares).unwrap()));
    }
    let mut refused = 0;
    for _ in 0..CASES {
        let (sides @ [rows, cols], mut tour) = writer.pick(&tours);
        let [flips_rows, flips_cols] = [(); 2].map(|()| writer.below(2) == 0);
        for [row, col] in &mut tour {
            (*row, *col) = (
                if flips_rows { rows - 1 - *row } else { *row },
                if flips_cols { cols - 1 - *col } else { *col },
            );
        }
        let [one, other] = [(); 2].map(|()| writer.below(tour.len()));
        match writer.below(6) {
            0 => tour.swap(one, other),
            1 => tour.truncate(tour.len() - 1 - one / 4),
            2 => tour.reverse(),
            _ => {}
        }
        let is_tour =
            tour.len() == rows * cols && tour.windows(2).all(|ends| is_move(ends[0], ends[1]));
        let expected = match is_tour {
            true if is_move(tour[0], tour[tour.len() - 1]) => "valid closed",
            true => "valid open",
            false => "invalid",
        };
        let is_grid = writer.below(2) == 0;
        let body = if is_grid {
            let mut cells = vec![vec![writer.pick(&["-1", ".", ""]).to_owned(); cols]; rows];
            tour.iter()
                .zip(writer.below(2)..)
                .for_each(|([row, col], number)| cells[*row][*col] = number.to_string());
            writer.grid(cells, true)
        } else {
            writer.list(&tour)
        };
        let text = writer.among_words(body, sides);
        let board = if writer.below(if is_grid { 2 } else { 10 }) > 0 {
            format!("--board {rows}x{cols}")
        } else {
            String::new()
        };
        let run = knight_with_input(&format!("verify - {board}"), &text).await;
        refused += usize::from(run.status == 2);
        assert!(
            run.status == 2 || run.out.starts_with(expected),
            "not {expected}: {board}\n{text}\n{run:?}"
        );
    }
    assert_mostly_read(refused);
}

#[tokio::test]
async fn a_map_in_any_form_has_its_own_squares_or_is_refused() {
    let mut writer = Writer::new(2);
    let mut refused = 0;
    for _ in 0..CASES {
        // With a side of 2, the labels 0 and 1 would make a clean map of their own.
        let sides @ [rows, cols] = [(); 2].map(|()| writer.pick(&[3, 4, 5, 8, 10, 11]));
        let mut map = vec![vec![0; cols]; rows];
        map.iter_mut().flatten().for_each(|square| *square = usize::from(writer.below(4) == 0));
        let [row, col] = [writer.below(rows), writer.below(cols)];
        map[row][col] = 2;
        let spelled = |marks: [&str; 3]| -> Vec<Vec<String>> {
            map.iter().map(|row| row.iter().map(|&square| marks[square].into()).collect()).collect()
        };
        let runs =
            |cells: Vec<Vec<String>>| cells.iter().map(|row| row.concat()).collect::<Vec<_>>();
        let line = format!("field {},{} --grid --map -", row + 1, col + 1);
        let clean = knight_with_input(&line, runs(spelled([".", "#", "S"])).join("\n")).await;
        assert_eq!(clean.status, 0);

        let (marks, legend) = writer.pick(&[
            ([".", "#", "S"], ""),
            ([".", "*", "K"], ""),
            (["0", "1", "0"], ""),
            (["", "#", "S"], ""),
            (["", "1", "S"], ""),
            (["o", "W", "A"], "--legend o=free,W=blocked,A=start"),
            (["1", "0", "1"], "--legend 1=free,0=blocked"),
        ]);
        let body = match writer.below(if marks[0].is_empty() { 1 } else { 5 }) {
            3 => runs(spelled(marks)).join("\n") + "\n",
            4 => format!("{:?}\n", runs(spelled(marks))),
            _ => writer.grid(spelled(marks), false),
        };
        let text = writer.among_words(body, sides);
        let run = knight_with_input(&format!("{line} {legend}"), &text).await;
        refused += usize::from(run.status == 2);
        assert!(
            run.status == 2 || run.out == clean.out,
            "{line} {legend}\n{text}\n{}\n{run:?}",
            clean.out
        );
    }
    assert_mostly_read(refused);
}

#[tokio::test]
async fn costs_in_any_form_are_the_same_costs_or_are_refused() {
    let mut writer = Writer::new(4);
    let mut refused = 0;
    for _ in 0..CASES {
        let sides @ [rows, cols] = [(); 2].map(|()| writer.pick(&[3, 4, 5, 8, 10, 11]));
        let most = writer.pick(&[3, 10, 256]);
        // The start is free, and 0 stands for a wall.
        let mut costs: Vec<Vec<_>> =
            (0..rows).map(|_| (0..cols).map(|_| writer.below(most)).collect()).collect();
        costs[0][0] = 1;
        let spelled = |wall: &str, tail: &str| -> Vec<Vec<String>> {
            let cell =
                |&cost: &usize| if cost == 0 { wall.into() } else { format!("{cost}{tail}") };
            costs.iter().map(|row| row.iter().map(cell).collect()).collect()
        };
        let line = "1,1 --grid --costs -";
        let plain: String = spelled("#", "").iter().map(|row| row.join(" ") + "\n").collect();
        let clean = knight_with_input(&format!("reach {rows}x{cols} {line}"), plain).await;
        assert_eq!(clean.status, 0);

        let (wall, legend) = writer.pick(&[
            ("#", ""),
            ("-1", ""),
            ("inf", ""),
            ("0", "0=blocked"),
            ("999", "999=blocked"),
        ]);
        let cells = spelled(wall, writer.pick(&["", "", ".0"]));
        let body = writer.grid(cells, false);
        let text = writer.among_words(body, sides);
        let board = if writer.below(3) > 0 { format!("{rows}x{cols}") } else { String::new() };
        let run =
            knight_with_input(&format!("reach {board} {line} --legend={legend}"), &text).await;
        refused += usize::from(run.status == 2);
        assert!(
            run.status == 2 || run.out == clean.out,
            "{board} {legend}\n{text}\n{}\n{run:?}",
            clean.out
        );
    }
    assert_mostly_read(refused);
}

#[tokio::test]
async fn queries_in_any_form_get_their_own_answers_or_errors() {
    let mut writer = Writer::new(3);
    let mut refused = 0;
    for _ in 0..CASES {
        let [rows, cols] = [(); 2].map(|()| 3 + writer.below(10));
        let pairs: Vec<[Square; 2]> = (0..=writer.below(5))
            .map(|_| [(); 2].map(|()| [writer.below(rows), writer.below(cols)]))
            .collect();
        let board = format!("{rows}x{cols}");
        let clean: String =
            pairs.iter().map(|[[a, b], [c, d]]| format!("{a} {b} {c} {d}\n")).collect();
        let clean =
            knight_with_input(&format!("batch - --board {board} --zero-based"), clean).await;
        assert_eq!((clean.status, clean.out.lines().count()), (0, pairs.len()));

        let write = writer.notation(1);
        let has_board = writer.below(2) == 0;
        let [start, target] = writer.pick(&[
            ["start", "target"],
            ["from", "to"],
            ["Source", "Destination"],
            ["start", "end"],
        ]);
        let mut records: Vec<Vec<(String, String)>> = Vec::new();
        let is_split = writer.below(3) == 0;
        for ends in &pairs {
            let mut record = Vec::from_iter(has_board.then(|| ("board".into(), board.clone())));
            for (name, &square @ [row, col]) in [start, target].into_iter().zip(ends) {
                match is_split {
                    true => record.extend(
                        [("col", col), ("row", row)]
                            .map(|(axis, at)| (format!("{name}_{axis}"), (at + 1).to_string())),
                    ),
                    false => record.push((name.into(), write(square))),
                }
            }
            records.push(record);
        }
        let objects: Vec<serde_json::Value> =
            records.iter().map(|record| record.iter().cloned().collect()).collect();
        let separator = writer.pick(&[",", ";", "\t"]);
        let table_row = |cells: Vec<&String>| {
            cells.iter().map(|cell| format!("{cell:?}")).collect::<Vec<_>>().join(separator) + "\n"
        };
        let body = match writer.below(7) {
            0 => serde_json::to_string(&objects).unwrap(),
            1 => serde_json::to_string_pretty(&objects).unwrap(),
            2 => objects.iter().map(|object| format!("{object}\n")).collect(),
            3 => objects.iter().map(|object| format!("{object:#}\n")).collect(),
            4 => {
                let rows = records
                    .iter()
                    .map(|record| table_row(record.iter().map(|(_, value)| value).collect()));
                table_row(records[0].iter().map(|(name, _)| name).collect())
                    + &rows.collect::<String>()
            }
            _ => {
                let own = if has_board {
                    writer.pick(&[
                        format!("{board} "),
                        format!("{rows} {cols} "),
                        format!("{board}\n"),
                    ])
                } else {
                    String::new()
                };
                let joint = writer.pick(&[" ", " ", "-", " to ", " -> ", "\t"]);
                let line = |ends: &[Square; 2]| format!("{own}{}", ends.map(&write).join(joint));
                let mut lines: Vec<_> = pairs.iter().map(line).collect();
                let (before, after) = writer.pick(&[
                    ("", ""),
                    ("", ""),
                    ("", ""),
                    ("", ""),
                    ("", " the long way round"),
                    ("first of all try ", ""),
                ]);
                lines[0] = format!("{before}{}{after}", lines[0]);
                let count =
                    if writer.below(3) == 0 { format!("{}\n", pairs.len()) } else { String::new() };
                count + &lines.join("\n")
            }
        };
        let text = format!(
            "{}{body}",
            writer.pick(&["", "", "My queries\n\n", "# round 2\n", "Exported 2024-01-05 12:30\n"])
        );
        let flags = if has_board { String::new() } else { format!("--board {board}") };
        let run = knight_with_input(&format!("batch - {flags}"), &text).await;
        refused += usize::from(run.status == 2);
        let is_in_step = run
            .out
            .lines()
            .zip(clean.out.lines())
            .all(|(answer, right)| answer == right || answer == "error");
        assert!(
            run.status == 0 && run.out == clean.out || run.status == 2 && is_in_step,
            "{flags}\n{text}\n{}\n{run:?}",
            clean.out
        );
    }
    assert_mostly_read(refused);
}
