//! A program written against the release 8f023a4, which uses each of its public items.
//!
//! CI builds it against that commit too, so it can't be changed to follow a break. The generated
//! types promise only their wire form, which `buf breaking` checks.

use std::{
    error,
    fmt::{Debug, Display},
    hash::Hash,
    io,
    iter::FusedIterator,
    num::NonZero,
    ops::Deref,
    panic::{RefUnwindSafe, UnwindSafe},
    path::PathBuf,
    str::FromStr,
    time::Duration,
};

use knight_solver::{
    Batch, Board, CacheStats, CountOptions, DistanceMethod, Error, ErrorKind, Field, Graph, Limit,
    Move, Moves, Paths, Piece, Reach, Result, ReturnTime, Route, RouteOptions, Sentence,
    ServerOptions, ShortestPath, Simulation, Solver, SolverOptions, Square, TlsOptions, Tour,
    TourCheck, TourChecker, TourMethod, TourOptions, TourSquares, TourVerdict, Via, WalkCount,
    proto::{
        self,
        knight_solver_client::KnightSolverClient,
        knight_solver_server::{KnightSolver, KnightSolverServer},
    },
    serve, serve_with_admin, service,
};
use tokio::net::TcpListener;
use tonic::{Code, Status};

/// Fails to compile unless each type has the traits.
macro_rules! implement {
    ($($type:ty),+ => $($traits:tt)+) => {
        const _: () = {
            const fn check<T: $($traits)+>() {}
            $(check::<$type>();)+
        };
    };
}

