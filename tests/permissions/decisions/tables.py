"""Lays out the rows of a table of recorded decisions, and asks hooklint about each. README.md has the format."""

import json
import os
import subprocess
import tempfile
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

from hooklint.dryrun.payload import Call
from hooklint.dryrun.session import Session

LAYERS = {
    "settings": ".claude/settings.json",
    "local": ".claude/settings.local.json",
    "user": "~/.claude/settings.json",
}
CALL = ("tool", "input", "decision")


def read(path):
    """A row stands for one call, or has the calls of one project under `allow`, `ask` and `deny`."""
    rows = []
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        if "decision" in row:
            rows.append(row)
            continue
        calls = [(decision, call) for decision in ("allow", "ask", "deny") for call in row.pop(decision, ())]
        for decision, call in calls:
            tool, given = ("Bash", {"command": call}) if isinstance(call, str) else call
            rows.append(row | {"tool": tool, "input": given, "decision": decision})
    return rows


def answers(rows):
    """Each row with hooklint's decision."""
    for project, same in groupby(rows, lambda row: {key: row[key] for key in row if key not in CALL}):
        with tempfile.TemporaryDirectory() as parent:
            yield from _in_one_project(Path(parent).resolve(), project, same)


def _in_one_project(parent, project, rows):
    root, home = parent / "project", parent / "home"
    home.mkdir()

    def fill(value):
        text = value if isinstance(value, str) else json.dumps(value)
        return text.replace("@PROJECT@", str(root)).replace("@HOME@", str(home)).replace("@PARENT@", str(parent))

    files = project.get("files", {})
    files = dict.fromkeys(files, "text\n") if isinstance(files, list) else files
    for name, content in (files | {path: project[key] for key, path in LAYERS.items() if key in project}).items():
        path = Path(os.path.normpath(home / name[2:] if name.startswith("~/") else root / name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(fill(content), "utf-8")
        path.chmod(0o755 if fill(content).startswith("#!") else 0o644)
    for name, target in project.get("links", {}).items():
        (root / name).symlink_to(fill(target))
    if "hooks" in project["settings"]:
        subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    found = []
    with patch.dict(os.environ, {"PATH": os.environ["PATH"], "HOME": str(home)}, clear=True):
        session = Session(str(root), user=True)
        for row in rows:
            call = Call("PreToolUse", {"tool_name": row["tool"], "tool_input": json.loads(fill(row["input"]))})
            found.append((row, session.decision(call, session.payload(call))))
    return found
