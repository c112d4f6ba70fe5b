"""A tour of the Knight Solver API. Run it with ./run [ADDRESS]."""

import sys
from pathlib import Path

import grpc
import numpy as np
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from knight.v1 import solver_pb2 as pb
from knight.v1.solver_pb2_grpc import KnightSolverStub

SERVICE_CONFIG = Path(__file__).resolve().parent.parent / "service_config.json"
DEADLINE_SECONDS = 5
BOARD = pb.Board(rows=8, cols=8)
CORNER = pb.Square(row=1, col=1)


def connect(address: str) -> grpc.Channel:
    """Opens a channel that retries UNAVAILABLE."""
    return grpc.insecure_channel(address, [("grpc.service_config", SERVICE_CONFIG.read_text())])


def affinity(board: pb.Board, start: pb.Square) -> tuple[tuple[str, str]]:
    """The header by which a proxy keeps a board and start on the replica that has them cached."""
    return (("knight-affinity", f"{board.rows}x{board.cols}:{start.row}:{start.col}"),)


def one_query(solver: KnightSolverStub) -> None:
    request = pb.MinMovesRequest(board=BOARD, start=CORNER, target=pb.Square(row=4, col=5))
    reply = solver.MinMoves(request, timeout=DEADLINE_SECONDS, metadata=affinity(BOARD, CORNER))
    print(f"moves: {reply.moves}")


def many_queries(solver: KnightSolverStub) -> None:
    # Only the first query needs the board. The last is off it, and fails alone.
    queries = (
        pb.StreamMinMovesRequest(
            id=number,
            query=pb.MinMovesRequest(
                board=BOARD if number == 0 else None,
                start=CORNER,
                target=pb.Square(row=number // 8 + 1, col=number % 8 + 1),
            ),
        )
        for number in range(65)
    )
    moves = []
    headers = affinity(BOARD, CORNER)
    for reply in solver.StreamMinMoves(queries, timeout=DEADLINE_SECONDS, metadata=headers):
        if reply.HasField("error"):
            print(f"stream: query {reply.id} failed: {reply.error.message}")
        else:
            moves.append(reply.answer.moves)
    print(f"stream: {len(moves)} answers, farthest {max(moves)}")


def batch(solver: KnightSolverStub) -> None:
    request = pb.BatchMinMovesRequest(board=BOARD, starts=[1, 1], targets=[1, 1, 2, 3, 8, 8])
    headers = affinity(BOARD, CORNER)
    print(
        "batch:", *solver.BatchMinMoves(request, timeout=DEADLINE_SECONDS, metadata=headers).moves
    )


def tour(solver: KnightSolverStub) -> None:
    request = pb.FindTourRequest(board=BOARD, start=CORNER, closed=True)
    parts = list(solver.FindTour(request, timeout=DEADLINE_SECONDS))
    if parts[0].verdict != pb.TOUR_VERDICT_FOUND:
        sys.exit(f"no tour: {parts[0].reason}")
    packed = [number for part in parts for number in part.squares]
    print(f"tour: {len(packed) // 2} squares from {packed[0]},{packed[1]}")


def bad_request(solver: KnightSolverStub) -> None:
    request = pb.MinMovesRequest(board=BOARD, start=pb.Square(row=0, col=1), target=CORNER)
    try:
        solver.MinMoves(request, timeout=DEADLINE_SECONDS)
    except grpc.RpcError as error:
        status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
        details = error_details_pb2.BadRequest()
        if status is None or not any(detail.Unpack(details) for detail in status.details):
            raise
        print(f"bad request: {details.field_violations[0].field}")


def field(solver: KnightSolverStub) -> None:
    request = pb.DistanceFieldRequest(board=BOARD, start=CORNER)
    headers = affinity(BOARD, CORNER)
    parts = solver.DistanceField(request, timeout=DEADLINE_SECONDS, metadata=headers)
    moves = np.concatenate([np.array(part.moves, dtype=np.int32) for part in parts])
    grid = moves.reshape(BOARD.rows, BOARD.cols)
    print(f"field: shape {grid.shape}, first row {grid[0]}")


def main() -> None:
    with connect(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051") as channel:
        solver = KnightSolverStub(channel)
        for example in (one_query, many_queries, batch, tour, bad_request, field):
            example(solver)


if __name__ == "__main__":
    main()
