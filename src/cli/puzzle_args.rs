//! The board, piece and squares of a command, from its arguments.

use std::path::{Path, PathBuf};

use clap::Args;
use knight_solver::proto;
use tonic::{Request, Response, Status};

use super::{
    client::{Client, ClientArgs, with_affinity},
    failure::{Failure, Result},
    files::{
        costs::Costs,
        map::Map,
        notes::Notes,
        reader::GridArgs,
        text::lines::{self, Input},
    },
    notation,
    notation::{Sides, Style, TypedSquare},
    output,
    position::PositionArgs,
    puzzle::Puzzle,
    words,
};

/// The flags that every question about a board takes.
#[derive(Args, Debug)]
pub(crate) struct PuzzleArgs {
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// A name (camel, zebra, king, xiangqi-horse, shogi-knight, ...), a leap (2,3), or several (knight+camel), each perhaps with a weight for costs (knight*3+wazir) [default: knight]
    #[arg(long, value_name = "PIECE", help_heading = HEADING)]
    piece: Option<String>,
    /// One move in one direction, as rows and columns (2,-1), perhaps over squares that must be free ("2,1 over 1,0"); may be repeated, and adds to --piece if that is given
    #[arg(long = "move", value_name = "MOVE", help_heading = HEADING)]
    piece_moves: Vec<String>,
    /// Squares that the piece may not land on, as in "b3 c2" or "2,3 3,2"; may be repeated
    #[arg(long, value_name = "SQUARES", help_heading = HEADING)]
    blocked: Vec<String>,
    /// A map in place of the board: . or 0 is free, # * or 1 is blocked, S is the start and T the target; or a MovingAI map, a PNG or PGM picture, or a .npy array
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub(crate) map: Option<PathBuf>,
    #[command(flatten, next_help_heading = HEADING)]
    pub(crate) grids: GridArgs,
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
    /// The start and the target, where flags give them. The words then fill the other places.
    pub(crate) ends: [Option<&'a str>; 2],
    /// Whether the command needs no start, so that `4 4 4` may be a box.
    pub(crate) is_start_optional: bool,
    pub(crate) position: Option<&'a PositionArgs>,
    /// Squares that the command places itself. Their notation counts as that of the others.
    pub(crate) squares: &'a [&'a [TypedSquare]],
    pub(crate) costs: Option<&'a Path>,
}

impl PuzzleArgs {
    /// Connects, and makes one call about `puzzle`, with a `method` such as `Client::min_moves`.
    pub(crate) async fn ask<Message, Reply>(
        &self,
        puzzle: &Puzzle,
        method: impl AsyncFnOnce(
            &mut Client,
            Request<Message>,
        ) -> std::result::Result<Response<Reply>, Status>,
        message: Message,
    ) -> Result<Reply> {
        let request =
            with_affinity(message, &puzzle.sides, puzzle.start.as_deref().unwrap_or_default());
        let reply = method(&mut self.client.connect().await?, request).await;
        reply.map(Response::into_inner).map_err(|status| puzzle.failure(status))
    }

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

    /// Whether `--blocked` has a square in numbers, which `--zero-based` would move.
    pub(crate) fn blocks_by_numbers(&self) -> Result<bool> {
        Ok(TypedSquare::parse_lists(&self.blocked)?.iter().any(|square| !square.is_chess))
    }

    pub(crate) fn read_map(&self) -> Result<Option<Map>> {
        self.map.as_deref().map(|path| self.read_map_at(path)).transpose()
    }

    pub(crate) fn read_map_at(&self, path: &Path) -> Result<Map> {
        read_file(path, |input| Map::read(input, &self.grids), Map::notes)
    }

    /// A tour's puzzle, whose last square is the target. Only `to` sets that, and not a map's mark.
    pub(crate) fn read_tour(
        &self,
        words: &[String],
        ends: [Option<&str>; 2],
        position: &PositionArgs,
    ) -> Result<Puzzle> {
        let extras = Extras {
            ends,
            is_start_optional: true,
            position: Some(position),
            ..Default::default()
        };
        let mut puzzle = self.read(words, 1, extras)?;
        puzzle.target.take_if(|_| ends[1].is_none());
        Ok(puzzle)
    }

