"""What `list`, `decide`, `run` and `test` print."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from hooklint.cli.console import emit, painter
from hooklint.core.errors import UsageError
from hooklint.core.secrets import credentials_in, mask_secrets
from hooklint.core.text import plural, printable
from hooklint.dryrun.overview import describe
from hooklint.dryrun.payload import Call, find_event
from hooklint.dryrun.runner import HookResult, RunResult, run_event
from hooklint.dryrun.session import Session, location
from hooklint.dryrun.testfile import DEFAULT_NAME, read_cases
from hooklint.engine.publish import place
from hooklint.permissions.decision import Decision
from hooklint.project.paths import absolute, relative
from hooklint.report import machine, text

_SHOWN_LINES = 12

_OWN_LIMIT = " (that limit is hooklint's own: the client may well run them)"


def _credentials(*sessions: Session) -> frozenset[str]:
    """Those that hooks are given, by their configuration or our environment, and may print without a label."""
    texts = {each.document.source.text for session in sessions for each in session.contents}
    variables = (f'{name}="{value}"' for name, value in os.environ.items() if name != "PWD")  # which is no password
    return frozenset[str]().union(*map(credentials_in, [*texts, *variables]))


def _emit(lines: Iterator[str] | list[str], credentials: Collection[str]) -> None:
    emit(text.defused(mask_secrets(line, credentials)) for line in lines)


def _masked(data: Any, credentials: Collection[str], key: str = "") -> Any:
    """A value's key may be the label that gives it away. Paths stay whole, so that a program can open them."""
    if isinstance(data, dict):
        return {mask_secrets(name): _masked(value, credentials, name) for name, value in data.items()}
    if isinstance(data, list | tuple):
        return [_masked(each, credentials, key) for each in data]
    if not isinstance(data, str) or key in ("path", "scripts", "cwd"):
        return data
    label = f'{key}: "'
    return mask_secrets(f'{label}{data}"', credentials)[len(label) : -1]


def _emit_json(data: dict[str, Any], credentials: Collection[str]) -> None:
    emit([machine.dump({"version": 1, **_masked(data, credentials)})])


def _skipped_files(session: Session) -> list[dict[str, str]]:
    documents = (each.document for each in session.unreadable())
    return [
        {
            "path": relative(each.source.path, absolute(".")),
            "reason": ("it cannot be read" if each.source.private else each.error.message)
            + _OWN_LIMIT * (each.error.cause == "limit"),
        }
        for each in documents
        if each.error
    ]


def _skipped_lines(session: Session) -> Iterator[str]:
    return (
        printable(f"{each['path']} is skipped with all its hooks: {each['reason']}") for each in _skipped_files(session)
    )


def _decision_data(decision: Decision) -> dict[str, Any]:
    """`source` is the rule, or the line of a hook, that decides or that leaves the answer open."""
    source = None
    if decision.span:
        span = decision.span.in_file()
        path, line, *_ = place(span, absolute("."))
        written = decision.entry.text if decision.entry else _short(span.line.text, 200)
        kind = decision.entry.kind if decision.entry else "hook"
        source = {"kind": kind, "path": path, "line": line, "text": None if span.source.private else written}
    return {"decision": decision.answer, "reason": decision.reason, "source": source}


def _decision_lines(decision: Decision, label: str = "") -> Iterator[str]:
    yield printable(f"{label}{decision.answer}: {decision.reason}")
    if source := _decision_data(decision)["source"]:
        yield printable(f"  {source['path']}:{source['line']}  {_short(source['text'] or '', 100)}".rstrip())


def show_list(session: Session, call: Call | None, format: str) -> None:
    bundle = session.workspace.bundle
    if call and call.fields:
        chosen = session.select(call, session.payload(call))
        entries = [
            describe(session, each.hook) | {"fires": each.why_not is None, "why_not": each.why_not} for each in chosen
        ]
    else:
        events = [find_event(call.event, bundle)] if call else bundle.events.values()
        entries = [describe(session, hook) for event in events for hook in session.all_hooks if hook.event is event]
    unchecked = session.passed_over()
    if format == "json":
        passed_over = [each._asdict() for each in unchecked]
        _emit_json(
            {"hooks": entries, "skipped_files": _skipped_files(session), "unchecked": passed_over},
            _credentials(session),
        )
    else:
        _emit(
            [*_list_lines(entries), *_skipped_lines(session), *text.unchecked_lines(unchecked), _list_summary(entries)],
            _credentials(session),
        )


def _list_lines(entries: list[dict[str, Any]]) -> Iterator[str]:
    paint = painter()
    for event in dict.fromkeys(entry["event"] for entry in entries):
        own = [entry for entry in entries if entry["event"] == event]
        fires = own[0]["cost"]["fires"]
        yield f"{paint('strong', event)} ({'when it happens' if fires == 'occasion' else f'every {fires}'})"
        header, *rows = text.table(
            [["Registered at", "Matches", "Runs", "Can", "Token cost"], *map(_list_row, own)], "  "
        )
        yield paint("frame", header)
        for entry, row in zip(own, rows, strict=True):
            yield row
            if "fires" in entry:
                yield printable(f"    does not fire: {entry['why_not']}" if entry["why_not"] else "    fires")
            elif not entry["loads"] or entry["only_in"]:
                yield printable(
                    f"    only in the {entry['only_in']}"
                    if entry["loads"]
                    else f"    not loaded: {entry['why_not_loaded']}"
                )
        yield ""


