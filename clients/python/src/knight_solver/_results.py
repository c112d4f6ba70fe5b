"""What calls return. Lists of squares are arrays with one row a square."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from ._squares import Integers

DistanceMethod: TypeAlias = Literal["bfs", "bidirectional", "formula", "iterative_deepening"]
TourMethod: TypeAlias = Literal[
    "warnsdorff",
    "plain_warnsdorff",
    "squares_and_diamonds",
    "vandermonde",
    "divide_and_conquer",
    "exact_search",
]


@dataclass(frozen=True, eq=False)
class Path:
    """`squares` has both ends. With no path it is empty, and `moves` is -1."""

    moves: int
    squares: Integers
    number_of_paths: int | None


@dataclass(frozen=True, eq=False)
class Route:
    """`squares` leaves out the start. With no route, `cost` and `moves` are -1.

    With `nearest`, `target` is the index of the target that it ends on.
    """

    cost: int
    moves: int
    target: int | None
    squares: Integers


@dataclass(frozen=True, eq=False)
class Reach:
    """Squares, cheapest first, and the cost of each.

    With `each_start`, that holds for each start in turn, and `start_indexes` says whose they are.
    """

    squares: Integers
    costs: Integers
    start_indexes: Integers | None = None


@dataclass(frozen=True, eq=False)
class CostField:
    """`costs` has the board's shape, with -1 where there is no route.

    So has `next_moves`, if it was asked for: the row of `offsets` to move by, or -1 for no move.
    """

    costs: Integers
    next_moves: Integers | None
    offsets: Integers | None


@dataclass(frozen=True)
class Diameter:
    """One of the farthest pairs. `connected` says whether all free squares reach each other."""

    moves: int
    start: tuple[int, ...]
    target: tuple[int, ...]
    connected: bool


@dataclass(frozen=True, eq=False)
class Tour:
    """Without a tour there is a `reason`: "impossible" is proved, and "undecided" is not."""

    verdict: Literal["found", "impossible", "undecided"]
    reason: str
    method: str | None
    length: int
    squares: Integers

    def __bool__(self) -> bool:
        return self.verdict == "found"


@dataclass(frozen=True)
class TourCheck:
    """`reason` is the first fault, and `position` its place, counting the squares from 1."""

    valid: bool
    closed: bool
    reason: str
    position: int | None

    def __bool__(self) -> bool:
        return self.valid


@dataclass(frozen=True)
class ReturnTime:
    """Where the piece has no move, `mean_moves` is infinite and `exact` is None."""

    mean_moves: float
    exact: Fraction | None
    edges: int
    degree: int


@dataclass(frozen=True)
class Simulation:
    mean_moves: float
    standard_error: float
    walks: int


@dataclass(frozen=True)
class WalkCount:
    """`probability` is the chance of one of the walks, if each move is picked legal or not."""

    walks: int
    probability: float


@dataclass(frozen=True)
class CacheStats:
    hits: int
    misses: int
    searches: int
    evictions: int
    entries: int
    bytes: int
    capacity_bytes: int
    answer_hits: int
    answer_misses: int
