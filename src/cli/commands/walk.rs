//! `knight walk`.

use clap::{Args, Subcommand};
use knight_solver::proto;
use serde_json::{Value, json};

use crate::cli::{
    client::Client,
    failure::{Exit, Failure, Result},
    output::Output,
    puzzle_args::{Extras, PuzzleArgs},
};

#[derive(Subcommand, Debug)]
pub(crate) enum WalkCommand {
    /// Print the mean time to come back to the start, as an exact fraction
    #[command(after_help = "Examples:\n  knight walk return 8x8x8 1,1,1")]
    Return(WalkArgs),
    /// Print the mean time to reach a target
    #[command(after_help = "Examples:\n  knight walk hit 8x8 a1 h8")]
    Hit(WalkArgs),
    /// Make random walks to a target, or back to the start, and print their mean length and its standard error
    #[command(after_help = "Examples:\n  knight walk simulate 8x8 a1 --walks 100000 --seed 7")]
    Simulate {
        /// How many walks to make
        #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(2..))]
        walks: u64,
        /// The same seed gives the same result
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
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
        let output = Output::new();
        let (Self::Return(args)
        | Self::Hit(args)
        | Self::Simulate { args, .. }
        | Self::Count { args, .. }) = &self;
        let read = |most_squares| {
            let is_start_optional = matches!(self, Self::Count { .. });
            let extras = Extras {
                ends: [None, args.to.as_deref()],
                is_start_optional,
                ..Default::default()
            };
            args.puzzle.read(&args.words, most_squares, extras)
        };
        let puzzle = match &self {
            Self::Return(_) if args.to.is_some() => {
                return Err(Failure::bad_input("a return has no target; for --to, use `walk hit`"));
            }
            Self::Return(_) => read(1)?.with_start()?,
            Self::Hit(_) => read(2)?.with_both_ends()?,
            Self::Simulate { .. } => read(2)?.with_start()?,
            Self::Count { .. } => read(2)?,
        };
        let board = puzzle.board();
        let piece = puzzle.piece();
        let start = puzzle.start();
        let target = puzzle.target();

        let (text, json): (String, Value) = match self {
            Self::Return(_) => {
                let request = proto::ReturnTimeRequest { board, piece, start };
                let time = args.puzzle.ask(&puzzle, Client::return_time, request).await?;
                let exact = Some(time.exact).filter(|exact| !exact.is_empty());
                let json = json!({ "mean_moves": time.mean_moves, "exact": exact, "edges": time.edges, "degree": time.degree });
                (exact.unwrap_or_else(|| "inf".into()), json)
            }
            Self::Hit(_) => {
                let request = proto::HittingTimeRequest { board, piece, start, target };
                let mean_moves =
                    args.puzzle.ask(&puzzle, Client::hitting_time, request).await?.mean_moves;
                (rounded(mean_moves, 10), json!({ "mean_moves": mean_moves }))
            }
            Self::Simulate { walks, seed, .. } => {
                let request =
                    proto::SimulateWalksRequest { board, piece, start, target, walks, seed };
                let proto::SimulateWalksResponse { mean_moves, standard_error, walks } =
                    args.puzzle.ask(&puzzle, Client::simulate_walks, request).await?;
                let text = format!("{} ± {}", rounded(mean_moves, 7), rounded(standard_error, 3));
                (
                    text,
                    json!({ "mean_moves": mean_moves, "standard_error": standard_error, "walks": walks }),
                )
            }
            Self::Count { moves, probability, .. } => {
                let request = proto::CountWalksRequest { board, piece, start, target, moves };
                let count = args.puzzle.ask(&puzzle, Client::count_walks, request).await?;
                let json = json!({ "walks": count.walks, "probability": count.probability });
                (if probability { json["probability"].to_string() } else { count.walks }, json)
            }
        };
        output.answer(if args.puzzle.json { json.to_string() } else { text })?;
        Ok(Exit::Answered)
    }
}

fn rounded(value: f64, digits: usize) -> String {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value).to_string()
}
