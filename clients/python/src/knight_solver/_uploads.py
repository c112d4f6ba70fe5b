"""Which of the calls that miss a map sends it, while the others wait and ask again by hash."""

import threading
import time
from typing import NamedTuple

# In bytes a second. An upload that is slower than this no longer holds up the others.
_SLOWEST = 1e6
_MOST_REMEMBERED = 1024


class Upload(NamedTuple):
    name: bytes
    size: int


class Uploads:
    def __init__(self) -> None:
        # When each map's last upload ended or, while it runs, when it should have.
        self._ends: dict[bytes, float] = {}
        self._lock = threading.Lock()

    def claim(self, upload: Upload, asked_at: float) -> float | None:
        """None if the caller is to send it. Otherwise the end of one that ran since it asked."""
        with self._lock:
            end = self._ends.pop(upload.name, 0.0)
            is_free = end <= asked_at
            self._ends[upload.name] = (
                time.monotonic() + 1 + upload.size / _SLOWEST if is_free else end
            )
            if len(self._ends) > _MOST_REMEMBERED:
                del self._ends[next(iter(self._ends))]
            return None if is_free else end

    def end(self, upload: Upload) -> None:
        with self._lock:
            self._ends[upload.name] = time.monotonic()
