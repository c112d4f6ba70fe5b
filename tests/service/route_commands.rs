//! `knight route`, `knight reach`, and `knight path` with `--all` or `--via`.

use serde_json::{Value, json};

use crate::{binary::*, harness::*};

/// From the top left to the bottom right, the way by the 9 is as short and dearer.
const TERRAIN: &str = "1 1 1 1\n1 1 9 1\n1 2 1 1\n1 1 1 3\n";
const CHEAPEST: &str = "1,1 to 4,4 costs 5 in 2 moves: 3,2 4,4";

#[tokio::test]
async fn routes_reach_and_paths_are_printed_in_the_notation_of_the_start() {
    let server = Server::start().await;
    let answers = [
        ("route 8 a1 c5", "a1 to c5 costs 2 in 2 moves: b3 c5"),
        ("route 8 0,0 4,2 --zero-based --steps 1", "0,0 to 4,2 costs 2 in 2 moves: 2,1"),
        ("route 8 a1 c5 --max-cost 1", "a1 to c5 has no route"),
        ("route 8 a1 b3 --blocked a1,b3", "a1 to b3 has no route"),
        ("route 8 a1 b3 --blocked a1,b3 --capture", "a1 to b3 costs 1 in 1 move: b3"),
        (
            "route 8 --from a1,h8 --to h8 --to b3 --nearest",
            "a1 to b3 costs 1 in 1 move: b3\nh8 to h8 costs 0 in 0 moves",
        ),
        ("route 3 b2 a1 --nearest", "b2 to any target has no route"),
        ("route inf 0,0,0 0,-1,2", "0,0,0 to 0,-1,2 costs 1 in 1 move: 0,-1,2"),
        ("reach 8 a1 --max-cost 1", "0: a1\n1: c2 b3"),
        ("reach 3 b2", "0: b2"),
        ("path 8 a1 d4 --all", "2\na1 c2 d4\na1 b3 d4"),
        ("path 8 a1 d4 --all --limit 1", "2\na1 c2 d4"),
        ("path 3 a1 b2 --all", "-1"),
        ("path 8 a1 a1 --via b3 --count", "2\na1 b3 a1\n1 shortest path"),
        ("path 8 a1 e6 --via c5,b3 --any-order", "3\na1 b3 c5 e6"),
    ];
    for (line, expected) in answers {
        assert_prints(&format!("{line} --plain"), expected).await;
        assert_prints(&format!("{line} --plain --server {}", server.address), expected).await;
    }
    let route =
        json!({ "start": [1, 1], "target": [3, 2], "cost": 1, "moves": 1, "squares": [[3, 2]] });
    let in_json = [
        ("route 8 a1 b3", json!({ "routes": [route] })),
        (
            "reach 2x3 a1",
            json!({ "squares": [{ "square": [1, 1], "cost": 0 }, { "square": [2, 3], "cost": 1 }] }),
        ),
        (
            "path 8 a1 d4 --all",
            json!({ "moves": 2, "paths": [[[1, 1], [2, 3], [4, 4]], [[1, 1], [3, 2], [4, 4]]] }),
        ),
        ("path 3 a1 b2 --all", json!({ "moves": -1, "paths": [] })),
    ];
    for (line, expected) in in_json {
        let run = knight(&format!("{line} --json")).await;
        assert_eq!(serde_json::from_str::<Value>(&run.out).unwrap(), expected, "{line}");
    }
    assert_refuses("route 8 a1", 2, "give a target").await;
    assert_refuses("route inf 0,0 1,2,3", 2, "has 3 coordinates").await;
    assert_refuses("reach inf 0,0", 2, "--max-cost").await;
    assert_refuses("path 8 a1 h8 --via j9", 2, "waypoint j9 is off").await;
}

