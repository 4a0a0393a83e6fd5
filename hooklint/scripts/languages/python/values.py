"""How Python's types are held.

A list is a cell with a `List`, and a tuple is a bare `List`. A dictionary or an instance is a cell with an `Object`.
A path or bytes is a bare `Object` around its text, so that it merges and widens as text does.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from hooklint.scripts import ir
from hooklint.scripts.domain.choices import choice, settle, spread
from hooklint.scripts.domain.origins import Sources, Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure, Namespace, Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    MISSING,
    NULL,
    Cell,
    Choice,
    Const,
    External,
    Json,
    List,
    Object,
    Pattern,
    Text,
    Unknown,
    Value,
    concat,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, update
from hooklint.scripts.languages.python.runtime import Body, python

CODE: Sources = frozenset([Tag.CODE])
_MARKS = {name: Const(name) for name in ("Path", "bytes", "Match")}
_OF_SCHEMA = {"string": "str", "array": "list", "object": "dict", "boolean": "bool"}
_FAMILIES = {"frozenset": "set", "deque": "list", "defaultdict": "dict", "Counter": "dict", "OrderedDict": "dict"}
_NOT_TEXT = "\0"  # starts the stored name of a key that is not text


class Class(Value):
    """One of the script's own classes. `order` is where attributes are looked for, starting with itself."""

    __slots__ = ("name", "scope", "order", "declared", "keywords", "construct", "fields", "style", "is_frozen")

    def __init__(self, name: str, scope: Scope) -> None:
        self.name = name
        self.scope = scope
        self.sources = CODE
        self.order: list[Value] = [self]
        self.declared: list[tuple[Const, ir.Node]] = []  # the annotated names of its body, with their annotations
        self.keywords: dict[str, Value] = {}  # of the class statement
        self.construct: Callable[[Machine, Class, Arguments], Value] | None = None  # in place of the usual way
        self.fields: dict[str, Any] = {}
        self.style: Literal["plain", "dataclass", "tuple", "enum", "model"] = "plain"
        self.is_frozen = False

    def find(self, name: str, after: Value | None = None) -> Cell | None:
        start = self.order.index(after) + 1 if after and after in self.order else 0
        for each in self.order[start:]:
            if type(each) is Class and name in each.scope.names:
                return each.scope.names[name]
        return None

    @property
    def library_bases(self) -> list[str]:
        """An empty name stands for a base that is not known."""
        return [each.name if type(each) is External else "" for each in self.order if type(each) is not Class]


class Native(Value):
    """A mutable object of the library. Its methods are in `METHODS`, under its `kind`."""

    __slots__ = ("kind", "state")

    def __init__(self, kind: str, /, **fields: Value) -> None:
        self.kind = kind
        self.state = Cell(Object(fields))
        self.sources = self.state.initial.sources

    def from_the_start(self) -> Native:
        self.state.serial = 0
        return self


def field(m: Machine, holder: Value, name: str) -> Value:
    """What an instance or an object of the library holds under a name; absent if nothing."""

    def pick(content: Value) -> Value:
        if type(content) is Native:
            return m.map(content.state, pick)
        return content.fields.get(name, ABSENT) if type(content) is Object else m.derive(content)

    found = m.map(holder, pick)
    return settled(m, found)


def set_field(m: Machine, holder: Value, name: str, value: Value) -> Value:
    def changed(content: Value) -> Value:
        if type(content) is not Object:
            return m.derive(content, value)
        return Object({**content.fields, name: value}, content.keys, content.rest, content.span)

    update(m, holder.state if type(holder) is Native else holder, changed)
    return NULL


def settled(m: Machine, value: Value) -> Value:
    """Like `look`, but a mutable object keeps its identity."""
    return settle(value, m.state.facts) if type(value) is Choice else value


def for_arms(m: Machine, value: Value, change: Body) -> Value:
    """Like `map`, but a mutable object keeps its identity."""
    return spread(value, change, m.state.facts) if type(value) is Choice else change(value)


def is_absent(value: Value) -> bool:
    return type(value) is Const and value.value is MISSING


def is_none(value: Value) -> bool:
    return type(value) is Const and (value.value is None or value.value is MISSING)


def without(m: Machine, value: Value, is_unwanted: Callable[[Value], bool]) -> Value | None:
    """The value, on the assumption that it is none of the unwanted arms. None if no arm is left."""
    if type(value) is not Choice:
        return None if is_unwanted(value) else value
    allowed = m.state.facts.get(value.question, -1)
    arms = [(mask, without(m, arm, is_unwanted) if mask & allowed else None) for mask, arm in value.arms]
    kept = [(mask, arm) for mask, arm in arms if arm is not None]
    if not kept:
        return None
    for mask, arm in arms:
        if arm is None:
            kept[0] = (kept[0][0] | mask, kept[0][1])
    return choice(value.question, kept, value.sources)


def usable(m: Machine, value: Value) -> Value:
    """The value without its None arms, for an operation that fails on those.

    Where the input is not known, the test that rules them out may have been forgotten, so the failure is supposed.
    """
    if type(value) is not Choice:
        return value
    value = settled(m, value)
    if m.host.is_exact or type(value) is not Choice or not any(map(is_none, m.leaves(value))):
        return value
    m.risk()
    return without(m, value, is_none) or value


def marked(kind: str, **fields: Value) -> Object:
    return Object({CLASS: _MARKS[kind], **fields})


def make_path(text: Value) -> Value:
    return marked("Path", text=text)


def make_bytes(text: Value) -> Value:
    """`text` is what the bytes say in UTF-8."""
    return marked("bytes", text=text)


