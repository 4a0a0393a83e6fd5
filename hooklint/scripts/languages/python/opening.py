"""Reading files, and opening them."""

from __future__ import annotations

import re
from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Arguments, Stream
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    NULL,
    TRUE,
    Cell,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
    known_text,
    wording,
)
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import read_from, read_stdin
from hooklint.scripts.languages.python.attributes import library_name
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.files import (
    descriptor_number,
    file_on,
    has_flag,
    note_encoding,
    standard_file,
    stream_of,
)
from hooklint.scripts.languages.python.formatting import as_text
from hooklint.scripts.languages.python.known import after_first, is_set, known_or
from hooklint.scripts.languages.python.printing import STDOUT, flush, or_empty, write_text
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, PROPERTIES, invoke_method
from hooklint.scripts.languages.python.values import (
    Native,
    bare_text,
    field,
    is_none,
    make_bytes,
    set_field,
    type_name,
    usable,
)
from hooklint.scripts.library import disk

_MAX_LINES = 2000


# Reading


def _take(m: Machine, file: Value, span: Span, count: Callable[[str], int] | None = None) -> Value:
    """All that is left, or its first characters. The client's input is one line, and is taken whole."""
    is_stdin = descriptor_number(m, file) == 0

    def read(stream: Value) -> Value:
        waiting = m.look(m.get(stream.buffer)) if type(stream) is Stream else Unknown()
        text, rest, taken = known_text(waiting), EMPTY, None
        if count and text is not None:
            taken, rest = (Const(part, None, waiting.sources) for part in (text[: count(text)], text[count(text) :]))
            rest = rest if rest.value else EMPTY
        is_one_line = is_payload(waiting) or not count or text is not None
        remainder = rest if is_one_line else m.derive(waiting, kind="string")
        whole = read_stdin(m, span, remainder, bool(count)) if is_stdin else read_from(m, stream, span, remainder)
        if is_stdin and is_payload(whole):
            note_encoding(m, file, "read", whole, span)
        return taken or (whole if is_one_line else m.derive(whole, kind="string"))

    return m.each(stream_of(m, file), read)


def _as_read(m: Machine, file: Value, text: Value) -> Value:
    return make_bytes(text) if has_flag(m, file, "is_binary") else text


@METHODS("file.read file.read1")
def _read(m: Machine, file: Value, a: Arguments) -> Value:
    size = known_or(m, a.get(0), "")
    if size is None or (type(size) is int and size < 0):
        return _as_read(m, file, _take(m, file, a.span))
    text = _take(m, file, a.span, lambda text: size if type(size) is int else len(text))
    is_exact = type(size) is int and ((known_text(text) or "").isascii() or not has_flag(m, file, "is_binary"))
    return _as_read(m, file, text if is_exact or not m.host.is_exact else m.derive(text, kind="string"))


def _line(m: Machine, file: Value, span: Span) -> Value:
    return _take(m, file, span, lambda text: text.find("\n") + 1 or len(text))


@METHODS("file.readlines file.__iter__")
def _lines(m: Machine, file: Value, a: Arguments) -> Value:
    whole = _take(m, file, a.span)
    text = known_text(whole)
    if text is not None and text.count("\n") < _MAX_LINES:
        lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        return Cell(List(_as_read(m, file, Const(line, None, whole.sources)) for line in lines))
    if is_payload(whole):
        return Cell(List([_as_read(m, file, whole)]))
    return Cell(List([_as_read(m, file, Unknown(whole.sources, "string", truthy=True))], m.truth(whole)))


@METHODS("file.__next__")
def _next_line(m: Machine, file: Value, a: Arguments) -> Value:
    line = _line(m, file, a.span)
    return m.choose(line, _as_read(m, file, line), ABSENT)


@FUNCTIONS("input")
def _input(m: Machine, a: Arguments) -> Value:
    if a.values:
        write_text(m, STDOUT, as_text(m, a.get(0), a.span), a.span)
    line = invoke_method(m, library_name(m, "sys.stdin", a.span), "readline", a.span)
    if (text := known_text(line)) is None:
        m.risk()
        return line
    return Const(text.removesuffix("\n"), None, line.sources) if text else fail(m, "EOFError", a.span)


@METHODS("file.seek file.truncate")
def _seek(m: Machine, file: Value, a: Arguments) -> Value:
    for stream in m.leaves(stream_of(m, file)):
        if type(stream) is Stream and stream.kind != "stdin":
            m.set(stream.buffer, m.derive(m.get(stream.buffer), field(m, file, "<text>"), kind="string"))
    if field(m, file, "<text>") is not ABSENT:
        set_field(m, file, "<text>", m.derive(field(m, file, "<text>"), kind="string"))
    return Unknown(kind="number")


