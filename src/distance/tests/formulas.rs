//! Arithmetic, near the start and far out.

use super::*;

pub(super) fn assert_formula_matches(puzzle: &Puzzle, starts: impl IntoIterator<Item = Point>) {
    let formula = Formula::exact(&puzzle.graph()).unwrap();
    let squares = puzzle.squares();
    for start in starts {
        for (target, expected) in squares.iter().zip(puzzle.field(&start)) {
            assert_eq!(
                signed(formula.distance(&start, target)),
                expected,
                "{:?}: {start:?} to {target:?}",
                puzzle.sides
            );
        }
    }
}

#[test]
fn the_knights_formula_holds_on_long_rectangles_and_boxes() {
    let rectangles: [&[i64]; 7] =
        [&[2, 41], &[3, 40], &[4, 40], &[5, 40], &[40, 3], &[1, 3, 9], &[4, 1, 1, 7]];
    let boxes: [&[i64]; 8] = [
        &[4, 4, 4],
        &[4, 4, 5],
        &[4, 4, 14],
        &[4, 9, 9],
        &[5, 6, 7],
        &[4, 1, 4, 5],
        &[4; 4],
        &[4, 4, 5, 8],
    ];
    for sides in rectangles.into_iter().chain(boxes) {
        let puzzle = Puzzle::knight(sides);
        assert_formula_matches(&puzzle, puzzle.squares());
    }
    // On a cube of side 4, every start is a mirror image of one made of 1s and then 2s.
    for (dimensions, most_twos) in [(5, 5), (6, 6), (7, 7), (8, 0)] {
        let starts =
            (0..=most_twos).map(|twos| [vec![1; dimensions - twos], vec![2; twos]].concat());
        assert_formula_matches(&Puzzle::knight(&vec![4; dimensions]), starts);
    }
}

#[test]
fn formulas_hold_near_the_start_on_the_infinite_board() {
    let knights =
        [(2, 30), (3, 9), (4, 5), (5, 4)].map(|(dimensions, radius)| (dimensions, KNIGHT, radius));
    let short = (0..=8).flat_map(|a| (a.max(1)..=9).map(move |b| (2, (a, b), 24)));
    let long = [(20, 21), (1, 1000), (999, 1000), (414, 999), (333, 999)].map(|leap| (2, leap, 12));
    for (dimensions, leap, radius) in knights.into_iter().chain(short).chain(long) {
        let puzzle = Puzzle::infinite(dimensions, &[leap]);
        let start = vec![-3; dimensions];
        let formula = Formula::exact(&puzzle.graph()).unwrap();
        let found = puzzle.search_within(&start, radius);
        for (target, (moves, _)) in &found {
            assert_eq!(formula.distance(&start, target), Some(*moves), "{leap:?} to {target:?}");
        }
        for target in Puzzle::knight(&vec![6; dimensions])
            .squares()
            .iter()
            .filter(|&target| !found.contains_key(target))
        {
            assert!(
                formula.distance(&start, target).is_none_or(|moves| moves > radius),
                "{leap:?} to {target:?}"
            );
        }
    }
}

#[test]
fn rounding_the_real_optimum_would_not_do() {
    let formula = Formula::exact(&Puzzle::infinite(2, &[(20, 21)]).graph()).unwrap();
    assert_eq!(formula.distance(&[0, 0], &[3861, 13015]), Some(622));
}

proptest! {
    #![proptest_config(cases(1200))]

    /// The true distance is the only function that satisfies this everywhere.
    #[test]
    fn far_out_a_formula_is_one_more_than_its_least_neighbour(
        (leap, dimensions) in prop_oneof![((0..=1000_u32, 1..=1000_u32), Just(2)), (Just(KNIGHT), 2..=8_usize)],
        offsets in prop::collection::vec((-FAR..=FAR, prop_oneof![0..60, 50..60]), 8),
    ) {
        let puzzle = Puzzle::infinite(dimensions, &[leap]);
        let formula = Formula::exact(&puzzle.graph()).unwrap();
        let target: Point = offsets[..dimensions].iter().map(|(offset, shift)| offset >> shift).collect();
        let distance = |square: &Point| formula.distance(&vec![0; dimensions], square);
        let least = puzzle.neighbours(&target).iter().filter_map(distance).min();
        prop_assume!(target.iter().any(|&offset| offset != 0));
        prop_assert_eq!(distance(&target), least.map(|moves| moves + 1));
    }
}
