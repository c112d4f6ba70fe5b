//! Who gets a core, on made-up time.

use std::time::{Duration, Instant};

use proptest::{collection::vec, prelude::*};

use crate::{
    oracle::cases,
    resources::lanes::{Lanes, SLICE},
};

/// Jobs are numbered in order of arrival.
struct Machine {
    lanes: Lanes<usize>,
    now: Instant,
    has_turn: Vec<bool>,
}

impl Machine {
    fn new(cores: usize) -> Self {
        let now = Instant::now();
        Self { lanes: Lanes::new(cores, now), now, has_turn: Vec::new() }
    }

    fn add(&mut self, lane: usize, seniority: u64) -> usize {
        let job = self.has_turn.len();
        let rank = [seniority, job as u64];
        self.has_turn.push(false);
        self.lanes.insert(self.lanes.position_in(lane, rank), rank, Duration::from_millis(40), job);
        self.deal();
        job
    }

    fn remove(&mut self, job: usize, seniority: u64) {
        assert_eq!(self.lanes.remove([seniority, job as u64]), Some(job));
        self.has_turn[job] = false;
        self.deal();
    }

    fn deal(&mut self) {
        self.lanes.deal(self.now, |job, has_turn| self.has_turn[*job] = has_turn);
    }

    /// How many of so many slices each job gets.
    fn run(&mut self, slices: usize) -> Vec<usize> {
        let mut shares = vec![0; self.has_turn.len()];
        for _ in 0..slices {
            shares
                .iter_mut()
                .zip(&self.has_turn)
                .for_each(|(share, &on)| *share += usize::from(on));
            self.now += SLICE;
            self.deal();
        }
        shares
    }
}

#[test]
fn a_quick_job_has_a_turn_at_once_while_every_other_lane_is_full() {
    let mut machine = Machine::new(2);
    (0..30).for_each(|job| _ = machine.add(1 + job % 3, 0));
    for _ in 0..100 {
        machine.run(7);
        let quick = machine.add(0, 0);
        assert_eq!(machine.run(1)[quick], 1);
        machine.remove(quick, 0);
    }
}

#[test]
fn lanes_share_alike_whatever_they_had_before_and_the_oldest_goes_first() {
    let mut machine = Machine::new(1);
    let long = machine.add(3, 5);
    machine.run(10_000);
    let young = machine.add(0, 9);
    let old = machine.add(0, 7);
    let shares = machine.run(100);
    assert!(shares[long] >= 45 && shares[old] >= 50 && shares[young] == 0, "{shares:?}");
}

#[test]
fn a_wait_is_the_work_ahead_over_the_lanes_share() {
    let mut machine = Machine::new(2);
    let wait = |machine: &Machine| machine.lanes.wait_at(machine.lanes.position_in(1, [9, 0]));
    machine.add(1, 0);
    assert_eq!(wait(&machine), Duration::ZERO);
    (0..9).for_each(|_| _ = machine.add(1, 0));
    assert_eq!(wait(&machine), Duration::from_millis(200));
    machine.add(3, 0);
    assert_eq!(wait(&machine), Duration::from_millis(400));
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn no_core_is_idle_or_dealt_twice(cores in 1..5_usize, steps in vec((0..6_usize, 0..9_u64, 0..4_usize), 0..60)) {
        let mut machine = Machine::new(cores);
        let mut jobs = Vec::new();
        for (lane, number, slices) in steps {
            if lane < 4 {
                jobs.push((machine.add(lane, number), number));
            } else if !jobs.is_empty() {
                let (job, seniority) = jobs.remove(number as usize % jobs.len());
                machine.remove(job, seniority);
            }
            machine.run(slices);
            prop_assert_eq!(machine.has_turn.iter().filter(|&&on| on).count(), cores.min(jobs.len()));
        }
    }
}
