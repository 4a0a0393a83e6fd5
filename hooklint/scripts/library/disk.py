"""What a script does with files. They may come and go, unless the analysis is of one run on this machine."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from hooklint.core.errors import LimitError
from hooklint.core.source import Span
from hooklint.project.paths import is_within
from hooklint.scripts.domain.choices import yes_or_no
from hooklint.scripts.domain.effects import (
    Change,
    DeviceOpen,
    FileChange,
    FileKind,
    FileRead,
    FileTest,
    InstalledRun,
    Sleep,
)
from hooklint.scripts.domain.origins import Read, Sources, Tag
from hooklint.scripts.domain.process import NOWHERE, SharedCell, Stream
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    TRUE,
    Const,
    Question,
    Unknown,
    Value,
    identity,
    known_text,
    lasting,
)
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import may_be, read_from, stream_at

SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".ps1", ".psm1")
_DEVICES = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}
_DEVICES |= {f"{folder}/{number}": number for folder in ("/dev/fd", "/proc/self/fd") for number in range(3)}
TERMINAL = "/dev/tty"


def device(m: Machine, path: Value, span: Span) -> Value | None:
    """The stream behind a name such as /dev/stdin. The client's own streams cannot be opened that way."""
    name = known_text(m.look(path))
    if name == "/dev/null":
        return NOWHERE
    is_tried = m.context.in_try or m.context.in_condition
    if name == TERMINAL:
        is_probed = any(each.name == name and each.has_fallback for each in m.trace.every(DeviceOpen))
        m.note(DeviceOpen(span.find(name), name, is_tried or is_probed or m.host.is_tested(name)))
        return NOWHERE
    if name not in _DEVICES:
        return None
    if may_be(m, _DEVICES[name], "stdin", "stdout", "stderr"):
        if "linux" in m.host.platforms_in(m.state.facts) or "linux" not in m.host.world.platforms:
            m.note(DeviceOpen(span.find(name), name, is_tried))
            m.risk()
        if m.host.is_exact:
            m.gap(span, f"whether {name} can be opened depends on the platform")
    return stream_at(m, _DEVICES[name])


def _consult(m: Machine, path: Value, span: Span) -> Sources:
    m.trace.used |= path.sources
    return path.sources | {Read("file", (known_text(path) or "",), span)}


def _as_it_is(m: Machine, name: str | None) -> str | None:
    """The real path of a file whose present state is the one that the hook meets."""
    if not name or not m.host.is_exact or m.trace.every(InstalledRun):
        return None
    for change in m.trace.every(FileChange):
        changed = known_text(change.path)
        if changed is None or is_within(name, changed) or is_within(changed, name):
            return None
    real = m.host.real(name)
    return real if real and m.host.may_read(real) else None


def _is_there(m: Machine, real: str, kind: FileKind) -> bool:
    files = m.host.project.files
    if kind == "executable":
        return files.exists(real) and (files.is_folder(real) or files.is_executable(real))
    return {"any": files.exists, "file": files.is_file, "folder": files.is_folder}[kind](real)


def listing(m: Machine, folder: Value, span: Span) -> Value:
    m.risk()
    path = m.look(resolve(m, folder))
    m.note(FileRead(span, path))
    return Unknown(_consult(m, path, span))


def exists(m: Machine, path: Value, span: Span, kind: FileKind = "any") -> Value:
    """A script that is there is taken for granted, and so is a folder on the way to the project's root."""

    def test(each: Value) -> Value:
        name = known_text(each)
        if name == "" or (type(each) is Const and not each.value):
            return Const(False, None, each.sources)
        m.note(FileTest(span, each, kind))
        if name and name == m.host.world.lost:
            return Const(False)
        if real := _as_it_is(m, name):
            return Const(_is_there(m, real, kind))
        if name and kind != "folder" and name.endswith(SCRIPT_SUFFIXES) and m.host.is_file(name):
            return TRUE
        folder, program = posixpath.split(name or "")
        if folder in ("/bin", "/usr/bin") and program in m.host.bundle.programs["expected"] and not m.host.is_exact:
            return m.host.has_program(program)
        if name and name in (m.host.root, m.host.plugin):
            return Const(kind != "file")
        question = m.host.question(("exists", identity(each), kind, len(m.trace.every(FileChange))))
        while question in m.state.facts and _has_been_awaited(m, question):
            question = m.host.question(("exists again", question))
        question.is_state = True
        return yes_or_no(question, ~Question.FALSY, _consult(m, each, span))

    return m.map(resolve(m, path), test)


