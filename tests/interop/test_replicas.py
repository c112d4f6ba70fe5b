"""Three replicas behind each proxy, with its shipped configuration and the Python package."""

import json
import random
import socket
import subprocess
import threading
import urllib.error
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import grpc
import numpy as np
import oracle
import pytest
from conftest import ROOT, stats, until

import knight_solver as ks
from knight_solver._proto import solver_pb2 as pb

SOLVER = "/knight.v1.KnightSolver"


@pytest.mark.parametrize("affinity", [None, ""], ids=["with_the_header", "without"])
def test_the_caches_add_up_only_with_the_header(cluster, affinity):
    # Small enough that every start gets its array at once, at a byte a square. A shared target would get its own.
    walls = np.zeros((64, 64), bool)
    walls[49, 49] = True
    starts = [(row, col) for row in range(1, 16) for col in range(1, 21)]
    targets = {(row, col): (row + 20, col + 20) for row, col in starts}
    expected = {start: oracle.at(oracle.field(walls, start), targets[start]) for start in starts}
    address, replicas = cluster(f"--cache-size={130 * (walls.size + 200)}")
    # Shuffled, or round robin would happen to repeat itself.
    shuffle, hits = random.Random(1759), []
    with ks.Client(address).with_options(affinity=affinity) as solver:
        for _ in range(2):
            for start in shuffle.sample(starts, len(starts)):
                assert solver.min_moves(walls, start, targets[start]) == expected[start]
            hits.append(sum(stats(own).hits for _, own in replicas))
    rate = (hits[1] - hits[0]) / len(starts)
    print(f"\nsecond pass: {rate:.0%} hits")
    assert rate >= 0.9 if affinity is None else rate < 0.5
    assert all(stats(own).misses >= 50 for _, own in replicas)


def test_the_readmes_curl_works_through_it(cluster):
    address, _ = cluster()
    readme = (ROOT / "README.md").read_text()
    command = readme[readme.index("curl http") :].partition("```")[0]
    command = command.replace("127.0.0.1:50051", address)
    reply = subprocess.check_output(command, shell=True, stderr=subprocess.PIPE)
    assert json.loads(reply)["moves"] == "3"


def test_it_keeps_the_metrics_in_and_drops_half_a_header(cluster):
    address, _ = cluster()
    for path in ("/metrics", "/metrics?a=b"):
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.urlopen(f"http://{address}{path}", timeout=20)
    with socket.create_connection(tuple(address.split(":")), timeout=20) as dawdler:
        dawdler.sendall(b"GET / HTTP/1.1\r\nhost: loc")
        assert dawdler.makefile("rb").read().startswith(b"HTTP/1.1 408")


def test_an_early_status_arrives_whole(cluster, connect, tmp_path):
    (tmp_path / "token").write_text("open-sesame")
    address, _ = cluster(f"--token-file={tmp_path / 'token'}")
    solver = connect(address, token="open-sesame")
    stranger = connect(address)
    # With one try, the proxy alone is tested. grpc.aio needs more: it can lose a status itself.
    if isinstance(solver, ks.Client):
        solver = connect(address, token="open-sesame", attempts=1)
        stranger = connect(address, attempts=1)
    stuck, far = np.ones((1_000_000, 2), int), np.full((250_000, 2), 1000)
    for _ in range(10):
        assert solver.verify_tour((1000, 1000), stuck).position == 2
        with pytest.raises(ks.Unauthenticated):
            stranger.min_moves_batch((1000, 1000), far, far)
        with pytest.raises(ks.Unauthenticated):
            stranger.verify_tour((1000, 1000), stuck)


@pytest.mark.parametrize("is_busy", [False, True], ids=["idle", "busy"])
def test_a_stream_at_shutdown_is_told_to_try_again(cluster, is_busy):
    address, replicas = cluster("--drain-timeout=100ms")
    corner = {"row": 1, "col": 1}
    query = {"board": {"rows": 8, "cols": 8}, "start": corner, "target": corner}
    over = threading.Event()

    def requests():
        while not over.is_set():
            yield pb.StreamMinMovesRequest(query=query).SerializeToString()
            over.wait(0 if is_busy else 30)

    with grpc.insecure_channel(address) as channel:
        replies = channel.stream_stream(f"{SOLVER}/StreamMinMoves")(requests(), timeout=30)
        next(replies)
        for process, _ in replicas:
            process.terminate()
        with pytest.raises(grpc.RpcError) as ending:
            list(replies)
        over.set()
    assert ending.value.code() == grpc.StatusCode.UNAVAILABLE
    assert "shutting down" in ending.value.details()


def test_nothing_fails_in_a_rolling_restart_or_when_a_replica_is_killed(cluster, connect, serve):
    flags = "--shutdown-delay=1s", "--drain-timeout=300ms"
    address, replicas = cluster(*flags)
    walls = oracle.maze(120, 120)
    level, free, expected = (
        ks.Board.from_map(walls),
        oracle.free_squares(walls),
        oracle.field(walls),
    )
    # Over 256 KiB, which gRPC itself would not send again.
    many = np.tile(free, (13, 1))
    stop, done = threading.Event(), Counter()

    def unary(solver, pick):
        while True:
            start = pick.choice(free)
            assert solver.min_moves(level, start, (1, 1)) == oracle.at(expected, start)
            yield

    def large(solver, _):
        while True:
            assert (solver.min_moves_batch(level, (1, 1), many) == oracle.at(expected, many)).all()
            assert (solver.distance_field(level, (1, 1)) == expected).all()
            yield

    def streamed(solver, pick):
        again = random.Random()
        again.setstate(pick.getstate())
        queries = (ks.Query(level, pick.choice(free), (1, 1)) for _ in iter(int, 1))
        with closing(solver.stream_min_moves(queries)) as answers:
            for answer in answers:
                assert answer.query.start == tuple(again.choice(free))
                assert answer.moves == oracle.at(expected, answer.query.start)
                yield

    kinds = [unary, unary, large, streamed, streamed]
    clients = [connect(address) for _ in kinds]

    def work(number):
        with closing(kinds[number](clients[number], random.Random(number))) as steps:
            for _ in steps:
                done[number] += 1
                if stop.is_set():
                    return

    def keep_going():
        goals = [done[number] + (2 if kind is large else 50) for number, kind in enumerate(kinds)]
        until(
            lambda: (
                any(worker.done() for worker in workers)
                or all(done[number] >= goal for number, goal in enumerate(goals))
            ),
            seconds=90,
        )

    with ThreadPoolExecutor(len(kinds)) as pool:
        workers = [pool.submit(work, number) for number in range(len(kinds))]
        try:
            for number, (process, own) in enumerate(replicas):
                keep_going()
                process.terminate()
                assert process.wait(timeout=30) == 0
                replicas[number] = serve(*flags, address=own)
            # Each in turn, so that every stream loses its replica.
            for process, own in replicas:
                keep_going()
                process.kill()
                process.wait()
                keep_going()
                serve(*flags, address=own)
        finally:
            stop.set()
    for worker in workers:
        worker.result()
    streamed_queries = done[3] + done[4]
    print(f"\n{done[0] + done[1] + 2 * done[2]} calls and {streamed_queries} queries, none failed")
