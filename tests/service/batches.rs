//! `StreamBatchMinMoves`, against single calls.

use std::{sync::LazyLock, time::Duration};

use futures_util::stream;
use knight_solver::proto::{BatchMinMovesRequest, QueryError, StreamBatchMinMovesRequest};
use proptest::prelude::*;
use tokio::{
    io::{AsyncReadExt, copy},
    net::{TcpListener, TcpStream},
};
use tonic::Code;

use crate::{
    binary::knight_with_input,
    harness::*,
    oracle::{Point, Puzzle, any_maze, cases},
};

/// A pair's moves, or why it failed if that was said.
type Answer = Result<i64, Option<QueryError>>;

/// With a cache, without one, and with so little memory that a batch takes many bands.
static SERVERS: LazyLock<[Server; 3]> = LazyLock::new(|| {
    [(512 * MIB, 1024 * MIB), (0, 1024 * MIB), (20_000, MIB)].map(|sizes| {
        RUNTIME.block_on(Server::patient(|solver| (solver.cache_bytes, solver.work_bytes) = sizes))
    })
});

/// The answers to each batch of one stream, or the error that it ended with.
async fn ask(
    server: &Server,
    batches: Vec<BatchMinMovesRequest>,
) -> Vec<Result<Vec<Answer>, QueryError>> {
    let request = |(id, batch)| StreamBatchMinMovesRequest { id, batch: Some(batch) };
    let requests = stream::iter((0..).zip(batches).map(request));
    let mut replies = server.client().stream_batch_min_moves(requests).await.unwrap().into_inner();
    let (mut done, mut answers) = (Vec::new(), Vec::new());
    while let Some(reply) = replies.message().await.unwrap() {
        assert!(reply.id == done.len() as u64 && reply.failed.len() <= 100);
        let moves = reply.moves.unwrap().numbers().into_iter();
        answers.extend(moves.map(|moves| if moves == -2 { Err(None) } else { Ok(moves) }));
        for failed in reply.failed {
            let before = std::mem::replace(&mut answers[failed.index as usize], Err(failed.error));
            assert_eq!(before, Err(None));
        }
        assert!(reply.last || reply.error.is_none());
        if reply.last {
            let answers = std::mem::take(&mut answers);
            done.push(reply.error.map_or(Ok(answers), Err));
        }
    }
    assert!(answers.is_empty());
    done
}

async fn ask_one(server: &Server, batch: BatchMinMovesRequest) -> Vec<Answer> {
    ask(server, vec![batch]).await.remove(0).unwrap()
}

fn table(puzzle: &Puzzle, starts: &[Point], targets: &[Point]) -> BatchMinMovesRequest {
    BatchMinMovesRequest { all_pairs: true, ..batch(puzzle, &starts.concat(), &targets.concat()) }
}

/// A board with starts and targets, of which some are blocked or off it.
fn any_ends() -> impl Strategy<Value = (Puzzle, [Vec<Point>; 2])> {
    let len = || prop_oneof![1..3_usize, 1..12_usize, 30..70_usize];
    let one_in = prop::sample::select(&[u32::MAX, 40, 3][..]);
    (any_maze(900), [len(), len()], one_in).prop_perturb(
        |((puzzle, ..), lens, one_in), mut random| {
            let mut coordinate = |&side: &i64| match random.next_u32() % one_in {
                0 => [0, side + 1, i64::MIN, i64::MAX][random.next_u32() as usize % 4],
                _ => i64::from(random.next_u32()) % side + 1,
            };
            let mut square = || puzzle.sides.iter().map(&mut coordinate).collect();
            let ends = lens.map(|len| (0..len).map(|_| square()).collect());
            (puzzle, ends)
        },
    )
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn each_pair_gets_what_a_query_of_its_own_does((puzzle, [starts, targets]) in any_ends()) {
        let servers = &*SERVERS;
        let pairs = starts.iter().flat_map(|start| targets.iter().map(move |target| (start, target)));
        let mut queries: Vec<_> = pairs.clone().map(|(start, target)| bare_query(start, target)).collect();
        queries[0] = query(&puzzle, &starts[0], &targets[0]);
        let (each_start, each_target): (Vec<_>, Vec<_>) = pairs.map(|(a, b)| (a.clone(), b.clone())).unzip();
        let batches = vec![
            table(&puzzle, &starts, &targets),
            batch(&puzzle, &each_start.concat(), &each_target.concat()),
            batch(&puzzle, &starts[0], &targets.concat()),
        ];
        RUNTIME.block_on(async {
            let alone = servers[0].stream(queries).await.into_iter();
            let alone: Vec<_> = alone.map(|own| own.map(|own| own.moves).map_err(Some)).collect();
            for server in servers {
                let [table, paired, first_row] = &ask(server, batches.clone()).await[..] else { panic!() };
                assert_eq!(paired.as_ref(), Ok(&alone));
                assert_eq!(first_row.as_deref(), Ok(&alone[..targets.len()]));
                let table = table.as_ref().unwrap();
                assert_eq!(table.len(), alone.len());
                let mut failures = 0;
                for (own, expected) in table.iter().zip(&alone) {
                    failures += usize::from(expected.is_err());
                    assert!(own == expected || (failures > 100 && expected.is_err() && *own == Err(None)));
                }
            }
        });
    }
}