    /// `words` are the board, unless a map, costs or a position take its place, and then up to
    /// `most_squares` squares.
    pub(crate) fn read(
        &self,
        words: &[String],
        most_squares: usize,
        extras: Extras<'_>,
    ) -> Result<Puzzle> {
        let Extras { ends: flagged, is_start_optional, position, squares, costs } = extras;
        let words = notation::rejoined(words);
        let map = self.read_map()?;
        if map.is_none() && costs.is_none() && self.grids.is_given() {
            return Err(Failure::bad_input(
                "--legend and --labels say how to read a grid; give --map",
            ));
        }
        let position = position.map(PositionArgs::read).transpose()?.flatten();
        let numbers: Option<Vec<_>> = words.iter().map(|word| notation::integer(word)).collect();
        match (numbers.as_deref(), &map) {
            (Some(&[a, b, c]), None) if is_start_optional => {
                return Err(Failure::bad_input(format!(
                    "write {a}x{b}x{c} for a box, or {a} {b},{c} for a board and a start"
                )));
            }
            (Some(numbers), Some(map)) if numbers == map.sides() => {
                return Err(Failure::bad_input(
                    "a map takes the place of the board; for a square, put a comma between its numbers",
                ));
            }
            _ => {}
        }
        let (sides, words, mut hint) = match (&map, &position) {
            (Some(map), _) => {
                (Some(map.sides().clone()), &words[..], "; a map takes the place of the board")
            }
            (_, Some(position)) => (
                Some(position.sides.to_vec()),
                &words[..],
                "; --fen takes the place of the board, and needs quotes",
            ),
            _ => match words::board(&words) {
                Ok((sides, rest)) => (Some(sides), rest, ""),
                Err(failure) if costs.is_none() && !words.is_empty() => return Err(failure),
                Err(_) => (None, &words[..], ""),
            },
        };
        if hint.is_empty() && !self.blocked.is_empty() {
            hint = "; for several squares, write --blocked b3,c2 or put them in quotes";
        }
        let read = |input| Costs::read(input, sides.as_ref(), &self.grids, map.as_ref());
        let costs = costs.map(|path| read_file(path, read, Costs::notes)).transpose()?;
        let sides = sides.or_else(|| costs.as_ref().map(|costs| costs.sides().clone()));
        let sides =
            sides.ok_or_else(|| Failure::bad_input("give a board, such as 8x8, or --map"))?;

        if let [word] = words
            && (is_start_optional || map.is_some())
            && follows_blocked(word)
        {
            output::remark(format_args!(
                "{word:?} is not blocked, but an end; for several squares, write --blocked b3,c2"
            ));
        }
        let open_places = flagged[..most_squares].iter().filter(|end| end.is_none()).count();
        let mut typed = words::squares(words, &sides, open_places, hint)?.into_iter();
        let mut ends = [None, None];
        for (end, flag) in ends.iter_mut().zip(flagged) {
            *end = flag.map(TypedSquare::parse).transpose()?.or_else(|| typed.next());
        }
        let typed = ends.iter().flatten().chain(squares.iter().copied().flatten());
        let mut is_chess: Vec<_> = typed.map(|square| square.is_chess).collect();
        is_chess.extend(position.as_ref().map(|_| true));
        let mut puzzle = self.on_terrain(sides, map.as_ref(), costs.as_ref(), &is_chess)?;
        let [start, target] = ends;
        let target_role = if most_squares == 1 { "end" } else { "target" };
        puzzle.start =
            start.map(|start| puzzle.place("start", start)).transpose()?.or(puzzle.start);
        puzzle.target =
            target.map(|target| puzzle.place(target_role, target)).transpose()?.or(puzzle.target);
        position.map_or(Ok(()), |position| position.block(&mut puzzle))?;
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
            puzzle.board.costs =
                costs.laid_out(map, puzzle.style, &mut puzzle.board.blocked_mask)?;
        }
        puzzle.block(blocked)?;
        Ok(puzzle)
    }
}

/// As `c2` does in `--blocked b3 c2`.
fn follows_blocked(word: &str) -> bool {
    let arguments: Vec<_> = std::env::args_os().collect();
    arguments.windows(3).any(|three| three[0] == "--blocked" && three[2] == word)
}

/// Reads a map or costs, and says what was skipped.
fn read_file<T>(
    path: &Path,
    read: impl FnOnce(Input) -> Result<T>,
    notes: fn(&T) -> &Notes,
) -> Result<T> {
    let grid = read(lines::open(path, |file, _| file)?).map_err(|failure| failure.in_file(path))?;
    notes(&grid).iter().for_each(|note| output::remark(format_args!("{}: {note}", path.display())));
    Ok(grid)
}

/// The flags that give a start and a target, as a map may need for one of them alone.
#[derive(Args, Debug)]
pub(crate) struct EndArgs {
    /// The start, in place of a word or a map's mark
    #[arg(long, value_name = "SQUARE")]
    from: Option<String>,
    /// The target, in place of a word or a map's mark
    #[arg(long, value_name = "SQUARE")]
    to: Option<String>,
}

impl EndArgs {
    pub(crate) fn get(&self) -> [Option<&str>; 2] {
        [self.from.as_deref(), self.to.as_deref()]
    }
}
