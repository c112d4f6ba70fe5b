"""The calls that go by costs."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ._batches import check_counts, ends_on, most_squares
from ._board import BoardLike, as_board
from ._call import ArraysCall, Call, Plan, unsigned
from ._piece import PieceLike, piece_message
from ._proto import solver_pb2 as pb
from ._results import CostField, Reach, Route
from ._squares import Integers, joined, pack, squares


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
    ends = ends_on(board, starts, targets)
    routes = []
    for own_starts, own_targets, note in _pairs_in_parts(*ends, all_targets=nearest):
        request = pb.FindRoutesRequest(
            piece=piece_message(piece),
            nearest=nearest,
            capture=capture,
            max_cost=unsigned("max_cost", max_cost),
            steps=unsigned("steps", steps, bits=32),
            dimensions=board.dimensions,
        )
        pack(request, starts=own_starts, targets=own_targets)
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
        max_cost=unsigned("max_cost", max_cost),
        dimensions=board.dimensions,
        each_start=each_start,
    )
    pack(request, starts=squares("starts", starts, board.dimensions))
    pack(request, captures=squares("captures", captures, board.dimensions))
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
    ends = ends_on(board, starts, targets)
    request = pb.CostFieldRequest(
        piece=piece_message(piece),
        max_cost=unsigned("max_cost", max_cost),
        next_moves=next_moves,
    )
    pack(request, starts=ends[0], targets=ends[1])
    fields = ["costs", "next_moves"] if next_moves else ["costs"]
    call = ArraysCall(request, board, fields=fields, size=lambda _: math.prod(board.sides or ()))
    [first] = yield call
    costs, *moves = (array.reshape(board.sides) for array in call.arrays)
    if not next_moves:
        return CostField(costs, None, None)
    return CostField(costs, moves[0], joined([first.offsets]).reshape(-1, board.dimensions))


def _pairs_in_parts(
    starts: Integers, targets: Integers, *, all_targets: bool = False
) -> Iterator[tuple[Integers, Integers, str]]:
    """Each request's starts and targets, and the note for its errors."""
    splits_targets = not all_targets and len(targets) != 1
    splits_starts = not splits_targets or len(starts) != 1
    if not all_targets:
        check_counts(starts, targets)
    size = min(most_squares(starts), most_squares(targets))
    for first in range(0, len(starts if splits_starts else targets), size):
        part = slice(first, first + size)
        yield (
            starts[part] if splits_starts else starts,
            targets[part] if splits_targets else targets,
            f"counting from pair {first:,}" if first else "",
        )
