"""Starts and stops the real programs, and mocks, on free loopback ports."""

import asyncio
import inspect
import os
import re
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import grpc
import pytest
import trustme

from knight_solver import AsyncClient, Client
from knight_solver._proto import solver_pb2 as pb

ROOT = Path(__file__).resolve().parents[2]
DEPLOY = ROOT / "examples/deploy"
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
KNIGHT = Path(os.environ.get("KNIGHT_BINARY", TARGET / "debug/knight"))


def until(holds, seconds=30):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


@pytest.fixture
def spawn():
    processes = []

    def start(*command, **options):
        processes.append(subprocess.Popen(command, text=True, **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def serve(spawn):
    """Starts a server, and returns its process and its address."""

    def start(*flags, address="127.0.0.1:0", **options):
        command = [KNIGHT, "serve", f"--listen={address}", *flags]
        process = spawn(*command, stderr=subprocess.PIPE, **options)
        line = process.stderr.readline()
        assert "listening" in line, line
        return process, re.search(r"127\.0\.0\.1:\d+|unix:\S+", line).group()

    return start


@pytest.fixture
def pems(tmp_path):
    """An authority's file, and one with a key and certificate from it."""
    authority, files = trustme.CA(), (tmp_path / "ca.pem", tmp_path / "own.pem")
    authority.cert_pem.write_to_path(files[0])
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(files[1])
    return files


class Awaited:
    """An AsyncClient that is used as a Client is, so that each test covers both."""

    def __init__(self, client, loop):
        self.client, self.loop = client, loop

    def __getattr__(self, name):
        def call(*args, **kwargs):
            result = getattr(self.client, name)(*args, **kwargs)
            if isinstance(result, AsyncClient):
                return Awaited(result, self.loop)
            if inspect.isasyncgen(result):
                return self.iterate(result)
            return self.loop.run_until_complete(result)

        return call

    def iterate(self, items):
        try:
            while True:
                yield self.loop.run_until_complete(anext(items))
        except StopAsyncIteration:
            return
        finally:
            if not self.loop.is_closed():
                self.loop.run_until_complete(items.aclose())


@pytest.fixture(params=["blocking", "asyncio"])
def connect(request):
    """Makes clients of one kind, and closes them."""
    with ExitStack() as cleanup:

        def make(address, **options):
            if request.param == "blocking":
                client = Client(address, **options)
            else:
                loop = cleanup.enter_context(asyncio.Runner()).get_loop()
                client = Awaited(AsyncClient(address, **options), loop)
            cleanup.callback(client.close)
            return client

        yield make


@pytest.fixture
def solver(serve, connect):
    return connect(serve()[1])


@pytest.fixture
def restartable(serve):
    """A server's address, and a function that kills it and starts another there."""
    process, address = serve()

    def restart():
        nonlocal process
        process.kill()
        process.wait()
        process, _ = serve(address=address)

    return address, restart


@pytest.fixture
def mock():
    """Serves the given handlers, and returns the address."""
    server = grpc.server(ThreadPoolExecutor(4), [])

    def start(**handlers):
        service = grpc.method_handlers_generic_handler("knight.v1.KnightSolver", handlers)
        server.add_generic_rpc_handlers([service])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        return f"127.0.0.1:{port}"

    yield start
    server.stop(0).wait()


def unary(answer, request_type):
    return grpc.unary_unary_rpc_method_handler(
        answer, request_type.FromString, lambda reply: reply.SerializeToString()
    )


def batches(answer):
    return grpc.stream_stream_rpc_method_handler(
        answer, pb.StreamBatchMinMovesRequest.FromString, lambda reply: reply.SerializeToString()
    )


def part(moves=(), *, last=False, **error):
    array = {"width": 1, "data": bytes(moves)}
    return pb.StreamBatchMinMovesResponse(
        moves=array, error=error or None, last=last or bool(error)
    )


def start_haproxy(spawn, address, replicas, _):
    addresses = {f"KNIGHT_REPLICA_{n}": replica for n, replica in enumerate(replicas, 1)}
    environment = {**os.environ, **addresses, "KNIGHT_PROXY": address}
    spawn("haproxy", "-q", "-db", "-f", DEPLOY / "haproxy.cfg", env=environment)


def start_envoy(spawn, address, replicas, folder):
    config = (DEPLOY / "envoy.yaml").read_text()
    for port, own in enumerate([address, *replicas], 50050):
        config = config.replace(f"port_value: {port} ", f'port_value: "{own.split(":")[1]}" ')
    (folder / "envoy.yaml").write_text(config)
    flags = "--disable-hot-restart", "--concurrency", "1", "--log-level", "error"
    spawn("envoy", *flags, "-c", folder / "envoy.yaml")


@pytest.fixture(params=[start_haproxy, start_envoy], ids=["haproxy", "envoy"])
def cluster(request, spawn, serve, tmp_path):
    """Takes the replicas' flags. Returns the proxy's address, and their processes and addresses."""

    def start(*flags):
        replicas = [serve(*flags) for _ in range(3)]
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        request.param(spawn, address, [own for _, own in replicas], tmp_path)
        probe = ["curl", "--silent", "--fail", "--output", os.devnull, f"http://{address}/readyz"]
        until(lambda: subprocess.call(probe) == 0)
        return address, replicas

    return start


def stats(address):
    with Client(address) as solver:
        return solver.cache_stats()
