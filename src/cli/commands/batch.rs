//! `knight batch`: answers a file a chunk at a time, so that memory stays flat.

use std::{io::Write, path::PathBuf, sync::Arc, time::Duration};

use clap::Args;
use foldhash::HashMap;
use futures_util::{StreamExt, TryStreamExt, stream};
use knight_solver::{BatchPart, proto};
use serde_json::json;
use tokio::{sync::mpsc, time::Instant};
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::cli::{
    client::{Client, with_affinity},
    failure::{Exit, Failure, Result},
    files::{
        map::Map,
        queries::{
            file::{Entry, QueryFile},
            query::{Given, Query, Setting},
        },
        text::lines,
    },
    notation,
    notation::{Point, Sides, TypedSquare},
    output::Output,
    puzzle::Puzzle,
    puzzle_args::PuzzleArgs,
};

/// The most rows that are read ahead, and answered together.
const CHUNK: usize = 1 << 14;
/// How often the same rows are asked for. Those that a server stays too busy for then count as errors.
const ATTEMPTS: usize = 5;
/// The wait after a broken stream grows by so much with each try.
const BACKOFF: Duration = Duration::from_millis(100);
/// How long rows are still checked, for the exit status, once nobody reads the answers. The file may
/// never end.
const AFTER_CLOSING: Duration = Duration::from_secs(1);

#[derive(Args, Debug)]
#[command(after_help = "\
The file is a table with the columns rows, cols, start_row, start_col, target_row and target_col,
or board, start and target; JSON with the same keys; a MovingAI scenario; or two squares a line,
after the board unless --board gives it. A bad row prints `error`, and its cause goes to standard
error.

Examples:
  knight batch queries.csv
  knight batch city.map.scen --map city.map
  echo 'e2 e4' | knight batch - --board 8x8")]
pub(crate) struct BatchArgs {
    /// The queries; - for standard input
    file: PathBuf,
    /// The board, for a file that names none
    #[arg(long, conflicts_with = "map")]
    board: Option<String>,
    /// The target, for a file that names only starts
    #[arg(long, value_name = "SQUARE")]
    to: Option<String>,
    #[command(flatten)]
    puzzle: PuzzleArgs,
}

/// The rows of a chunk that share a board and piece.
struct Group {
    puzzle: Result<Puzzle>,
    rows: Vec<usize>,
    pairs: Vec<[Point; 2]>,
}

