"""`pathlib` and `os.path`, as far as they work on the text of a path."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.effects import PatternTest
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import Const, List, Pattern, Value, concat, known_text, sources_of, span_of
from hooklint.scripts.interpreter.environment import resolve, variable
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import transform
from hooklint.scripts.languages.python.errors import fail
from hooklint.scripts.languages.python.functions import or_default
from hooklint.scripts.languages.python.known import computed_from, with_first
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, PROPERTIES, Model
from hooklint.scripts.languages.python.values import bare_text, is_absent, make_path, type_name, usable
from hooklint.scripts.library.common import Method
from hooklint.scripts.library.known import NotKnown
from hooklint.scripts.library.paths import flatten, home_path, join_path

_OF_TEXT = "basename dirname normpath normcase splitext split isabs commonpath commonprefix"


def path_text(m: Machine, value: Value) -> Value:
    return flatten(m, bare_text(m, usable(m, value)))


def _on_texts(
    m: Machine, function: Callable[..., Any], span: Span, *paths: Value, kind: str | None = "string"
) -> Value:
    return computed_from(m, function, span, *(path_text(m, path) for path in paths), kind=kind)


def _joined(m: Machine, a: Arguments, exactly: Callable[..., str]) -> Value:
    steps = [path_text(m, value) for value in a.values]
    if any(type_name(m, step) not in ("str", None) and not is_absent(step) for step in steps):
        return fail(m, "TypeError", a.span)
    if a.is_open:
        return m.derive(*steps, kind="string")
    if all(known_text(step) is not None for step in steps):
        place = span_of(steps[-1]) if steps and not m.context.loops else None
        return Const(exactly(*map(known_text, steps)), place, sources_of(steps))
    if len(steps) == 1:
        return m.map(
            steps[0],
            lambda step: step if known_text(step) is None else _joined(m, Arguments([step], {}, a.span), exactly),
        )
    if m.host.is_exact and any(known_text(step) is None for step in steps[1:]):  # one of them may be absolute
        return m.derive(*steps, kind="string")
    return join_path(m, a.span, *steps)


def _normalised(*steps: str) -> str:
    return str(PurePosixPath(*steps))


@FUNCTIONS("Path PurePath PurePosixPath PosixPath", prefix="pathlib.")
def _path(m: Machine, a: Arguments) -> Value:
    return make_path(_joined(m, a, _normalised))


def _absolute(m: Machine, path: Value, span: Span, follows_links: bool) -> Value:
    def absolute(text: Value) -> Value:
        if known_text(text) is None:
            return m.derive(text, kind="string") if m.host.is_exact else text
        found = m.look(resolve(m, text if known_text(text) else Const(".")))
        name = known_text(found)
        if follows_links and m.host.is_exact and name and m.host.project.files.real(name) != name:
            return m.derive(found, kind="string")
        return found

    return m.map(path_text(m, path), absolute)


def _relative(m: Machine, a: Arguments) -> Value:
    ends = (_absolute(m, each, a.span, False) for each in (a.get(0), a.get(1, "start", Const("."))))
    return _on_texts(m, posixpath.relpath, a.span, *ends)


def _expand_variables(m: Machine, a: Arguments) -> Value:
    text = known_text(path_text(m, a.get(0)))
    if text is None:
        return m.derive(a.get(0), kind="string")
    parts: list[Value] = []
    for at, piece in enumerate(re.split(r"(\$\w+|\$\{[^}]*\})", text)):
        written = Const(piece, None, a.get(0).sources)
        parts.append(or_default(m, variable(m, piece.strip("${}"), a.span), written) if at % 2 else written)
    return concat(parts)


def _of_text(function: Callable[..., Any], kind: str | None) -> Model:
    def run(m: Machine, a: Arguments) -> Value:
        found = m.look(a.get(0))
        given = List([path_text(m, item) for item in found.items], found.filled) if type(found) is List else a.get(0)
        return _on_texts(m, function, a.span, given, kind=kind)

    return run


for _name in _OF_TEXT.split():
    _kind = None if _name.startswith("split") else "boolean" if _name == "isabs" else "string"
    FUNCTIONS.add(f"os.path.{_name}", _of_text(getattr(posixpath, _name), _kind))
FUNCTIONS.add("os.path.join", lambda m, a: _joined(m, a, posixpath.join))
FUNCTIONS.add("os.path.abspath", lambda m, a: _absolute(m, a.get(0), a.span, follows_links=False))
FUNCTIONS.add("os.path.realpath", lambda m, a: _absolute(m, a.get(0), a.span, follows_links=True))
FUNCTIONS.add("os.path.relpath", _relative)
FUNCTIONS.add("os.path.expanduser", lambda m, a: _home(m, a.get(0), a.span))
FUNCTIONS.add("os.path.expandvars", _expand_variables)
FUNCTIONS.add("os.fspath", lambda m, a: bare_text(m, a.get(0)))
FUNCTIONS.add("pathlib.Path.cwd", lambda m, a: make_path(m.get(m.process.cwd)))
FUNCTIONS.add("pathlib.Path.home", lambda m, a: make_path(Const(m.host.home)))


def _home(m: Machine, path: Value, span: Span) -> Value:
    return m.map(
        path_text(m, path),
        lambda text: text if known_text(text) is None and not m.host.is_exact else home_path(m, text, span),
    )


# The parts of a path


def _part(name: str) -> Callable[[Machine, Value, Span], Value]:
    def get(text: str) -> Any:
        found = getattr(PurePosixPath(text), name)
        return tuple(map(str, found)) if name == "parents" else str(found) if name == "parent" else found

    def read(m: Machine, path: Value, span: Span) -> Value:
        if name != "parents":
            found = _on_texts(m, get, span, path, kind=None if name in ("parts", "suffixes") else "string")
            return make_path(found) if name == "parent" else found
        return m.map(_on_texts(m, get, span, path, kind=None), lambda found: _paths(m, found))

    return read


def _paths(m: Machine, texts: Value) -> List:
    if type(texts) is List:
        return List(map(make_path, texts.items))
    return List([make_path(m.derive(texts, kind="string"))], m.derive(texts))


def _derived(name: str, gives_path: bool) -> Method:
    def run(text: str, *values: Any) -> Any:
        if len({VIRTUAL in each for each in (text, *values) if each.startswith("/")}) > 1:
            raise NotKnown
        found = getattr(PurePosixPath(text), name)(*values)
        return str(found) if gives_path else found

    def method(m: Machine, path: Value, a: Arguments) -> Value:
        found = _on_texts(m, run, a.span, path, *a.values, kind="string" if gives_path else "boolean")
        if a.keywords:
            found = m.derive(found)
        if name == "relative_to" and type(found) is not Const:
            m.risk()
        return make_path(found) if gives_path else found

    return method


def _match(m: Machine, path: Value, a: Arguments) -> Value:
    for glob in m.leaves(m.look(a.get(0))):  # it is matched from the right, so the path need not start with it
        subject = m.derive(bare_text(m, path), kind="string")
        m.note(PatternTest(a.span, subject, Pattern(glob, "fnmatch", "", a.span), "search"))
    return _derived("match", gives_path=False)(m, path, a)


for _name in ("parent", "parents", "name", "stem", "suffix", "suffixes", "parts", "anchor", "root"):
    PROPERTIES.add(f"Path.{_name}", _part(_name))
for _name in ("with_name", "with_suffix", "with_stem", "relative_to"):
    METHODS.add(f"Path.{_name}", _derived(_name, gives_path=True))
for _name in ("is_absolute", "is_relative_to"):
    METHODS.add(f"Path.{_name}", _derived(_name, gives_path=False))
METHODS.add("Path.match", _match)
METHODS.add("Path.joinpath", lambda m, path, a: _path(m, with_first(path, a)))
METHODS.add("Path.__str__ Path.__fspath__", lambda m, path, a: bare_text(m, path))
METHODS.add("Path.as_posix", lambda m, path, a: transform(m, bare_text(m, path), str))  # on Windows, another text
METHODS.add("Path.resolve", lambda m, path, a: make_path(_absolute(m, path, a.span, follows_links=True)))
METHODS.add("Path.absolute", lambda m, path, a: _path(m, Arguments([m.get(m.process.cwd), path], {}, a.span)))
METHODS.add("Path.expanduser", lambda m, path, a: make_path(_home(m, path, a.span)))
