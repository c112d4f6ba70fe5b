//! The board, piece and squares of a command, from its arguments.

use std::path::{Path, PathBuf};

use clap::Args;
use knight_solver::proto;

use super::{
    client::ClientArgs,
    failure::{Failure, Result},
    files::{costs::Costs, map::Map},
    notation,
    notation::{Sides, Style, TypedSquare},
    puzzle::Puzzle,
};

/// The flags that every question about a board takes.
#[derive(Args, Debug)]
pub(crate) struct PuzzleArgs {
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// A name (camel, zebra, king, xiangqi-horse, shogi-knight, ...), a leap (2,3), or several (knight+camel) [default: knight]
    #[arg(long, value_name = "PIECE", help_heading = HEADING)]
    piece: Option<String>,
    /// One move in one direction, as rows and columns (2,-1), perhaps over squares that must be free ("2,1 over 1,0"); may be repeated, and adds to --piece if that is given
    #[arg(long = "move", value_name = "MOVE", help_heading = HEADING)]
    piece_moves: Vec<String>,
    /// Squares that the piece may not land on, as in "b3 c2" or "2,3 3,2"; may be repeated
    #[arg(long, value_name = "SQUARES", help_heading = HEADING)]
    blocked: Vec<String>,
    /// A map in place of the board: . or 0 is free, # * or 1 is blocked, S is the start and T the target; or a MovingAI map
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub(crate) map: Option<PathBuf>,
    /// Count rows and columns from 0
    #[arg(long, help_heading = HEADING)]
    pub(crate) zero_based: bool,
    #[command(flatten)]
    pub(crate) client: ClientArgs,
}

pub(crate) const HEADING: &str = "Board and piece";

/// What a command's own flags add to its puzzle.
#[derive(Default)]
pub(crate) struct Extras<'a> {
    /// A square that takes the last place of those among the words.
    pub(crate) last: Option<&'a str>,
    /// Squares that the command places itself. Their notation counts as that of the others.
    pub(crate) squares: &'a [&'a [TypedSquare]],
    pub(crate) costs: Option<&'a Path>,
}

impl PuzzleArgs {
    pub(crate) fn names_a_piece(&self) -> bool {
        self.piece.is_some() || !self.piece_moves.is_empty()
    }

    fn piece(&self) -> Result<proto::Piece> {
        let mut piece = match &self.piece {
            Some(text) => notation::piece(text)?,
            None if self.piece_moves.is_empty() => notation::piece("knight")?,
            None => proto::Piece::default(),
        };
        for text in &self.piece_moves {
            piece.moves.push(notation::one_move(text)?);
        }
        Ok(piece)
    }

    pub(crate) fn read_map(&self) -> Result<Option<Map>> {
        self.map.as_deref().map(Map::read).transpose()
    }

    /// `words` are the board, unless there is a map, and then up to `most_squares` squares.
    /// `last` is a square that was given by a flag, and takes the last of those places.
    pub(crate) fn read(
        &self,
        words: &[String],
        most_squares: usize,
        last: Option<&str>,
    ) -> Result<Puzzle> {
        self.read_with(words, most_squares, Extras { last, ..Default::default() })
    }

    /// The same for a tour, whose last square is the target. Only `to` sets that, and not a map's mark.
    pub(crate) fn read_tour(
        &self,
        words: &[String],
        from: Option<&str>,
        to: Option<&str>,
    ) -> Result<Puzzle> {
        let to = to.map(TypedSquare::parse).transpose()?;
        let mut puzzle = self.read_with(
            words,
            1,
            Extras { last: from, squares: &[to.as_slice()], costs: None },
        )?;
        puzzle.target = to.map(|end| puzzle.place("end", end)).transpose()?;
        Ok(puzzle)
    }