impl BatchArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let mut output = Output::new();
        let mut map = self.puzzle.read_map()?;
        let board = self.board.as_deref().map(notation::board).transpose()?;
        // A bad flag is one error, not one for each row.
        let sides =
            |map: &Option<Map>| board.clone().or(map.as_ref().map(|map| map.sides().clone()));
        let flags_alone = self.puzzle.on_board(sides(&map).unwrap_or_default(), None, &[])?;
        let target = self.to.as_deref().map(TypedSquare::parse).transpose()?;
        target.clone().map(|target| flags_alone.place("target", target)).transpose()?;
        let client = self.puzzle.client.connect().await?;
        let input = lines::open(&self.file, |file, len| output.expect(len).wrap_read(file))?;
        let file =
            QueryFile::open(input, target.is_none().then(|| flags_alone.sides.len().max(2)))?;
        if map.is_none() {
            map =
                file.own_map(&self.file)?.map(|path| self.puzzle.read_map_at(&path)).transpose()?;
        }
        let given = Given {
            board: sides(&map).map(Arc::new),
            target,
            has_map: map.is_some(),
            has_piece: self.puzzle.names_a_piece(),
            zero_based: self.puzzle.zero_based,
        };
        let (sender, mut receiver) = mpsc::channel(CHUNK);
        let say = output.remarks();
        let reading = tokio::task::spawn_blocking(move || {
            // Getting ready to block takes longer than the sending does, so that is tried first.
            let send = |entry| match sender.try_send(entry) {
                Ok(()) => true,
                Err(full) => sender.blocking_send(full.into_inner()).is_ok(),
            };
            file.read(&given, send, say)
        });

        let mut rows = Vec::<Entry>::new();
        let mut exit = Exit::Answered;
        let mut deadline = None;
        loop {
            match until(deadline, receiver.recv_many(&mut rows, CHUNK)).await {
                None => return Ok(exit),
                Some(0) => break,
                Some(_) => {}
            }
            let (lines, queries): (Vec<_>, Vec<_>) =
                rows.drain(..).map(|row| (row.line, row.query)).unzip();
            let answers = self.answer(queries, map.as_ref(), &client);
            let Some(answers) = until(deadline, answers).await else { return Ok(exit) };
            for (line, answer) in lines.into_iter().zip(answers?) {
                match (&answer, self.puzzle.json) {
                    (Ok(moves), false) => writeln!(output, "{moves}")?,
                    (Ok(moves), true) => writeln!(output, r#"{{"line":{line},"moves":{moves}}}"#)?,
                    (Err(_), false) => writeln!(output, "error")?,
                    (Err(failure), true) => {
                        writeln!(output, "{}", json!({ "line": line, "error": failure.message }))?
                    }
                }
                if let Err(failure) = answer {
                    output.remark(format_args!("line {line}: {failure}"));
                    exit = if exit == Exit::BadInput { exit } else { failure.exit };
                }
            }
            output.flush()?;
            deadline = deadline.or(output.is_closed().then(|| Instant::now() + AFTER_CLOSING));
        }
        reading.await.map_err(|error| Failure::no_answer(error.to_string()))??;
        Ok(exit)
    }

    async fn answer(
        &self,
        queries: Vec<Result<Query>>,
        map: Option<&Map>,
        client: &Client,
    ) -> Result<Vec<Result<i64>>> {
        let mut answers = vec![Ok(0); queries.len()];
        let mut groups = HashMap::<(Setting, [bool; 2], usize), Group>::default();
        for (row, query) in queries.into_iter().enumerate() {
            let sorted = query.and_then(|Query { setting, ends: [start, target] }| {
                let key = (setting, [start.is_chess, target.is_chess], start.numbers.len());
                let group = groups.entry(key).or_insert_with_key(|(setting, is_chess, _)| Group {
                    puzzle: self.puzzle_for(setting, map, is_chess),
                    rows: Vec::new(),
                    pairs: Vec::new(),
                });
                group.add(row, start, target)
            });
            answers[row] = sorted.map(|()| 0);
        }
        let calls = stream::iter(groups.into_values()).map(|group| group.ask(client.clone()));
        let mut calls = calls.buffer_unordered(self.puzzle.client.concurrency());
        while let Some(answered) = calls.try_next().await? {
            answered.into_iter().for_each(|(row, answer)| answers[row] = answer);
        }
        Ok(answers)
    }

    fn puzzle_for(
        &self,
        setting: &Setting,
        map: Option<&Map>,
        is_chess: &[bool],
    ) -> Result<Puzzle> {
        let mut puzzle = self.puzzle.on_board(Sides::clone(&setting.sides), map, is_chess)?;
        if !setting.piece.is_empty() {
            puzzle.piece = notation::piece(&setting.piece)?;
        }
        puzzle.block(TypedSquare::parse_list(&setting.blocked)?)?;
        let is_the_same_transposed = || {
            puzzle.sides.first() == puzzle.sides.get(1)
                && puzzle.blocked().next().is_none()
                && puzzle.piece.moves.is_empty()
                && notation::names_only_leaps(&puzzle.piece.name)
        };
        if setting.has_unnamed_axes && !is_the_same_transposed() {
            return Err(Failure::bad_input(
                "x may be the row or the column; name the columns start_row, start_col, target_row and target_col",
            ));
        }
        Ok(puzzle)
    }
}

impl Group {
    fn add(&mut self, row: usize, start: TypedSquare, target: TypedSquare) -> Result<()> {
        let puzzle = self.puzzle.as_ref().map_err(Failure::clone)?;
        let pair = [puzzle.place("start", start)?, puzzle.place("target", target)?];
        if pair[0].len() != pair[1].len() {
            return Err(Failure::bad_input(format!(
                "the start has {} coordinates, and the target {}",
                pair[0].len(),
                pair[1].len()
            )));
        }
        self.rows.push(row);
        self.pairs.push(pair);
        Ok(())
    }

