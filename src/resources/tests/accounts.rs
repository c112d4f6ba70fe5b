//! Who gets memory, and when.

use std::{sync::Arc, time::Duration};

use futures_util::{FutureExt, future::BoxFuture, poll};

use crate::{
    error::{ErrorKind, Result},
    resources::accounts::{Account, MemoryPool, Reservation},
};

type Wait = BoxFuture<'static, Result<Reservation>>;

fn search(pool: &Arc<MemoryPool>) -> Arc<Account> {
    pool.account(Vec::new(), None)
}

async fn waiting(account: Arc<Account>, bytes: usize) -> Wait {
    let mut wait = async move { account.borrow(bytes, Duration::from_secs(60)).await }.boxed();
    assert!(poll!(&mut wait).is_pending(), "{bytes} bytes were there");
    wait
}

fn served(wait: &mut Wait) -> Option<Reservation> {
    wait.now_or_never().map(Result::unwrap)
}

#[test]
fn tells_not_now_from_never() {
    let pool = MemoryPool::new(100);
    let call = pool.call_account();
    let request = call.try_borrow(60).unwrap();
    let mut other = search(&pool).empty_reservation();
    assert_eq!(other.try_grow_to(60), Ok(false));
    let never = pool.account(vec![call], None).empty_reservation().try_grow_to(60).unwrap_err();
    assert_eq!((never.kind(), never.asked()), (ErrorKind::Limit, Some(120)));
    drop(request);
    assert_eq!(other.try_grow_to(100), Ok(true));
    assert_eq!(pool.used(), 100);
}

#[tokio::test(start_paused = true)]
async fn waiters_are_served_in_order_and_only_much_smaller_ones_pass() {
    let pool = MemoryPool::new(1000);
    let holder = search(&pool).try_borrow(600).unwrap();
    let mut first = waiting(search(&pool), 800).await;
    let mut second = waiting(search(&pool), 300).await;
    assert!(search(&pool).try_borrow(70).is_some());
    drop(holder);
    let first = served(&mut first).unwrap();
    assert!(served(&mut second).is_none());
    drop(first);
    assert_eq!(served(&mut second).unwrap().bytes(), 300);
    assert_eq!(pool.used(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_waiter_that_leaves_holds_up_nobody_and_keeps_nothing() {
    let pool = MemoryPool::new(1000);
    let _holder = search(&pool).try_borrow(600).unwrap();
    let first = waiting(search(&pool), 800).await;
    let second = waiting(search(&pool), 300).await;
    drop(first);
    assert_eq!(pool.used(), 900);
    drop(second);
    assert_eq!((pool.used(), pool.waiting()), (600, 0));
}

#[tokio::test(start_paused = true)]
async fn callers_that_would_wait_for_each_other_are_refused_youngest_first() {
    let pool = MemoryPool::new(1000);
    let calls = [(); 3].map(|()| pool.call_account());
    let [_first, _second, third] = calls.each_ref().map(|call| call.try_borrow(200).unwrap());
    let [old, middle, young] = calls.map(|call| pool.account(vec![call], None));
    let young = waiting(young, 500).await;
    let mut old = waiting(old, 500).await;
    let mut middle = waiting(middle, 500).await;
    assert_eq!(young.now_or_never().unwrap().unwrap_err().kind(), ErrorKind::Busy);
    drop(third);
    drop(served(&mut old).unwrap());
    assert!(served(&mut middle).is_some());
}

#[tokio::test(start_paused = true)]
async fn a_call_waits_for_another_whose_search_is_only_waiting_its_turn() {
    let pool = MemoryPool::new(1000);
    let [ahead, behind] = [(); 2].map(|()| pool.call_account());
    let (request, _own) = (ahead.try_borrow(500).unwrap(), behind.try_borrow(100).unwrap());
    let running = search(&pool).try_borrow(300).unwrap();
    let mut job = waiting(pool.account(vec![ahead], None), 300).await;
    let mut more = waiting(behind, 300).await;
    drop(running);
    drop((served(&mut job).unwrap(), request));
    assert!(served(&mut more).is_some());
}

#[tokio::test(start_paused = true)]
async fn a_search_does_not_wait_for_the_callers_that_wait_for_it() {
    let pool = MemoryPool::new(1000);
    let [leader, joiner, bystander] = [(); 3].map(|()| pool.call_account());
    let _requests = [&leader, &joiner, &bystander].map(|call| call.try_borrow(200).unwrap());
    let mut search = waiting(pool.account(vec![leader], Some(7)), 700).await;
    let _other = bystander.share(8);
    assert!(served(&mut search).is_none());
    let _same = joiner.share(7);
    assert_eq!(search.now_or_never().unwrap().unwrap_err().kind(), ErrorKind::Busy);
}

#[test]
fn calls_leave_room_for_searches_and_searches_for_small_ones() {
    let pool = MemoryPool::new(3200);
    let _calls = pool.call_account().try_borrow(2400).unwrap();
    assert!(pool.call_account().try_borrow(1).is_none());
    let _large = search(&pool).try_borrow(700).unwrap();
    assert!(search(&pool).try_borrow(13).is_none());
    assert!(search(&pool).try_borrow(12).is_some());
}

#[test]
fn what_is_under_the_floor_stays_with_its_account() {
    let pool = MemoryPool::new(1000);
    let account = search(&pool);
    let claim = account.try_borrow(900);
    account.raise_floor();
    drop(claim);
    assert!(search(&pool).try_borrow(200).is_none());
    let result = account.try_borrow(300).unwrap();
    assert_eq!(pool.used(), 900);
    account.drop_floor();
    assert_eq!(pool.used(), result.bytes());
}
