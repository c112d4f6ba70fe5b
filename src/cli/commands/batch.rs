//! `knight batch`: answers a file a chunk at a time, so that memory stays flat.

use std::{io::Write, path::PathBuf, sync::Arc, time::Duration};

use clap::Args;
use foldhash::HashMap;
use futures_util::{StreamExt, TryStreamExt, stream};
use knight_solver::proto::{self, stream_min_moves_response::Result as Reply};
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
/// How often a busy server is asked for the same rows before they count as errors.
const ATTEMPTS: usize = 5;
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

    /// Asks in one batch or, if that is refused, on a stream, where each query fails alone.
    async fn ask(self, mut client: Client) -> Result<Vec<(usize, Result<i64>)>> {
        let (Ok(puzzle), Some([first, _])) = (&self.puzzle, self.pairs.first()) else {
            return Ok(Vec::new());
        };
        let packed = |end: usize| self.pairs.iter().flat_map(|pair| &pair[end]).copied().collect();
        let batch = proto::BatchMinMovesRequest {
            board: puzzle.board(),
            piece: puzzle.piece(),
            starts: packed(0),
            targets: packed(1),
            all_pairs: false,
            dimensions: first.len() as u32,
        };
        let mut attempts = 1..ATTEMPTS;
        let reply = loop {
            let reply =
                client.batch_min_moves(with_affinity(batch.clone(), &puzzle.sides, first)).await;
            match reply.as_ref().err().and_then(retry_delay) {
                Some(delay) if attempts.next().is_some() => tokio::time::sleep(delay).await,
                _ => break reply,
            }
        };
        let answers: Vec<_> = match reply {
            Ok(reply) => reply.into_inner().moves.into_iter().map(Ok).collect(),
            Err(status) if retry_delay(&status).is_some() => {
                vec![Err(status.into()); self.rows.len()]
            }
            Err(status)
                if matches!(status.code(), Code::InvalidArgument | Code::ResourceExhausted) =>
            {
                let mut context = (puzzle.board(), puzzle.piece());
                let queries: Vec<_> = self
                    .pairs
                    .iter()
                    .map(|pair| {
                        let (board, piece) = std::mem::take(&mut context);
                        let [start, target] =
                            pair.each_ref().map(|end| Some(notation::square_message(end)));
                        proto::StreamMinMovesRequest {
                            id: 0,
                            query: Some(proto::MinMovesRequest {
                                board,
                                piece,
                                start,
                                target,
                                method: 0,
                            }),
                        }
                    })
                    .collect();
                let replies = client
                    .stream_min_moves(with_affinity(stream::iter(queries), &puzzle.sides, first))
                    .await?;
                let answer = |reply: proto::StreamMinMovesResponse| match reply.result {
                    Some(Reply::Answer(answer)) => Ok(answer.moves),
                    Some(Reply::Error(error)) => Err(puzzle.query_failure(&error)),
                    None => Err(Failure::no_answer("the server sent an empty reply")),
                };
                replies.into_inner().map_ok(answer).try_collect().await?
            }
            Err(status) => return Err(status.into()),
        };
        if answers.len() != self.rows.len() {
            return Err(Failure::no_answer("the server sent the wrong number of answers"));
        }
        Ok(self.rows.into_iter().zip(answers).collect())
    }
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
