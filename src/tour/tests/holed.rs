//! The knight on rectangles with few holes.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;

fn built(options: TourOptions) -> TourOptions {
    TourOptions { method: Some(TourMethod::DivideAndConquer), ..options }
}

/// So many holes, at least `margin` from the edges, that leave `spare` more squares of the first corner's
/// colour than of the other.
fn holed(sides: [i64; 2], pairs: i64, spare: i64, margin: i64, random: &mut Random) -> Puzzle {
    let mut puzzle = Puzzle::knight(&sides);
    let surplus = sides[0] * sides[1] % 2 - spare;
    let [even, odd] = [surplus.max(0), (-surplus).max(0)].map(|more| pairs + more);
    for (colour, count) in [(0, even), (1, even + odd)] {
        while puzzle.blocked.len() < count as usize {
            let hole = sides.map(|side| random.random_range(1 + margin..=side - margin));
            puzzle.blocked.extend(((hole[0] + hole[1]) % 2 == colour).then(|| hole.to_vec()));
        }
    }
    puzzle
}

#[test]
fn holes_anywhere_give_a_true_tour_or_none_at_all() {
    let random = &mut Random::seed_from_u64(31);
    let mut found = 0;
    for _ in 0..300 {
        let sides = [(); 2].map(|()| random.random_range(30..=70));
        let spare = random.random_range(-1..=1);
        let puzzle = holed(sides, random.random_range(1..=2), spare, 0, random);
        let end = sides.map(|side| random.random_range(1..=side));
        let end = (puzzle.is_free(&end) && random.random()).then(|| square(&end));
        let mut options = built(wanted(None, spare == 0 && random.random()));
        *if options.closed || random.random() { &mut options.start } else { &mut options.end } =
            end;
        if !matches!(verdict(&finite(&puzzle), options), TourVerdict::Undecided(_)) {
            found += usize::from(has_tour(&puzzle, options));
        }
    }
    assert!(found > 200, "{found}");
}

#[test]
fn scattered_holes_are_parted_on_a_board_of_any_size() {
    let random = &mut Random::seed_from_u64(31);
    for (side, pairs) in [(3000, 1), (3001, 2), (3000, 20), (999_999_999, 1), (1_000_000_000, 20)] {
        for spare in -1..=1 {
            let puzzle = holed([side; 2], pairs, spare, 20, random);
            let TourVerdict::Found(tour) = verdict(&finite(&puzzle), wanted(None, spare == 0))
            else {
                panic!("{puzzle:?}");
            };
            assert_eq!(tour.length(), (side * side) as u64 - puzzle.blocked.len() as u64);
            let first = random.random_range(0..tour.length() - 5000);
            let stretch = tour.squares(first..first + 5000);
            let stretch: Vec<_> = stretch.chunks(2).map(Vec::from).collect();
            puzzle.assert_is_path(&stretch, &stretch[0], &stretch[4999]);
        }
    }
}

#[test]
fn a_large_odd_board_without_a_corner_has_a_closed_tour() {
    for corner in [[1, 1], [1, 301], [301, 1], [301, 301]] {
        assert_tour(&Puzzle::knight(&[301, 301]).without([corner]), built(wanted(None, true)));
    }
}

#[test]
fn an_open_tour_starts_beside_the_holes_that_need_it() {
    for holes in [
        &[[500, 500], [600, 601], [4000, 3999]][..],
        &[[1, 2], [500, 500], [4000, 1]],
        &[[1, 1], [2, 2], [500, 3500], [600, 601], [1500, 1501]],
        &[[1, 1], [500, 3500], [501, 3501], [600, 601], [1500, 1501]],
        &[[1, 1], [1008, 1008], [1009, 1009], [600, 601], [1500, 1501]],
        &[[5, 5], [5, 6], [500, 3500]],
        &[[500, 3500], [3999, 1], [3999, 2]],
        &[[1, 1], [1, 2], [2, 1], [2, 2], [500, 3500]],
        &[[501, 11], [515, 1], [515, 2]],
        &(16..=34).map(|col| [500, col]).collect::<Vec<_>>(),
        &[[1, 2], [2000, 2000], [3980, 3981]],
    ] {
        let graph = finite(&Puzzle::knight(&[4000, 4000]).without(holes.iter().copied()));
        assert!(matches!(verdict(&graph, wanted(None, false)), TourVerdict::Found(_)), "{holes:?}");
    }
}

#[test]
fn a_search_takes_over_where_no_window_has_a_tour() {
    // The corner is a dead end, so the tour must be open though the colours are even.
    let puzzle = Puzzle::knight(&[20, 20]).without([[2, 3], [10, 10]]);
    let alone = verdict(&finite(&puzzle), built(wanted(None, false)));
    assert!(matches!(alone, TourVerdict::Undecided(_)));
    assert_tour(&puzzle, wanted(None, false));
    assert!(!has_tour(&puzzle, wanted(None, true)));
}

#[test]
fn a_search_of_a_large_board_with_one_hole_takes_few_steps_a_move() {
    let (graph, budget) =
        (finite(&Puzzle::knight(&[901, 901]).without([[901, 901]])), &Budget::ample());
    let adjacency = search::adjacency(&graph, 901 * 901, None, budget).unwrap();
    let problem = search::problem(&graph, &adjacency, [None; 2], true, budget).unwrap().unwrap();
    let effort = &mut effort::Effort::new(12 * adjacency.moves() as u64, budget);
    let tour = search::attempt(TourMethod::Vandermonde, &problem, effort).unwrap();
    assert_eq!(tour.len(), 901 * 901 - 1);
}
