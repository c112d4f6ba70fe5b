"""A tour of the `knight-solver` package. Run it with ./run [ADDRESS]."""

import sys

import numpy as np

from knight_solver import Board, Client, InvalidRequest

address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
# With so many attempts, it waits for a server that is still starting.
with Client(address, timeout=10, attempts=12) as solver:
    board = Board(8, 8)
    print("moves:", solver.min_moves(board, "a1", "e4"))

    # The last target is off the board, and fails alone.
    targets = [(2, 3), (8, 8), (9, 1)]
    moves = solver.min_moves_batch(
        board, (1, 1), targets, on_error=lambda bad: print("bad pair:", bad.index)
    )
    print("batch:", *moves)

    blocked = np.zeros((100, 100), bool)
    blocked[2, 1] = True
    field = solver.distance_field(Board.from_map(blocked), (1, 1))
    print(f"field: {field.size} squares, farthest {field.max()}")

    tour = solver.find_tour(board, start=(1, 1), closed=True).squares
    print(f"tour: {len(tour)} squares from {tour[0, 0]},{tour[0, 1]}")

    try:
        solver.min_moves(board, (0, 1), (1, 1))
    except InvalidRequest as error:
        print("bad request:", error.field)