    /// The same, where a file of costs may also take the place of the board.
    pub(crate) fn read_with(
        &self,
        words: &[String],
        most_squares: usize,
        Extras { last, squares, costs }: Extras<'_>,
    ) -> Result<Puzzle> {
        let mut words = notation::rejoined(words).into_iter().peekable();
        let map = self.read_map()?;
        let sides = match &map {
            Some(map) => Some(map.sides.to_vec()),
            None => {
                let board =
                    words.next_if(|word| costs.is_none() || TypedSquare::parse(word).is_err());
                board.map(|word| notation::board(&word)).transpose()?
            }
        };
        let costs = costs.map(|path| Costs::read(path, sides.as_ref())).transpose()?;
        let sides = sides.or_else(|| costs.as_ref().map(|costs| costs.sides().clone()));
        let sides =
            sides.ok_or_else(|| Failure::bad_input("give a board, such as 8x8, or --map"))?;
        let mut ends = [None, None];
        for (end, word) in
            ends.iter_mut().zip(words.by_ref().take(most_squares - usize::from(last.is_some())))
        {
            *end = Some(TypedSquare::parse(&word)?);
        }
        if let Some(extra) = words.next() {
            let hint = if map.is_some() { "; a map takes the place of the board" } else { "" };
            return Err(Failure::bad_input(format!(
                "{:?} is one argument too many{hint}",
                extra.trim()
            )));
        }
        if let Some(last) = last {
            ends[most_squares - 1] = Some(TypedSquare::parse(last)?);
        }

        let typed = ends.iter().flatten().chain(squares.iter().copied().flatten());
        let is_chess: Vec<_> = typed.map(|square| square.is_chess).collect();
        let mut puzzle = self.on_terrain(sides, map.as_ref(), costs.as_ref(), &is_chess)?;
        let [start, target] = ends;
        puzzle.start =
            start.map(|start| puzzle.place("start", start)).transpose()?.or(puzzle.start);
        puzzle.target =
            target.map(|target| puzzle.place("target", target)).transpose()?.or(puzzle.target);
        Ok(puzzle)
    }

    /// The puzzle with the flags' piece and obstacles. `is_chess` says how its squares were written.
    pub(crate) fn on_board(
        &self,
        sides: Sides,
        map: Option<&Map>,
        is_chess: &[bool],
    ) -> Result<Puzzle> {
        self.on_terrain(sides, map, None, is_chess)
    }

    fn on_terrain(
        &self,
        sides: Sides,
        map: Option<&Map>,
        costs: Option<&Costs>,
        is_chess: &[bool],
    ) -> Result<Puzzle> {
        let blocked = TypedSquare::parse_lists(&self.blocked)?;
        let is_chess: Vec<_> =
            is_chess.iter().copied().chain(blocked.iter().map(|square| square.is_chess)).collect();
        let is_drawn = map.is_some() || costs.is_some();
        if is_drawn && is_chess.contains(&true) && is_chess.contains(&false) {
            return Err(Failure::bad_input(
                "on a map, write all squares one way: numbers count rows from the top, and chess squares from the bottom",
            ));
        }
        let numbers = Style::numbers(&sides, self.zero_based);
        let mut puzzle = Puzzle {
            board: notation::board_message(&sides),
            piece: self.piece()?,
            start: None,
            target: None,
            style: if is_chess.first() == Some(&true) { Style::Chess } else { numbers },
            numbers,
            sides,
        };
        if let Some(map) = map {
            (puzzle.board.blocked_mask, [puzzle.start, puzzle.target]) =
                map.laid_out(puzzle.style == Style::Chess);
        }
        if let Some(costs) = costs {
            // Beside a map, the grid lies as the map does.
            let bottom_up = puzzle.style == Style::Chess || (costs.is_chess() && map.is_none());
            let mask = &mut puzzle.board.blocked_mask;
            puzzle.board.costs = costs.laid_out(bottom_up, puzzle.style, mask)?;
        }
        puzzle.block(blocked)?;
        Ok(puzzle)
    }
}
