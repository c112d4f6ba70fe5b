"""The calls about tours."""

from collections.abc import Callable, Iterator
from typing import Literal

from numpy.typing import ArrayLike

from . import _squares
from ._board import BoardLike, as_board
from ._call import ArraysCall, Call, Plan, big_integer, method_name, unsigned
from ._errors import InvalidRequest
from ._piece import PieceLike, piece_message
from ._proto import solver_pb2 as pb
from ._results import Tour, TourCheck, TourMethod
from ._squares import SquareLike, optional_square

_SQUARES_IN_A_MESSAGE = 1 << 14
# Their array would take 160 GB.
_MOST_SQUARES = 10**10
_VERDICTS: dict[int, Literal["found", "impossible"]] = {
    pb.TOUR_VERDICT_FOUND: "found",
    pb.TOUR_VERDICT_IMPOSSIBLE: "impossible",
}
_METHODS = {
    number: name.removeprefix("TOUR_METHOD_").lower()
    for name, number in pb.TourMethod.items()
    if number
}


def find_tour(
    board: BoardLike,
    *,
    piece: PieceLike = None,
    start: SquareLike | None = None,
    end: SquareLike | None = None,
    closed: bool = False,
    reachable_only: bool = False,
    method: TourMethod | None = None,
    seed: int = 0,
    offset: int = 0,
    limit: int | None = None,
) -> Plan[Tour]:
    """A tour, or why there is none. On a huge board, ask for a stretch: `offset` and `limit`."""
    board = as_board(board)
    request = pb.FindTourRequest(
        piece=piece_message(piece),
        start=optional_square("start", start),
        end=optional_square("end", end),
        closed=closed,
        reachable_only=reachable_only,
        method=method_name(pb.TourMethod, method),
        seed=unsigned("seed", seed),
        offset=unsigned("offset", offset),
        limit=unsigned("limit", limit),
        raw=True,
    )

    def size(first: pb.FindTourResponse) -> int:
        rest = max(first.length - request.offset, 0)
        squares = rest if limit is None else min(rest, request.limit)
        if squares > _MOST_SQUARES:
            message = f"{squares:,} squares are too many to hold; give an offset and a limit"
            raise InvalidRequest(message, "limit")
        return board.dimensions * squares

    call = ArraysCall(request, board, fields=["raw_squares"], size=size)
    [first] = yield call
    return Tour(
        _VERDICTS.get(first.verdict, "undecided"),
        first.reason,
        _METHODS.get(first.method),
        first.length,
        call.arrays[0].reshape(-1, board.dimensions),
    )


def verify_tour(
    board: BoardLike, squares: ArrayLike, *, piece: PieceLike = None, reachable_only: bool = False
) -> Plan[TourCheck]:
    """Checks a claimed tour, given as its squares in order, and names its first fault."""
    board = as_board(board)
    tour = _squares.squares("squares", squares, board.dimensions)

    def stretches() -> Iterator[pb.VerifyTourRequest]:
        for first in range(0, len(tour), _SQUARES_IN_A_MESSAGE):
            stretch = pb.VerifyTourRequest()
            _squares.pack(stretch, squares=tour[first : first + _SQUARES_IN_A_MESSAGE])
            yield stretch

    heading = pb.VerifyTourRequest(piece=piece_message(piece), reachable_only=reachable_only)
    [reply] = yield Call(heading, board, more=stretches)
    return TourCheck(reply.valid, reply.closed, reply.reason, reply.position or None)


def count_tours(
    board: BoardLike,
    *,
    piece: PieceLike = None,
    closed: bool = False,
    start: SquareLike | None = None,
    end: SquareLike | None = None,
    progress: Callable[[float], object] | None = None,
) -> Plan[int]:
    """How many tours there are: open ones as sequences, closed ones as circuits.

    `progress` is called about once a second, with a guess from 0 to 1.
    """
    request = pb.CountToursRequest(
        piece=piece_message(piece),
        closed=closed,
        start=optional_square("start", start),
        end=optional_square("end", end),
    )
    on_reply = (lambda reply: progress(reply.progress)) if progress else None
    replies = yield Call(request, as_board(board), on_reply=on_reply)
    return big_integer(replies[-1].tours)
