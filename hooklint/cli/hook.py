"""`hooklint hook`. Most edits have nothing to do with hooks, and are settled here without importing the engine."""

from __future__ import annotations

import json
import os
import sys

from hooklint.cli.streams import write
from hooklint.core.errors import MAX_PAYLOAD_BYTES, UsageError
from hooklint.engine.reach import Reach
from hooklint.engine.store import open_store
from hooklint.project.paths import absolute, native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENT = "PostToolUse"


def run_hook(arguments: list[str]) -> int:
    """Always exits 0: any other status would reach the model, or show as the hook's error."""
    try:
        reply = _reply(arguments)
    except Exception as error:
        from hooklint.core.text import displayable

        is_expected = isinstance(error, UsageError | OSError)
        reason = str(error) if is_expected else f"it failed with {type(error).__name__}, which is a bug in hooklint"
        reply = {"systemMessage": f"hooklint did not check this edit: {displayable(reason)[:400]}"}
    if reply:
        write(json.dumps(reply) + "\n", sys.stdout)
    return 0


def _reply(arguments: list[str]) -> dict[str, Any]:
    if arguments not in ([], ["--no-cache"]):
        raise UsageError("`hooklint hook` takes no argument but --no-cache")
    payload = _payload()
    name = payload["tool_input"].get("file_path")
    if name is None or payload.get("tool_name") == "Read":
        return {}
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd") or "."
    if not isinstance(name, str) or not isinstance(folder, str) or "\0" in name + folder:
        raise UsageError("`tool_input.file_path` or `cwd` is not a path")
    folder = absolute(native(folder))
    path = absolute(os.path.join(folder, native(name)))
    reach = Reach(path, folder, None if arguments else open_store([folder, path]))
    if reach.is_known_to_miss():
        return {}
    from hooklint.cli.feedback import reply_to_edit

    return reply_to_edit(reach, payload, EVENT)


def _payload() -> dict[str, Any]:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError(f"it reads the client's payload on standard input; register it on {EVENT}")
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        raise UsageError(f"its input is larger than {MAX_PAYLOAD_BYTES // 2**20} MiB")
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        raise UsageError("its input is not JSON") from None
    if not isinstance(payload, dict) or payload.get("hook_event_name", EVENT) != EVENT:
        raise UsageError(f"its input is not that of {EVENT}; register it on that event")
    if not isinstance(payload.get("tool_input"), dict):
        raise UsageError("its input has no `tool_input`")
    return payload
