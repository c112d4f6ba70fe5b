"""The calls about random walks."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._board import BoardLike, as_board
from ._call import Call, Plan, big_integer, call_from_start, unsigned
from ._piece import PieceLike, piece_message
from ._proto import solver_pb2 as pb
from ._results import ReturnTime, Simulation, WalkCount
from ._squares import SquareLike, optional_square, pack, square, squares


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
    [reply] = yield Call(request, as_board(board))
    return float(reply.mean_moves)


def hitting_time_field(
    board: BoardLike,
    targets: ArrayLike = (),
    *,
    until_illegal: bool = False,
    piece: PieceLike = None,
) -> Plan[NDArray[np.float64]]:
    """The mean length of a walk from every square, in the board's shape; infinity if it never ends.

    A walk ends at the first of `targets` or, with `until_illegal`, at its first illegal move.
    """
    board = as_board(board)
    request = pb.HittingTimeFieldRequest(piece=piece_message(piece), until_illegal=until_illegal)
    pack(request, targets=squares("targets", targets, board.dimensions))
    parts = yield Call(request, board)
    times = [np.array(part.mean_moves, np.float64) for part in parts]
    return np.concatenate(times).reshape(board.sides)


def simulate_walks(
    board: BoardLike,
    start: SquareLike,
    target: SquareLike | None = None,
    *,
    piece: PieceLike = None,
    walks: int | None = None,
    seed: int = 0,
    cover: bool = False,
) -> Plan[Simulation]:
    """Runs seeded random walks, 10,000 unless told, to `target` or else back to `start`.

    With `cover`, each ends instead once it has been on every square that it can reach.
    """
    request = pb.SimulateWalksRequest(
        start=square("start", start),
        target=optional_square("target", target),
        piece=piece_message(piece),
        walks=unsigned("walks", walks, least=2),
        seed=unsigned("seed", seed),
        cover=cover,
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
