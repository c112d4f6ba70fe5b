"""The calls about random walks."""

from fractions import Fraction

from ._board import BoardLike
from ._call import Plan, big_integer, call_from_start, unsigned
from ._piece import PieceLike, piece_message
from ._proto import solver_pb2 as pb
from ._results import ReturnTime, Simulation, WalkCount
from ._squares import SquareLike, optional_square, square


def return_time(
    board: BoardLike, start: SquareLike, *, piece: PieceLike = None
) -> Plan[ReturnTime]:
    """How many moves a random walk takes, on average, to come back to its start."""
    request = pb.ReturnTimeRequest(start=square("start", start), piece=piece_message(piece))
    [reply] = yield call_from_start(request, board)
    exact = Fraction(reply.exact) if reply.exact else None
    return ReturnTime(reply.mean_moves, exact, int(reply.edges), reply.degree)


def hitting_time(
    board: BoardLike, start: SquareLike, target: SquareLike, *, piece: PieceLike = None
) -> Plan[float]:
    """How many moves a random walk takes, on average, to reach `target`; infinity if it can't."""
    request = pb.HittingTimeRequest(
        start=square("start", start), target=square("target", target), piece=piece_message(piece)
    )
    [reply] = yield call_from_start(request, board)
    return float(reply.mean_moves)


def simulate_walks(
    board: BoardLike,
    start: SquareLike,
    target: SquareLike | None = None,
    *,
    piece: PieceLike = None,
    walks: int | None = None,
    seed: int = 0,
) -> Plan[Simulation]:
    """Runs seeded random walks, 10,000 unless told, to `target` or else back to `start`."""
    request = pb.SimulateWalksRequest(
        start=square("start", start),
        target=optional_square("target", target),
        piece=piece_message(piece),
        walks=unsigned("walks", walks, least=2),
        seed=unsigned("seed", seed),
    )
    [reply] = yield call_from_start(request, board)
    return Simulation(reply.mean_moves, reply.standard_error, reply.walks)


def count_walks(
    board: BoardLike,
    moves: int,
    *,
    start: SquareLike | None = None,
    target: SquareLike | None = None,
    piece: PieceLike = None,
) -> Plan[WalkCount]:
    """Counts the walks of exactly `moves` moves. An end that is not given may be any square."""
    request = pb.CountWalksRequest(
        start=optional_square("start", start),
        target=optional_square("target", target),
        piece=piece_message(piece),
        moves=unsigned("moves", moves, bits=32),
    )
    [reply] = yield call_from_start(request, board)
    return WalkCount(big_integer(reply.walks), reply.probability)
