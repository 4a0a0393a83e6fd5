"""What `list` prints."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hooklint.cli.console import painter
from hooklint.cli.session.common import credentials_for, emit_json, emit_masked, shortened, skipped_files, skipped_lines
from hooklint.core.text import plural, printable
from hooklint.dryrun.overview import describe
from hooklint.dryrun.payload import Call, find_event
from hooklint.dryrun.session import Session
from hooklint.report import text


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
        emit_json(
            {"hooks": entries, "skipped_files": skipped_files(session), "unchecked": passed_over},
            credentials_for(session),
        )
    else:
        emit_masked(
            [*_list_lines(entries), *skipped_lines(session), *text.unchecked_lines(unchecked), _list_summary(entries)],
            credentials_for(session),
        )


def _list_lines(entries: list[dict[str, Any]]) -> Iterator[str]:
    """The hooks that are no plugin's come first. With a call, all that matters is which fire."""
    by_plugin: dict[str | None, list[dict[str, Any]]] = {None: []}
    for entry in entries:
        by_plugin.setdefault(None if "fires" in entry else entry["plugin"], []).append(entry)
    yield from _event_lines(by_plugin.pop(None))
    for name, own in sorted(by_plugin.items()):
        apart = f"plugin {name}"
        is_apart = any(entry["only_in"] == apart for entry in own)
        aside = ", not loaded by a session here" if is_apart else ""
        yield painter()("strong", f"Plugin {name}") + f" ({plural(len(own), 'hook')}{aside})"
        shown = [entry | {"only_in": None} if entry["only_in"] == apart else entry for entry in own]
        yield from (f"  {line}".rstrip() for line in _event_lines(shown))


def _event_lines(entries: list[dict[str, Any]]) -> Iterator[str]:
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


def _list_row(entry: dict[str, Any]) -> list[str]:
    cost = entry["cost"]
    size = (
        f" ({'' if cost['is_exact'] else 'at least '}{cost['characters']:,} characters, "
        f"est. {cost['estimated_tokens']:,} tokens)"
        if cost["characters"]
        else ""
    )
    runs = ", ".join(entry["scripts"]) or shortened(
        entry["runs"] if entry["type"] == "command" else f"{entry['type']}: {entry['runs']}"
    )
    return [
        f"{entry['path']}:{entry['line']}",
        shortened(entry["matcher"] or "*") + (f" if {shortened(entry['if'])}" if entry["if"] else ""),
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
