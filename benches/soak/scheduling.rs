//! How soon small queries are answered beside long ones, and how many in time under overload.

use std::{
    sync::atomic::{AtomicI64, Ordering::Relaxed},
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use knight_solver::proto;
use rand::RngExt;
use tokio::{
    process::Command,
    time::{sleep, sleep_until},
};
use tonic::{Code, Request, Status};

use crate::{
    Trial, check,
    common::{
        boards::{query, seeded, square},
        p99,
        process::{Client, KNIGHT},
        time,
    },
};

const MOST_LATENCY: Duration = Duration::from_millis(50);
const LEAST_SHARE: f64 = 0.8;
const DEADLINE: Duration = Duration::from_millis(1500);
/// Each load is tried so many times, for so long.
const FLOODS: usize = 3;
const FLOOD_TIME: Duration = Duration::from_secs(10);
/// An array of this board takes about 50 ms.
const SIDE: i64 = 4500;

fn board(side: i64, blocked: &[[i64; 2]]) -> Option<proto::Board> {
    let blocked = blocked.iter().copied().filter_map(square).collect();
    Some(proto::Board { rows: side, cols: side, blocked, ..Default::default() })
}

/// Speed is judged only where each thread can have a core.
fn has_cores(threads: usize) -> bool {
    std::thread::available_parallelism().is_ok_and(|cores| threads <= cores.get())
}

/// One of three kinds of small query, none of which is in the cache. Returns how long it took.
async fn small_miss(client: &mut Client, number: i64) -> Result<Duration, Status> {
    let began = Instant::now();
    match number % 3 {
        0 => {
            let blocked = [[2 + number % 28, 2 + number / 28 % 28], [1, 5 + number / 784 % 25]];
            let answer = client.min_moves(query(board(30, &blocked), [1, 1], [30, 30])).await?;
            assert!(!answer.into_inner().cached);
        }
        1 => {
            let tour = proto::FindTourRequest { board: board(8, &[]), ..Default::default() };
            let first = client.find_tour(tour).await?.into_inner().message().await?;
            assert_eq!(first.map(|first| first.length), Some(64));
        }
        _ => {
            let start = square([1, 1]);
            let count = proto::CountWalksRequest {
                board: board(8, &[]),
                start,
                moves: 2,
                ..Default::default()
            };
            assert_eq!(client.count_walks(count).await?.into_inner().walks, "12");
        }
    }
    Ok(began.elapsed())
}

/// The p99 of small misses for so long, or `None` if one is refused.
pub(crate) async fn small_misses(mut client: Client, duration: Duration) -> Option<Duration> {
    static NUMBER: AtomicI64 = AtomicI64::new(0);
    let began = Instant::now();
    let mut latencies = Vec::new();
    while began.elapsed() < duration {
        let number = NUMBER.fetch_add(1, Relaxed);
        latencies.push(
            small_miss(&mut client, number).await.inspect_err(|why| eprintln!("{why}")).ok()?,
        );
        sleep(Duration::from_millis(10)).await;
    }
    Some(p99(latencies))
}

pub(crate) fn check_small(p99: Option<Duration>, threads: usize) -> bool {
    let holds = p99.is_some_and(|p99| p99 < MOST_LATENCY || !has_cores(threads));
    check(holds, format!("p99 of a small miss: {}", p99.map_or("refused".into(), time)))
}

pub(crate) async fn small_beside_long(threads: usize) -> bool {
    let trial = Trial::new(threads, [64, 1024], &["--max-query-time=10m", "--queue-timeout=10m"]);
    let client = trial.server.client().await;
    let hitting_time = |side| {
        let (start, target) = (square([1, 1]), square([9, 9]));
        let request =
            proto::HittingTimeRequest { board: board(side, &[]), start, target, piece: None };
        let mut client = client.clone();
        tokio::spawn(async move { client.hitting_time(request).await.map(drop) })
    };
    // Nearly every square is far from some other for so long a leaper, so bounds spare few searches.
    let diameter = |side| {
        let piece = Some(proto::Piece { name: "2,49".into(), ..Default::default() });
        let request = proto::DiameterRequest { board: board(side, &[]), piece };
        let mut client = client.clone();
        tokio::spawn(async move { client.diameter(request).await.map(drop) })
    };
    let cover = || {
        let (board, start) = (board(1000, &[]), square([1, 1]));
        let request = proto::SimulateWalksRequest {
            board,
            start,
            walks: 100,
            cover: true,
            ..Default::default()
        };
        let mut client = client.clone();
        tokio::spawn(async move { client.simulate_walks(request).await.map(drop) })
    };
    // More than there are threads, and one that should finish meanwhile.
    let finishing = hitting_time(600);
    let long = [hitting_time(2400), diameter(1000), diameter(1500), cover()];
    let p99 = small_misses(client.clone(), Duration::from_secs(20)).await;
    let still_busy = long.iter().filter(|call| !call.is_finished()).count();
    let finished = finishing.is_finished() && finishing.await.is_ok_and(|answer| answer.is_ok());
    check_small(p99, threads)
        & check(still_busy >= 2, format!("{still_busy} long queries were under way throughout"))
        & check(finished, format!("a long query finished: {finished}"))
        & trial.kept_its_bound()
}

/// A search of the whole board that no earlier one helps with. Returns whether it was right.
async fn search(mut client: Client) -> Result<bool, Status> {
    static NUMBER: AtomicI64 = AtomicI64::new(0);
    let number = NUMBER.fetch_add(1, Relaxed);
    let start = [10 + number % 200, 10 + number / 200];
    let mut query = query(board(SIDE, &[[1, 1]]), start, [start[0] + 2000, start[1] + 1000]);
    query.set_method(proto::DistanceMethod::Bfs);
    let mut request = Request::new(query);
    request.set_timeout(DEADLINE);
    Ok(client.min_moves(request).await?.into_inner().moves == 1000)
}

/// Searches a second, from as many callers as keep the cores busy.
async fn capacity(client: &Client, callers: usize) -> f64 {
    let began = Instant::now();
    let caller = async |_| {
        let mut answered = 0;
        while began.elapsed() < Duration::from_secs(3) {
            answered += u32::from(search(client.clone()).await.is_ok());
        }
        answered
    };
    let answered: u32 = join_all((0..callers).map(caller)).await.into_iter().sum();
    f64::from(answered) / began.elapsed().as_secs_f64()
}

/// Sends searches at `rate` a second, in arrivals that know nothing of each other.
async fn flood(client: &Client, rate: f64, random: &mut impl RngExt) -> Vec<Result<bool, Status>> {
    let began = Instant::now();
    let mut next = began;
    let mut calls = Vec::new();
    while next < began + FLOOD_TIME {
        sleep_until(next.into()).await;
        calls.push(tokio::spawn(search(client.clone())));
        next += Duration::from_secs_f64(-(1.0 - random.random::<f64>()).ln() / rate);
    }
    join_all(calls).await.into_iter().flatten().collect()
}

pub(crate) async fn beyond_capacity(threads: usize) -> bool {
    let trial = Trial::new(threads, [64, 256], &["--max-streams=2000"]);
    let client = trial.server.client().await;
    let callers = 2 * std::thread::available_parallelism().map_or(1, usize::from).min(threads);
    let mut random = seeded(3);
    let mut all_hold = true;
    let mut before = capacity(&client, callers).await;
    for times in [2.0, 4.0, 10.0] {
        let mut outcomes = Vec::new();
        let mut could_answer = 0.0;
        let mut small = Some(Duration::ZERO);
        for _ in 0..FLOODS {
            let misses = tokio::spawn(small_misses(trial.server.client().await, FLOOD_TIME));
            let began = Instant::now();
            outcomes.extend(flood(&client, times * before, &mut random).await);
            let seconds = began.elapsed().as_secs_f64();
            small = small.zip(misses.await.ok().flatten()).map(|(a, b)| a.max(b));
            // A shared machine's speed drifts, so the capacity is measured on both sides.
            let after = capacity(&client, callers).await;
            could_answer += seconds * (before + after) / 2.0;
            before = after;
        }
        let count = |holds: fn(&Result<bool, Status>) -> bool| {
            outcomes.iter().filter(|&one| holds(one)).count()
        };
        let answered = count(|outcome| matches!(outcome, Ok(true)));
        let wrong = count(|outcome| matches!(outcome, Ok(false)));
        let shed = count(|outcome| {
            outcome.as_ref().is_err_and(|status| {
                status.code() == Code::Unavailable
                    && status.metadata().contains_key("grpc-retry-pushback-ms")
            })
        });
        let share = answered as f64 / could_answer;
        let late = outcomes.len() - answered - wrong - shed;
        all_hold &= check(
            wrong == 0 && (share >= LEAST_SHARE || !has_cores(threads)),
            format!(
                "{times} times the capacity: {answered} answered in time, {share:.2} of it; \
                 {shed} shed, {late} late, {wrong} wrong"
            ),
        );
        all_hold &= check_small(small, threads);
    }
    all_hold & trial.kept_its_bound()
}

/// `knight batch` in process, on three rows that each take longer than a server would let one wait.
pub(crate) async fn slow_rows() -> bool {
    let slow = |more: i64| {
        let ends =
            format!("500000000,500000000,500000000;{},500050003,500001001", 500_090_000 + more);
        format!("1e9x1e9x1e9;{ends};{},200+301,{}+13,999\n", 97 + more, 500 + more)
    };
    let rows =
        format!("board;start;target;piece\n{}8;a1;h8;\n6;a1;e4;\n", [0, 2, 4].map(slow).concat());
    let file = tempfile::NamedTempFile::new().expect("a file");
    std::fs::write(&file, rows).expect("room for it");
    let began = Instant::now();
    let run = Command::new(KNIGHT).arg("batch").arg(file.path()).output().await.expect("it runs");
    let [out, err] = [&run.stdout, &run.stderr].map(|text| String::from_utf8_lossy(text));
    let were_slow = began.elapsed() > Duration::from_secs(10);
    let holds = were_slow
        && out.lines().count() == 5
        && out.ends_with("6\n3\n")
        && !err.contains("try again");
    check(holds, format!("{out:?} in {}", time(began.elapsed())))
}