# Opening


def check_file(m: Machine, path: Value, span: Span) -> None:
    """In one known run, a file that is not there raises its exception."""
    if m.host.is_exact and m.decided(disk.exists(m, path, span)) is False:
        fail(m, "FileNotFoundError", span)


def open_file(m: Machine, name: Value, a: Arguments) -> Value:
    """`a` holds the arguments after the name."""
    mode, path = a.get(0, "mode", Const("r")), bare_text(m, name)
    letters = wording(mode)
    is_binary, descriptor = "b" in letters, known_or(m, name)
    if descriptor in (0, 1, 2):
        file = standard_file(m, descriptor, is_binary)
        set_field(m, file, "is_unbuffered", Const(known_or(m, a.get(1, "buffering")) in (0, 1)))
        return _configure(m, file, Arguments([], {"encoding": a.get(2, "encoding", NULL)}, a.span))
    if type_name(m, name) == "descriptor":
        return file_on(field(m, name, "stream"), is_binary)
    if "x" in letters:
        if m.host.is_exact and m.decided(disk.exists(m, path, a.span)):
            return fail(m, "FileExistsError", a.span)
        disk.lock(m, path, a.span)
    if set(letters) & set("wax+\u2026"):
        stream = disk.open_for_writing(m, path, a.span, "append" if "a" in letters else "write")
        if type(stream) is Stream and stream.kind == "file" and "+" in letters:
            m.set(stream.buffer, m.derive(disk.read(m, path, a.span), kind="string"))
        return file_on(stream, is_binary, name=path)
    if device := disk.device(m, path, a.span):
        return file_on(device, is_binary, name=path)
    check_file(m, path, a.span)
    return file_on(Stream("pipe", disk.read(m, path, a.span)), is_binary, name=path)


@METHODS("file.reconfigure")
def _configure(m: Machine, file: Value, a: Arguments) -> Value:
    if not is_none(a.keywords.get("encoding", NULL)) or (a.keywords.get("errors") and descriptor_number(m, file)):
        set_field(m, file, "is_encoded", TRUE)
    if is_set(m, a, "line_buffering") or is_set(m, a, "write_through"):
        flush(m)
        set_field(m, file, "is_unbuffered", TRUE)
    return file


def _layer(m: Machine, file: Value, is_binary: bool) -> Value:
    """Another object for the same stream."""
    content = m.look(file.state) if type(file) is Native else file
    if type(content) is not Object:
        return m.derive(file)
    return Native("file", **{**content.fields, "is_binary": Const(is_binary), "is_encoded": Const(is_binary)})


@FUNCTIONS("io.TextIOWrapper")
def _wrap(m: Machine, a: Arguments) -> Value:
    options = Arguments([], {**a.keywords, "encoding": a.get(1, "encoding", NULL)}, a.span)
    return m.each(a.get(0, "buffer"), lambda file: _configure(m, _layer(m, file, False), options))


@FUNCTIONS("codecs.getwriter codecs.getreader")
def _codec(m: Machine, a: Arguments) -> Value:
    return Native("partial", func=External("io.TextIOWrapper"), args=List([]), keywords=Object({"encoding": a.get(0)}))


@FUNCTIONS("io.StringIO")
def _in_memory(m: Machine, a: Arguments) -> Value:
    text = or_empty(m, a.get(0))
    return file_on(
        Stream("pipe", text), False, **{"<text>": EMPTY if known_text(text) == "" else m.derive(text, kind="string")}
    )


FUNCTIONS.add(
    "open io.open os.fdopen",
    lambda m, a: m.each(usable(m, a.get(0, "file")), lambda name: open_file(m, name, after_first(a))),
)
METHODS.add("file.readline", lambda m, file, a: _as_read(m, file, _line(m, file, a.span)))
METHODS.add("file.getvalue", lambda m, file, a: field(m, file, "<text>"))
METHODS.add("file.isatty", lambda m, file, a: FALSE)
METHODS.add("file.detach", lambda m, file, a: _layer(m, file, True))
METHODS.add(
    "file.fileno",
    lambda m, file, a: Unknown(kind="number") if descriptor_number(m, file) is None else field(m, file, "descriptor"),
)
PROPERTIES.add("file.buffer", lambda m, file, span: _layer(m, file, True))
PROPERTIES.add("file.closed", lambda m, file, span: FALSE if descriptor_number(m, file) is not None else Unknown())
PROPERTIES.add("file.encoding", lambda m, file, span: Unknown(kind="string", truthy=True))
