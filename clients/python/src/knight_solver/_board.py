"""Boards, and the maps that they send or name by hash."""

import copy
import functools
import operator
from collections.abc import Iterable
from hashlib import sha256
from typing import Self, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _squares
from ._errors import InvalidRequest
from ._proto import solver_pb2 as pb
from ._squares import Integers, coordinates, listed
from ._uploads import Upload

# A longer mask or array of costs is named by its hash.
_MOST_INLINE_BYTES = 1024
_ZERO_COSTS = (
    "a cost of 0 may mean a wall or a square that costs nothing; "
    "for walls add blocked=(costs == 0), and otherwise blocked=np.zeros(costs.shape, bool)"
)


class Board:
    """A board that never changes. Make it once: its map is packed and hashed here.

    `Board(8, 8)` is an empty one. See also `from_map`, `infinite` and `edited`.
    """

    def __init__(self, *sides: SupportsIndex) -> None:
        try:
            rows, cols, *layers = map(operator.index, sides)
            self._shape = pb.Board(rows=rows, cols=cols, layers=layers)
        except (TypeError, ValueError):
            message = f"a board needs two or more sides, as 64-bit integers, not {sides!r}"
            raise InvalidRequest(message, "board") from None
        self._sides: tuple[int, ...] | None = (rows, cols, *layers)
        self._dimensions = len(sides)
        self._mask = self._costs = _NO_LAYER
        self._changed_costs: dict[tuple[int, ...], int] = {}

    @classmethod
    def from_map(cls, blocked: ArrayLike | None = None, *, costs: ArrayLike | None = None) -> Self:
        """The board of an array that is True where blocked, of costs from 0 to 255, or of both.

        The masked squares of a masked array are blocked too. Costs with a 0 among them need
        `blocked`, which says whether those squares are walls or cost nothing.
        """
        given = [array for array in (blocked, costs) if array is not None]
        arrays: list[np.ma.MaskedArray] = [np.ma.asarray(array) for array in given]
        if len({array.shape for array in arrays}) != 1:
            shapes = [array.shape for array in arrays]
            message = f"a map needs blocked, costs, or both in one shape; the shapes are {shapes}"
            raise InvalidRequest(message, "board")
        board = cls(*arrays[0].shape)
        walls = [array.mask for array in arrays if np.ma.is_masked(array)]
        if blocked is not None:
            walls.append(_booleans(np.asarray(arrays[0])))
        if walls:
            mask = functools.reduce(np.logical_or, walls)
            board._mask = _Layer(np.packbits(mask, bitorder="little").tobytes())
        if costs is not None:
            terrain = _cost_bytes(np.asarray(arrays[-1].filled(1)))
            if blocked is None and 0 in terrain:
                raise InvalidRequest(_ZERO_COSTS, "board.costs")
            board._costs = _Layer(terrain)
        return board

    @classmethod
    def infinite(cls, dimensions: int = 2) -> Self:
        """The board with no edges."""
        board = cls(*[1] * dimensions)
        board._shape, board._sides = pb.Board(infinite=True), None
        return board

    def edited(self, *, blocked: ArrayLike = (), freed: ArrayLike = ()) -> Self:
        """This board with some squares freed, and then some blocked. The map is shared."""
        freed_now = listed("freed", freed, self._dimensions)
        gone = set(map(coordinates, freed_now))
        before = self._shape
        board = copy.copy(self)
        board._shape = pb.Board(
            rows=before.rows,
            cols=before.cols,
            layers=before.layers,
            infinite=before.infinite,
            blocked=listed("blocked", blocked, self._dimensions) + _without(gone, before.blocked),
            freed=freed_now + _without(gone, before.freed),
        )
        return board

    def with_changed_costs(self, squares: ArrayLike, costs: ArrayLike) -> Self:
        """This board with other `costs` on some squares: one for each, or one for all.

        The map is shared, and only the changes are sent.
        """
        changed = _squares.squares("squares", squares, self._dimensions).tolist()
        given = np.asarray(costs)
        if given.shape not in ((), (len(changed),)):
            message = f"give one cost, or one for each of {len(changed)} squares, not {given.shape}"
            raise InvalidRequest(message, "board.changed_costs")
        board = copy.copy(self)
        own = _cost_bytes(np.broadcast_to(given, len(changed)))
        board._changed_costs = self._changed_costs | dict(
            zip(map(tuple, changed), own, strict=True)
        )
        return board

    @property
    def sides(self) -> tuple[int, ...] | None:
        """None for the infinite board."""
        return self._sides

    @property
    def dimensions(self) -> int:
        return self._dimensions

    def __repr__(self) -> str:
        return f"<Board {self._name()}>"

    def _name(self) -> str:
        return "x".join(map(str, self._sides)) if self._sides else "infinite"

    def _write(self, message: pb.Board, *, with_costs: bool = False, whole: bool = False) -> None:
        """Only if `whole` does the message get the bytes that it names by hash."""
        costs = self._costs if with_costs else _NO_LAYER
        message.MergeFrom(self._shape)
        message.blocked_mask = self._mask.to_send(whole)
        message.blocked_mask_sha256 = self._mask.hash
        message.costs, message.costs_sha256 = costs.to_send(whole), costs.hash
        for (row, col, *layers), cost in self._changed_costs.items() if with_costs else ():
            message.changed_costs.add(square=pb.Square(row=row, col=col, layers=layers), cost=cost)

    def _upload(self, *, with_costs: bool = False) -> Upload:
        """What `whole` adds to its message."""
        layers = [own for own in (self._mask, self._costs)[: 1 + with_costs] if own.hash]
        return Upload(b"".join(own.hash for own in layers), sum(len(own.content) for own in layers))

    def _first_suspect(self, squares: Integers, *, are_starts: bool) -> int | None:
        """The first that is off the board or, of starts, blocked by the map."""
        if self._sides is None:
            return None
        is_bad = np.zeros(len(squares), bool)
        for axis, side in zip(squares.T, self._sides, strict=True):
            is_bad |= (axis < 1) | (axis > side)
        if are_starts and self._mask.content:
            places = np.ravel_multi_index(tuple(squares.T - 1), self._sides, mode="clip")
            is_bad |= (
                np.frombuffer(self._mask.content, np.uint8)[places >> 3] >> (places & 7) & 1 > 0
            )
        return int(is_bad.argmax()) if is_bad.any() else None

    def _affinity(self, start: tuple[int, ...]) -> str:
        """What the server's cache goes by: the board, the start if any, and a large map."""
        digest = (self._mask.hash or self._costs.hash)[:8].hex()
        return ":".join([self._name(), *map(str, start), *filter(None, [digest])])


