"""Methods of strings, lists, dictionaries and paths. Python's and JavaScript's names share one table."""

from __future__ import annotations

import re
from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import MAX_SAMPLES, one_of
from hooklint.scripts.domain.process import Arguments, Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    NULL,
    TRUE,
    Cell,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Sample,
    Unknown,
    Value,
    concat,
    constant,
    known_text,
    parts_of,
)
from hooklint.scripts.interpreter.calls import METHODS, Method, callback
from hooklint.scripts.interpreter.comparisons import judge
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, combine, elements, fill_absent, member, set_member, update
from hooklint.scripts.interpreter.operations import to_text, transform, trim
from hooklint.scripts.library import disk
from hooklint.scripts.library.paths import home_path, join_path


def method(*names: str) -> Callable[[Method], Method]:
    def register(function: Method) -> Method:
        METHODS.update(dict.fromkeys(names, function))
        return function

    return register


@method("get")
def get(m: Machine, receiver: Value, a: Arguments) -> Value:
    found = member(m, receiver, a.get(0), a.span)
    default = a.get(1, "default", NULL if m.process.language == "python" else ABSENT)
    if type(default) is Const and not default.value and not default.sources:
        return fill_absent(m, found, lambda: default)
    return m.fallback(found, lambda: default, only_null=True)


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


def _tests(op: str) -> Method:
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


def search(m: Machine, pattern: Value, text: Value, span: Span) -> Value:
    """A match object or nothing. The pattern is a string or a compiled expression."""

    def source(each: Value) -> Value:
        return each.detail if type(each) is External and each.name == "<regex>" else each

    found = judge(m, "regex", text, m.map(pattern, source), span)
    return m.choose(found, Unknown(found.sources, truthy=True), Const(None, None, found.sources))


@method("test", "exec", "search", "match", "fullmatch")
def _match(m: Machine, receiver: Value, a: Arguments) -> Value:
    if any(type(leaf) is External for leaf in m.leaves(a.get(0))):  # JavaScript's text.match(pattern)
        return search(m, a.get(0), receiver, a.span)
    return search(m, receiver, a.get(0), a.span)


@method("join")
def _join(m: Machine, receiver: Value, a: Arguments) -> Value:
    is_python = m.process.language == "python"
    separator, items = (receiver, a.get(0)) if is_python else (a.get(0, default=Const(",")), receiver)
    return join_items(m, items, to_text(m, separator, a.span), a.span)


def join_items(m: Machine, items: Value, separator: Value, span: Span) -> Value:
    def joined(content: Value) -> Value:
        if type(content) is not List:
            return m.derive(content, kind="string")
        texts = [to_text(m, item, span) for item in content.items]
        if content.filled and len(texts) == 1 and type(texts[0]) is Json:
            return texts[0]
        parts = [part for text in texts for part in (separator, text)][1:]
        if not content.filled:
            return concat(parts)
        return m.choose(content.filled, Sample(concat(parts)), EMPTY)

    return m.map(items, joined)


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


def _extend(m: Machine, receiver: Value, more: List) -> Value:
    def grow(content: Value) -> Value:
        if type(content) is not List:
            return m.derive(content, more)
        items = (content.items + more.items)[: 200 if not content.filled else MAX_SAMPLES]
        is_stream = any(type(part) is Json for item in more.items for part in parts_of(item))
        if content.filled is None and more.filled is None and (not m.loops or is_stream):
            return List(items)
        return List(items, m.choose(more.filled or TRUE, TRUE, content.filled or (TRUE if content.items else FALSE)))

    update(m, receiver, grow)
    return ABSENT


METHODS |= dict.fromkeys(("append", "push", "add", "unshift"), lambda m, items, a: _extend(m, items, List(a.values)))
METHODS["insert"] = lambda m, items, a: _extend(m, items, List(a.values[1:]))
METHODS["extend"] = lambda m, items, a: _extend(m, items, elements(m, a.get(0)))


@method("update")
def _update(m: Machine, receiver: Value, a: Arguments) -> Value:
    keywords = Object(a.keywords, {name: a.span.find(name) for name in a.keywords})
    if type(receiver) is Input:
        m.trace.remark("assigned-input", a.span)
    update(m, receiver, lambda content: combine(m, combine(m, content, a.get(0)), keywords))
    return m.derive(receiver, *a.values)


