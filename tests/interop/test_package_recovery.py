"""What the Python package mends by itself: lost maps, busy and lost servers, and broken streams."""

import asyncio
import itertools
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import oracle
import pytest
from conftest import batches, part, unary, until

import knight_solver as ks
from knight_solver import Board, Query
from knight_solver._proto import solver_pb2 as pb

CHESS = Board(8, 8)


def test_a_large_map_is_named_and_sent_only_where_it_is_missing(mock, connect):
    seen, kept = [], set()

    def answer(request, context):
        board = request.board
        affinity = dict(context.invocation_metadata()).get("knight-affinity")
        seen.append((len(board.blocked_mask), len(board.costs_sha256), affinity))
        if board.blocked_mask:
            kept.add(board.blocked_mask_sha256)
        if board.blocked_mask_sha256 not in kept:
            context.abort(grpc.StatusCode.NOT_FOUND, "no such map")
        return pb.MinMovesResponse(moves=7)

    solver = connect(mock(MinMoves=unary(answer, pb.MinMovesRequest)))
    level = Board.from_map(oracle.maze(200, 200), costs=np.ones((200, 200)))
    for client in (solver, solver.with_options(affinity="mine"), solver.with_options(affinity="")):
        assert client.min_moves(level, (1, 2), (3, 4)) == 7
    own = f"200x200:1:2:{kept.pop().hex()[:16]}"
    assert seen == [(0, 0, own), (5000, 0, own), (0, 0, "mine"), (0, 0, None)]


def test_hitting_times_go_to_one_replica_whatever_their_start(mock, connect):
    seen = []

    def answer(request, context):
        seen.append(dict(context.invocation_metadata())["knight-affinity"])
        return pb.HittingTimeResponse()

    solver = connect(mock(HittingTime=unary(answer, pb.HittingTimeRequest)))
    for start in [(1, 1), (2, 2)]:
        solver.hitting_time(Board(8, 8), start, (8, 8))
    assert seen == ["8x8", "8x8"]


def test_a_stream_settles_though_each_call_meets_a_replica_with_no_maps(mock, connect):
    maps_of_calls = []

    def answer(requests, _):
        kept = []
        maps_of_calls.append(kept)
        for request in requests:
            board = request.batch.board
            kept.extend([board.blocked_mask_sha256] if board.blocked_mask else [])
            yield part([0], last=True) if board.blocked_mask_sha256 in kept else part(code=5)

    boards = [Board.from_map(oracle.maze(100, 100, seed)) for seed in range(3)]
    queries = [Query(board, (1, 1), (1, 1)) for board in boards * 20]
    solver = connect(mock(StreamBatchMinMoves=batches(answer)))
    assert len(list(solver.stream_min_moves(queries))) == 60
    assert list(map(len, maps_of_calls)) == [0, 3]


