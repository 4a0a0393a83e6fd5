"""The models of bash and dash, against the real ones."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.scripts.differential.harness import Program, corners, hold
from tests.scripts.differential.shell_programs import Generator

FILES = {"lib/one.sh": "one=${1-none}\nreturn 3 2>/dev/null || exit 4\n", "lib/two.sh": ""}


def _has(shell, test):
    return shutil.which(shell) and subprocess.run([shell, "-c", test], capture_output=True, check=False).returncode == 0


pytestmark = pytest.mark.skipif(
    not (_has("bash", '((BASH_VERSINFO[0] == 5)) && [ "$OSTYPE" = linux-gnu ]') and _has("sh", '[ -z "$BASH" ]')),
    reason="needs Linux with bash 5, and dash as sh",
)


def written(shell):
    """A heading names the shells for the programs below it. Each is one line, with a mark for its line ends."""
    programs = []
    for line in Path(__file__).with_name("shell_corners.txt").read_text("utf-8").splitlines():
        if line.startswith("## "):
            shells = line.split()
        elif shell in shells:
            programs.append(Program(shell, line.replace("\u23ce", "\n") + "\n", FILES))
    return programs


@pytest.mark.parametrize("shell", ["bash", "dash"])
def test_corners(project, shell):
    hold(project, [*corners(shell), *written(shell)], least_exact=0.9)


def guards():
    for line in Path(__file__).with_name("shell_guards.jsonl").read_text("utf-8").splitlines():
        guard = json.loads(line)
        yield Program("sh", guard["command"], guard["files"], json.dumps(guard["payload"]) + "\n")


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_guards(project):
    hold(project, guards(), least_exact=0.9)


@pytest.mark.parametrize("shell", ["bash", "dash"])
def test_generated_programs(project, shell):
    hold(project, [Program(shell, Generator(seed, shell == "bash").program()) for seed in range(100)], least_exact=0.9)
