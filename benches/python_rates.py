"""Prints the answers a second that Python gets from the server at ADDRESS, each way of asking."""

import statistics
import sys
import time
from collections.abc import Callable

from client import BOARD, CORNER, connect
from knight.v1 import solver_pb2 as pb
from knight.v1.solver_pb2_grpc import KnightSolverStub

QUERY = pb.MinMovesRequest(board=BOARD, start=CORNER, target=pb.Square(row=8, col=8))


def unary(solver: KnightSolverStub) -> list[int]:
    return [solver.MinMoves(QUERY).moves for _ in range(2000)]


def stream(solver: KnightSolverStub) -> list[int]:
    queries = (pb.StreamMinMovesRequest(query=QUERY) for _ in range(5000))
    return [reply.answer.moves for reply in solver.StreamMinMoves(queries)]


def batch(solver: KnightSolverStub) -> list[int]:
    request = pb.BatchMinMovesRequest(board=BOARD, starts=[1, 1], targets=[8] * 500_000)
    return list(solver.BatchMinMoves(request).moves)


def rate(way: Callable[[KnightSolverStub], list[int]], solver: KnightSolverStub) -> float:
    began = time.perf_counter()
    answers = way(solver)
    seconds = time.perf_counter() - began
    if set(answers) != {6}:
        sys.exit(f"{way.__name__} gave wrong answers")
    return len(answers) / seconds


def main() -> None:
    with connect(sys.argv[1]) as channel:
        solver = KnightSolverStub(channel)
        for way in (unary, stream, batch):
            median = statistics.median(rate(way, solver) for _ in range(7))
            print(way.__name__, f"{float(f'{median:.2g}'):,.0f}")


if __name__ == "__main__":
    main()
