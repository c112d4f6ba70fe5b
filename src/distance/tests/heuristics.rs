//! The lower bounds that A* trusts.

use super::*;

proptest! {
    #![proptest_config(cases(1200))]

    /// On any route, however long, it is a lower bound that A* can trust from either end.
    #[test]
    fn an_aimed_heuristic_falls_by_at_most_one_with_each_move(
        puzzle in prop_oneof![2..4_usize, 2..=8_usize].prop_flat_map(any_piece),
        runs in prop::collection::vec((any::<prop::sample::Index>(), 0..1_i64 << 50, prop_oneof![0..50, 46..50]), 1..6),
    ) {
        let (graph, budget) = (puzzle.graph(), &Budget::ample());
        let steps: Vec<_> = puzzle.steps().into_iter().map(|step| step.offset).collect();
        let start = vec![0; puzzle.sides.len()];
        let (mut target, mut moves) = (start.clone(), 0);
        let mut corners = vec![start.clone()];
        for (choice, times, shift) in runs {
            target.iter_mut().zip(choice.get(&steps)).for_each(|(at, leg)| *at += leg * (times >> shift));
            moves += (times >> shift) as u64;
            corners.push(target.clone());
        }
        let heuristic = Heuristic::sharpened(&graph, budget).unwrap().value;
        let heuristic = heuristic.aimed(&graph, [&square(&start), &square(&target)], budget).unwrap().unwrap();
        prop_assert!(heuristic.bound(&start, &target).unwrap() <= moves);
        for (here, step) in corners.iter().flat_map(|here| steps.iter().map(move |step| (here, step))) {
            let left = |at: &Point| heuristic.bound(at, &target).unwrap_or(u64::MAX);
            prop_assert!(left(here) < u64::MAX && left(here) <= left(&sum(here, step)).saturating_add(1));
            let made = |at: &Point| heuristic.bound(&start, at).unwrap();
            prop_assert!(made(&sum(here, step)) <= made(here) + 1);
        }
    }

    /// The moves are those that keep a sum of multiples of the coordinates whole, or from falling.
    #[test]
    fn a_target_off_the_lattice_or_outside_the_cone_needs_no_search(
        vectors in (2..=8_usize).prop_flat_map(|axes| prop::collection::vec(prop::collection::vec(-9..=9_i64, axes), 3..60)),
        modulus in prop::option::of(2..6_i64),
        scale in prop::sample::select(&[1, FAR / 10 + 1][..]),
    ) {
        let (weights, vectors) = vectors.split_first().unwrap();
        let is_move = |vector: &&Point| {
            let product: i128 = vector.iter().zip(weights).map(|(&a, &b)| i128::from(a) * i128::from(b)).sum();
            modulus.map_or(product >= 0, |modulus| product % i128::from(modulus) == 0)
        };
        let moves = vectors.iter().filter(is_move).filter(|legs| legs.iter().any(|&leg| leg != 0));
        let puzzle = Puzzle::moving(&vec![0; weights.len()], moves.map(|legs| Step::new(legs, &[])));
        prop_assume!(!puzzle.moves.is_empty());
        let (graph, start) = (puzzle.graph(), square(&puzzle.sides));
        let targets = vectors.iter().map(|legs| legs.iter().map(|leg| leg * scale).collect::<Point>());
        for target in targets.filter(|target| !is_move(&target)).take(3) {
            let heuristic = Heuristic::new(&graph);
            prop_assert!(heuristic.aimed(&graph, [&start, &square(&target)], &Budget::ample()).unwrap().is_none());
        }
    }

    /// That makes it a lower bound, and one that A* can trust.
    #[test]
    fn a_sharpened_heuristic_changes_by_at_most_one_with_each_move(
        leaps in prop::collection::vec(prop_oneof![8 => (0..6_u32, 1..9_u32), 1 => (0..=1000_u32, 1..=1000_u32)], 2..5),
        offsets in [(-FAR..=FAR, prop_oneof![0..60, 54..60]), (-FAR..=FAR, prop_oneof![0..60, 54..60])],
    ) {
        let puzzle = Puzzle::infinite(2, &leaps);
        let heuristic = Heuristic::sharpened(&puzzle.graph(), &Budget::ample()).unwrap().value;
        prop_assert_eq!(heuristic.bound(&[7, -7], &[7, -7]), Some(0));
        let here = offsets.map(|(offset, shift)| offset >> shift);
        let bound = heuristic.bound(&[0, 0], &here);
        for there in puzzle.neighbours(&here) {
            let change = bound.zip(heuristic.bound(&[0, 0], &there)).map(|(here, there)| here.abs_diff(there));
            prop_assert!(change.is_some() == bound.is_some() && change <= Some(1));
        }
    }
}