#[tokio::test]
async fn a_batch_that_fails_as_a_whole_leaves_the_stream_and_its_last_board() {
    let server = Server::start().await;
    let chess = batch(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8, 2, 3]);
    let bare = BatchMinMovesRequest { board: None, piece: None, ..chess.clone() };
    let batches = [
        (bare.clone(), Err("board")),
        (chess.clone(), Ok(vec![6, 1])),
        (BatchMinMovesRequest { targets: vec![8], ..bare.clone() }, Err("targets")),
        (BatchMinMovesRequest { starts: vec![], targets: vec![], ..bare.clone() }, Ok(vec![])),
        (
            BatchMinMovesRequest { piece: Puzzle::new(&[], &[(0, 1)]).piece(), ..bare.clone() },
            Ok(vec![14, 3]),
        ),
        (bare.clone(), Ok(vec![6, 1])),
        (batch(&Puzzle::knight(&[8, -1]), &[1, 1], &[1, 1]), Err("board.cols")),
        (bare, Err("board.cols")),
        (chess, Ok(vec![6, 1])),
    ];
    let (batches, expected): (Vec<_>, Vec<_>) = batches.into_iter().unzip();
    let replies = ask(&server, batches).await;
    let outcomes = replies.iter().map(|reply| match reply {
        Ok(answers) => Ok(answers.iter().flatten().copied().collect()),
        Err(error) => Err(error.field.as_str()),
    });
    assert_eq!(outcomes.collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn a_table_of_any_size_makes_each_array_once_without_a_cache() {
    let puzzle = Puzzle::knight(&[200, 200]).without([[9, 9]]);
    let many = puzzle.free_squares();
    let few: Vec<_> = many.iter().step_by(4001).cloned().collect();
    let fields: Vec<_> = few.iter().map(|start| puzzle.field(start)).collect();
    let moves = |hub: usize, to: &Point| Ok(fields[hub][(to[0] * 200 + to[1] - 201) as usize]);
    let server = Server::patient(|solver| solver.cache_bytes = 0).await;

    let wide = ask_one(&server, table(&puzzle, &few, &many)).await;
    assert!(wide.into_iter().eq((0..10).flat_map(|hub| many.iter().map(move |to| moves(hub, to)))));
    assert_eq!(server.stats().await.searches, 10);
    let tall = ask_one(&server, table(&puzzle, &many, &few)).await;
    assert!(tall.into_iter().eq(many.iter().flat_map(|to| (0..10).map(move |hub| moves(hub, to)))));
    assert_eq!(server.stats().await.searches, 20);
}

#[tokio::test]
async fn a_tall_table_reads_the_cached_arrays_of_its_starts() {
    let (server, puzzle) =
        (Server::patient(|_| {}).await, Puzzle::knight(&[80, 80]).without([[9, 9]]));
    let squares = puzzle.free_squares();
    let wide = ask_one(&server, table(&puzzle, &squares[..300], &squares[1000..1400])).await;
    assert_eq!(server.stats().await.searches, 300);
    let tall = ask_one(&server, table(&puzzle, &squares[..300], &squares[1000..1200])).await;
    assert!(tall.chunks(200).eq(wide.chunks(400).map(|row| &row[..200])));
    assert_eq!(server.stats().await.searches, 300);
}

#[tokio::test]
async fn a_tall_table_without_arrays_is_answered_row_by_row() {
    // No search from the last start ends, even for want of memory, so no answer may wait for one.
    let server = Server::patient(|solver| solver.work_bytes = 16 * 1024 * MIB).await;
    let starts: Vec<_> = (1..=200).chain([FAR]).map(|col| vec![1, col]).collect();
    let batch = Some(table(&endless(), &starts, &starts[..40]));
    let requests = stream::iter([StreamBatchMinMovesRequest { id: 0, batch }]);
    let mut replies = server.client().stream_batch_min_moves(requests).await.unwrap().into_inner();
    let mut answers = 0;
    while answers < 200 * 40 {
        let reply = soon(replies.message()).await.unwrap().unwrap();
        assert!(reply.failed.is_empty());
        answers += reply.moves.unwrap().numbers().len();
    }
}

/// Cut in two, where no search can tell.
fn endless() -> Puzzle {
    Puzzle::knight(&[3, FAR]).without((1..=3).flat_map(|row| [[row, FAR / 2], [row, FAR / 2 + 1]]))
}

#[tokio::test]
async fn a_pair_that_is_past_a_limit_fails_alone() {
    let server = Server::patient(|solver| solver.work_bytes = MIB).await;
    let targets = [2, 3, 1, FAR, 1, 5];
    let answers = ask_one(&server, batch(&endless(), &[1, 1], &targets)).await;
    let [Ok(1), Err(Some(error)), Ok(2)] = &answers[..] else { panic!("{answers:?}") };
    assert_eq!(error.code, Code::ResourceExhausted as i32);
    let alone = query(&endless(), &[1, 1], &[1, FAR]);
    assert_fails(server.client().min_moves(alone).await, Code::ResourceExhausted, "--work-memory");
    assert!(error.message.contains("--work-memory"), "{error:?}");
}

#[tokio::test]
async fn a_long_batch_answers_as_it_goes_and_stops_when_its_caller_leaves() {
    let server = Server::patient(|solver| solver.max_query_time = Duration::from_millis(300)).await;
    // Each pair but the first takes the whole time limit.
    let starts = (1..=10_000).flat_map(|col| [1, col]).collect::<Vec<_>>();
    let far = (1..10_000).flat_map(|back| [1, FAR - back]);
    let batch =
        Some(batch(&endless(), &starts, &[1, 1].into_iter().chain(far).collect::<Vec<_>>()));
    let requests = stream::iter([StreamBatchMinMovesRequest { id: 0, batch }]);
    let mut replies = server.client().stream_batch_min_moves(requests).await.unwrap().into_inner();
    let (mut moves, mut failed) = (Vec::new(), Vec::new());
    while moves.len() < 4 {
        let reply = soon(replies.message()).await.unwrap().unwrap();
        moves.extend(reply.moves.unwrap().numbers());
        failed.extend(reply.failed.into_iter().map(|failed| failed.error.unwrap().message));
    }
    assert_eq!(moves[..4], [0, -2, -2, -2]);
    assert!(failed.iter().all(|words| words.contains("--max-query-time")), "{failed:?}");
    drop(replies);
    until_metric(server.address, "knight_queue_running", 0.0).await;
    until_metric(server.address, "knight_work_memory_bytes", 0.0).await;
}

#[tokio::test]
async fn the_command_line_goes_on_after_a_broken_stream() {
    let server = Server::patient(|_| {}).await;
    let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let line = format!("batch - --board 8x8 --server {}", relay.local_addr().unwrap());
    let address = server.address;
    tokio::spawn(async move {
        for reply_bytes in [300, 2000, u64::MAX] {
            let (mut from_client, mut to_client) = relay.accept().await.unwrap().0.into_split();
            let (from_server, mut to_server) =
                TcpStream::connect(address).await.unwrap().into_split();
            let mut from_server = from_server.take(reply_bytes);
            tokio::select! {
                _ = copy(&mut from_client, &mut to_server) => {}
                _ = copy(&mut from_server, &mut to_client) => {}
            }
        }
    });
    let run = knight_with_input(&line, "a1 h8\na1 b3\na1 b2\n".repeat(5000)).await;
    assert!(run.status == 0 && run.out == "6\n1\n4\n".repeat(5000), "{}", run.err);
}
