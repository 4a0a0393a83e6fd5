"""Writing to files, and the buffer of stdout."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import narrow
from hooklint.scripts.domain.effects import Fork, LostOutput, Write
from hooklint.scripts.domain.origins import reads
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    NEWLINE,
    NULL,
    SPACE,
    Const,
    List,
    Unknown,
    Value,
    concat,
    known_text,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import length
from hooklint.scripts.interpreter.streams import may_be, write, write_to
from hooklint.scripts.languages.python.attributes import library_name
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.files import descriptor_number, has_flag, note_encoding, stream_of
from hooklint.scripts.languages.python.formatting import as_text
from hooklint.scripts.languages.python.functions import SPREAD
from hooklint.scripts.languages.python.iteration import for_each
from hooklint.scripts.languages.python.known import is_set, known_or
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, invoke_method, python
from hooklint.scripts.languages.python.values import (
    bare_text,
    field,
    for_arms,
    is_absent,
    is_none,
    set_field,
    type_name,
    underlying,
)
from hooklint.scripts.library.lists import join_items

_BUFFER = 4096  # what surely fits in the buffer of stdout
_FLUSHED = "<flushed>"


@METHODS("file.write")
def _write(m: Machine, file: Value, a: Arguments) -> Value:
    given, is_binary = underlying(m, a.get(0)), has_flag(m, file, "is_binary")
    if type_name(m, given) not in (None, "bytes" if is_binary else "str") and not is_absent(given):
        return fail(m, "TypeError", a.span)
    text, descriptor = as_text(m, bare_text(m, given), a.span), descriptor_number(m, file)
    if descriptor == 1 and may_be(m, 1, "stdout", "stderr"):  # sys.stderr escapes what it cannot encode
        note_encoding(m, file, "write", text, a.span)
    if descriptor == 1 and not has_flag(m, file, "is_unbuffered"):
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


def lose_buffer(m: Machine, span: Span, goes_on: bool = False) -> None:
    """The process ends, or is replaced, without flushing."""
    check_buffer(m, span)
    state = python(m)
    flushes = [known_or(m, leaf, m.steps) or 0 for leaf in m.leaves(m.get(state.cells[_FLUSHED]))]
    for written in _writes(m, m.state.entries()):
        if written.channel == "stdout" and state.buffered.get(written.span, 0) > max(flushes, default=0):
            m.note(LostOutput(span, written.value, written.span, goes_on))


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
    return flush(m) if descriptor_number(m, file) == 1 else NULL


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
