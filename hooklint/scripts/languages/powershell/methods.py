"""Methods of strings, collections and the other objects that hooks use."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import Operator
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    EMPTY,
    MAX_TEXT_LENGTH,
    NEWLINE,
    NULL,
    Cell,
    Choice,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Sample,
    Text,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.calls import foreign_call, opaque_call
from hooklint.scripts.interpreter.comparisons import is_payload, judge, negate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import update
from hooklint.scripts.interpreter.operations import template, to_text, trim
from hooklint.scripts.interpreter.widening import hand_over
from hooklint.scripts.languages.powershell.binding import Argument
from hooklint.scripts.languages.powershell.blocks import call_block, keep_where, run_for_each
from hooklint.scripts.languages.powershell.comparing import contains
from hooklint.scripts.languages.powershell.conversions import Failure, as_array, items_of
from hooklint.scripts.languages.powershell.dotnet.calls import call_library
from hooklint.scripts.languages.powershell.errors import fail
from hooklint.scripts.languages.powershell.members import has_key, listed, pair, set_key
from hooklint.scripts.languages.powershell.output import INDEX, collect, unwrapped
from hooklint.scripts.languages.powershell.regular import pieces_of
from hooklint.scripts.languages.powershell.runtime import (
    BUILDER,
    REGEX,
    TABLES,
    TEXT,
    VOID,
    ScriptBlock,
    is_null,
    kind_of,
    or_null,
    powershell,
)
from hooklint.scripts.library.known import NotKnown, compute
from hooklint.scripts.library.lists import extend

# These return nothing, on any type of .NET's that has them.
_SILENT = frozenset(
    ("dispose", "close", "flush", "stop", "reset", "restart", "releasemutex", "speak", "playsync", "play",
     "selectvoice", "selectvoicebyhints", "write", "writeline", "showballoontip", "refresh", "setlength", "kill")
)  # fmt: skip
_SEARCHES: dict[str, Operator] = {"contains": "contains", "startswith": "prefix", "endswith": "suffix"}


def _substring(text: str, start: int, count: int | None = None) -> str:
    end = len(text) if count is None else start + count
    if not 0 <= start <= end <= len(text):
        raise Failure
    return text[start:end]


def _replace(text: str, old: str, new: str | None) -> str:
    if not old:
        raise Failure
    return text.replace(old, new or "")


def _split(text: str, separator: str) -> tuple[str, ...]:
    if type(separator) is not str or len(separator) != 1:  # version 5.1 splits at each of its characters
        raise NotKnown
    return tuple(text.split(separator))


def _stripping(strip: Callable[[str, str | None], str]) -> Callable[..., str]:
    return lambda text, *characters: strip(text, "".join(map("".join, characters)) or None)


# Each with the type that it gives.
_OF_STRINGS: dict[str, tuple[Callable[..., Any], str | None]] = {
    **dict.fromkeys(("tolower", "tolowerinvariant"), (str.lower, "string")),
    **dict.fromkeys(("toupper", "toupperinvariant"), (str.upper, "string")),
    "trim": (_stripping(str.strip), "string"),
    "trimstart": (_stripping(str.lstrip), "string"),
    "trimend": (_stripping(str.rstrip), "string"),
    "substring": (_substring, "string"),
    "replace": (_replace, "string"),
    "padleft": (lambda text, width, fill=" ": text.rjust(min(width, MAX_TEXT_LENGTH + 1), fill), "string"),
    "padright": (lambda text, width, fill=" ": text.ljust(min(width, MAX_TEXT_LENGTH + 1), fill), "string"),
    "indexof": (lambda text, part, start=0: text.find(part, start), "number"),
    "lastindexof": (lambda text, part: text.rfind(part), "number"),
    "split": (_split, None),
    "tochararray": (tuple, None),
}
_BY_POSITION = ("substring", "padleft", "padright", "indexof", "lastindexof", "tochararray")


def call_if_there(m: Machine, span: Span, receiver: Value, name: Value, *values: Value) -> Value:
    return NULL if is_null(m.look(receiver)) else call_method(m, span, receiver, name, *values)


def call_method(m: Machine, span: Span, receiver: Value, key: Value, *values: Value) -> Value:
    name, arguments = (known_text(m.look(key)) or "").lower(), Arguments(list(values), {}, span)

    def call(each: Value) -> Value:
        try:
            return _call(m, each, name, arguments)
        except Failure:
            return fail(m, span)

    is_all_text = all(_is_plain(leaf) for leaf in m.leaves(receiver))
    if type(m.look(receiver)) is Choice and is_all_text and not m.host.is_exact:
        try:  # without a fork, and as if it worked on `$null`
            return m.map(receiver, lambda each: each if is_null(each) else _of_text(m, each, name, arguments))
        except Failure:
            return m.derive(receiver, *values)
    return m.each(receiver, call)


def _is_plain(content: Value) -> bool:
    return isinstance(content, Const | Text | Json | Unknown)


def _call(m: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
    content = m.look(receiver)
    if is_null(content):
        raise Failure
    if type(content) is External:
        return call_library(m, content, name, arguments)
    if type(content) is ScriptBlock:
        return _of_block(m, content, name, arguments)
    if name in ("where", "foreach") and type(block := arguments.get(0)) is ScriptBlock and not arguments.values[1:]:
        run = keep_where if name == "where" else run_for_each
        return as_array(m, collect(m, lambda: run(m, as_array(m, receiver), block, arguments.span)))
    kinds = {kind_of(arm) for arm in m.leaves(content)}
    if kinds <= set(TABLES):
        return _of_table(m, receiver, name, arguments)
    if kinds == {BUILDER}:
        return _of_builder(m, receiver, name, arguments)
    if type(content) is Object and kind_of(content) is REGEX:
        given = [arguments.get(0), content.fields[TEXT], *arguments.values[1:], content.fields["Options"]]
        return call_library(m, External("regex"), name, Arguments(given, {}, arguments.span))
    if all(type(arm) is List for arm in m.leaves(content)):
        return _of_list(m, receiver, name, arguments)
    if type(content) is Object and name == "tostring" and not arguments.values:
        return to_text(m, content, arguments.span)
    if _is_plain(content):
        return _of_text(m, content, name, arguments)
    hand_over(m, receiver)
    return _unknown(m, content, name, arguments)


def _unknown(m: Machine, content: Value, name: str, arguments: Arguments) -> Value:
    result = opaque_call(m, content, arguments) if Tag.CODE in content.sources else m.derive(content, *arguments.values)
    m.risk()
    return VOID if name in _SILENT else result


def _of_block(m: Machine, block: ScriptBlock, name: str, arguments: Arguments) -> Value:
    if name not in ("invoke", "invokereturnasis"):
        return foreign_call(m, block, arguments, "this method of a script block is not followed")
    given = [Argument(None, value, arguments.span) for value in arguments.values]
    return unwrapped(m, collect(m, lambda: call_block(m, block, given, None, arguments.span)))


def _of_text(m: Machine, content: Value, name: str, arguments: Arguments) -> Value:
    values, span = arguments.values, arguments.span
    if name == "tostring" and not values:
        return to_text(m, content, span)
    if type(content) is Input and content.kind != "string" and name == "containskey":
        return has_key(m, content, arguments.get(0), span)
    if type(content) is Const and type(content.value) is not str and name in (*_OF_STRINGS, *_SEARCHES):
        raise Failure
    if name in _SEARCHES or name == "equals":
        return search_text(m, _SEARCHES.get(name, "equals"), content, values, span)
    if name in ("trim", "trimend", "trimstart") and known_text(content) is None and (not values or is_payload(content)):
        return trim(m, content)
    if name not in _OF_STRINGS:
        return _unknown(m, content, name, arguments)
    function, kind = _OF_STRINGS[name]

    def apply(text: str, *others: Any) -> Any:
        is_in_units = name in _BY_POSITION and max(text, default="") > "\uffff"
        if is_in_units or (name.startswith("toupper") and not text.isascii()):
            raise NotKnown
        try:
            return function(text, *others)
        except (TypeError, ValueError):  # another overload
            raise NotKnown from None

    result = compute(m, apply, content, *values, kind=kind)
    if name == "substring" and type(result) is Unknown:
        result.raw = getattr(content, "raw", False)
    return pieces_of(m, result) if name == "split" else result


def search_text(m: Machine, op: Operator, text: Value, values: Sequence[Value], span: Span) -> Value:
    """These heed case, unless a `StringComparison` says otherwise."""
    how = m.look(values[1]) if values[1:] else EMPTY
    mode = how.name if type(how) is External else known_text(how)
    if mode is None or not values:
        return m.truth(m.derive(text, *values, kind="boolean"))
    test = {"contains": str.__contains__, "prefix": str.startswith, "suffix": str.endswith}.get(op, str.__eq__)

    def decide(whole: Any, part: Any) -> bool | None:
        if type(whole) is not str or type(part) is not str:
            return None
        return bool(test(whole.lower(), part.lower()) if mode.lower().endswith("ignorecase") else test(whole, part))

    return judge(m, op, text, to_text(m, values[0], span), span, decide)


def _of_table(m: Machine, table: Value, name: str, arguments: Arguments) -> Value:
    key, span = arguments.get(0), arguments.span
    if name in ("containskey", "contains"):
        return has_key(m, table, key, span)
    if name == "add" and m.decided(has_key(m, table, key, span)):
        raise Failure
    if name in ("add", "set_item", "remove"):
        set_key(m, table, key, VOID if name == "remove" else or_null(m, arguments.get(1)), span)
        return VOID
    if name == "getenumerator":
        return listed(m, table, pair)
    if name == "clone":
        return Cell(m.look(table))
    hand_over(m, table)
    return _unknown(m, m.look(table), name, arguments)


def _of_list(m: Machine, holder: Value, name: str, arguments: Arguments) -> Value:
    item, span = or_null(m, arguments.get(0)), arguments.span
    kind = powershell(m).collections.get(holder) if type(holder) is Cell else None
    if name == "contains":
        return contains(m, span, holder, item, heeds_case=True)
    if name in ("toarray", "clone", "getenumerator"):
        return m.look(holder)
    if name == "add" and kind is None:
        raise Failure  # an array has a fixed size
    if name == "add" and kind == "hashset":
        is_new = negate(m, span, contains(m, span, holder, item, heeds_case=True))
        m.branch(is_new, lambda: extend(m, holder, List([item])), lambda: VOID, is_test=False)
        return is_new
    if name == "add":
        index = _next_index(m, holder) if kind == "arraylist" else VOID
        extend(m, holder, List([item]))
        return index
    if name == "addrange":
        return extend(m, holder, items_of(m, item))
    if name == "clear" and kind:
        update(m, holder, lambda _: List([]))
        return VOID
    if kind is None and name != "indexof" and (name in _OF_STRINGS or name in _SEARCHES):
        items = items_of(m, holder)
        results = [call_method(m, span, each, Const(name), *arguments.values) for each in items.items]
        return unwrapped(m, List(results, items.filled)) if name != "split" else m.derive(*results)
    hand_over(m, holder)
    return VOID if name in ("insert", "removeat", "sort", "reverse") else _unknown(m, m.look(holder), name, arguments)


def _next_index(m: Machine, holder: Value) -> Value:
    content = m.look(holder)
    return Const(len(content.items)) if type(content) is List and content.filled is None else Sample(INDEX)


def _of_builder(m: Machine, builder: Value, name: str, arguments: Arguments) -> Value:
    span = arguments.span
    if name == "tostring" and not arguments.values:
        return to_text(m, builder, span)
    if name == "toarray":  # of a `MemoryStream`
        return External("bytes", to_text(m, builder, span))
    if name in ("dispose", "close", "flush"):
        return VOID
    if name in ("append", "appendline") and len(arguments.values) <= 1:
        added = template(m, span, arguments.get(0), NEWLINE if name == "appendline" else EMPTY)
        set_key(m, builder, Const(TEXT), template(m, span, builder, added), span)
    else:
        set_key(m, builder, Const(TEXT), m.derive(builder, *arguments.values, kind="string"), span)
    return builder
