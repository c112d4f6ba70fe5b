"""Times SciPy on the 1000 x 1000 mask from standard input, once for each line that follows it."""

import sys
import time

import numpy as np
from scipy.sparse import coo_array, csgraph

SIDE = 1000
START = 2 * SIDE + 2


def main() -> None:
    mask = np.frombuffer(sys.stdin.buffer.read(SIDE * SIDE // 8), dtype=np.uint8)
    is_free = np.unpackbits(mask, bitorder="little") == 0
    squares = np.flatnonzero(is_free).astype(np.int32)
    rows, cols = np.divmod(squares, SIDE)
    edges = []
    for down, across in [
        (a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b)
    ]:
        row, col = rows + down, cols + across
        origins = squares[(row >= 0) & (row < SIDE) & (col >= 0) & (col < SIDE)]
        landings = origins + down * SIDE + across
        edges.append(np.stack([origins, landings])[:, is_free[landings]])
    tails, heads = np.concatenate(edges, axis=1)
    graph = coo_array((np.ones(len(tails)), (tails, heads)), shape=(SIDE**2, SIDE**2)).tocsr()
    for _ in sys.stdin.buffer:
        began = time.perf_counter()
        order = csgraph.breadth_first_order(graph, START, return_predecessors=False)
        seconds = time.perf_counter() - began
        print(seconds, len(order), flush=True)


if __name__ == "__main__":
    main()
