//! The parsers never panic, and what is printed reads back.

use knight_solver::proto;
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::{
    any_input::read_as_anything,
    notation,
    notation::{Style, TypedSquare},
};

/// Text made of the pieces that the parsers look for.
fn plausible_text() -> impl Strategy<Value = String> {
    let pieces: Vec<_> = "0~1~2~8~-~-1~9223372036854775807~1e18~10^99~.~.0~,~;~\t~ ~ ~\n~\n~\r~\"~(~)~[~]~{~}~:~x~×~by~inf~a~b~e4~zzzzzzzzzzzzzzzz1~#~*~S~T~+~knight~move~over~and~│~layer ~sep=~é~\u{feff}~# board=~board,start,target\n~rows cols start_row start_col target_row target_col\n~{\"board\":~\"squares\":~[[~]]~],[~|~=~Nf3~a1-c2~1. ~Move ~1 2 3\n~a b c\n~,,\n~5 5\n~row,col\n~empty=free".split('~').collect();
    prop_oneof![9 => prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat()), 1 => any::<Vec<char>>().prop_map(String::from_iter)]
}

#[test]
fn the_commands_are_well_formed() {
    <super::Cli as clap::CommandFactory>::command().debug_assert();
}

proptest! {
    #![proptest_config(Config { cases: 20_000, rng_seed: RngSeed::Fixed(1759), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_makes_a_parser_panic(text in plausible_text(), choice: u8) {
        let queries = read_as_anything(text.as_bytes(), choice);
        // Only a list puts more than one on a line, and each is then set off by a bracket, comma or quote.
        let items = if text.contains(['[', '(', '{']) { text.matches(['[', '(', '{', ']', ')', '}', ',', '"', '\'']).count() } else { 0 };
        prop_assert!(queries <= text.split(['\n', '\r']).count() + items);
    }

    #[test]
    fn squares_boards_and_pieces_read_back(square in prop::collection::vec(1..=1_000_000_000_000_000_000_i64, 2..=8), shift in 0..60_u32, legs in prop::collection::vec((0..9_u32, 1..9_u32), 1..4), moves in prop::collection::vec(prop::collection::vec([-9..9, -9..9], 1..4), 0..3), name in prop::sample::select(vec!["", "shogi-knight", "xiangqi-horse*3+janggi-elephant"])) {
        let square: Vec<_> = square.iter().map(|at: &i64| (at >> shift) + 1).collect();
        for style in [Style::Chess, Style::Numbers { first: 0 }, Style::Numbers { first: 1 }] {
            prop_assert_eq!(&TypedSquare::parse(&style.write(&square)).unwrap().coordinates(style), &square);
        }
        prop_assert_eq!(notation::board(&notation::board_text(&square)), Ok(square));
        let piece = proto::Piece {
            leaps: legs.into_iter().map(|(a, b)| proto::Leap { a, b, weight: b }).collect(),
            moves: moves.iter().map(|squares| proto::Move { offset: squares[0].into(), over: squares[1..].concat(), weight: squares.len() as u32 }).collect(),
            name: name.into(),
        };
        prop_assert_eq!(notation::piece(&notation::piece_text(&piece)), Ok(piece));
    }
}
