"""The manual's transcripts and links. Its programs are run beside the packages that they use."""

import os
import re
import subprocess

import pytest
from conftest import KNIGHT, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
TRANSCRIPTS = [
    pytest.param(text, id=f"{page.name}-{index}")
    for page in PAGES
    for index, text in enumerate(re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL))
]
assert TRANSCRIPTS


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("transcript", TRANSCRIPTS)
def test_a_transcript_shows_what_its_commands_print(transcript, tmp_path):
    (tmp_path / "knight").symlink_to(KNIGHT.resolve(strict=True))
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": tmp_path, "env": {"PATH": path}, "text": True, "timeout": 60}
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE)
    assert steps
    for command, shown in steps:
        if command.startswith("cat "):
            (tmp_path / command.removeprefix("cat ")).write_text(shown)
        else:
            ran = subprocess.run(command, shell=True, capture_output=True, check=False, **options)
            assert ran.stderr + ran.stdout == shown, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
