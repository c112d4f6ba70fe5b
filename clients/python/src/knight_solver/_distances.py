"""The calls about fewest moves and shortest paths."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _squares
from ._board import BoardLike, as_board
from ._call import ArraysCall, Call, Plan, big_integer, call_from_start, method_name, unsigned
from ._piece import PieceLike, piece_message
from ._proto import solver_pb2 as pb
from ._results import CacheStats, Diameter, DistanceMethod, Path
from ._squares import Integers, SquareLike, coordinates, square


def moves_request(
    start: SquareLike, target: SquareLike, piece: PieceLike, method: DistanceMethod | None
) -> pb.MinMovesRequest:
    return pb.MinMovesRequest(
        start=square("start", start),
        target=square("target", target),
        piece=piece_message(piece),
        method=method_name(pb.DistanceMethod, method),
    )


def min_moves(
    board: BoardLike,
    start: SquareLike,
    target: SquareLike,
    *,
    piece: PieceLike = None,
    method: DistanceMethod | None = None,
) -> Plan[int]:
    """The fewest moves from `start` to `target`, or -1 if it can't be reached."""
    request = moves_request(start, target, piece, method)
    [reply] = yield call_from_start(request, board)
    return int(reply.moves)


def shortest_path(
    board: BoardLike,
    start: SquareLike,
    target: SquareLike,
    *,
    piece: PieceLike = None,
    count_paths: bool = False,
    via: ArrayLike = (),
    any_order: bool = False,
) -> Plan[Path]:
    """One shortest path through the squares in `via` and, on request, how many there are."""
    board = as_board(board)
    request = pb.ShortestPathRequest(
        start=square("start", start),
        target=square("target", target),
        piece=piece_message(piece),
        count_paths=count_paths,
        via=_squares.listed("via", via, board.dimensions),
        any_order=any_order,
    )
    call = call_from_start(request, board)
    [reply] = yield call
    count = big_integer(reply.number_of_paths) if count_paths else None
    return Path(reply.moves, _squares.path_array(reply.path, len(call.start)), count)


def list_paths(
    board: BoardLike,
    start: SquareLike,
    target: SquareLike,
    *,
    piece: PieceLike = None,
    limit: int | None = None,
) -> tuple[Call, Callable[[Any], Integers]]:
    """Every shortest path, in order, up to `limit` or for as long as you read."""
    request = pb.ListPathsRequest(
        start=square("start", start),
        target=square("target", target),
        piece=piece_message(piece),
        limit=unsigned("limit", limit),
    )
    call = call_from_start(request, board)
    return call, lambda reply: _squares.path_array(reply.path, len(call.start))


def distance_field(
    board: BoardLike, start: SquareLike, *, piece: PieceLike = None
) -> Plan[NDArray[np.int32]]:
    """The fewest moves to every square, in the board's shape; -1 where it can't be reached."""
    board = as_board(board)
    request = pb.DistanceFieldRequest(
        start=square("start", start), piece=piece_message(piece), raw=True
    )
    call = ArraysCall(
        request,
        board,
        coordinates(request.start),
        fields=["raw_moves"],
        size=lambda _: math.prod(board.sides or ()),
        dtype=np.int32,
    )
    yield call
    return call.arrays[0].reshape(board.sides)


def squares_at_distance(
    board: BoardLike, start: SquareLike, *, piece: PieceLike = None
) -> Plan[Integers]:
    """Entry `d` is the number of squares exactly `d` moves away."""
    request = pb.DistanceFieldRequest(
        start=square("start", start), piece=piece_message(piece), summary_only=True
    )
    parts = yield call_from_start(request, board)
    return _squares.joined(part.squares_at_distance for part in parts)


def diameter(board: BoardLike, *, piece: PieceLike = None) -> Plan[Diameter]:
    """The two squares that are the most moves apart, of those with a path between them."""
    [reply] = yield Call(pb.DiameterRequest(piece=piece_message(piece)), as_board(board))
    return Diameter(
        reply.moves, coordinates(reply.start), coordinates(reply.target), reply.connected
    )


def cache_stats() -> Plan[CacheStats]:
    """The cache counters of whichever replica answers."""
    [reply] = yield Call(pb.GetCacheStatsRequest())
    return CacheStats(**{name: getattr(reply, name) for name in CacheStats.__annotations__})
