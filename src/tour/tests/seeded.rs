//! Other tours by other seeds, and Warnsdorff's plain rule.

use std::collections::{BTreeSet, HashSet};

use super::*;

/// Whatever their direction and first square.
fn distinct_tours(puzzle: &Puzzle, options: TourOptions, seeds: u64) -> usize {
    let graph = finite(puzzle);
    let moves = |seed: u64| {
        let options = TourOptions { seed, ..options };
        assert_tour(puzzle, options);
        let [first, again] = [(); 2].map(|()| match verdict(&graph, options) {
            TourVerdict::Found(tour) => tour.iter().collect::<Vec<_>>(),
            other => panic!("{other:?}"),
        });
        assert_eq!(first, again);
        let onward = first.iter().skip(1).chain(first.first().filter(|_| options.closed));
        first.iter().zip(onward).map(|(&a, &b)| (a.min(b), a.max(b))).collect::<BTreeSet<_>>()
    };
    (0..seeds).map(moves).collect::<HashSet<_>>().len()
}

#[test]
fn twenty_seeds_give_at_least_eighteen_closed_tours_by_every_method() {
    use TourMethod::*;
    let closed = wanted(None, true);
    for method in [Warnsdorff, SquaresAndDiamonds, Vandermonde, DivideAndConquer, ExactSearch] {
        let options = TourOptions { method: Some(method), ..closed };
        assert!(distinct_tours(&Puzzle::knight(&[8, 8]), options, 20) >= 18, "{method:?}");
    }
    for method in [None, Some(Warnsdorff), Some(Vandermonde)] {
        let options = TourOptions { method, ..closed };
        assert!(distinct_tours(&Puzzle::knight(&[40, 50]), options, 20) >= 18, "{method:?}");
    }
}

#[test]
fn every_construction_takes_the_seed() {
    let any = TourOptions::default();
    for (puzzle, options) in [
        (Puzzle::knight(&[21, 33]), wanted(Some(&[11, 15]), false)),
        (Puzzle::knight(&[3, 40]), any),
        (Puzzle::knight(&[4, 31]), any),
        (Puzzle::knight(&[4, 31]), between(&[1, 3], &[4, 21])),
        (Puzzle::knight(&[20, 30]), between(&[1, 1], &[9, 10])),
        (Puzzle::knight(&[4, 8, 5]), any),
        (Puzzle::knight(&[40, 40]).without([[20, 20], [20, 21]]), any),
        (Puzzle::new(&[10, 10], &[(2, 3)]), any),
    ] {
        assert!(distinct_tours(&puzzle, options, 8) >= 4, "{puzzle:?}, {options:?}");
    }
}

#[test]
fn stretches_of_a_huge_seeded_tour_join_up() {
    let puzzle = Puzzle::knight(&[1_000_000_000; 2]);
    let stretch =
        |seed, range| match verdict(&finite(&puzzle), TourOptions { seed, ..wanted(None, true) }) {
            TourVerdict::Found(tour) => tour.squares(range),
            other => panic!("{other:?}"),
        };
    let at = 123_456_789_012_345_678;
    let whole = stretch(7, at..at + 2000);
    assert_eq!([stretch(7, at..at + 900), stretch(7, at + 900..at + 2000)].concat(), whole);
    let squares: Vec<_> = whole.chunks(2).collect();
    assert!(squares.windows(2).all(|pair| puzzle.is_move(pair[0], pair[1])));
    assert_ne!(stretch(8, at..at + 2000), whole);
}

#[test]
fn the_plain_rule_takes_the_fewest_onward_moves_and_sometimes_gets_stuck() {
    let puzzle = Puzzle::knight(&[8, 8]);
    let (graph, mut stuck) = (finite(&puzzle), 0);
    let plain = TourOptions { method: Some(TourMethod::PlainWarnsdorff), ..Default::default() };
    for (seed, start) in (0..640).zip(puzzle.squares().iter().cycle()) {
        match verdict(&graph, TourOptions { seed, start: Some(square(start)), ..plain }) {
            TourVerdict::Found(tour) => {
                let packed = tour.squares(0..64);
                puzzle.assert_is_tour(&packed, Some(start), false, false);
                let mut left = puzzle.clone();
                for (from, to) in packed.chunks(2).zip(packed.chunks(2).skip(1)) {
                    left.blocked.insert(from.to_vec());
                    let fewest =
                        left.neighbours(from).iter().map(|next| left.neighbours(next).len()).min();
                    assert_eq!(Some(left.neighbours(to).len()), fewest);
                }
            }
            TourVerdict::Undecided(reason) => {
                assert!(
                    reason.contains("stuck after") && reason.contains("of 64 squares"),
                    "{reason}"
                );
                stuck += 1;
            }
            other => panic!("{other:?}"),
        }
    }
    assert!((3..30).contains(&stuck), "{stuck}");
    for options in
        [TourOptions { closed: true, ..plain }, TourOptions { end: Some([1, 2].into()), ..plain }]
    {
        assert_eq!(plan(&graph, &options).err().unwrap().field(), Some("method"));
    }
}
