"""Environment variables and the working directory."""

from __future__ import annotations

import posixpath

from hooklint.core.source import Span
from hooklint.scripts.client.host import is_absolute
from hooklint.scripts.domain.effects import FolderChange
from hooklint.scripts.domain.process import INHERITED, Cells
from hooklint.scripts.domain.values import ABSENT, Cell, Const, Value, known_text, span_of
from hooklint.scripts.interpreter.machine import Machine


def variable(m: Machine, name: str, span: Span) -> Value:
    def read(value: Value) -> Value:
        if value is not INHERITED:
            return value
        return m.get(m.process.cwd) if name == "PWD" else m.host.variable(name, span, m.state.facts)

    return m.map(m.get(m.process.environment[name]), read)


def export(m: Machine, name: str, value: Value) -> None:
    """A cell as the value ties the variable to that cell."""
    m.set(m.process.environment[name], value)


def exported(m: Machine) -> dict[str, Value]:
    """The variables that the hook has set."""
    environment = m.process.environment
    values = {name: m.state.get(environment[name]) for name in sorted(environment.keys_in_use())}
    return {name: m.look(value) for name, value in values.items() if value is not INHERITED}


class with_variables:
    """Lays variables over the environment for the length of a `with` block. With `others`, all the rest hold that."""

    def __init__(self, m: Machine, values: dict[str, Value], others: Value | None = None) -> None:
        self.process, self.outer = m.process, m.process.environment
        if values or others:
            self.process.environment = (Cells[str](others) if others else self.outer).overlaid(values)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.process.environment = self.outer


class in_folder:
    """Works in another folder for the length of a `with` block; in the same one if `path` is None."""

    def __init__(self, m: Machine, path: Value | None) -> None:
        self.process, self.outer = m.process, m.process.cwd
        if path is not None:
            self.process.cwd = Cell(resolve(m, path))

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.process.cwd = self.outer


def change_folder(m: Machine, path: Value, span: Span) -> Value:
    folder = resolve(m, path)
    m.note(FolderChange(span, folder))
    m.set(m.process.cwd, folder)
    return ABSENT


def resolve(m: Machine, path: Value) -> Value:
    """The absolute form of a path that is known."""

    def against(cwd: Value, text: str, written: Value) -> Value:
        base = known_text(cwd)
        if base is None:
            return m.derive(cwd, path, kind="string")
        return Const(posixpath.normpath(f"{base}/{text}"), span_of(written), written.sources | cwd.sources)

    def absolute(each: Value) -> Value:
        text = known_text(each)
        if not text:
            return each
        if is_absolute(text):
            return Const(posixpath.normpath(text.replace("\\", "/")), None, each.sources)
        return m.map(m.process.cwd, lambda cwd: against(cwd, text, each))

    return m.map(path, absolute)
