//! Random pieces, boards and queries.

use proptest::{prelude::*, sample::Index};

use super::{KNIGHT, Point, Puzzle, Step};

fn any_leaps() -> impl Strategy<Value = Vec<(u32, u32)>> {
    let leap = prop_oneof![8 => (0..4_u32, 1..5_u32), 1 => (0..20_u32, 1..20_u32)];
    prop_oneof![Just(vec![KNIGHT]), prop::collection::vec(leap, 1..4)]
}

/// Its legs are mostly short. It may pass over any square, even the one that it leaves or lands on.
fn any_step(dimensions: usize) -> impl Strategy<Value = Step> {
    let legs = move |leg: BoxedStrategy<i64>| prop::collection::vec(leg, dimensions);
    let leg = prop_oneof![12 => -2..=2_i64, 6 => -3..=3_i64, 1 => -20..=20_i64].boxed();
    let offset = legs(leg.clone()).prop_filter("nowhere", |legs| legs.iter().any(|&leg| leg != 0));
    let over = prop_oneof![6 => legs((-1..=1_i64).boxed()), 1 => legs(leg)];
    (offset, prop::collection::vec(over, 0..3)).prop_map(|(offset, over)| Step { offset, over })
}

/// Moves with each mix of the three properties: they can be blocked, undone and turned.
fn any_moves(dimensions: usize) -> impl Strategy<Value = Vec<Step>> {
    let [is_undone, is_turned] = [prop::bool::weighted(0.25); 2];
    (prop::collection::vec(any_step(dimensions), 1..10), any::<bool>(), is_undone, is_turned)
        .prop_map(move |(mut moves, is_blockable, is_undone, is_turned)| {
            moves.iter_mut().for_each(|step| step.over.retain(|_| is_blockable));
            if is_turned && moves[0].offset[..2] != [0, 0] {
                moves = moves[0].in_every_plane(dimensions);
            }
            let back: Vec<_> = moves.iter().filter(|_| is_undone).map(Step::undone).collect();
            [moves, back].concat()
        })
}

/// On the infinite board. Half of them are leapers.
pub fn any_piece(dimensions: usize) -> impl Strategy<Value = Puzzle> {
    let names = &["xiangqi-horse", "janggi-elephant", "shogi-knight"][..];
    let listed = prop_oneof![
        4 => any_moves(dimensions).prop_map(move |moves| Puzzle::moving(&vec![0; dimensions], moves)),
        1 => prop::sample::select(names).prop_map(move |name| Puzzle::named(&vec![0; dimensions], name)),
    ];
    let also_leaping = (listed, prop::option::weighted(0.15, (0..3_u32, 1..4_u32)))
        .prop_map(|(puzzle, leap)| Puzzle { leaps: leap.into_iter().collect(), ..puzzle });
    prop_oneof![
        any_leaps().prop_map(move |leaps| Puzzle::infinite(dimensions, &leaps)),
        also_leaping
    ]
}

/// A board of roughly up to `squares` squares, with a free start and any target.
pub fn any_query(squares: u32) -> impl Strategy<Value = (Puzzle, Point, Point)> {
    let empty = prop_oneof![4 => Just(2), 2 => Just(3), 1 => 4..=8_usize].prop_flat_map(
        move |dimensions| {
            let longest = f64::from(squares).powf(1.0 / dimensions as f64) as i64 + 2;
            (prop::collection::vec(1..=longest, dimensions), any_piece(dimensions))
        },
    );
    let percent_blocked = prop::sample::select(&[0_u32, 0, 1, 20, 55][..]);
    (empty, percent_blocked).prop_perturb(|((sides, piece), percent_blocked), mut random| {
        let mut puzzle = piece.on(&sides);
        let squares = puzzle.squares();
        let [start, target] =
            [(); 2].map(|()| squares[random.next_u32() as usize % squares.len()].clone());
        let blocked = squares
            .into_iter()
            .filter(|point| *point != start && random.next_u32() % 100 < percent_blocked);
        puzzle.blocked = blocked.collect();
        (puzzle, start, target)
    })
}

/// The same with up to four walls right across the board. Some have a door, and some cut parts off.
pub fn any_maze(squares: u32) -> impl Strategy<Value = (Puzzle, Point, Point)> {
    let wall = (0..8_usize, any::<u16>(), prop::option::weighted(0.6, any::<u16>()));
    (any_query(squares), prop::collection::vec(wall, 0..=4)).prop_map(
        |((mut puzzle, start, target), walls)| {
            let legs = puzzle.steps().into_iter().flat_map(|step| step.offset);
            let thickness = legs.map(i64::abs).max().unwrap();
            let sides = puzzle.sides.clone();
            for (axis, at, door) in walls {
                let [across, along] = [axis, axis + 1].map(|axis| axis % sides.len());
                let at = i64::from(at) % sides[across];
                let door = door.map(|door| i64::from(door) % sides[along]);
                let is_wall = |point: &Point| {
                    let is_door =
                        door.is_some_and(|door| (door..=door + thickness).contains(&point[along]));
                    (at..at + thickness).contains(&point[across]) && !is_door && *point != start
                };
                let wall: Vec<_> = puzzle.squares().into_iter().filter(is_wall).collect();
                puzzle.blocked.extend(wall);
            }
            (puzzle, start, target)
        },
    )
}

/// A board that is small enough to follow every route on and often has tours, perhaps with holes; then a
/// tour's start and end if they are given, and whether it is closed.
pub fn any_tour_query() -> impl Strategy<Value = (Puzzle, [Option<Point>; 2], bool)> {
    let roomy = prop::sample::select(vec![
        Puzzle::knight(&[3, 7]),
        Puzzle::knight(&[8, 3]),
        Puzzle::knight(&[4, 5]),
        Puzzle::knight(&[2, 3, 3]),
        Puzzle::new(&[4, 6], &[(0, 1)]),
        Puzzle::new(&[5, 5], &[(0, 1)]),
        Puzzle::new(&[2, 2, 4], &[(0, 1)]),
        Puzzle::new(&[3, 4], &[(0, 1), (1, 1)]),
        Puzzle::new(&[2, 7], &[(1, 1), (1, 2)]),
        Puzzle::new(&[3, 5], &[(1, 2), (1, 3)]),
        Puzzle::new(&[1, 13], &[(0, 1), (0, 2), (0, 5)]),
    ]);
    let holed = (roomy, prop::collection::vec(any::<Index>(), 0..4)).prop_map(|(puzzle, holes)| {
        let squares = puzzle.squares();
        puzzle.without(holes.iter().map(|hole| hole.get(&squares).clone()))
    });
    let odd = any_query(10).prop_map(|(puzzle, ..)| puzzle);
    let odd = odd.prop_filter("small and two-way", |puzzle| {
        puzzle.free_squares().len() <= 12 && puzzle.is_two_way()
    });
    (prop_oneof![3 => holed, 1 => odd], any::<[Option<Index>; 2]>(), prop::bool::weighted(0.3))
        .prop_map(|(puzzle, ends, closed)| {
            let free = puzzle.free_squares();
            let ends = ends.map(|end| end.filter(|_| !closed).map(|end| end.get(&free).clone()));
            (puzzle, ends, closed)
        })
}