#[tokio::test]
async fn costs_are_read_as_people_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let lines = |row: &dyn Fn(&str) -> String| TERRAIN.lines().map(row).collect::<String>();
    let forms = [
        TERRAIN.into(),
        TERRAIN.replace(' ', ""),
        format!("\u{feff}sep=;\r\n{}", TERRAIN.replace(' ', ";").replace('\n', ";\r\n")),
        format!("Terrain of the first level\n\n{}", TERRAIN.replace(' ', "\t")),
        lines(&|row| format!("[{}],\n", row.replace(' ', ", "))),
        lines(&|row| format!("{}.000000000000000000e+00\n", row.replace(' ', ".0 "))),
        TERRAIN.replace('9', "#"),
        format!("[{}]", lines(&|row| format!("[{}],", row.replace(' ', ", ")))),
        format!("4 4\n{TERRAIN}Saved in 3 ms\n"),
        format!(
            ",0,1,2,3\n{}",
            TERRAIN
                .lines()
                .zip(0..)
                .map(|(row, at)| format!("{at},{}\n", row.replace(' ', ",")))
                .collect::<String>()
        ),
    ];
    for form in forms {
        let costs = file(&folder, "costs", &form);
        for board in ["", "4x4"] {
            let run = knight(&format!("route {board} 1,1 4,4 --costs {costs} --plain")).await;
            assert_eq!(
                (run.status, run.out.trim_end(), run.complaints()),
                (0, CHEAPEST, vec![]),
                "{form}"
            );
        }
    }
    let costs = file(&folder, "costs", TERRAIN);
    let map = file(&folder, "map", "S...\n....\n.#..\n...T\n");
    let chess = "a4 to d1 costs 5 in 2 moves: b2 d1";
    assert_prints(&format!("route --costs {costs} a4 d1 --plain"), chess).await;
    let round = "1,1 to 4,4 costs 12 in 2 moves: 2,3 4,4";
    assert_prints(&format!("route --costs {costs} --map {map} --plain"), round).await;
    assert_refuses(&format!("route --costs {costs} a4 1,4"), 2, "all squares one way").await;
    assert_refuses(&format!("route 5 --costs {costs} a4 d1"), 2, "the grid is 4x4").await;
    assert_refuses(&format!("route inf --costs {costs} a4 d1"), 2, "can't have costs").await;
    let faults = [
        ("1 1\n1 300\n", "line 2: can't read \"300\" as a cost from 0 to 255"),
        ("1,1\n,1\n", "line 2: a cell has no cost"),
        ("1 1\n1 2.5\n", "line 2: can't read \"2.5\""),
        ("1 1\n1 1 1\n", "line 2: this row has 3"),
        ("0,1,2\n5,5,5\n", "may number the columns"),
        ("", "no costs"),
    ];
    for (text, words) in faults {
        let costs = file(&folder, "costs", text);
        assert_refuses(&format!("reach --costs {costs} 1,1"), 2, words).await;
    }
}

#[tokio::test]
async fn routes_reach_and_all_paths_have_pictures() {
    let folder = tempfile::tempdir().unwrap();
    let costs = file(&folder, "costs", TERRAIN);
    let pictures = [
        (format!("route --costs {costs} 1,1 4,4"), "0... .... .1.. ...2", 1),
        ("route 4 --from '1,1 1,4' --to '2,3 3,3'".into(), "0..0 ..1. ..1. ....", 2),
        (format!("reach --costs {costs} 1,1 --max-cost 3"), "0.3. ...3 .2.. ....", 0),
        ("path 4 1,1 4,4 --all".into(), "0... ..1. .1.. ...2", 4),
    ];
    for (line, expected, lines) in pictures {
        let svg = file(&folder, "picture.svg", "");
        let run = knight(&format!("{line} --svg {svg}")).await;
        let rows = run.out.lines().filter_map(|row| Some(row.split_once('│')?.1.replace(' ', "")));
        assert_eq!(rows.skip(1).collect::<Vec<_>>().join(" "), expected, "{line}: {run:?}");
        let svg = std::fs::read_to_string(folder.path().join("picture.svg")).unwrap();
        assert!(svg.ends_with("</svg>\n") && svg.matches('M').count() == lines, "{line}: {svg}");
    }
}