BoardLike: TypeAlias = Board | tuple[int, ...] | NDArray[np.bool_]


def as_board(board: BoardLike) -> Board:
    if isinstance(board, Board):
        return board
    if isinstance(board, tuple):
        return _empty_board(*board) if set(map(type, board)) == {int} else Board(*board)
    if isinstance(board, np.ndarray):
        return Board.from_map(board)
    message = f"board must be a Board, a tuple of sides or a boolean array, not {type(board)}"
    raise InvalidRequest(message, "board")


class _Layer:
    """A mask or costs, with its hash if it is large."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.hash = sha256(content).digest() if len(content) > _MOST_INLINE_BYTES else b""

    def to_send(self, whole: bool) -> bytes:
        return self.content if whole or not self.hash else b""


_NO_LAYER = _Layer(b"")
# A stream sends queries together only if they have the very same board.
_empty_board = functools.lru_cache(maxsize=64)(Board)


def _without(gone: set[tuple[int, ...]], squares: Iterable[pb.Square]) -> list[pb.Square]:
    return [square for square in squares if coordinates(square) not in gone]


def _booleans(blocked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    # People write walls as 0 and as 1, so numbers are ambiguous.
    if blocked.dtype != np.bool_:
        message = f"a map must be boolean, True where blocked, not {blocked.dtype}; try `map == 1`"
        raise InvalidRequest(message, "board.blocked_mask")
    return blocked


def _cost_bytes(costs: NDArray[np.int64]) -> bytes:
    kind = costs.dtype.kind
    is_whole = kind in "iu" or (kind == "f" and np.all(costs == costs.round()))
    if not (is_whole and costs.min(initial=0) >= 0 and costs.max(initial=0) <= 255):
        raise InvalidRequest("costs must be whole numbers from 0 to 255", "board.costs")
    return costs.astype(np.uint8, copy=False).tobytes()