def _has_been_awaited(m: Machine, is_there: Question) -> bool:
    """The hook has run a program for lack of the file, or has slept on finding it as it was."""
    runs = (cause.learned.get(is_there) for run in m.trace.every(InstalledRun) for cause in run.cause.chain())
    sleeps = (cause for sleep in m.trace.every(Sleep) for cause in sleep.cause.chain())
    is_made = m.state.facts[is_there] == Question.FALSY and Question.FALSY in runs
    return is_made or any(is_there in cause.learned for cause in sleeps)


def read(m: Machine, path: Value, span: Span) -> Value:
    """The file's text. Where it is not known that the file is there, the read may fail."""
    if stream := device(m, path, span):
        return read_from(m, stream, span)
    resolved = m.look(resolve(m, path))
    m.note(FileRead(span, resolved))
    if copy := _copy_of_the_input(m, resolved):
        return copy
    content = Unknown(_consult(m, resolved, span), "string")
    chances_to_change = m.trace.world_changes + len(m.trace.every(Sleep))
    content.question = m.host.question(("text", identity(resolved), chances_to_change))
    name = known_text(resolved)
    try:
        source = m.host.source(name) if name else None
    except LimitError:
        source, content.length = None, 10**6
    if source and _as_it_is(m, name) and source.encoding == "utf-8" and "\r" not in source.text:
        return Const(source.text, None, content.sources)
    m.risk()
    if source:
        content.length = len(source.text)
        content.raw = any(character in source.text.rstrip("\n") for character in '"\\\n')
    else:
        content.raw = posixpath.splitext(name or "")[1] in (".md", ".log")
    return content


def _copy_of_the_input(m: Machine, path: Value) -> Value | None:
    """Any other text is taken for state, which the rules follow by the file's name."""
    whole = m.written.get(identity(path))
    text = m.look(m.get(whole)) if whole else ABSENT
    return text if Tag.PAYLOAD in text.sources and ABSENT not in m.leaves(text) else None


def forget_written(m: Machine, paths: Iterable[Value]) -> None:
    """These files may now hold anything."""
    for path in paths if m.written else ():
        if whole := m.written.get(identity(m.look(resolve(m, path)))):
            m.set(whole, ABSENT)


def change(m: Machine, path: Value, span: Span, how: Change = "write") -> Value:
    """Returns the absolute path."""
    resolved = m.look(resolve(m, path))
    name = known_text(resolved)
    folder = _as_it_is(m, posixpath.dirname(name)) if name and how in ("write", "append") else None
    if not folder or not _is_there(m, folder, "folder"):
        m.risk()
    m.note(FileChange(span, resolved, how))
    if how != "mode":
        forget_written(m, [resolved])
    m.trace.used |= path.sources
    return resolved


def lock(m: Machine, path: Value, span: Span) -> Value:
    """Creates something that must not exist yet. The result tells whether it was there."""
    return m.derive(exists(m, path, span), change(m, path, span, "lock"), kind="number")


def open_for_writing(m: Machine, path: Value, span: Span, how: Change = "write") -> Value:
    if stream := device(m, path, span):
        return stream
    resolved = change(m, path, span, how)
    if how == "write" and not m.host.is_exact and not m.context.in_background:
        m.set(m.written.setdefault(identity(resolved), lasting(ABSENT, SharedCell)), EMPTY)
    return Stream("file", path=resolved)
