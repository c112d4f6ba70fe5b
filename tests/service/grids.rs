//! The rules for titles, cells, labels and the legend, and grids that are pictures or arrays.

use image::{ColorType, ImageEncoder, codecs::png::PngEncoder};

use crate::{binary::*, files::assert_reads, posted::assert_each};

const MAP: &str = "...#.\n.#...\n...#.\n..#..\n";
const FIELD: &str = "field 1,1 --grid --map -";
const COSTS: &str = "4 1 6 2\n5 3 9 7\n8 2 # 1\n";
const REACH: &str = "reach 1,1 --grid --costs -";

async fn clean(line: &str, text: &str) -> String {
    let run = knight_with_input(line, text).await;
    assert_eq!((run.status, run.err.as_str()), (0, ""));
    run.out.trim_end().into()
}

/// The map with these marks for its free and blocked squares.
fn marked([free, blocked]: [&str; 2], separator: &str) -> String {
    let row = |row: &str| {
        row.chars().map(|mark| if mark == '#' { blocked } else { free }).collect::<Vec<_>>()
    };
    MAP.lines().map(|line| row(line).join(separator) + "\n").collect()
}

fn each_line(text: &str, write: impl Fn(usize, &str) -> String) -> String {
    text.lines().enumerate().map(|(at, line)| write(at, line) + "\n").collect()
}

