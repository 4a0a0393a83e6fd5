"""Opt-in: `pytest -m client`. HOOKLINT_CLIENT names the version to install; by default the bundle's."""

import os
import shlex
import subprocess
import sys

import pytest

from hooklint.core.bundle import default_bundle
from tests.projects import REPOSITORY

pytestmark = pytest.mark.client
HARNESS = REPOSITORY / "tests/conformance"
CASES = HARNESS / "cases"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    package = f"@anthropic-ai/claude-code@{os.environ.get('HOOKLINT_CLIENT', default_bundle().version)}"
    subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", folder, package], check=True)
    return min(folder.glob("node_modules/@anthropic-ai/claude-code-linux-*/claude"), key=lambda path: len(str(path)))


def results(program, client, *arguments):
    command = [sys.executable, HARNESS / program, "--client", client, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    lines = done.stdout.splitlines()
    assert [line for line in lines if "WRONG" in line] == []
    assert done.returncode == 0, done.stderr
    return lines


def test_the_client_proves_every_case(client):
    assert sum(line.endswith(": proven") for line in results("replay.py", client, CASES)) > 500


def test_fixes_repair_hooks_and_break_none(client):
    fixer = shlex.join([sys.executable, "-m", "hooklint", "check", "--fix", "--unsafe-fixes"])
    assert sum(line.endswith(": repaired") for line in results("replay.py", client, "--repair", fixer, CASES)) >= 90


def test_run_gives_the_clients_verdict(client):
    verdicts = {line.rpartition(": ")[2] for line in results("verdicts.py", client, CASES)[:-1]}
    assert verdicts == {"block", "defer", "ask", "allow", "proceed"}


def test_the_model_hears_of_its_fault_and_of_nothing_else(client):
    assert [line.rpartition(": ")[2] for line in results("feedback.py", client)] == ["proven"] * 6
