//! Gives any bytes to every reader, for the property test and the fuzzer.

use std::{io::Cursor, sync::Arc};

use clap::ValueEnum;
use knight_solver::proto;

use super::{
    files::{
        costs::Costs,
        map::Map,
        queries::{file::QueryFile, query::Given},
        reader::GridArgs,
        text::lines::Input,
        tour::file::TourFile,
    },
    notation::{self, Style, TypedSquare},
    position::Position,
    puzzle::Puzzle,
    words,
};

const BOARDS: [Option<&[i64]>; 8] = [
    None,
    None,
    Some(&[]),
    Some(&[2, 3]),
    Some(&[3, 4]),
    Some(&[0, 0]),
    Some(&[i64::MAX, -3]),
    Some(&[2, 2, 2]),
];
/// A legend and labels.
const FLAGS: [[&str; 2]; 8] = [
    ["", ""],
    ["", ""],
    ["space=free", ""],
    ["empty=margin,-1=blocked", ""],
    ["empty=free,0=blocked,|=blocked,é=start", ""],
    ["other=blocked,0=free", ""],
    ["", "rows"],
    ["", "both"],
];

/// Reads `text` as every kind of file and argument, with the board and flags that `choice` picks.
/// Returns how many queries it gave.
pub(crate) fn read_as_anything(text: &[u8], choice: u8) -> usize {
    let board = BOARDS[usize::from(choice % 8)].map(<[i64]>::to_vec);
    let [legend, labels] = FLAGS[usize::from(choice / 8 % 8)];
    let flags = GridArgs {
        legend: legend.parse().unwrap_or_default(),
        labels: ValueEnum::from_str(labels, false).ok(),
    };
    let input = || -> Input { Box::new(Cursor::new(text.to_vec())) };
    let puzzle_on = |sides: &[i64]| {
        let style = Style::numbers(sides, false);
        let (board, piece) = (notation::board_message(sides), proto::Piece::default());
        Puzzle {
            board,
            sides: sides.into(),
            piece,
            start: None,
            target: None,
            style,
            numbers: style,
        }
    };
    _ = Map::read(input(), &flags).map(|map| map.laid_out(true));
    _ = Costs::read(input(), board.as_ref(), &flags, None)
        .map(|costs| costs.laid_out(None, Style::Chess, &mut Vec::new()));
    if let Ok(file) = TourFile::read(input(), board.clone(), &flags) {
        let mut puzzle = puzzle_on(&file.sides);
        _ = file.readings(&mut puzzle, None, false);
    }
    let given = Given { board: board.clone().map(Arc::new), ..Default::default() };
    let mut queries = 0;
    let count = |_| {
        queries += 1;
        true
    };
    _ = QueryFile::open(input(), Some(2)).map(|file| file.read(&given, count, drop));

    let text = String::from_utf8_lossy(text);
    _ = text.parse().map(|legend| GridArgs { legend, labels: None });
    if let Ok(position) = Position::parse(&text, true) {
        let mut puzzle = puzzle_on(&position.sides);
        _ = position.block(&mut puzzle);
    }
    _ = (notation::board(&text), notation::piece(&text), TypedSquare::parse_list(&text));
    _ = TypedSquare::parse(&text)
        .map(|square| square.on_board("start", &[8, 8], Style::Numbers { first: 0 }));
    let typed: Vec<_> = text.split(' ').map(String::from).collect();
    _ = (words::board(&typed), words::squares(&typed, &board.unwrap_or_default(), 2, ""));
    queries
}
