"""The static methods and the constructors of .NET that hooks use, by the last part of their type's name."""

from __future__ import annotations

from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    EMPTY,
    FALSE,
    ZERO,
    Cell,
    Const,
    External,
    List,
    Object,
    Unknown,
    Value,
)
from hooklint.scripts.interpreter.calls import foreign_call
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.languages.powershell.conversions import (
    new_collection,
    whole_number,
)
from hooklint.scripts.languages.powershell.members import get_item, has_key
from hooklint.scripts.languages.powershell.runtime import (
    BUILDER,
    DICTIONARY,
    ERROR,
    ORDERED,
    REGEX,
    TEXT,
    VOID,
    library_object,
    powershell,
)
from hooklint.scripts.library.common import unknown_module

Static = Callable[[Machine, Arguments], Value]
METHODS: dict[str, Static] = {}
_OWN_CLASS = "the methods of a class are not followed"
_OUT_OF_SIGHT = ("process", "scriptblock", "powershell", "console", "host.ui", "pscmdlet", "processstartinfo")
_SILENT = ("console.beep", "console.resetcolor", "array.reverse", "array.sort", "thread.sleep", "gc.collect")


def static(names: str) -> Callable[[Static], Static]:
    def register(model: Static) -> Static:
        METHODS.update(dict.fromkeys(names.split(), model))
        return model

    return register


def call_library(m: Machine, owner: External, name: str, arguments: Arguments) -> Value:
    """Raises Failure."""
    dotted = f"{owner.name}.{name}"
    if name == "new":
        return construct(m, owner.name, arguments)
    if owner.name == "properties" and name in ("match", "item"):
        return get_item(m, arguments.span, owner, arguments.get(0), FALSE)
    if owner.name == "keys" and name == "contains":
        return has_key(m, owner.detail, arguments.get(0), arguments.span)
    if owner.name in powershell(m).classes:
        return foreign_call(m, owner, arguments, _OWN_CLASS)
    if dotted in METHODS:
        return METHODS[dotted](m, arguments)
    if name in ("dispose", "close", "flush") and owner.name.startswith("console."):
        return VOID
    if (owner.name.startswith(_OUT_OF_SIGHT) and dotted not in _SILENT) or owner.name == "executioncontext":
        return foreign_call(m, owner, arguments, "this call may print, or run other code")
    result = m.derive(*arguments.values, owner.detail or VOID)
    if owner.name == "array" and arguments.values and name in ("reverse", "sort") and m.host.is_exact:
        m.gap(arguments.span, "this changes an array in place")
    if dotted in _SILENT:
        return VOID
    m.risk()
    return result


def declare_class(m: Machine, span: Span, name: Const) -> Value:
    powershell(m).classes.add(name.value)
    return VOID


def construct(m: Machine, kind: str, arguments: Arguments) -> Value:
    first, span = arguments.get(0), arguments.span
    if kind in ("arraylist", "list", "hashset"):
        is_filled = type(m.look(first)) is List
        made = new_collection(m, kind, first if is_filled else VOID)
        return m.derive(first) if kind == "hashset" and arguments.values else made
    if kind in ("hashtable", "dictionary", "ordereddictionary"):
        return Cell(Object({CLASS: ORDERED if kind == "ordereddictionary" else DICTIONARY}, None, None, span))
    if kind in ("psobject", "pscustomobject", "object"):
        return Cell(Object({}, None, None, span))
    if kind == "stringbuilder":
        return Cell(Object({TEXT: EMPTY if whole_number(m, first) is not None else first, CLASS: BUILDER}))
    if kind == "memorystream" and not arguments.values:
        return Cell(Object({TEXT: EMPTY, CLASS: BUILDER}))
    if kind in powershell(m).classes:
        return m.derive(unknown_module(), foreign_call(m, first, arguments, _OWN_CLASS))
    if kind == "regex":
        return library_object(REGEX, to_text(m, first, span), Options=arguments.get(1, default=ZERO))
    if kind in ("streamreader", "streamwriter") and type(first) is External:
        return first
    if kind == "utf8encoding":
        return External("encoding.utf8")
    if kind.endswith("exception"):
        message = to_text(m, first, span) if arguments.values else Unknown(kind="string")
        return library_object(ERROR, message, Message=message)
    if kind in _OUT_OF_SIGHT:
        m.gap(span, "this object may run other code")
    m.risk()
    return Unknown(m.derive(*arguments.values).sources, "object", truthy=True)