def bare_text(m: Machine, value: Value) -> Value:
    """The text of a path or of bytes; any other value as it is."""
    return for_arms(m, value, lambda each: field(m, each, "text") if type_name(m, each) in ("Path", "bytes") else each)


class Label(NamedTuple):
    """On the cell of a container that is neither a plain list nor a plain dictionary."""

    kind: str
    factory: Value | None  # makes the value for a missing key


def container(kind: str, content: Value, factory: Value | None = None) -> Cell:
    made = Cell(content)
    if kind not in ("list", "dict"):
        made.label = Label(kind, factory)
    return made


def factory_of(holder: Value) -> Value | None:
    return holder.label.factory if type(holder) is Cell and isinstance(holder.label, Label) else None


def unknown_list(m: Machine, *origins: Value) -> Value:
    return Cell(m.derive(*origins, kind="array"))


def _first_content(cell: Cell) -> Value:
    """An object keeps its type, so any content that it has had will tell it."""
    content = cell.initial
    while type(content) is Choice:
        content = content.arms[0][1]
    return content


def class_of(m: Machine, value: Value) -> Value | None:
    """Of an instance of the script's own class, or of an exception."""
    content = _first_content(value) if type(value) is Cell else value
    kind = content.fields.get(CLASS) if type(content) is Object else None
    kind = kind and settled(m, kind)
    return kind if type(kind) in (Class, External) else None


def type_name(m: Machine, value: Value) -> str | None:
    """Python's name for the type, or `instance`; None if it is not known, or differs between the arms."""
    kind = type(value)
    if type(value) is Const:
        return "NoneType" if value.value is MISSING else type(value.value).__name__
    if kind is Text or kind is Json:
        return "str"
    if isinstance(value, Unknown):
        return _OF_SCHEMA.get(value.kind or "")
    if type(value) is Cell:
        if isinstance(value.label, Label):
            return value.label.kind
        content = _first_content(value)
        return "list" if type(content) is List else type_name(m, content)
    if type(value) is Object:
        mark = settled(m, value.fields.get(CLASS, ABSENT))
        if type(mark) is Const:
            return mark.value or "dict"
        return "instance" if type(mark) in (Class, External) else None
    if type(value) is Choice:
        names = {type_name(m, leaf) for leaf in m.leaves(value)}
        return names.pop() if len(names) == 1 else None
    if type(value) is External:
        return "environ" if value.name == "os.environ" else None
    if type(value) is Native:
        return value.kind
    return {List: "tuple", Closure: "function", Namespace: "module", Class: "type", Pattern: "Pattern"}.get(kind)


def family(m: Machine, value: Value) -> str | None:
    """The type whose methods it has."""
    name = type_name(m, value)
    return _FAMILIES.get(name or "", name)


def style_of(m: Machine, value: Value) -> str | None:
    kind = class_of(m, value)
    return kind.style if type(kind) is Class else None


def underlying(m: Machine, value: Value) -> Value:
    """A named tuple as a tuple, and a member of an enumeration of texts or numbers as that."""

    def unwrap(each: Value) -> Value:
        kind = class_of(m, each)
        if type(kind) is not Class:
            return each
        if kind.style == "tuple":
            return List(field(m, each, name) for name in kind.fields)
        is_mixed = kind.style == "enum" and {"str", "int", "enum.StrEnum", "enum.IntEnum"} & {*kind.library_bases}
        return field(m, each, "value") if is_mixed else each

    return value if type(value) is Const else for_arms(m, value, unwrap)


def stored_key(m: Machine, key: Value) -> Value:
    """A key as an `Object` stores it, which is as text."""

    def store(each: Value) -> Value:
        name = None if type_name(m, each) == "str" else _key_name(m, each)
        if name is None:
            return each
        if name.startswith(_NOT_TEXT) or type(each) is Cell:
            python(m).keys.setdefault(name, each)
        return Const(name, span_of(each) if type(each) is Const else None, each.sources - CODE)

    return key if type(key) is Const and type(key.value) is str else for_arms(m, key, store)


def _key_name(m: Machine, key: Value) -> str | None:
    key = underlying(m, settled(m, key))
    if (text := known_text(key)) is not None:
        return text
    if type(key) is Const:
        is_whole = type(key.value) is bool or (type(key.value) is float and key.value.is_integer())
        return f"{_NOT_TEXT}{int(key.value) if is_whole else None if is_none(key) else key.value}"
    if type(key) is List and key.filled is None:
        names = [_key_name(m, item) for item in key.items]
        return None if None in names else f"{_NOT_TEXT}{names}"
    if type_name(m, key) in ("Path", "bytes") and (text := known_text(bare_text(m, key))) is not None:
        return f"{_NOT_TEXT}{type_name(m, key)} {text}"
    if type(key) is External:
        return f"{_NOT_TEXT}{key.name}"
    return f"{_NOT_TEXT}object {id(key)}" if type(key) is Class or style_of(m, key) == "enum" else None


def original_key(m: Machine, holder: Object, name: str) -> Value:
    is_other = name.startswith(_NOT_TEXT) and name in python(m).keys
    return python(m).keys[name] if is_other else Const(name, holder.keys.get(name))


def afresh(value: Value) -> Value:
    """Another one like it: a sample stands for many items, which need not be equal."""
    if type(value) is Unknown:
        return Unknown(value.sources, value.kind, value.raw, value.truthy)
    if type(value) is Text and value.known is None:
        return concat(map(afresh, value.parts))
    if type(value) is List:
        return List(map(afresh, value.items), value.filled)
    if type(value) is Object and type(value.fields.get(CLASS)) is Const:
        return Object({name: afresh(each) for name, each in value.fields.items()})
    return value
