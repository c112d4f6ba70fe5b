"""The exceptions, and how a status becomes one."""

from typing import Any

import grpc
from google.rpc import status_pb2
from grpc import StatusCode

from ._proto import solver_pb2 as pb


class KnightError(Exception):
    """A call failed. "No path" and "no tour" are answers, and raise nothing.

    For one pair of a batch or a table, `index` is its place in the result.
    """

    code: StatusCode = StatusCode.UNKNOWN
    index: int | tuple[int, int] | None = None


class InvalidRequest(KnightError, ValueError):
    """The request is wrong. `field` names the part at fault, such as "start.row", or is empty."""

    code = StatusCode.INVALID_ARGUMENT

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class LimitExceeded(KnightError):
    """The request is past the limit named `limit`, which allows `most`."""

    code = StatusCode.RESOURCE_EXHAUSTED
    limit: str = ""
    most: int | None = None
    asked: int | None = None


class Unavailable(KnightError, ConnectionError):
    """No server could be reached, or it stayed busy. `retry_after` is in seconds."""

    code = StatusCode.UNAVAILABLE
    retry_after: float = 0.0


class DeadlineExceeded(KnightError, TimeoutError):
    """The call took longer than the client's `timeout`."""

    code = StatusCode.DEADLINE_EXCEEDED


class Unauthenticated(KnightError):
    """The server wants a token, and it was missing or wrong."""

    code = StatusCode.UNAUTHENTICATED


class FailedReply(grpc.RpcError):
    """An error that came in a stream's reply, and ends its call as a status would."""

    def __init__(self, wire: pb.QueryError) -> None:
        self.wire = wire


def cut_short() -> FailedReply:
    code, message = StatusCode.UNAVAILABLE.value[0], "the stream ended before its last answer"
    return FailedReply(pb.QueryError(code=code, message=message))


def silent() -> FailedReply:
    code, message = StatusCode.DEADLINE_EXCEEDED.value[0], "no reply came in time"
    return FailedReply(pb.QueryError(code=code, message=message))


_CLASSES: dict[StatusCode, type[KnightError]] = {
    kind.code: kind for kind in KnightError.__subclasses__()
}
_CODES = {code.value[0]: code for code in StatusCode}


def from_query_error(wire: pb.QueryError) -> KnightError:
    code = _CODES.get(wire.code, StatusCode.UNKNOWN)
    error = _CLASSES.get(code, KnightError)(wire.message or code.name)
    error.code = code
    if isinstance(error, InvalidRequest):
        error.field = wire.field
    elif isinstance(error, Unavailable):
        error.retry_after = wire.retry_after_ms / 1000
    elif isinstance(error, LimitExceeded) and wire.HasField("exceeded_limit"):
        limit = wire.exceeded_limit
        error.limit, error.most = limit.name, limit.most
        error.asked = limit.asked if limit.HasField("asked") else None
    return error


def from_rpc_error(failure: grpc.RpcError) -> KnightError:
    if isinstance(failure, FailedReply):
        return from_query_error(failure.wire)
    trailers: Any = failure.trailing_metadata() or ()
    status = status_pb2.Status.FromString(dict(iter(trailers)).get("grpc-status-details-bin", b""))
    wire = pb.QueryError()
    for detail in status.details:
        detail.Unpack(wire)
    wire.code, wire.message = failure.code().value[0], failure.details() or ""
    return from_query_error(wire)
