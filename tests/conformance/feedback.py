#!/usr/bin/env python3
"""Proves in the real client that `hooklint hook` tells the model of its fault, and of nothing after other edits.

usage: feedback.py --client PATH

It uses replay.py's empty environment and private network. `hooklint` must be installed beside this Python.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import casefile
import replay

REPOSITORY = Path(__file__).resolve().parents[2]
SETTINGS, SCRIPT = ".claude/settings.json", ".claude/hooks/guard.sh"
GUARD = "#!/bin/bash\nif jq -r .tool_input.command | grep -q publish; then\n  echo Blocked >&2\n  exit 2\nfi\n"
# The timeout is an old fault, of which the model must never hear.
HANDLER = {"type": "command", "command": f'"$CLAUDE_PROJECT_DIR"/{SCRIPT}', "timeout": 5000}
HOOKS = {"PreToolUse": [{"matcher": "Bash", "hooks": [HANDLER]}]}
FLAGS = ["--permission-mode", "bypassPermissions"]  # nothing else lets the model write in .claude


def write(name: str) -> replay.Json:
    return {"tool": "Write", "input": {"file_path": f"@PROJECT@/{name}", "content": "text\n"}}


def edit(old: str, new: str) -> replay.Json:
    return {"tool": "Edit", "input": {"file_path": f"@PROJECT@/{SCRIPT}", "old_string": old, "new_string": new}}


CALLS = [
    write("before.md"),
    {"tool": "Read", "input": {"file_path": f"@PROJECT@/{SCRIPT}"}},
    edit("exit 2", "exit 1"),
    write("after.md"),
    edit("Blocked", "Blocked: use CI"),
]
HEARD = [0, 0, 0, 1, 1, 1]  # how often the fault stands in each request


def session(client: Path, settings: replay.Json, flags: list[str], env: dict[str, str]) -> replay.Run:
    case = casefile.Case("feedback", {"files": {SETTINGS: json.dumps(settings), SCRIPT: GUARD}})
    with case.project("sound") as project:
        scenario = {"calls": CALLS, "flags": [*FLAGS, *flags], "env": {"IS_SANDBOX": "1", **env}}
        return replay.replay(scenario, project, client)


def heard(run: replay.Run) -> list[int] | None:
    seen = [json.dumps(request["messages"]) for request in run.requests]
    return None if "timeout-units" in seen[-1] else [text.count("[exit-1-does-not-block]") for text in seen]


def recipe() -> replay.Json:
    page = (REPOSITORY / "docs/claude-code.md").read_text("utf-8")
    return json.loads(re.findall(r"(?s)```json\n(.*?)```", page)[0])["hooks"]


def succeed(client: Path, *commands: list[str]) -> bool:
    """Commands of `claude plugin`, in one empty home."""
    with tempfile.TemporaryDirectory() as home:
        options = {"env": {"HOME": home, "PATH": "/usr/bin:/bin"}, "cwd": home, "capture_output": True, "timeout": 90}
        return all(subprocess.run([client, "plugin", *each], **options).returncode == 0 for each in commands)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", type=Path, required=True)
    client = parser.parse_args().client.resolve()
    replay.isolate()
    market = {"hooklint": {"source": {"source": "directory", "path": str(REPOSITORY)}}}
    enabled = {"extraKnownMarketplaces": market, "enabledPlugins": {"hooklint@hooklint": True}}
    by_market = session(client, {"hooks": HOOKS, **enabled}, [], {})
    missing = session(client, {"hooks": HOOKS}, ["--plugin-dir", str(REPOSITORY / "plugin")], {"PATH": "/usr/bin:/bin"})
    notices = [line for line in missing.stream.splitlines() if "pipx install" in line and "hook_response" in line]
    validations = (["validate", "--strict", str(each)] for each in (REPOSITORY, REPOSITORY / "plugin"))
    results = {
        "the marketplace and the plugin are valid": succeed(client, *validations),
        "the plugin installs": succeed(
            client, ["marketplace", "add", str(REPOSITORY)], ["install", "hooklint@hooklint"]
        ),
        "the plugin tells the model once": heard(by_market) == HEARD,
        "the model is offered the skill": "hooklint:writing-hooks" in json.dumps(by_market.requests[0]),
        "the recipe tells the model once": heard(session(client, {"hooks": HOOKS | recipe()}, [], {})) == HEARD,
        "without hooklint only the user is told, once": len(notices) == 1
        and "pipx" not in json.dumps(missing.requests),
    }
    for claim, holds in results.items():
        print(f"{claim}: {'proven' if holds else 'WRONG'}")
    return int(not all(results.values()))


if __name__ == "__main__":
    sys.exit(main())
