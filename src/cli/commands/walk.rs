//! `knight walk`.

use clap::{Args, Subcommand};
use knight_solver::proto;
use serde_json::{Value, json};

use super::hit::HitArgs;
use crate::cli::{
    client::Client,
    failure::{Exit, Failure, Result},
    notation::rounded,
    output::Output,
    puzzle::Puzzle,
    puzzle_args::{Extras, PuzzleArgs},
};

#[derive(Subcommand, Debug)]
pub(crate) enum WalkCommand {
    /// Print the mean time to come back to the start, as an exact fraction
    #[command(after_help = "Examples:\n  knight walk return 8x8x8 1,1,1")]
    Return(WalkArgs),
    /// Print the mean time to reach a target, from one square or from all
    Hit(HitArgs),
    /// Make random walks to a target, or back to the start, and print their mean length and its standard error
    #[command(
        after_help = "Examples:\n  knight walk simulate 8x8 a1 --walks 100000 --seed 7\n  knight walk simulate 8x8 a1 --cover"
    )]
    Simulate {
        /// How many walks to make
        #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(2..))]
        walks: u64,
        /// The same seed gives the same result
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
        /// In place of a target: end once every square in reach has been visited
        #[arg(long, conflicts_with = "to")]
        cover: bool,
        #[command(flatten)]
        args: WalkArgs,
    },
    /// Count the walks of an exact length: from any square without a start, and to any without a target
    #[command(
        after_help = "Examples:\n  knight walk count inf 0,0 0,0 --moves 18\n  knight walk count 4x3 --blocked \"4,1 4,3\" --moves 9"
    )]
    Count {
        /// The length of the walks
        #[arg(long, value_name = "N")]
        moves: u32,
        /// Print instead the chance that random moves, legal or not, make such a walk
        #[arg(long)]
        probability: bool,
        #[command(flatten)]
        args: WalkArgs,
    },
}

#[derive(Args, Debug)]
pub(crate) struct WalkArgs {
    /// The board (8x8, 8x8x8) and its squares (a1, or row and column as in 1,1)
    #[arg(value_name = "BOARD START [TARGET]")]
    words: Vec<String>,
    /// The target, where no start is given or a map marks that
    #[arg(long, value_name = "SQUARE")]
    to: Option<String>,
    #[command(flatten)]
    puzzle: PuzzleArgs,
}

impl WalkCommand {
    pub(crate) async fn run(self) -> Result<Exit> {
        match self {
            Self::Hit(args) => args.run().await,
            Self::Return(args) if args.to.is_some() => {
                Err(Failure::bad_input("a return has no target; for --to, use `walk hit`"))
            }
            Self::Return(args) => {
                let (output, puzzle) = (Output::new(), args.read(1, false)?.with_start()?);
                let request = proto::ReturnTimeRequest {
                    board: puzzle.board(),
                    piece: puzzle.piece(),
                    start: puzzle.start(),
                };
                let time = args.puzzle.ask(&puzzle, Client::return_time, request).await?;
                let exact = Some(time.exact).filter(|exact| !exact.is_empty());
                let json = json!({ "mean_moves": time.mean_moves, "exact": exact, "edges": time.edges, "degree": time.degree });
                args.answer(output, exact.unwrap_or_else(|| "inf".into()), &json)
            }
            Self::Simulate { walks, seed, cover, args } => {
                let (output, puzzle) =
                    (Output::new(), args.read(if cover { 1 } else { 2 }, false)?.with_start()?);
                let (board, piece, start) = (puzzle.board(), puzzle.piece(), puzzle.start());
                // A map may mark one.
                let target = puzzle.target().filter(|_| !cover);
                let request =
                    proto::SimulateWalksRequest { board, piece, start, target, walks, seed, cover };
                let proto::SimulateWalksResponse { mean_moves, standard_error, walks } =
                    args.puzzle.ask(&puzzle, Client::simulate_walks, request).await?;
                let text = format!("{} ± {}", rounded(mean_moves, 7), rounded(standard_error, 3));
                let json = json!({ "mean_moves": mean_moves, "standard_error": standard_error, "walks": walks });
                args.answer(output, text, &json)
            }
            Self::Count { moves, probability, args } => {
                let (output, puzzle) = (Output::new(), args.read(2, true)?);
                let (board, piece, start, target) =
                    (puzzle.board(), puzzle.piece(), puzzle.start(), puzzle.target());
                let request = proto::CountWalksRequest { board, piece, start, target, moves };
                let count = args.puzzle.ask(&puzzle, Client::count_walks, request).await?;
                let json = json!({ "walks": count.walks, "probability": count.probability });
                args.answer(
                    output,
                    if probability { json["probability"].to_string() } else { count.walks },
                    &json,
                )
            }
        }
    }
}

impl WalkArgs {
    fn read(&self, most_squares: usize, is_start_optional: bool) -> Result<Puzzle> {
        let extras =
            Extras { ends: [None, self.to.as_deref()], is_start_optional, ..Default::default() };
        self.puzzle.read(&self.words, most_squares, extras)
    }

    fn answer(&self, output: Output, text: String, json: &Value) -> Result<Exit> {
        output.answer(if self.puzzle.json { json.to_string() } else { text })?;
        Ok(Exit::Answered)
    }
}
