//! The flags of the commands that go by costs.

use std::path::PathBuf;

use clap::Args;
use knight_solver::proto;

use super::{
    failure::{Failure, Result},
    notation::{self, Point, TypedSquare},
    position::PositionArgs,
    puzzle::Puzzle,
    puzzle_args::{Extras, HEADING, PuzzleArgs},
};

#[derive(Args, Debug)]
pub(crate) struct CostArgs {
    /// More starts, as in "b3 c2"; may be repeated. Starts may be blocked
    #[arg(long, value_name = "SQUARES")]
    from: Vec<String>,
    /// Go no further than this cost. Without costs or weights, each move costs 1
    #[arg(long, value_name = "COST")]
    pub(crate) max_cost: Option<u64>,
    /// A grid of what it costs to land on each square, 0 to 255, with # or inf for blocked, as text, greys or a .npy array; may take the place of the board
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    costs: Option<PathBuf>,
    /// Give some squares another cost, as in "b3 c2=9"; may be repeated
    #[arg(long, value_name = "SQUARES=COST", help_heading = HEADING)]
    set_cost: Vec<String>,
}

impl CostArgs {
    pub(crate) fn is_given(&self) -> bool {
        self.max_cost.is_some()
            || self.costs.is_some()
            || !self.set_cost.is_empty()
            || !self.from.is_empty()
    }

    /// The puzzle, and all its starts. `others` are squares that the command places itself.
    pub(crate) fn read(
        &self,
        (flags, position): (&PuzzleArgs, Option<&PositionArgs>),
        words: &[String],
        most_squares: usize,
        others: &[TypedSquare],
    ) -> Result<(Puzzle, Vec<Point>)> {
        let from = TypedSquare::parse_lists(&self.from)?;
        let (changed, costs) = self.changes()?;
        let extras = Extras {
            squares: &[&from, others, &changed],
            costs: self.costs.as_deref(),
            is_start_optional: !from.is_empty() || most_squares == 0,
            position,
            ..Default::default()
        };
        let mut puzzle = flags.read(words, most_squares, extras)?;
        for (square, cost) in puzzle.place_all("square", changed)?.iter().zip(costs) {
            let square = Some(notation::square_message(square));
            puzzle.board.changed_costs.push(proto::SquareCost { square, cost: cost.into() });
        }
        let mut starts = puzzle.place_all("start", from)?;
        starts.splice(..0, puzzle.start.take().filter(|_| most_squares > 0));
        puzzle.start = starts.first().cloned();
        Ok((puzzle, starts))
    }

    fn changes(&self) -> Result<(Vec<TypedSquare>, Vec<u8>)> {
        let mut changes = Vec::new();
        for text in &self.set_cost {
            let parts = text
                .rsplit_once('=')
                .and_then(|(squares, cost)| Some((squares, cost.trim().parse::<u8>().ok()?)));
            let (squares, cost) = parts.ok_or_else(|| {
                Failure::bad_input(format!("can't read --set-cost {text:?}; write squares and a cost from 0 to 255, as in b3=9"))
            })?;
            changes
                .extend(TypedSquare::parse_list(squares)?.into_iter().map(|square| (square, cost)));
        }
        Ok(changes.into_iter().unzip())
    }
}
