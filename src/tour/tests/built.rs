//! The knight on empty boards: theorems, built tours, and stretches of them.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::{
    oracle::{KNIGHT, Point, cases},
    tour::effort::Stop,
};

fn assert_follows_theory(sides: [i64; 2], start: Option<&[i64]>) {
    for closed in [false, true] {
        let expected = crate::oracle::rectangle_has_tour(sides, start, closed);
        assert_eq!(
            has_tour(&Puzzle::knight(&sides), wanted(start, closed)),
            expected,
            "{sides:?} from {start:?}, closed: {closed}"
        );
    }
}

fn assert_follows_theory_from_every_start(sides: [i64; 2]) {
    assert_follows_theory(sides, None);
    Puzzle::knight(&sides)
        .squares()
        .iter()
        .for_each(|start| assert_follows_theory(sides, Some(start)));
}

#[test]
fn every_start_on_every_rectangle_up_to_twelve_by_twelve() {
    (1..=12).for_each(|rows| {
        (1..=12).for_each(|cols| assert_follows_theory_from_every_start([rows, cols]))
    });
}

/// Longer boards only repeat the extensions, around a core that is one of these.
#[test]
fn every_core_of_a_narrow_board() {
    (13..=40).for_each(|cols| assert_follows_theory_from_every_start([3, cols]));
    (13..=24).for_each(|rows| assert_follows_theory_from_every_start([rows, 4]));
}

/// So every odd board has a tour from every start of the right colour.
#[test]
fn every_odd_block_of_a_tiled_board() {
    let mut seen = BTreeSet::new();
    let is_new = |&(side, start): &(i64, i64)| {
        let [before, after] = tiled::builder::margins(side, start);
        seen.insert((side - before - after, start - before, before > 0, after > 0))
    };
    let cuts: Vec<_> = (5..60)
        .step_by(2)
        .flat_map(|side| (0..side).map(move |start| (side, start)))
        .filter(is_new)
        .collect();
    for &(rows, row) in &cuts {
        for &(cols, col) in cuts.iter().filter(|(_, col)| (row + col) % 2 == 0) {
            assert_tour(&Puzzle::knight(&[rows, cols]), wanted(Some(&[row + 1, col + 1]), false));
        }
    }
}

#[test]
fn every_closed_block_and_join_of_a_tiled_board() {
    (5..=30).for_each(|rows| (5..=30).for_each(|cols| assert_follows_theory([rows, cols], None)));
}

#[test]
fn long_and_large_rectangles() {
    for (sides, start) in [
        ([3, 2001], [2, 1000]),
        ([4, 1999], [4, 777]),
        ([7, 100], [3, 3]),
        ([999, 1001], [500, 400]),
    ] {
        assert_follows_theory(sides, Some(&start));
    }
    for sides in [[9, 1, 14], [1, 30, 3]] {
        assert_tour(&Puzzle::knight(&sides), wanted(Some(&sides), true));
    }
}

#[test]
fn boxes_have_closed_tours_where_the_theorem_says() {
    // Sides up to 11 make every kind of block, beside every other.
    let solids =
        (2..=11).flat_map(|a| (2..=11).flat_map(move |b| (2..=11).map(move |c| vec![a, b, c])));
    let thin = [[2, 3, 4], [3, 3, 4], [2, 3, 5], [5, 3, 2], [2, 3, 13], [7, 7, 2]].into_iter();
    let stacked = thin.flat_map(|base| {
        [&[2][..], &[3, 3], &[1, 2, 3], &[2; 5], &[3; 5]].map(|more| [more, &base].concat())
    });
    for sides in solids.chain(stacked).chain([
        vec![8; 4],
        vec![2, 3, 4001],
        vec![3, 3, 2000],
        vec![5, 5, 5, 5, 2],
    ]) {
        let mut sorted = sides.clone();
        sorted.sort_unstable_by(|a, b| b.cmp(a));
        let expected = sorted[0] >= 4 && sorted[1] >= 3 && sides.iter().any(|side| side % 2 == 0);
        assert_eq!(
            has_tour(&Puzzle::knight(&sides), wanted(Some(&sides), true)),
            expected,
            "{sides:?}"
        );
    }
    assert_tour(&Puzzle::knight(&[8, 8, 8]), wanted(Some(&[4, 5, 6]), false));
    assert_tour(&Puzzle::knight(&[5, 7, 9]), wanted(None, false));
}

