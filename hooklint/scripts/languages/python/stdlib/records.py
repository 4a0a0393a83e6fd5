"""Classes that the library completes: dataclasses, named tuples, typed dictionaries and enumerations."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure, Scope
from hooklint.scripts.domain.values import ABSENT, NULL, Cell, Const, External, List, Object, Unknown, Value, wording
from hooklint.scripts.interpreter.calls import call, callback
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS, combine, elements, length, update
from hooklint.scripts.languages.python.attributes import bound_method, find_attribute, has_method
from hooklint.scripts.languages.python.classes import new_instance, simple_namespace
from hooklint.scripts.languages.python.comparisons import equals
from hooklint.scripts.languages.python.errors import fail, required
from hooklint.scripts.languages.python.functions import SPREAD, match_arguments
from hooklint.scripts.languages.python.known import after_first, all_of, is_set, known_or
from hooklint.scripts.languages.python.runtime import BASES, FUNCTIONS, METHODS, invoke_method
from hooklint.scripts.languages.python.subscripts import subscript
from hooklint.scripts.languages.python.values import Class, Native, class_of, field, for_arms, style_of, type_name
from hooklint.scripts.library.common import unknown_module

_MEMBERS = "<members>"


def is_class_variable(annotation: ir.Node) -> bool:
    """By its spelling, as Python itself tells where annotations are not evaluated."""
    outer = annotation.arguments[0] if type(annotation) is ir.Op and annotation.operation is subscript else annotation
    last = outer.arguments[-1] if type(outer) is ir.Op and outer.arguments else outer
    return (last.name if type(last) is ir.Name else last.value if type(last) is Const else "") == "ClassVar"


def _declare_fields(m: Machine, kind: Class) -> None:
    """Each field maps to its default, which is absent if it has none."""
    for name, annotation in kind.declared:
        if not is_class_variable(annotation):
            cell = kind.find(name.value)
            kind.fields[name.value] = m.get(cell) if cell else ABSENT


def default_of(m: Machine, declared: Value, span: Span) -> Value:
    if type_name(m, declared) != "field":
        return declared
    factory = field(m, declared, "default_factory")
    return field(m, declared, "default") if factory is ABSENT else callback(m, factory, span)


def _given_fields(m: Machine, kind: Class, a: Arguments) -> dict[str, Value]:
    def option(name: str, key: str) -> object:
        return known_or(m, field(m, kind.fields[name], key)) if type_name(m, kind.fields[name]) == "field" else None

    names = [name for name in kind.fields if option(name, "init") is not False]
    positional = [name for name in names if not option(name, "kw_only")]
    matched = match_arguments(m, positional, names, lambda name: default_of(m, kind.fields[name], a.span), a)
    if matched is None or matched[2] or (matched[1] and not a.is_open):
        fail(m, "TypeError", a.span)
        return {}
    if SPREAD in a.keywords:
        m.risk()
    given = {name: matched[0].get(name) or default_of(m, declared, a.span) for name, declared in kind.fields.items()}
    return {name: value for name, value in given.items() if value is not ABSENT}


def _key_places(kind: Class) -> dict[str, Span]:
    owners = [each for each in reversed(kind.order) if type(each) is Class]
    return {name.value: name.span for owner in owners for name, _ in owner.declared if name.span}


@METHODS("dataclass.__init__")
def _initialise(m: Machine, instance: Value, a: Arguments) -> Value:
    kind = class_of(m, instance)
    if type(kind) is Class:
        given = _given_fields(m, kind, a)
        update(m, instance, lambda content: combine(m, content, Object(given, _key_places(kind))))
    if has_method(m, instance, "__post_init__"):
        invoke_method(m, instance, "__post_init__", a.span)
    return NULL


@FUNCTIONS("dataclasses.dataclass")
def _dataclass(m: Machine, a: Arguments) -> Value:
    kind = a.get(0)
    if kind is ABSENT:
        return Native("partial", func=External("dataclasses.dataclass"), args=List([]), keywords=Object(a.keywords))
    if type(kind) is Class:
        _declare_fields(m, kind)
        kind.style, kind.is_frozen = "dataclass", is_set(m, a, "frozen")
        kind.scope.names.setdefault("__init__", Cell(Native("initialiser")))
    if a.keywords.keys() - {"frozen", "slots", "kw_only", "order", "unsafe_hash"} and m.host.is_exact:
        m.gap(a.span, "this option of a dataclass is not followed")
    return kind


METHODS.add("initialiser.__get__", lambda m, _, a: bound_method(a.get(0), "dataclass.__init__"))
FUNCTIONS.add("dataclasses.field", lambda m, a: Native("field", **a.keywords))


def record_fields(m: Machine, instance: Value, span: Span) -> Object | None:
    kind = class_of(m, instance)
    if type(kind) is not Class or not kind.fields:
        return None
    fields = {name: find_attribute(m, instance, name, span) for name in kind.fields}
    return Object(fields, dict.fromkeys(fields, span) | _key_places(kind), None, span)


def _as_dictionary(m: Machine, value: Value, span: Span, depth: int = 6) -> Value:
    def convert(each: Value) -> Value:
        content = record_fields(m, each, span) if style_of(m, each) == "dataclass" else m.look(each)
        if depth and type(content) is Object and CLASS not in content.fields:
            fields = {name: _as_dictionary(m, inner, span, depth - 1) for name, inner in content.fields.items()}
            return Cell(Object(fields, content.keys, content.rest, content.span))
        if depth and type(content) is List and type_name(m, each) == "list":
            return Cell(List([_as_dictionary(m, item, span, depth - 1) for item in content.items], content.filled))
        return each

    return for_arms(m, value, convert)


def _replaced(m: Machine, instance: Value, a: Arguments) -> Value:
    def copy(each: Value) -> Value:
        fields, kind = record_fields(m, each, a.span), class_of(m, each)
        if fields is None or kind is None:
            return m.derive(each, *all_of(a))
        return call(m, kind, Arguments([], fields.fields | a.keywords, a.span))

    return m.each(instance, copy)


@FUNCTIONS("dataclasses.asdict")
def _asdict(m: Machine, a: Arguments) -> Value:
    return m.derive(a.get(0)) if "dict_factory" in a.keywords else _as_dictionary(m, a.get(0), a.span)


FUNCTIONS.add("dataclasses.replace", lambda m, a: _replaced(m, a.get(0), after_first(a)))


# Named tuples and typed dictionaries


@BASES("typing.NamedTuple")
def _complete_tuple(m: Machine, kind: Class, span: Span) -> None:
    if kind.style != "tuple":
        _declare_fields(m, kind)
    kind.style, kind.is_frozen = "tuple", True
    kind.construct = lambda m, kind, a: new_instance(kind, _given_fields(m, kind, a))
    kind.scope.names["_fields"] = Cell(List(map(Const, kind.fields)))


@FUNCTIONS("collections.namedtuple")
def _named_tuple(m: Machine, a: Arguments) -> Value:
    names, defaults = known_or(m, a.get(1, "field_names")), elements(m, a.keywords.get("defaults", NULL)).items
    if not isinstance(names, str | list | tuple):
        return unknown_module()
    names = names.replace(",", " ").split() if isinstance(names, str) else names
    kind = Class(wording(a.get(0)), Scope(None))
    kind.order.append(External("typing.NamedTuple"))
    kind.fields = dict(zip(names, [*[ABSENT] * (len(names) - len(defaults)), *defaults], strict=False))
    _complete_tuple(m, kind, a.span)
    return kind


METHODS.add("typing.NamedTuple._asdict", lambda m, own, a: Cell(record_fields(m, own, a.span) or m.derive(own)))
METHODS.add("typing.NamedTuple._replace", _replaced)


@BASES("typing.TypedDict")
def _complete_typed_dictionary(m: Machine, kind: Class, span: Span) -> None:
    kind.construct = lambda m, kind, a: FUNCTIONS["dict"](m, a)


FUNCTIONS.add("typing.TypedDict", lambda m, a: External("dict"))
FUNCTIONS.add("types.SimpleNamespace", lambda m, a: simple_namespace(a.keywords))


# Enumerations


@BASES("enum.Enum enum.IntEnum enum.StrEnum")
def _complete_enumeration(m: Machine, kind: Class, span: Span) -> None:
    kind.style, kind.construct = "enum", _member_with_value
    members: list[Value] = []
    last: object = 0
    for name, cell in kind.scope.names.items():
        value = m.get(cell)
        if name.startswith("_") or type(value) is Closure or (type(value) is Native and value.kind != "auto"):
            continue
        if type(value) is Native:
            is_text = "enum.StrEnum" in kind.library_bases
            value = Const(name.lower()) if is_text else Const(last + 1) if type(last) is int else Unknown()
        last = known_or(m, value)
        same = (each for each in members if m.decided(equals(m, span, field(m, each, "value"), value)))
        made = next(same, None) or new_instance(kind, {"name": Const(name), "value": value})
        kind.scope.names[name] = Cell(made)
        if made not in members:
            members.append(made)
    kind.scope.names[_MEMBERS] = Cell(List(members))
    if kind.find("__init__") or kind.find("__new__") or kind.find("_missing_"):
        m.gap(span, "how this enumeration makes its members is not followed")


def _members(m: Machine, kind: Value) -> List:
    cell = kind.find(_MEMBERS) if type(kind) is Class else None
    return elements(m, cell or unknown_module())


def _member_by(m: Machine, kind: Value, name: str, wanted: Value, error: str, span: Span) -> Value:
    found: Value = ABSENT
    for each in reversed(_members(m, kind).items):
        found = m.choose(equals(m, span, wanted, field(m, each, name)), each, found)
    return required(m, found, error, span)


def _member_with_value(m: Machine, kind: Class, a: Arguments) -> Value:
    return a.get(0) if class_of(m, a.get(0)) is kind else _member_by(m, kind, "value", a.get(0), "ValueError", a.span)


FUNCTIONS.add("enum.auto", lambda m, a: Native("auto"))
FUNCTIONS.add("enum.unique", lambda m, a: a.get(0))
METHODS.add("type.__iter__", lambda m, kind, a: _members(m, kind))
METHODS.add("type.__len__", lambda m, kind, a: length(m, _members(m, kind)))
METHODS.add("type.__getitem__", lambda m, kind, a: _member_by(m, kind, "name", a.get(0), "KeyError", a.span))
