"""Scripts that expect the input in variables or arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from hooklint.core.source import Source, per_source
from hooklint.core.text import code, series
from hooklint.rules.fields import has_real_alternative
from hooklint.rules.intent import awaited_argument, code_of, words_of
from hooklint.rules.registry import Problem, Survey, family
from hooklint.scripts.analysis import EXPORTS, Analysis, FileText, Read, known_text, reads, wording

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
    exports = {
        name: each
        for each in survey.analyses
        for written in each.trace.every(FileText)
        if known_text(written.path) == EXPORTS
        for name in re.findall(r"export (\w+)=", wording(written.text))
    }
    for analysis in survey.analyses:
        seen = set()
        for read in analysis.reads_of("env"):
            problem = _unset(analysis, read, exports) if read.name not in seen else None
            if problem:
                seen.add(read.name)
                yield problem._replace(hook=analysis.hook)


def _unset(analysis: Analysis, read: Read, exports: dict[str, Analysis]) -> Problem | None:
    name, trace, host, event = read.name[0], analysis.trace, analysis.host, analysis.event
    in_command = read.span.source.path == analysis.hook.document.source.path
    if name in host.project.env or (name.islower() and "_" not in name and name not in exports and not in_command):
        return None
    same = analysis.reads_of("env", name)
    matters = any(other in trace.tested or other in trace.used for other in same)
    known = event.bundle.variables.get(name, {})
    if "path" in known and "events" in known and not analysis.hook.is_given(name):
        cure = f"register the hook on {series(known['events'], 'or')}"
        return Problem(read.span, f"`{name}` is not set on {event.name}", cure, unless_shared=True)
    field = host.imagined(read)
    if field is not None:
        real = next((other for other, facts in event.bundle.variables.items() if facts.get("field") == field), None)
        if _is_excused(analysis, read, field, real) or any(has_real_alternative(analysis, other) for other in same):
            return None
        cure = f"use `{real}`" if real else f"read {f'`{field}` from ' * bool(field)}the JSON on stdin"
        is_minor = (real and read in trace.defaulted) or not (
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
    writer = exports.get(name)
    is_own = (
        not known
        and re.fullmatch(r"(?!PATH$|HOME$|NODE_|PYTHON|LANG|LC_)\w+", name)
        and read not in analysis.alternatives
    )
    if writer and writer.hook.event is not event and is_own and read in trace.tested:
        message = f"{code(name)} is only written to `CLAUDE_ENV_FILE`, which reaches the Bash tool and not hooks"
        return Problem(
            read.span,
            message,
            "keep the value in a file, or set it under `env`",
            related=[(writer.hook.span, "written by this hook")],
        )
    return None


class _Mentions(NamedTuple):
    exported: set[str]
    assigned: set[str]
    keys: set[str]


@per_source
def _mentions(source: Source) -> _Mentions:
    text = code_of(source)
    exports = r"""export (\w+)=(?!"?\$\{?\1)|["'](\w+)["'](?:\] = |: )|env\.(\w+) = """
    return _Mentions(
        {"".join(names) for names in re.findall(exports, text)},
        set(re.findall(r"(?<![\w$])(\w++)=", text)),
        set(re.findall(r"""[."'](\w+)""", text)),
    )


def _is_excused(analysis: Analysis, read: Read, field: str, real: str | None) -> bool:
    """The variable is the script's own, or one source among others that do work."""
    trace, name, source = analysis.trace, read.name[0], read.span.source
    mentions, wanted = _mentions(source), field.split(".")
    if name in mentions.exported or (real and real in code_of(source)):
        return True
    if not analysis.is_complete and name in mentions.assigned:
        return True
    names_the_field = wanted[-1] in mentions.keys if field else bool(mentions.keys)
    if (trace.reads_stdin or not analysis.is_complete) and names_the_field:
        return True
    return trace.reads_stdin and (not field or bool(analysis.reads_of("input", *wanted)))


@rule("error")
def input_not_in_arguments(analysis: Analysis) -> Iterator[Problem]:
    """A script expects the input in arguments that its command does not pass.

    The client adds no arguments: the input is JSON on stdin.

    Bad (script on PreToolUse Bash):
        command="$1"
        case "$command" in *publish*) echo "Use CI" >&2; exit 2;; esac
    Good:
        command=$(jq -r .tool_input.command)
        case "$command" in *publish*) echo "Use CI" >&2; exit 2;; esac
    """
    trace = analysis.trace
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
        and all(each.status and re.search(r"(?i)\busage\b", words_of(each.writes)) for each in analysis.usual)
    ):
        yield Problem(
            counted[0].span, "the command passes no arguments, so the script only ever prints its usage", cure
        )
