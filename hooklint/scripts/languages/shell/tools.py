"""The standard programs that hooks lean on."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.client.host import PROJECT
from hooklint.scripts.domain.process import NOWHERE, Word
from hooklint.scripts.domain.values import (
    EMPTY,
    GUESSED,
    NEWLINE,
    SPACE,
    ZERO,
    Const,
    Input,
    Json,
    Sample,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
    wording,
)
from hooklint.scripts.interpreter.comparisons import judge, mentioned_fields
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import transform, trim
from hooklint.scripts.languages.shell.builtins import Builtin, builtin, split_options
from hooklint.scripts.languages.shell.conditions import status_of
from hooklint.scripts.languages.shell.scanner import unescape
from hooklint.scripts.languages.shell.words import assign
from hooklint.scripts.launch.commands import installed, start
from hooklint.scripts.launch.programs import front_end
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import flatten

TOOLS: dict[str, Builtin] = {}


def tool(*names: str) -> Callable[[Builtin], Builtin]:
    return builtin(*names, table=TOOLS)


def _say(m: Machine, text: Value, span: Span) -> Value:
    m.write(1, concat([text, NEWLINE]), span)
    return ZERO


def _unescaped(value: Value, quotes: str = "") -> Value:
    def convert(part: Value) -> Value:
        if type(part) is not Const or "\\" not in part.value:
            return part
        return Const(unescape(part.value, quotes), part.span, part.sources, part.quoting)

    return concat(map(convert, _coalesced(value)))


def _coalesced(value: Value) -> list[Value]:
    """Joins a trailing backslash to the constant after it, so that an escape is read as one."""
    parts: list[Value] = []
    for part in parts_of(value):
        last = parts[-1] if parts else None
        if type(last) is Const and type(part) is Const and last.value.endswith("\\"):
            parts[-1] = Const(last.value + part.value, last.span, last.sources | part.sources, last.quoting)
        else:
            parts.append(part)
    return parts


@tool("echo")
def _echo(m: Machine, words: list[Word], span: Span) -> Value:
    options = ""
    while words and (first := known_text(words[0].value) or "")[:1] == "-" and re.fullmatch(r"-[neE]+", first):
        options += first
        words = words[1:]
    text = concat([part for word in words for part in (SPACE, word.value)][1:])
    if "sh" in m.process.flags and m.process.streams[1].kind != "stderr":
        if any(type(part) is Json for part in parts_of(text)):
            m.trace.remark("echo-of-json", span.find("echo"))
        if "e" in options:
            m.trace.remark("bashism", span.find("echo -e"), "`echo -e`")
    if "e" in options or "sh" in m.process.flags:
        text = _unescaped(text)
    m.write(1, text if "n" in options else concat([text, NEWLINE]), span)
    return ZERO


@tool("printf")
def _printf(m: Machine, words: list[Word], span: Span) -> Value:
    variable = wording(words[1].value) if len(words) > 1 and known_text(words[0].value) == "-v" else None
    values = [word.value for word in words[2 if variable else 0 :]]
    values = values[1:] if values and known_text(values[0]) == "--" else values
    layout, arguments = parts_of(_unescaped(values[0], '"')) if values else (), values[1:]
    parts: list[Value] = []
    while True:
        waiting = len(arguments)
        for part in layout:
            pieces = re.split(r"(%[-+ #0-9.*]*[a-zA-Z%])", part.value) if type(part) is Const else []
            parts += [part] if len(pieces) < 2 else _formatted(m, part, pieces, arguments)
        if not arguments or len(arguments) == waiting:
            break
    if variable:
        assign(m, variable, concat(parts), span)
    else:
        m.write(1, concat(parts), span)
    return ZERO


def _formatted(m: Machine, layout: Value, pieces: list[str], arguments: list[Value]) -> list[Value]:
    assert isinstance(layout, Const)
    parts: list[Value] = []
    offset, verbatim = 0, layout.span is not None and layout.span.text.count("%") == layout.value.count("%")
    raw = re.split(r"(%[-+ #0-9.*]*[a-zA-Z%])", layout.span.text) if layout.span and verbatim else []
    for index, piece in enumerate(pieces):
        width = len(raw[index]) if len(raw) == len(pieces) else 0
        place = layout.span.part(offset, offset + width) if layout.span and width else layout.span
        offset += width
        if index % 2 == 0 or piece == "%%":
            parts.append(Const(piece if index % 2 == 0 else "%", place, layout.sources, layout.quoting))
        else:
            value = arguments.pop(0) if arguments else EMPTY
            is_plain = piece in ("%s", "%b") or (piece == "%d" and known_text(value))
            parts.append(value if is_plain else m.derive(value, kind="string"))
    return parts


def input_of(m: Machine, operands: list[Word], span: Span) -> Value:
    """The named files, or else stdin."""
    if not operands:
        return m.read_stdin(span)
    return concat(
        m.read_stdin(span) if known_text(word.value) == "-" else disk.read(m, word.value, span) for word in operands
    )


def _may_fail(operands: list[Word]) -> Value:
    return (
        Unknown(kind="number") if any(known_text(word.value) not in ("-", "/dev/stdin") for word in operands) else ZERO
    )


@tool("cat")
def _cat(m: Machine, words: list[Word], span: Span) -> Value:
    operands = split_options(words)[1]
    m.write(1, input_of(m, operands, span), span)
    return _may_fail(operands) if m.in_condition else ZERO


@tool("tee")
def _tee(m: Machine, words: list[Word], span: Span) -> Value:
    content = m.read_stdin(span)
    for word in split_options(words)[1]:
        m.write_to(disk.open_for_writing(m, word.value, span), content, span)
    m.write(1, content, span)
    return ZERO


@tool("grep", "egrep", "fgrep", "rg")
def _grep(m: Machine, words: list[Word], span: Span) -> Value:
    options, operands = split_options(words, ("-e", "-f", "-m", "-A", "-B", "-C", "--include", "--exclude"))
    pattern = options.get("-e") or options.get("-f") or (operands.pop(0).value if operands else EMPTY)
    searches_folder = not operands and (options.keys() & {"-r", "-R"} or span.text.startswith("rg"))
    content = trim(m, Unknown() if searches_folder else input_of(m, operands, span), "\n")
    found: Value
    if options.keys() & {"-v", "-i", "-w", "-x", "-f", "-F"}:
        found = judge(m, "search", content, pattern, span)
        found = m.truth(m.derive(found)) if "-v" in options else found
    else:
        found = judge(m, "regex", content, pattern, span)
    m.trace.tested |= found.sources
    if "-c" in options:
        _say(m, m.choose(found, Unknown(found.sources, "number", truthy=True), Const("0")), span)
    elif not options.keys() & {"-q", "--quiet"}:
        lines = Sample(m.derive(found))
        is_edited_file = any(getattr(word.value, "path", ())[-1:] == ("file_path",) for word in operands)
        lines.raw = (getattr(content, "raw", False) or is_edited_file) and options.keys().isdisjoint(("-o", "-l"))
        m.write(1, m.choose(found, lines, EMPTY), span)
    return status_of(m, found, span)


def _filter(valued: tuple[str, ...], programs: int = 0, keeps_lines: bool = False) -> Builtin:
    """A tool that turns its input into some other text. Its first `programs` operands are not files."""

    def run(m: Machine, words: list[Word], span: Span) -> Value:
        options, operands = split_options(words, valued)
        count = 0 if options.keys() & {"-e"} else programs
        program = concat([*(word.value for word in operands[:count]), options.get("-e", EMPTY)][: count or 1])
        if "-i" in options and programs == 1:
            for word in operands[count:]:
                disk.change(m, word.value)
            return ZERO
        content = trim(m, input_of(m, operands[count:], span), "\n")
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
        m.write(1, content if keeps_value else result, span)
        if "/dev/stderr" in text:
            m.write(2, Unknown(result.sources), span)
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
    content = trim(m, m.read_stdin(span), "\n")
    if not command:
        return _say(m, m.derive(content, kind="string"), span)
    if type(content) is Input and content.path[-1:] == ("file_path",) and not re.search(r"-[0dI]|--null", options):
        m.trace.remark("split-input", span.find("xargs"))
    replaced = [Word(content, word.span) if known_text(word.value) == "{}" else word for word in command]
    outer, m.process.streams = m.process.streams, m.process.streams | {0: NOWHERE}
    status = start(m, replaced if "-I" in options else [*command, Word(content, span)], span)
    m.process.streams = outer
    return m.map(status, lambda each: Const(123, span.find("xargs")) if getattr(each, "value", 0) else each)


def _path_tool(change: Callable[[Machine, Value], Value]) -> Builtin:
    def run(m: Machine, words: list[Word], span: Span) -> Value:
        operands = split_options(words)[1]
        is_simple = len(operands) == 1 and "--relative" not in span.text
        return _say(
            m, change(m, flatten(m, operands[0].value)) if is_simple else m.derive(*(w.value for w in words)), span
        )

    return run


TOOLS["dirname"] = _path_tool(lambda m, path: transform(m, path, lambda text: posixpath.dirname(text) or "."))
TOOLS["basename"] = _path_tool(lambda m, path: transform(m, path, posixpath.basename))
TOOLS |= dict.fromkeys(("realpath", "readlink"), _path_tool(Machine.resolve))
TOOLS["pwd"] = lambda m, words, span: _say(m, m.state.get(m.process.cwd), span)
TOOLS |= dict.fromkeys(
    ("date", "mktemp", "uname", "whoami", "hostname", "id", "seq", "uuidgen"),
    lambda m, words, span: _say(m, Unknown(kind="string", truthy=True), span),
)
TOOLS |= dict.fromkeys(("chmod", "true", "sync"), lambda *_: ZERO)


@tool("mkdir")
def _mkdir(m: Machine, words: list[Word], span: Span) -> Value:
    options, operands = split_options(words)
    return disk.lock(m, operands[0].value, span) if operands and m.in_condition and "-p" not in options else ZERO


@tool("touch", "rm", "mv", "cp", "ln", "rmdir", "unlink", "truncate")
def _change(m: Machine, words: list[Word], span: Span) -> Value:
    for word in split_options(words)[1]:
        disk.change(m, word.value)
    return ZERO


@tool("sleep")
def _sleep(m: Machine, words: list[Word], span: Span) -> Value:
    seconds = re.fullmatch(r"\d{1,6}(?:\.\d+)?", wording(words[0].value) if words else "")
    if seconds and not m.in_background:
        m.trace.remark("sleep", span, float(seconds[0]))
    return ZERO


@tool("git")
def _git(m: Machine, words: list[Word], span: Span) -> Value:
    if "--show-toplevel" not in [known_text(word.value) for word in words]:
        return installed(m, [Word(Const("git"), span), *words], span)
    project = m.host.project
    is_top = project.repository is None or project.repository.top == project.root
    return _say(m, Const(PROJECT, None, frozenset() if is_top else frozenset([GUESSED])), span)


@tool("jq", "gojq", "jaq")
def _jq(m: Machine, words: list[Word], span: Span) -> Value:
    status: Value = front_end("jq").run_jq(m, words, span)
    return status
