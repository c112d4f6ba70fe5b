//! Chess positions in place of the board.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::binary::*;

const OPENING: &str = "'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1'";

#[tokio::test]
async fn occupied_squares_are_blocked_except_the_ends() {
    assert_prints(&format!("moves b1 d2 --fen {OPENING}"), "1").await;
    assert_prints(
        &format!("path Ng1 f7 --fen {OPENING} --plain --count"),
        "3\ng1 f3 e5 f7\n3 shortest paths",
    )
    .await;
    assert_prints("moves a1 h8 --fen 8/8/8/8/8/1p6/2p5/N7", "-1").await;
    let tour = knight("tour --fen 8/8/8/3pp3/8/8/8/N7 --from a1").await.out;
    assert_eq!(
        (tour.matches(" #").count(), knight_with_input("verify -", &tour).await.status),
        (2, 0)
    );

    let attacked = knight(&format!("moves g1 f7 --fen {OPENING} --safe")).await;
    assert!(attacked.out == "-1\n" && attacked.err.contains("attacks the target"), "{attacked:?}");
    for (line, words) in [
        ("moves a1 h8 --fen 8/8/8", "has 3 ranks"),
        ("moves a1 h8 --fen 8", "needs / between"),
        ("moves a1 h8 --fen 8/8/8/8/8/8/8/7?", "rank 1 is \"7?\""),
        ("moves a1 h8 --fen '9/9/9/9/9/9/9/9/9 w' --safe", "this board is 9x9"),
        (
            "moves a1 b3 --fen '9/9/9/9/9/9/9/9/9 b' --piece shogi-knight",
            "put the piece on the start",
        ),
        ("moves a1 h8 --fen 8/8/8/8/8/8/8/8N", "rank 1 has 9 squares"),
        ("moves a1 h8 --fen '8/8/8/8/8/8/8/7Z b' --safe", "'Z' on rank 1"),
        ("moves a1 h8 --fen '8/8/8/8/8/8/8/8 x'", "w or b"),
        ("moves 8x8 a1 h8 --fen 8/8/8/8/8/8/8/8", "takes the place of the board"),
        ("moves a1 h8 --fen 8/8/8/3qQ3/8/8/8/8 --safe", "whose move"),
        ("moves a1 h8 --fen 8/8/8/8/8/8/8/8 --safe --piece xiangqi-horse", "pieces that jump"),
        ("moves 8 a1 h8 --safe", "--fen"),
    ] {
        assert_refuses(line, 2, words).await;
    }
}

#[tokio::test]
async fn a_position_may_have_any_sides_and_letters() {
    let horse = "--piece xiangqi-horse";
    let xiangqi = "'rnbakabnr/9/1c5c1/p1p1p1p1p/9/9/P1P1P1P1P/1C5C1/9/RNBAKABNR r'";
    let shogi = "'lnsgkgsnl/1r5+b1/9/9/9/9/9/1B5R1/LNSGKGSNL b Pp 1' --piece shogi-knight";
    for (line, moves) in [
        (format!("b1 c3 --fen {xiangqi} {horse}"), "1"),
        // The elephant on c1 and the pawns are in the way.
        (format!("b1 d2 --fen {xiangqi} {horse}"), "-1"),
        (format!("b1 b5 --fen {shogi}"), "2"),
        (format!("b9 b5 --fen {shogi}"), "2"),
        ("a3 b2 --fen p2/3/3 --move 1,1 --move 1,-1".into(), "1"),
        ("a3 b2 --fen p2/3/3 --move -1,1".into(), "1"),
        ("a3 b2 --fen P2/3/3 --move 1,1 --move 1,-1".into(), "-1"),
        ("a1 b2 --fen 'fen 111/111/111'".into(), "-1"),
        ("a1 k2 --fen 11/11 --piece 1,10".into(), "1"),
        ("a1 l2 --fen 12/11z/A11[Qq] --piece 1,11".into(), "1"),
        ("a1 c3 --fen 10/1Z~*7/Wz8 --piece wazir".into(), "4"),
    ] {
        let run = knight(&format!("moves {line}")).await;
        assert_eq!((run.status, run.out.trim_end()), (0, moves), "{line}: {run:?}");
    }
}

/// By walking each line of attack.
fn attacks(board: &[char], from: usize, to: usize) -> bool {
    let [up, right] = [(to / 8) as i64 - (from / 8) as i64, (to % 8) as i64 - (from % 8) as i64];
    let far = up.abs().max(right.abs());
    let is_clear = || {
        (1..far).all(|step| {
            board[(from as i64 + step * (8 * up.signum() + right.signum())) as usize] == '1'
        })
    };
    let (is_straight, is_diagonal) = (up * right == 0, up.abs() == right.abs());
    match board[from].to_ascii_lowercase() {
        'p' => right.abs() == 1 && up == if board[from] == 'P' { 1 } else { -1 },
        'n' => (up * right).abs() == 2,
        'k' => far == 1,
        'r' => is_straight && is_clear(),
        'b' => is_diagonal && is_clear(),
        _ => (is_straight || is_diagonal) && is_clear(),
    }
}

#[tokio::test]
async fn safe_blocks_what_the_other_side_attacks_with_the_mover_lifted() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(18);
    for _ in 0..60 {
        let mut board = ['1'; 64];
        for _ in 0..random.random_range(1..12) {
            board[random.random_range(0..64)] = b"KQRBNPkqrbnp"[random.random_range(0..12)] as char;
        }
        let start = random.random_range(0..64);
        board[start] = ['N', 'n', '1'][random.random_range(0..3)];
        let side = ['w', 'b'][random.random_range(0..2)];
        let ranks: Vec<String> = board.chunks(8).rev().map(String::from_iter).collect();
        let is_white = board[start] == 'N' || (board[start] == '1' && side == 'w');
        board[start] = '1';
        let enemies: Vec<_> = (0..64)
            .filter(|&at| board[at] != '1' && board[at].is_uppercase() != is_white)
            .collect();
        let is_blocked = |&at: &usize| {
            at != start
                && (board[at] != '1' || enemies.iter().any(|&enemy| attacks(&board, enemy, at)))
        };
        let name = |at: usize| format!("{}{}", (b'a' + at as u8 % 8) as char, at / 8 + 1);
        let blocked: String =
            (0..64).filter(is_blocked).map(|at| format!(" --blocked {}", name(at))).collect();
        let expected = knight(&format!("field 8 {}{blocked}", name(start))).await.out;
        let line = format!("field {} --fen '{} {side}' --safe", name(start), ranks.join("/"));
        assert_prints(&line, expected.trim_end()).await;
    }
}