    /// A server that is busy, or whose stream breaks, is asked again for the rest.
    async fn ask(self, mut client: Client) -> Result<Vec<(usize, Result<i64>)>> {
        let Ok(puzzle) = &self.puzzle else { return Ok(Vec::new()) };
        let mut answers = Vec::with_capacity(self.pairs.len());
        let mut attempts = 1..ATTEMPTS;
        while let Some(rest @ [_, ..]) = self.pairs.get(answers.len()..) {
            let before = answers.len();
            let outcome = ask_once(&mut client, puzzle, rest, &mut answers).await;
            if answers.len() > before {
                attempts = 1..ATTEMPTS;
            }
            let (delay, failure) = match outcome {
                Ok(None) => break,
                Ok(Some(error)) => {
                    let delay = Duration::from_millis(error.retry_after_ms.into());
                    (Some(delay).filter(|delay| !delay.is_zero()), puzzle.query_failure(&error))
                }
                Err(status) => match (retry_delay(&status), status.code()) {
                    (delay @ Some(_), _)
                    | (delay, Code::InvalidArgument | Code::ResourceExhausted) => {
                        (delay, puzzle.failure(status))
                    }
                    (_, Code::Unavailable | Code::Cancelled | Code::Internal | Code::Unknown)
                        if !attempts.is_empty() =>
                    {
                        (Some(BACKOFF * (attempts.start + 1) as u32), status.into())
                    }
                    _ => return Err(status.into()),
                },
            };
            match delay {
                Some(delay) if attempts.next().is_some() => tokio::time::sleep(delay).await,
                _ => answers.resize(self.pairs.len(), Err(failure)),
            }
        }
        if answers.len() != self.rows.len() {
            return Err(Failure::no_answer("the server sent the wrong number of answers"));
        }
        Ok(self.rows.into_iter().zip(answers).collect())
    }
}

/// Adds to `answers` as they come. Returns the error with which the rest failed as a whole, if any.
async fn ask_once(
    client: &mut Client,
    puzzle: &Puzzle,
    pairs: &[[Point; 2]],
    answers: &mut Vec<Result<i64>>,
) -> std::result::Result<Option<proto::QueryError>, Status> {
    let packed = |end: usize| pairs.iter().flat_map(|pair| &pair[end]).copied().collect();
    let batch = Some(proto::BatchMinMovesRequest {
        board: puzzle.board(),
        piece: puzzle.piece(),
        starts: packed(0),
        targets: packed(1),
        all_pairs: false,
        dimensions: pairs[0][0].len() as u32,
    });
    let requests = stream::iter([proto::StreamBatchMinMovesRequest { id: 0, batch }]);
    let requests = with_affinity(requests, &puzzle.sides, &pairs[0][0]);
    let mut replies = client.stream_batch_min_moves(requests).await?.into_inner();
    while let Some(reply) = replies.message().await? {
        let mut reasons = reply.failed.into_iter().map(|failed| failed.error.unwrap_or_default());
        answers.extend(reply.moves.unwrap_or_default().numbers().into_iter().map(
            |moves| match moves {
                BatchPart::FAILED => Err(puzzle.query_failure(&reasons.next().unwrap_or_default())),
                moves => Ok(moves),
            },
        ));
        if reply.error.is_some() {
            return Ok(reply.error);
        }
    }
    Ok(None)
}

/// `None` once the deadline has passed, even for work that is ready.
async fn until<T>(deadline: Option<Instant>, work: impl Future<Output = T>) -> Option<T> {
    match deadline {
        None => Some(work.await),
        Some(deadline) if deadline <= Instant::now() => None,
        Some(deadline) => tokio::time::timeout_at(deadline, work).await.ok(),
    }
}

/// Set where a server is busy, and not where it is gone.
fn retry_delay(status: &Status) -> Option<Duration> {
    status.get_details_retry_info()?.retry_delay
}
