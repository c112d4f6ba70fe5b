"""Times the Python client and its peers on one map, for the benchmark.

The arguments are a server's address and the map's sides. Standard input has a byte for each square,
its cost or 0 for a wall, and then lines of `JOB ROW COL`. For each of those it prints the processor
time, the time by the clock, and a sum by which to compare the answers.
"""

import functools
import sys
import time
from collections.abc import Callable
from typing import Any

import grpc
import numpy as np
import pyamg
import tcod.path
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph, diags_array
from skimage import graph

from knight_solver import Board, Client, Query
from knight_solver._proto import solver_pb2 as pb

Square = tuple[int, int]
Array = NDArray[Any]

MOVES = [(a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b)]
# The loosest power of ten at which PyAMG's times on the empty 1000² are within 10^-9, as ours are.
# Real maps need a tighter one, so on those this favours PyAMG.
TOLERANCE = 1e-5
CHESS, CORNER = Board(8, 8), (8, 8)
CORNERS = np.full((250_000, 2), 8)


class Level:
    """Each peer's form of a map is made once, outside its time. Squares count from 0."""

    def __init__(self, costs: Array) -> None:
        self.costs = costs

    def by_tcod(self, start: Square) -> Array:
        field = tcod.path.maxarray(self.costs.shape, np.int32)
        field[start] = 0
        edges = np.zeros((5, 5), int)
        edges[tuple(np.transpose(MOVES) + 2)] = 1
        return tcod.path.dijkstra2d(field, self.costs, edge_map=edges, out=field)

    def by_mcp(self, start: Square) -> Array:
        field: Array = self._mcp.find_costs([start])[0]
        # It counts the start's own cost too.
        return field - float(self.costs[start])

    def by_scipy(self, start: Square) -> Array:
        return csgraph.dijkstra(self._graph, indices=[self._index(start)])

    def breadth_first_order(self, start: Square) -> Array:
        """Only the squares that it reaches, as their number."""
        order = csgraph.breadth_first_order(
            self._graph, self._index(start), return_predecessors=False
        )
        return np.array([len(order)])

    def hitting_times(self, target: Square) -> Array:
        """Only the longest. Root-node aggregation is the quickest of PyAMG's methods here."""
        laplacian, degrees = self._walk(target)
        solver = pyamg.rootnode_solver(laplacian, symmetry="symmetric")
        times = solver.solve(degrees, tol=TOLERANCE, accel="cg", maxiter=1000)
        return np.array([times.max()])

    @functools.cache  # noqa: B019
    def _walk(self, target: Square) -> tuple[Any, Array]:
        reached = csgraph.breadth_first_order(
            self._graph, self._index(target), return_predecessors=False
        )
        unknown = np.sort(reached[1:])
        degrees = self._graph.sum(axis=1)[unknown]
        return (diags_array(degrees) - self._graph[unknown][:, unknown]).tocsr(), degrees

    def _index(self, square: Square) -> int:
        return int(np.ravel_multi_index(square, self.costs.shape))

    @functools.cached_property
    def _mcp(self) -> Any:
        return graph.MCP(np.where(self.costs > 0, self.costs, np.inf), offsets=MOVES)

    @functools.cached_property
    def _graph(self) -> Any:
        origins = np.argwhere(self.costs)
        padded, edges = np.pad(self.costs, 2), []
        for move in MOVES:
            ends = np.stack([origins, origins + move])[:, padded[tuple((origins + move + 2).T)] > 0]
            edges.append(ends @ (self.costs.shape[1], 1))
        tails, heads = np.concatenate(edges, axis=1).astype(np.int32)
        prices = self.costs.ravel()[heads].astype(float)
        return coo_array((prices, (tails, heads)), shape=(self.costs.size,) * 2).tocsr()


def plain_tour(channel: Any) -> Array:
    """As a generated client reads it without `raw`."""
    request = pb.FindTourRequest(board=pb.Board(rows=1000, cols=1000)).SerializeToString()
    replies = channel.unary_stream("/knight.v1.KnightSolver/FindTour")(request)
    parts = map(pb.FindTourResponse.FromString, replies)
    return np.concatenate([np.array(part.squares, np.int64) for part in parts])


def jobs(address: str, costs: Array) -> dict[str, Callable[[Square], Any]]:
    solver, channel = Client(address), grpc.insecure_channel(address)
    board = Board.from_map(costs == 0, costs=costs)
    flat, priced = Level((costs > 0).astype(np.uint8)), Level(costs)
    return {
        "field": lambda start: solver.distance_field(board, np.add(start, 1)),
        "field_tcod": flat.by_tcod,
        "field_mcp": flat.by_mcp,
        "field_scipy": flat.by_scipy,
        "breadth_first_order": flat.breadth_first_order,
        "costs": lambda start: solver.cost_field(board, starts=np.add(start, 1)).costs,
        "costs_tcod": priced.by_tcod,
        "costs_mcp": priced.by_mcp,
        "costs_scipy": priced.by_scipy,
        "times_pyamg": flat.hitting_times,
        "tour": lambda _: solver.find_tour((1000, 1000)).squares,
        "plain_tour": lambda _: plain_tour(channel),
        "unary": lambda _: [solver.min_moves(CHESS, (1, 1), CORNER) for _ in range(1000)],
        "stream": lambda _: [
            answer.moves
            for answer in solver.stream_min_moves(
                Query(CHESS, (1, 1), CORNER) for _ in range(25_000)
            )
        ],
        "batch": lambda _: solver.min_moves_batch(CHESS, (1, 1), CORNERS),
    }


def main(address: str, rows: int, cols: int) -> None:
    costs = np.frombuffer(sys.stdin.buffer.read(rows * cols), np.uint8).reshape(rows, cols).copy()
    by_name = jobs(address, costs)
    for line in sys.stdin.buffer:
        name, row, col = line.decode().split()
        began = time.process_time(), time.perf_counter()
        answer = by_name[name]((int(row), int(col)))
        times = time.process_time() - began[0], time.perf_counter() - began[1]
        # Each has its own mark for a square that is out of reach.
        numbers = np.asarray(answer)
        total = numbers[(numbers >= 0) & (numbers < 2**31 - 1)].astype(np.int64).sum()
        print(*times, total, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
