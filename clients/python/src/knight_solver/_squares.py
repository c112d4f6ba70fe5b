"""Squares, between users' sequences and arrays and the wire."""

import operator
import re
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from google.protobuf.message import Message
from numpy.typing import ArrayLike, NDArray

from ._errors import InvalidRequest
from ._proto import solver_pb2 as pb

SquareLike: TypeAlias = str | Sequence[SupportsIndex] | NDArray[np.integer[Any]]
Integers: TypeAlias = NDArray[np.int64]

_LEAST, _MOST = -(2**63), 2**63 - 1


def square_name(square: SquareLike) -> str:
    """The chess name of a square of a plane: "b3" for (3, 2). After file z comes aa."""
    row, col, *layers = point("square", square)
    if layers or row < 1 or col < 1:
        raise InvalidRequest(f"{(row, col, *layers)} has no chess name", "square")
    letters = ""
    while col:
        col, letter = divmod(col - 1, 26)
        letters = chr(ord("a") + letter) + letters
    return f"{letters}{row}"


def _named(text: str) -> tuple[int, ...]:
    """The row and column of a chess name, or nothing."""
    name = re.fullmatch(r"([a-z]{1,14}) *([0-9]{1,19})", text.strip().lower())
    if not name:
        return ()
    col = 0
    for letter in name[1]:
        col = col * 26 + ord(letter) - ord("a") + 1
    return int(name[2]), col


def point(name: str, given: SquareLike) -> tuple[int, ...]:
    try:
        numbers = _named(given) if isinstance(given, str) else tuple(map(operator.index, given))
    except (TypeError, ValueError):
        numbers = ()
    for number in numbers:
        if not _LEAST <= number <= _MOST:
            numbers = ()
    if len(numbers) < 2:
        message = (
            f'{name} must be two or more 64-bit integers, such as (1, 2), or a name such as "e4"'
        )
        raise InvalidRequest(f"{message}, not {given!r}", name)
    return numbers


def square(name: str, given: SquareLike) -> pb.Square:
    row, col, *layers = point(name, given)
    return pb.Square(row=row, col=col, layers=layers)


def optional_square(name: str, given: SquareLike | None) -> pb.Square | None:
    return None if given is None else square(name, given)


def squares(name: str, given: ArrayLike, dimensions: int) -> Integers:
    """One row a square. The wire packs them flat, so only here can a wrong shape be seen."""
    wanted = f"{name} must be a square or an array of shape (n, {dimensions})"
    rows = given if isinstance(given, list | tuple) else [given]
    if any(isinstance(row, np.ma.MaskedArray) and np.ma.is_masked(row) for row in rows):
        raise InvalidRequest(f"{name} has masked entries; leave those squares out", name)
    # With as many hits as dimensions, its shape would pass for that of the squares themselves.
    if _is_like_nonzero(given, dimensions):
        message = (
            f"{name} is a tuple of arrays, as from np.nonzero; "
            "write np.argwhere(mask) + 1, or a list if each array is one square"
        )
        raise InvalidRequest(message, name)
    try:
        array = np.asarray(given)
    except ValueError:
        raise InvalidRequest(
            f"{wanted}, and its rows differ in length, or mix names with numbers", name
        ) from None
    is_text = array.dtype.kind in "UT" or (
        array.dtype == object and array.size > 0 and isinstance(array.flat[0], str)
    )
    if is_text and array.ndim < 2:
        array = np.array([point(name, text) for text in array.ravel().tolist()], np.int64)
    if array.ndim == 0:
        raise InvalidRequest(f"{wanted}, not a {type(given).__name__}", name)
    if array.shape in ((0,), (0, dimensions)):
        return np.empty((0, dimensions), np.int64)
    # pandas gives a table of nullable integers as objects.
    if array.dtype == object:
        try:
            array = np.fromiter(map(operator.index, array.flat), np.int64).reshape(array.shape)
        except (TypeError, OverflowError) as error:
            message = f"{name} must hold signed 64-bit integers, with none missing: {error}"
            raise InvalidRequest(message, name) from None
    if array.dtype.kind not in "iu" or (array.dtype == np.uint64 and array.max(initial=0) > _MOST):
        raise InvalidRequest(f"{name} must hold signed 64-bit integers, not {array.dtype}", name)
    if array.ndim not in (1, 2) or array.shape[-1] != dimensions:
        raise InvalidRequest(f"{wanted}, not {array.shape}", name)
    return array.astype(np.int64, copy=False).reshape(-1, dimensions)


def _is_like_nonzero(given: object, dimensions: int) -> bool:
    return (
        isinstance(given, tuple)
        and len(given) == dimensions
        and all(isinstance(axis, np.ndarray) and axis.ndim == 1 for axis in given)
    )


def listed(name: str, given: ArrayLike, dimensions: int) -> list[pb.Square]:
    return [square(name, row) for row in squares(name, given, dimensions).tolist()]


def varint_bytes(array: Integers) -> int:
    """The most that one of these takes on the wire, with a sign bit and seven bits to the byte."""
    return max(int(array.max(initial=0)), -int(array.min(initial=0))).bit_length() // 7 + 1


def pack(message: Message, **fields: Integers) -> None:
    """Adds arrays to fields of packed squares."""
    for name, array in fields.items():
        numbers = array.ravel()
        if len(numbers) < 256:
            getattr(message, name).extend(numbers.tolist())
            continue
        # Protobuf reads bytes several times faster than a list, and takes varints that are padded.
        zigzag = ((numbers << 1) ^ (numbers >> 63)).view(np.uint64)
        tag = message.DESCRIPTOR.fields_by_name[name].number << 3 | 2
        data = _varints(zigzag, varint_bytes(numbers))
        message.MergeFromString(bytes([tag]) + _varints(np.array([len(data)], np.uint64), 5) + data)


def _varints(numbers: NDArray[np.uint64], width: int) -> bytes:
    digits = np.empty((len(numbers), width), np.uint8)
    for place in range(width):
        digits[:, place] = numbers >> np.uint64(7 * place)
    digits[:, :-1] |= 0x80
    return digits.tobytes()


def unpacked(array: pb.IntArray) -> NDArray[np.signedinteger[Any]]:
    return np.frombuffer(array.data, f"<i{array.width or 1}")


def joined(parts: Iterable[Sequence[int]]) -> Integers:
    return np.concatenate([np.empty(0, np.int64), *(np.array(part, np.int64) for part in parts)])


def coordinates(wire: pb.Square) -> tuple[int, ...]:
    return (wire.row, wire.col, *wire.layers)


def path_array(path: Iterable[pb.Square], dimensions: int) -> Integers:
    return np.array([coordinates(wire) for wire in path], np.int64).reshape(-1, dimensions)
