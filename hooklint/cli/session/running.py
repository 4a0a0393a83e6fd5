"""What `run` prints."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hooklint.cli.session.common import credentials_for, emit_json, emit_masked, shortened, skipped_files, skipped_lines
from hooklint.cli.session.deciding import decision_data, decision_lines
from hooklint.core.secrets import mask_secrets
from hooklint.core.text import plural, printable
from hooklint.dryrun.payload import Call
from hooklint.dryrun.runner import HookResult, RunResult, run_event
from hooklint.dryrun.session import Session, location
from hooklint.report import machine

_SHOWN_LINES = 12


def run_data(session: Session, result: RunResult) -> dict[str, Any]:
    def entry(each: HookResult) -> dict[str, Any]:
        path, _, line = location(each.hook).rpartition(":")
        ran = each.execution._asdict() | {"seconds": round(each.execution.seconds, 3)} if each.execution else {}
        ran.pop("cut", None)  # `discarded` says so
        said = {
            name: getattr(each, name) for name in ("verdict", "discarded", "model_sees", "user_sees", "updated_input")
        }
        return (
            {"path": path, "line": int(line), "runs": _runs(each), "ran": bool(ran), "why_not": each.why_not}
            | ran
            | said
        )

    seen = {"model_sees": result.model_sees, "user_sees": result.user_sees}
    details = {
        "payload": result.payload,
        "hooks": list(map(entry, result.hooks)),
        "skipped_files": skipped_files(session),
    }
    decided = decision_data(result.decision) if result.decision else dict.fromkeys(("decision", "reason", "source"))
    return {"verdict": result.verdict, "loops": result.loops} | decided | seen | details


def _runs(result: HookResult) -> str:
    return "(outside the project)" if result.hook.document.source.private else result.hook.summary


def _block(label: str, content: str) -> Iterator[str]:
    lines = content.strip().splitlines()
    shown = lines[:_SHOWN_LINES] + [f"({plural(len(lines) - _SHOWN_LINES, 'more line')})"] * (len(lines) > _SHOWN_LINES)
    for index, line in enumerate(shown):
        yield f"{label if index == 0 else ' ' * len(label)} {printable(mask_secrets(line[:1000])[:400])}"


def run_lines(session: Session, result: RunResult) -> Iterator[str]:
    for each in result.hooks:
        yield printable(f"{location(each.hook)}  {shortened(_runs(each), 80)}")
        if each.execution is None:
            yield printable(f"  not run: {each.why_not}")
            continue
        status, stdout, stderr, seconds, failure, _ = each.execution
        yield printable(f"  {failure or f'exit {status} in {seconds * 1000:.0f} ms'}: {each.verdict}")
        yield from (*_block("  stdout:", stdout), *_block("  stderr:", stderr))
        yield from (printable(f"  discarded: {reason}") for reason in each.discarded)
        yield from _block("  new input:", "" if each.updated_input is None else machine.dump(each.updated_input))
    yield from skipped_lines(session)
    yield "" if result.hooks else f"No hook is registered for {result.payload['hook_event_name']}."
    yield from (
        *_block("The model sees:", "\n".join(result.model_sees)),
        *_block("The user sees:", "\n".join(result.user_sees)),
    )
    if result.loops is not None:
        yield (
            "Loop: the hooks block again when `stop_hook_active` is true."
            if result.loops
            else "No loop: the next stop goes through."
        )
    if result.decision:
        yield from decision_lines(result.decision, "Decision: ")
    yield f"Verdict: {result.verdict}"


def show_run(session: Session, call: Call, format: str) -> None:
    result = run_event(session, call)
    if format == "json":
        emit_json(run_data(session, result), credentials_for(session))
    else:
        emit_masked(run_lines(session, result), credentials_for(session))
