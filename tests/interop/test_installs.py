"""Runs each way that docs/clients.md gives to install a package, outside the checkout."""

import os
import re
import subprocess

import pytest
from conftest import ROOT

MANUAL = (ROOT / "docs/clients.md").read_text()
GO = """package main
import ("context"; "fmt"; "log"; "knight-solver.invalid/knight")
func main() {{
ctx := context.Background()
{go}}}
"""
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>own</groupId><artifactId>own</artifactId><version>1</version>
<dependencies>{xml}</dependencies></project>
"""
TSC = '"$CLONE"/clients/typescript/node_modules/.bin/tsc --strict --skipLibCheck --module nodenext'
JARS = "mvn --quiet org.apache.maven.plugins:maven-dependency-plugin:3.9.0:build-classpath"
# The files of a user's project, and the command that runs it.
PROJECTS = {
    "Go": ({"go.mod": "module own\ngo 1.26\n", "main.go": GO}, "go run ."),
    "TypeScript": (
        {"package.json": '{{"type": "module"}}', "first.ts": "{ts}"},
        f"{TSC} first.ts && node first.js",
    ),
    "Java": (
        {"pom.xml": POM, "First.java": "{java}"},
        f'{JARS} -Dmdep.outputFile=jars >&2 && java -cp "$(<jars)" First.java',
    ),
}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """It has a clone of what is committed."""
    clone = tmp_path_factory.mktemp("a clone")
    subprocess.check_call(["git", "clone", "--quiet", ROOT, clone])
    return {**os.environ, "CLONE": str(clone)}


@pytest.mark.parametrize("way", [0, 1], ids=["from a clone", "packed"])
@pytest.mark.parametrize("language", PROJECTS)
def test_a_package_installs_and_gives_a_first_answer(language, way, environment, serve, tmp_path):
    section = MANUAL.split(f"\n## {language}\n")[1].split("\n## ")[0]
    blocks = re.findall(
        r"```(\w+)\n(.*?)```", section.replace("127.0.0.1:50051", serve()[1]), re.DOTALL
    )
    install = [text for kind, text in blocks if kind == "sh"][way]
    assert len(blocks[-1][1].splitlines()) <= 10
    files, run = PROJECTS[language]
    for name, text in files.items():
        (tmp_path / name).write_text(text.format(**dict(blocks)))
    # Or an earlier install would do in place of this one.
    forget = "rm -rf ~/.m2/repository/invalid/knight-solver"
    script = f"{forget}\n{{\n{install}}} >&2\n{run}"
    options = {"cwd": tmp_path, "env": environment, "stdin": subprocess.DEVNULL, "timeout": 600}
    assert subprocess.check_output(["bash", "-euc", script], **options) == b"3\n"
