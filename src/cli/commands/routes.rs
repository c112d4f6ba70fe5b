//! `knight route` and `knight reach`.

use std::io::Write;

use clap::Args;
use knight_solver::proto;
use serde_json::{Value, json};

use crate::cli::{
    client::Client,
    cost_args::CostArgs,
    failure::{Exit, Failure, Result},
    notation::{Point, TypedSquare},
    output::Output,
    picture::{Frame, Picture, PictureArgs},
    puzzle::Puzzle,
    puzzle_args::PuzzleArgs,
};

/// The flags that both commands take.
#[derive(Args, Debug)]
struct UnitArgs {
    #[command(flatten)]
    costs: CostArgs,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    puzzle: PuzzleArgs,
}

impl UnitArgs {
    /// The puzzle, and all its starts.
    fn read(
        &self,
        words: &[String],
        most_squares: usize,
        targets: &[TypedSquare],
    ) -> Result<(Puzzle, Vec<Point>)> {
        let (puzzle, starts) =
            self.costs.read((&self.puzzle, None), words, most_squares, targets)?;
        Ok((puzzle.with_start()?, starts))
    }
}

/// For squares on the infinite board too, where nothing else says how many coordinates they have.
fn dimensions<'a>(puzzle: &Puzzle, mut squares: impl Iterator<Item = &'a Point>) -> Result<usize> {
    let needed = puzzle.start.as_ref().map_or(2, Vec::len);
    let Some(odd) = squares.find(|square| square.len() != needed) else { return Ok(needed) };
    let (square, given) = (puzzle.style.mention(odd), odd.len());
    Err(Failure::bad_input(format!(
        "{square} has {given} coordinates, and the first start has {needed}"
    )))
}

#[derive(Args, Debug)]
#[command(after_help = "\
Prints a line for each route, then a grid if it is small. Starts and targets go in pairs, or a single
one goes with all the others.

Examples:
  knight route --costs terrain.txt a1 h8
  knight route 8x8 --from a1,h1 --to d4,e8 --nearest --steps 1
  knight route 8x8 a1 c5 --blocked c5 --capture")]
pub(crate) struct RouteArgs {
    /// The board (8x8, 8x8x8, inf) and two squares (a1, or row and column as in 1,1)
    #[arg(value_name = "BOARD START TARGET")]
    words: Vec<String>,
    /// More targets, as in "b3 c2"; may be repeated
    #[arg(long, value_name = "SQUARES")]
    to: Vec<String>,
    /// Take each start to whichever target has the best route
    #[arg(long)]
    nearest: bool,
    /// Let a route end on a blocked target
    #[arg(long)]
    capture: bool,
    /// Print only so many squares of each route: 1 for the next move
    #[arg(long, value_name = "SQUARES")]
    steps: Option<u32>,
    #[command(flatten)]
    units: UnitArgs,
}

/// A route of the reply, with its ends.
struct Answer<'a> {
    /// Unknown where no target is nearest.
    target: Option<&'a Point>,
    cost: i64,
    moves: i64,
    /// From the start on.
    squares: Vec<Point>,
}

impl RouteArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let to = TypedSquare::parse_lists(&self.to)?;
        let (puzzle, starts) = self.units.read(&self.words, 2, &to)?;
        let mut targets = puzzle.place_all("target", to)?;
        targets.splice(..0, puzzle.target.clone());
        if targets.is_empty() {
            return Err(Failure::bad_input("give a target square after the start, or --to"));
        }
        let dimensions = dimensions(&puzzle, starts.iter().chain(&targets))?;
        let mut output = Output::new();
        let request = proto::FindRoutesRequest {
            board: puzzle.board(),
            piece: puzzle.piece(),
            starts: starts.concat(),
            targets: targets.concat(),
            nearest: self.nearest,
            capture: self.capture,
            max_cost: self.units.costs.max_cost,
            steps: self.steps,
            dimensions: dimensions as u32,
        };
        let routes = self.units.puzzle.ask(&puzzle, Client::find_routes, request).await?.routes;
        let pairs = starts.iter().cycle().zip(targets.iter().cycle());
        let answer = |(route, (start, paired)): (proto::Route, (&Point, _))| Answer {
            target: match self.nearest {
                true => targets.get(route.target as usize).filter(|_| route.moves >= 0),
                false => Some(paired),
            },
            cost: route.cost,
            moves: route.moves,
            squares: [&start[..]]
                .into_iter()
                .chain(route.squares.chunks(dimensions))
                .map(Vec::from)
                .collect(),
        };
        let answers: Vec<_> = routes.into_iter().zip(pairs).map(answer).collect();

        let json = self.units.puzzle.json;
        let shown: Vec<_> = answers.iter().flat_map(|answer| &answer.squares).collect();
        let frame = Frame::around(&puzzle, &shown);
        let found = || answers.iter().filter(|answer| answer.moves >= 0);
        let lines = found().map(|answer| (0, &answer.squares[..]));
        let grid = self
            .units
            .picture
            .draw(frame, json, |frame| Picture::of_routes(&puzzle, frame, lines))?;
        if json {
            let routes: Value = answers.iter().map(|answer| answer.json(&puzzle)).collect();
            writeln!(output, "{}", json!({ "routes": routes }))?;
        } else {
            answers.iter().try_for_each(|answer| writeln!(output, "{}", answer.line(&puzzle)))?;
        }
        grid.filter(|_| found().next().is_some())
            .map_or(Ok(()), |grid| grid.append(&mut output))?;
        output.flush()?;
        Ok(Exit::Answered)
    }
}

