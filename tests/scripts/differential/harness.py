"""Runs a program for real, and holds the analysis against what it did.

A prediction is exact if it is the one real status and stdout. It is unknown if the analysis has a gap, or leaves
room for the real result among others. Anything else is wrong.
"""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

from hooklint.scripts.analysis import Analysis, Const, World, parts_of
from tests.scripts.analyses import hooks_of, results

SUFFIXES = {"bash": ".sh", "sh": ".sh", "dash": ".sh", "python3": ".py", "node": ".js", "pwsh": ".ps1"}


class Program(NamedTuple):
    interpreter: str
    text: str
    files: dict | None = None
    stdin: str = ""


def _leaves_room(outcome, status, stdout):
    parts = [part for write in outcome.stdout.writes for part in parts_of(write.value)]
    pattern = "".join(re.escape(part.value) if type(part) is Const else ".*" for part in parts)
    return outcome.status in (status, None) and re.fullmatch(pattern, stdout, re.DOTALL)


def judge(project, program):
    """`exact`, `unknown`, or a description of what is wrong."""
    name, root = f"program{SUFFIXES[program.interpreter]}", str(project.root)
    command = f'{program.interpreter} "$CLAUDE_PROJECT_DIR"/{name}'
    project.write({name: program.text, "stdin": program.stdin, **(program.files or {})}).hook(f"{command} <stdin")
    # Analysed first, since the run may change the files.
    analysis = Analysis(hooks_of(project)[0], World(payload={"cwd": root}, platforms=("linux",)))
    environment = {"PATH": os.environ["PATH"], "CLAUDE_PROJECT_DIR": root, "LANG": "C.UTF-8"}
    environment |= {name: os.environ[name] for name in ("HOME", "DOTNET_ROOT") if name in os.environ}
    real = subprocess.run(
        ["sh", "-c", f"{command} <stdin"], cwd=root, env=environment, capture_output=True, timeout=30, check=False
    )
    status, stdout = real.returncode, real.stdout.decode(errors="replace")
    if analysis.crash:
        return f"crashed with {analysis.crash!r} on:\n{program.text}"
    if analysis.is_complete and results(analysis) == {(status, stdout)}:
        return "exact"
    if not analysis.is_complete or any(_leaves_room(outcome, status, stdout) for outcome in analysis.outcomes):
        return "unknown"
    return f"predicted {results(analysis)}, but got {(status, stdout)} from:\n{program.text}"


def hold(project, programs, least_exact):
    """Fails on any wrong prediction, and if too few are exact."""
    programs = list(programs)
    if os.name == "nt" or not all(shutil.which(program.interpreter) for program in programs):
        pytest.skip("needs a POSIX system with the real interpreter")
    answers = [judge(project, program) for program in programs]
    wrong = [answer for answer in answers if answer not in ("exact", "unknown")]
    print(Counter(answer if answer not in wrong else "wrong" for answer in answers))
    assert not wrong, "\n\n".join(wrong)
    unknown = [program.text for program, answer in zip(programs, answers, strict=True) if answer == "unknown"]
    assert 1 - len(unknown) / len(programs) >= least_exact, "\n\n".join(unknown)


def corners(topic):
    """The written programs of one topic: bash, dash, jq, python or node."""
    rows = map(json.loads, Path(__file__).with_name("corners.jsonl").read_text("utf-8").splitlines())
    return [Program(row["interpreter"], row["text"], row["files"]) for row in rows if row["topic"] == topic]