def _short(words: str, limit: int = 44) -> str:
    words = " ".join(mask_secrets(words).split())
    return words if len(words) <= limit else words[: limit - 3] + "..."


def _list_row(entry: dict[str, Any]) -> list[str]:
    cost = entry["cost"]
    size = (
        f" ({'' if cost['is_exact'] else 'at least '}{cost['characters']:,} characters, "
        f"est. {cost['estimated_tokens']:,} tokens)"
        if cost["characters"]
        else ""
    )
    runs = ", ".join(entry["scripts"]) or _short(
        entry["runs"] if entry["type"] == "command" else f"{entry['type']}: {entry['runs']}"
    )
    return [
        f"{entry['path']}:{entry['line']}",
        _short(entry["matcher"] or "*") + (f" if {_short(entry['if'])}" if entry["if"] else ""),
        runs,
        ", ".join(entry["can"] + ["?"] * (not entry["complete"])) or "-",
        ", ".join(effect + size * (effect == "adds context") for effect in cost["effects"]),
    ]


def _list_summary(entries: list[dict[str, Any]]) -> str:
    if not entries:
        return "No hooks were found."
    firing = f", of which {sum(entry['fires'] for entry in entries)} would fire" if "fires" in entries[0] else ""
    unsure = " A ? marks a hook that may do more than hooklint could see." * any(
        not entry["complete"] for entry in entries
    )
    return f"{plural(len(entries), 'hook')}{firing}.{unsure}"


def _run_data(session: Session, result: RunResult) -> dict[str, Any]:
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
        "skipped_files": _skipped_files(session),
    }
    decided = _decision_data(result.decision) if result.decision else dict.fromkeys(("decision", "reason", "source"))
    return {"verdict": result.verdict, "loops": result.loops} | decided | seen | details


def _runs(result: HookResult) -> str:
    return "(outside the project)" if result.hook.document.source.private else result.hook.summary


def _block(label: str, content: str) -> Iterator[str]:
    lines = content.strip().splitlines()
    shown = lines[:_SHOWN_LINES] + [f"({plural(len(lines) - _SHOWN_LINES, 'more line')})"] * (len(lines) > _SHOWN_LINES)
    for index, line in enumerate(shown):
        yield f"{label if index == 0 else ' ' * len(label)} {printable(mask_secrets(line[:1000])[:400])}"


def _run_lines(session: Session, result: RunResult) -> Iterator[str]:
    for each in result.hooks:
        yield printable(f"{location(each.hook)}  {_short(_runs(each), 80)}")
        if each.execution is None:
            yield printable(f"  not run: {each.why_not}")
            continue
        status, stdout, stderr, seconds, failure, _ = each.execution
        yield printable(f"  {failure or f'exit {status} in {seconds * 1000:.0f} ms'}: {each.verdict}")
        yield from (*_block("  stdout:", stdout), *_block("  stderr:", stderr))
        yield from (printable(f"  discarded: {reason}") for reason in each.discarded)
        yield from _block("  new input:", "" if each.updated_input is None else machine.dump(each.updated_input))
    yield from _skipped_lines(session)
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
        yield from _decision_lines(result.decision, "Decision: ")
    yield f"Verdict: {result.verdict}"


def show_decision(session: Session, call: Call, format: str) -> None:
    payload = session.payload(call)
    decision = session.decision(call, payload)
    if format == "json":
        about = {"tool": payload["tool_name"], "input": payload["tool_input"], "mode": payload["permission_mode"]}
        _emit_json(_decision_data(decision) | about | {"skipped_files": _skipped_files(session)}, _credentials(session))
    else:
        _emit([*_decision_lines(decision), *_skipped_lines(session)], _credentials(session))


def show_run(session: Session, call: Call, format: str) -> None:
    result = run_event(session, call)
    if format == "json":
        _emit_json(_run_data(session, result), _credentials(session))
    else:
        _emit(_run_lines(session, result), _credentials(session))


def show_tests(
    files: Sequence[str], project: str | None, user: bool, plugins: Sequence[str], managed: str | None, format: str
) -> int:
    """Every file is read and checked before any hook runs. Returns the exit status."""
    planned = []
    for path in files or [os.path.join(Session(project or ".").root, DEFAULT_NAME)]:
        cases = read_cases(relative(absolute(path), absolute(".")))
        session = Session(project or os.path.dirname(absolute(path)), user, plugins, managed)
        for case in cases:
            try:
                session.payload(case.call)
            except UsageError as error:
                raise UsageError(f"{case.name}: {error}") from None
            planned.append((session, case))
    entries, credentials = [], _credentials(*{session for session, _ in planned})
    for session, case in planned:
        result = run_event(session, case.call)
        mismatches = case.mismatches(result)
        entries.append(
            {"name": case.name, "passed": not mismatches, "mismatches": mismatches, "run": _run_data(session, result)}
        )
        if format == "text":
            details = [*map(printable, mismatches), *filter(None, _run_lines(session, result))] if mismatches else []
            _emit(
                [f"{'FAILED' if mismatches else 'ok'}  {printable(case.name)}", *(f"    {line}" for line in details)],
                credentials,
            )
    failed = sum(not entry["passed"] for entry in entries)
    if format == "json":
        _emit_json({"tests": entries}, credentials)
    else:
        emit([f"{len(entries) - failed} passed, {failed} failed"])
    return int(bool(failed))
