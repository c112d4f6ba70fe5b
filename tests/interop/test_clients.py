"""Each example client, built by its one command, against the real server."""

import re
import select
import socket
import subprocess
import textwrap
import time

import grpc
import pytest
from conftest import ROOT, unary, until

from knight_solver._proto import solver_pb2 as pb

ON_A_PACKAGE = """\
moves: 3
bad pair: 2
batch: 1 6 -2
field: 10000 squares, farthest 67
tour: 64 squares from 1,1
bad request: start.row
"""
ON_BARE_STUBS = """\
moves: 3
stream: query 64 failed: target (9, 1) is off the 8 x 8 board; squares count from 1
stream: 64 answers, farthest 6
batch: 0 1 6
tour: 64 squares from 1,1
bad request: start.row
"""
CLIENTS = {
    **{
        name: [ROOT / f"examples/clients/{name}/run"]
        for name in ("python", "go", "java", "typescript")
    },
    "rust": ["cargo", "run", "--locked", "--quiet", "--example", "client", "--"],
}


@pytest.mark.parametrize("language", CLIENTS)
def test_client_outlasts_a_restart_and_prints_the_right_answers(language, spawn, serve):
    # The server comes two seconds after the client's first try.
    with socket.create_server(("127.0.0.1", 0)) as dying:
        address = f"127.0.0.1:{dying.getsockname()[1]}"
        client = spawn(*CLIENTS[language], address, cwd=ROOT, stdout=subprocess.PIPE)
        until(lambda: client.poll() is not None or select.select([dying], [], [], 0)[0], 1100)
    time.sleep(2)
    serve(address=address)
    printed, _ = client.communicate(timeout=60)
    assert client.returncode == 0
    assert printed == (ON_BARE_STUBS if language == "rust" else ON_A_PACKAGE)


def test_the_service_config_makes_bare_stubs_retry(mock):
    refusals = [grpc.StatusCode.UNAVAILABLE] * 2

    def answer(_, context):
        return context.abort(refusals.pop(), "busy") if refusals else pb.MinMovesResponse(moves=7)

    config = (ROOT / "examples/clients/service_config.json").read_text()
    address = mock(MinMoves=unary(answer, pb.MinMovesRequest))
    with grpc.insecure_channel(address, [("grpc.service_config", config)]) as channel:
        reply = channel.unary_unary("/knight.v1.KnightSolver/MinMoves")(b"", timeout=30)
    assert pb.MinMovesResponse.FromString(reply).moves == 7


def test_the_manual_shows_the_game_as_it_runs(serve):
    _, address = serve()
    folder = ROOT / "examples/clients/python"
    command = [folder / ".venv/bin/python", folder / "game.py", address]
    printed = subprocess.check_output(command, text=True, timeout=60)
    page = (ROOT / "docs/games.md").read_text()
    assert f"```text\n{printed}```" in page
    shown = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    source = (folder / "game.py").read_text()
    assert shown
    assert all(textwrap.indent(code, " " * 8) in source or code in source for code in shown)