@method("setdefault")
def _setdefault(m: Machine, receiver: Value, a: Arguments) -> Value:
    value = m.fallback(member(m, receiver, a.get(0), a.span), lambda: a.get(1, default=NULL), only_null=True)
    set_member(m, receiver, a.get(0), value, a.span)
    return value


@method("pop", "shift", "remove", "delete", "clear", "splice", "discard", "set")
def _shrink(m: Machine, receiver: Value, a: Arguments) -> Value:
    name = known_text(a.get(0))
    looked = m.look(receiver)
    taken = member(m, receiver, a.get(0), a.span) if name and type(looked) in (Object, Input) else m.derive(looked)

    def smaller(content: Value) -> Value:
        if type(content) is Object and name and len(a.values) <= 2 and m.process.language == "python":
            return content.with_field(name, ABSENT, a.span)
        return List(content.items, m.derive(content)) if type(content) is List else m.derive(content, *a.values)

    update(m, receiver, smaller)
    return taken


def entries(m: Machine, holder: Value, pick: Callable[[Value, Value], Value]) -> Value:
    content = m.look(holder)
    if type(content) is not Object or content.rest:
        return m.derive(content, kind="array")
    fields = [(name, value) for name, value in content.fields.items() if name != CLASS]
    items = [pick(Const(name, content.keys.get(name)), value) for name, value in fields]
    varies = any(leaf is ABSENT for _, value in fields for leaf in m.leaves(value))
    return List(items, m.derive(content) if varies else None)


METHODS["items"] = lambda m, holder, a: entries(m, holder, lambda key, value: List([key, value]))
METHODS["keys"] = lambda m, holder, a: entries(m, holder, lambda key, value: key)
METHODS["values"] = lambda m, holder, a: entries(m, holder, lambda key, value: value)


@method("slice")
def _slice(m: Machine, receiver: Value, a: Arguments) -> Value:
    return slice_of(m, a.span, receiver, a.get(0), a.get(1))


def slice_of(m: Machine, span: Span, holder: Value, *bounds: Value) -> Value:
    known = [constant(m.look(bound)) for bound in bounds]
    ends = [each.value if each and type(each.value) is int else None for each in known]

    def cut(content: Value) -> Value:
        if type(content) is List and all(known) and content.filled is None:
            made = List(content.items[slice(*ends)])
            made.sources = content.sources
            return Cell(made)
        if type(content) is List:
            return Cell(List(content.items, content.filled or m.derive(content)))
        if (text := known_text(content)) is not None and all(known):
            return Const(text[slice(*ends)], None, content.sources)
        return Unknown(content.sources, getattr(content, "kind", None), getattr(content, "raw", False))

    return m.map(holder, cut)


def _visit(m: Machine, receiver: Value, a: Arguments) -> tuple[Value, Value, Value]:
    """Whether the list has items, one that stands for all, and the callback's answer for it."""
    found = elements(m, receiver)
    filled = found.filled or (TRUE if found.items else FALSE)
    item = one_of(found.items) if found.items else ABSENT
    m.loops += 1
    answer = m.branch(filled, lambda: callback(m, a.get(0), a.span, item, Unknown(kind="number")), lambda: FALSE)
    m.loops -= 1
    return filled, item, answer


@method("forEach", "some")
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
    if m.process.language == "python":
        return m.derive(receiver, *a.values, kind="number")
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


METHODS |= dict.fromkeys(("resolve", "absolute"), lambda m, path, a: m.resolve(path))
METHODS |= dict.fromkeys(("exists", "is_file", "is_dir"), lambda m, path, a: disk.exists(m, path, a.span))
METHODS |= dict.fromkeys(("read_text", "read_bytes"), lambda m, path, a: disk.read(m, path, a.span))
METHODS |= dict.fromkeys(("write_bytes", "touch", "unlink", "rename", "rmdir"), lambda m, path, a: disk.change(m, path))
METHODS["write_text"] = lambda m, path, a: m.write_to(disk.open_for_writing(m, path, a.span), a.get(0), a.span)
METHODS["stat"] = lambda m, path, a: m.derive(disk.exists(m, path, a.span))
METHODS["expanduser"] = lambda m, path, a: home_path(m, path, a.span)
METHODS["joinpath"] = lambda m, path, a: join_path(m, a.span, path, *a.values)
METHODS["with_name"] = lambda m, path, a: join_path(m, a.span, member(m, path, Const("parent"), a.span), a.get(0))
