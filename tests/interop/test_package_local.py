"""Python with no server to run, and a client that goes to other processes."""

import asyncio
import gc
import os
import pickle
import signal
import socket
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest
from conftest import KNIGHT, until

import knight_solver as ks

ASK = (6, 6), (1, 1), (4, 5)


@pytest.fixture(autouse=True)
def sockets(monkeypatch, tmp_path_factory):
    """Gives the sockets of the private servers that are running, of which none may be left."""
    folder = tmp_path_factory.mktemp("local")
    monkeypatch.setenv("PATH", f"{KNIGHT.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", None)
    yield lambda: list(folder.glob("*.sock"))
    until(lambda: not list(folder.glob("*.sock")))


@pytest.fixture
def script(spawn, tmp_path):
    def start(text):
        (tmp_path / "script.py").write_text(
            f"from knight_solver import Client\nASK = {ASK}\n{text}"
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return spawn(sys.executable, "-u", tmp_path / "script.py", start_new_session=True, **pipes)

    return start


def test_the_server_is_private_and_ends_with_its_client(sockets, monkeypatch):
    monkeypatch.setenv("KNIGHT_TOKEN_FILE", "meant for another server")
    with ks.Client.local("--cache-size=3MiB") as solver:
        assert solver.min_moves(*ASK) == 3
        assert solver.cache_stats().capacity_bytes == 3 << 20
        [own] = sockets()
        assert own.stat().st_mode & 0o077 == 0
    assert not sockets()

    shorter = ks.Client.local().with_options(timeout=5)
    gc.collect()
    assert shorter.min_moves(*ASK) == 3
    del shorter
    gc.collect()
    assert not sockets()


def test_it_starts_inside_a_running_loop_as_in_a_notebook(sockets):
    async def ask():
        async with ks.AsyncClient.local() as solver:
            with ks.Client.local() as blocking:
                return await solver.min_moves(*ASK), blocking.min_moves(*ASK)

    assert asyncio.run(ask()) == (3, 3)
    assert not sockets()


def test_a_server_that_cannot_start_says_why(monkeypatch):
    with pytest.raises(ks.InvalidRequest, match="--cache-size"):
        ks.Client.local("--cache-size=plenty")
    with pytest.raises(ks.InvalidRequest, match="nowhere"):
        ks.Client.local("--token-file=/nowhere")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ks.Unavailable, match="clients/python-bin"):
        ks.Client.local()


@pytest.mark.parametrize("name", ["a#b,c%41", "long" * 30])
def test_any_temporary_folder_will_do(monkeypatch, tmp_path, name):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / name))
    (tmp_path / name).mkdir()
    with ks.Client.local() as solver:
        assert solver.min_moves(*ASK) == 3


def test_a_killed_server_is_not_waited_for(sockets):
    with ks.Client.local() as solver:
        assert solver.min_moves(*ASK) == 3
        solver._channel.server._process.kill()
        with pytest.raises(ks.Unavailable, match="has ended with status -9"):
            solver.min_moves(*ASK)
    assert not sockets()


def test_it_outlasts_an_interrupt_but_not_a_killed_parent_whose_child_lives(script, sockets):
    parent = script("""
import os, signal, sys, time
# A shell's background jobs start with interrupts ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
solver = Client.local()
try:
    print("ready")
    time.sleep(60)
except KeyboardInterrupt:
    if os.fork():
        print(solver.min_moves(*ASK))
sys.stdin.read()
""")
    assert parent.stdout.readline() == "ready\n"
    os.killpg(parent.pid, signal.SIGINT)
    assert parent.stdout.readline() == "3\n" and sockets()
    parent.kill()
    until(lambda: not sockets())


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_a_pool_shares_a_server_or_starts_its_own(script, method):
    pool = script(f"""
import multiprocessing

def ask(given):
    return (given or Client.local()).min_moves(*ASK)

def ask_inherited(_):
    return solver.min_moves(*ASK)

if __name__ == "__main__":
    solver = Client.local(timeout=20)
    print(solver.min_moves(*ASK))
    with multiprocessing.get_context("{method}").Pool(2) as pool:
        print(*pool.map(ask, [solver, None] * 3))
        print(*pool.map(ask_inherited if "{method}" == "fork" else ask, [solver] * 4))
    print(solver.min_moves(*ASK))
""")
    assert pool.communicate(timeout=60)[0].split() == ["3"] * 12
    assert pool.returncode == 0


def test_a_pickle_keeps_the_settings_and_names_the_key_file(serve, pems, tmp_path):
    authority, own = pems
    (tmp_path / "token").write_text("open-sesame")
    flags = f"--tls-cert={own}", f"--tls-key={own}", f"--token-file={tmp_path / 'token'}"
    files = {"ca_cert": authority, "client_cert": own, "client_key": own}
    with ks.Client(serve(*flags)[1], token="open-sesame", **files) as solver:
        assert solver.min_moves(*ASK) == 3
        pickled = pickle.dumps(solver)
    with pickle.loads(pickled) as copy:
        assert copy.min_moves(*ASK) == 3
    assert b"PRIVATE KEY" in Path(own).read_bytes() and b"PRIVATE KEY" not in pickled


def test_with_no_server_the_fourth_try_says_what_to_do(connect, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{deaf.getsockname()[1]}", f"unix:{tmp_path}/none"):
            with pytest.raises(
                ks.Unavailable, match=r"at try 4: .*knight serve.*Client\.local\(\)"
            ):
                connect(address).min_moves(*ASK)


def test_squares_have_chess_names(solver):
    assert solver.min_moves((6, 6), "a1", " E4 ") == 3
    for names in (["b3", "a1"], pd.Series(["b3", "a1"])):
        assert solver.min_moves_batch((8, 8), "a1", names).tolist() == [1, 0]
    assert solver.min_moves(ks.Board(8, 8).edited(blocked=["b3", "c2"]), "a1", "h8") == -1
    squares = [(3, 2), (1, 26), (10, 27), (1, 703)]
    assert [ks.square_name(square) for square in squares] == ["b3", "z1", "aa10", "aaa1"]
    assert solver.min_moves((10, 703), "aa10", (10, 27)) == 0
    for wrong in ("", "e", "4e", "1,1", "z" * 14 + "1"):
        with pytest.raises(ks.InvalidRequest, match="start"):
            solver.min_moves((8, 8), wrong, "a1")
    with pytest.raises(ks.InvalidRequest, match="no chess name"):
        ks.square_name((1, 1, 1))


def test_the_version_is_the_distributions():
    assert ks.__version__ == metadata.version("knight-solver")
