//! `knight path`.

use std::{collections::BTreeSet, io::Write};

use clap::Args;
use knight_solver::proto;
use serde_json::{Value, json};

use crate::cli::{
    client::Client,
    failure::{Exit, Result},
    notation,
    notation::{Point, TypedSquare},
    output::Output,
    picture::{Frame, Picture, PictureArgs},
    position::PositionArgs,
    puzzle::Puzzle,
    puzzle_args::{EndArgs, Extras, PuzzleArgs},
};

#[derive(Args, Debug)]
#[command(after_help = "\
Prints the number of moves (or -1), then the squares, then a grid if it is small.

Examples:
  knight path 8x8 a1 h8 --count
  knight path 8x8 a1 e4 --all
  knight path 8x8 a1 a1 --via a8,h1,h8 --any-order
  knight path --map maze.txt --svg path.svg")]
pub(crate) struct PathArgs {
    /// The board (8x8, 8x8x8, inf) and two squares (a1, or row and column as in 1,1)
    #[arg(value_name = "BOARD START TARGET")]
    words: Vec<String>,
    #[command(flatten)]
    ends: EndArgs,
    /// Also count the shortest paths
    #[arg(long)]
    count: bool,
    /// Print every shortest path, one a line
    #[arg(long, conflicts_with_all = ["count", "via"])]
    all: bool,
    /// With --all, stop after so many paths
    #[arg(long, value_name = "PATHS", requires = "all", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
    /// Squares to land on along the way, as in "b3 c2"; may be repeated
    #[arg(long, value_name = "SQUARES")]
    via: Vec<String>,
    /// Visit those in whichever order is shortest
    #[arg(long, requires = "via", conflicts_with = "count")]
    any_order: bool,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    position: PositionArgs,
}

impl PathArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let via = TypedSquare::parse_lists(&self.via)?;
        let extras = Extras {
            ends: self.ends.get(),
            position: Some(&self.position),
            squares: &[&via],
            ..Default::default()
        };
        let puzzle = self.puzzle.read(&self.words, 2, extras)?.with_both_ends()?;
        let via = puzzle.place_all("waypoint", via)?;
        let mut output = Output::new();
        match self.all {
            true => self.print_all(&puzzle, &mut output).await?,
            false => self.print_one(&puzzle, &via, &mut output).await?,
        }
        output.flush()?;
        Ok(Exit::Answered)
    }

    async fn print_one(&self, puzzle: &Puzzle, via: &[Point], output: &mut Output) -> Result<()> {
        let request = proto::ShortestPathRequest {
            board: puzzle.board(),
            start: puzzle.start(),
            target: puzzle.target(),
            piece: puzzle.piece(),
            count_paths: self.count,
            via: via.iter().map(|square| notation::square_message(square)).collect(),
            any_order: self.any_order,
        };
        let reply = self.puzzle.ask(puzzle, Client::shortest_path, request).await?;
        let path: Vec<Point> = reply.path.iter().map(notation::point).collect();

        let picture = |frame| Picture::of_route(puzzle, frame, &path, 0, false);
        let grid =
            self.picture.draw(frame_around(puzzle, path.iter()), self.puzzle.json, picture)?;
        if self.puzzle.json {
            let mut answer = json!({ "moves": reply.moves, "path": as_json(puzzle, &path) });
            if self.count {
                answer["number_of_paths"] = reply.number_of_paths.into();
            }
            return Ok(writeln!(output, "{answer}")?);
        }
        writeln!(output, "{}", reply.moves)?;
        if !path.is_empty() {
            writeln!(output, "{}", puzzle.style.write_all(&path).join(" "))?;
        }
        if self.count {
            let plural = if reply.number_of_paths == "1" { "" } else { "s" };
            writeln!(output, "{} shortest path{plural}", reply.number_of_paths)?;
        }
        Ok(grid.filter(|_| !path.is_empty()).map_or(Ok(()), |grid| grid.append(output))?)
    }

    async fn print_all(&self, puzzle: &Puzzle, output: &mut Output) -> Result<()> {
        let json = self.puzzle.json;
        let request = proto::ListPathsRequest {
            board: puzzle.board(),
            start: puzzle.start(),
            target: puzzle.target(),
            piece: puzzle.piece(),
            limit: self.limit,
        };
        let mut replies = self.puzzle.ask(puzzle, Client::list_paths, request).await?;
        let may_draw = self.picture.wanted(&frame_around(puzzle, [].iter()), json)?.any();
        let mut next = replies.message().await?;
        let moves = next.as_ref().map_or(-1, |first| first.path.len() as i64 - 1);
        match json {
            true => write!(output, r#"{{"moves":{moves},"paths":["#)?,
            false => writeln!(output, "{moves}")?,
        }
        // Each move once, after the number of its first square, however many paths share it.
        let mut drawn = BTreeSet::new();
        while let Some(reply) = next {
            let path: Vec<Point> = reply.path.iter().map(notation::point).collect();
            if may_draw {
                drawn.extend((0..).zip(path.windows(path.len().min(2)).map(<[_]>::to_vec)));
            }
            match json {
                true => write!(output, "{}", as_json(puzzle, &path))?,
                false => writeln!(output, "{}", puzzle.style.write_all(&path).join(" "))?,
            }
            if self.picture.is_unwanted(output) {
                return Ok(());
            }
            next = replies.message().await?;
            if json && next.is_some() {
                write!(output, ",")?;
            }
        }
        if json {
            writeln!(output, "]}}")?;
        }
        if !may_draw {
            return Ok(());
        }
        let frame = frame_around(puzzle, drawn.iter().flat_map(|(_, ends)| ends));
        let lines = drawn.iter().map(|(number, ends)| (*number, &ends[..]));
        let grid =
            self.picture.draw(frame, json, |frame| Picture::of_routes(puzzle, frame, lines))?;
        Ok(grid.filter(|_| moves >= 0).map_or(Ok(()), |grid| grid.append(output))?)
    }
}

fn frame_around<'a>(puzzle: &'a Puzzle, squares: impl Iterator<Item = &'a Point>) -> Frame {
    Frame::around(puzzle, &squares.chain(&puzzle.start).chain(&puzzle.target).collect::<Vec<_>>())
}

fn as_json(puzzle: &Puzzle, path: &[Point]) -> Value {
    path.iter().map(|square| puzzle.numbers.shifted(square)).collect()
}
