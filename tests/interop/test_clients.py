"""Each example client, built by its one command, against the real server."""

import subprocess

import pytest
from conftest import ROOT

EXPECTED = (ROOT / "tests/interop/expected.txt").read_text()
CLIENTS = {
    **{
        name: [ROOT / f"examples/clients/{name}/run"]
        for name in ("python", "go", "java", "typescript")
    },
    "rust": ["cargo", "run", "--locked", "--quiet", "--example", "client", "--"],
}


@pytest.mark.parametrize("language", CLIENTS)
def test_client_prints_the_right_answers(language, serve):
    _, address = serve()
    command = [*CLIENTS[language], address]
    printed = subprocess.check_output(command, cwd=ROOT, text=True, timeout=1200)
    field = "field: shape (8, 8), first row [0 3 2 3 2 3 4 5]\n" if language == "python" else ""
    # Maven resets the terminal's colours even when told to use none.
    assert printed.replace("\x1b[0m", "") == EXPECTED + field
