"""What a Python process keeps besides its variables, and the tables in which the models register."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Arguments, Cells
from hooklint.scripts.domain.scopes import Namespace
from hooklint.scripts.domain.values import ABSENT, NULL, Value
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.library.common import Method, Runtime

Model = Callable[[Machine, Arguments], Value]
Body = Callable[[Value], Value]
Entry = TypeVar("Entry")


class PythonState:
    """What a branch can change is in `cells`. The other tables hold only what is the same on every path."""

    def __init__(self) -> None:
        self.cells: Cells[Hashable] = Cells(ABSENT)
        self.singletons: dict[str, Value] = {}
        self.keys: dict[str, Value] = {}  # dictionary keys that are not text, by the name that they are stored under
        self.method_names: set[str] = set()  # of the script's own classes
        self.modules: dict[str, Namespace] = {}  # by path: those being loaded, and those whose loading did nothing else
        self.provided: set[str] | None = None  # all that can be imported from packages, if that is known
        self.unescaped: set[Value] = set()  # JSON texts that keep characters outside ASCII
        self.buffered: dict[Span, int] = {}  # when each place last wrote into the buffer of stdout


python = Runtime(PythonState)


def singleton(m: Machine, name: str, make: Thunk) -> Value:
    """An object of the library that is there from the start."""
    made = python(m).singletons
    if name not in made:
        made[name] = make()
    return made[name]


class Table(dict[str, Entry]):
    """Models by name. `table("a b", prefix="x.")` is a decorator that registers `x.a` and `x.b`."""

    def add(self, names: str, model: Entry, prefix: str = "") -> Entry:
        for name in names.split():
            self[prefix + name] = model
        return model

    def __call__(self, names: str, prefix: str = "") -> Callable[[Entry], Entry]:
        return lambda model: self.add(names, model, prefix)


FUNCTIONS = Table[Model]()  # by dotted name
VARIABLES = Table[Callable[[Machine, Span], Value]]()  # of modules, by dotted name
METHODS = Table[Method]()  # by `type.name`
PROPERTIES = Table[Callable[[Machine, Value, Span], Value]]()  # by `type.name`
CONTEXTS = Table[Callable[[Machine, Value, Body, Span], Value]]()  # by type; each runs the body of a `with`
BASES = Table[Callable[[Machine, Any, Span], None]]()  # classes that complete their subclasses


def does_nothing(*_: object) -> Value:
    return NULL


def invoke_method(m: Machine, receiver: Value, name: str, span: Span, *values: Value) -> Value:
    return m.language.call_method(m, receiver, name, Arguments(list(values), {}, span))
