//! Files of queries, tours and maps, as people save them.

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::{binary::*, harness::*};

const TABLE: &str =
    "rows,cols,start_row,start_col,target_row,target_col\n6,6,1,1,4,5\n3,3,1,1,2,2\n8,8,1,1,8,8\n";

/// The same text in other encodings, and with other line ends.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let texts = [
        text.into(),
        text.trim_end().into(),
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', "\n\n"),
    ];
    texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
        .collect()
}

pub(crate) async fn assert_reads(line: &str, text: &str, expected: &str) {
    for bytes in as_saved(text) {
        let run = knight_with_input(line, &bytes).await;
        assert_eq!(
            (run.status, run.out.trim_end(), run.complaints()),
            (0, expected, vec![]),
            "knight {line} < {:?}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[tokio::test]
async fn a_table_gives_the_same_answers_however_it_was_saved() {
    let tables = [
        TABLE.into(),
        TABLE.replace(',', "\t"),
        TABLE.replace(',', "  "),
        TABLE.replace(',', " | "),
        TABLE.replace(',', ", "),
        TABLE.replace("6,6", "6.00E+00,6.000000000000000000e+00"),
        format!("sep=;\n{}", TABLE.replace(',', ";").replace("4;5", "4,0;5.0")),
        format!("Board, from start to target,,,\n,,,,,\n{TABLE},,,,,\n"),
        TABLE.replace("start_row", "Start Row").replace("target_col", "\"Target Column\"").replace("4,5", "4.0,\"5\""),
        "note,target,start,board\n\"two\nlines, and a comma\",\"4,5\",a1,6\n,b2,\"(1, 1)\",3 × 3\n5\" tall,H8,A1,8x8\n".into(),
        "{\"board\":\"6x6\",\"start\":[1,1],\"target\":\"e4\"}\n{\"rows\":3,\"cols\":3,\"start\":\"a1\",\"target_row\":2.0,\"target_col\":2,\"id\":7}\n{\"board\":[8,8],\"start\":{\"row\":1,\"col\":1},\"target\":\"8,8\"}\n".into(),
    ];
    for table in tables {
        assert_reads("batch -", &table, "3\n-1\n6").await;
    }
    assert_reads(
        "batch -",
        "board;start;target;piece;blocked\n8;a1;h8;king;\n8;a1;h8;;b3 c2\ninf;0,0,0;2,2,0;;\n",
        "7\n-1\n2",
    )
    .await;
}

#[tokio::test]
async fn bare_pairs_need_only_a_board() {
    for pairs in [
        "e2 e4\nb1-d5\n1 1 4 5\n",
        "3\nE2,E4\nb1 -> d5\n(1, 1) (4, 5)\n",
        "Openings\n# white\ne2\te4\nb1;d5\n1,1,4.0,5\n",
        "start,target\ne2,e4\nb1,d5\na1,e4\n",
    ] {
        assert_reads("batch - --board 8", pairs, "2\n2\n3").await;
    }
    assert_reads("batch - --board inf", "0 0 -2 -2\n", "4").await;
    assert_reads("batch - --board 8 --zero-based", "0 0 7 7\n", "6").await;
}

#[tokio::test]
async fn a_bad_row_prints_error_and_the_rest_are_answered() {
    let rows =
        "board,start,target\n8,a1,h8\n8,a1,i9\n8,1,1,2,2\n8,,a1\n8,b2,a1\n8,\"a1,a2\n8,a1,b3\n";
    let run = knight_with_input("batch - --blocked b2", rows).await;
    assert_eq!((run.status, run.out.as_str()), (2, "6\nerror\nerror\nerror\nerror\nerror\n1\n"));
    let causes = [
        "line 3: target i9 is off",
        "line 4: the row has 5 fields",
        "line 5: start is empty",
        "line 6: start b2 is blocked",
        "line 7: a quote is not closed",
    ];
    assert!(
        run.err.lines().count() == 5 && causes.iter().all(|cause| run.err.contains(cause)),
        "{}",
        run.err
    );
    let slip = knight_with_input("batch - --board 8", "e2 e\ne2 e4\n").await;
    assert_eq!((slip.status, slip.out.as_str()), (2, "error\n2\n"));
}

#[tokio::test]
async fn what_is_ambiguous_is_named_and_not_guessed() {
    let cases = [
        ("batch -", "e2 e4\n", "line 1: found no header"),
        ("batch -", "board,start,start,target\n", "two columns named start"),
        ("batch -", "Title\nrows,cols,start_row,target\n", "line 2: start_col is missing"),
        ("batch -", "board,rows,cols,start,target\n", "not both"),
        ("batch - --board 8", TABLE, "leave out --board"),
        ("batch - --board 8", "3\ne2 e4\n", "line 1: the count is 3, but 1"),
        ("batch -", &TABLE.replace("6,6", "1.000,6"), "line 2: rows is \"1.000\""),
        ("batch -", "PK\u{3}\u{4}\0\0", "line 1 is not text"),
        ("batch -", &TABLE.replace("6,6", "1.2E+03,6"), "line 2: rows is \"1.2E+03\""),
        ("moves --map - 1,1 2,3", "NaN,0,0\n0,0,0\n0,0,0\n", "line 1: can't read \"NaN\""),
        ("verify -", "NaN,4,7,10\n12,9,2,5\n", "line 1: can't read \"NaN\""),
        ("verify - --board 8", "#DIV/0!,1\n2,3\n", "line 1: can't read"),
        ("verify -", "a1 b3 c1\n", "needs --board"),
        ("verify -", "1 1\n2 3\n3 1\n1 2\n", "needs --board"),
        ("verify -", "1 4 7 10\n12 9 2\n", "line 2: this row has 3 squares"),
        ("verify - --board 8", "a1 b3\nc1 what\n", "line 2: can't read \"what\""),
        ("moves --map - 1,1 2,3", "...\n..\n", "line 2: this row has 2 squares"),
        ("moves --map - 1,1 2,3", "..?\n...\n", "line 1: can't read '?'"),
        ("moves --map - a1 2,3", "...\n...\n", "write all squares one way"),
        ("moves --map -", "S..\nS.T\n", "line 2: the map marks a second start"),
    ];
    for (line, text, words) in cases {
        let run = knight_with_input(line, text).await;
        assert!(run.status == 2 && run.err.contains(words), "{line} < {text:?}: {run:?}");
    }
}

#[tokio::test]
async fn a_batch_answers_each_line_as_it_comes_and_keeps_the_order() {
    let mut child = command("batch - --board 8").spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (pair, moves) in [("a1 h8\n", "6"), ("a1 b3\n", "1")] {
        input.write_all(pair.as_bytes()).await.unwrap();
        assert_eq!(soon(answers.next_line()).await.unwrap().unwrap(), moves);
    }
    let rows: String = (0..40_000)
        .map(|row| format!("2x{} 1,1 1,{}\n", 1000 + row % 7, 1 + 4 * (row % 200)))
        .collect();
    let run = knight_with_input("batch -", format!("board start target\n{rows}")).await;
    assert!(
        run.status == 0 && run.out.lines().eq((0..40_000).map(|row| (2 * (row % 200)).to_string()))
    );
}

#[tokio::test]
async fn maps_have_rank_one_at_the_bottom_for_chess_squares() {
    for map in [
        "S...\n..#.\n...T\n",
        "s . . .\n. . * .\n. . . t\n",
        "3 4\nS000\n0010\n000E\n",
        "My maze\nS,0,0,0\n0.0,0,1.0,0\n0,0,0,T\n",
    ] {
        assert_reads("path --map - --plain", map, "3\n1,1 3,2 1,3 3,4").await;
    }
    let map = "#..\n...\n...\n";
    assert_reads("moves --map - 2,3 1,1", map, "-1").await;
    assert_reads("moves --map - c2 a1", map, "1").await;
    assert_reads("moves --map - c2 a3", map, "-1").await;
}

#[tokio::test]
async fn verify_reads_grids_and_lists() {
    let grid = "1 4 7 10\n12 9 2 5\n3 6 11 8\n";
    let grids = [
        grid.into(),
        grid.replace(' ', ","),
        format!("Tour of 3x4\n{}", grid.replace(' ', ";").replace('\n', ";\n")),
        "[[0, 3, 6, 9],\n [11, 8, 1, 4],\n [2, 5, 10, 7]]\n".into(),
        "+--+--+--+--+\n|01|04|07|10|\n|12|09|02|05|\n|03|06|11|08|\n+--+--+--+--+\n".into(),
        "3  1 4 7 10\n2 12 9 2 5\n1  3 6 11 8\n   a b c d\n".into(),
    ];
    for grid in grids {
        assert_reads("verify -", &grid, "valid open tour").await;
    }
    let ring = "a1 c2 a3 b1 c3 a2 c1 b3\n";
    for list in [
        ring.into(),
        ring.replace(' ', "-"),
        ring.replace(' ', "\n") + "a1\n",
        "row,col\n1,1\n2,3\n3,1\n1,2\n3,3\n2,1\n1,3\n3,2\n".into(),
    ] {
        assert_reads("verify - --board 3 --reachable-only", &list, "valid closed tour").await;
    }
    assert_reads("verify -", "1 4 7\n6 # 2\n3 8 5\n", "valid closed tour").await;
    let faults = [
        (grid.replace("12", "11"), "both (2, 1) and (3, 3) have the number 11"),
        (grid.replace(" 7 ", " 13 "), "no square has the number 7"),
        (grid.replace("1 4", "4 1"), "square 2 of the tour, (2, 3), is not a move"),
        (grid.replace("12", "."), "misses 1 square, starting with (2, 1)"),
    ];
    for (grid, words) in faults {
        let run = knight_with_input("verify -", &grid).await;
        assert!(
            run.status == 1 && run.out.starts_with("invalid: ") && run.out.contains(words),
            "{grid}: {run:?}"
        );
    }
}

#[tokio::test]
async fn verify_reads_whatever_tour_prints() {
    let folder = tempfile::tempdir().unwrap();
    let map =
        format!("--map {} --from a1", file(&folder, "map", "#....\n.....\n.....\n.....\n.....\n"));
    let tours = [
        "1",
        "8 --closed",
        "8 --from e4",
        "5x30 --from b2",
        "100",
        "3x4 --zero-based",
        "4x3x2",
        "2x3x4x2",
        "10 --piece zebra",
        "6 --piece camel --reachable-only",
        "6 --piece 1,2+0,1 --blocked 0,1 --zero-based",
        &map,
    ];
    for (tour, format) in tours
        .iter()
        .flat_map(|tour| ["", "--plain", "--grid", "--json"].map(|format| (tour, format)))
    {
        let printed = knight(&format!("tour {tour} {format}")).await.out;
        let run = knight_with_input("verify -", &printed).await;
        assert!(
            run.status == 0 && run.out.starts_with("valid"),
            "tour {tour} {format}: {run:?}\n{printed}"
        );
    }
}

#[tokio::test]
async fn verify_reads_the_tours_that_the_first_release_printed() {
    for tour in [
        "# board=3x4 piece=king\n  │  a  b  c  d\n──┼────────────\n3 │  6  5  4  3\n2 │  7 10 11  2\n1 │  #  8  9  1\n",
        "# board=2x2x2 piece=wazir\nlayer 1\n  │ 1 2\n──┼────\n1 │ 1 4\n2 │ 6 5\n\nlayer 2\n  │ 1 2\n──┼────\n1 │ 2 3\n2 │ 7 8\n",
        "# board=3x4 piece=king blocked=1,1\nd1\nd2\nd3\nc3\nb3\na3\na2\nb1\nc1\nb2\nc2\n",
        r#"{"verdict":"found","method":"warnsdorff","length":11,"board":"3x4","piece":"king","reachable_only":false,"zero_based":false,"blocked":[[1,1]],"squares":[[1,4],[2,4],[3,4],[3,3],[3,2],[3,1],[2,1],[1,2],[1,3],[2,2],[2,3]]}"#,
    ] {
        let closed = if tour.contains("king") { "closed" } else { "open" };
        assert_reads("verify -", tour, &format!("valid {closed} tour")).await;
    }
}

/// Seven wide and four high. A knight gets from (1, 1) to (3, 5) only by way of the swamp at (2, 3).
const MOVING_AI: &str = "type octile\nheight 4\nwidth 7\nmap\n.T@@@@G\n@@S@@@@\n@W@@.@@\nOOTT@@.\n";

#[tokio::test]
async fn a_moving_ai_map_has_trees_and_no_marks() {
    let swapped = MOVING_AI.replace("height 4\nwidth 7", "Width 7\nHeight\t4").replace('\n', " \n");
    for map in [MOVING_AI, &swapped] {
        assert_reads("moves --map - 1,1 4,7", map, "3").await;
        assert_reads("moves --map - 1,7 4,4", map, "-1").await;
    }
    for (map, words) in [
        (MOVING_AI.into(), "give a start square"),
        (MOVING_AI.replace("height 4", "height 5"), "the height is 5, but 4 rows follow"),
        (
            MOVING_AI.replace("width 7", "width 8"),
            "line 5: this row has 7 squares, and the width is 8",
        ),
        (MOVING_AI.replace("width 7\n", ""), "line 3: a MovingAI map has the lines"),
        (MOVING_AI.replace('W', "?"), "line 7: can't read '?'"),
    ] {
        let run = knight_with_input("moves --map -", &map).await;
        assert!(run.status == 2 && run.err.contains(words), "{run:?}");
    }
}

#[tokio::test]
async fn a_scenario_counts_x_and_y_from_zero_and_finds_its_map() {
    let folder = tempfile::tempdir().unwrap();
    let map = file(&folder, "old town.map", MOVING_AI);
    let rows = "0\tmaps/old town.map\t7\t4\t0\t0\t4\t2\t4.82842712\n1\tmaps/old town.map\t7\t4\t6\t0\t3\t3\t3\n";
    let scenario = format!("version 1\n{rows}");
    for text in [
        &scenario,
        rows,
        &rows.replace("7\t4", "0\t0"),
        &scenario.replace('\t', " ").replace("version 1", "version 1.0"),
    ] {
        assert_reads(&format!("batch - --map {map}"), text, "2\n-1").await;
    }
    assert_reads(&format!("batch - --map {map} --zero-based --blocked 1,2"), &scenario, "-1\n-1")
        .await;
    assert_prints(&format!("batch {}", file(&folder, "town.scen", &scenario)), "2\n-1").await;
    let sized = format!("batch {} --board 4x7", file(&folder, "sized.scen", &scenario));
    assert_prints(&sized, "2\n-1").await;
    let lost = file(&folder, "lost.scen", scenario.replace("old", "new"));
    assert_refuses(&format!("batch {lost}"), 2, "maps/new town.map, is not beside it; give --map")
        .await;
    assert_reads("batch -", &format!("Version 1\n{TABLE}"), "3\n-1\n6").await;

    for (row, words) in [
        ("0 other.map 7 4 0 0 4 2 1", "this row is on other.map"),
        ("0 maps/old town.map 4 7 0 0 2 2 1", "4 wide and 7 high"),
        ("0 maps/old town.map 7 4 0 0 2 4 1", "the goal, at x 2 and y 4, is off the map"),
        ("0 maps/old town.map 7 4 0 0 2", "a scenario's row has"),
    ] {
        let run =
            knight_with_input(&format!("batch - --map {map}"), format!("{scenario}{row}")).await;
        assert!(
            run.status == 2 && run.out == "2\n-1\nerror\n" && run.err.contains(words),
            "{run:?}"
        );
    }
}
