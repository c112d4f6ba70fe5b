//! The engine's one sequence, step by step, for each kind of query.

use std::{
    num::NonZero,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::future::join_all;
use knight_solver::{
    Batch, CountOptions, Graph, Limit, Result, RouteOptions, Solver, SolverOptions, Square,
};
use proptest::prelude::*;

use crate::{
    harness::{FAR, MIB, RUNTIME, soon},
    oracle::{Point, Puzzle, any_maze, cases, square},
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Distance,
    Batch,
    Path,
    CountedPath,
    Route,
    Routes,
    /// Enough units for one search to serve them all.
    Crowd,
    Nearest,
}

use Kind::{CountedPath, Crowd, Distance, Nearest, Path, Route, Routes};

const KINDS: [Kind; 8] = [Distance, Kind::Batch, Path, CountedPath, Route, Routes, Crowd, Nearest];

/// The moves, and any squares, both ends included.
type Answer = (Option<u64>, Vec<Point>);

impl Kind {
    async fn ask(
        self,
        solver: &Solver,
        graph: &Graph,
        start: &[i64],
        target: &[i64],
    ) -> Result<Answer> {
        let ends = [start, target].map(square);
        let points = |squares: &[Square]| squares.iter().map(|square| square.to_vec()).collect();
        Ok(match self {
            Distance => (solver.min_moves(graph, ends[0], ends[1], None).await?.moves, Vec::new()),
            Self::Batch => {
                let moves =
                    solver.batch_min_moves(graph, Batch::paired(&start.repeat(2), target)).await?;
                assert_eq!(moves[0], moves[1]);
                (moves[0].try_into().ok(), Vec::new())
            }
            Path | CountedPath => {
                let path =
                    solver.shortest_path(graph, ends[0], ends[1], self == CountedPath).await?;
                if let Some(count) = path.number_of_paths.filter(|_| path.squares.len() < 12) {
                    let mut listed = solver.list_paths(graph, ends[0], ends[1]).await?;
                    let mut paths = 0;
                    while listed.next_path().await?.is_some() {
                        paths += 1;
                    }
                    assert_eq!(count, paths.to_string());
                }
                ((path.squares.len() as u64).checked_sub(1), points(&path.squares))
            }
            Route | Routes | Crowd | Nearest => {
                let mut options = RouteOptions::default();
                options.nearest = self == Nearest;
                let units =
                    vec![ends[0]; if self == Crowd { 16 } else { 1 + usize::from(self == Routes) }];
                let mut routes = solver.find_routes(graph, &units, &ends[1..], options).await?;
                routes.dedup();
                let [route] = &routes[..] else { panic!("{routes:?}") };
                let Some(route) = route else { return Ok((None, Vec::new())) };
                (
                    Some(route.moves),
                    points(&[ends[0]].into_iter().chain(route.squares()).collect::<Vec<_>>()),
                )
            }
        })
    }

    /// Whether its squares are read from the start's array, and from the target's.
    fn reads(self) -> [bool; 2] {
        match self {
            Distance | Self::Batch => [true, true],
            Path | CountedPath => [true, false],
            Route | Routes | Crowd => [false, true],
            Nearest => [false, false],
        }
    }
}

fn solver(change: impl FnOnce(&mut SolverOptions)) -> Solver {
    let mut options = SolverOptions::default();
    change(&mut options);
    Solver::new(options)
}

/// With a wall across the middle, which has a door of so many squares at its far end.
fn walled(side: i64, door: i64) -> Puzzle {
    let wall = (1..=side - door).flat_map(|col| [[side / 2, col], [side / 2 + 1, col]]);
    Puzzle::knight(&[side, side]).without(wall)
}

fn check(puzzle: &Puzzle, start: &[i64], target: &[i64], (moves, squares): &Answer, radius: u64) {
    assert_eq!(*moves, puzzle.search_within(start, radius).get(target).map(|found| found.0));
    if !squares.is_empty() {
        puzzle.assert_is_path(squares, start, target);
        assert_eq!(Some(squares.len() as u64 - 1), *moves);
    }
}

#[tokio::test]
async fn a_cached_array_spares_the_search_and_changes_no_answer() {
    let ends = [[20, 20], [180, 30]];
    for (kind, door) in KINDS.into_iter().flat_map(|kind| [(kind, 9), (kind, 0)]) {
        let (puzzle, cold) = (walled(200, door), Solver::default());
        let graph = puzzle.graph();
        let expected = kind.ask(&cold, &graph, &ends[0], &ends[1]).await.unwrap();
        check(&puzzle, &ends[0], &ends[1], &expected, u64::MAX);
        assert!(cold.cache_stats().entries > 0, "it takes a search");
        for (end, is_read) in ends.iter().zip(kind.reads()) {
            let warm = Solver::default();
            warm.distance_field(&graph, square(end), None).await.unwrap();
            assert_eq!(kind.ask(&warm, &graph, &ends[0], &ends[1]).await.unwrap(), expected);
            // Either array shows that there is no way.
            let is_spared = is_read || (door == 0 && kind != Nearest);
            assert_eq!(
                warm.cache_stats().entries == 1,
                is_spared,
                "{kind:?} with the array of {end:?}"
            );
        }
    }
}

#[tokio::test]
async fn searches_count_towards_the_array_that_would_spare_them() {
    let graph = walled(400, 9).graph();
    for kind in KINDS {
        for (end, is_read) in kind.reads().into_iter().enumerate() {
            let solver = Solver::default();
            for col in 1..=40 {
                let mut ends = [[380, col]; 2];
                ends[end] = [20, 20];
                kind.ask(&solver, &graph, &ends[0], &ends[1]).await.unwrap();
            }
            let made = solver.cache_stats().searches;
            solver.distance_field(&graph, [20, 20].into(), None).await.unwrap();
            assert_eq!(solver.cache_stats().searches == made, is_read, "{kind:?}, end {end}");
        }
    }
}

#[tokio::test]
async fn a_near_pair_on_a_large_new_board_gets_no_tiles() {
    let puzzle = Puzzle::knight(&[3000, 3000]).without([[2, 3]]);
    // The others are better served by one flood than by a search for each square.
    for kind in [Distance, Kind::Batch, Path, Route, Routes] {
        let solver = Solver::default();
        let answer = kind.ask(&solver, &puzzle.graph(), &[1, 1], &[3, 5]).await.unwrap();
        check(&puzzle, &[1, 1], &[3, 5], &answer, 6);
        assert!(solver.cache_stats().bytes < 1000, "{kind:?}");
    }
}

#[tokio::test]
async fn concurrent_callers_share_one_place_in_the_queue() {
    let graph = walled(1500, 9).graph();
    let one_place =
        || solver(|options| (options.threads, options.queue_size) = (NonZero::<usize>::MIN, 0));
    for kind in KINDS {
        let solver = one_place();
        let answers =
            join_all((0..8).map(|_| kind.ask(&solver, &graph, &[740, 1400], &[760, 1400]))).await;
        assert!(
            answers.iter().all(|answer| answer.is_ok() && *answer == answers[0]),
            "{kind:?}: {answers:?}"
        );
    }

    let (solver, graph) = (one_place(), Puzzle::knight(&[6, 8]).graph());
    let mut options = CountOptions::default();
    options.closed = true;
    let reports = [(); 3].map(|()| Arc::new(AtomicUsize::new(0)));
    let count = |reports| {
        solver.count_tours_with_progress(&graph, options, move |_| {
            _ = AtomicUsize::fetch_add(Arc::as_ref(&reports), 1, Relaxed)
        })
    };
    assert_eq!(join_all(reports.clone().map(count)).await, vec![Ok("55488142".into()); 3]);
    assert!(reports.iter().all(|reports| reports.load(Relaxed) > 0));
}

#[tokio::test]
async fn routes_with_other_costs_share_nothing() {
    let solver = Solver::default();
    let route = async |cost: u8| {
        let board = walled(300, 9).graph().board().clone().with_costs(vec![cost; 90_000]).unwrap();
        let (graph, ends) =
            (Graph::new(board, Default::default()), [[1, 1].into(), [300, 1].into()]);
        let routes =
            solver.find_routes(&graph, &ends[..1], &ends[1..], RouteOptions::default()).await;
        let route = routes.unwrap().remove(0).unwrap();
        route.cost / route.moves
    };
    assert_eq!(join_all([2, 3, 4].map(route)).await, [2, 3, 4]);
}

#[tokio::test]
async fn short_memory_changes_no_answer() {
    let near = ([1, 1], [2, 2]);
    let thin = Puzzle::knight(&[2000, 2000]).without([[2, 3], [1002, 501], [1899, 1198]]);
    let long_legs = Puzzle::new(&[2000, 2000], &[(2, 49)]).without([[3, 50]]);
    let cases = [
        (&thin, near),
        (&thin, ([1, 1], [3, 5])),
        (&thin, ([1, 1], [1900, 1200])),
        (&long_legs, ([1, 1], [5, 99])),
    ];
    for (kind, (puzzle, (start, target))) in
        KINDS.into_iter().flat_map(|kind| cases.map(|case| (kind, case)))
    {
        let graph = puzzle.graph();
        let (roomy, short) = (Solver::default(), solver(|options| options.work_bytes = MIB));
        // Its array gives the way that every kernel must.
        roomy
            .distance_field(&graph, square(if kind.reads()[0] { &start } else { &target }), None)
            .await
            .unwrap();
        let expected = kind.ask(&roomy, &graph, &start, &target).await.unwrap();
        assert_eq!(
            kind.ask(&short, &graph, &start, &target).await,
            Ok(expected),
            "{kind:?} to {target:?}"
        );
        assert_eq!(short.cache_stats().searches, 0);
    }
}

#[tokio::test]
async fn a_query_never_waits_for_memory_that_it_holds_itself() {
    let patient = |bytes| {
        solver(|options| (options.work_bytes, options.queue_timeout) = (bytes, Duration::MAX))
    };
    let plane = Puzzle::knight(&[0, 0]).graph();
    let [origin, far] = [[0, 0], [0, 100_000]].map(Square::from);
    assert!(soon(patient(16 * MIB).shortest_path(&plane, origin, far, false)).await.is_ok());
    // Each of these searches outgrows any memory, while the query holds its earlier ways.
    let wall = (1..=2000).flat_map(|col| [[5, col], [6, col]]);
    let graph = Puzzle::knight(&[100_000, 100_000]).without(wall).graph();
    let [a, b, c] = [[9, 9], [900, 9], [1, 1]].map(Square::from);
    let solver = patient(MIB);
    let routes = soon(solver.find_routes(
        &graph,
        &[b; 40].into_iter().chain([c]).collect::<Vec<_>>(),
        &[a],
        RouteOptions::default(),
    ))
    .await;
    assert_eq!(routes.unwrap_err().limit(), Some(Limit::WorkMemory(MIB)));
}

#[tokio::test]
async fn a_path_of_no_moves_is_listed_at_the_largest_coordinate() {
    let graph = Puzzle::knight(&[0, 0]).without([[FAR - 1, FAR]]).graph();
    let corner = Square::from([FAR, FAR]);
    let mut paths = Solver::default().list_paths(&graph, corner, corner).await.unwrap();
    assert_eq!(paths.next_path().await, Ok(Some(vec![corner])));
}

proptest! {
    #![proptest_config(cases(200))]

    /// The board is made so much longer that neither tiles nor an array fit the smaller memory.
    #[test]
    fn every_kernel_reads_the_same_way((maze, start, target) in any_maze(300), others: [prop::sample::Index; 2]) {
        let squares = maze.squares();
        let mut sides = maze.sides.clone();
        let last = sides[0];
        sides[0] *= 3_000_000 / squares.len() as i64;
        // A wall keeps the searches to the maze.
        let reach = maze.steps().iter().map(|step| step.offset[0].abs()).max().unwrap();
        prop_assume!(reach < 10);
        let mut beyond = maze.sides.clone();
        beyond[0] += reach;
        let wall = maze.on(&beyond).squares().into_iter().filter(|at| at[0] > last);
        let puzzle = Puzzle { sides, ..maze.clone() }.without(wall);
        let graph = puzzle.graph();
        RUNTIME.block_on(async {
            let (roomy, short) = (Solver::default(), solver(|options| options.work_bytes = MIB));
            for kind in [Path, Route] {
                let found = kind.ask(&short, &graph, &start, &target).await.unwrap();
                check(&puzzle, &start, &target, &found, u64::MAX);
                roomy.distance_field(&graph, square(&start), None).await.unwrap();
                assert_eq!(kind.ask(&roomy, &graph, &start, &target).await.unwrap(), found);
            }
            let mut options = RouteOptions::default();
            (options.nearest, options.capture) = (true, true);
            let [unit, goal] = others.map(|index| square(index.get::<Point>(&squares)));
            let (units, goals) = ([square(&start), unit], [square(&target), goal]);
            assert_eq!(
                short.find_routes(&graph, &units, &goals, options).await.unwrap(),
                roomy.find_routes(&graph, &units, &goals, options).await.unwrap()
            );
        });
    }
}
