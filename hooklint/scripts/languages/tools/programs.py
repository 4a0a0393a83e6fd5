"""The standard programs that hooks lean on."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import Sleep, SplitInput
from hooklint.scripts.domain.process import NOWHERE, Word
from hooklint.scripts.domain.values import (
    EMPTY,
    NEWLINE,
    ZERO,
    Const,
    Input,
    Json,
    Pattern,
    Sample,
    Unknown,
    Value,
    concat,
    known_text,
    wording,
)
from hooklint.scripts.interpreter.comparisons import mentioned_fields
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine, Tool
from hooklint.scripts.interpreter.operations import transform, trim
from hooklint.scripts.interpreter.streams import connected, may_be, read_stdin, write, write_to
from hooklint.scripts.launch.commands import start
from hooklint.scripts.launch.installed import run_installed
from hooklint.scripts.launch.options import input_of, split_options, status_of
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import flatten
from hooklint.scripts.library.patterns import matches

TOOLS: dict[str, Tool] = {}


def tool(*names: str) -> Callable[[Tool], Tool]:
    def register(function: Tool) -> Tool:
        TOOLS.update(dict.fromkeys(names, function))
        return function

    return register


def _say(m: Machine, text: Value, span: Span) -> Value:
    write(m, 1, concat([text, NEWLINE]), span)
    return ZERO


def _may_fail(operands: list[Word]) -> Value:
    return (
        Unknown(kind="number") if any(known_text(word.value) not in ("-", "/dev/stdin") for word in operands) else ZERO
    )


@tool("cat")
def _cat(m: Machine, words: list[Word], span: Span) -> Value:
    operands = split_options(words)[1]
    is_drain = not operands and may_be(m, 1, "null")
    write(m, 1, read_stdin(m, span, is_discarded=True) if is_drain else input_of(m, operands, span), span)
    return _may_fail(operands) if m.context.in_condition else ZERO


@tool("tee")
def _tee(m: Machine, words: list[Word], span: Span) -> Value:
    content = read_stdin(m, span)
    for word in split_options(words)[1]:
        write_to(m, disk.open_for_writing(m, word.value, span), content, span)
    write(m, 1, content, span)
    return ZERO


@tool("grep", "egrep", "fgrep", "rg")
def _grep(m: Machine, words: list[Word], span: Span) -> Value:
    options, operands = split_options(words, ("-e", "-f", "-m", "-A", "-B", "-C", "--include", "--exclude"))
    pattern = options.get("-e") or options.get("-f") or (operands.pop(0).value if operands else EMPTY)
    searches_folder = not operands and (options.keys() & {"-r", "-R"} or span.text.startswith("rg"))
    content = trim(m, Unknown() if searches_folder else input_of(m, operands, span), "\n")
    found: Value
    if options.keys() & {"-v", "-i", "-w", "-x", "-f", "-F"}:
        found = matches(m, content, Pattern(pattern, "basic", None, span), span)
        found = m.truth(m.derive(found)) if "-v" in options else found
    else:
        found = matches(m, content, Pattern(pattern, "extended" if "-E" in options else "basic", "m", span), span)
    m.trace.tested |= found.sources
    if "-c" in options:
        _say(m, m.choose(found, Unknown(found.sources, "number", truthy=True), Const("0")), span)
    elif not options.keys() & {"-q", "--quiet"}:
        lines = Sample(m.derive(found))
        is_edited_file = any(getattr(word.value, "path", ())[-1:] == ("file_path",) for word in operands)
        lines.raw = (getattr(content, "raw", False) or is_edited_file) and options.keys().isdisjoint(("-o", "-l"))
        write(m, 1, m.choose(found, lines, EMPTY), span)
    return status_of(m, found, span)


def _filter(valued: tuple[str, ...], programs: int = 0, keeps_lines: bool = False) -> Tool:
    """A tool that turns its input into some other text. Its first `programs` operands are not files."""

    def run(m: Machine, words: list[Word], span: Span) -> Value:
        options, operands = split_options(words, valued)
        count = 0 if options.keys() & {"-e"} else programs
        program = concat([*(word.value for word in operands[:count]), options.get("-e", EMPTY)][: count or 1])
        if "-i" in options and programs == 1:
            for word in operands[count:]:
                disk.change(m, word.value, span)
            return ZERO
        is_partial = keeps_lines and not operands
        content = read_stdin(m, span, Unknown()) if is_partial else input_of(m, operands[count:], span)
        content = trim(m, content, "\n")
        text = wording(program)
        result = m.derive(
            content, program, kind="string", tags=mentioned_fields(m, content, program, span) if text else ()
        )
        is_raw = any(getattr(each, "raw", False) for each in m.leaves(content))
        result.raw = keeps_lines and is_raw and not re.search(r"-n? ?1\b", span.text)
        keeps_value = keeps_lines and all(
            type(each) in (Input, Json) or "\n" not in ("\n" if known_text(each) is None else wording(each))
            for each in m.leaves(content)
        )
        write(m, 1, content if keeps_value else result, span)
        if "/dev/stderr" in text:
            write(m, 2, Unknown(result.sources), span)
        return Unknown(result.sources, "number") if re.search(r"\bexit\b", text) else ZERO

    return run


TOOLS |= dict.fromkeys(("head", "tail"), _filter(("-n", "-c"), keeps_lines=True))
TOOLS |= dict.fromkeys(("sed", "gsed"), _filter(("-e",), programs=1))
TOOLS |= dict.fromkeys(("awk", "gawk"), _filter(("-F", "-v"), programs=1))
TOOLS |= dict.fromkeys(
    ("sort", "uniq", "wc", "base64", "shasum", "sha256sum", "md5sum", "md5", "cksum", "rev"), _filter(("-k", "-a"))
)
TOOLS |= {"cut": _filter(("-d", "-f", "-c")), "paste": _filter(("-d",)), "tr": _filter((), programs=9)}


@tool("xargs")
def _xargs(m: Machine, words: list[Word], span: Span) -> Value:
    count = 0
    while count < len(words) and (text := wording(words[count].value)).startswith("-"):
        count += 2 if text in ("-I", "-n", "-d", "-P", "-L") else 1
    options, command = " ".join(wording(word.value) for word in words[:count]), words[count:]
    content = trim(m, read_stdin(m, span), "\n")
    if not command:
        return _say(m, m.derive(content, kind="string"), span)
    if type(content) is Input and content.path[-1:] == ("file_path",) and not re.search(r"-[0dI]|--null", options):
        m.note(SplitInput(span.find("xargs")))
    replaced = [Word(content, word.span) if known_text(word.value) == "{}" else word for word in command]
    with connected(m, {0: NOWHERE}):
        status = start(m, replaced if "-I" in options else [*command, Word(content, span)], span)
    return m.map(status, lambda each: Const(123, span.find("xargs")) if getattr(each, "value", 0) else each)


def _path_tool(change: Callable[[Machine, Value], Value]) -> Tool:
    def run(m: Machine, words: list[Word], span: Span) -> Value:
        operands = split_options(words)[1]
        is_simple = len(operands) == 1 and "--relative" not in span.text
        return _say(
            m, change(m, flatten(m, operands[0].value)) if is_simple else m.derive(*(w.value for w in words)), span
        )

    return run


TOOLS["dirname"] = _path_tool(lambda m, path: transform(m, path, lambda text: posixpath.dirname(text) or "."))
TOOLS["basename"] = _path_tool(lambda m, path: transform(m, path, posixpath.basename))
TOOLS |= dict.fromkeys(("realpath", "readlink"), _path_tool(resolve))
TOOLS["pwd"] = lambda m, words, span: _say(m, m.get(m.process.cwd), span)
TOOLS |= dict.fromkeys(
    ("date", "mktemp", "uname", "whoami", "hostname", "id", "seq", "uuidgen"),
    lambda m, words, span: _say(m, Unknown(kind="string", truthy=True), span),
)
TOOLS |= dict.fromkeys(("true", "sync"), lambda *_: ZERO)


@tool("chmod")
def _chmod(m: Machine, words: list[Word], span: Span) -> Value:
    for word in words[1:]:
        disk.change(m, word.value, span, "mode")
    return ZERO


@tool("mkdir")
def _mkdir(m: Machine, words: list[Word], span: Span) -> Value:
    options, operands = split_options(words)
    return (
        disk.lock(m, operands[0].value, span) if operands and m.context.in_condition and "-p" not in options else ZERO
    )


@tool("touch", "rm", "mv", "cp", "ln", "rmdir", "unlink", "truncate")
def _change(m: Machine, words: list[Word], span: Span) -> Value:
    for word in split_options(words)[1]:
        disk.change(m, word.value, span)
    return ZERO


@tool("sleep")
def _sleep(m: Machine, words: list[Word], span: Span) -> Value:
    seconds = re.fullmatch(r"\d{1,6}(?:\.\d+)?", wording(words[0].value) if words else "")
    if seconds and not m.context.in_background:
        m.note(Sleep(span, float(seconds[0])))
    return ZERO


@tool("git")
def _git(m: Machine, words: list[Word], span: Span) -> Value:
    if "--show-toplevel" not in [known_text(word.value) for word in words]:
        return run_installed(m, [Word(Const("git"), span), *words], span)
    return _say(m, Const(m.host.repository_top), span)


@tool("jq", "gojq", "jaq")
def _jq(m: Machine, words: list[Word], span: Span) -> Value:
    from hooklint.scripts.languages.jq.command import run_jq  # loaded on first use

    return run_jq(m, words, span)