#[tokio::test]
async fn a_cell_is_one_square_whatever_it_has_in_it() {
    let expected = clean(FIELD, MAP).await;
    let listed =
        |marks| format!("[{}]", each_line(&marked(marks, ", "), |_, row| format!("[{row}],")));
    for (text, legend) in [
        (marked(["0", "100"], ","), "100=blocked"),
        (marked(["0.0", "1.0e+02"], " "), "100=blocked"),
        (listed(["0", "10"]), "10=blocked"),
        (listed(["false", "true"]), ""),
        (listed(["True", "False"]), "true=free,false=blocked"),
        (listed(["0", "1"]).replace(", ", " ").replace("0 1", "0\n   1"), ""),
        (
            each_line(&marked(["0", "1"], ","), |_, row| {
                let members: Vec<_> =
                    row.split(',').zip(0..).map(|(cell, at)| format!("\"{at}\": {cell}")).collect();
                format!("{{{}}}", members.join(", "))
            }),
            "",
        ),
        (marked(["FALSE", "TRUE"], "\t"), ""),
        (marked(["0,0", "1,0"], ";"), ""),
        (
            each_line(&marked(["'Floor'", "'Wall'"], ", "), |_, row| format!("[{row}]")),
            "floor=free,wall=blocked",
        ),
        (marked(["-1", "27"], ",").replacen("27", "0", 1), "-1=free,other=blocked"),
        (marked([":", "|"], ""), ":=free,|=blocked"),
        (marked(["[", "{"], ""), "[=free,{=blocked"),
        (
            format!(
                "+-----+\n{}+-----+\n",
                each_line(&marked([" ", "#"], ""), |_, row| format!("|{row}|"))
            ),
            "space=free",
        ),
        (
            each_line(&marked([" ", "X"], " | "), |at, row| {
                format!("{} | {row} |\n  +---+---+", at + 1)
            }),
            "empty=free",
        ),
        (format!("height 4\nwidth 5\nmap\n{}", marked([".", "T"], "")), ""),
    ] {
        assert_reads(&format!("{FIELD} --legend={legend}"), &text, &expected).await;
    }
    let blocked_spaces = format!("{FIELD} --legend space=blocked");
    assert_each(&[
        (FIELD, &marked(["0", "100"], ","), 2, "line 1: can't read \"100\""),
        (FIELD, &listed(["0", "10"]), 2, "--legend 10=blocked"),
        (FIELD, "0,0,0\n100\n0,0,0\n", 2, "line 2: can't read \"100\""),
        (FIELD, ".....\n--+--\n.....\n", 2, "line 2: can't read '-'"),
        (FIELD, "|.....|\n|--+--|\n|.....|\n", 2, "line 2"),
        (FIELD, ". . .\n- + -\n. . .\n", 2, "line 2"),
        (FIELD, ".,.,.\n,,\n.,.,.\n", 2, "line 2: a cell is empty"),
        (FIELD, ".   . .\n. .   .\n", 2, "space=free"),
        (&blocked_spaces, &marked([".", " "], " "), 2, "every second column is a space"),
        (FIELD, r#"{"height": 1, "layers": [{"data": [0, 1]}], "tilewidth": 8}"#, 2, "Tiled"),
        (FIELD, "<map tilewidth=\"8\">\n0,0,\n0,1\n</map>\n", 2, "export one layer of it as CSV"),
        (FIELD, r#"{"map": ["..."], "grid": ["..."]}"#, 2, "two lists"),
    ])
    .await;
}

#[tokio::test]
async fn a_title_is_the_same_above_every_kind_of_file() {
    let files = [
        (FIELD, MAP),
        (REACH, COSTS),
        ("verify -", "1 4 7 10\n12 9 2 5\n3 6 11 8\n"),
        ("verify - --board 3 --reachable-only", "a1 c2 a3 b1\nc3 a2 c1 b3\n"),
        ("batch - --board 8", "a1 h8\n1 1 2 3\n"),
    ];
    for (line, text) in files {
        let expected = clean(line, text).await;
        for title in [
            "Run at 12:00:56 on 2 cores",
            "Run at 12:34:56 on 2 cores",
            "2024-01-05 12:30",
            "Level 2",
            "Rhythm",
            "Уровень 3",
        ] {
            assert_reads(line, &format!("{title}\n{text}"), &expected).await;
            let inside =
                knight_with_input(line, text.replacen('\n', &format!("\n{title}\n"), 1)).await;
            assert!(
                inside.status == 2 && inside.err.contains("line 2"),
                "{line}, {title}: {inside:?}"
            );
        }
        let dated = knight_with_input(line, format!("2024-01-05 {text}")).await;
        assert!(dated.status == 2 && dated.err.contains("line 1"), "{line}: {dated:?}");
    }
    let time = "real\t0m0.003s\nuser\t0m0.001s\n";
    for (line, text) in [(FIELD, marked(["0", "1"], " ")), (REACH, COSTS.into())] {
        let expected = clean(line, &text).await;
        assert_reads(line, &format!("# 0 = free, 1 = wall\n{text}{time}"), &expected).await;
    }
    let others = format!("{FIELD} --legend 0=free,other=blocked");
    let numbers = marked(["0", "5"], ",");
    for text in [
        format!("V1,V2,V3,V4,V5\n{numbers}"),
        format!("Level 1\n{numbers}Saved by my own editor\n"),
    ] {
        assert_reads(&others, &text, &clean(FIELD, MAP).await).await;
    }
    for row in [". bN bK .", "wR wN wB wQ", "wall door . .", "start 1 1 goal"] {
        assert_each(&[(FIELD, &format!("{row}\n. . . .\n. . . .\n"), 2, "line 1")]).await;
    }
    let walled = clean("field 2,1 --grid --map -", "####\n....\n....\n").await;
    for text in [
        "W,W,W,W,\n.,.,.,.,\n.,.,.,.,\n",
        "W ~ W W\n. . . .\n. . . .\n",
        "车 马 象 士\n. . . .\n. . . .\n",
        "1 rnbq\n2 ....\n3 ....\n",
    ] {
        assert_reads("field 2,1 --grid --map - --legend .=free,other=blocked", text, &walled).await;
    }
    assert_each(&[(FIELD, "......\n......\n..WWW\n", 2, "line 3")]).await;
    for first in
        ["from 1,1 to 4", "2024-01-05 a1 h8", "12:30:00 1 1 8 8", "TBD h8", "1,1,foo,bar", "?,?"]
    {
        let run = knight_with_input("batch - --board 8", format!("{first}\ne2 e4\n")).await;
        assert_eq!((run.status, run.out.as_str()), (2, "error\n2\n"), "{first}");
    }
}

#[tokio::test]
async fn numbers_that_may_be_labels_need_a_size_or_the_flag() {
    let expected = clean(REACH, COSTS).await;
    let indexed = each_line(COSTS, |at, row| format!("{} {row}", at + 1));
    for (text, labels) in [
        (indexed.clone(), "rows"),
        (each_line(COSTS, |at, row| format!("{at} {row} {at}")), "rows"),
        (format!("0 1 2 3\n{COSTS}"), "columns"),
        (format!("{COSTS}1 2 3 4\n"), "columns"),
        (format!("0 1 2 3 4\n{indexed}"), "both"),
    ] {
        assert_each(&[(
            REACH,
            &text,
            2,
            &format!("--labels {labels} if so, or else --labels none"),
        )])
        .await;
        assert_reads(&format!("{REACH} --labels {labels}"), &text, &expected).await;
        assert_reads("reach 3x4 1,1 --grid --costs -", &text, &expected).await;
        assert_reads(REACH, &format!("Board: 3 x 4\n{text}"), &expected).await;
    }
    assert_reads(REACH, &format!("  a b c d\n{indexed}"), &expected).await;
    assert_reads(
        "route 1,2 3,1 --plain --costs - --labels none",
        &indexed,
        "1,2 to 3,1 costs 3 in 1 move: 3,1",
    )
    .await;
    assert_each(&[
        (&format!("{REACH} --labels rows"), COSTS, 2, "found no such --labels"),
        (FIELD, "0,0,1\n1,0,0\n2,0,0\n", 2, "--labels rows"),
        (REACH, "3 2\n1 1\n1 1\n1 1\n", 2, "line 1: this may be the size"),
        ("moves 8 a1 h8 --labels none", "", 2, "give --map"),
    ])
    .await;
}

#[tokio::test]
async fn maps_and_costs_share_one_legend() {
    let expected = clean(REACH, COSTS).await;
    for (wall, legend) in [
        ("inf", ""),
        ("Infinity", ""),
        ("-1", ""),
        ("0", "0=blocked"),
        ("1e3", "1000=blocked"),
        ("255", "255=blocked"),
        ("nan", "NaN=blocked"),
        ("W", "other=blocked"),
    ] {
        assert_reads(&format!("{REACH} --legend={legend}"), &COSTS.replace('#', wall), &expected)
            .await;
    }
    let folder = tempfile::tempdir().unwrap();
    let route = "route 1,1 2,3 --plain --costs -";
    let [signs, digits] = [("signs", "..#\n...\n"), ("digits", "0,0,9\n0,0,0\n")]
        .map(|(name, map)| file(&folder, name, map));
    assert_each(&[
        (route, "1 1 1\n1 1 0\n", 2, "(2, 3) has a 0 in the costs; give --legend 0=blocked"),
        (&format!("{route} --legend 0=free"), "1 1 1\n1 1 0\n", 0, "costs 0 in"),
        (&format!("{route} --map {signs}"), "1 1 0\n1 1 5\n", 0, "costs 5 in"),
        (&format!("{route} --map {digits} --legend 9=blocked"), "1 1 1\n1 1 5\n", 0, "costs 5 in"),
        (
            &format!("{route} --map {digits} --legend 9=blocked"),
            "1 1 1\n1 1 9\n",
            2,
            "the map alone",
        ),
        (route, "1 1 1\n1 1 1000\n", 2, "--legend 1000=blocked"),
    ])
    .await;
}

fn png(sides: [u32; 2], colour: ColorType, pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    PngEncoder::new(&mut file).write_image(pixels, sides[1], sides[0], colour.into()).unwrap();
    file
}

fn npy(kind: &str, is_by_column: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_by_column { "True" } else { "False" };
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[tokio::test]
async fn pictures_and_arrays_are_maps_and_costs() {
    let squares = |free: &[u8], blocked: &[u8]| -> Vec<u8> {
        MAP.replace('\n', "")
            .chars()
            .flat_map(|mark| if mark == '#' { blocked } else { free })
            .copied()
            .collect()
    };
    let by_column: Vec<_> = (0..20)
        .flat_map(|at| i32::from(squares(&[0], &[1])[at % 4 * 5 + at / 4]).to_be_bytes())
        .collect();
    let maps = [
        (png([4, 5], ColorType::L8, &squares(&[128], &[127])), ""),
        (
            png(
                [4, 5],
                ColorType::L16,
                &squares(&0xff00_u16.to_ne_bytes(), &0xff_u16.to_ne_bytes()),
            ),
            "",
        ),
        (png([4, 5], ColorType::Rgb8, &squares(&[0, 255, 0], &[255, 0, 255])), ""),
        (png([4, 5], ColorType::Rgba8, &squares(&[0, 0, 0, 0], &[0, 0, 0, 255])), ""),
        (png([4, 5], ColorType::L8, &squares(&[0], &[255])), "dark=free,light=blocked"),
        ([b"P5\n# a floor\n5 4\n255\n", &squares(&[254], &[205])[..]].concat(), "205=blocked"),
        (format!("P2 5 4 1\n{}", marked(["1", "0"], " ")).into(), ""),
        (format!("P1\n5 4\n{}", marked(["0", "1"], " ")).into(), ""),
        (format!("P1\n5 4\n{}", marked(["1", "0"], " ")).into(), "1=free,0=blocked"),
        (npy("|b1", false, "(4, 5)", &squares(&[0], &[1])), ""),
        (npy(">i4", true, "(4, 5)", &by_column), ""),
        (npy("<f8", false, "(4, 5)", &squares(&[0; 8], &100_f64.to_le_bytes())), "100=blocked"),
    ];
    let numbers = |wall: f32| [4., 1., 6., 2., 5., 3., 9., 7., 8., 2., wall, 1.];
    let costs = [
        (png([3, 4], ColorType::L8, &numbers(0.).map(|cost| cost as u8)), "0=blocked"),
        (format!("P2\n4 3\n10\n{}", COSTS.replace('#', "10")).into(), "10=blocked"),
        (
            npy(
                "<f4",
                false,
                "(3, 4)",
                numbers(f32::INFINITY).map(f32::to_le_bytes).as_flattened(),
            ),
            "",
        ),
    ];
    for (line, text, files) in [(FIELD, MAP, &maps[..]), (REACH, COSTS, &costs)] {
        let expected = clean(line, text).await;
        for (bytes, legend) in files {
            let run = knight_with_input(&format!("{line} --legend={legend}"), bytes).await;
            assert_eq!(
                run.out.trim_end(),
                expected,
                "{:?}: {run:?}",
                String::from_utf8_lossy(bytes)
            );
        }
    }
    for (line, bytes, status, words) in [
        (FIELD, png([1, 2], ColorType::L8, &[0, 1]), 2, "every square of the map is blocked"),
        (FIELD, maps[0].0[..50].into(), 2, "can't read the file"),
        (FIELD, b"P5 20000 20000 255\n".into(), 3, "the limit is 100 million squares"),
        (FIELD, b"P6 10000 10000 65535\n".into(), 3, "the limit is 400 MB"),
        (FIELD, npy("|u1", false, "(4294967296, 4294967296)", &[]), 3, "the limit is 100 million"),
        (FIELD, npy("|u1", false, "(2, 2)", &[0, 0, 0, 7]), 2, "row 2, column 2: can't read '7'"),
        (FIELD, npy("|u1", false, "(2, 2)", &[0, 0, 0]), 2, "can't read the file"),
        (FIELD, npy("|u1", false, "(1, 1, 1)", &[0]), 2, "3 dimensions"),
        (FIELD, npy("<U1", false, "(1, 1)", &[0; 4]), 2, "needs numbers"),
        (FIELD, npy("|u1", false, &"(".repeat(200), &[]), 2, "no plain array"),
        (REACH, png([1, 1], ColorType::Rgb8, &[1, 2, 3]), 2, "8-bit greys"),
        ("reach 5 1,1 --costs -", costs[2].0.clone(), 2, "the grid is 3x4"),
    ] {
        let run = knight_with_input(line, &bytes).await;
        assert!(run.status == status && run.err.contains(words), "{words}: {run:?}");
    }
}
