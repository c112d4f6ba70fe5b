"""A private server, which ends with the process that started it."""

import contextlib
import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
import weakref
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from ._errors import InvalidRequest, Unavailable

# As variables, so that flags can override them. Its callers are gone, so nothing is left to drain.
_SETTINGS = {"KNIGHT_LOG": "warn", "KNIGHT_DRAIN_TIMEOUT": "0s", "KNIGHT_NO_PAGE": "true"}
# In seconds, to start or to stop.
_PATIENCE = 30


class LocalServer:
    """It stops when its standard input closes, which the system sees to however this process ends."""

    def __init__(self, flags: Iterable[str]) -> None:
        folder = tempfile.gettempdir()
        # A socket's path must be short, and gRPC reads some characters as a URL's.
        folder = folder if re.fullmatch(r"[\w./-]{1,70}", folder, re.ASCII) else "/tmp"
        path = f"{folder}/knight-{secrets.token_hex(8)}.sock"
        self.address = f"unix:{path}"
        # Those are meant for another server, and might open a port or want a token.
        inherited = {
            name: own for name, own in os.environ.items() if not name.startswith("KNIGHT_")
        }
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                [_binary(), "serve", f"--listen={self.address}", "--exit-with-stdin", *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=inherited | _SETTINGS,
                # So that Ctrl-C, or a notebook's interrupt, ends a call and not the server.
                start_new_session=True,
                # So that no other user can connect.
                umask=0o077,
            )
            self.stop = weakref.finalize(self, _stop, self._process, path)
            _SERVERS.add(self)
            deadline = time.monotonic() + _PATIENCE
            while not _answers(path):
                if self._process.poll() is not None or time.monotonic() > deadline:
                    self.stop()
                    log.seek(0)
                    reason = log.read().decode(errors="replace").strip()
                    kind = InvalidRequest if self._process.returncode == 2 else Unavailable
                    raise kind(f"the server did not start: {reason}")
                time.sleep(0.001)

    def check_running(self) -> None:
        """Nothing restarts it, so a call need not wait for that."""
        if self.stop.alive and (status := self._process.poll()) is not None:
            raise Unavailable(f"the private server has ended with status {status}") from None

    def disown(self) -> None:
        """In a forked child, which must neither stop the server nor keep it alive."""
        self.stop.detach()
        if self._process.stdin:
            self._process.stdin.close()


def _answers(path: str) -> bool:
    """The server makes its socket before it has checked every flag."""
    with socket.socket(socket.AF_UNIX) as probe, contextlib.suppress(OSError):
        probe.settimeout(_PATIENCE)
        probe.connect(path)
        probe.sendall(b"GET /readyz HTTP/1.0\r\n\r\n")
        return bool(probe.recv(1))
    return False


def _binary() -> str:
    """The wheel's, even if its folder is not on the path, as in a notebook."""
    try:
        files = metadata.files("knight-solver-bin") or []
    except metadata.PackageNotFoundError:
        files = []
    found = next(
        (str(file.locate()) for file in files if file.name == "knight"), shutil.which("knight")
    )
    if found is None:
        message = (
            "there is no `knight` program on the path; install the wheel of clients/python-bin"
        )
        raise Unavailable(message)
    return found


def _stop(process: subprocess.Popen[bytes], path: str) -> None:
    try:
        process.communicate(timeout=_PATIENCE)
    finally:
        process.kill()
        Path(path).unlink(missing_ok=True)


def _disown_all() -> None:
    for server in _SERVERS:
        server.disown()


_SERVERS: weakref.WeakSet[LocalServer] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