/// These are past the size of a block, so a refusal has to come from an argument. A search confirms each
/// one that is not about colours or inner lines.
#[test]
fn both_ends_on_the_shortest_rectangles_that_are_cut() {
    for sides in
        [[3, 31], [32, 3], [4, 7], [4, 8], [46, 4], [5, 19], [20, 5], [6, 16], [7, 14], [15, 7]]
    {
        let puzzle = Puzzle::knight(&sides);
        let graph = finite(&puzzle);
        let budget = Budget::ample();
        let squares = puzzle.squares();
        let adjacency = search::adjacency(&graph, squares.len(), None, &budget).unwrap();
        let pairs = squares.iter().flat_map(|start| squares.iter().map(move |end| (start, end)));
        for (number, (start, end)) in pairs.enumerate() {
            let options = between(start, end);
            match plan(&graph, &options).unwrap() {
                TourPlan::Impossible(reason) if !reason.to_string().contains("colour") => {
                    let methods = &mut vec![TourMethod::ExactSearch];
                    let search = search::find(&graph, &adjacency, &options, methods, &budget);
                    assert!(matches!(search, Err(Stop::Proved(_))), "{sides:?}: {options:?}");
                }
                TourPlan::Construct(_) if number % 13 == 0 => assert_tour(&puzzle, options),
                _ => {}
            }
        }
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn a_rectangle_with_an_end_given_is_never_undecided(
        (sides, start, end) in prop_oneof![[3..=6_i64, 3..=300], [3..=40_i64, 3..=40]]
            .prop_flat_map(|sides| (Just(sides), [1..=sides[0], 1..=sides[1]], [1..=sides[0], 1..=sides[1]])),
    ) {
        let puzzle = Puzzle::knight(&sides);
        let has_both = has_tour(&puzzle, between(&start, &end));
        let has_end = has_tour(&puzzle, TourOptions { start: None, ..between(&start, &end) });
        prop_assert_eq!(has_end, crate::oracle::rectangle_has_tour(sides, Some(&end), false));
        let colours_fit = start != end && has_end && (start.iter().chain(&end).sum::<i64>() + sides[0] * sides[1]) % 2 == 1;
        prop_assert!(sides[0].min(sides[1]) < 6 || has_both == colours_fit);
    }
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn samples_up_to_sixty_by_sixty((sides, start) in [1..=60_i64, 1..=60].prop_flat_map(|sides| (Just(sides), [1..=sides[0], 1..=sides[1]]))) {
        assert_follows_theory(sides, Some(&start));
    }

    #[test]
    fn a_stretch_is_part_of_the_whole(sides in [3..=150_i64, 9..=150], first in 0..25_000_u64, len in 0..3000_u64) {
        let graph = finite(&Puzzle::knight(&sides));
        let found = || match verdict(&graph, wanted(Some(&[sides[0], 3]), false)) {
            TourVerdict::Found(tour) => tour,
            other => panic!("{other:?}"),
        };
        let whole = found().squares(0..u64::MAX);
        let expected: Vec<_> = whole.into_iter().skip(2 * first as usize).take(2 * len as usize).collect();
        prop_assert_eq!(found().squares(first..first + len), expected);
    }

    #[test]
    fn an_iterator_gives_the_same_squares(
        sides in prop::sample::select(vec![vec![3, 700], vec![50, 61], vec![40, 1, 60], vec![12, 12, 12]]),
        skipped in prop::collection::vec(0..1500_usize, 0..5),
    ) {
        let TourVerdict::Found(tour) = verdict(&finite(&Puzzle::knight(&sides)), wanted(None, false)) else { panic!("no tour") };
        let whole = tour.squares(0..u64::MAX);
        let mut expected = whole.chunks(sides.len()).map(square);
        let mut squares = tour.iter();
        for count in skipped {
            prop_assert_eq!(squares.nth(count), expected.nth(count));
        }
        prop_assert_eq!(squares.size_hint().1, Some(expected.len()));
        prop_assert!(squares.eq(expected));
    }

    #[test]
    fn any_stretch_of_a_huge_tour_is_legal(sides in [5..=1_000_000_000_i64, 5..=1_000_000_000], fraction in 0.0..1.0) {
        let puzzle = Puzzle::new(&sides, &[KNIGHT]);
        let start = [(sides[0] / 2) | 1, (sides[1] / 3) | 1];
        let closed = sides[0] * sides[1] % 2 == 0;
        let TourVerdict::Found(tour) = verdict(&finite(&puzzle), wanted(Some(&start), closed)) else { panic!("no tour") };
        let first = (tour.length() as f64 * fraction) as u64;
        let stretch: Vec<Point> = tour.squares(first..first + 500).chunks(2).map(Vec::from).collect();
        puzzle.assert_is_path(&stretch, &stretch[0], &stretch[stretch.len() - 1]);
        prop_assert_eq!(stretch.iter().collect::<BTreeSet<_>>().len(), stretch.len());
        prop_assert_eq!(tour.squares(0..1), start);
        prop_assert!(!closed || puzzle.is_move(&start, &tour.squares(tour.length() - 1..u64::MAX)));
    }
}
