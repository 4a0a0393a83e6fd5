"""Mistakes in reading the input and passing it on."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.edits import Repair
from hooklint.core.source import Span
from hooklint.rules.helpers.audience import may_run_on_linux
from hooklint.rules.helpers.evidence import first_launch
from hooklint.rules.registry import Problem, Survey, also, family
from hooklint.scripts.analysis import (
    TERMINAL,
    Analysis,
    DeviceOpen,
    EarlyRead,
    FileText,
    Launch,
    PayloadStored,
    SplitInput,
    StdinHoldsProgram,
    StdinRead,
    Tag,
)

rule = family("Input")


@rule("error")
def stdin_read_twice(analysis: Analysis) -> Iterator[Problem]:
    """The input is read a second time, or a here-document has taken its place.

    Stdin can be read once. `python3 - <<EOF` gets its program there, and so no input.

    Bad (script on PreToolUse Bash):
        tool=$(jq -r .tool_name)
        logger "$tool $(jq -r .tool_input.command)"
    Good:
        input=$(cat)
        logger "$(jq -r '"\\(.tool_name) \\(.tool_input.command)"' <<<"$input")"
    """
    for read in analysis.trace.every(StdinRead):
        if not read.earlier or read.may_be_empty or _follows_a_crash(read) or _is_an_option(analysis, read):
            continue
        if _may_not_start(analysis, read.earlier):
            continue
        if read.earlier.text.lower() == "$input" and analysis.language_at(read.earlier) == "powershell":
            if _is_a_fallback(read.earlier, read):
                continue
            message = "PowerShell reads stdin beforehand for a script that names `$input`, so this gets nothing"
            cure = "give that variable another name throughout; or read `$input` alone"
        elif not _is_a_second_try(analysis, read):
            message = "stdin has already been read, so this gets nothing"
            cure = "read it once into a variable, and use that"
        elif any(outcome.status == 2 for outcome in analysis.outcomes):
            message = "after an exit 2 the command starts this script again, and then this gets nothing"
            cure = "pick the interpreter with `command -v`, and start the script once"
        else:
            continue
        yield Problem(read.span, message, cure, related=[(read.earlier, "first read here")])
        break
    for span in analysis.places(StdinHoldsProgram):
        yield Problem(
            span,
            "stdin holds this program's own text, so the input is not there",
            "pass the program in a file or as an argument (`python3 -c`, `node -e`), and pipe the input to it",
        )


def _is_a_fallback(mention: Span, read: StdinRead) -> bool:
    """PowerShell's `$input` is read after stdin, and not assigned."""
    return mention.start > read.span.start and not mention.source.text[mention.end :].lstrip().startswith("=")


def _follows_a_crash(read: StdinRead) -> bool:
    return any(Tag.FAILURE in cause.sources for cause in read.cause.chain() if cause.tested)


def _may_not_start(analysis: Analysis, earlier: Span) -> bool:
    """As in `pwsh hook.ps1 || bash hook.sh`: where the first interpreter is missing, the second gets the input."""
    launch = first_launch(analysis, earlier.source.path)
    return bool(launch and launch.is_tried and launch.in_command and analysis.language_at(earlier) == "powershell")


def _is_a_second_try(analysis: Analysis, read: StdinRead) -> bool:
    """As in `python3 hook.py || python hook.py`, which is meant for a start that fails."""
    starts = _starts_before(analysis, read)
    is_same_script = read.earlier is not None and read.earlier.source is read.span.source
    return is_same_script and len({each.span for each in starts}) > 1 and starts[0].is_tried


def _starts_before(analysis: Analysis, read: StdinRead) -> list[Launch]:
    return [each for each in analysis.trace.launches if each.real == read.span.source.path and each.order < read.order]


def _is_an_option(analysis: Analysis, read: StdinRead) -> bool:
    """A helper script that reads stdin only after a test of its own, as when it gets no arguments."""
    helpers = [each for each in _starts_before(analysis, read) if not each.in_command and each.how != "source"]
    return bool(helpers) and any(each.tested and each.depth > helpers[-1].cause.depth for each in read.cause.chain())


@rule("error", hardens=True)
def stdin_not_ready(analysis: Analysis) -> Iterator[Problem]:
    """Node's `process.stdin.read()` does not wait for the input, or PowerShell's `$input` does not hold it.

    The first returns only what is already buffered, and at the start of a script that is always null. The second is
    empty in a script that is called with `&`, unless the command pipes it on.

    Bad (.js script on PreToolUse Bash):
        const input = JSON.parse(process.stdin.read() ?? "{}");
    Good:
        const input = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
    """
    for span in analysis.places(EarlyRead):
        if analysis.language_at(span) == "powershell":
            message = "nothing is piped into this script, so `$input` is empty and the hook never sees its input"
            yield Problem(span, message, "use `[Console]::In.ReadToEnd()`")
            continue
        message = "nothing is buffered yet, so this returns null and the hook never sees its input"
        yield Problem(span, message, 'use `fs.readFileSync(0, "utf8")`')


