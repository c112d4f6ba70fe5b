//! Tours, maps and queries in the forms that people post, and files that never end.

use tokio::io::AsyncWriteExt;

use crate::{binary::*, files::assert_reads, harness::*};

const GRID: &str = "1 4 7 10\n12 9 2 5\n3 6 11 8\n";
const CHESS: &str = "a1 c2 a3 b1 d2 b3 c1 a2 c3 d1 b2 d3";
const PAIRS: [[i64; 2]; 12] = [
    [1, 1],
    [2, 3],
    [3, 1],
    [1, 2],
    [2, 4],
    [3, 2],
    [1, 3],
    [2, 1],
    [3, 3],
    [1, 4],
    [2, 2],
    [3, 4],
];

fn each_step(write: impl Fn(usize, i64, i64) -> String) -> String {
    PAIRS.iter().zip(1..).map(|(&[row, col], step)| write(step, row, col)).collect()
}

pub(crate) async fn assert_each(cases: &[(&str, &str, i32, &str)]) {
    for &(line, text, status, words) in cases {
        let run = knight_with_input(line, text).await;
        let said = if status < 2 { &run.out } else { &run.err };
        assert!(run.status == status && said.contains(words), "{line} < {text:?}: {run:?}");
    }
}

#[tokio::test]
async fn a_grid_is_read_inside_any_frame() {
    for grid in [
        "[[1, 4, 7, 10], [12, 9, 2, 5], [3, 6, 11, 8]]",
        "int board[3][4] = {{1,4,7,10},{12,9,2,5},{3,6,11,8}};",
        "array([[ 1.,  4.,  7.,\n  10.],\n [12.,  9.,  2.,  5.],\n [ 3.,  6., 11.,  8.]], dtype=float32)\n",
        "{\n \"grid\": [\n  [1, 4, 7, 10],\n  [12, 9, 2, 5],\n  [3, 6, 11, 8]\n ]\n}\n",
        "3 | 1 4 7 10 |\n2 | 12 9 2 5 |\n1 | 3 6 11 8 |\n  1 2 3 4\n",
        "  a b c d\n3 1 4 7 10 3\n2 12 9 2 5 2\n1 3 6 11 8 1\n  a b c d\n",
        ",0,1,2,3\n0,1,4,7,10\n1,12,9,2,5\n2,3,6,11,8\n",
        "Row 1: 1 4 7 10\nRow 2: 12 9 2 5\nRow 3: 3 6 11 8\n",
        "| | A | B | C | D |\n|---|---|---|---|---|\n| 1 | 1 | 4 | 7 | 10 |\n| 2 | 12 | 9 | 2 | 5 |\n| 3 | 3 | 6 | 11 | 8 |\n",
        "\t1\t4\t7\t10\n\t12\t9\t2\t5\n\t3\t6\t11\t8\n",
        &format!("3 4\nSolution found:\n{GRID}\nElapsed: 12 ms\n0.003\n"),
    ] {
        assert_reads("verify -", grid, "valid open tour").await;
        assert_reads("verify - --board 3x4", grid, "valid open tour").await;
    }
    assert_reads("verify - --board 3x4", &GRID.replace('\n', " "), "valid open tour").await;
}

