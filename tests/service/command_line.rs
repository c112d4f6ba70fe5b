//! The commands, as a user types them.

use serde_json::{Value, json};
use tokio::io::AsyncReadExt;

use crate::{binary::*, harness::*};

#[tokio::test]
async fn commands_solve_in_process_or_ask_a_server() {
    let server = Server::start().await;
    let answers = [
        ("moves 6x6 1,1 4,5", "3"),
        ("moves 3x3 1,1 2,2", "-1"),
        ("moves 8 a1 h8 --method Iterative-Deepening", "6"),
        ("path 3x3 1,1 2,2", "-1"),
        ("path 8 a1 c5 --count --plain", "2\na1 b3 c5\n1 shortest path"),
        ("field 3x3 1,1 --plain", "0 3 2\n3 -1 1\n2 1 4"),
        ("field 3x3 1,1 --summary", "0 1\n1 2\n2 2\n3 2\n4 1"),
        ("tour 1e9x1e9 --from 7,7 --limit 1", "7,7"),
        ("walk return 8x8x8 1,1,1", "1344"),
        ("walk return 3x3 2,2", "inf"),
        ("walk hit 8x8 a1 h8", "212.7511849"),
        ("walk hit 8x8 a1 --to h8", "212.7511849"),
        ("walk hit 8 1 1 --to 8,8", "212.7511849"),
        ("walk hit 3x3 1,1 --to '2,3 3,2'", "1"),
        ("walk hit 3x3 --to 1,1 --plain", "0 15 12\n15 inf 7\n12 7 16"),
        ("walk hit 1x2 --to 1,1 --json", r#"{"sides":[1,2],"mean_moves":[0.0,null]}"#),
        (
            "walk hit 1x2 --until-illegal --piece wazir",
            "  │    1    2\n──┼──────────\n1 │ 1.33 1.33",
        ),
        ("walk hit 2x2 a1 --until-illegal", "1"),
        ("walk simulate 2x3 1,1 --cover", "1 ± 0"),
        (
            "diameter 1e18x1e18 --json",
            r#"{"moves":666666666666666667,"start":[1,1],"target":[999999999999999999,1000000000000000000],"connected":true}"#,
        ),
        ("diameter 2x3 --zero-based", "1\n0,0 1,2\nsome squares can't reach each other"),
        ("walk simulate 2x3 1,1", "2 ± 0"),
        ("walk count inf 0,0 0,0 --moves 2", "8"),
        ("walk count 8x8 --to a1 --moves 1", "2"),
        ("walk count 3x3 1,1 --moves 2 --probability", "0.0625"),
    ];
    for (line, expected) in answers {
        assert_prints(line, expected).await;
        assert_prints(&format!("{line} --server {}", server.address), expected).await;
    }
    let stats: Value = serde_json::from_str(
        &knight(&format!("stats --json --server http://{}", server.address)).await.out,
    )
    .unwrap();
    assert!(stats["searches"] == server.stats().await.searches && stats["searches"] != 0);
}

#[tokio::test]
async fn seeds_and_the_plain_rule_reach_the_server() {
    let tour = async |flags: &str| knight(&format!("tour 76 --from 1,1 {flags}")).await;
    assert_eq!(tour("").await.out, tour("--seed 0").await.out);
    assert_ne!(tour("--seed 1").await.out, tour("--seed 2").await.out);
    let mut endings = std::collections::BTreeSet::new();
    for seed in 0..12 {
        let run = tour(&format!("--method plain-warnsdorff --seed {seed}")).await;
        endings.insert((
            run.status,
            run.out.starts_with("undecided: Warnsdorff's rule got stuck after"),
        ));
    }
    assert_eq!(endings, [(0, false), (3, true)].into());
    assert_refuses("walk hit 8 a1", 2, "give a target").await;
    assert_refuses("walk hit 8 a1 --until-illegal --blocked a1", 2, "start a1 is blocked").await;
}

#[tokio::test]
async fn notation_is_read_in_any_case_and_spacing() {
    let six = [
        "8 a1 H8",
        "8X8 1,1 8,8",
        "'8 × 8' '(1, 1)' [8,8]",
        "8*8 ' 1 , 1 ' '8 8'",
        "8 x 8 1, 1 8 ,8",
        "8 0,0 7,7 --zero-based",
        "8 a1 7,7 --zero-based",
        "INF -5,5 2,-2",
    ];
    for words in six {
        assert_prints(&format!("moves {words}"), "6").await;
    }
    let others = [
        ("'8 BY 8 by 8' 1,1,1 1,2,3", "1"),
        ("10x30 aa10 9,25", "1"),
        ("8 a1 h8 --piece King", "7"),
        ("8 a1 d3 --piece 2,3", "1"),
        ("8 a1 c6 --piece 'knight + (1, 3)'", "2"),
        ("8 a1 h8 --blocked b3 --blocked c2", "-1"),
        ("8 a1 h8 --blocked b3,c2", "-1"),
        ("8 1,1 8,8 --blocked '2,3 3,2'", "-1"),
        ("8 1,1 8,8 --blocked '(2, 3), (3, 2)'", "-1"),
        ("inf 0,0 2,1 --blocked -1,2", "1"),
    ];
    for (words, expected) in others {
        assert_prints(&format!("moves {words}"), expected).await;
    }
}

#[tokio::test]
async fn the_exit_status_says_what_went_wrong() {
    let refusals = [
        ("moves 8x8 0,0 4,5", 2, "or from 0 with --zero-based"),
        ("moves 8x8 a1 i9", 2, "target i9 is off the 8 x 8 board"),
        ("moves 8x8 a1", 2, "give a target"),
        ("moves 8x8 a1 a2 a3", 2, "one argument too many"),
        ("moves 8y8 a1 a2", 2, "as a board"),
        ("moves 0x8 a1 a2", 2, "sides run from 1"),
        ("moves 8 a1 a2 --piece rook", 2, "one of knight, camel"),
        ("moves 8 b1 a2 --blocked b1", 2, "start b1 is blocked"),
        ("moves 8 0,1 2,2 --blocked 0,1 --zero-based", 2, "start (0, 1) is blocked"),
        ("moves 8 a1 a2 --piece camel --method formula", 2, "for the camel"),
        ("moves 8 a1 a2 --piece 3,1 --method formula", 2, "for the (1, 3) leaper"),
        ("batch missing.csv", 2, "can't read missing.csv"),
        ("field 1e9 1,1", 3, "the limit is 100,000,000"),
        ("field 600 1,1 --grid", 3, "the limit is 250,000"),
    ];
    for (line, status, words) in refusals {
        assert_refuses(line, status, words).await;
    }
    for (line, words) in [
        ("tour 5 --closed", "no closed tour: 5 x 5 has 13 squares"),
        ("tour 5 --from a1 --to b1", "no tour from a1 to b1: "),
        ("tour 4", "no tour: "),
        ("tour 3 --closed --from b2 --reachable-only", "no closed tour through b2: "),
    ] {
        let none = knight(line).await;
        assert!(none.status == 1 && none.out.starts_with(words), "{none:?}");
    }
    let closed_port =
        tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap();
    assert_refuses(&format!("stats --server {closed_port}"), 3, "can't reach").await;
}

#[tokio::test]
async fn every_command_speaks_json_and_shows_examples() {
    let answers = [
        ("moves 6 1,1 4,5", "/moves", json!(3)),
        ("path 8 0,0 1,2 --zero-based", "/path", json!([[0, 0], [1, 2]])),
        ("field 2x3 1,1", "/moves", json!([0, -1, -1, -1, -1, 1])),
        ("tour 8 --from 2,2", "/squares/0", json!([2, 2])),
        ("tour 4", "/verdict", json!("impossible")),
        ("batch - --board 8", "/moves", json!(6)),
        ("verify - --board 8", "/position", json!(2)),
        ("walk return 8 a1", "/exact", json!("168")),
        ("walk hit 3 1,1 2,2", "/mean_moves", Value::Null),
        ("walk simulate 8 a1 --walks 5", "/walks", json!(5)),
        ("walk count 8 a1 --moves 1", "/probability", json!(0.25)),
        ("stats", "/hits", json!(0)),
    ];
    for (line, pointer, expected) in answers {
        let run = knight_with_input(&format!("{line} --json"), "a1 h8").await;
        assert_eq!(
            serde_json::from_str::<Value>(&run.out).unwrap().pointer(pointer),
            Some(&expected),
            "{line}"
        );
        assert!(knight(&format!("{line} --help")).await.out.contains("Examples:"), "{line}");
    }
    assert!(knight("completions bash").await.out.contains("--zero-based"));
}

#[tokio::test]
async fn grids_put_row_one_at_the_top_and_rank_one_at_the_bottom() {
    assert_prints(
        "field 3x3 1,1 --blocked 3,2",
        "  │ 1 2 3\n──┼──────\n1 │ 0 3 6\n2 │ 5 . 1\n3 │ 2 # 4",
    )
    .await;
    assert_prints(
        "path 3x3 a1 c2",
        "1\na1 c2\n\n  │ a b c\n──┼──────\n3 │ . . .\n2 │ . . 1\n1 │ 0 . .",
    )
    .await;
    assert_prints(
        "field 1x3x2 0,0,0 --zero-based",
        "layer 0\n  │ 0 1 2\n──┼──────\n0 │ 0 . .\n\nlayer 1\n  │ 0 1 2\n──┼──────\n0 │ . . 1",
    )
    .await;
}

#[tokio::test]
async fn pictures_are_saved_as_svg() {
    let folder = tempfile::tempdir().unwrap();
    for (line, part, count) in [
        ("tour 6", "<circle", 36),
        ("path inf 0,0 -4,2", "<circle", 3),
        ("field 4x4x3 1,1,1", ">layer ", 3),
        ("field 90 1,1", " moves<", 1),
    ] {
        assert_eq!(
            knight(&format!("{line} --svg {}", file(&folder, "out.svg", ""))).await.status,
            0
        );
        let svg = std::fs::read_to_string(folder.path().join("out.svg")).unwrap();
        assert!(
            svg.starts_with("<svg")
                && svg.ends_with("</svg>\n")
                && svg.matches(part).count() == count,
            "{line}"
        );
    }
}

#[tokio::test]
async fn a_closed_pipe_ends_a_command_quietly() {
    let mut child = command("tour 1e9").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 1000]).await.unwrap();
    let output = soon(child.wait_with_output()).await.unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[tokio::test]
