"""What `hooklint hook` says about an edit of a file that hooks depend on."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial

from hooklint.core.bundle import EVENT_NAME, NESTED, Json
from hooklint.core.errors import MAX_FEEDBACK_SECONDS, UsageError
from hooklint.core.finding import Finding
from hooklint.core.source import Source
from hooklint.core.text import plural, printable
from hooklint.engine.brought import brought_by_edit
from hooklint.engine.reach import Reach
from hooklint.engine.studying import OutOfTime, Pace
from hooklint.engine.targets import Setup
from hooklint.engine.workers import usable_cores
from hooklint.report.ranking import repeats
from hooklint.report.text import other_places

_MAX_ENTRIES = 10
_MAX_OTHER_PLACES = 3  # lines


def reply_to_edit(reach: Reach, payload: Json, event: str) -> Json:
    setup = Setup(store=reach.store, pace=Pace(usable_cores(), time.monotonic() + MAX_FEEDBACK_SECONDS))
    try:
        findings = brought_by_edit(reach, setup, partial(_former_text, payload))
    except OutOfTime:
        raise UsageError(
            f"these hooks take over {MAX_FEEDBACK_SECONDS} seconds; `hooklint check` has no limit"
        ) from None
    own = [each for each in findings if each.rule == "internal-error"]
    reply: Json = {"systemMessage": own[0].message} if own else {}
    if faults := [each for each in findings if each not in own]:
        reply[NESTED] = {EVENT_NAME: event, "additionalContext": "\n".join(_lines(faults))}
    return reply


def _former_text(payload: Json, present: Source) -> str | None:
    """The client gives the old text with LF, whatever the file had. Without it, an Edit is undone if that is sure."""
    response, given = payload.get("tool_response"), payload["tool_input"]
    text = response.get("originalFile") if isinstance(response, dict) else None
    old, new = given.get("old_string"), given.get("new_string")
    if old == "" and not text:
        return None
    if not isinstance(text, str):
        now = present.text.replace("\r\n", "\n")
        if not (
            isinstance(old, str) and isinstance(new, str) and new and (now.count(new) == 1 or given.get("replace_all"))
        ):
            return None
        text = now.replace(new, old)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\n", present.newline)


def _lines(findings: list[Finding]) -> Iterator[str]:
    groups = repeats(findings)
    yield f"hooklint: this edit brought {plural(len(findings), 'fault')} into Claude Code's hooks or settings."
    for group in groups[:_MAX_ENTRIES]:
        first, others = group[0], list(other_places(group))
        place = f"{printable(first.path)}:{first.line}"
        yield f"{place}: {first.severity}[{first.rule}] {first.message}. Cure: {first.help}"
        if others:
            rest = " and elsewhere" if len(others) > _MAX_OTHER_PLACES else ""
            yield f"  Also at {'; '.join(others[:_MAX_OTHER_PLACES])}{rest}"
    if len(groups) > _MAX_ENTRIES:
        yield "`hooklint check` shows the rest."
