"""One call as a value, with no I/O, so that the blocking and asyncio clients share it."""

import copy
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Integral
from typing import Any, ClassVar, TypeAlias, TypeVar

import numpy as np
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper
from numpy.typing import NDArray

from ._attempts import Attempts
from ._board import Board, BoardLike, as_board
from ._errors import InvalidRequest, cut_short
from ._proto import solver_pb2 as pb
from ._squares import coordinates, unpacked
from ._uploads import Upload

T = TypeVar("T")

SERVICE = pb.DESCRIPTOR.services_by_name["KnightSolver"]
_METHODS = {method.input_type.name: method.name for method in SERVICE.methods}


@dataclass(eq=False)
class Call:
    # Without its board, which each attempt fills in.
    request: Any
    board: Board | None = None
    # What the proxy should route by, besides the board.
    start: tuple[int, ...] = ()
    # Makes the later messages of a stream of requests.
    more: Callable[[], Iterator[Any]] | None = None
    on_reply: Callable[[Any], object] | None = None
    # Added to an error, to say which part of a split call its index counts in.
    note: str = ""
    replies: list[Any] = field(default_factory=list)
    # If so, it has no deadline, and the client ends it once its timeout passes with no reply.
    can_resume: ClassVar[bool] = False

    @property
    def method(self) -> str:
        return _METHODS[self.request.DESCRIPTOR.name]

    @property
    def affinity(self) -> str | None:
        return self.board._affinity(self.start) if self.board else None

    @property
    def upload(self) -> Upload | None:
        return self.board._upload(with_costs=self._goes_by_costs) if self.board else None

    @property
    def is_over(self) -> bool:
        """Whether it has all that it wants, however its attempt ends."""
        return False

    @property
    def _goes_by_costs(self) -> bool:
        # Those are the calls that can limit them.
        return "max_cost" in self.request.DESCRIPTOR.fields_by_name

    def begin(self, whole_map: bool) -> Any:
        """Forgets the last attempt's replies, and returns the next one's first message."""
        self.replies = []
        request = copy.copy(self.request)
        if self.board:
            self.board._write(request.board, with_costs=self._goes_by_costs, whole=whole_map)
        return request

    def take(self, reply: Any, attempts: Attempts) -> None:
        self.replies.append(reply)
        if self.on_reply:
            self.on_reply(reply)

    def end(self) -> list[Any]:
        """For an attempt that ended with OK. Returns the replies that were kept."""
        return self.replies


@dataclass(eq=False, kw_only=True)
class ArraysCall(Call):
    """Joins the `IntArray`s of its replies in place, and keeps only the first reply."""

    # The names of the replies' fields.
    fields: list[str]
    # Of each array, given the first reply.
    size: Callable[[Any], int]
    dtype: type[np.signedinteger[Any]] = np.int64
    arrays: list[NDArray[Any]] = field(default_factory=list)
    _filled: int = 0

    def take(self, reply: Any, attempts: Attempts) -> None:
        if not self.replies:
            self.replies, self._filled = [reply], 0
            self.arrays = [np.empty(self.size(reply), self.dtype) for _ in self.fields]
        for name, array in zip(self.fields, self.arrays, strict=True):
            numbers = unpacked(getattr(reply, name))
            array[self._filled : self._filled + len(numbers)] = numbers
        self._filled += len(numbers)

    def end(self) -> list[Any]:
        if not self.replies or self._filled < len(self.arrays[0]):
            raise cut_short()
        return self.replies


def call_from_start(request: Any, board: BoardLike) -> Call:
    """A call that is routed by its request's `start`."""
    return Call(request, as_board(board), coordinates(request.start))


# Yields each call that it needs, is sent the replies that the call kept, and returns the result.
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
