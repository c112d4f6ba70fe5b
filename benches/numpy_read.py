"""Reads a map or costs as NumPy does it fastest, and prints the seconds that it took."""

import sys
import time

import numpy as np


def main(flag: str, path: str, side: int) -> None:
    started = time.perf_counter()
    if flag == "--map":
        lines = np.fromfile(path, dtype=np.uint8).reshape(side, side + 1)
        squares = 8 * np.packbits(lines[:, :side] == ord("#"), bitorder="little").size
    else:
        squares = np.loadtxt(path, dtype=np.uint8, delimiter=",").size
    seconds = time.perf_counter() - started
    assert squares == side * side
    print(seconds)


main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