async fn the_servers_squares_are_written_as_the_user_writes_them() {
    let server = Server::start().await;
    let cases = [
        ("walk simulate 3 a1 b2", "", "no walk from a1 can reach b2"),
        ("tour 5 --from b1", "", "the commoner colour, which b1 is not"),
        (
            "tour 8 --piece 1,3+3,5 --from 0,0 --zero-based",
            "",
            "(1, 3) + (3, 5) leaper keeps to one colour, so it can't get from (0, 0) to (1, 0)",
        ),
        ("tour 8 --piece camel --from a1", "", "the camel keeps to one colour"),
        ("tour 8 --piece 1,3 --from a1", "", "the (1, 3) leaper keeps to one colour"),
        ("verify - --board 8 --piece camel", "a1 f5", "f5, is not a move of the camel from a1"),
        ("verify - --board 8 --piece Wildebeest", "a1 f5", "of the wildebeest from a1"),
        ("verify - --board 8 --piece zebra+camel*2", "a1 f5", "of the zebra + camel from a1"),
        ("verify - --board 8 --piece king+3,5", "a1 f5", "of the king + (3, 5) leaper from a1"),
        ("verify - --board 8 --piece king+1,2", "a1 f5", "of the king + knight from a1"),
        ("verify - --board 8 --piece 1,3*2", "a1 f5", "of the (1, 3) leaper from a1"),
        ("verify - --zero-based", "1 2 3\n4 5 5", "both (1, 1) and (1, 2) have the number 5"),
        ("batch - --board 8 --blocked b1", "a1 c2\nb1 c3", "line 2: start b1 is blocked"),
    ];
    for (line, input, words) in cases {
        for line in [line.to_owned(), format!("{line} --server {}", server.address)] {
            let run = knight_with_input(&line, input).await;
            assert!(run.out.contains(words) || run.err.contains(words), "{line}: {run:?}");
        }
    }
}