impl Answer<'_> {
    fn line(&self, Puzzle { style, .. }: &Puzzle) -> String {
        let Self { cost, moves, .. } = self;
        let squares = style.write_all(&self.squares);
        let target = self.target.map_or("any target".into(), |target| style.write(target));
        let ends = format!("{} to {target}", squares[0]);
        let plural = if *moves == 1 { "" } else { "s" };
        match &squares[1..] {
            _ if *moves < 0 => format!("{ends} has no route"),
            [] => format!("{ends} costs {cost} in {moves} move{plural}"),
            way => format!("{ends} costs {cost} in {moves} move{plural}: {}", way.join(" ")),
        }
    }

    fn json(&self, Puzzle { numbers, .. }: &Puzzle) -> Value {
        let squares: Vec<_> = self.squares.iter().map(|square| numbers.shifted(square)).collect();
        json!({
            "start": squares[0],
            "target": self.target.map(|target| numbers.shifted(target)),
            "cost": self.cost,
            "moves": self.moves,
            "squares": squares[1..],
        })
    }
}

#[derive(Args, Debug)]
#[command(after_help = "\
Prints a line for each cost, with the squares that have it, then a grid if it is small.

Examples:
  knight reach 8x8 e4 --max-cost 1
  knight reach 8x8 --from a1,h8 --each-start --max-cost 1 --blocked b3 --captures b3
  knight reach inf 0,0 --max-cost 3 --piece zebra
  knight reach --costs terrain.txt --from a1,h8 --max-cost 12 --svg reach.svg")]
pub(crate) struct ReachArgs {
    /// The board (8x8, 8x8x8, inf) and a square (a1, or row and column as in 1,1)
    #[arg(value_name = "BOARD START")]
    words: Vec<String>,
    /// Blocked squares that a route may end on, as in "b3 c2"; may be repeated
    #[arg(long, value_name = "SQUARES")]
    captures: Vec<String>,
    /// Print each start's own reach, with the start before each line
    #[arg(long, conflicts_with_all = ["svg", "grid"])]
    each_start: bool,
    #[command(flatten)]
    units: UnitArgs,
}

impl ReachArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let UnitArgs { costs: CostArgs { max_cost, .. }, picture, puzzle: flags } = &self.units;
        let captures = TypedSquare::parse_lists(&self.captures)?;
        let (puzzle, starts) = self.units.read(&self.words, 1, &captures)?;
        let captures = puzzle.place_all("capture", captures)?;
        if puzzle.sides.is_empty() && max_cost.is_none() {
            return Err(Failure::bad_input("on the infinite board, give --max-cost"));
        }
        let dimensions = dimensions(&puzzle, starts.iter().chain(&captures))?;
        let mut output = Output::new();
        let request = proto::ReachRequest {
            board: puzzle.board(),
            piece: puzzle.piece(),
            starts: starts.concat(),
            max_cost: *max_cost,
            captures: captures.concat(),
            each_start: self.each_start,
            dimensions: dimensions as u32,
        };
        let mut parts = flags.ask(&puzzle, Client::reach, request).await?;

        let mut drawn = Vec::new();
        let [mut low, mut high] = [(); 2].map(|()| starts[0].clone());
        let mut last_cost = None;
        while let Some(part) = parts.message().await? {
            if picture.is_unwanted(&output) {
                return Ok(Exit::Answered);
            }
            let mut owners = part.start_indexes.into_iter();
            for (square, cost) in part.squares.chunks_exact(dimensions).zip(part.costs) {
                let index = owners.next();
                let owner = index.and_then(|index| starts.get(index as usize));
                let is_first = last_cost.is_none();
                let is_dearer = last_cost.replace((index, cost)) != Some((index, cost));
                if flags.json {
                    let mut entry =
                        json!({ "square": puzzle.numbers.shifted(square), "cost": cost });
                    if let Some(owner) = owner {
                        entry["start"] = puzzle.numbers.shifted(owner).into();
                    }
                    write!(output, "{}{entry}", if is_first { r#"{"squares":["# } else { "," })?;
                } else {
                    if is_dearer {
                        let owner =
                            owner.map(|start| puzzle.style.write(start) + " ").unwrap_or_default();
                        write!(output, "{}{owner}{cost}:", if is_first { "" } else { "\n" })?;
                    }
                    write!(output, " {}", puzzle.style.write(square))?;
                }
                for (axis, &at) in square.iter().enumerate() {
                    (low[axis], high[axis]) = (low[axis].min(at), high[axis].max(at));
                }
                if (drawn.len() as u64) < picture.most_squares() {
                    drawn.push((square.to_vec(), cost));
                }
            }
        }
        writeln!(output, "{}", if flags.json { "]}" } else { "" })?;
        let frame = Frame::around(&puzzle, &[&low, &high]);
        let grid = picture.draw(frame, flags.json || self.each_start, |frame| {
            Picture::of_reach(&puzzle, frame, &drawn)
        })?;
        grid.map_or(Ok(()), |grid| grid.append(&mut output))?;
        output.flush()?;
        Ok(Exit::Answered)
    }
}