implement!(Solver, TourChecker, Field, ShortestPath, Tour, TourVerdict => Debug + Send + Sync + Unpin + 'static);
implement!(Solver, Field, ShortestPath, Tour, TourVerdict => Clone);
implement!(
    Batch<'static>, Board, CacheStats, DistanceMethod, Error, ErrorKind, Graph, Moves, Piece, ReturnTime,
    ServerOptions, Simulation, SolverOptions, Square, TlsOptions, TourCheck, TourMethod, TourOptions, WalkCount
    => Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe
);
implement!(Batch<'static>, Simulation, SolverOptions, TourOptions => Copy);
implement!(CacheStats, DistanceMethod, ErrorKind, Moves, Square, TourMethod => Copy + Eq);
implement!(Error, TourCheck => Eq);
implement!(ReturnTime, Simulation, WalkCount => PartialEq);
implement!(CacheStats, Piece, ServerOptions, Solver, SolverOptions, TourOptions => Default);
implement!(Board, Piece, Square => Display);
implement!(Piece, Square => Eq + Hash);
implement!(Square => Ord + Deref<Target = [i64]> + From<[i64; 2]> + From<[i64; 8]> + Into<proto::Square>);
implement!(Error => error::Error + Into<Status> + Into<proto::QueryError>);
implement!(Moves => Into<proto::MinMovesResponse>);
implement!(CacheStats => Into<proto::GetCacheStatsResponse>);
implement!(Paths, Reach, Route, Sentence => Debug + Send + Sync + Unpin + 'static);
implement!(CountOptions, Limit, RouteOptions, Via<'static> => Copy + Debug + Send + Sync);
implement!(CountOptions, RouteOptions => Default);
implement!(Limit, Move, Route, Sentence => Clone + Eq);
implement!(Reach => Clone);
implement!(Limit, Move, Sentence => Display);
implement!(Board, Move, Piece, Square => FromStr<Err = Error>);
implement!(Sentence => From<String> + From<&'static str> + From<Square>);
implement!(TourSquares<'static> => FusedIterator<Item = Square>);

/// A query's future may be spawned.
fn sendable<T, F: Future<Output = T> + Send>(future: F) -> F {
    future
}

fn knight_on(sides: &[i64]) -> Result<Graph> {
    Ok(Graph::new(Board::new(sides)?, Piece::knight()))
}

fn solver() -> Solver {
    let mut options = SolverOptions::default();
    options.cache_bytes = 1_usize << 20;
    options.work_bytes = 1_usize << 26;
    options.max_query_time = Duration::from_secs(60);
    options.threads = NonZero::<usize>::MIN;
    options.queue_size = 4_usize;
    options.queue_timeout = Duration::from_secs(60);
    Solver::new(options)
}

#[test]
fn values_and_errors() -> Result<()> {
    let square = Square::new(&[2, 3])?;
    assert_eq!(square.coordinates(), [2_i64, 3]);
    let graph =
        Graph::new(Board::new(&[3, 4])?.with_blocked(&[square])?, Piece::new([(3_u32, 1_u32)])?);
    assert_eq!(graph.board().sides(), Some(&[3_i64, 4][..]));
    assert!(!graph.board().is_free(&square));
    assert_eq!(graph.piece().leaps(), [(1_u32, 3_u32)]);
    assert_eq!(Board::infinite(3_usize)?.dimensions(), 3_usize);

    let refused: Result<Board, Error> = Board::new(&[3, 4])?.with_mask(vec![0_u8]);
    let error = refused.unwrap_err();
    assert_eq!(error.field(), Some("board.blocked_mask"));
    assert_eq!(error.kind(), ErrorKind::Invalid);
    let others = [ErrorKind::Limit, ErrorKind::Busy, ErrorKind::Cancelled, ErrorKind::Internal];
    assert!(!others.contains(&error.kind()));
    assert_eq!(Status::from(error).code(), Code::InvalidArgument);
    Ok(())
}

#[test]
fn pieces_maps_and_the_details_of_errors() -> Result<()> {
    let horse = Move::new(&[2_i32, 1], &[1_i32, 0])?;
    assert_eq!((horse.offset(), horse.over().len()), (&[2_i64, 1][..], 1));
    let piece = Piece::from_moves([horse.clone()])?.plus(&"camel".parse()?)?;
    assert_eq!((piece.moves(), piece.leaps()), (&[horse][..], &[(1, 3)][..]));
    let [a1, b1] = [[1, 1], [1, 2]].map(Square::from);
    let board =
        Board::new(&[1, 2])?.with_mask(vec![1])?.with_costs(vec![4_u8, 5])?.edited(&[b1], &[a1])?;
    assert_eq!(
        (board.is_free(&a1), board.is_free(&b1), board.cost(&a1)),
        (true, false, Some(4_u8))
    );

    let error = board.edited(&[[9, 9].into()], &[]).unwrap_err();
    let sentence: &Sentence = error.sentence();
    assert!(sentence.squares().eq([&[9_i64, 9][..]]));
    assert!(sentence.written_with(|_: &[i64]| String::from("i9")).contains("i9"));
    assert_eq!(
        (error.limit(), error.asked(), error.retry_after()),
        (None::<Limit>, None::<u64>, None::<Duration>)
    );
    assert_ne!(error.kind(), ErrorKind::NotFound);
    use Limit::*;
    let limits = [
        RequestBytes,
        ReplyBytes,
        ListedBlocked,
        ArraySquares,
        BatchAnswers,
        Distance,
        PathMoves,
        TourSquares,
        ListedTourSquares,
        ListedMoves,
        SimulatedMoves,
        CountDigits,
        QueryTime(Duration::MAX),
        WorkMemory(1_usize),
        Coordinate,
        ReachedSquares,
        Waypoints,
        UnorderedWaypoints,
    ];
    assert!(limits.iter().all(|limit| limit.most() > 0_u64 && !str::is_empty(limit.name())));
    Ok(())
}

#[tokio::test]
async fn routes_and_paths() -> Result<()> {
    let solver = solver();
    let graph = knight_on(&[8, 8])?;
    let [a1, b3, c2, d4] = [[1, 1], [3, 2], [2, 3], [4, 4]].map(Square::from);
    let mut options = RouteOptions::default();
    (options.nearest, options.capture) = (true, false);
    (options.max_cost, options.steps) = (Some(9_u64), Some(1_u32));
    let routes: Vec<Option<Route>> =
        sendable(solver.find_routes(&graph, &[a1], &[d4, b3], options)).await?;
    let [Some(route @ Route { cost, moves, target, .. })] = &routes[..] else {
        panic!("{routes:?}")
    };
    assert_eq!((*cost, *moves, *target, route.squares().len()), (1_u64, 1_u64, 1_usize, 1));

    let reach: Reach = sendable(solver.reach(&graph, &[a1], Some(1_u64))).await?;
    assert_eq!((reach.len(), reach.is_empty(), reach.iter().next()), (3, false, Some((a1, 0_u64))));
    let mut paths: Paths = sendable(solver.list_paths(&graph, a1, d4)).await?;
    assert_eq!(sendable(paths.next_path()).await?, Some(vec![a1, c2, d4]));
    for via in [Via::InOrder(&[b3]), Via::AnyOrder(&[b3])] {
        let path = sendable(solver.shortest_path_via(&graph, a1, via, d4, false)).await?;
        assert_eq!(path.squares, [a1, b3, d4]);
    }
    Ok(())
}

#[tokio::test]
async fn counts_of_tours() -> Result<()> {
    let (solver, graph) = (solver(), knight_on(&[3, 4])?);
    let mut options = CountOptions::default();
    (options.closed, options.start, options.end) = (false, None::<Square>, None::<Square>);
    assert_eq!(sendable(solver.count_tours(&graph, options)).await?, String::from("16"));
    assert_eq!(
        sendable(solver.count_tours_with_progress(&graph, options, |_: f64| {})).await?,
        "16"
    );
    Ok(())
}

#[tokio::test]
async fn distances() -> Result<()> {
    use DistanceMethod::{Bfs, Bidirectional, Formula, IterativeDeepening};
    let solver = solver();
    let graph = knight_on(&[8, 8])?;
    let [a1, h8] = [[1, 1], [8, 8]].map(Square::from);
    for asked in [Bfs, Bidirectional, Formula, IterativeDeepening] {
        let Moves { moves, method, cached, .. } =
            sendable(solver.min_moves(&graph, a1, h8, Some(asked))).await?;
        assert_eq!((moves, method, cached), (Some(6_u64), asked, false));
    }
    let CacheStats {
        hits,
        misses,
        searches,
        evictions,
        entries,
        bytes,
        capacity_bytes,
        answer_hits,
        answer_misses,
        ..
    } = solver.cache_stats();
    assert_eq!(
        [hits, misses, searches, evictions, entries, answer_hits, answer_misses],
        [0_u64, 1, 1, 0, 2, 0, 1]
    );
    assert!((1..=capacity_bytes).contains(&bytes));

    for batch in [Batch::paired(&[1, 1], &[8, 8, 2, 3]), Batch::all_pairs(&[1, 1], &[8, 8, 2, 3])] {
        assert_eq!(sendable(solver.batch_min_moves(&graph, batch)).await?, vec![6_i64, 1]);
    }
    let ShortestPath { squares, number_of_paths, .. } =
        sendable(solver.shortest_path(&graph, a1, h8, true)).await?;
    let squares: Vec<Square> = squares;
    assert_eq!((squares.len(), number_of_paths), (7, Some(String::from("108"))));
    let field: Field = sendable(solver.distance_field(&graph, a1, None)).await?;
    assert_eq!((field.moves_to(&h8), field.moves_in(0_usize..2)), (Some(6_u64), vec![0_i32, 3]));
    assert_eq!([field.squares(), field.bytes()], [64_usize; 2]);
    Ok(())
}

#[tokio::test]
async fn tours() -> Result<()> {
    use TourMethod::{DivideAndConquer, ExactSearch, SquaresAndDiamonds, Vandermonde, Warnsdorff};
    let solver = solver();
    let graph = knight_on(&[8, 8])?;
    let mut options = TourOptions::default();
    options.start = Some(Square::from([4, 5]));
    options.end = None::<Square>;
    options.closed = true;
    options.reachable_only = false;
    for method in [Warnsdorff, SquaresAndDiamonds, Vandermonde, DivideAndConquer, ExactSearch] {
        options.method = Some(method);
        let tour: Tour = match sendable(solver.find_tour(&graph, options)).await? {
            TourVerdict::Found(tour) => tour,
            TourVerdict::Impossible(reason) | TourVerdict::Undecided(reason) => {
                panic!("{}", String::as_str(&reason))
            }
            other => panic!("{other:?}"),
        };
        assert_eq!((tour.method(), tour.length()), (method, 64_u64));
        let squares: Vec<i64> = tour.squares(0..u64::MAX);
        assert!(tour.iter().eq(&tour));
        let mut checker: TourChecker = sendable(solver.tour_checker(&graph, false)).await?;
        assert!(checker.extend(&squares));
        let check = sendable(solver.finish_check(checker)).await?;
        assert!(matches!(check, TourCheck::Valid { closed: true, .. }));
    }
    let nothing = solver.finish_check(solver.tour_checker(&graph, false).await?).await?;
    let TourCheck::Faulty { reason, position, .. } = nothing else { panic!("{nothing:?}") };
    assert_eq!((String::is_empty(&reason), position), (false, None::<u64>));
    Ok(())
}

#[tokio::test]
async fn walks() -> Result<()> {
    let solver = solver();
    let graph = knight_on(&[2, 3])?;
    let [a1, c2] = [[1, 1], [2, 3]].map(Square::from);
    let ReturnTime { mean_moves, exact, edges, degree, .. } =
        sendable(solver.return_time(&graph, a1)).await?;
    assert_eq!(
        (mean_moves, exact, edges, degree),
        (2_f64, Some(String::from("2")), String::from("1"), 1_u32)
    );
    assert_eq!(sendable(solver.hitting_time(&graph, a1, c2)).await?, 1_f64);
    let Simulation { mean_moves, standard_error, walks, .. } =
        sendable(solver.simulate_walks(&graph, a1, Some(c2), 9_u64, 7_u64)).await?;
    assert_eq!((mean_moves, standard_error, walks), (1_f64, 0_f64, 9_u64));
    let WalkCount { walks, probability, .. } =
        sendable(solver.count_walks(&graph, Some(a1), Some(c2), 1_u32)).await?;
    assert_eq!((walks, probability), (String::from("1"), 0.125_f64));
    Ok(())
}

#[tokio::test]
async fn the_service_and_the_server() -> io::Result<()> {
    fn bare() -> KnightSolverServer<impl KnightSolver> {
        service(solver())
    }
    let stats = KnightSolverClient::new(bare())
        .get_cache_stats(proto::GetCacheStatsRequest::default())
        .await;
    assert_eq!(stats.unwrap().into_inner().capacity_bytes, 1 << 20);
    assert!(!<[u8]>::is_empty(proto::FILE_DESCRIPTOR_SET));

    let mut options = ServerOptions::default();
    options.max_connections = 4_usize;
    options.max_streams = 4_u32;
    options.handshake_timeout = Duration::from_secs(1);
    options.stall_timeout = Duration::from_secs(1);
    options.keepalive_interval = Duration::from_secs(1);
    options.max_connection_age = Some(Duration::from_secs(1));
    options.shutdown_delay = Duration::ZERO;
    options.drain_timeout = Duration::ZERO;
    options.token_file = None::<PathBuf>;
    options.allowed_origins = vec![String::from("https://example.com")];
    options.page = false;
    let listen = || TcpListener::bind("127.0.0.1:0");
    sendable(serve(listen().await?, solver(), options.clone(), async {})).await?;
    let admin = Some(listen().await?);
    sendable(serve_with_admin(listen().await?, admin, solver(), options.clone(), async {})).await?;

    let mut tls = TlsOptions::new("missing.pem", PathBuf::from("missing.key"));
    tls.client_authorities = Some(PathBuf::clone(&tls.certificate));
    assert_eq!(PathBuf::as_path(&tls.key), "missing.key".as_ref() as &std::path::Path);
    options.tls = Some(tls);
    let refused: io::Result<()> = serve(listen().await?, solver(), options, async {}).await;
    assert!(refused.unwrap_err().to_string().contains("missing.pem"));
    Ok(())
}