@rule("warning")
def stdio_device_path(survey: Survey) -> Iterator[Problem]:
    """`/dev/stdin`, `/dev/stderr` or `/dev/tty` is opened by name.

    The client's streams are sockets, which Linux cannot open by path, and hooks have no terminal. A read whose
    failure is handled, in a hook that has no use for the input, is a note. So is any of this where `platforms`
    leaves out Linux, or in the personal hooks of a Mac.

    Bad (script on PreToolUse Bash):
        if grep -q publish; then echo "Use CI" >/dev/stderr; exit 2; fi
    Good:
        if grep -q publish; then echo "Use CI" >&2; exit 2; fi
    """
    for study in survey.studies:
        for problem in study.ask_all(_sockets_opened):
            level = problem.level if may_run_on_linux(study.hook, survey.project) else "note"
            yield problem._replace(hook=study.hook, level=level)


@also(stdio_device_path)
def _terminal_opened(analysis: Analysis) -> Iterator[Problem]:
    for opened in analysis.effects(DeviceOpen):
        if opened.name == TERMINAL and not opened.has_fallback:
            cure = "for a bell, a title or a notification, return `terminalSequence` in JSON"
            cure += "; for a text, `systemMessage`" * analysis.event.tells_user
            cure += "; for a question, the permission `ask`" * analysis.event.has_permission_decision
            yield Problem(opened.span, "hooks have no terminal, so opening `/dev/tty` fails", cure)


def _sockets_opened(analysis: Analysis) -> Iterator[Problem]:
    for opened in analysis.effects(DeviceOpen):
        span, name = opened.span, opened.name
        if name != TERMINAL and not _has_other_way(analysis, opened):
            is_input = name.endswith(("in", "0"))
            cure = (
                "read descriptor 0 itself"
                if is_input
                else 'print the text to the descriptor itself, as in `echo "$text" >&2`'
            )
            message = f"on Linux, opening `{name}` fails in a hook, whose streams are sockets"
            is_idle = is_input and opened.has_fallback and not _uses_the_input(analysis, span)
            yield Problem(span, message, cure, _by_descriptor(analysis, opened), "note" if is_idle else None)


def _uses_the_input(analysis: Analysis, read_at: Span) -> bool:
    trace = analysis.trace
    written = (write.value.sources for outcome in analysis.outcomes for write in outcome.writes)
    uses = trace.tested.union(trace.used, *written, *(each.text.sources for each in trace.every(FileText)))
    takes_a_field = any(read.name for read in analysis.reads_of("input"))
    line, is_kept = read_at.in_file().line, bool(trace.every(PayloadStored))
    may_reach_a_gap = any(is_kept or gap.span.in_file().line == line for gap in trace.gaps)
    return takes_a_field or bool(uses & {Tag.PAYLOAD, Tag.EVENT_DATA}) or may_reach_a_gap


def _has_other_way(analysis: Analysis, opened: DeviceOpen) -> bool:
    """The input is also read in a way that works, such as after this one has failed."""
    by_name = [span.in_file() for span in analysis.places(DeviceOpen)]
    others = (span.in_file() for span in analysis.places(StdinRead))
    works = any(
        not any(
            read.source is name.source and read.line == name.line and read.start <= name.end + 1 for name in by_name
        )
        for read in others
    )
    return opened.name.endswith(("in", "0")) and works


def _by_descriptor(analysis: Analysis, opened: DeviceOpen) -> Repair | None:
    number = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}.get(opened.span.text)
    edits = None if number is None else analysis.edits_at(opened.span).use_descriptor(opened.span, number)
    return Repair(f"Use descriptor {number}", edits) if edits else None


@rule("note", hardens=True)
def split_input_path(analysis: Analysis) -> Iterator[Problem]:
    """The input's path goes through `xargs` or an unquoted expansion.

    A path with a space arrives as several arguments.

    Bad (command on PostToolUse Edit):
        jq -r .tool_input.file_path | xargs npx prettier --write
    Good:
        npx prettier --write "$(jq -r .tool_input.file_path)"
    """
    for span in analysis.places(SplitInput):
        yield Problem(
            span, "a file path with a space is split into several arguments here", "pass it as one quoted argument"
        )
