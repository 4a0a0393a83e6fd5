"""What hooklint prints and writes on Windows."""

import os
import signal
import subprocess
import sys

import pytest

from hooklint.engine import writing
from tests.projects import WEAK_GUARD, Project

GUARD = WEAK_GUARD.replace("Blocked", "Blocked → 日本")


@pytest.mark.parametrize("flags", [["--diff", "--unsafe-fixes"], ["--format", "github"], []])
def test_a_pipe_gets_utf_8_and_line_feeds(project, flags):
    project.write({"日本/.claude/settings.json": project.script(GUARD).read(".claude/settings.json")})
    output = subprocess.run([sys.executable, "-m", "hooklint", "check", *flags], capture_output=True).stdout
    assert "日本".encode() in output
    assert b"\r" not in output


def test_a_device_that_is_no_console_gets_no_colour(tmp_path):
    program = "from hooklint.cli.streams import wants_colour; raise SystemExit(7 + wants_colour())"
    with open(os.devnull, "w") as device:  # which Windows calls a terminal
        assert subprocess.run([sys.executable, "-c", program], stdout=device, cwd=tmp_path).returncode == 7


def test_a_file_stays_the_same_file(tmp_path):
    """So it keeps its access list and attributes, and can be written while another program reads it."""
    path = tmp_path / "a"
    path.write_bytes(b"old and longer")
    with open(path, "rb") as reader:
        writing.write_atomically(str(path), b"new")
        assert reader.read() == b"new"


def test_ctrl_c_waits_until_a_file_is_whole(tmp_path, monkeypatch):
    path = tmp_path / "a"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        writing.write_atomically(str(path), b"new and longer")
    assert path.read_bytes() == b"new and longer"


def test_many_repositories_are_fixed_side_by_side(project):
    """Windows starts its workers afresh, where Linux forks them."""
    repositories = [Project(project.root / name).script(GUARD).write({".git/HEAD": ""}) for name in "abcdef"]
    project.cli("check", "--fix", "--unsafe-fixes")
    assert {each.read(".claude/hooks/hook.sh") for each in repositories} == {GUARD.replace("exit 1", "exit 2")}
