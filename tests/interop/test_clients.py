"""Each example client, built by its one command, against the real server."""

import re
import select
import socket
import subprocess
import textwrap
import time

import pytest
from conftest import ROOT, until

EXPECTED = (ROOT / "tests/interop/expected.txt").read_text()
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
    field = "field: shape (8, 8), first row [0 3 2 3 2 3 4 5]\n" if language == "python" else ""
    # Maven resets the terminal's colours even when told to use none.
    assert printed.replace("\x1b[0m", "") == EXPECTED + field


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
