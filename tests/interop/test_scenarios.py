"""One list of scenarios for all four packages, each of which is worked through its driver."""

import functools
import itertools
import os
import signal
import subprocess
import time
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import oracle
import pytest
from conftest import ROOT, batches, part, stats, unary
from grpc import StatusCode

from knight_solver._proto import solver_pb2 as pb

WALLS = oracle.maze(97, 131)
FIELD = oracle.field(WALLS)
FREE = oracle.free_squares(WALLS)


@dataclass
class Failure(Exception):
    code: StatusCode
    index: int
    field: str
    limit: str
    message: str

    @classmethod
    def read(cls, text):
        code, index, rest = text.split(" ", 2)
        [code] = (own for own in StatusCode if own.value[0] == int(code))
        return cls(code, int(index), *rest.split("|", 2))


class Package:
    """Each command of `driver.py` is a method."""

    def __init__(self, language, process):
        self.language, self.process, self.bad = language, process, []

    def __getattr__(self, command):
        def run(*arguments, on_progress=lambda count: None):
            words = (word for argument in arguments for word in np.ravel(argument).tolist())
            print(command, *words, file=self.process.stdin, flush=True)
            self.bad = []
            for line in self.process.stdout:
                kind, _, rest = line.strip().partition(" ")
                match kind:
                    case "ok":
                        return np.array(rest.split(), np.int64)
                    case "progress":
                        on_progress(int(rest))
                    case "bad":
                        self.bad.append(Failure.read(rest))
                    case "error":
                        raise Failure.read(rest)
                    case _:
                        raise ValueError(line)
            raise EOFError("the driver has ended")

        return run

    def fails(self, code, command, *arguments, **options):
        with pytest.raises(Failure) as failure:
            getattr(self, command)(*arguments, **options)
        assert failure.value.code == code, failure.value
        return failure.value


@pytest.fixture(scope="module", params=["python", "go", "typescript", "java"])
def driver(request):
    command = [ROOT / "tests/interop/drive", request.param]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        yield Package(request.param, process)
        process.kill()


@pytest.fixture
def package(driver):
    """It is set to ask about the maze, from its corner to its last free square."""
    driver.timeout(60_000)
    driver.map(WALLS.shape, 1 - WALLS)
    driver.starts(1, 1)
    driver.targets(FREE[-1])
    return driver


def test_a_map_goes_by_hash_and_in_full_only_where_it_is_missing(package, mock):
    seen, kept = [], set()

    def answer(request, context):
        board, headers = request.board, dict(context.invocation_metadata())
        seen.append((board.blocked_mask, board.blocked_mask_sha256, headers["knight-affinity"]))
        kept.add(sha256(board.blocked_mask).digest())
        if board.blocked_mask_sha256 not in kept:
            context.abort(StatusCode.NOT_FOUND, "no such map")
        return pb.MinMovesResponse(moves=7)

    package.connect(mock(MinMoves=unary(answer, pb.MinMovesRequest)))
    assert [*package.moves(), *package.moves()] == [7, 7]
    mask = np.packbits(WALLS, bitorder="little").tobytes()
    named = sha256(mask).digest(), f"97x131:1:1:{sha256(mask).hexdigest()[:16]}"
    assert seen == [(b"", *named), (mask, *named), (b"", *named)]


def test_a_lost_map_is_sent_again_by_each_kind_of_call(package, restartable):
    address, restart = restartable
    package.connect(address)
    assert package.moves() == oracle.at(FIELD, FREE[-1]) > 0
    restart()
    assert package.batch(0, 0) == oracle.at(FIELD, FREE[-1])
    restart()
    assert (package.field() == FIELD.ravel()).all()
    restart()
    assert sorted(package.reach().reshape(-1, 2).tolist()) == (np.argwhere(FIELD >= 0) + 1).tolist()


def test_a_bad_pair_is_an_error_or_fails_alone(package, serve):
    package.connect(serve()[1])
    # More than one request holds, so that the bad ones are in a later one.
    starts, wall = np.tile(FREE, (30, 1)), np.argwhere(WALLS)[0] + 1
    expected = oracle.at(FIELD, starts)
    starts[[260_000, -1]], expected[[260_000, -1]] = [wall, (98, 1)], -2
    package.starts(starts)
    package.targets(1, 1)
    counts = []
    first = package.fails(StatusCode.INVALID_ARGUMENT, "batch", 0, 0, on_progress=counts.append)
    # Python's batch gives no answers until it has all.
    assert package.language == "python" or counts[-1] == 260_000
    assert (first.index, first.field[:5]) == (260_000, "start") and "blocked" in first.message
    assert (package.batch(0, 1) == expected).all()
    assert [bad.index for bad in package.bad] == [260_000, len(starts) - 1]
    assert package.bad[0] == first


def test_other_errors_have_the_same_form(package, serve):
    package.connect(serve()[1])
    package.starts(0, 1)
    for command in ("moves", "field"):
        assert package.fails(StatusCode.INVALID_ARGUMENT, command).field == "start.row"
    assert package.fails(StatusCode.INVALID_ARGUMENT, "reach").field.startswith("starts")
    package.starts(1, 1, 2, 2)
    package.targets(1, 1, 2, 2, 3, 3)
    assert package.fails(StatusCode.INVALID_ARGUMENT, "batch", 0, 0).field == "targets"
    package.empty(0, 8)
    whole = package.fails(StatusCode.INVALID_ARGUMENT, "batch", 1, 1)
    assert (whole.field, whole.index) == ("board.rows", -1)
    package.empty(20_000, 20_000)
    assert package.fails(StatusCode.RESOURCE_EXHAUSTED, "field").limit == "array_squares"