#[tokio::test]
async fn a_list_is_read_with_steps_moves_and_words() {
    let squares: Vec<_> = CHESS.split(' ').collect();
    let moves =
        |joint: &str| squares.windows(2).map(|ends| ends.join(joint) + "\n").collect::<String>();
    let objects =
        each_step(|step, row, col| format!(r#",{{"col": {col}, "row": {row}, "step": {step}}}"#));
    for list in [
        format!("N{}", CHESS.replace(' ', " N")),
        moves("-"),
        moves(""),
        moves(" to "),
        squares.iter().zip(1..).map(|(square, step)| format!("{step}.N{square} ")).collect(),
        format!("Tour: {CHESS}\nFound in 3 ms\n"),
        format!("The tour is {CHESS}"),
        format!(",0,1\n{}", each_step(|step, row, col| format!("{},{row},{col}\n", step - 1))),
        format!("0,1\n{}", each_step(|_, row, col| format!("{},{}\n", row - 1, col - 1))),
        squares
            .windows(2)
            .map(|ends| format!("{{\"end\": {:?}, \"start\": {:?}}}\n", ends[1], ends[0]))
            .collect(),
        format!("{squares:?}"),
        format!("3 4\n{}", each_step(|_, row, col| format!("{row} {col}\n"))),
        format!("[{}]", each_step(|_, row, col| format!("({}, {}), ", row - 1, col - 1))),
        each_step(|step, row, col| format!("Move {step}: ({row}, {col})\n")),
        each_step(|step, row, col| format!("{step} {row} {col}\n")),
        format!("col,row\n{}", each_step(|_, row, col| format!("{col},{row}\n"))),
        format!("[{}]", &objects[1..]),
        format!("{{\n\"path\": [\n{}\n]}}\n", objects[1..].replace(',', ",\n")),
    ] {
        assert_reads("verify - --board 3x4", &list, "valid open tour").await;
    }
    assert_reads("verify -", &format!("Board: 3 x 4\n{CHESS}\n"), "valid open tour").await;
}

#[tokio::test]
async fn no_verdict_rests_on_a_guess() {
    let ring = "1 4 7\n6 -1 2\n3 8 5\n";
    let from_zero = each_step(|_, row, col| format!("{} {}\n", row - 1, col - 1));
    assert_each(&[
        ("verify -", ring, 2, "--legend -1=blocked"),
        ("verify - --legend -1=blocked", ring, 0, "valid closed"),
        ("verify - --legend -1=unvisited", ring, 1, "misses 1 square"),
        ("verify - --blocked 2,2", ring, 0, "valid closed"),
        ("verify - --reachable-only", ring, 0, "valid closed"),
        ("verify - --blocked 2,2", &ring.replace('8', "-1"), 1, "misses 1 square"),
        ("verify -", &ring.replace("1 4", "4 1"), 1, "is not a move"),
        ("verify -", &GRID.replace('\n', " "), 2, "--board"),
        ("verify -", "0 6 8 1\n7 9 2 4\n10 3 5 11\n", 2, "numbers of its squares"),
        ("verify -", &format!("{GRID}\n{GRID}"), 2, "one tour"),
        ("verify -", "- [1, 4, 7, 10]\n- [12, 9, 2, 5]\n- [3, 6, 11, 8]\n", 2, "--board"),
        ("verify -", &format!("--  -  --  --\n{GRID}"), 0, "valid open"),
        (
            "verify - --board 3x4",
            &each_step(|step, row, col| format!("Move {step}: {}\n", 4 * row + col - 5)),
            2,
            "left over",
        ),
        (
            "verify - --board 3x4",
            "Knight tour starting in corner\na1 c2 a3 b1 d2\nb3 c1 a2 c3 d1\nb2 d3",
            0,
            "valid open",
        ),
        (
            "verify -",
            r#"{"holes": [[2, 2]], "grid": [[1, 4, 7], [6, 0, 2], [3, 8, 5]]}"#,
            0,
            "valid closed",
        ),
        (
            "verify -",
            r#"{"width": 5, "height": 5, "grid": [[1, 4, 7], [6, 0, 2], [3, 8, 5]]}"#,
            2,
            "5x5",
        ),
        ("verify - --board 3x4", "c2-a1\na3-c2\nb1-a3\n", 1, "square 3"),
        ("verify - --board 4x3", CHESS, 2, "--board 3x4"),
        ("verify - --board 3x4 --blocked 1,1", &from_zero, 2, "--zero-based"),
        ("verify - --board 3x4", &format!("Start: {}", CHESS.replace(' ', "\n")), 2, "line 1"),
        ("verify - --board 3x4", "1. a1\n2. c2\n4. a3\n", 2, "line 3: step 4"),
        ("verify - --board 3x4", "a1-c2\nc2-a3\na3-b1\nd2-b3\n", 1, "move 4 starts on d2"),
        ("verify - --board 3x4", "[[1, 1], [2, 3], [3,", 2, "not closed"),
    ])
    .await;
}

#[tokio::test]
async fn a_tour_may_be_the_numbers_of_its_squares() {
    for (first, on_a_line) in [(0, 12), (1, 6), (0, 5), (1, 4), (0, 1)] {
        let numbers = each_step(|step, row, col| {
            format!(
                "{}{}",
                4 * (row - 1) + col - 1 + first,
                if step % on_a_line == 0 { ",\n" } else { ", " }
            )
        });
        assert_reads("verify - --board 3x4", &format!("My tour\n{numbers}"), "valid open tour")
            .await;
        for board in ["", "--board 5x5"] {
            assert_each(&[(&format!("verify - {board}"), &numbers, 2, "")]).await;
        }
    }
    assert_each(&[("verify -", "1 2 3\n4 5 6\n7 8 9\n", 1, "is not a move")]).await;
}

#[tokio::test]
async fn a_query_with_a_map_of_its_own_is_not_answered_without_it() {
    let query = |more: &str| format!(r#"{{"start": "a1", "target": "c2", {more}}}"#);
    let line = "batch - --board 2x3";
    assert_each(&[
        (line, &query(r#""matrix": [[0, 0, 0], [0, 0, 1]]"#), 2, "own matrix"),
        (line, &query(r#""level": ["...", "..#"]"#), 2, "own level"),
        (line, "start,target,map\na1,c2,.../..#\n", 2, "own map"),
        (
            line,
            &format!(r#"{{"grid": [[0, 0, 0], [0, 0, 1]], "queries": [{}]}}"#, query(r#""id": 1"#)),
            2,
            "own grid",
        ),
        (line, r#"{"queries": [["a1", "c2"]], "maze": ["...", "..#"]}"#, 2, "put \"maze\" before"),
        (line, &query(r#""path": [[1, 1], [2, 3]], "map": null"#), 0, "1"),
    ])
    .await;
}

#[tokio::test]
async fn a_map_is_read_as_a_list_a_sheet_or_by_its_legend() {
    let path = "3\n1,1 3,2 1,3 3,4";
    for map in [
        r#"["S...", "..#.", "...T"]"#,
        "[\n  \"S...\",\n  \"..#.\",\n  \"...T\"\n]\n",
        "maze = [['S','.','.','.'], ['.','.','#','.'], ['.','.','.','T']]",
        r#"{"map": ["S...", "..#.", "...T"]}"#,
        "S,,,\n,,#,\n,,,T\n",
        ",1,2,3,4\n1,S,,,\n2,,,x,\n3,,,,T\n",
        "+----+\n|S...|\n|..#.|\n|...T|\n+----+\nDrawn by hand\n",
        "  1 2 3 4\n1 S 0 0 0\n2 0 0 1 0\n3 0 0 0 T\n",
    ] {
        assert_reads("path --map - --plain", map, path).await;
    }
    for (legend, map) in [
        ("A=start,B=target,_=free,W=blocked", "A___\n__W_\n___B\n"),
        ("'1=free 0=blocked'", "S111\n1101\n111T\n"),
        ("space=free", "S   \n  # \n   T\n"),
        ("wall=blocked", "S,,,\n,,wall,\n,,,T\n"),
        ("empty=margin", ",,,,\n,S,,,\n,,,#,\n,,,,T\n"),
    ] {
        assert_reads(&format!("path --map - --plain --legend {legend}"), map, path).await;
    }
    assert_reads("moves --map - 1,1 10,10", &format!("10 10\n{}", "0000000000\n".repeat(10)), "6")
        .await;
    assert_reads("moves --map - 1,1 2,3", "[[0, 0, 0], [0, 0, 0]]", "1").await;
    assert_reads("moves --map - --to 2,3", "S..\n..T\n", "1").await;
    assert_reads("moves --map - 1,1 2,3", "2 #..\n1 ...\n", "1").await;
    assert_each(&[
        ("moves --map -", ",S,,\n,,,T\n", 2, "--legend empty=free"),
        ("moves --map - --legend empty=free", ",S,,\n,,,T\n", 0, "1"),
        ("moves --map -", "S,,0\n0,0,T\n", 2, "line 1: a cell is empty"),
        ("moves --map -", "#S  #\n#  T#\n", 2, "space=free"),
        ("moves --map -", "S../..T\n", 2, "line 1: can't read '/'"),
        ("moves --map -", "WWW\nS..\n..T\n", 2, "line 1: can't read 'W'"),
        ("moves --map -", "3 3\nS..\n..T\n", 2, "line 1: this is not the grid's size"),
        ("moves --map - --legend 1=free", "S10\n11T\n", 2, "can't read '0'"),
        ("moves --map - --legend W=wet", "", 2, "as in W=blocked"),
    ])
    .await;
}

#[tokio::test]
async fn queries_are_read_under_other_names_as_json_and_with_no_header() {
    let objects = r#"[{"board": 8, "from": "c1", "to": {"row": 6, "col": 7}}, {"board": [8, 8], "start": [2, 1], "end": "h2"}]"#;
    for queries in [
        "size,from,to\n8,c1,g6\n8,a2,h2\n",
        "rows,cols,from_row,from_col,end_row,end_col\n8,8,1,3,6,7\n8,8,2,1,2,8\n",
        "width height sx sy tx ty\n8 6 3 1 7 6\n8 8 1 2 8 2\n",
        objects,
        &objects.replace(", ", ",\n  ").replace('{', "{\n"),
        r#"{"board": "8x8", "queries": [{"start": "c1", "target": "g6"}, {"start": "a2", "target": "h2"}]}"#,
        "8x8 c1 g6\n8 x 8 a2-h2\n",
        "2\n8 1 3 6 7\n8 8 2 1 2 8\n",
        "2\n8\n1 3\n6 7\n8\n2 1\n2 8\n",
    ] {
        assert_reads("batch -", queries, "3\n5").await;
    }
    for pairs in [
        "c1g6\nNa2-h2\n",
        "1. from c1 to g6\n2. from a2 to h2\n",
        r#"[["c1", "g6"], ["a2", "h2"]]"#,
        "[[[1, 3], [6, 7]], [[2, 1], [2, 8]]]",
        "[[1, 3], [6, 7]]\n[[2, 1], [2, 8]]\n",
    ] {
        assert_reads("batch - --board 8", pairs, "3\n5").await;
    }
    assert_reads("batch - --board 8 --to h8", "a1\n6,7\n", "6\n1").await;
    assert_reads("batch - --to h8", "board,start\n8,a1\n", "6").await;
    assert_reads("batch -", "board,start,target,obstacles\n8,a1,c5,b3\n", "4").await;
    assert_reads("batch -", "board,start,target,from\n8,a1,b3,me\n", "1").await;
    for (text, out) in [
        ("c1 g6 the long way\na2 h2\n", "error\n5\n"),
        ("the long way is c1 g6\na2 h2\n", "error\n5\n"),
        ("{\"start\": \"c1\",\n{\"start\": \"a2\", \"target\": \"h2\"}\n", "error\n5\n"),
        ("[\n{\"start\": \"a2\", \"target\": \"h2\"},\n", "5\n"),
        ("Nothing but words\n", ""),
    ] {
        let run = knight_with_input("batch - --board 8", text).await;
        assert_eq!((run.status, run.out.as_str()), (2, out), "{text}");
    }
    assert_each(&[
        ("batch - --board 6x8", "x1,y1,x2,y2\n1,1,2,3\n", 2, "x may be the row or the column"),
        ("batch - --board 8 --piece shogi-knight", "x1,y1,x2,y2\n1,1,2,3\n", 2, "x may be the row"),
        ("batch - --board 8 --piece king+camel", "x1,y1,x2,y2\n1,1,3,3\n", 0, "2"),
        ("batch -", "game,from,to\n103,h1,g2\n", 2, "give --board"),
        ("batch -", "game,white,black\n103,h1,g2\n", 2, "give --board"),
        ("batch - --to a1", "board,start,target\n", 2, "leave out --to"),
        ("batch -", "100\n1 1 4 5\n2 2 3 3\n", 2, "give --board"),
    ])
    .await;
}

#[tokio::test]
async fn no_row_of_a_grid_is_skipped_as_a_title() {
    let map = "moves --map - 1,1 2,3";
    let costs = "route --costs - 1,1 3,2";
    assert_each(&[
        (map, "grid = [\"...\",\n \"..#\",\n \"...\"]\n", 0, "-1"),
        (map, "[\"...\", \"..#\",\n \"...\", \"...\"]\n", 0, "-1"),
        (map, "grid:\n....\n....\n", 0, "1"),
        (map, "Maze #2\n...\n...\n", 0, "1"),
        (map, "A,B,C\n0,0,0\n0,0,1\n0,0,0\n0,0,0\n", 0, "-1"),
        (map, "[0, 0, 0], [0, 0, 0]", 2, "one row or several"),
        (map, r#"{"width": 3, "height": 2, "cells": [0, 0, 0, 0, 0, 0]}"#, 2, "each as a list"),
        (
            "verify -",
            &format!("Case #1:\nTour of a 2x1 leaper\n{GRID}Time: 00:00:01\n"),
            0,
            "valid",
        ),
        ("verify - --board 3x4", &each_step(|_, row, col| format!("{row}{col} ")), 2, "4,5"),
        ("verify - --board 3x4", r#"{"x": [1, 2, 3, 1, 2], "y": [1, 3, 1, 2, 4]}"#, 2, "one step"),
        (map, "Maze\n.....\n.....\n", 0, "1"),
        (map, "Maze\n....\n....\n", 2, "line 1"),
        (map, "0,0,0,\n1,1,0\n", 0, "1"),
        (map, "Input: 0 0 1\n0 0 0\n0 1 0\n", 2, "line 1"),
        (map, "...\n.#.\n..T  <- target here\n", 2, "line 3"),
        (map, "oWoo\n..#.\n....\n", 2, "--legend"),
        (map, "rnbq\n....\n....\nRNBQ\n", 2, "--legend"),
        (map, "...\n+++\n...\n", 2, "line 2"),
        (map, "0 0 0 0\n0 0 0 1\n0 0 0 2\n", 2, "can't read '2'"),
        (map, "[0 0 1; 0 0 0; 0 1 0]", 2, "one row or several"),
        (map, r#"{"grid": [[0,0,0], [0,0,0]], "blocked": [[2,3]]}"#, 2, "--blocked"),
        (costs, "costs = [1,1,1],\n[1,1,1],\n[1,5,1],\n[1,7,1]\n", 2, "line 1"),
        (costs, "S 1 G\n1 1 1\n1 5 1\n1 7 1\n", 2, "line 1"),
        (costs, "1 1 1\n1 5 1\n1 7 1\n0.5 0.5 0.5\n", 2, "line 4"),
        (costs, "x 1 2 3\n1 1 1 1\n2 1 5 1\n3 1 7 1\n", 2, "--labels both"),
        ("verify -", &format!("board = {GRID}"), 2, "line 1"),
        ("verify -", &format!("{GRID}13 nan nan nan\n"), 2, "line 4"),
        ("verify -", "n/a,4,7,10\n12,9,2,5\n3,6,11,8\n", 2, "line 1: can't read \"n/a\""),
        ("verify -", &format!("{GRID}13 14\n"), 2, "line 4"),
        ("verify -", &format!("Board: 5x5\n{GRID}"), 2, "not the grid's size"),
        ("verify -", &format!("# 3 x 4\n{GRID}"), 0, "valid"),
        ("verify -", "x 1 2 3 4\n1 1 4 7 10\n2 12 9 2 5\n3 3 6 11 8\n", 0, "valid"),
        ("verify -", "| 1 | 4 | 7 |\n|:-:|:-:|:-:|\n| 6 | # | 2 |\n| 3 | 8 | 5 |\n", 0, "valid"),
        ("verify -", r#"{"board": [[1, 4, 7, 10], [12, 9, 2, 5], [3, 6, 11, 8]]}"#, 0, "valid"),
        ("verify - --blocked 2,2", "1 4 7\n6 0 2\n3 8 5\n", 0, "valid"),
        ("verify - --board 1x4 --piece king --zero-based", "0,0\n0,1\n0,2\n0,3\n", 0, "valid"),
        ("verify - --board 3x4", &CHESS.replace(' ', "x"), 0, "valid"),
        ("verify - --board 3x4", &format!("K{}", CHESS.replace(' ', " K")), 2, "can't read ka1"),
        (
            "verify - --board 3x4",
            &each_step(|_, row, col| format!("r{row}c{col} ")),
            2,
            "can't read r1",
        ),
        ("verify -", r#"{"size": "2x3", "start": "a1", "moves": ["c2"]}"#, 2, "start"),
    ])
    .await;
}

#[tokio::test]
async fn names_above_bare_pairs_neither_hide_nor_shift_them() {
    for pairs in [
        "# x1 y1 x2 y2\n1 1 8 8\n",
        "# from to\na1 h8\n",
        "start,end\n1,1,8,8\n",
        "From To\na1 -> h8\n",
        "row,col,row,col\n1,1,8,8\n",
        "a,b\na1,h8\n",
        "p,q,u,v\n1,1,8,8\n",
        &format!(
            "{}target,start\n# hard ones, from the book, page 2\nh8,a1\n",
            "# a comment\n".repeat(60)
        ),
        "x_start,x_end,y_start,y_end\n1,8,1,8\n",
        "size,from,to\n8,a1,h8\n",
        "Case 1: a1 h8\n",
        "[\"a1 h8\"]",
        "Knight moves from source to destination\na1 h8\n",
        "Some queries :(\na1 h8\n",
        "```\n| start | target |\n|---|---|\n| a1 | h8 |\n```\n",
        "note,start,target\nsep=x,a1,h8\n",
        r#"{"start": "a1", "target": "h8", "cases": []}"#,
    ] {
        assert_reads("batch - --board 8", pairs, "6").await;
    }
    assert_reads("batch - --board 3x8 --to 2,5", "col,row\n3,1\n", "1").await;
    assert_reads("batch - --board 8 --to h8", "[[1, 1], [6, 7]]", "6\n1").await;
    for (text, out) in [
        ("id,start,target\n# 1,a1,\n# 2,a1,h8\n", "error\n6\n"),
        (r#"[{"0": null, "1": null}, ["a1", "h8"]]"#, "error\n6\n"),
        ("N/A,N/A\na1,h8\n", "error\n6\n"),
        (r#"[["", ""], ["a1", "h8"]]"#, "error\n6\n"),
        (r#"["a1 h8", "a1"]"#, "6\nerror\n"),
        ("size,from,to\n4,a1,d1\n", "error\n"),
        ("null,null\na1,h8\n", "error\n6\n"),
        ("#N/A,#N/A\na1,h8\n", "error\n6\n"),
        (r#"[[], ["a1", "h8"]]"#, "error\n6\n"),
        ("((1,1),(8,8))\n((1,1,1),(2,3))\n", "6\nerror\n"),
        (&format!("a1 h8\n{}", "a((".repeat(100_000)), "6\nerror\n"),
        ("column,row,column,row\n1,1,8,8\n", ""),
        (r#"{"piece": "king", "queries": [["a1", "h8"]]}"#, ""),
    ] {
        let run = knight_with_input("batch - --board 8", text).await;
        assert_eq!((run.status, run.out.as_str()), (2, out), "{text:.50}");
    }
}

#[tokio::test]
async fn what_was_skipped_is_said_and_a_clean_file_is_read_in_silence() {
    let own = knight("tour 5").await.out;
    for (line, text, said) in [
        (
            "verify -",
            &format!("My tour\n{GRID}12 ms\n")[..],
            "skipped line 1: \"My tour\"|skipped line 5: \"12 ms\"",
        ),
        ("verify -", "1 1 4 7 10\n2 12 9 2 5\n3 3 6 11 8\n", "skipped the labels of the rows"),
        ("moves --map -", "My maze\nS..\n..T\n", "-: skipped line 1: \"My maze\""),
        (
            "batch -",
            "Some openings\nid,board,from,to\n7,8,a1,b3\n",
            "skipped line 1: \"Some openings\"|ignored the column \"id\"",
        ),
        ("verify -", GRID, ""),
        ("verify -", &own, ""),
        ("moves --map -", "S..\n..T\n", ""),
        ("batch - --board 8", "# a comment\na1 b3\n", ""),
    ] {
        let run = knight_with_input(line, text).await;
        assert_eq!(
            (run.status, run.err.trim_end().replace("knight: ", "").replace('\n', "|")),
            (0, said.into())
        );
    }
}

#[tokio::test]
async fn squares_may_be_run_together_or_spread_over_arguments() {
    for words in [
        "8 c1-g6",
        "8 c1g6",
        "8 Nc1 Nxg6+",
        "7 2 2 6 7",
        "8 8 1 3 6 7",
        "8 --to g6 c1",
        "8 --from c1 g6",
    ] {
        assert_prints(&format!("moves {words}"), "3").await;
    }
    assert_prints("moves 400 Nf3 3,370", "0").await;
    assert_prints("moves inf 0 0 0 0 1 2", "1").await;
    assert_refuses("moves 8 a1 d4 --blocked b3 c2", 2, "--blocked b3,c2").await;
    assert_refuses("moves 8 1 1 4 5 6 7", 2, "too many").await;
    assert!(knight("tour 8 --blocked b3 c2").await.err.contains("\"c2\" is not blocked"));
    assert_refuses("tour 4 4 4", 2, "4x4x4").await;
}

#[tokio::test]
async fn a_long_list_is_checked_as_it_comes() {
    for flags in ["", "--json", "--zero-based --from 150,150"] {
        let tour = knight(&format!("tour 300 --closed {flags}")).await.out;
        assert_each(&[("verify -", &format!("{tour}Done in 3 ms\n"), 0, "valid closed")]).await;
    }
    let json = knight("tour 300 --json").await.out;
    let squares = &json[json.find("\"squares\"").unwrap()..json.rfind('}').unwrap()];
    assert_each(&[(
        "verify - --board 300",
        &format!("{{{squares}, \"piece\": \"zebra\"}}"),
        1,
        "of the zebra",
    )])
    .await;
    let tour = knight("tour 300 --zero-based --closed").await.out;
    let list = tour.split_once('\n').unwrap().1;
    for size in ["", "300 300\n"] {
        assert_each(&[("verify - --board 300", &format!("{size}{list}"), 0, "valid closed")]).await;
    }
}

#[tokio::test]
async fn an_endless_file_is_refused_at_a_stated_limit() {
    let wide = "0".repeat(9999) + "\n";
    for (line, start, repeated, status, words) in [
        ("verify -", "", "1 2 3\n", 3, "the limit is 4 million rows"),
        ("moves --map -", "", &wide, 3, "the limit is 256 MiB"),
        ("batch - --board 8", "", "a1 ", 3, "line 1 is too long; the limit is 64 MiB"),
        ("moves --map -", "[[", "0,\n", 3, "the limit is 64 MiB"),
        ("batch -", "[{\"start\": \"", "a", 3, "the limit is 16 MiB"),
        ("verify - --board 8", "", "a1\n", 1, ""),
    ] {
        let mut child = command(line).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let block = repeated.repeat(100_000 / repeated.len());
        input.write_all(start.as_bytes()).await.unwrap();
        while input.write_all(block.as_bytes()).await.is_ok() {}
        let output = soon(child.wait_with_output()).await.unwrap();
        let err = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && err.contains(words), "{line}: {err}");
    }
}

#[tokio::test]
async fn a_key_that_json_gives_twice_is_refused() {
    let query = r#"{"start":[1,1],"target":[8,8],"target":[2,3]}"#;
    let inner = r#"{"start":{"row":1,"col":1,"row":2},"target":[8,8]}"#;
    for input in [query.into(), inner.into(), format!("[\n{query}\n]")] {
        let run = knight_with_input("batch - --board 8", &input).await;
        assert!(run.status == 2 && run.err.contains("is given twice"), "{input}: {run:?}");
    }
    let run = knight_with_input("batch - --board 8", format!("[{query}, [\"a1\", \"h8\"]]")).await;
    assert_eq!(run.out, "error\n6\n");
    let run = knight_with_input("moves 1,1 2,3 --map -", r#"{"map":["..."],"map":["..."]}"#).await;
    assert!(run.status == 2 && run.err.contains("is given twice"), "{run:?}");
}
