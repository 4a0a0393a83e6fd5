"""Between values and plain Python data, for models that are exact where everything is known."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hooklint.scripts.domain.origins import NOTHING, Sources
from hooklint.scripts.domain.values import MAX_TEXT_LENGTH, MISSING, Cell, Const, List, Object, Unknown, Value, constant
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS

_MAX_DEPTH = 20


class NotKnown(Exception):
    """A value has a part that differs between runs, or a model does not cover its arguments."""


def plain(m: Machine, value: Value, depth: int = _MAX_DEPTH) -> Any:
    """A copy as str, numbers, None, MISSING, list and dict. Raises NotKnown."""
    content = m.look(value)
    if known := constant(content):
        return known.value
    if depth and type(content) is List and content.filled is None:
        return [plain(m, item, depth - 1) for item in content.items]
    if depth and type(content) is Object and not content.rest and CLASS not in content.fields:
        fields = {name: plain(m, field, depth - 1) for name, field in content.fields.items()}
        return {name: field for name, field in fields.items() if field is not MISSING}
    raise NotKnown


def lifted(data: Any, sources: Sources = NOTHING) -> Value:
    """Lists and dictionaries become new mutable objects."""
    if isinstance(data, dict):
        return Cell(Object({str(name): lifted(field, sources) for name, field in data.items()}))
    if isinstance(data, list | tuple):
        items = List(lifted(item, sources) for item in data)
        return Cell(items) if isinstance(data, list) else items
    if isinstance(data, str) and len(data) > MAX_TEXT_LENGTH:
        return Unknown(sources, "string", truthy=True)
    return Const(data, None, sources)


def compute(m: Machine, function: Callable[..., Any], subject: Value, *others: Value, kind: str | None = None) -> Value:
    """`function` of the plain values, for each arm of `subject`; an unknown of `kind` where it raises NotKnown."""

    def apply(content: Value) -> Value:
        unknown = m.derive(content, *others, kind=kind)
        try:
            return lifted(function(plain(m, content), *(plain(m, other) for other in others)), unknown.sources)
        except NotKnown:
            return unknown

    return m.map(subject, apply)
