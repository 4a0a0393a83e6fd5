"""Redirections."""

from __future__ import annotations

import posixpath
from functools import partial

from hooklint.core.source import Span
from hooklint.project.paths import is_within
from hooklint.scripts.domain.effects import FileChange, QuotedTilde, StrayOutput
from hooklint.scripts.domain.process import NOWHERE, Stream
from hooklint.scripts.domain.values import FALSE, NEWLINE, TRUE, ZERO, Const, Unknown, Value, concat, known_text
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.interpreter.streams import connected, redirect, stream_at, unfollowed
from hooklint.scripts.languages.shell import nodes
from hooklint.scripts.languages.shell.processes import finish, racing, status_after, subshell
from hooklint.scripts.languages.shell.registry import fatal_in_sh
from hooklint.scripts.languages.shell.runtime import (
    UNSEEN_VARIABLES,
    bashism,
    complain,
    inexact,
    is_dash,
    needs_bash_4,
    option,
    set_option,
)
from hooklint.scripts.languages.shell.words import expand_one
from hooklint.scripts.library import disk
from hooklint.scripts.library.folders import is_folder
from hooklint.scripts.library.paths import flatten


class Substituted(Unknown):
    """The name that `<(...)` gives, and the text that can be read from it."""

    __slots__ = ("content",)

    def __init__(self, content: Value) -> None:
        super().__init__(content.sources, "string", truthy=True)
        self.content = content


def redirected(m: Machine, node: nodes.Redirected, body: Thunk) -> Value:
    """Gives the status of `body`, or that of a redirection that fails."""
    opened = _Opened(m)
    for each in node.redirects:
        opened.add(each)
    is_lasting = type(node.body) is nodes.Command and len(node.body.words) == 1 and node.body.name == "exec"
    span = node.redirects[0].span

    def run() -> Value:
        if is_lasting:
            return opened.keep()
        with connected(m, opened.streams):
            status = body()
        opened.feed_readers()
        return status

    def fail() -> Value:
        is_special = type(node.body) is nodes.Command and node.body.name in ("exec", ":", ".", "eval")
        status = fatal_in_sh(m, span, 1) if is_special else complain(m, span, 2 if is_dash(m) else 1)
        return status if type(node.body) is nodes.Command else finish(m, status, span)

    return run() if opened.works is TRUE else m.branch(opened.works, run, fail, is_test=False)


class _Opened:
    """The streams of one command. For the rules, a file can be opened unless the script asks."""

    def __init__(self, m: Machine) -> None:
        self.m = m
        self.streams: dict[int, Value] = {}
        self.readers: list[tuple[nodes.Capture, Stream]] = []  # of `>(...)`
        self.works: Value = TRUE

    def add(self, node: nodes.Redirect) -> None:
        m, operator, span = self.m, node.operator, node.span
        descriptor = int(operator[0] != "<") if node.descriptor is None else node.descriptor
        if descriptor == nodes.NAMED_DESCRIPTOR:
            needs_bash_4(m, span, "`{name}>`")
            set_option(m, UNSEEN_VARIABLES)
        first = node.target.parts[0][0] if node.target.parts else None
        if type(first) is nodes.Capture and first.reads:
            stream = Stream("pipe")
            self.readers.append((first, stream))
            self.streams |= dict.fromkeys((1, 2) if operator[0] == "&" else (descriptor,), stream)
            return
        target = expand_one(m, node.target)
        name = known_text(m.look(target)) or ""
        if operator.startswith("<<"):
            self.streams[descriptor] = Stream("pipe", concat([target, NEWLINE]) if operator == "<<<" else target)
        elif operator in (">&", "<&") and (name.isdecimal() or name == "-"):
            self.streams[descriptor] = self.copy(descriptor, -1 if name == "-" else int(name), span)
        elif operator in (">&", "<&") and not name:
            self.streams[descriptor] = m.derive(target)
        else:
            if name.startswith("~/"):
                m.note(QuotedTilde(node.target.span))
            self.streams[descriptor] = self.open(operator, flatten(m, target), span)
            if operator in ("&>", "&>>", ">&"):
                bashism(m, span.part(0, len(operator)), f"`{operator}`")
                self.streams[2] = self.streams[descriptor]

    def copy(self, descriptor: int, source: int, span: Span) -> Value:
        m = self.m
        stream = self.streams.get(source) or stream_at(m, source)
        if source > 2 and stream is NOWHERE:
            inexact(m, span, "this descriptor may not be open")
        if descriptor == 2 and type(stream) is Stream and stream.kind == "stdout":
            stream = Stream("stdout")
            stream.joined_at = span
            m.note(StrayOutput(span, "remove this redirection"))
        return stream

    def open(self, operator: str, path: Value, span: Span) -> Value:
        m = self.m
        if type(path) is Substituted:
            return Stream("pipe", path.content)
        if known_text(path) == disk.TERMINAL:
            inexact(m, span, "a hook may have no terminal")
        if stream := disk.device(m, path, span):
            return stream
        if operator == "<":
            if m.host.is_exact:
                self.require(disk.exists(m, path, span))
            return Stream("pipe", disk.read(m, path, span))
        if operator == "<>":
            inexact(m, span, "what is read here depends on what is written")
            disk.open_for_writing(m, path, span, "append")
            return Stream("pipe", m.derive(disk.read(m, path, span), kind="string"))
        is_lock = operator == ">" and option(m, "noclobber") is not FALSE
        if is_lock:
            self.require(negate(m, span, disk.exists(m, path, span)))
        if m.host.is_exact:
            self.require(m.map(resolve(m, path), partial(_has_folder, m, span)))
        return disk.open_for_writing(m, path, span, "append" if ">>" in operator else "lock" if is_lock else "write")

    def require(self, test: Value) -> None:
        self.works = self.m.choose(test, self.works, FALSE)

    def keep(self) -> Value:
        for descriptor, stream in self.streams.items():
            redirect(self.m, descriptor, stream)
        for reader, _ in self.readers:
            unfollowed(self.m, reader.span, "what is written to this process substitution is not followed")
        return ZERO

    def feed_readers(self) -> None:
        m = self.m
        for reader, pipe in self.readers:
            with connected(m, {0: Stream("pipe", m.state.take(pipe.buffer))}):
                racing(m, partial(subshell, m, partial(status_after, m, reader.body), reader.span), reader.span)


def _has_folder(m: Machine, span: Span, path: Value) -> Value:
    """Whether a file can be made here. So it can in a folder that the hook has made or written to."""
    name = known_text(path)
    if not name:
        return FALSE if name == "" else m.derive(path, kind="boolean")
    folder = posixpath.dirname(name)
    changes = [change for change in m.trace.every(FileChange) if is_within(known_text(change.path) or "", folder)]
    if folder == "/tmp" or (changes and is_folder(m, folder)):
        return TRUE
    return disk.exists(m, Const(folder), span, "folder")
