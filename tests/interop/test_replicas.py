"""Three replicas behind HAProxy, asked through the example's retrying channel."""

import os
import random
import socket
import threading
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import grpc
import pytest
from conftest import ROOT

from client import affinity, connect
from knight.v1 import solver_pb2 as pb
from knight.v1.solver_pb2_grpc import KnightSolverStub

# Small enough that every start gets its array at once.
SIDE = 64
HOLE = (50, 50)
TARGET = (SIDE, SIDE)
BOARD = pb.Board(rows=SIDE, cols=SIDE, blocked=[pb.Square(row=HOLE[0], col=HOLE[1])])
STARTS = [(row, col) for row in range(1, 16) for col in range(1, 21)]
# An array takes a byte a square, so a cache holds about 130 of the 300.
CACHE_BYTES = 130 * (SIDE * SIDE + 200)


@cache
def distances():
    found, queue = {TARGET: 0}, deque([TARGET])
    steps = [(a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b)]
    while queue:
        row, col = here = queue.popleft()
        for there in ((row + a, col + b) for a, b in steps):
            if there not in found and there != HOLE and all(1 <= at <= SIDE for at in there):
                found[there] = found[here] + 1
                queue.append(there)
    return found


def ask(solver, start, with_header=True):
    """Checks the answer, and returns whether it was cached."""
    square, target = pb.Square(row=start[0], col=start[1]), pb.Square(row=SIDE, col=SIDE)
    request = pb.MinMovesRequest(board=BOARD, start=square, target=target)
    reply = solver.MinMoves(
        request, timeout=20, metadata=affinity(BOARD, square) if with_header else ()
    )
    assert reply.moves == distances()[start]
    return reply.cached


def lookups(address):
    with connect(address) as channel:
        stats = KnightSolverStub(channel).GetCacheStats(pb.GetCacheStatsRequest(), timeout=20)
    return stats.hits + stats.misses


@pytest.fixture
def cluster(spawn, serve):
    """A client of the proxy, and each replica's process and address."""
    replicas = [serve(f"--cache-size={CACHE_BYTES}") for _ in range(3)]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        addresses = {f"KNIGHT_REPLICA_{n}": address for n, (_, address) in enumerate(replicas, 1)}
        environment = {**os.environ, **addresses, "KNIGHT_PROXY": f"fd@{listener.fileno()}"}
        config = ROOT / "examples/deploy/haproxy.cfg"
        spawn("haproxy", "-q", "-db", "-f", config, env=environment, pass_fds=[listener.fileno()])
        with connect(f"127.0.0.1:{listener.getsockname()[1]}") as channel:
            grpc.channel_ready_future(channel).result(timeout=20)
            yield KnightSolverStub(channel), replicas


def second_pass_hit_rate(solver, with_header):
    # Shuffled, or round robin would happen to repeat itself.
    shuffle = random.Random(1759)
    passes = [shuffle.sample(STARTS, len(STARTS)) for _ in range(2)]
    hits = [sum(ask(solver, start, with_header) for start in starts) for starts in passes]
    return hits[1] / len(STARTS)


def test_with_the_header_the_caches_add_up(cluster):
    rate = second_pass_hit_rate(cluster[0], with_header=True)
    print(f"\nsecond pass with knight-affinity: {rate:.0%} hits")
    assert rate >= 0.9


def test_without_the_header_calls_go_round_robin(cluster):
    solver, replicas = cluster
    rate = second_pass_hit_rate(solver, with_header=False)
    print(f"\nsecond pass without it: {rate:.0%} hits")
    assert all(abs(lookups(address) - 200) <= 5 for _, address in replicas)
    assert rate < 0.9


def test_no_call_fails_while_one_replica_drains_and_another_is_killed(cluster):
    solver, [(drained, _), (killed, _), (_, survivor)] = cluster
    stop, calls = threading.Event(), Counter()

    def load(worker):
        pick, deadline = random.Random(worker), time.monotonic() + 60
        while not stop.is_set() and time.monotonic() < deadline:
            ask(solver, pick.choice(STARTS), with_header=worker > 0)
            calls[worker] += 1

    def keep_going(workers):
        goal = calls.total() + 2000
        while calls.total() < goal and not any(worker.done() for worker in workers):
            time.sleep(0.01)

    calls.update(dict.fromkeys(range(8), 0))
    with ThreadPoolExecutor(8) as pool:
        workers = [pool.submit(load, worker) for worker in range(8)]
        keep_going(workers)
        drained.terminate()
        drain_status = drained.wait(timeout=30)
        keep_going(workers)
        killed.kill()
        before = lookups(survivor)
        keep_going(workers)
        stop.set()
    for worker in workers:
        worker.result()
    print(f"\n{calls.total()} calls, none failed")
    assert drain_status == 0 and lookups(survivor) - before >= 1900
