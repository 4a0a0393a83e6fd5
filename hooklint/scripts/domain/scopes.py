"""Names, and the values that hold code."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.scripts.domain.origins import Sources, Tag
from hooklint.scripts.domain.values import Cell, Value
from hooklint.scripts.ir import Function

_CODE: Sources = frozenset([Tag.CODE])


class Scope:
    __slots__ = ("names", "parent", "_function", "outer", "path")

    def __init__(self, parent: Scope | None, is_function: bool = True, path: str = "") -> None:
        self.names: dict[str, Cell] = {}
        self.parent = parent
        self._function: Scope | None = None if is_function or not parent else parent.function  # None: itself
        self.outer: tuple[str, ...] = ()  # names that are declared to belong to an enclosing scope
        self.path: str = path or (parent.path if parent else "")  # the file that the code is in

    @property
    def function(self) -> Scope:
        return self._function or self

    def chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def find(self, name: str) -> Cell | None:
        scope: Scope | None = self
        while scope:
            if name in scope.names:
                return scope.names[name]
            scope = scope.parent
        return None


class Closure(Value):
    __slots__ = ("function", "scope", "this")

    def __init__(self, function: Function, scope: Scope, this: Value | None = None) -> None:
        self.function = function
        self.scope = scope
        self.this = this
        self.sources = _CODE


class Namespace(Value):
    """A module, or a class with the `bases` that it inherits from."""

    __slots__ = ("scope", "name", "bases")

    def __init__(self, scope: Scope, name: str = "", bases: list[Value] | None = None) -> None:
        self.scope = scope
        self.name = name
        self.bases = bases
        self.sources = _CODE

    def find(self, name: str) -> Cell | None:
        inherited = (base.find(name) for base in self.bases or () if isinstance(base, Namespace))
        return self.scope.names.get(name) or next(filter(None, inherited), None)
