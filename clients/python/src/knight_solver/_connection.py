"""What the blocking and asyncio clients share: their arguments, and the channel."""

import copy
import dataclasses
import functools
import inspect
import ipaddress
import itertools
import re
import threading
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from types import EllipsisType
from typing import Any, ClassVar, Self, TypeVar

import grpc

from ._attempts import Attempts, Settings
from ._call import SERVICE, Call
from ._local import LocalServer
from ._proto import solver_pb2 as pb

Method = TypeVar("Method", bound=Callable[..., Any])

_OPTIONS = (
    # So that a silent peer breaks a stream, which has no deadline.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    # So that a server which is back is found within the retries.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
)


class Dial:
    """Opens gRPC's channel. Its pickle has the names of the PEM files, and not a private key."""

    def __init__(self, target: str, pems: list[Path | None] | None, is_async: bool) -> None:
        self._arguments = target, pems, is_async
        library = grpc.aio if is_async else grpc
        # gRPC would send even local calls to the environment's `https_proxy`.
        options: list[tuple[str, int | str]] = [
            *_OPTIONS,
            ("grpc.enable_http_proxy", not _is_loopback(target)),
        ]
        if target.startswith("unix:"):
            # gRPC would send the escaped path, which is no valid host.
            options.append(("grpc.default_authority", "localhost"))
        if pems is None:
            self.open: Callable[[], Any] = functools.partial(
                library.insecure_channel, target, options
            )
        else:
            tls = grpc.ssl_channel_credentials(*(pem.read_bytes() if pem else None for pem in pems))
            self.open = functools.partial(library.secure_channel, target, tls, options)

    def __reduce__(self) -> tuple[Any, ...]:
        return Dial, self._arguments


class Channel:
    """Opens at its first call, since asyncio's belongs to the event loop that makes it."""

    def __init__(self, dial: Dial) -> None:
        self._dial = dial
        self._stubs: dict[tuple[str, bool], Any] = {}
        self._opened: Any = None
        self._is_closed = False
        self._lock = threading.Lock()
        # It stops once no client has this channel, or one closes it.
        self.server: LocalServer | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Channel, (self._dial,)

    def check_open(self) -> None:
        if self._is_closed:
            raise RuntimeError("the client is closed") from None
        if self.server:
            self.server.check_running()

    def stub(self, name: str, *, sends_stream: bool) -> Any:
        """Any method may be sent a single message, which spares gRPC a thread."""
        with self._lock:
            self.check_open()
            if (name, sends_stream) not in self._stubs:
                self._opened = self._opened or self._dial.open()
                method = SERVICE.methods_by_name[name]
                shape = [
                    "stream" if own else "unary" for own in (sends_stream, replies_stream(name))
                ]
                self._stubs[name, sends_stream] = getattr(self._opened, "_".join(shape))(
                    f"/{SERVICE.full_name}/{name}",
                    request_serializer=getattr(pb, method.input_type.name).SerializeToString,
                    response_deserializer=getattr(pb, method.output_type.name).FromString,
                )
            return self._stubs[name, sends_stream]

    def retire(self) -> Any:
        """Refuses further calls. Returns gRPC's channel, if one was opened, to be closed."""
        with self._lock:
            self._is_closed = True
            return self._opened


def replies_stream(name: str) -> bool:
    return bool(SERVICE.methods_by_name[name].server_streaming)


