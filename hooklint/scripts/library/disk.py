"""What a script does with files."""

from __future__ import annotations

import posixpath

from hooklint.core.errors import LimitError
from hooklint.core.source import Span
from hooklint.scripts.domain.choices import yes_or_no
from hooklint.scripts.domain.process import NOWHERE, Stream
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    TRUE,
    Const,
    Question,
    Read,
    Unknown,
    Value,
    identity,
    known_text,
)
from hooklint.scripts.interpreter.machine import Machine

SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_DEVICES = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}
_DEVICES |= {f"{folder}/{number}": number for folder in ("/dev/fd", "/proc/self/fd") for number in range(3)}
TERMINAL = "/dev/tty"


def device(m: Machine, path: Value, span: Span) -> Stream | None:
    """The stream behind a name such as /dev/stdin. The client's own streams cannot be opened that way."""
    name = known_text(m.look(path))
    if name == "/dev/null":
        return NOWHERE
    if name not in _DEVICES and name != TERMINAL:
        return None
    stream = m.process.streams.get(_DEVICES[name], NOWHERE) if name in _DEVICES else NOWHERE
    if name == TERMINAL:
        if not (m.in_try or m.in_condition or TERMINAL in m.trace.probed):
            m.trace.remark("device", span.find(name), (name, m.process.language))
    elif stream.kind in ("stdin", "stdout", "stderr"):
        m.trace.remark("device", span.find(name), (name, m.process.language))
    return stream


def _consult(m: Machine, path: Value, span: Span) -> frozenset[Read]:
    m.trace.used |= path.sources
    return path.sources | {Read("file", (known_text(path) or "",), span)}


def listing(m: Machine, folder: Value, span: Span) -> Value:
    m.risk()
    return Unknown(_consult(m, m.look(m.resolve(folder)), span))


def exists(m: Machine, path: Value, span: Span) -> Value:
    """Only a script that is there is taken for granted; any other file may come and go."""

    def test(each: Value) -> Value:
        name = known_text(each)
        if name == "" or (type(each) is Const and not each.value):
            return Const(False, None, each.sources)
        if name:
            m.trace.probed.add(name)
            if name.endswith(SCRIPT_SUFFIXES) and m.host.is_file(name):
                return TRUE
        question = m.host.question(("exists", identity(each), len(m.trace.changed)))
        question.is_state = True
        return yes_or_no(question, ~Question.FALSY, _consult(m, each, span))

    return m.map(m.resolve(path), test)


def read(m: Machine, path: Value, span: Span) -> Value:
    stream = device(m, path, span)
    if stream is not None:
        return m.read_stdin(span) if stream is m.process.streams.get(0) else EMPTY
    m.risk()
    resolved = m.look(m.resolve(path))
    content = Unknown(_consult(m, resolved, span), "string")
    name = known_text(resolved)
    try:
        source = m.host.source(name) if name else None
    except LimitError:
        source, content.length = None, 10**6
    if source:
        content.length = len(source.text)
        content.raw = any(character in source.text.rstrip("\n") for character in '"\\\n')
    else:
        content.raw = posixpath.splitext(name or "")[1] in (".md", ".log")
    return content


def change(m: Machine, path: Value) -> Value:
    m.risk()
    m.trace.changed.append(m.look(m.resolve(path)))
    m.trace.used |= path.sources
    return ABSENT


def lock(m: Machine, path: Value, span: Span) -> Value:
    """Creates something that must not exist yet, which works only once."""
    m.trace.remark("lock", span)
    return m.derive(exists(m, path, span), change(m, path))


def open_for_writing(m: Machine, path: Value, span: Span) -> Stream:
    stream = device(m, path, span)
    if stream is None:
        change(m, path)
        stream = Stream("file", m.trace.changed[-1])
    return stream
