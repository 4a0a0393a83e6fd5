"""Exceptions: their classes, raising them, and which handler takes them."""

from __future__ import annotations

import builtins
from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.origins import reads
from hooklint.scripts.domain.values import ABSENT, ZERO, Cell, Choice, Const, External, List, Object, Unknown, Value
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.interpreter.objects import CLASS
from hooklint.scripts.interpreter.statements import throw
from hooklint.scripts.languages.python.values import (
    Class,
    class_of,
    field,
    for_arms,
    is_absent,
    settled,
    type_name,
    underlying,
    without,
)

STATUS = "<status>"  # the field of a SystemExit that holds what the process would end with
_PARENTS = {
    "json.JSONDecodeError": "ValueError",
    "re.error": "Exception",
    "subprocess.SubprocessError": "Exception",
    "subprocess.CalledProcessError": "subprocess.SubprocessError",
    "subprocess.TimeoutExpired": "subprocess.SubprocessError",
    "dataclasses.FrozenInstanceError": "AttributeError",
    "argparse.ArgumentTypeError": "Exception",
    "tomllib.TOMLDecodeError": "ValueError",
    "binascii.Error": "ValueError",
    "urllib.error.URLError": "OSError",
    "urllib.error.HTTPError": "urllib.error.URLError",
    "pydantic.ValidationError": "ValueError",
    "cchooks.CCHooksError": "Exception",
    **{f"cchooks.{name}Error": "cchooks.CCHooksError" for name in ("Parse", "HookValidation", "InvalidHookType")},
}


def exception_names(name: str) -> list[str]:
    """A class of the library and all that it inherits from; nothing if it is not known as an exception."""
    if name in _PARENTS:
        return [name, *exception_names(_PARENTS[name])]
    kind = getattr(builtins, name, None)
    is_exception = isinstance(kind, type) and issubclass(kind, BaseException)
    return [each.__name__ for each in kind.__mro__] if is_exception and kind else []


def is_exception_class(kind: Value | None) -> bool:
    names = kind.library_bases if type(kind) is Class else [kind.name] if type(kind) is External else []
    return any(map(exception_names, names))


def inherits(m: Machine, kind: Value, wanted: Value) -> bool | None:
    """`issubclass`, where `wanted` may be a tuple. None if it cannot be told."""
    wanted = m.look(wanted)
    if type(wanted) is List:
        answers = {inherits(m, kind, each) for each in wanted.items}
        return True if True in answers else None if None in answers or wanted.filled else False
    if type(kind) is Class and wanted in kind.order:
        return True
    if type(kind) not in (Class, External):
        return None
    bases = kind.library_bases if type(kind) is Class else [getattr(kind, "name", "")]
    if type(wanted) is External:
        if wanted.name in (*bases, "object") or any(wanted.name in exception_names(base) for base in bases):
            return True
        is_open = any(not base or ("." in base and not exception_names(base)) for base in bases)
        return None if is_open and (exception_names(wanted.name) or "" in bases) else False
    return False if type(wanted) is Class and "" not in bases else None


def catches(m: Machine, kinds: Value | None, error: Value) -> bool | None:
    if kinds is None:
        return True
    answers = set()
    for leaf in m.leaves(error):
        for kind in m.leaves(field(m, leaf, CLASS)):
            is_known = type(kind) in (Class, External)
            answers |= {
                inherits(m, kind, wanted) if is_known else _takes_any_error(m, wanted) for wanted in m.leaves(kinds)
            }
    return answers.pop() if len(answers) == 1 else None


def _takes_any_error(m: Machine, wanted: Value) -> bool | None:
    """An exception of unknown class is an `Exception`, and so neither an exit nor an interrupt."""
    if inherits(m, External("Exception"), wanted):
        return True
    kinds = wanted.items if type(wanted) is List else [wanted]
    names = [exception_names(kind.name) if type(kind) is External else [] for kind in kinds]
    return False if all(each and "Exception" not in each for each in names) else None


def make_error(kind: Value, values: Sequence[Value], **fields: Value) -> Value:
    return Cell(Object({CLASS: kind, "args": List(values), **fields}))


def fail(m: Machine, name: str, span: Span, message: Value | None = None, **fields: Value) -> Value:
    """Raises an exception that is certain. Python's own messages differ between versions, so most are unknown."""
    is_known = message and (m.host.is_exact or m.context.in_try)  # or a rule would take it for the author's words
    given = message if message and is_known else Unknown(kind="string", truthy=True)
    return throw(m, make_error(External(name), [given], **fields), span)


def required(m: Machine, found: Value, name: str, span: Span, message: Value | None = None) -> Value:
    """A value that may be absent, which raises an exception."""
    found = settled(m, found)
    if type(found) is Choice and any(map(is_absent, m.leaves(found))):
        if m.host.is_exact:
            return m.each(found, lambda each: required(m, each, name, span, message))
        m.risk()
        found = without(m, found, is_absent) or ABSENT
    if not is_absent(found):
        return found
    # A variable or an argument that the client never gives has its own rule, and the rest is analysed as it was meant.
    is_never_given = any(reads(found.sources, "env")) or any(reads(found.sources, "argument"))
    return found if is_never_given and not (m.host.is_exact or m.context.in_try) else fail(m, name, span, message)


def raise_error(m: Machine, span: Span, error: Value, *cause: Value) -> Value:
    def leave(each: Value) -> Value:
        if type(each) in (Class, External):
            each = callback(m, each, span)
        kind = class_of(m, each)
        if kind is None:
            if type_name(m, each):
                return fail(m, "TypeError", span)
            return m.leave("throw", each if isinstance(each, Unknown) else m.derive(each))
        if inherits(m, kind, External("SystemExit")):
            return exit_with(m, field(m, each, "code"), span, each)
        return m.each(m.look(each), lambda content: throw(m, content, span))

    return m.each(error, leave)


def raise_again(m: Machine, span: Span) -> Value:
    if m.context.handling is None:
        return fail(m, "RuntimeError", span)
    return m.each(m.context.handling, lambda error: m.leave("throw", error))


def exit_with(m: Machine, code: Value, span: Span, error: Value | None = None) -> Value:
    """Raises SystemExit. With anything but a number or None, the status is 1."""

    def status_of(each: Value) -> Value:
        if is_exit_message(m, each):
            return Const(1, span)
        if type(each) is not Const:
            return each
        if not each.value:
            return ZERO
        return each if type(each.value) is int else Const(1, each.span, each.sources)

    code = underlying(m, code)
    status = for_arms(m, code, status_of)
    m.ending("exit", status, span)
    content = m.look(error or make_error(External("SystemExit"), [code], code=code))
    fields = content.fields if type(content) is Object else {CLASS: External("SystemExit"), "code": code}
    return m.leave("throw", Object({**fields, STATUS: status}, None, None, span))


def is_exit_message(m: Machine, code: Value) -> bool:
    return type_name(m, code) not in (None, "NoneType", "int", "bool")


def attempt(m: Machine, body: Thunk, kinds: Value | None, handle: Thunk, span: Span) -> Value:
    """`try` and `except`, for a model."""

    def node(action: Thunk) -> ir.Node:
        return ir.Form(lambda m, span: action(), (), span)

    caught = None if kinds is None else node(lambda: kinds)
    return m.run(ir.Try(node(body), [ir.Handler(caught, None, node(handle))]))
