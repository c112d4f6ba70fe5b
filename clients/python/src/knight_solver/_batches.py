"""The calls that take arrays of squares, split to fit the server's limits."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from ._board import Board, BoardLike, as_board
from ._call import Call, Plan, unsigned
from ._errors import InvalidRequest
from ._piece import PieceLike, piece_message
from ._proto import solver_pb2 as pb
from ._results import CostField, Reach, Route
from ._squares import Integers, joined, packed, squares

_MOST_ANSWERS = 250_000
# Of a request's 16 MiB, this leaves room for the largest mask.
_MOST_LIST_BYTES = 3 << 19


def min_moves_batch(
    board: BoardLike, starts: ArrayLike, targets: ArrayLike, *, piece: PieceLike = None
) -> Plan[Integers]:
    """The fewest moves, or -1, for each pair. A single start or target goes with all the others."""
    board = as_board(board)
    ends = _ends(board, starts, targets)
    moves = []
    for own_starts, own_targets, note in _pairs_in_parts(*ends):
        request = _batch_request(own_starts, own_targets, piece, all_pairs=False)
        shared = own_targets if len(own_targets) == 1 < len(own_starts) else own_starts
        [reply] = yield Call(request, board, tuple(packed(shared[:1])), note=note)
        moves.append(reply.moves)
    return joined(moves)


def min_moves_table(
    board: BoardLike, starts: ArrayLike, targets: ArrayLike, *, piece: PieceLike = None
) -> Plan[Integers]:
    """The fewest moves, or -1, from every start to every target, with one row a start."""
    board = as_board(board)
    rows, cols = _ends(board, starts, targets)
    table = np.empty((len(rows), len(cols)), np.int64)
    width = max(1, min(len(cols), _most_squares(cols)))
    height = min(_MOST_ANSWERS // width, _most_squares(rows))
    for top in range(0, len(rows), height):
        for left in range(0, len(cols), width):
            down, across = slice(top, top + height), slice(left, left + width)
            request = _batch_request(rows[down], cols[across], piece, all_pairs=True)
            note = f"counting from starts[{top}] and targets[{left}]" if top or left else ""
            [reply] = yield Call(request, board, tuple(rows[top]), note=note)
            table[down, across] = joined([reply.moves]).reshape(table[down, across].shape)
    return table


def find_routes(
    board: BoardLike,
    starts: ArrayLike,
    targets: ArrayLike,
    *,
    piece: PieceLike = None,
    nearest: bool = False,
    capture: bool = False,
    max_cost: int | None = None,
    steps: int | None = None,
) -> Plan[list[Route]]:
    """The cheapest route for each pair or, with `nearest`, from each start to its best target.

    `steps` keeps only so many squares of each. With `capture`, a route may end on a blocked target.
    """
    board = as_board(board)
    ends = _ends(board, starts, targets)
    routes = []
    for own_starts, own_targets, note in _pairs_in_parts(*ends, all_targets=nearest):
        request = pb.FindRoutesRequest(
            piece=piece_message(piece),
            starts=packed(own_starts),
            targets=packed(own_targets),
            nearest=nearest,
            capture=capture,
            max_cost=unsigned("max_cost", max_cost),
            steps=unsigned("steps", steps, bits=32),
            dimensions=board.dimensions,
        )
        [reply] = yield Call(request, board, note=note)
        for route in reply.routes:
            target = route.target if nearest and route.moves >= 0 else None
            landings = np.array(route.squares, np.int64).reshape(-1, board.dimensions)
            routes.append(Route(route.cost, route.moves, target, landings))
    return routes


def reach(
    board: BoardLike,
    starts: ArrayLike,
    *,
    piece: PieceLike = None,
    max_cost: int | None = None,
    captures: ArrayLike = (),
    each_start: bool = False,
) -> Plan[Reach]:
    """The squares within `max_cost` of any start or, with `each_start`, of each in turn.

    Without costs, that counts moves. A route may end on `captures` although they are blocked.
    """
    board = as_board(board)
    request = pb.ReachRequest(
        piece=piece_message(piece),
        starts=packed(squares("starts", starts, board.dimensions)),
        max_cost=unsigned("max_cost", max_cost),
        dimensions=board.dimensions,
        captures=packed(squares("captures", captures, board.dimensions)),
        each_start=each_start,
    )
    parts = yield Call(request, board)
    reached = joined(part.squares for part in parts).reshape(-1, board.dimensions)
    owners = joined(part.start_indexes for part in parts) if each_start else None
    return Reach(reached, joined(part.costs for part in parts), owners)


def cost_field(
    board: BoardLike,
    *,
    starts: ArrayLike = (),
    targets: ArrayLike = (),
    piece: PieceLike = None,
    max_cost: int | None = None,
    next_moves: bool = False,
) -> Plan[CostField]:
    """For every square, the cost to the nearest of `targets`, or from the nearest of `starts`."""
    board = as_board(board)
    ends = _ends(board, starts, targets)
    request = pb.CostFieldRequest(
        piece=piece_message(piece),
        starts=packed(ends[0]),
        targets=packed(ends[1]),
        max_cost=unsigned("max_cost", max_cost),
        next_moves=next_moves,
    )
    parts = yield Call(request, board)
    costs = _unpacked(part.costs for part in parts).reshape(board.sides)
    moves = (
        _unpacked(part.next_moves for part in parts).reshape(costs.shape) if next_moves else None
    )
    offsets = joined([parts[0].offsets]).reshape(-1, board.dimensions) if next_moves else None
    return CostField(costs, moves, offsets)


def _unpacked(arrays: Iterable[pb.IntArray]) -> Integers:
    parts = [np.frombuffer(array.data, f"<i{array.width}") for array in arrays]
    return np.concatenate(parts, dtype=np.int64)


def _ends(board: Board, starts: ArrayLike, targets: ArrayLike) -> tuple[Integers, Integers]:
    dimensions = board.dimensions
    return squares("starts", starts, dimensions), squares("targets", targets, dimensions)


def _batch_request(
    starts: Integers, targets: Integers, piece: PieceLike, *, all_pairs: bool
) -> pb.BatchMinMovesRequest:
    return pb.BatchMinMovesRequest(
        piece=piece_message(piece),
        starts=packed(starts),
        targets=packed(targets),
        all_pairs=all_pairs,
        dimensions=starts.shape[1],
    )


def _most_squares(array: Integers) -> int:
    """How many of these fit one list of a request."""
    largest = max(int(array.max(initial=0)), -int(array.min(initial=0)))
    # A sign bit, and seven bits to the byte.
    number_bytes = largest.bit_length() // 7 + 1
    return min(_MOST_ANSWERS, _MOST_LIST_BYTES // (number_bytes * int(array.shape[1])))


def _pairs_in_parts(
    starts: Integers, targets: Integers, *, all_targets: bool = False
) -> Iterator[tuple[Integers, Integers, str]]:
    """Each request's starts and targets, and the note for its errors."""
    splits_targets = not all_targets and len(targets) != 1
    splits_starts = not splits_targets or len(starts) != 1
    if splits_starts and splits_targets and len(starts) != len(targets):
        message = (
            f"there are {len(starts):,} starts and {len(targets):,} targets; "
            "give as many of each, or just one of either"
        )
        raise InvalidRequest(message, "targets")
    size = min(_most_squares(starts), _most_squares(targets))
    for first in range(0, len(starts if splits_starts else targets), size):
        part = slice(first, first + size)
        yield (
            starts[part] if splits_starts else starts,
            targets[part] if splits_targets else targets,
            f"counting from pair {first:,}" if first else "",
        )
