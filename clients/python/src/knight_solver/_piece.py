"""Pieces that have no name."""

from collections.abc import Iterable
from numbers import Integral
from typing import TypeAlias

from ._errors import InvalidRequest
from ._proto import solver_pb2 as pb

LeapLike: TypeAlias = tuple[int, int] | tuple[int, int, int]


class Move:
    """One move in one direction. It can be made only if the offsets in `over` are free.

    Where a call goes by costs, it costs `weight` times the square that it lands on.
    """

    def __init__(
        self, offset: Iterable[int], over: Iterable[Iterable[int]] = (), *, weight: int = 1
    ) -> None:
        self._weight = _checked(weight)
        try:
            self._offset, self._over = tuple(offset), [tuple(passed) for passed in over]
            steps = [step for passed in self._over for step in passed]
            self._message = pb.Move(offset=self._offset, over=steps, weight=self._weight)
        except (TypeError, ValueError) as error:
            message = f"a Move is written as Move((2, 1), over=[(1, 0)]): {error}"
            raise InvalidRequest(message, "piece") from None
        if any(len(passed) != len(self._offset) for passed in self._over):
            message = f"{self} passes over an offset of another length than its own"
            raise InvalidRequest(message, "piece")

    def __repr__(self) -> str:
        weight = f", weight={self._weight}" if self._weight > 1 else ""
        return f"Move({self._offset}, over={self._over}{weight})"


class Piece:
    """Makes any of its `leaps`, turned every way, its `moves`, and those of its `name`.

    A leap's third number is its weight, as for a `Move`.
    """

    def __init__(
        self, *, leaps: Iterable[LeapLike] = (), moves: Iterable[Move] = (), name: str = ""
    ) -> None:
        try:
            leaps, moves = list(leaps), list(moves)
            self._message = pb.Piece(
                leaps=[_leap(*leap) for leap in leaps],
                moves=[move._message for move in moves],
                name=name,
            )
        except InvalidRequest:
            raise
        except (AttributeError, TypeError, ValueError) as error:
            wanted = "a Piece takes leaps such as [(1, 2)] and moves such as [Move((2, 1))]"
            raise InvalidRequest(f"{wanted}: {error}", "piece") from None
        # The server would take it for the knight.
        if not (leaps or moves or name):
            raise InvalidRequest("a Piece needs leaps, moves or a name", "piece")
        self._text = f"Piece(leaps={leaps}, moves={moves}, name={name!r})"

    def __repr__(self) -> str:
        return self._text


PieceLike: TypeAlias = str | Piece | None


def piece_message(piece: PieceLike) -> pb.Piece | None:
    if piece is None:
        return None
    if isinstance(piece, str):
        return pb.Piece(name=piece)
    if not isinstance(piece, Piece):
        message = f'piece must be a name such as "camel", or a Piece, not {piece!r}'
        raise InvalidRequest(message, "piece")
    return piece._message


def _leap(a: int, b: int, weight: int = 1) -> pb.Leap:
    return pb.Leap(a=a, b=b, weight=_checked(weight))


def _checked(weight: int) -> int:
    # On the wire, 0 stands for 1.
    if not (isinstance(weight, Integral) and 1 <= weight <= 255):
        raise InvalidRequest(f"a weight runs from 1 to 255, not {weight!r}", "piece")
    return int(weight)
