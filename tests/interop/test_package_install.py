"""The Python package as a user gets it, outside the checkout."""

import re
import subprocess
import sys
import tomllib

import pytest
from conftest import KNIGHT, ROOT

PACKAGE = ROOT / "clients/python"


def run(*command, **options):
    return subprocess.check_output(command, text=True, timeout=600, **options)


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def wheel_with_the_oldest_dependencies(folder):
    """By way of the source distribution."""
    run(sys.executable, "-m", "build", "--outdir", folder, PACKAGE)
    floors = tomllib.loads((PACKAGE / "pyproject.toml").read_text())["project"]["dependencies"]
    return [*folder.glob("*.whl"), *(floor.replace(">=", "==") for floor in floors)]


def git_url(_):
    return [f"git+{ROOT.as_uri()}#subdirectory=clients/python"]


@pytest.mark.parametrize("source", [wheel_with_the_oldest_dependencies, git_url])
def test_it_installs_and_gives_the_readmes_first_answer(source, serve, tmp_path):
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    pip = sys.executable, "-m", "pip", "--python", python
    run(*pip, "install", "--quiet", "--no-compile", *source(tmp_path))
    [example] = examples("README.md")
    assert len(example.splitlines()) == 4
    assert run(python, "-c", example.replace("127.0.0.1:50051", serve()[1]), cwd=tmp_path) == "3\n"
    assert list(tmp_path.glob("venv/lib/*/site-packages/knight_solver/py.typed"))


def test_the_manuals_examples_run(serve):
    program = "\n".join(examples("docs/python.md")).replace("127.0.0.1:50051", serve()[1])
    expected = re.findall(r"print\(.*  # (.*)", program)
    printed = run(sys.executable, "-c", program, env={"PATH": str(KNIGHT.parent)})
    assert expected and printed.splitlines() == expected
