"""The soak's caller in Python: `batch ADDRESS MAP PAIRS` or `level ADDRESS MAP COSTS ROW COL`."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from knight_solver import Board, Client


def letters(path: str) -> NDArray[np.uint8]:
    with open(path, "rb") as file:
        return np.fromfile(path, np.uint8).reshape(-1, len(file.readline()))[:, :-1]


def batch(solver: Client, walls: NDArray[np.bool_], pairs: str) -> None:
    """Prints each pair's moves."""
    with open(pairs) as lines:
        ends = np.loadtxt((line.replace(",", " ") for line in lines), np.int64)
    print(*solver.min_moves_batch(walls, ends[:, :2], ends[:, 2:]), sep="\n")


def level(solver: Client, walls: NDArray[np.bool_], costs: str, row: str, col: str) -> None:
    """Prints the cost from a square to (3, 3): by a hundred calls at once, and from a field."""
    board = Board.from_map(walls, costs=letters(costs) - ord("0"))
    start = int(row), int(col)
    with ThreadPoolExecutor(100) as pool:
        print(
            *set(pool.map(lambda _: solver.find_routes(board, start, (3, 3))[0].cost, range(100)))
        )
    print(solver.cost_field(board, targets=(3, 3)).costs[start[0] - 1, start[1] - 1])


def main(job: str, address: str, walls: str, *more: str) -> None:
    # A batch is to outlast this many times over.
    with Client(address, timeout=3 if job == "batch" else 120) as solver:
        (batch if job == "batch" else level)(solver, letters(walls) == ord("#"), *more)


if __name__ == "__main__":
    main(*sys.argv[1:])
