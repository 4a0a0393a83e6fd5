"""Nothing that hooklint started outlives it."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.projects import Project


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return result


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] in ("", "Z")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_hooks(project, tmp_path, name):
    number = signal.Signals[name]
    project.hook("sleep 100 & echo $! > new; mv new pid; wait")
    (tmp_path / "scratch").mkdir()
    process = subprocess.Popen(
        [sys.executable, "-m", "hooklint", "run", "PreToolUse", "--tool", "Bash"],
        env=os.environ | {"TMPDIR": str(tmp_path / "scratch")},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    assert eventually(lambda: os.path.exists("pid"))
    process.send_signal(number)
    assert process.wait() == -number
    assert eventually(lambda: has_ended(project.read("pid").strip()))
    assert os.listdir(tmp_path / "scratch") == []


SLOW_JOBS = """
import os, time
from hooklint.engine.parallel import for_each_target

def job(setup, target):
    open(f"workers/{os.getpid()}", "w").close()
    time.sleep(100)

if __name__ == "__main__":
    from hooklint.engine.studying import Pace
    from hooklint.engine.targets import Setup
    list(for_each_target(job, Setup(pace=Pace(cores=2)), [None] * 8))
"""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_their_parent(tmp_path, name):
    number = signal.Signals[name]
    Project(tmp_path).write({"slow.py": SLOW_JOBS})
    (tmp_path / "workers").mkdir()
    process = subprocess.Popen([sys.executable, "slow.py"], cwd=tmp_path)
    assert eventually(lambda: len(os.listdir(tmp_path / "workers")) == 2)
    process.send_signal(number)
    process.wait()
    assert eventually(lambda: all(map(has_ended, os.listdir(tmp_path / "workers"))))