def test_a_large_request_is_retried_and_then_lets_any_replica_answer(mock, connect):
    affinities = []

    def answer(requests, context):
        request = next(requests)
        affinities.append(dict(context.invocation_metadata()).get("knight-affinity"))
        if len(affinities) <= 2:
            context.abort(grpc.StatusCode.UNAVAILABLE, "busy")
        assert request.ByteSize() > 256 << 10
        yield part([6] * (len(request.batch.targets) // 2), last=True)

    solver = connect(mock(StreamBatchMinMoves=batches(answer)))
    assert solver.min_moves_batch(CHESS, (1, 1), np.full((200_000, 2), 8)).shape == (200_000,)
    assert affinities == ["8x8:1:1", "8x8:1:1", None]


def test_retries_end_at_their_count_and_only_some_errors_have_any(mock, connect):
    codes = []

    def answer(request, context):
        codes.append(grpc.StatusCode.UNAVAILABLE if request.start.row == 1 else None)
        context.abort(codes[-1] or grpc.StatusCode.RESOURCE_EXHAUSTED, "no")

    solver = connect(mock(MinMoves=unary(answer, pb.MinMovesRequest)), attempts=3)
    with pytest.raises(ks.Unavailable, match="try 3: no"):
        solver.min_moves(CHESS, (1, 1), (2, 3))
    with pytest.raises(ks.LimitExceeded):
        solver.min_moves(CHESS, (2, 1), (2, 3))
    assert len(codes) == 4


@pytest.mark.parametrize("method", [None, "bfs"])
def test_a_busy_query_on_a_stream_is_asked_again_after_the_delay_that_it_is_told(
    mock, connect, method
):
    times = []

    def answer_batches(requests, _):
        for request in requests:
            for row in request.batch.targets[::2]:
                times.extend([time.monotonic()] if row == 2 else [])
                if row == 2 and len(times) == 1:
                    yield part(code=14, message="busy", retry_after_ms=300)
                    return
                yield part([row])
            yield part(last=True)

    def answer(requests, _):
        for request in requests:
            row = request.query.target.row
            times.extend([time.monotonic()] if row == 2 else [])
            if row == 2 and len(times) == 1:
                error = pb.QueryError(code=14, message="busy", retry_after_ms=300)
                yield pb.StreamMinMovesResponse(error=error).SerializeToString()
            else:
                yield pb.StreamMinMovesResponse(answer={"moves": row}).SerializeToString()

    handler = grpc.stream_stream_rpc_method_handler(answer, pb.StreamMinMovesRequest.FromString)
    queries = [Query(CHESS, (1, 1), (row, 1), method=method) for row in (1, 2, 3)]
    address = mock(StreamMinMoves=handler, StreamBatchMinMoves=batches(answer_batches))
    answers = connect(address).stream_min_moves(queries)
    assert [answer.moves for answer in answers] == [1, 2, 3]
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize("shape", [(9, 7), (1, 30), (30, 1), None])
def test_a_batch_goes_on_from_its_last_answer_after_each_break(mock, connect, shape):
    def answer(requests, context):
        batch = next(requests).batch
        rows, cols = np.array(batch.starts[::2]), np.array(batch.targets[1::2])
        yield part(
            (np.add.outer(rows, cols).ravel() if batch.all_pairs else rows + cols)[:4].tolist()
        )
        context.abort(grpc.StatusCode.UNAVAILABLE, "lost")

    solver = connect(mock(StreamBatchMinMoves=batches(answer)), attempts=2)
    rows, cols = (np.arange(1, count + 1) for count in shape or (30, 30))
    ends = (50, 50), np.stack([rows, rows], 1), np.stack([cols, cols], 1)
    if shape:
        np.testing.assert_array_equal(solver.min_moves_table(*ends), np.add.outer(rows, cols))
    else:
        np.testing.assert_array_equal(solver.min_moves_batch(*ends), rows + cols)


def test_a_batch_outlasts_its_timeout_for_as_long_as_replies_come(mock, connect):
    def answer(requests, context):
        batch = next(requests).batch
        # Each answer takes longer than the timeout. A start in row 2 gets no reply at all.
        for _ in batch.targets[::2]:
            for _ in range(7):
                time.sleep(0.1)
                yield from [part()] if batch.starts[0] == 1 else []
            yield from [part([3])] if context.is_active() else []

    solver = connect(mock(StreamBatchMinMoves=batches(answer)), timeout=0.5)
    assert solver.min_moves_batch(CHESS, (1, 1), [(8, 8)] * 3).tolist() == [3] * 3
    with pytest.raises(ks.DeadlineExceeded, match=r"timeout=0\.5"):
        solver.min_moves_batch(CHESS, (2, 1), (8, 8))


def test_a_batch_keeps_its_call_while_it_gets_on_and_outlasts_a_slow_callback(mock, connect):
    calls = []

    def answer(requests, _):
        calls.append(next(requests).batch)
        for _ in calls[-1].targets[::2]:
            time.sleep(0.3)
            yield part([3])

    solver = connect(mock(StreamBatchMinMoves=batches(answer)), timeout=0.8)
    assert solver.min_moves_batch(CHESS, (1, 1), [(8, 8)] * 5).tolist() == [3] * 5
    assert len(calls) == 1
    moves = solver.min_moves_batch(CHESS, (1, 1), [(8, 8)] * 2, progress=lambda _: time.sleep(1))
    assert moves.tolist() == [3] * 2
    with pytest.raises(ks.InvalidRequest, match="on_error must be a function"):
        solver.min_moves_batch(CHESS, (1, 1), (8, 8), on_error="ignore")


def test_each_answer_makes_room_for_a_query_from_a_bounded_source(serve):
    follow_ups, query = queue.Queue(10), Query(CHESS, (1, 1), (8, 8))
    source = itertools.chain([query] * 1024, (follow_ups.get() for _ in range(2000)))
    with ks.Client(serve()[1]) as solver:
        for count, answer in enumerate(solver.stream_min_moves(source), 1):
            assert answer.moves == 6
            if count <= 2000:
                follow_ups.put(query, timeout=20)
    assert count == 3024


def test_calls_with_other_costs_on_the_same_walls_do_not_wait_for_each_other(mock):
    all_here = threading.Barrier(3)

    def answer(request, context):
        if not request.board.costs:
            misses.append(request.board.costs_sha256)
            context.abort(grpc.StatusCode.NOT_FOUND, "no such map")
        all_here.wait(20)
        return pb.FindRoutesResponse(routes=[{"cost": 7}])

    misses, walls = [], oracle.maze(200, 200)
    boards = [Board.from_map(walls, costs=np.full(walls.shape, cost)) for cost in (2, 3, 4)]
    address = mock(FindRoutes=unary(answer, pb.FindRoutesRequest))
    with ks.Client(address) as solver, ThreadPoolExecutor(3) as pool:
        routes = pool.map(lambda board: solver.find_routes(board, (1, 1), (1, 1))[0], boards)
        assert [route.cost for route in routes] == [7] * 3
    assert len(misses) == 3


def test_a_tour_that_no_array_could_hold_asks_for_a_limit(serve, connect):
    with pytest.raises(ks.InvalidRequest, match="give an offset and a limit"):
        connect(serve()[1]).find_tour((10**9, 10**9))


def test_waiting_queries_go_as_one_batch(mock, connect):
    sizes = []

    def answer(requests, _):
        for request in requests:
            sizes.append(len(request.batch.starts) // 2)
            yield part([6] * sizes[-1], last=True)

    queries = [Query((8, 8), (1, 1), (8, 8)) for _ in range(5000)]
    answers = connect(mock(StreamBatchMinMoves=batches(answer))).stream_min_moves(queries)
    assert len(list(answers)) == sum(sizes) == 5000 and max(sizes) > 100


@pytest.mark.parametrize("is_kept", [True, False])
def test_calls_that_miss_one_map_send_it_once_unless_it_is_never_kept(mock, is_kept):
    uploads, kept = [], threading.Event()

    def answer(request, context):
        if request.board.blocked_mask:
            uploads.append(request.start.row)
            time.sleep(0.05)
            if is_kept:
                kept.set()
        elif not kept.is_set():
            context.abort(grpc.StatusCode.NOT_FOUND, "no such map")
        return pb.MinMovesResponse(moves=7)

    address = mock(MinMoves=unary(answer, pb.MinMovesRequest))
    calls = [(Board.from_map(oracle.maze(200, 200)), (row, 1), (1, 1)) for row in range(1, 31)]

    async def at_once():
        async with ks.AsyncClient(address) as solver:
            return await asyncio.gather(*(solver.min_moves(*call) for call in calls))

    assert asyncio.run(at_once()) == [7] * 30
    kept.clear()
    with ks.Client(address) as solver, ThreadPoolExecutor(30) as pool:
        assert list(pool.map(lambda call: solver.min_moves(*call), calls)) == [7] * 30
    assert len(uploads) == (2 if is_kept else 60)


def test_every_kind_of_call_recovers_its_map_from_a_new_server(restartable, connect):
    address, restart = restartable
    solver = connect(address)
    walls = oracle.maze(120, 120)
    level, expected = Board.from_map(walls, costs=np.full(walls.shape, 2)), oracle.field(walls)
    target = np.argwhere(expected == 30)[0] + 1
    for holds in (
        lambda: solver.min_moves(level, (1, 1), target) == 30,
        lambda: (solver.distance_field(level, (1, 1)) == expected).all(),
        lambda: solver.min_moves_table(level, [(1, 1)] * 2, [target] * 2).sum() == 120,
        lambda: solver.find_routes(level, (1, 1), target)[0].cost == 60,
        lambda: len(next(solver.list_paths(level, (1, 1), target))) == 31,
        lambda: solver.verify_tour(level, [(1, 1)] * 100_000).position == 2,
    ):
        assert holds()
        restart()


def test_a_stream_over_several_maps_resumes_after_each_break(restartable, connect):
    address, restart = restartable
    queries, expected = [], []
    for seed in (1, 2, 1):
        walls = oracle.maze(100, 100, seed)
        board, targets = Board.from_map(walls), oracle.free_squares(walls)[:900]
        queries += [Query(board, (1, 1), target) for target in targets]
        expected += oracle.at(oracle.field(walls), targets).tolist()
    moves = []
    for answer in connect(address).stream_min_moves(queries):
        moves.append(answer.moves)
        if len(moves) % 700 == 0:
            restart()
    assert moves == expected


def test_a_broken_listing_goes_on_from_its_last_path(restartable, connect):
    address, restart = restartable
    solver = connect(address)
    # Too much for the buffers between the two, so that the break comes in the middle.
    ends = Board.infinite(), (10**17, 10**17), (10**17, 10**17 + 602)
    expected = [path.tobytes() for path in solver.list_paths(*ends, limit=1000)]
    paths = (path.tobytes() for path in solver.list_paths(*ends, limit=1000))
    first = list(itertools.islice(paths, 10))
    restart()
    assert first + list(paths) == expected and len(expected) == 1000


def test_a_stream_with_no_server_gives_up(serve, connect):
    process, address = serve()
    process.kill()
    process.wait()
    with pytest.raises(ks.Unavailable, match="try 2"):
        list(connect(address, attempts=2).stream_min_moves([Query(CHESS, (1, 1), (8, 8))]))


def test_a_query_may_wait_for_the_last_answer_across_a_restart(restartable):
    address, restart = restartable
    asked = queue.Queue()
    threads = threading.active_count()
    with ks.Client(address) as solver:
        answers = solver.stream_min_moves(iter(asked.get, None))
        for target, moves in [((2, 3), 1), ((8, 8), 6)]:
            asked.put(Query(CHESS, (1, 1), target))
            assert next(answers).moves == moves
            restart()
        asked.put(None)
        assert list(answers) == []
    until(lambda: threading.active_count() <= threads)


def test_so_may_one_with_asyncio_and_leaving_stops_the_stream(restartable):
    address, restart = restartable

    async def main():
        asked = asyncio.Queue()

        async def queries():
            while True:
                yield await asked.get()

        async with ks.AsyncClient(address) as solver:
            answers = solver.stream_min_moves(queries())
            for target, moves in [((2, 3), 1), ((8, 8), 6)]:
                asked.put_nowait(Query(CHESS, (1, 1), target))
                assert (await anext(answers)).moves == moves
                restart()
            await answers.aclose()
            async with asyncio.timeout(20):
                while len(asyncio.all_tasks()) > 1:
                    await asyncio.sleep(0.01)

    asyncio.run(main())


def test_an_endless_source_is_read_only_a_window_ahead(solver):
    taken = itertools.count()
    answers = solver.stream_min_moves(Query(CHESS, (1, 1), (8, 8)) for _ in taken)
    assert [next(answers).moves for _ in range(10)] == [6] * 10
    time.sleep(0.3)
    answers.close()
    assert next(taken) <= 10 + 1024 + 1


def test_closing_the_client_ends_an_idle_stream(serve):
    asked = queue.Queue()
    asked.put(Query(CHESS, (1, 1), (8, 8)))
    with ThreadPoolExecutor() as pool, ks.Client(serve()[1]) as solver:
        answers = solver.stream_min_moves(iter(asked.get, None))
        next(answers)
        waiting = pool.submit(next, answers)
        solver.close()
        try:
            assert "closed" in str(waiting.exception(20))
        finally:
            asked.put(None)


def test_closing_the_client_ends_calls_whose_replies_are_awaited_or_unread(serve):
    solver = ks.Client(serve()[1])
    paths = solver.list_paths(Board.infinite(), (0, 0), (0, 602))
    next(paths)
    with ThreadPoolExecutor() as pool:
        guesses = []
        waiting = pool.submit(solver.count_tours, (8, 8), closed=True, progress=guesses.append)
        until(lambda: guesses or waiting.done())
        solver.close()
        assert "closed" in str(waiting.exception(20))
    with pytest.raises(RuntimeError, match="closed"):
        list(paths)


def test_with_asyncio_closing_is_told_from_cancelling(serve):
    async def one_query():
        yield Query(CHESS, (1, 1), (8, 8))
        await asyncio.Event().wait()

    async def main(solver):
        answers = solver.stream_min_moves(one_query())
        await anext(answers)
        slow = (solver.hitting_time((1500, 1500), (1, 1), (9, 9)) for _ in range(2))
        tasks = [asyncio.ensure_future(call) for call in (anext(answers), *slow)]
        await solver.cache_stats()
        tasks[2].cancel()
        await solver.close()
        return list(map(type, await asyncio.gather(*tasks, return_exceptions=True)))

    endings = asyncio.run(main(ks.AsyncClient(serve()[1])))
    assert endings == [RuntimeError, RuntimeError, asyncio.CancelledError]


def test_only_a_server_that_has_answered_is_waited_for_until_the_timeout(
    mock, connect, monkeypatch
):
    monkeypatch.setattr("knight_solver._attempts._LONGEST_BACKOFF", 0.001)
    tries = itertools.count(1)

    def answer(_, context):
        if (number := next(tries)) not in (11, 50):
            context.abort(grpc.StatusCode.UNAVAILABLE, "restarting")
        return pb.MinMovesResponse(moves=number)

    stream = grpc.stream_stream_rpc_method_handler(answer)
    solver = connect(mock(MinMoves=unary(answer, pb.MinMovesRequest), StreamBatchMinMoves=stream))
    with pytest.raises(ks.Unavailable, match="at try 10"):
        solver.min_moves(CHESS, (1, 1), (8, 8))
    assert [solver.min_moves(CHESS, (1, 1), (8, 8)) for _ in range(2)] == [11, 50]
    with pytest.raises(ks.KnightError, match="gave up"):
        list(solver.with_options(timeout=0.2).stream_min_moves([Query(CHESS, (1, 1), (8, 8))]))
