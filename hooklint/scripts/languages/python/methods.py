"""Methods of strings, lists, dictionaries and paths."""

from __future__ import annotations

import re

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import MAX_SAMPLES
from hooklint.scripts.domain.effects import InputChanged, Operator
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    NULL,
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
    concat,
    constant,
    known_text,
)
from hooklint.scripts.interpreter.comparisons import judge
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import combine, elements, fill_absent, member, update
from hooklint.scripts.interpreter.operations import to_text, transform, trim
from hooklint.scripts.interpreter.streams import write_to
from hooklint.scripts.library import disk
from hooklint.scripts.library.common import Library, Method
from hooklint.scripts.library.lists import entries, extend, join_items
from hooklint.scripts.library.paths import home_path, join_path
from hooklint.scripts.library.patterns import matches

LIBRARY = Library()
METHODS, method = LIBRARY.methods, LIBRARY.method


@method("get")
def get(m: Machine, receiver: Value, a: Arguments) -> Value:
    found = member(m, receiver, a.get(0), a.span)
    default = a.get(1, "default", NULL)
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
        return matches(m, text, each if type(each) is Pattern else Pattern(each, "python", "", span), span, anchoring)

    found = m.map(pattern, test)
    return m.choose(found, Unknown(found.sources, truthy=True), Const(None, None, found.sources))


METHODS["search"] = lambda m, pattern, a: search(m, pattern, a.get(0), a.span)
METHODS["match"] = lambda m, pattern, a: search(m, pattern, a.get(0), a.span, "start")
METHODS["fullmatch"] = lambda m, pattern, a: search(m, pattern, a.get(0), a.span, "whole")
METHODS["join"] = lambda m, separator, a: join_items(m, a.get(0), to_text(m, separator, a.span), a.span)


@method("format")
def _format(m: Machine, receiver: Value, a: Arguments) -> Value:
    text = constant(m.look(receiver))
    if not text or not isinstance(text.value, str):
        return m.derive(receiver, *a.values, *a.keywords.values(), kind="string")
    parts: list[Value] = []
    positional = iter(a.values)
    for index, piece in enumerate(re.split(r"(\{\{|\}\}|\{[^{}]*\})", text.value)):
        name = re.split("[:!]", piece[1:-1])[0]
        if index % 2 == 0 or piece in ("{{", "}}"):
            parts.append(Const(piece[0] if index % 2 else piece, text.span))
        else:
            value = a.keywords.get(name) or (a.get(int(name[:6])) if name.isdecimal() else next(positional, Unknown()))
            parts.append(to_text(m, value, a.span))
    return concat(parts)


METHODS |= dict.fromkeys(("append", "push", "add", "unshift"), lambda m, items, a: extend(m, items, List(a.values)))
METHODS["insert"] = lambda m, items, a: extend(m, items, List(a.values[1:]))
METHODS["extend"] = lambda m, items, a: extend(m, items, elements(m, a.get(0)))


@method("update")
def _update(m: Machine, receiver: Value, a: Arguments) -> Value:
    keywords = Object(a.keywords, {name: a.span.find(name) for name in a.keywords})
    if type(receiver) is Input:
        m.note(InputChanged(a.span, None))
    update(m, receiver, lambda content: combine(m, combine(m, content, a.get(0)), keywords))
    return m.derive(receiver, *a.values)


@method("setdefault")
def _setdefault(m: Machine, receiver: Value, a: Arguments) -> Value:
    value = fallback(m, member(m, receiver, a.get(0), a.span), lambda: a.get(1, default=NULL), "null")
    m.language.set_member(m, receiver, a.get(0), value, a.span)
    return value


@method("pop", "shift", "remove", "delete", "clear", "splice", "discard", "set")
def _shrink(m: Machine, receiver: Value, a: Arguments) -> Value:
    name = known_text(a.get(0))
    looked = m.look(receiver)
    taken = member(m, receiver, a.get(0), a.span) if name and type(looked) in (Object, Input) else m.derive(looked)

    def smaller(content: Value) -> Value:
        if type(content) is Object and name and len(a.values) <= 2:
            return content.with_field(name, ABSENT, a.span)
        return List(content.items, m.derive(content)) if type(content) is List else m.derive(content, *a.values)

    update(m, receiver, smaller)
    return taken


METHODS["items"] = lambda m, holder, a: entries(m, holder, lambda key, value: List([key, value]))
METHODS["keys"] = lambda m, holder, a: entries(m, holder, lambda key, value: key)
METHODS["values"] = lambda m, holder, a: entries(m, holder, lambda key, value: value)


METHODS["find"] = lambda m, text, a: m.derive(text, *a.values, kind="number")
METHODS |= dict.fromkeys(("resolve", "absolute"), lambda m, path, a: resolve(m, path))
METHODS |= dict.fromkeys(("exists", "is_file", "is_dir"), lambda m, path, a: disk.exists(m, path, a.span))
METHODS |= dict.fromkeys(("read_text", "read_bytes"), lambda m, path, a: disk.read(m, path, a.span))
METHODS |= dict.fromkeys(
    ("write_bytes", "touch", "unlink", "rename", "rmdir"), lambda m, path, a: disk.change(m, path, a.span)
)
METHODS["write_text"] = lambda m, path, a: write_to(m, disk.open_for_writing(m, path, a.span), a.get(0), a.span)
METHODS["stat"] = lambda m, path, a: m.derive(disk.exists(m, path, a.span))
METHODS["expanduser"] = lambda m, path, a: home_path(m, path, a.span)
METHODS["joinpath"] = lambda m, path, a: join_path(m, a.span, path, *a.values)
METHODS["with_name"] = lambda m, path, a: join_path(m, a.span, member(m, path, Const("parent"), a.span), a.get(0))
