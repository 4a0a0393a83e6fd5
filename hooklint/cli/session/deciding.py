"""What `decide` prints."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hooklint.cli.session.common import credentials_for, emit_json, emit_masked, shortened, skipped_files, skipped_lines
from hooklint.core.bundle import default_bundle
from hooklint.core.text import printable
from hooklint.dryrun.payload import Call, call_to_decide
from hooklint.dryrun.session import Session
from hooklint.engine.publish import place
from hooklint.permissions.decision import Decision
from hooklint.project.paths import absolute


def decision_data(decision: Decision) -> dict[str, Any]:
    """`source` is the rule, or the line of a hook, that decides or that leaves the answer open."""
    source = None
    if decision.span:
        span = decision.span.in_file()
        path, line, *_ = place(span, absolute("."))
        written = decision.entry.text if decision.entry else shortened(span.line.text, 200)
        kind = decision.entry.kind if decision.entry else "hook"
        source = {"kind": kind, "path": path, "line": line, "text": None if span.source.private else written}
    return {"decision": decision.answer, "reason": decision.reason, "source": source}


def decision_lines(decision: Decision, label: str = "") -> Iterator[str]:
    yield printable(f"{label}{decision.answer}: {decision.reason}")
    if source := decision_data(decision)["source"]:
        yield printable(f"  {source['path']}:{source['line']}  {shortened(source['text'] or '', 100)}".rstrip())


def show_decision(session: Session, call: Call, argument: str | None, mode: str | None, format: str) -> None:
    call = call_to_decide(call, argument, mode, session.workspace.bundle)
    payload = session.payload(call)
    decision = session.decision(call, payload)
    if format == "json":
        about = {"tool": payload["tool_name"], "input": payload["tool_input"], "mode": payload["permission_mode"]}
        emit_json(decision_data(decision) | about | {"skipped_files": skipped_files(session)}, credentials_for(session))
    else:
        emit_masked([*decision_lines(decision), *skipped_lines(session)], credentials_for(session))


def decide_plainly(words: list[str], format: str) -> None:
    """For a tool and its argument, with no other flag."""
    call = Call(default_bundle().call_event, {"tool_name": words[0]})
    show_decision(Session("."), call, words[1] if words[1:] else None, None, format)
