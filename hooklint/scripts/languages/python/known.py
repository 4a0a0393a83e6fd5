"""Running Python's own functions on values that are fully known."""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.origins import NOTHING, Sources
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    MAX_TEXT_LENGTH,
    MISSING,
    Cell,
    Choice,
    Const,
    List,
    Object,
    Value,
    constant,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.python.errors import exception_names, fail
from hooklint.scripts.languages.python.values import (
    container,
    field,
    for_arms,
    is_absent,
    make_bytes,
    original_key,
    settled,
    stored_key,
    type_name,
    usable,
)
from hooklint.scripts.library.known import NotKnown

MAX_SIZE = 200_000  # of a text, a list or a width that we are willing to make
_MAX_DEPTH = 20
_REAL_ERRORS = (TypeError, ValueError, LookupError, ArithmeticError, AttributeError)


def to_python(m: Machine, value: Value, with_sets: bool = False, depth: int = _MAX_DEPTH) -> Any:
    """Raises NotKnown. Sets are refused by default, since their order differs from run to run."""
    value = settled(m, value)
    if known := constant(value):
        return None if known.value is MISSING else known.value
    kind, content = type_name(m, value), m.look(value)
    if not depth:
        raise NotKnown
    if kind == "bytes":
        return to_python(m, field(m, value, "text")).encode(errors="surrogateescape")
    if type(content) is List and content.filled is None:
        m.steps += len(content.items) // 8
        items = [to_python(m, item, with_sets, depth - 1) for item in content.items]
        if kind in ("list", "tuple") or (with_sets and kind in ("set", "frozenset")):
            return getattr(builtins, str(kind))(items)
    if type(content) is Object and kind == "dict" and not content.rest:
        fields = {name: each for name, each in content.fields.items() if not is_absent(settled(m, each))}
        return {
            to_python(m, original_key(m, content, name)): to_python(m, each, with_sets, depth - 1)
            for name, each in fields.items()
        }
    raise NotKnown


def known_or(m: Machine, value: Value, otherwise: Any = None) -> Any:
    try:
        return to_python(m, value)
    except NotKnown:
        return otherwise


def from_python(m: Machine, data: Any, sources: Sources = NOTHING, span: Span | None = None) -> Value:
    """Raises NotKnown for what has no counterpart."""
    if isinstance(data, Value):
        return data
    if isinstance(data, str | bytes | list | tuple) and len(data) > MAX_TEXT_LENGTH:
        raise NotKnown
    if data is None or type(data) in (str, bool, float) or (type(data) is int and data.bit_length() < 4096):
        return Const(data, span, sources)
    if type(data) is bytes:
        return make_bytes(Const(data.decode(errors="surrogateescape"), span, sources))
    m.steps += len(data) // 8 if isinstance(data, list | tuple | dict) else 0
    if type(data) is dict:
        names = [known_text(stored_key(m, from_python(m, key))) for key in data]
        values = (from_python(m, each, sources) for each in data.values())
        return Cell(Object(dict(zip(map(str, names), values, strict=True))))
    if type(data) in (list, tuple, set, frozenset):
        ordered = data if isinstance(data, list | tuple) else sorted(data, key=repr)
        items = List(from_python(m, item, sources) for item in ordered)
        items.sources |= sources
        return items if type(data) is tuple else container(type(data).__name__, items)
    raise NotKnown


def computed(
    m: Machine, function: Callable[..., Any], a: Arguments, kind: str | None = None, with_sets: bool = False
) -> Value:
    """`function` of the arguments, for each arm of the first; else an unknown of `kind`. Its exceptions are raised.

    The function has to be pure, and raise NotKnown rather than take long.
    """
    first = usable(m, a.get(0))
    others = [*a.values[1:], *a.keywords.values()]
    errors: list[Exception] = []
    # All arms that are not known give one result, which keeps the tests of it small.
    unknown = m.derive(*(leaf for leaf in m.leaves(first) if type(leaf) is not Const), *others, kind=kind)

    def apply(subject: Value) -> Value:
        sources = m.derive(subject, *others, kind=kind).sources
        try:
            if a.is_open:
                raise NotKnown
            values = [to_python(m, each, with_sets) for each in [subject, *a.values[1:]][: len(a.values)]]
            keywords = {name: to_python(m, each) for name, each in a.keywords.items()}
            result = function(*values, **keywords)
            _check_folders(result, lambda change: function(*map(change, values), **keywords), values)
            # In a loop, a text with a place would pass for one of the few that the code spells out.
            place = span_of(subject) if type(result) is str and not m.context.loops else None
            return from_python(m, result, sources, place)
        except (NotKnown, RecursionError):
            pass
        except _REAL_ERRORS as error:
            errors.append(error)
        unknown.sources |= sources
        return held

    held = Cell(unknown) if kind in ("array", "object") else unknown
    result = for_arms(m, first, apply)
    if errors and type(first) is not Choice:
        return fail_like(m, errors[0], a.span)
    if errors:
        m.risk()
    return result


def fail_like(m: Machine, error: Exception, span: Span) -> Value:
    name = "json.JSONDecodeError" if type(error).__name__ == "JSONDecodeError" else type(error).__name__
    if not exception_names(name):
        name = "ValueError"
    message = error.args[0] if isinstance(error, KeyError) and error.args else str(error)
    return fail(m, name, span, None if isinstance(error, TypeError | AttributeError) else from_python(m, message))


def _check_folders(result: Any, again: Callable[[Callable[[Any], Any]], Any], values: list[Any]) -> None:
    """A virtual folder stands for any real one, so a result must keep it or not depend on how it is spelt."""

    def respelt(value: Any) -> Any:
        return re.sub(r"/@/(\d)/(\w+)", r"/@/\1\1/_\2_", value) if type(value) is str else value

    is_involved = any(type(value) is str and VIRTUAL in value for value in values)
    if is_involved and VIRTUAL not in repr(result) and again(respelt) != result:
        raise NotKnown


def computed_from(
    m: Machine, function: Callable[..., Any], span: Span, *values: Value, kind: str | None = None
) -> Value:
    return computed(m, function, Arguments(list(values), {}, span), kind)


def with_first(first: Value, a: Arguments) -> Arguments:
    return Arguments([first, *a.values], a.keywords, a.span, a.is_open)


def after_first(a: Arguments) -> Arguments:
    return Arguments(a.values[1:], a.keywords, a.span, a.is_open)


def all_of(a: Arguments) -> list[Value]:
    return [*a.values, *a.keywords.values()]


def is_set(m: Machine, a: Arguments, keyword: str) -> bool:
    """Whether an option is given, and may be true."""
    return keyword in a.keywords and m.decided(a.keywords[keyword]) is not False
