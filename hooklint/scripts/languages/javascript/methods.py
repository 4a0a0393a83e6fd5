"""Methods of strings, lists and objects."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import MAX_SAMPLES, one_of
from hooklint.scripts.domain.effects import Operator
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    TRUE,
    Anchoring,
    Cell,
    Const,
    Input,
    List,
    Object,
    Pattern,
    Unknown,
    Value,
    known_text,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.comparisons import judge
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.loops import iterate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements, fill_absent, member, update
from hooklint.scripts.interpreter.operations import to_text, transform, trim
from hooklint.scripts.library.common import Library, Method
from hooklint.scripts.library.lists import entries, extend, join_items, slice_of
from hooklint.scripts.library.patterns import matches

LIBRARY = Library()
METHODS, method = LIBRARY.methods, LIBRARY.method


@method("get")
def get(m: Machine, receiver: Value, a: Arguments) -> Value:
    found = member(m, receiver, a.get(0), a.span)
    default = a.get(1, "default", ABSENT)
    if type(default) is Const and not default.value and not default.sources:
        return fill_absent(m, found, lambda: default)
    return fallback(m, found, lambda: default, "null")


@method("strip", "trim", "rstrip", "trimEnd", "lstrip", "trimStart")
def _strip(m: Machine, receiver: Value, a: Arguments) -> Value:
    return m.derive(receiver, kind="string") if a.values else trim(m, receiver)


@method("decode", "encode", "toString", "as_posix", "valueOf", "text", "normalize", "bind", "unref")
def _same(m: Machine, receiver: Value, a: Arguments) -> Value:
    return receiver


@method("copy")
def _copy(m: Machine, receiver: Value, a: Arguments) -> Value:
    return Cell(m.look(receiver))


METHODS |= dict.fromkeys(("lower", "toLowerCase", "casefold"), lambda m, text, a: transform(m, text, str.lower))
METHODS |= dict.fromkeys(("upper", "toUpperCase"), lambda m, text, a: transform(m, text, str.upper))


@method("replace", "replaceAll")
def _replace(m: Machine, receiver: Value, a: Arguments) -> Value:
    old, new = known_text(a.get(0)), known_text(a.get(1))
    if not old or new is None or len(new) > 200:
        return m.derive(receiver, *a.values, kind="string")
    return transform(m, receiver, lambda text: text.replace(old, new)[:10_000])


@method("split", "splitlines")
def _split(m: Machine, receiver: Value, a: Arguments) -> Value:
    text, separator = known_text(m.look(receiver)), known_text(a.get(0))
    if text is not None and separator and len(a.values) == 1:
        return Cell(List(Const(piece, None, receiver.sources) for piece in text.split(separator, 200)))
    return m.derive(receiver, kind="array")


def _tests(op: Operator) -> Method:
    def test(m: Machine, receiver: Value, a: Arguments) -> Value:
        options = m.look(a.get(0))
        result: Value = FALSE
        for option in options.items[:MAX_SAMPLES] if type(options) is List and op != "contains" else [options]:
            answer = judge(m, op, receiver, option, a.span)
            result = answer if result is FALSE else m.choose(answer, TRUE, result)
        return result

    return test


METHODS |= dict.fromkeys(("startswith", "startsWith"), _tests("prefix"))
METHODS |= dict.fromkeys(("endswith", "endsWith"), _tests("suffix"))
METHODS |= dict.fromkeys(("includes", "has", "hasOwnProperty"), _tests("contains"))


def search(m: Machine, pattern: Value, text: Value, span: Span, anchoring: Anchoring = "search") -> Value:
    """A match object or nothing. The pattern is a string or a compiled expression."""

    def test(each: Value) -> Value:
        return matches(
            m, text, each if type(each) is Pattern else Pattern(each, "javascript", "", span), span, anchoring
        )

    found = m.map(pattern, test)
    return m.choose(found, Unknown(found.sources, truthy=True), Const(None, None, found.sources))


METHODS |= dict.fromkeys(("test", "exec"), lambda m, pattern, a: search(m, pattern, a.get(0), a.span))
METHODS["match"] = lambda m, text, a: search(m, a.get(0), text, a.span)
METHODS["join"] = lambda m, items, a: join_items(m, items, to_text(m, a.get(0, default=Const(",")), a.span), a.span)


METHODS |= dict.fromkeys(("append", "push", "add", "unshift"), lambda m, items, a: extend(m, items, List(a.values)))
METHODS["insert"] = lambda m, items, a: extend(m, items, List(a.values[1:]))
METHODS["extend"] = lambda m, items, a: extend(m, items, elements(m, a.get(0)))


@method("pop", "shift", "remove", "delete", "clear", "splice", "discard", "set")
def _shrink(m: Machine, receiver: Value, a: Arguments) -> Value:
    name = known_text(a.get(0))
    looked = m.look(receiver)
    taken = member(m, receiver, a.get(0), a.span) if name and type(looked) in (Object, Input) else m.derive(looked)

    def smaller(content: Value) -> Value:
        return List(content.items, m.derive(content)) if type(content) is List else m.derive(content, *a.values)

    update(m, receiver, smaller)
    return taken


METHODS["items"] = lambda m, holder, a: entries(m, holder, lambda key, value: List([key, value]))
METHODS["keys"] = lambda m, holder, a: entries(m, holder, lambda key, value: key)
METHODS["values"] = lambda m, holder, a: entries(m, holder, lambda key, value: value)


@method("slice")
def _slice(m: Machine, receiver: Value, a: Arguments) -> Value:
    return slice_of(m, a.span, receiver, a.get(0), a.get(1))


def _visit(m: Machine, receiver: Value, a: Arguments) -> tuple[Value, Value, Value]:
    """Whether the list has items, one that stands for all, and the callback's answer for it."""
    found = elements(m, receiver)
    filled = found.filled or (TRUE if found.items else FALSE)
    item = one_of(found.items) if found.items else ABSENT
    answer = m.branch(filled, lambda: callback(m, a.get(0), a.span, item, Unknown(kind="number")), lambda: FALSE)
    return filled, item, answer


