#!/usr/bin/env python3
"""Compares `hooklint run` with the real client, on every case that is one PreToolUse call with command hooks."""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import casefile
import replay

PRECEDENCE = {"deny": "block", "defer": "defer", "ask": "ask", "allow": "allow"}


def only_call(case: casefile.Case) -> replay.Json | None:
    calls = [call for call in case.data.get("scenario", {}).get("calls", []) if "tool" in call]
    text = str([case.data["files"], case.data.get("fixed")])
    has_other_handlers = re.search(r"""type"?: *"?(http|prompt|agent|mcp_tool)""", text)
    return calls[0] if len(calls) == 1 and "pretool" in text.lower() and not has_other_handlers else None


def client_verdict(run: replay.Run) -> str:
    said = re.findall(r"Hook result has permissionBehavior=(\w+)", run.log)
    if re.search(r"Hook denied tool use|updatedInput that failed", run.log + run.stream):
        return "block"
    return next((verdict for word, verdict in PRECEDENCE.items() if word in said), "proceed")


def our_verdict(scenario: replay.Json, call: replay.Json, project: Path) -> str:
    tool_input = json.dumps(call["input"]).replace("@PROJECT@", str(project))
    command = [sys.executable, "-m", "hooklint", "run", "PreToolUse", "--format", "json"]
    command += ["--tool", call["tool"], "--input", tool_input]
    flags = scenario.get("flags", [])
    for flag, value in zip(flags[::2], flags[1::2], strict=False):
        command += {"--plugin-dir": [flag, value], "--agent": ["--active", value]}.get(flag, [])
    command += [f"--active={name}" for name in re.findall(r"^/(?:[\w-]+:)?([\w-]+)", scenario.get("prompt", ""))]
    environment = {"HOME": str(project.parent), **replay.tool_variables(), **scenario.get("env", {})}
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, timeout=90)
    return json.loads(done.stdout)["verdict"] if done.stdout else done.stderr.strip()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", type=os.path.abspath, required=True)
    parser.add_argument("cases", type=Path, nargs="+")
    options = parser.parse_args()
    replay.isolate()
    same = different = 0
    for case in casefile.load(options.cases):
        for variant in case.variants if (call := only_call(case)) else ():
            with case.project(variant) as project:
                theirs = client_verdict(replay.replay(case.data["scenario"], project, options.client))
            with case.project(variant) as project:
                ours = our_verdict(case.data["scenario"], call, project)
            same, different = same + (ours == theirs), different + (ours != theirs)
            remark = "" if ours == theirs else f", WRONG: hooklint says {ours}"
            print(f"{case.name} ({variant}): {theirs}{remark}", flush=True)
    print(f"same {same}; different {different}")
    return int(bool(different))


if __name__ == "__main__":
    sys.exit(main())
