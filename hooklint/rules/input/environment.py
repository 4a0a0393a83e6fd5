"""Scripts that expect the input in variables or arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.text import code, series
from hooklint.rules.helpers.arguments import awaited_argument, rejected_arguments
from hooklint.rules.helpers.input_names import counterparts, how_to_read, meant_field, where_failures_go
from hooklint.rules.helpers.intent import says, words_of
from hooklint.rules.helpers.sites import is_stuck_in
from hooklint.rules.input.fields import has_real_alternative, sends
from hooklint.rules.registry import Problem, Survey, family
from hooklint.scripts.analysis import (
    EXPORTS,
    Analysis,
    FileRead,
    FileText,
    KeyRead,
    ProgramRun,
    Read,
    Tag,
    World,
    known_text,
    reads,
    wording,
)

rule = family("Input")


@rule("error")
def unknown_env_var(survey: Survey) -> Iterator[Problem]:
    """Event data is expected in a variable that the client never sets, or not on this event.

    No variable carries the tool's input, a file's path or the prompt: they are JSON on stdin. What a hook writes to
    `CLAUDE_ENV_FILE` reaches the Bash tool, not other hooks.

    Bad (command on PostToolUse Edit):
        npx prettier --write "$CLAUDE_FILE_PATHS"
    Good:
        npx prettier --write "$(jq -r .tool_input.file_path)"
    """
    exports = {name: study.hook for study in survey.studies for name in study.ask_all(_exported)}
    # A script's first finding is the one shown, and the advice for an event with a tool is the fuller.
    for study in sorted(survey.studies, key=lambda each: not each.hook.event.has_tool):
        names = study.ask(_variables) if exports else ()
        writers = tuple((name, exports[name].event is not study.hook.event) for name in names if name in exports)
        for name, problem in study.ask_all(_unset_variables, writers):
            related = [(exports[name].span, "written by this hook")] if name else []
            yield problem._replace(hook=study.hook, related=related)


def _exported(analysis: Analysis) -> Iterator[str]:
    """Not one that the hook only passes on: that comes from the client's own environment, which hooks inherit."""
    for written in analysis.trace.every(FileText):
        if known_text(written.path) == EXPORTS:
            inherited = {read.name[0] for read in reads(written.text.sources, "env")}
            yield from (name for name in re.findall(r"export (\w+)=", wording(written.text)) if name not in inherited)


def _variables(analysis: Analysis) -> list[str]:
    return sorted({read.name[0] for read in analysis.reads_of("env")})


def _unset_variables(analysis: Analysis, writers: tuple[tuple[str, bool], ...]) -> Iterator[tuple[str | None, Problem]]:
    """`writers` has the variables that some hook exports, and whether on another event. Yields such a name too."""
    exports, seen = dict(writers), set()
    for read in analysis.reads_of("env"):
        name = read.name[0]
        if name in seen or name in analysis.hook.project.env:
            continue
        if problem := _never_set(analysis, read, name in exports):
            seen.add(name)
            yield None, problem
        elif exports.get(name) and _awaits_export(analysis, read):
            seen.add(name)
            message = f"{code(name)} is written to `CLAUDE_ENV_FILE`, which reaches the Bash tool and not hooks"
            yield name, Problem(read.span, message, "keep the value in a file, or set it under `env`")


def _never_set(analysis: Analysis, read: Read, is_exported: bool) -> Problem | None:
    name, trace, host, event = read.name[0], analysis.trace, analysis.host, analysis.event
    in_command = read.span.source.path == analysis.hook.document.source.path
    if name.islower() and "_" not in name and not is_exported and not in_command:
        return None
    same = analysis.reads_of("env", name)
    matters = any(other in trace.tested or other in trace.used for other in same)
    known = event.bundle.variables.get(name, {})
    if "path" in known and "events" in known and not analysis.hook.is_given(name):
        message = f"`{name}` is not set on {event.name}"
        cure = f"do this part in a hook on {series(known['events'], 'or')}, or keep the value in a file of your own"
        return Problem(read.span, message, cure, unless_shared=True) if matters or in_command else None
    field = "" if _taken_for_the_input(analysis, read) else host.imagined(read)
    if field is not None:
        real = next((other for other, facts in event.bundle.variables.items() if facts.get("field") == field), None)
        if _is_excused(analysis, name, field, real) or any(has_real_alternative(analysis, other) for other in same):
            return None
        cure = f"use `{real}`" if real else _from_stdin(analysis, name, field)
        is_bare = not name.startswith(tuple(event.bundle.environment["imaginedPrefixes"]))
        may_be_own = is_bare and bool(field) and read not in trace.tested
        is_minor = ((real or may_be_own) and read in trace.defaulted) or not (
            matters
            or in_command
            or any(read in write.value.sources for each in analysis.outcomes for write in each.stdout.writes)
        )
        return Problem(
            read.span,
            f"the client never sets `{name}`, so its value never arrives",
            cure,
            level="note" if is_minor else None,
        )
    return None


