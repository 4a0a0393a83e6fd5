"""Small classes for the parsers' and the evaluator's inner loops."""

from __future__ import annotations

from typing import TypeVar, dataclass_transform

Fields = TypeVar("Fields")


@dataclass_transform(eq_default=False)
def record(declared: type[Fields]) -> type[Fields]:
    """Like `dataclass(slots=True, eq=False)`, which would add a tenth to every start. A NamedTuple is slower in use."""
    own, given = tuple(declared.__annotations__), vars(declared)
    names = (*getattr(declared, "__match_args__", ()), *own)
    body = {key: value for key, value in given.items() if key not in (*own, "__dict__", "__weakref__")}
    exec(f"def __init__(self, {', '.join(names)}): {'; '.join(f'self.{name} = {name}' for name in names)}", {}, body)
    body["__init__"].__defaults__ = tuple(given[name] for name in own if name in given)
    return type(declared.__name__, declared.__bases__, body | {"__slots__": own, "__match_args__": names})
