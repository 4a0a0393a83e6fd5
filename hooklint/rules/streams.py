"""Mistakes in reading the input and passing it on."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.edits import Repair
from hooklint.core.source import Span
from hooklint.rules.registry import Problem, family, replace
from hooklint.scripts.analysis import Analysis
from hooklint.scripts.library.disk import TERMINAL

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
    for span, first in analysis.trace.remarks("second-read")[:1]:
        is_drain = re.match(r"\s*&?>\s*/dev/null", span.source.text[span.end :]) and span.text == "cat"
        if not is_drain and not re.match(
            r"read |head |.*(?:\.readline|stdin\.read)\(\)$",
            first.text if "javascript" in first.source.parsed or "shell" in first.source.parsed else "",
        ):
            message = "stdin has already been read, so this gets nothing"
            yield Problem(
                span, message, "read it once into a variable, and use that", related=[(first, "first read here")]
            )
    for span, _ in analysis.trace.remarks("stdin-is-program"):
        yield Problem(
            span,
            "stdin holds this program's own text, so the input is not there",
            "pass the program with `-c` or in a file",
        )


@rule("error")
def stdin_not_ready(analysis: Analysis) -> Iterator[Problem]:
    """Node's `process.stdin.read()` is called without waiting for the input.

    It returns only what is already buffered, and at the start of a script that is always null.

    Bad (.js script on PreToolUse Bash):
        const input = JSON.parse(process.stdin.read() ?? "{}");
    Good:
        const input = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
    """
    for span, _ in analysis.trace.remarks("buffered-read"):
        sources = (span.source, *analysis.trace.scripts.values())
        if any(re.search(r"readable|await|\.(?:on|once|then)\(|set[TI]\w+\(", source.text) for source in sources):
            return
        message = "nothing is buffered yet, so this returns null and the hook never sees its input"
        yield Problem(span, message, 'use `fs.readFileSync(0, "utf8")`')


@rule("warning")
def stdio_device_path(analysis: Analysis) -> Iterator[Problem]:
    """`/dev/stdin`, `/dev/stderr` or `/dev/tty` is opened by name.

    The client's streams are sockets, which Linux cannot open by path, and hooks have no terminal.

    Bad (script on PreToolUse Bash):
        if grep -q publish; then echo "Use CI" >/dev/stderr; exit 2; fi
    Good:
        if grep -q publish; then echo "Use CI" >&2; exit 2; fi
    """
    for span, (name, language) in analysis.trace.remarks("device"):
        if name == TERMINAL:
            yield Problem(
                span,
                "hooks have no terminal, so opening `/dev/tty` fails",
                "return `terminalSequence` or `systemMessage` in JSON",
            )
        elif not re.search(r"readFileSync\((?:0|process\.stdin\.fd)|\|\| *cat\b", span.source.text):
            cure = (
                "read descriptor 0 itself"
                if name.endswith(("in", "0"))
                else "write to the descriptor itself, as in `>&2`"
            )
            yield Problem(
                span,
                f"on Linux, opening `{name}` fails in a hook, whose streams are sockets",
                cure,
                _by_descriptor(span, name, language),
            )


def _by_descriptor(span: Span, name: str, language: str) -> Repair | None:
    text, number = span.source.text, {"/dev/stdin": "0", "/dev/stdout": "1", "/dev/stderr": "2"}.get(name)
    before = text[max(span.start - 40, 0) : span.start]
    if span.text != name or number is None:
        return None
    if language != "shell":
        is_argument = number == "0" and re.search(r"""(?:readFileSync|open)\(["']$""", before)
        return replace(span.part(-1, len(name) + 1), number) if is_argument else None
    if redirect := re.search(r"(?<![&<>(])(>>?|<) *$", before):
        return replace(span.part(redirect.start() - len(before), len(name)), f"{redirect[1][0]}&{number}")
    if capture := re.search(r"(?<=\$\()< *$", before):
        return replace(span.part(capture.start() - len(before), len(name)), "cat")
    return replace(span, "-") if number == "0" and before.endswith("cat ") else None


@rule("note")
def split_input_path(analysis: Analysis) -> Iterator[Problem]:
    """The input's path goes through `xargs` or an unquoted expansion.

    A path with a space arrives as several arguments.

    Bad (command on PostToolUse Edit):
        jq -r .tool_input.file_path | xargs npx prettier --write
    Good:
        npx prettier --write "$(jq -r .tool_input.file_path)"
    """
    for span, _ in analysis.trace.remarks("split-input"):
        yield Problem(
            span, "a file path with a space is split into several arguments here", "pass it as one quoted argument"
        )