class BaseClient:
    _is_async: ClassVar[bool]

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        timeout: float | None = 60.0,
        attempts: int | None = None,
        token: str | Callable[[], str] | None = None,
        ca_cert: str | PathLike[str] | None = None,
        client_cert: str | PathLike[str] | None = None,
        client_key: str | PathLike[str] | None = None,
    ) -> None:
        """Connects at the first call.

        Args:
            address: `HOST:PORT`, `unix:PATH`, or `https://HOST:PORT` for TLS. A token goes without
                TLS only to this machine, or to `http://HOST:PORT`.
            timeout: The seconds that a call may take, with its retries, or that a batch may go
                without a reply. None for no limit.
            attempts: How often a call is tried while the server is away or busy. By default,
                until `timeout`; or 10 times, if there is none or no server has answered yet; or
                4 times, if nothing takes the connection either.
            token: The bearer token, or a function that gives the present one.
            ca_cert: PEM certificates to trust instead of gRPC's own. It implies TLS.
            client_cert: A PEM certificate for a server that asks for one. It implies TLS.
            client_key: The PEM key of that certificate.
        """
        files = [ca_cert, client_key, client_cert]
        if (client_cert is None) != (client_key is None):
            raise ValueError("client_cert and client_key go together")
        if any(files) and address.startswith("http://"):
            raise ValueError(f"certificates need an https address, not {address}")
        target = address.removeprefix("http://").removeprefix("https://").removesuffix("/")
        is_tls = any(files) or address.startswith("https://")
        if not (is_tls or token is None or _is_loopback(target) or address.startswith("http://")):
            raise ValueError(
                f"the token would go to {address} in the clear; "
                f"write https://{address} for TLS, or http://{address} to allow that"
            )
        pems = [Path(file).absolute() if file else None for file in files] if is_tls else None
        self._channel = Channel(Dial(target, pems, self._is_async))
        self._settings = Settings(address, token, timeout, attempts)

    @classmethod
    def local(cls, *flags: str, timeout: float | None = 60.0) -> Self:
        """Starts a private server, and returns a client of it. It needs Linux or macOS.

        The server ends when the client is closed or dropped, or when this process ends. Until then,
        pickled copies of the client use it too. The program is that of the `knight-solver-bin`
        wheel, or else the `knight` on the path.

        Args:
            flags: For `knight serve`, such as `"--cache-size=2GiB"`.
            timeout: As for any client.
        """
        server = LocalServer(flags)
        client = cls(server.address, timeout=timeout)
        client._channel.server = server
        return client

    def with_options(
        self, *, timeout: float | EllipsisType | None = ..., affinity: str | None = None
    ) -> Self:
        """A client on the same connection, with another `timeout` or a fixed `knight-affinity`.

        An empty `affinity` sends no header, which spreads the calls over all replicas.
        """
        client = copy.copy(self)
        client._settings = dataclasses.replace(
            self._settings,
            timeout=self._settings.timeout if timeout is ... else timeout,
            affinity=self._settings.affinity if affinity is None else affinity,
        )
        return client

    def _start(self, call: Call, attempts: Attempts) -> Any:
        """Makes one attempt, and returns what gRPC does."""
        first = call.begin(attempts.whole_map)
        return self._channel.stub(call.method, sends_stream=bool(call.more))(
            itertools.chain([first], call.more()) if call.more else first,
            timeout=None if call.can_resume else attempts.time_left,
            metadata=attempts.begin(call.affinity),
        )


def _is_loopback(target: str) -> bool:
    """For `HOST:PORT`, and gRPC's own forms of an address."""
    host = re.sub(r"^(dns:(///)?|ipv[46]:)(?!\d+$)|\.?(:\d+)?$", "", target.lower()).strip("[]")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost" or host.startswith(
            ("unix:", "unix-abstract:")
        )
    address = getattr(address, "ipv4_mapped", None) or address
    # A connection to 0.0.0.0 stays on this machine too.
    return address.is_loopback or address.is_unspecified


def described_as(plan: Callable[..., Any]) -> Callable[[Method], Method]:
    """Gives a client's method the name, text and arguments that `help` should show."""

    def describe(method: Method) -> Method:
        method.__name__ = method.__qualname__ = plan.__name__
        method.__doc__ = plan.__doc__
        own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
        parameters = [own, *inspect.signature(plan).parameters.values()]
        method.__dict__["__signature__"] = inspect.Signature(parameters)
        return method

    return describe