def _from_stdin(analysis: Analysis, name: str, field: str) -> str:
    event, wanted = analysis.event, tuple(field.split("."))
    tools: list[str | None] = [*analysis.hook.tools] or [None]
    if not field:
        return "read the JSON on stdin"
    if field == "tool_response" and (elsewhere := where_failures_go(event, name)):
        return elsewhere
    own = (name.removeprefix("CLAUDE_").lower(),)
    meant = wanted if sends(event, tuple(tools), wanted) and field != "agent_type" else None
    meant = meant or meant_field(event, tools, own) or meant_field(event, tools, wanted[-1:])
    kin = (name for tool in filter(None, tools) for name in counterparts(event.bundle, wanted[-1], tool))
    meant = meant or next((("tool_input", each) for each in kin), None)
    if meant is None:
        return f"the input of {event.name} has no `{field}` here either: get the value in another way"
    return "from the JSON on stdin, " + how_to_read(event, tools, own, meant, [])


def _awaits_export(analysis: Analysis, read: Read) -> bool:
    """The hook tests a variable of the project's own, and has no other source for its value."""
    name = read.name[0]
    is_own = name not in analysis.event.bundle.variables and not re.match(r"PATH$|HOME$|NODE_|PYTHON|LANG|LC_", name)
    is_imagined = _taken_for_the_input(analysis, read) or analysis.host.imagined(read) is not None
    return is_own and not is_imagined and read not in analysis.alternatives and read in analysis.trace.tested


def _is_excused(analysis: Analysis, name: str, field: str, real: str | None) -> bool:
    """The variable is the hook's own, for its children, or one source among others that do work."""
    trace = analysis.trace
    if any(name in run.environment for run in trace.every(ProgramRun)):
        return True
    if real and analysis.reads_of("env", real):
        return True
    if not trace.reads_stdin:
        return False
    is_lost = Tag.PAYLOAD in trace.tested or _passes_through_a_file(analysis) or not analysis.is_complete
    if not field or analysis.reads_of("input", *field.split(".")):
        return True
    return is_lost and not (
        analysis.is_complete and analysis.can_object and is_stuck_in(analysis, World(unset=(name,)))
    )


def _passes_through_a_file(analysis: Analysis) -> bool:
    trace = analysis.trace
    copies = {wording(each.path) for each in trace.every(FileText) if Tag.PAYLOAD in each.text.sources}
    return any(wording(read.path) in copies for read in trace.every(FileRead))


def _taken_for_the_input(analysis: Analysis, read: Read) -> bool:
    """The hook never reads stdin, and takes one of the input's own fields from this variable."""
    fields = analysis.event.input_schema["properties"]
    keys = (key for key in analysis.trace.every(KeyRead) if read in key.holder and not reads(key.holder, "file"))
    is_unset = read.name[0] not in analysis.host.bundle.variables and not analysis.trace.reads_stdin
    return is_unset and any(key.name in fields and "_" in key.name and Tag.COMMAND not in key.holder for key in keys)


@rule("error")
def input_not_in_arguments(analysis: Analysis) -> Iterator[Problem]:
    """A script expects the input in arguments that its command does not pass.

    The client adds no arguments: the input is JSON on stdin. Python's argparse exits 2 on a missing argument, and also
    on one that it does not know.

    Bad (script on PreToolUse Bash):
        command="$1"
        case "$command" in *publish*) echo "Use CI" >&2; exit 2;; esac
    Good:
        command=$(jq -r .tool_input.command)
        case "$command" in *publish*) echo "Use CI" >&2; exit 2;; esac
    """
    trace = analysis.trace
    if rejection := rejected_arguments(analysis):
        message = f"the script rejects its command line, and exits 2 on every run: {code(rejection.reason, 80)[1:-1]}"
        yield Problem(rejection.span, message, "make the command and the parser agree; the input is JSON on stdin")
        return
    if trace.reads_stdin or not analysis.is_complete:
        return
    cure = "read the JSON on stdin"
    if read := awaited_argument(analysis):
        yield Problem(read.span, "the command passes no arguments, so this is always empty", cure)
        return
    counted = [read for read in reads(trace.tested, "argument") if read.name == ("*",)]
    if (
        counted
        and analysis.usual
        and all(each.status and says(words_of(each.writes), "usage") for each in analysis.usual)
    ):
        yield Problem(
            counted[0].span, "the command passes no arguments, so the script only ever prints its usage", cure
        )
