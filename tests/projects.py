"""Builds small projects for tests."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import hooklint
from tests.conformance.casefile import add_all
from tests.needs import POSIX, require

REPOSITORY = Path(__file__).parent.parent
SETTINGS = ".claude/settings.json"
HOOKS = '"$CLAUDE_PROJECT_DIR"/.claude/hooks'
GUARD = """#!/bin/bash
if jq -r .tool_input.command | grep -q publish; then
  echo "Blocked: publish from CI" >&2
  exit 2
fi
"""
WEAK_GUARD = GUARD.replace("exit 2", "exit 1")
INTERPRETERS = {".sh": "bash", ".py": "python3", ".js": "node", ".mjs": "node", ".ts": "bun", ".ps1": "pwsh -File"}


def handler(command, **fields):
    return {"type": "command", "command": command, **fields}


def group(*handlers, matcher=None):
    handlers = [handler(each) if isinstance(each, str) else each for each in handlers]
    return ({} if matcher is None else {"matcher": matcher}) | {"hooks": handlers}


def settings(*handlers, event="PreToolUse", matcher=None, **others):
    matcher = "Bash" if matcher is None and "ToolUse" in event else matcher
    return json.dumps({**others, "hooks": {event: [group(*handlers, matcher=matcher)]}}, indent=2) + "\n"


def _require_possible(name):
    if re.search(r'[<>:"|?*\\\x00-\x1f]', name):  # which Windows forbids in a file's name
        require(POSIX)


class Project:
    def __init__(self, root):
        _require_possible(root.name)
        self.root = root
        self.executables = set()
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        for name, content in files.items():
            _require_possible(name)
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            data = content.encode() if isinstance(content, str) else content
            path.write_bytes(data)
            self.executables.discard(name)
            if data.startswith(b"#!"):
                self.executables.add(name)
            path.chmod(0o755 if name in self.executables else 0o644)
        return self

    def hook(self, *handlers, **options):
        return self.write({SETTINGS: settings(*handlers, **options)})

    def script(self, text, suffix=".sh", **options):
        """Registers one script, which is .claude/hooks/hook with the suffix."""
        self.write({f".claude/hooks/hook{suffix}": text})
        return self.hook(f"{INTERPRETERS[suffix]} {HOOKS}/hook{suffix}", **options)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always"]
        return subprocess.run(
            ["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def commit(self):
        self.git("init", "-q")
        add_all(self.root, self.executables)
        self.git("commit", "-qm", "Commit", "--no-verify")
        return self

    def findings(self, **options):
        return hooklint.check(self.root, options={name.replace("_", "-"): value for name, value in options.items()})

    def rules(self, **options):
        return [finding.rule for finding in self.findings(**options)]

    def failing(self):
        return [finding.rule for finding in self.findings() if finding.severity != "note"]

    def cli(self, *arguments, env=None, **options):
        if "preexec_fn" in options:
            require(POSIX)
        command = [sys.executable, "-m", "hooklint", *map(str, arguments)]
        options = {"cwd": self.root, "timeout": 120, **options}
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | (env or {}), **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--format", "json", **options).stdout)
