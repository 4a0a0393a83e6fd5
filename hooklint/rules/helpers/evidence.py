"""Questions about a hook and its effects that several rules ask."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from hooklint.core.bundle import Bundle
from hooklint.core.source import Span
from hooklint.project.condition import pattern_kind
from hooklint.project.hook import Hook
from hooklint.rules.helpers.sites import Site, deciding_site
from hooklint.scripts.analysis import (
    NOTHING,
    Analysis,
    Cause,
    Choice,
    Input,
    InstalledRun,
    Json,
    Launch,
    List,
    Object,
    ProgramRun,
    Sample,
    Sources,
    StatusRead,
    Text,
    Value,
    known_text,
    parts_of,
    program_name,
    reads,
    wording,
)


def follows_the_model(hook: Hook) -> bool:
    """Whether the hook's working directory is wherever the model's last `cd` has left the session."""
    pin = hook.project.env.get(hook.event.bundle.environment["pinsWorkingDirectory"], "0")
    return pin in ("0", "false", "") and "startsInRoot" not in hook.event.facts


def runs_commands(tools: Iterable[str], bundle: Bundle) -> bool:
    return any(pattern_kind(tool, bundle) == "command" for tool in tools)


def first_launch(analysis: Analysis, path: str) -> Launch | None:
    return next((launch for launch in analysis.trace.launches if launch.real == path), None)


def reads_of_status_0(analysis: Analysis, only_strict: bool = False) -> list[StatusRead]:
    """One read for each place where the status is 0 every time; with `only_strict`, and under `set -e`."""
    others = {
        read.span
        for read in analysis.trace.every(StatusRead)
        if getattr(read.status, "value", 1) != 0 or (only_strict and not read.is_strict)
    }
    return [read for read in analysis.effects(StatusRead) if read.span not in others]


def encloses(outer: Span, inner: Span) -> bool:
    outer, inner = outer.in_file(), inner.in_file()
    return outer.source is inner.source and outer.start <= inner.start and inner.end <= outer.end


def program_of(run: ProgramRun | InstalledRun) -> str:
    """Its name without a folder or a version; empty if it is computed."""
    return program_name(known_text(run.words[0]) or "")


def arguments_of(run: ProgramRun | InstalledRun) -> list[str]:
    """With an ellipsis for whatever is not known."""
    return [wording(word) for word in run.words[1:]]


def command_line(run: ProgramRun | InstalledRun) -> str:
    return " ".join([program_of(run), *arguments_of(run)])


def shebangs(analysis: Analysis) -> Iterator[tuple[Launch, Span, list[str]]]:
    """Each start of a script through its shebang, with that line and its words."""
    for launch in analysis.trace.launches:
        source = analysis.trace.scripts.get(launch.real or "")
        if launch.how == "direct" and source and source.text.startswith("#!"):
            yield launch, source.first_line, source.first_line.text[2:].split()


def literals_in(value: Value, depth: int = 8) -> Iterator[str]:
    """The known pieces of a text, also inside its choices and in what it spells out as JSON."""
    if (text := known_text(value)) is not None:
        yield text
    for member in members_of(value) if text is None and depth else ():
        yield from literals_in(member, depth - 1)


def members_of(value: Value) -> Iterable[Value]:
    match value:
        case Text():
            return value.parts
        case Choice():
            return (arm for _, arm in value.arms)
        case Json():
            return [value.value]
        case Sample():
            return [value.text]
        case Object():
            return value.fields.values()
        case List():
            return value.items
    return ()


def field_in(text: Value) -> str | None:
    """The name of the input field that the text is, unchanged but for a line end."""
    parts = [part for part in parts_of(text) if known_text(part) != "\n"]
    return parts[0].path[-1] if len(parts) == 1 and type(parts[0]) is Input and parts[0].path else None


def is_of_the_transcript(sources: Sources) -> bool:
    return any(read.name and read.name[0].endswith("transcript_path") for read in reads(sources, "input"))


def is_absolute_path(text: Value, analysis: Analysis) -> bool:
    """Whether the text is a path just as the client sends it."""
    return field_in(text) in analysis.event.bundle.input_roles["absolutePaths"]


def is_nested_powershell(analysis: Analysis, span: Span) -> bool:
    """Whether the command hands this code to PowerShell through a POSIX shell."""
    return analysis.language_at(span) == "powershell" and analysis.hook.text("shell") != "powershell"


def inline_powershell(command: str) -> str | None:
    """The rest of a command, from the code that it gives to PowerShell with `-Command`."""
    found = re.search(r"(?i)\b(?:pwsh|powershell)\b.*? -c(?:ommand)? ", command)
    return command[found.end() :] if found else None


def tests_field(analysis: Analysis, field: str) -> bool:
    return any(read in analysis.trace.tested for read in analysis.reads_of("input", field))


def tested_before(cause: Cause) -> Sources:
    return NOTHING.union(*(each.sources for each in cause.chain()))


def refusal_sites(analysis: Analysis) -> list[Site]:
    """Where the hook objects or asks."""
    refusals = (each for each in analysis.usual if each.verdict.objects_or_asks)
    return list(filter(None, map(deciding_site, refusals)))


def refusal_grounds(analysis: Analysis) -> Sources:
    """All that decides whether it does."""
    return NOTHING.union(*(site.tests for site in refusal_sites(analysis)))


def consequence(hook: Hook, status: int, may_refuse: bool = True) -> str:
    """What it costs when the hook fails to start with this status."""
    event = hook.event
    if event.exit2 == "block" and not hook.is_async and (status == 2 or (status and hook.fails_closed)):
        return f"the hook fails with exit {status} and blocks {event.action} every time"
    is_guard = may_refuse and event.is_guard and event.exit2 == "block" and not hook.is_async
    return "the hook never runs" + (", and allows everything" if is_guard else "")
