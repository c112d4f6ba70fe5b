//! Fields and tours as `IntArray`s, against their plain forms, on both sides of each change of width.

use std::sync::LazyLock;

use knight_solver::proto::{DistanceFieldRequest, FindTourRequest, IntArray};
use proptest::{prelude::*, sample::select};

use crate::{
    harness::*,
    oracle::{Point, Puzzle, any_maze, cases, wire},
    tours::{find, tour},
};

static SERVER: LazyLock<Server> = LazyLock::new(|| RUNTIME.block_on(Server::patient(|_| {})));

/// As the contract says to read it, and apart from the library's reader.
fn assert_holds(parts: &[IntArray], expected: &[i64], largest: i64) {
    let width = [1, 2, 4].into_iter().find(|width| largest < 1 << (8 * width - 1)).unwrap_or(8);
    let signed = |bytes: &[u8]| {
        let (&top, rest) = bytes.split_last().unwrap();
        rest.iter().rfold(i64::from(top as i8), |high, &low| high * 256 + i64::from(low))
    };
    assert!(parts.iter().all(|part| part.width == width), "not all of width {width}");
    let read = parts.iter().flat_map(|part| part.data.chunks(width as usize).map(signed));
    assert!(read.eq(expected.iter().copied()));
    assert!(parts.iter().flat_map(IntArray::numbers).eq(expected.iter().copied()));
}

async fn assert_field_matches(server: &Server, puzzle: &Puzzle, start: &[i64]) {
    let request = DistanceFieldRequest { raw: true, ..field(puzzle, start) };
    let mut replies = server.client().distance_field(request).await.unwrap().into_inner();
    let (mut parts, mut summary) = (Vec::new(), Vec::new());
    while let Some(reply) = replies.message().await.unwrap() {
        assert!(reply.moves.is_empty());
        parts.extend(reply.raw_moves);
        summary.extend(reply.squares_at_distance);
    }
    let plain = server.field(field(puzzle, start)).await.unwrap();
    let expected: Vec<_> = plain.moves.into_iter().map(i64::from).collect();
    let farthest = *expected.iter().max().unwrap();
    assert_holds(&parts, &expected, farthest);
    let mut counts = vec![0; farthest as usize + 1];
    expected.iter().filter(|&&moves| moves >= 0).for_each(|&moves| counts[moves as usize] += 1);
    assert!(summary == counts && plain.squares_at_distance == counts);
}

/// Large enough for packed tiles and several messages. Without holes, its array may be a mirror image.
fn any_level() -> impl Strategy<Value = (Puzzle, Point)> {
    let square = || any::<[u16; 2]>();
    let holes = prop_oneof![Just(Vec::new()), prop::collection::vec(square(), 1..300)];
    let leap = select(&[(1, 2), (0, 1), (1, 3)][..]);
    ([100..700_i64, 100..700], leap, square(), holes).prop_map(|(sides, leap, start, holes)| {
        let placed = |at: [u16; 2]| [0, 1].map(|axis| i64::from(at[axis]) % sides[axis] + 1);
        let holes = holes.into_iter().map(placed).filter(|&hole| hole != placed(start));
        (Puzzle::new(&sides, &[leap]).without(holes), placed(start).into())
    })
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn a_raw_field_is_the_plain_one(
        (puzzle, start) in prop_oneof![any_maze(1500).prop_map(|(puzzle, start, _)| (puzzle, start)), any_level()],
    ) {
        let server = &*SERVER;
        RUNTIME.block_on(assert_field_matches(server, &puzzle, &start));
    }

    #[test]
    fn a_raw_tour_is_the_plain_one(
        short in select(&[6, 8, 50][..]),
        is_turned: bool,
        offset in prop_oneof![Just(0), 0..700_u64],
        limit in prop_oneof![0..3_u64, 0..40_000_u64],
    ) {
        let server = &*SERVER;
        for long in [0x7f, 0x80, 0x7fff, 0x8000, 0x7fff_ffff, 0x8000_0000] {
            let sides = if is_turned { [long, short] } else { [short, long] };
            let whole = tour(&Puzzle::knight(&sides), true);
            let request = FindTourRequest { start: wire(&sides), offset, limit: Some(limit), ..whole };
            RUNTIME.block_on(async {
                let plain = find(server, request.clone()).await.unwrap();
                assert_eq!(plain.squares.len() as u64 / 2, limit.min(plain.length - offset));
                let request = FindTourRequest { raw: true, ..request };
                let mut replies = server.client().find_tour(request).await.unwrap().into_inner();
                let mut parts = Vec::new();
                while let Some(reply) = replies.message().await.unwrap() {
                    let length = if parts.is_empty() { plain.length } else { 0 };
                    assert_eq!((reply.length, reply.squares.len()), (length, 0));
                    parts.extend(reply.raw_squares);
                }
                assert_holds(&parts, &plain.squares, long);
            });
        }
    }
}

#[tokio::test]
async fn a_field_widens_just_where_its_farthest_square_needs_it() {
    let server = Server::patient(|_| {}).await;
    for farthest in [0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x1_0000] {
        // The wazir steps along a row, and down to a second one.
        let puzzle = Puzzle::new(&[2, farthest], &[(0, 1)]);
        assert_field_matches(&server, &puzzle, &[1, 1]).await;
        assert_field_matches(&server, &puzzle.without([[2, 2]]), &[2, farthest]).await;
    }
}
