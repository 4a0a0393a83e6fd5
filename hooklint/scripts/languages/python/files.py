"""Open files and the standard streams, with their buffering and their encoding.

A file has a `descriptor` if it is one of the standard three, and else a `stream`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import consequences, narrow
from hooklint.scripts.domain.effects import DefaultEncoding, Fork, LostOutput, Write
from hooklint.scripts.domain.origins import reads
from hooklint.scripts.domain.process import INHERITED, Arguments, Stream
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    NEWLINE,
    NULL,
    SPACE,
    TRUE,
    Cell,
    Choice,
    Const,
    External,
    Json,
    List,
    Object,
    Text,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
    wording,
)
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import length
from hooklint.scripts.interpreter.streams import may_be, read_from, read_stdin, stream_at, write, write_to
from hooklint.scripts.languages.python.attributes import library_name
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.formatting import as_text
from hooklint.scripts.languages.python.functions import SPREAD
from hooklint.scripts.languages.python.iteration import for_each
from hooklint.scripts.languages.python.known import after_first, is_set, known_or
from hooklint.scripts.languages.python.runtime import (
    FUNCTIONS,
    METHODS,
    PROPERTIES,
    VARIABLES,
    invoke_method,
    python,
    singleton,
)
from hooklint.scripts.languages.python.values import (
    Native,
    bare_text,
    field,
    for_arms,
    is_absent,
    is_none,
    make_bytes,
    set_field,
    type_name,
    underlying,
    usable,
)
from hooklint.scripts.library import disk
from hooklint.scripts.library.lists import join_items

_BUFFER = 4096  # what surely fits in the buffer of stdout
_MAX_LINES = 2000
_FLUSHED = "<flushed>"


def standard_file(m: Machine, descriptor: int, is_binary: bool = False) -> Native:
    switches = "".join(m.process.invocation.switches)
    is_encoded = "-Xutf8" in switches or _is_configured(m, "PYTHONUTF8") or _is_configured(m, "PYTHONIOENCODING")
    is_unbuffered = _is_configured(m, "PYTHONUNBUFFERED") or bool(re.search(r"-[BEIOsS]*u", switches))
    return Native(
        "file",
        descriptor=Const(descriptor),
        is_binary=Const(is_binary),
        is_encoded=Const(is_binary or is_encoded),
        is_unbuffered=Const(is_unbuffered),
    )


def _is_configured(m: Machine, name: str) -> bool:
    value = m.look(m.process.environment[name])
    if value is INHERITED:
        return (
            m.host.project.env.get(name, "0") != "0"
            or name in m.host.project.private_env
            or name in m.host.world.variables
        )
    return known_text(value) not in ("", "0") and not is_absent(value)


def _original(descriptor: int) -> Callable[[Machine, Span], Value]:
    return lambda m, span: singleton(m, f"file {descriptor}", lambda: standard_file(m, descriptor).from_the_start())


for _descriptor, _name in enumerate(("stdin", "stdout", "stderr")):
    VARIABLES.add(f"sys.{_name} sys.__{_name}__", _original(_descriptor))


def file_on(stream: Value, is_binary: bool = False, **fields: Value) -> Value:
    return Native("file", stream=stream, is_binary=Const(is_binary), **fields)


def _flag(m: Machine, file: Value, name: str) -> bool:
    return bool(m.decided(field(m, file, name)))


def _descriptor_of(m: Machine, file: Value) -> int | None:
    number: int | None = known_or(m, field(m, file, "descriptor"))
    return number


def stream_of(m: Machine, file: Value) -> Value:
    descriptor = _descriptor_of(m, file)
    return field(m, file, "stream") if descriptor is None else stream_at(m, descriptor)


def _note_encoding(m: Machine, file: Value, direction: Literal["read", "write"], text: Value, span: Span) -> None:
    """Only where the encoding is surely the default on Windows, since that is where hooks set it."""
    host = m.host
    on_windows = m.state.facts | {host.platform: host.platform.bit("windows")}
    if consequences(m.truth(field(m, file, "is_encoded")), on_windows)[0] is None:
        exposed = [part for part in parts_of(text) if direction == "read" or _may_be_wide(m, part)]
        if exposed:
            m.note(DefaultEncoding(span, direction, concat(exposed)))


def _may_be_wide(m: Machine, text: Value) -> bool:
    """Whether it may hold a character outside ASCII."""
    if type(text) is Const:
        return not str(text.value).isascii()
    if type(text) is Json:
        return not text.is_json or text in python(m).unescaped
    if type(text) is Text or type(text) is Choice:
        return any(_may_be_wide(m, part) for part in (text.parts if type(text) is Text else m.leaves(text)))
    return getattr(text, "kind", None) not in ("number", "boolean")


# Writing


@METHODS("file.write")
def _write(m: Machine, file: Value, a: Arguments) -> Value:
    given, is_binary = underlying(m, a.get(0)), _flag(m, file, "is_binary")
    if type_name(m, given) not in (None, "bytes" if is_binary else "str") and not is_absent(given):
        return fail(m, "TypeError", a.span)
    text, descriptor = as_text(m, bare_text(m, given), a.span), _descriptor_of(m, file)
    if descriptor is not None and may_be(m, descriptor, "stdout", "stderr"):
        _note_encoding(m, file, "write", text, a.span)
    if descriptor == 1 and not _flag(m, file, "is_unbuffered"):
        _write_buffered(m, text, is_binary, a.span)
    elif (earlier := field(m, file, "<text>")) is not ABSENT:
        set_field(m, file, "<text>", concat([earlier, text]))
    else:
        write_to(m, stream_of(m, file), text, a.span)
    return Unknown(kind="number") if is_binary else length(m, text) if type(text) is Const else Unknown(kind="number")


def _write_buffered(m: Machine, text: Value, is_binary: bool, span: Span) -> None:
    """For the rules, text is written at once, as it was meant. In one known run it waits, as it really does."""
    if m.host.is_exact:
        m.grow(python(m).cells["<buffer>", is_binary], lambda earlier: concat([or_empty(m, earlier), text]))
    else:
        write(m, 1, text, span)
    buffered = python(m).buffered
    buffered.pop(span, None)
    buffered[span] = m.steps


def or_empty(m: Machine, text: Value) -> Value:
    return for_arms(m, text, lambda each: EMPTY if each is ABSENT else each)


def _waiting(m: Machine) -> Value:
    return concat(or_empty(m, m.get(python(m).cells["<buffer>", is_binary])) for is_binary in (True, False))


def flush(m: Machine) -> Value:
    state = python(m)
    if not m.host.is_exact:
        m.set(state.cells[_FLUSHED], Const(m.steps))
    elif known_text(text := _waiting(m)) != "":
        write(m, 1, text, next(reversed(state.buffered)))
        for is_binary in (True, False):
            m.set(state.cells["<buffer>", is_binary], ABSENT)
    return NULL


def check_buffer(m: Machine, span: Span) -> None:
    """Before something that overtakes or loses what waits in the buffer."""
    if m.host.is_exact and ((text := known_text(_waiting(m))) is None or len(text) > _BUFFER):
        m.gap(span, "it is not known how much of the output is still buffered")


def lose_buffer(m: Machine, span: Span) -> None:
    """The process ends, or is replaced, without flushing."""
    check_buffer(m, span)
    state = python(m)
    flushes = [known_or(m, leaf, m.steps) or 0 for leaf in m.leaves(m.get(state.cells[_FLUSHED]))]
    for written in _writes(m, m.state.entries()):
        if written.channel == "stdout" and state.buffered.get(written.span, 0) > max(flushes, default=0):
            m.note(LostOutput(span, written.value, written.span))


def _writes(m: Machine, log: Sequence[object]) -> Iterator[Write]:
    for logged in log:
        if type(logged) is Write:
            yield logged
        elif type(logged) is Fork:
            for mask, inner in logged.arms:
                if narrow(logged.question, mask, m.state.facts) is not None:
                    yield from _writes(m, inner)


@METHODS("file.flush file.close")
def _flush(m: Machine, file: Value, a: Arguments) -> Value:
    return flush(m) if _descriptor_of(m, file) == 1 else NULL


@METHODS("file.writelines")
def _write_lines(m: Machine, file: Value, a: Arguments) -> Value:
    return for_each(m, a.get(0), lambda line: invoke_method(m, file, "write", a.span, line), a.span)


def write_text(m: Machine, file: Value, text: Value, span: Span) -> Value:
    """To a file, or to a standard stream that is named as in `sys.stderr`."""
    target = library_name(m, file.value, span) if type(file) is Const and type(file.value) is str else file
    invoke_method(m, target, "write", span, text)
    return NULL


STDOUT, STDERR = Const("sys.stdout"), Const("sys.stderr")


@FUNCTIONS("print")
def _print(m: Machine, a: Arguments) -> Value:
    def option(name: str, default: Value) -> Value:
        return for_arms(m, a.keywords.get(name, NULL), lambda each: default if is_none(each) else each)

    if a.keywords.keys() - {"sep", "end", "file", "flush", SPREAD}:
        return fail(m, "TypeError", a.span)
    separator, ending = (as_text(m, option(*pair), a.span) for pair in (("sep", SPACE), ("end", NEWLINE)))
    texts = List([as_text(m, value, a.span) for value in a.values], m.derive(*a.values) if a.is_open else None)
    text = concat([join_items(m, texts, separator, a.span), ending])

    def send(file: Value) -> Value:
        if is_none(file):
            return NULL
        if isinstance(file, Unknown) and (SPREAD in a.keywords or not reads(file.sources, "file")):
            m.gap(a.span, "it is not known where this is written")
        invoke_method(m, file, "write", a.span, text)
        return invoke_method(m, file, "flush", a.span) if is_set(m, a, "flush") else NULL

    standard = m.derive(a.keywords[SPREAD]) if SPREAD in a.keywords else library_name(m, "sys.stdout", a.span)
    m.each(option("file", standard), send)
    return NULL


# Reading


def _take(m: Machine, file: Value, span: Span, count: Callable[[str], int] | None = None) -> Value:
    """All that is left, or its first characters. The client's input is one line, and is taken whole."""
    is_stdin = _descriptor_of(m, file) == 0

    def read(stream: Value) -> Value:
        waiting = m.look(m.get(stream.buffer)) if type(stream) is Stream else Unknown()
        text, rest, taken = known_text(waiting), EMPTY, None
        if count and text is not None:
            taken, rest = (Const(part, None, waiting.sources) for part in (text[: count(text)], text[count(text) :]))
            rest = rest if rest.value else EMPTY
        is_one_line = is_payload(waiting) or not count or text is not None
        remainder = rest if is_one_line else m.derive(waiting, kind="string")
        whole = read_stdin(m, span, remainder) if is_stdin else read_from(m, stream, span, remainder)
        if is_stdin and is_payload(whole):
            _note_encoding(m, file, "read", whole, span)
        return taken or (whole if is_one_line else m.derive(whole, kind="string"))

    return m.each(stream_of(m, file), read)


def _as_read(m: Machine, file: Value, text: Value) -> Value:
    return make_bytes(text) if _flag(m, file, "is_binary") else text


@METHODS("file.read file.read1")
def _read(m: Machine, file: Value, a: Arguments) -> Value:
    size = known_or(m, a.get(0), "")
    if size is None or (type(size) is int and size < 0):
        return _as_read(m, file, _take(m, file, a.span))
    text = _take(m, file, a.span, lambda text: size if type(size) is int else len(text))
    is_exact = type(size) is int and ((known_text(text) or "").isascii() or not _flag(m, file, "is_binary"))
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
    if not is_none(a.keywords.get("encoding", NULL)) or (a.keywords.get("errors") and _descriptor_of(m, file)):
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
    lambda m, file, a: Unknown(kind="number") if _descriptor_of(m, file) is None else field(m, file, "descriptor"),
)
PROPERTIES.add("file.buffer", lambda m, file, span: _layer(m, file, True))
PROPERTIES.add("file.closed", lambda m, file, span: FALSE if _descriptor_of(m, file) is not None else Unknown())
PROPERTIES.add("file.encoding", lambda m, file, span: Unknown(kind="string", truthy=True))
