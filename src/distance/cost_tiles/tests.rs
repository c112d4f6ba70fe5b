//! The tiles for costs against the oracle, on each level of vector instructions.

use std::{iter, sync::Arc};

use fearless_simd::Level;
use proptest::prelude::*;
use rand::{SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::{
    distance::{
        effort::{Effort, Stop},
        route::{self, Pays, Price},
    },
    model::{Board, Graph, Square},
    oracle::{KNIGHT, Puzzle, cases, priced::Priced, square},
    resources::Budget,
};

/// The best, and each that it implies.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return [
        best.as_avx2().map(Level::Avx2),
        best.as_sse4_2().map(Level::Sse4_2),
        Some(Level::baseline()),
        Some(best),
    ]
    .into_iter()
    .flatten()
    .collect();
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    vec![Level::baseline(), best]
}

fn any_open_board() -> impl Strategy<Value = Puzzle> {
    let pieces = vec![
        Puzzle::knight(&[0; 2]),
        Puzzle::infinite(2, &[KNIGHT, (0, 1)]),
        Puzzle::infinite(2, &[(0, 1)]),
        Puzzle::infinite(2, &[(1, 3)]),
        Puzzle::infinite(2, &[(7, 8)]),
        Puzzle::jumping(&[0; 2], &[[2, 1], [2, -1], [-1, 2], [-1, -2]]),
    ];
    (prop::sample::select(pieces), [32..90_i64, 32..90]).prop_map(|(piece, sides)| piece.on(&sides))
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn routes_match_with_and_without_landmarks_however_the_map_is_edited(
        open in any_open_board(),
        simd in prop::sample::select(levels()),
        seed: u64,
    ) {
        let (random, budget) = (&mut Xoshiro256PlusPlus::seed_from_u64(seed), &Budget::ample());
        let priced = Priced::draw(&open, random);
        let back = |board: &Board| Graph::new(board.clone(), priced.piece()).weighted().reversed().clone();
        let (board, squares) = (priced.board(), open.squares());
        let map = back(&board);
        let Some(layout) = Layout::new(&map) else { return Ok(()) };
        let mut tiles = CostTiles::new(simd, &map, layout, budget).unwrap();
        let seed = square(priced.puzzle.free_squares().choose(random).unwrap());
        let landmarks = map.plain().is_reversible().then(|| Arc::new(CostLandmarks::new(&map, &mut tiles, seed, budget).unwrap()));
        for _ in 0..3 {
            let (tick, board) = priced.edited(&board, random);
            let (graph, target) = (back(&board), squares.choose(random).unwrap());
            let expected = tick.prices(std::slice::from_ref(target), false);
            let bounds = landmarks.clone().map(|landmarks| CostBounds::new(landmarks, &graph));
            tiles.edit(&board, false);
            for start in squares.sample(random, 12).filter(|start| *start != target) {
                let (unit, open) = (square(start), tiles.open_bound(&graph));
                let guided = bounds.as_ref().and_then(|bounds| bounds.from(unit, &open));
                let unguided = |tile| open(&unit, tile);
                let bounds: [Option<&dyn Fn(usize) -> u64>; 2] = [Some(&unguided), guided.as_ref().map(|own| own as _)];
                for bound in bounds.into_iter().flatten() {
                    let ends = (iter::once(square(target)), iter::once(unit));
                    let outcome = tiles.search(&graph, ends, (Aim::Routes, u64::MAX), bound, &mut Effort::unlimited(), budget);
                    if outcome.is_err() {
                        prop_assert!(graph.weights()[1] > 100 && expected.values().any(|price| price.0 > 100_000));
                        continue;
                    }
                    let beyond = |at: &Square| tiles.beyond(&board, at);
                    let best = route::best_from((graph.reversed(), Pays::Landing), unit, beyond);
                    prop_assert_eq!(best.map(|best| (best.cost, best.moves)), expected.get(start).copied());
                    let exact = |at: &Square| {
                        let &(cost, moves) = expected.get(&at[..]).filter(|price| price.1 == 0 || board.is_free(at))?;
                        Some(Price { cost, moves })
                    };
                    let Some(best) = best else { continue };
                    prop_assert!(route::squares((graph.reversed(), Pays::Landing), unit, best, beyond).eq(route::squares((graph.reversed(), Pays::Landing), unit, best, exact)));
                }
            }
            tiles.edit(&board, true);
        }
    }
}

#[test]
fn a_search_gives_up_once_the_moves_or_the_cost_outgrow_their_bits() {
    for (cost, cols, fits) in [
        (1, 30_000, true),
        (1, 33_000, false),
        (255, 2000, true),
        (255, 2100, false),
        (0, 33_000, false),
    ] {
        let board =
            Board::new(&[32, cols]).unwrap().with_costs(vec![cost; 32 * cols as usize]).unwrap();
        let graph = Graph::new(board, "king".parse().unwrap());
        let budget = &Budget::ample();
        let mut tiles =
            CostTiles::new(Level::new(), &graph, Layout::new(&graph).unwrap(), budget).unwrap();
        let ends = (iter::once([1, 1].into()), iter::empty());
        let outcome = tiles.search(
            &graph,
            ends,
            (Aim::Routes, u64::MAX),
            &|_| 0,
            &mut Effort::unlimited(),
            budget,
        );
        assert_eq!(outcome, if fits { Ok(()) } else { Err(Stop::GaveUp) }, "{cost} on {cols}");
        let moves = cols as u64 - 1;
        assert!(
            !fits
                || tiles.beyond(graph.board(), &[1, cols].into())
                    == Some(Price { cost: moves * u64::from(cost), moves })
        );
    }
}

#[test]
fn neither_a_square_that_costs_nothing_nor_a_unit_in_a_pocket_makes_a_search_long() {
    let walls = [[1, 5], [3, 1], [3, 5], [4, 2], [4, 4], [5, 1], [1, 3], [5, 3], [2, 4]];
    let board = Puzzle::knight(&[1000, 1000]).without(walls).graph().board().clone();
    let costs = (0..1_000_000).map(|at| if at == 999_999 { 0 } else { 3 }).collect();
    let (graph, budget) =
        (Graph::new(board.with_costs(costs).unwrap(), Default::default()), &Budget::ample());
    let layout = Layout::new(&graph).unwrap();
    let mut tiles = CostTiles::new(Level::new(), &graph, layout.clone(), budget).unwrap();
    for (unit, expected) in [([100, 300], Some(600)), ([1, 1], None)] {
        let (unit, open, effort) =
            (Square::from(unit), tiles.open_bound(&graph), &mut Effort::unlimited());
        let ends = (iter::once([500, 500].into()), iter::once(unit));
        tiles
            .search(
                &graph,
                ends,
                (Aim::Routes, u64::MAX),
                &|tile| open(&unit, tile),
                effort,
                budget,
            )
            .unwrap();
        let best =
            route::best_from((&graph, Pays::Landing), unit, |at| tiles.beyond(graph.board(), at));
        assert_eq!(best.map(|best| best.cost), expected);
        assert!(effort.spent() < layout.whole_effort() / 20, "{unit}: {}", effort.spent());
    }
}