@method("forEach")
def _for_each(m: Machine, receiver: Value, a: Arguments) -> Value:
    return iterate(m, receiver, lambda item: callback(m, a.get(0), a.span, item, Unknown(kind="number")))


@method("some")
def _some(m: Machine, receiver: Value, a: Arguments) -> Value:
    return m.truth(_visit(m, receiver, a)[2])


@method("reduce")
def _reduce(m: Machine, receiver: Value, a: Arguments) -> Value:
    return m.derive(receiver, a.get(1))


@method("every", "findIndex")
def _every(m: Machine, receiver: Value, a: Arguments) -> Value:
    return m.derive(m.truth(_visit(m, receiver, a)[2]))


@method("find")
def _find(m: Machine, receiver: Value, a: Arguments) -> Value:
    _, item, answer = _visit(m, receiver, a)
    return m.choose(answer, item, ABSENT)


@method("filter")
def _filter(m: Machine, receiver: Value, a: Arguments) -> Value:
    found = elements(m, receiver)
    _, _, answer = _visit(m, receiver, a)
    return Cell(List(found.items, m.truth(m.derive(m.truth(answer))) if found.items else FALSE))


@method("map")
def _map(m: Machine, receiver: Value, a: Arguments) -> Value:
    filled, _, answer = _visit(m, receiver, a)
    return Cell(List([answer], filled))


@method("flatMap")
def _flat_map(m: Machine, receiver: Value, a: Arguments) -> Value:
    mapped = elements(m, _map(m, receiver, a))
    return Cell(List([m.derive(*mapped.items)], mapped.filled))


@method("sort", "reverse", "flat")
def _reorder(m: Machine, receiver: Value, a: Arguments) -> Value:
    found = elements(m, receiver)
    return Cell(List(found.items, found.filled or (TRUE if found.items else None)))


@method("then")
def _then(m: Machine, receiver: Value, a: Arguments) -> Value:
    return callback(m, a.get(0), a.span, receiver)


@method("call")
def _call(m: Machine, receiver: Value, a: Arguments) -> Value:
    return callback(m, receiver, a.span, *a.values[1:]) if type(receiver) is Closure else m.derive(*a.values)
