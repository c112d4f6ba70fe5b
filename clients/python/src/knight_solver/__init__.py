"""The Python client of Knight Solver.

Squares count from 1, row first, so square `(r, c)` is `array[r - 1, c - 1]` of a map or a field.
On a plane, a chess name such as "e4" will do too.
"""

from ._asyncio import AsyncClient
from ._blocking import Client
from ._board import Board, BoardLike
from ._errors import (
    DeadlineExceeded,
    InvalidRequest,
    KnightError,
    LimitExceeded,
    Unauthenticated,
    Unavailable,
)
from ._piece import Move, Piece
from ._results import (
    CacheStats,
    CostField,
    Diameter,
    Path,
    Reach,
    ReturnTime,
    Route,
    Simulation,
    Tour,
    TourCheck,
    WalkCount,
)
from ._squares import square_name
from ._stream import Answer, Query

__version__ = "0.1.0"

__all__ = [
    "Answer",
    "AsyncClient",
    "Board",
    "BoardLike",
    "CacheStats",
    "Client",
    "CostField",
    "DeadlineExceeded",
    "Diameter",
    "InvalidRequest",
    "KnightError",
    "LimitExceeded",
    "Move",
    "Path",
    "Piece",
    "Query",
    "Reach",
    "ReturnTime",
    "Route",
    "Simulation",
    "Tour",
    "TourCheck",
    "Unauthenticated",
    "Unavailable",
    "WalkCount",
    "square_name",
]
