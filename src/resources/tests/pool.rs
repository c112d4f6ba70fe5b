//! Jobs on real threads.

use std::{
    collections::HashSet,
    num::NonZero,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use futures_util::{FutureExt, future::join_all, poll};
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

use crate::{
    error::{ErrorKind, Result},
    resources::{Budget, Caller, ComputeOptions, ComputePool, Kind},
};

const MINUTE: Duration = Duration::from_secs(60);

fn options(queue_size: usize, queue_timeout: Duration) -> ComputeOptions {
    ComputeOptions {
        after_job: || {},
        threads: NonZero::<usize>::MIN,
        queue_size,
        queue_timeout,
        max_query_time: MINUTE,
        work_bytes: 1000,
    }
}

fn one_thread(queue_size: usize, queue_timeout: Duration) -> ComputePool {
    ComputePool::new(options(queue_size, queue_timeout))
}

async fn run<T: Send + 'static>(
    pool: &ComputePool,
    name: &'static str,
    work: impl Fn(&Budget) -> Result<T> + Send + Sync + 'static,
) -> Result<T> {
    pool.run(&Caller::default(), Kind::new(name, [0, 0]), work).await
}

fn computing(millis: u64) -> impl Fn(&Budget) -> Result<()> {
    move |budget| {
        while budget.used() < Duration::from_millis(millis) {
            budget.spend(1000)?;
        }
        Ok(())
    }
}

