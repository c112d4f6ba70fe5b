"""Starts and stops the real programs, on free loopback ports."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
KNIGHT = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug/knight"


@pytest.fixture
def spawn():
    processes = []

    def start(*command, **options):
        processes.append(subprocess.Popen(command, text=True, **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def serve(spawn):
    """Starts a server, and returns its process and its address."""

    def start(*flags):
        process = spawn(KNIGHT, "serve", "--listen=127.0.0.1:0", *flags, stderr=subprocess.PIPE)
        return process, re.search(r"127\.0\.0\.1:\d+", process.stderr.readline()).group()

    return start