def test_fields_and_tours_come_whole(package, serve):
    package.connect(serve()[1])
    assert (package.field() == FIELD.ravel()).all()
    package.map(WALLS.shape, 200 * ~WALLS)
    assert (package.costs() == np.where(FIELD < 0, -1, 200 * FIELD).ravel()).all()
    package.empty(1, 1)
    assert package.field() == 0
    package.empty(600, 700)
    tour = package.tour().reshape(-1, 2)
    assert len(np.unique(tour, axis=0)) == 600 * 700 and tour[0].tolist() == [1, 1]
    assert (np.abs(np.diff(tour, axis=0).prod(axis=1)) == 2).all()


@pytest.mark.parametrize("side", [100, 10**4, 10**9, 10**15])
def test_numbers_of_every_width_go_both_ways(package, serve, side):
    package.connect(serve()[1])
    package.empty(10**18, 10**18)
    package.starts(10**18, 10**18)
    package.targets([(10**18 - 2 * moves, 10**18 - moves) for moves in (1, side)])
    assert package.batch(0, 0).tolist() == [1, side]


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (7, 5), (2, 260_000), (260_000, 2)])
def test_a_table_of_any_shape_resumes_in_mid_row(package, mock, shape):
    def answer(requests, context):
        batch = next(requests).batch
        starts, targets = np.array(batch.starts[::2]), np.array(batch.targets[::2])
        moves = ((starts[:, None] if batch.all_pairs else starts) * 3 + targets).ravel() % 101
        is_cut = len(moves) > 3
        yield part(moves[: len(moves) * 2 // 3 if is_cut else None].tolist(), last=not is_cut)
        if is_cut:
            context.abort(StatusCode.UNAVAILABLE, "gone")

    package.connect(mock(StreamBatchMinMoves=batches(answer)))
    package.empty(10**6, 10**6)
    starts, targets = (np.arange(1, size + 1) for size in shape)
    package.starts(starts.repeat(2))
    package.targets(targets.repeat(2))
    assert np.array_equal(package.batch(1, 0), (starts[:, None] * 3 + targets).ravel() % 101)


def test_a_busy_servers_hint_is_honoured(package, mock):
    times = []

    def answer(requests, context):
        times.append((time.monotonic(), dict(context.invocation_metadata()).get("knight-affinity")))
        yield part([4], last=True) if len(times) == 3 else part(code=14, retry_after_ms=400)

    package.connect(mock(StreamBatchMinMoves=batches(answer)))
    package.empty(8, 8)
    assert package.batch(0, 0) == 4
    assert all(later - earlier > 0.39 for (earlier, _), (later, _) in itertools.pairwise(times))
    assert [affinity for _, affinity in times] == ["8x8:1:1", "8x8:1:1", None]


def test_a_deadline_ends_a_call_and_its_retries(package, serve):
    process, address = serve()
    package.connect(address)
    package.moves()
    package.timeout(300)
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    for command in (["moves"], ["batch", 0, 0], ["field"], ["reach"]):
        package.fails(StatusCode.DEADLINE_EXCEEDED, *command)
    process.kill()
    process.wait()
    with pytest.raises(Failure) as failure:
        package.moves()
    assert failure.value.code in (StatusCode.UNAVAILABLE, StatusCode.DEADLINE_EXCEEDED)


def test_a_token_is_sent_but_not_in_the_clear(package, serve, tmp_path):
    (tmp_path / "token").write_text("open-sesame")
    _, address = serve(f"--token-file={tmp_path / 'token'}")
    for token, command in itertools.product([[], ["wrong"]], [["moves"], ["batch", 0, 0]]):
        package.connect(address, token)
        package.fails(StatusCode.UNAUTHENTICATED, *command)
    package.connect(address, "open-sesame")
    assert (
        package.moves() == package.batch(0, 0) == package.field().reshape(WALLS.shape)[~WALLS][-1]
    )
    with pytest.raises(ValueError, match="in the clear"):
        package.connect("replica.invalid:50051", "open-sesame")


def test_a_unix_socket_is_an_address(package, serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unix")
    (folder / "token").write_text("open-sesame")
    _, address = serve(f"--token-file={folder / 'token'}", address=f"unix:{folder}/knight.sock")
    package.connect(address, "open-sesame")
    assert (package.field() == FIELD.ravel()).all()


@functools.cache
def slow_batch():
    """Each pair needs a search. The oracle is slow, so it answers only every tenth."""
    walls = oracle.maze(700, 700)
    starts, targets = np.random.default_rng(33).choice(oracle.free_squares(walls), (2, 2000))
    starts[::10] = 1
    return walls, starts, targets, oracle.at(oracle.field(walls), targets[::10])


def test_a_batch_outlasts_its_replica_behind_a_proxy(package, cluster):
    address, replicas = cluster("--threads=1")
    walls, starts, targets, tenths = slow_batch()
    package.connect(address)
    package.map(walls.shape, 1 - walls)
    package.starts(starts)
    package.targets(targets)
    killed_at = []

    def kill(count):
        if not killed_at:
            killed_at.append(count)
            [busy] = (process for process, own in replicas if stats(own).entries)
            busy.kill()

    moves = package.batch(0, 0, on_progress=kill)
    assert 0 < killed_at[0] < len(moves) == len(starts) and (moves[::10] == tenths).all()
    assert any(stats(own).answer_misses for process, own in replicas if process.poll() is None)
