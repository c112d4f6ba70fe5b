"""When a failed call is made again, and how."""

import random
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import grpc
from grpc import StatusCode

from ._errors import InvalidRequest, KnightError, Unavailable, from_rpc_error
from ._uploads import Upload, Uploads

# A proxy that loses a replica in mid-call resets the stream, which gRPC reports as any of the last
# three, and grpc.aio can put INTERNAL in place of a status that overtakes a write. No call has side
# effects, so trying again is safe.
_RETRIED = (StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.INTERNAL, StatusCode.UNKNOWN)
# In seconds. gRPC takes a much longer one for a deadline in the past.
_LONGEST_TIMEOUT = 1e8
_USUAL_ATTEMPTS = 10
# Where no connection was ever made, there is probably no server, and that should be known at once.
_ATTEMPTS_TO_CONNECT = 4
# gRPC has no code of its own for that.
_NO_CONNECTION = re.compile(
    "failed to connect to all addresses|errors resolving|DNS resolution failed"
)
_HINT = "If no server runs there, start one with `knight serve`, or use `Client.local()`."
_FIRST_BACKOFF = 0.05
_LONGEST_BACKOFF = 2.0
# After these, a proxy that hashes would probably only choose the same replica again.
_FAILURES_WITH_AFFINITY = 2
# Starts and ends of others' uploads. They may go to other replicas, or to one that keeps no maps.
_MOST_UPLOADS_AWAITED = 16


@dataclass(frozen=True)
class Settings:
    address: str
    token: str | Callable[[], str] | None
    timeout: float | None
    attempts: int | None
    affinity: str | None = None
    # Until a server has answered, the address may be wrong, and is not worth a long wait.
    has_answered: threading.Event = field(default_factory=threading.Event)
    uploads: Uploads = field(default_factory=Uploads)

    def __reduce__(self) -> tuple[Any, ...]:
        return Settings, (self.address, self.token, self.timeout, self.attempts, self.affinity)


class Attempts:
    """The tries of one call. A stream starts afresh whenever it gets on."""

    def __init__(self, settings: Settings, timeout: float | None, note: str = "") -> None:
        self._settings = settings
        self._timeout = None if timeout is None else min(timeout, _LONGEST_TIMEOUT)
        self._note = note
        self._upload: Upload | None = None
        self._has_connected = False
        self._set_deadline()
        self.start_afresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._end_upload()

    def start_afresh(self) -> None:
        self._failures = 0
        self._failing_since = self._waiting_since = 0.0
        self._uploads_awaited: set[float] = set()
        # Whether to send the bytes of a map that is named by hash.
        self.whole_map = False

    def note_answer(self) -> None:
        self._end_upload()
        if not self._settings.has_answered.is_set():
            self._settings.has_answered.set()

    def note_progress(self, *, has_answers: bool) -> None:
        """For a call that can resume, whose timeout runs from its last reply."""
        self._set_deadline()
        if has_answers:
            self.start_afresh()
        elif self._failures < _USUAL_ATTEMPTS:
            # The server is back, though it may be this call that brings it down each time.
            self._failing_since = 0.0

    @property
    def time_left(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()

    def begin(self, affinity: str | None) -> tuple[tuple[str, str], ...]:
        """Returns the metadata of the next try."""
        self._began = time.monotonic()
        token = self._settings.token
        headers = []
        if token is not None:
            text = token() if callable(token) else token
            headers.append(("authorization", _header_text("token", f"Bearer {text.strip()}")))
        if self._settings.affinity is not None:
            affinity = _header_text("affinity", self._settings.affinity)
        if affinity and self._failures < _FAILURES_WITH_AFFINITY:
            headers.append(("knight-affinity", affinity))
        return tuple(headers)

    def pause_after(self, failure: grpc.RpcError, upload: Upload | None) -> float:
        """The seconds to wait before the next try. Raises the error if there is to be none."""
        error = from_rpc_error(failure)
        if self._settings.has_answered.is_set() or not _NO_CONNECTION.search(str(error)):
            self._has_connected = True
        if error.code == StatusCode.NOT_FOUND and upload is not None and not self.whole_map:
            return self._pause_for(upload)
        self._failing_since = self._failing_since or time.monotonic()
        self._failures += 1
        backoff = min(_LONGEST_BACKOFF, _FIRST_BACKOFF * 2.0 ** min(self._failures - 1, 16))
        asked = error.retry_after if isinstance(error, Unavailable) else 0.0
        pause = max(asked, backoff * random.uniform(0.5, 1.0))
        has_time = self.time_left is None or pause < self.time_left
        if error.code in _RETRIED and has_time and self._has_tries(error):
            return pause
        if error.code in _RETRIED:
            hint = "" if self._has_connected else f". {_HINT}"
            where = f"{self._settings.address} at try {self._failures}"
            error.args = (f"gave up on {where}: {error}{hint}",)
        elif error.code == StatusCode.DEADLINE_EXCEEDED and self._deadline is not None:
            error.args = (f"{error} (timeout={self._settings.timeout})",)
        elif self._note and error.code == StatusCode.INVALID_ARGUMENT:
            error.args = (f"{error} ({self._note})",)
        raise error from None

    def _set_deadline(self) -> None:
        self._deadline = None if self._timeout is None else time.monotonic() + self._timeout

    def _pause_for(self, upload: Upload) -> float:
        end = self._settings.uploads.claim(upload, self._began)
        if end is None or len(self._uploads_awaited) >= _MOST_UPLOADS_AWAITED:
            self.whole_map, self._upload = True, upload if end is None else None
            return 0.0
        now = time.monotonic()
        if end not in self._uploads_awaited:
            self._uploads_awaited.add(end)
            self._waiting_since = now
        pause = min(0.005 + (now - self._waiting_since) / 2, _LONGEST_BACKOFF)
        return max(0.0, min(pause, end - now, (self._deadline or end) - now))

    def _end_upload(self) -> None:
        if self._upload:
            self._settings.uploads.end(self._upload)
            self._upload = None

    def _has_tries(self, error: KnightError) -> bool:
        settings = self._settings
        if settings.attempts is not None:
            return self._failures < settings.attempts
        is_there = isinstance(error, Unavailable) and (
            settings.has_answered.is_set() or error.retry_after > 0
        )
        if is_there and settings.timeout is not None:
            # A stream has no deadline, and waits as long as a call would.
            return time.monotonic() - self._failing_since < settings.timeout
        return self._failures < (_USUAL_ATTEMPTS if self._has_connected else _ATTEMPTS_TO_CONNECT)


def _header_text(name: str, text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise InvalidRequest(f"{name} must be one line of printable ASCII", name)
    return text
