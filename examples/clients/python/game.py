"""A game's ticks. After ./build, run it with .venv/bin/python game.py [ADDRESS]."""

import sys
from hashlib import sha256

import grpc
import numpy as np

from knight.v1 import solver_pb2 as pb
from knight.v1.solver_pb2_grpc import KnightSolverStub

Point = tuple[int, int]

walls = np.zeros((12, 12), dtype=bool)
walls[5:7, :] = True
terrain = np.ones((12, 12), dtype=np.uint8)
terrain[:, 4:8] = 5
MASK = np.packbits(walls, bitorder="little").tobytes()
COSTS = terrain.tobytes()
LEVEL = pb.Board(
    rows=12, cols=12, blocked_mask_sha256=sha256(MASK).digest(), costs_sha256=sha256(COSTS).digest()
)
AFFINITY = (("knight-affinity", LEVEL.blocked_mask_sha256.hex()),)


def next_moves(
    solver: KnightSolverStub, units: list[Point], goals: list[Point], doors: list[Point]
) -> list[pb.Route]:
    request = pb.FindRoutesRequest(
        board=LEVEL,
        starts=[at for unit in units for at in unit],
        targets=[at for goal in goals for at in goal],
        nearest=True,
        steps=1,
    )
    request.board.blocked.extend(pb.Square(row=row, col=col) for row, col in units)
    request.board.freed.extend(pb.Square(row=row, col=col) for row, col in doors)
    try:
        return list(solver.FindRoutes(request, timeout=1, metadata=AFFINITY).routes)
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.NOT_FOUND:
            raise
    request.board.blocked_mask = MASK
    request.board.costs = COSTS
    return list(solver.FindRoutes(request, timeout=5, metadata=AFFINITY).routes)


def main() -> None:
    units = [(1, 1), (2, 12)]
    goals = [(12, 2), (11, 11)]
    with grpc.insecure_channel(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051") as channel:
        solver = KnightSolverStub(channel)
        for tick in range(3):
            doors = [(6, 2), (7, 11)] if tick > 0 else []
            routes = next_moves(solver, units, goals, doors)
            for unit, route in enumerate(routes):
                # Routes are found apart, so two may want one square.
                if route.squares and (step := (route.squares[0], route.squares[1])) not in units:
                    units[unit] = step
            print(f"tick {tick}: costs {[route.cost for route in routes]}, units now at {units}")


if __name__ == "__main__":
    main()
