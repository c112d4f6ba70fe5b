"""One call as a value, with no I/O, so that the blocking and asyncio clients share it."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

from ._board import Board, BoardLike, as_board
from ._errors import InvalidRequest
from ._proto import solver_pb2 as pb
from ._squares import coordinates

T = TypeVar("T")

SERVICE = pb.DESCRIPTOR.services_by_name["KnightSolver"]
_METHODS = {method.input_type.name: method.name for method in SERVICE.methods}


@dataclass(frozen=True)
class Call:
    # Without its board, which each attempt fills in.
    request: Any
    board: Board | None = None
    # What the proxy should route by, besides the board.
    start: tuple[int, ...] = ()
    # Makes the later messages of a stream of requests.
    more: Callable[[], Iterator[Any]] = lambda: iter(())
    on_reply: Callable[[Any], object] | None = None
    # Added to an error, to say which part of a split batch its index counts in.
    note: str = ""

    @property
    def method(self) -> str:
        return _METHODS[self.request.DESCRIPTOR.name]

    @property
    def affinity(self) -> str | None:
        return self.board._affinity(self.start) if self.board else None

    def requests(self, whole_map: bool) -> Iterator[Any]:
        if self.board:
            # The calls that go by costs are those that can limit them.
            with_costs = "max_cost" in self.request.DESCRIPTOR.fields_by_name
            self.request.board.CopyFrom(self.board._message(with_costs=with_costs, whole=whole_map))
        yield self.request
        yield from self.more()


def call_from_start(request: Any, board: BoardLike) -> Call:
    """A call that is routed by its request's `start`."""
    return Call(request, as_board(board), coordinates(request.start))


# Yields each call that it needs, is sent all of that call's replies, and returns the result.
Plan: TypeAlias = Generator[Call, list[Any], T]


def method_name(enum: EnumTypeWrapper, method: str | None) -> str:
    """The contract's name for a method, such as DISTANCE_METHOD_BFS for "bfs"."""
    unspecified, *names = enum.keys()
    known = {name.partition("_METHOD_")[2].lower(): name for name in names}
    if method is not None and method not in known:
        raise InvalidRequest(f"method must be one of {', '.join(known)}, not {method!r}", "method")
    return known[method] if method else unspecified


def unsigned(name: str, given: int | None, *, least: int = 0, bits: int = 64) -> int | None:
    """An unsigned number. Protobuf's own errors don't say which one is wrong."""
    if given is None or (isinstance(given, Integral) and least <= int(given) < 2**bits):
        return given
    message = f"{name} must be an integer from {least} to 2**{bits} - 1, not {given!r}"
    raise InvalidRequest(message, name)


def big_integer(digits: str) -> int:
    # `int` alone refuses more than 4,300 digits.
    return int(Decimal(digits))
