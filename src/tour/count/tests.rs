//! Each way to count, against the oracle and published counts.

use num_bigint::BigUint;
use proptest::prelude::*;
use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    backtrack::Backtrack,
    join::Join,
    schedule::Schedule,
    sweep::{Outcome, Sweep},
    *,
};
use crate::{
    limits::Limit,
    oracle::{Puzzle, any_tour_query, cases, square},
    resources::Budget,
    tour::{effort::Stop, search, tests::finite},
};

fn counted(puzzle: &Puzzle, options: CountOptions) -> String {
    count(&finite(puzzle), options, &|_| {}, &Budget::ample()).unwrap()
}

/// By backtracking and, if it applies, by the sweep. Nothing if a quick proof settles it.
fn by_each_method(
    puzzle: &Puzzle,
    CountOptions { closed, start, end }: CountOptions,
) -> Vec<BigUint> {
    let graph = finite(puzzle);
    let budget = &Budget::ample();
    let adjacency = search::adjacency(&graph, puzzle.squares().len(), None, budget).unwrap();
    let problem = match search::problem(&graph, &adjacency, [start, end], closed, budget) {
        Ok(Some(problem)) => problem,
        Ok(None) | Err(Stop::Proved(_)) => return Vec::new(),
        Err(stop) => panic!("{stop:?}"),
    };
    let network = problem.network(budget).unwrap();
    let mut backtrack = Backtrack::new(network.adjacency(), budget).unwrap();
    backtrack.estimate(budget).unwrap();
    let circuits = std::iter::repeat_with(|| backtrack.advance(budget).unwrap()).flatten().next();
    let mut counts = vec![BigUint::from(circuits.unwrap()) * problem.directions()];
    if let Some(schedule) = Schedule::new(&problem, budget).unwrap()
        && let Some(mut sweep) = Sweep::new(schedule, budget).unwrap()
    {
        loop {
            match sweep.advance(budget).unwrap() {
                Outcome::Counted(tours) => break counts.push(tours),
                Outcome::Unfinished => assert!((0.0..=1.0).contains(&sweep.progress())),
                Outcome::TooWide => break,
            }
        }
    }
    counts
}

/// From the OEIS: A070030, A169696, A079137, A175855, A175881 and A165134, with open tours counted both ways.
#[test]
fn published_counts() {
    for (sides, closed, tours) in [
        ([3, 8], true, "0"),
        ([30, 3], true, "126169362176"),
        ([3, 29], false, "185014269876672"),
        ([4, 13], false, "402564940"),
        ([5, 24], true, "5717847862749642677204182"),
        ([6, 6], true, "9862"),
        ([6, 8], true, "55488142"),
        ([5, 5], false, "1728"),
        ([6, 6], false, "6637920"),
    ] {
        let options = CountOptions { closed, ..Default::default() };
        assert_eq!(counted(&Puzzle::knight(&sides), options), tours, "{sides:?}");
    }
}

/// The wazir has 2^(n/2 - 1) closed tours of 3 x n, and six of a cube, which has no halves to sweep.
#[test]
fn a_count_may_take_many_words_or_no_sweep() {
    let closed = CountOptions { closed: true, ..Default::default() };
    let expected = BigUint::from(1_u8) << 499_u32;
    assert_eq!(counted(&Puzzle::new(&[3, 1000], &[(0, 1)]), closed), expected.to_string());
    let cube = Puzzle::new(&[2, 2, 2], &[(0, 1)]);
    assert_eq!(by_each_method(&cube, closed), [6_u8.into()]);
    assert_eq!(by_each_method(&Puzzle::knight(&[6, 6]), closed), [9862_u16; 2].map(BigUint::from));
}

#[test]
fn what_can_never_fit_is_refused_before_it_takes_memory() {
    let budget = Budget::apart(std::time::Duration::from_secs(3600), 8 << 20);
    for (side, closed) in [(8, false), (10, true), (100, true)] {
        let options = CountOptions { closed, ..Default::default() };
        let refusal =
            count(&finite(&Puzzle::knight(&[side; 2])), options, &|_| {}, &budget).unwrap_err();
        assert!(
            matches!(refusal.limit(), Some(Limit::QueryTime(_)))
                && refusal.to_string().contains("too wide"),
            "{refusal}"
        );
    }
}

#[test]
fn a_proof_or_backtracking_counts_what_the_sweep_cannot() {
    assert_eq!(counted(&Puzzle::new(&[12, 12], &[(2, 3)]), CountOptions::default()), "0");
    let ladder = finite(&Puzzle::new(&[2, 2000], &[(0, 1)]));
    let budget = Budget::apart(std::time::Duration::from_secs(600), 1 << 20);
    let closed = CountOptions { closed: true, ..Default::default() };
    assert_eq!(count(&ladder, closed, &|_| {}, &budget).unwrap(), "1");
}

#[test]
fn a_join_counts_the_pairs_that_make_one_circuit() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (ends, lengths) in
        [(2, [1, 1]), (6, [9, 7]), (10, [300, 800]), (12, [40, 9000]), (16, [50, 1100])]
    {
        let [first, second] = lengths.map(|length| -> Vec<(Vec<usize>, [u64; 2])> {
            let state = |_| {
                let mut order: Vec<_> = (0..ends).collect();
                order.shuffle(&mut random);
                let mut mates = vec![0; ends];
                (0..ends).for_each(|place| mates[order[place]] = order[place ^ 1]);
                (mates, [0; 2].map(|_| rand::Rng::next_u64(&mut random)))
            };
            (0..length).map(state).collect()
        });
        let number =
            |&[low, high]: &[u64; 2]| BigUint::from(u128::from(high) << 64 | u128::from(low));
        let mut expected = BigUint::ZERO;
        for (own, count) in &first {
            let is_circuit = |other: &[usize]| {
                let onward = |&end: &usize| Some(own[other[end]]).filter(|&next| next != 0);
                std::iter::successors(Some(0), onward).count() == ends / 2
            };
            let partners = second.iter().filter(|(other, _)| is_circuit(other));
            expected += number(count) * partners.map(|(_, count)| number(count)).sum::<BigUint>();
        }
        let [first, second] = [first, second].map(|states| -> Vec<u64> {
            let packed =
                |mates: &[usize]| mates.iter().rev().fold(0, |all, &mate| all << 4 | mate as u64);
            states.iter().flat_map(|(mates, [low, high])| [packed(mates), *low, *high, 0]).collect()
        });
        let mut join = Join::new(4);
        join.add([&first, &second], ends as u8, &Budget::ample()).unwrap();
        assert_eq!(join.take(), expected, "{ends}");
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn counts_match_plain_backtracking((puzzle, [start, end], closed) in any_tour_query()) {
        let expected = puzzle.tours([start.as_deref(), end.as_deref()], closed);
        let options = CountOptions { closed, start: start.as_deref().map(square), end: end.as_deref().map(square) };
        prop_assert_eq!(counted(&puzzle, options), expected.to_string());
        if expected < 20_000 {
            for count in by_each_method(&puzzle, options) {
                prop_assert_eq!(count, expected.into());
            }
        }
    }
}