/// Stays in its lane, as it never looks at its budget.
fn held_until(is_released: &Arc<AtomicBool>) -> impl Fn(&Budget) -> Result<()> + use<> {
    let is_released = Arc::clone(is_released);
    move |_| {
        while !is_released.load(Relaxed) {
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}

#[tokio::test]
async fn a_panic_fails_only_its_own_job() {
    let pool = one_thread(0, MINUTE);
    let failed = run::<()>(&pool, "panic", |_| panic!("on purpose")).await;
    assert_eq!(failed.unwrap_err().kind(), ErrorKind::Internal);
    assert_eq!(run(&pool, "seven", |_| Ok(7)).await, Ok(7));
}

#[tokio::test]
async fn a_full_queue_refuses_and_a_dropped_job_frees_its_place() {
    let pool = one_thread(1, MINUTE);
    let is_released = Arc::default();
    let mut running = run(&pool, "held", held_until(&is_released)).boxed();
    let mut queued = run(&pool, "held", held_until(&is_released)).boxed();
    assert!(poll!(&mut running).is_pending() && poll!(&mut queued).is_pending());
    let refusal = run(&pool, "nothing", |_| Ok(())).await.unwrap_err();
    assert!(refusal.kind() == ErrorKind::Busy && refusal.retry_after().is_some());
    drop(queued);
    let mut next = run(&pool, "seven", |_| Ok(7)).boxed();
    assert!(poll!(&mut next).is_pending());
    is_released.store(true, Relaxed);
    assert_eq!(next.await, Ok(7));
}

#[tokio::test]
async fn a_job_that_waits_too_long_is_refused_whether_or_not_it_has_begun() {
    let pool = one_thread(1, Duration::from_secs(1));
    let is_released = Arc::default();
    let mut running = run(&pool, "held", held_until(&is_released)).boxed();
    assert!(poll!(&mut running).is_pending());
    assert_eq!(run(&pool, "nothing", |_| Ok(())).await.unwrap_err().kind(), ErrorKind::Busy);
    is_released.store(true, Relaxed);
    running.await.unwrap();

    tokio::select! {
        biased;
        ended = run(&pool, "first", computing(60_000)) => panic!("{ended:?}"),
        second = run(&pool, "second", computing(60_000)) => {
            assert_eq!(second.unwrap_err().kind(), ErrorKind::Busy);
        }
    }
}

#[tokio::test]
async fn short_jobs_pass_a_long_one_which_still_finishes() {
    let pool = one_thread(4, MINUTE);
    let short_ones = AtomicUsize::new(0);
    let endless_short = || async {
        loop {
            run(&pool, "short", computing(1)).await.unwrap();
            short_ones.fetch_add(1, Relaxed);
        }
    };
    tokio::select! {
        biased;
        long = run(&pool, "long", computing(400)) => long.unwrap(),
        _ = join_all([endless_short(), endless_short()]) => unreachable!(),
        () = sleep(MINUTE) => panic!("the long job starves"),
    }
    assert!(short_ones.into_inner() > 2);
}

#[tokio::test]
async fn a_job_that_can_not_finish_in_time_is_not_started_unless_a_core_is_free() {
    let pool = one_thread(100, MINUTE);
    run(&pool, "slow", computing(300)).await.unwrap();
    let starts = Arc::new(AtomicUsize::new(0));
    let within_200_ms = async || {
        let starts = Arc::clone(&starts);
        let deadline = Instant::now() + Duration::from_millis(200);
        let caller = Caller::new(Some(deadline), Default::default());
        let work = move |_: &Budget| Ok(starts.fetch_add(1, Relaxed));
        pool.run(&caller, Kind::new("slow", [0, 0]), work).await
    };
    // The first few of a kind in a while are tried anyway, so those must go ahead.
    let is_released = Arc::default();
    let mut ahead = join_all((0..7).map(|_| run(&pool, "slow", held_until(&is_released))));
    assert!(poll!(&mut ahead).is_pending());
    let refusal = within_200_ms().await.unwrap_err();
    assert!(refusal.to_string().contains("before the deadline"), "{refusal}");
    assert!(refusal.retry_after() >= Some(Duration::from_millis(600)));
    assert_eq!(starts.load(Relaxed), 0);
    is_released.store(true, Relaxed);
    ahead.await;
    assert_eq!(within_200_ms().await, Ok(0));
}

#[tokio::test]
async fn a_crowd_of_long_jobs_takes_few_threads_and_all_finish() {
    let pool = one_thread(100, MINUTE);
    let threads = Arc::new(Mutex::new(HashSet::new()));
    let job = |_| {
        let threads = Arc::clone(&threads);
        run(&pool, "long", move |budget| {
            threads.lock().insert(std::thread::current().id());
            computing(25)(budget)
        })
    };
    assert!(join_all((0..40).map(job)).await.iter().all(Result::is_ok));
    assert!(threads.lock().len() <= 16, "{}", threads.lock().len());
}

#[tokio::test]
async fn jobs_that_each_need_most_of_the_memory_in_steps_all_finish() {
    let pool = one_thread(100, MINUTE);
    let job = |_| {
        run(&pool, "growing", |budget| {
            let mut memory = budget.reserve(0)?;
            for step in 1..=9 {
                budget.grow(&mut memory, 100 * step)?;
                computing(2 * step as u64)(budget)?;
            }
            Ok(())
        })
    };
    let outcomes = timeout(MINUTE, join_all((0..12).map(job))).await.unwrap();
    assert_eq!(outcomes, vec![Ok(()); 12]);
    assert_eq!(pool.memory().used(), 0);
}

#[tokio::test]
async fn the_time_limit_of_a_query_counts_its_jobs_and_not_their_waits() {
    let pool = one_thread(4, MINUTE);
    let limit = Duration::from_millis(200);
    let kind = Kind::new("part", [0, 0]);
    let is_released = Arc::<AtomicBool>::default();
    let release = async {
        sleep(2 * limit).await;
        is_released.store(true, Relaxed);
    };
    let caller = Caller::default();
    let outcomes = tokio::join!(
        biased;
        run(&pool, "held", held_until(&is_released)),
        caller.as_one_query(limit, async |caller| pool.run(&caller, kind, |_| Ok(7)).await),
        release,
    );
    assert_eq!(outcomes.1, Ok(7));

    let endless = caller.as_one_query::<(), _>(limit, async |caller| {
        loop {
            pool.run(&caller, kind, computing(2)).await?;
        }
    });
    assert_eq!(timeout(MINUTE, endless).await.unwrap().unwrap_err().kind(), ErrorKind::Limit);
}

#[tokio::test]
async fn a_pool_that_is_dropped_lets_its_jobs_end() {
    let pool = one_thread(4, MINUTE);
    let (ended, mut endings) = tokio::sync::mpsc::unbounded_channel();
    let mut long = run(&pool, "long", move |budget| {
        computing(20)(budget)?;
        ended.send(None).unwrap();
        // The pool closes meanwhile, with its other thread asleep.
        std::thread::sleep(Duration::from_millis(200));
        ended.send(computing(60_000)(budget).err()).unwrap();
        Ok(())
    })
    .boxed();
    assert!(poll!(&mut long).is_pending());
    sleep(Duration::from_millis(10)).await;
    run(&pool, "short", |_| Ok(())).await.unwrap();
    endings.recv().await;
    drop(long);
    drop(pool);
    assert_eq!(
        endings.recv().await.flatten().map(|error| error.kind()),
        Some(ErrorKind::Cancelled)
    );
}

#[tokio::test]
async fn the_time_limit_counts_only_processor_time() {
    let limit = Duration::from_millis(100);
    let pool = ComputePool::new(ComputeOptions { max_query_time: limit, ..options(4, MINUTE) });
    // Like a thread that other programs keep from its core.
    let kept_waiting = move |budget: &Budget| {
        (0..6).try_for_each(|_| {
            std::thread::sleep(limit / 2);
            budget.spend(usize::MAX)
        })
    };
    let kind = Kind::new("waiting", [0, 0]);
    let caller = Caller::default();
    let waited = caller.as_one_query(limit, async |own| pool.run(&own, kind, kept_waiting).await);
    assert_eq!(waited.await, Ok(()));
    assert_eq!(run(&pool, "long", computing(60_000)).await.unwrap_err().kind(), ErrorKind::Limit);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn only_a_servers_threads_have_a_lower_priority() {
    let priority = || rustix::process::getpriority_process(None).unwrap();
    let pool = one_thread(4, MINUTE);
    assert_eq!(run(&pool, "own", move |_| Ok(priority())).await, Ok(priority()));
    pool.yield_to_network_threads();
    assert_eq!(run(&pool, "own", move |_| Ok(priority())).await, Ok(19.min(priority() + 10)));
}

#[tokio::test]
async fn after_job_runs_on_the_thread_that_did_the_job() {
    thread_local!(static CALLS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    let after_job = || assert_ne!(CALLS.replace(CALLS.get() + 1), 1, "the thread outlives this");
    let pool = ComputePool::new(ComputeOptions { after_job, ..options(4, MINUTE) });
    for before in 0..3 {
        assert_eq!(run(&pool, "calls", |_| Ok(CALLS.get())).await, Ok(before));
    }
}

#[tokio::test]
async fn a_forecast_that_is_far_too_long_corrects_itself_beside_long_jobs() {
    let pool = one_thread(100, MINUTE);
    run(&pool, "count", computing(2100)).await.unwrap();
    let mut long = join_all((0..2).map(|_| run(&pool, "count", computing(60_000))));
    assert!(timeout(Duration::from_millis(300), &mut long).await.is_err());
    for _ in 0..12 {
        let caller = Caller::new(Some(Instant::now() + Duration::from_secs(2)), Default::default());
        assert_eq!(pool.run(&caller, Kind::new("count", [0, 0]), computing(20)).await, Ok(()));
    }
}
