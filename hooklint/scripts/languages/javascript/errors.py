"""Error objects, and throwing them."""

from __future__ import annotations

from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import ABSENT, EMPTY, Cell, Const, External, Object, Unknown, Value, concat
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, member
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.languages.javascript.runtime import LIBRARY
from hooklint.scripts.languages.javascript.values import HIDDEN, is_undefined, no_value

ERROR_TYPES = ("Error", "TypeError", "RangeError", "SyntaxError", "ReferenceError", "EvalError", "URIError")


def error_fields(m: Machine, message: Value, options: Value, span: Span) -> dict[str, Value]:
    text = EMPTY if is_undefined(message) else to_text(m, message, span)
    fields = {
        f"{HIDDEN}message": text,
        f"{HIDDEN}stack": concat([Unknown(kind="string"), text, Unknown(kind="string")]),
    }
    if type(options) is not Const:
        fields[f"{HIDDEN}cause"] = member(m, options, Const("cause"), span)
    return fields


def new_error(m: Machine, kind: str, span: Span, message: Value | None = None, **fields: Value) -> Cell:
    """One of the runtime's own, whose wording differs between versions."""
    message = message or Unknown(kind="string", truthy=True)
    return Cell(Object({CLASS: External(kind), **error_fields(m, message, ABSENT, span), **fields}, span=span))


def fail(m: Machine, kind: str, span: Span, **fields: Value) -> Value:
    return m.leave("throw", new_error(m, kind, span, None, **fields))


def throw_value(m: Machine, span: Span, value: Value) -> Value:
    """An object remembers where it was thrown."""

    def throw_one(error: Value) -> Value:
        content = m.look(error)
        if type(error) is Cell and type(content) is Object:
            m.set(error, Object(content.fields, content.keys, content.rest, span))
        return m.leave("throw", Const(error.value, span, error.sources) if type(error) is Const else error)

    return m.each(value, throw_one)


def _construct(kind: str, m: Machine, a: Arguments) -> Value:
    return Cell(Object({CLASS: External(kind), **error_fields(m, a.get(0), a.get(1), a.span)}, span=a.span))


for _kind in ERROR_TYPES:
    LIBRARY.define(_kind, partial(_construct, _kind))
LIBRARY.define("Error.captureStackTrace", no_value)
