"""pydantic's `BaseModel`: each field is a read of the data that the model is made from."""

from __future__ import annotations

import builtins
import re
from collections.abc import Sequence

from hooklint.core.record import record
from hooklint.core.source import Span
from hooklint.scripts import ir
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    Cell,
    Const,
    External,
    Input,
    List,
    Object,
    Unknown,
    Value,
    known_text,
    span_of,
    wording,
)
from hooklint.scripts.interpreter.calls import callback, foreign_call
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import member
from hooklint.scripts.languages.python.attributes import find_attribute
from hooklint.scripts.languages.python.classes import new_instance
from hooklint.scripts.languages.python.containers import shallow_copy
from hooklint.scripts.languages.python.errors import attempt, fail, required
from hooklint.scripts.languages.python.functions import keyword_object, or_default
from hooklint.scripts.languages.python.known import computed, is_set
from hooklint.scripts.languages.python.runtime import BASES, FUNCTIONS, METHODS
from hooklint.scripts.languages.python.stdlib.records import default_of, is_class_variable
from hooklint.scripts.languages.python.stdlib.serialising import dumps, loads
from hooklint.scripts.languages.python.values import (
    Class,
    Native,
    bare_text,
    class_of,
    family,
    field,
    for_arms,
    is_absent,
    is_none,
    style_of,
    type_name,
)
from hooklint.scripts.library.common import unknown_module
from hooklint.scripts.library.known import NotKnown

_DATA, _IS_SET = "<data>", "<set>"
_SIMPLE = ("str", "int", "bool", "float", "dict", "list")
_CONFIGURATION = ("alias_generator", "populate_by_name", "validate_by_name", "extra", "frozen", "serialize_by_alias")
_FIELD_OPTIONS = {
    "default",
    "default_factory",
    "alias",
    "validation_alias",
    "serialization_alias",
    "description",
    "title",
}
_MAX_DEPTH = 6


@record
class _Field:
    name: Const
    annotation: ir.Node
    declared: Value  # the default, or the result of `Field()`
    scope: Scope  # in which the annotation is computed


@BASES("pydantic.BaseModel")
def _complete(m: Machine, kind: Class, span: Span) -> None:
    kind.style, kind.construct = "model", lambda m, kind, a: _validate(m, kind, keyword_object(a.keywords, a), a.span)
    for name, annotation in kind.declared:
        if not is_class_variable(annotation) and not name.value.startswith(("_", "model_config")):
            cell = kind.scope.names.get(name.value)
            kind.fields[name.value] = _Field(name, annotation, m.get(cell) if cell else ABSENT, kind.scope)
            kind.scope.names[name.value] = Cell(Native("model_field", name=name))
    if _configuration(m, kind).keys() - {*_CONFIGURATION} or kind.find("model_post_init") or kind.find("__init__"):
        m.gap(span, "how this model is configured is not followed")


def _configuration(m: Machine, kind: Class) -> dict[str, Value]:
    cell = kind.find("model_config") or kind.find("Config")
    given = m.look(cell) if cell else ABSENT
    if type(given) is Class:
        return {name: m.get(each) for name, each in given.scope.names.items()}
    return (given.fields if type(given) is Object else {}) | kind.keywords


@FUNCTIONS("pydantic.Field")
def _field(m: Machine, a: Arguments) -> Value:
    default = a.get(0, "default")
    if a.keywords.keys() - _FIELD_OPTIONS and m.host.is_exact:
        m.gap(a.span, "the constraints of a field are not followed")
    return Native(
        "field", **{**a.keywords, "default": ABSENT if getattr(default, "name", "") == "Ellipsis" else default}
    )


def _alias(m: Machine, kind: Class, own: _Field, use: str, span: Span) -> Value:
    for option in (use, "alias"):
        if type_name(m, own.declared) == "field" and (alias := field(m, own.declared, option)) is not ABSENT:
            return alias
    generator = _configuration(m, kind).get("alias_generator")
    made = known_text(callback(m, generator, span, own.name)) if generator else own.name.value
    return Unknown(kind="string") if made is None else Const(made, own.name.span)


def _default(m: Machine, own: _Field, span: Span) -> Value:
    default = default_of(m, own.declared, span)
    return (
        ABSENT
        if getattr(default, "name", "") == "Ellipsis"
        else shallow_copy(m, default, Arguments([], {}, span))
        if family(m, default) in ("list", "dict")
        else default
    )


def _read(m: Machine, kind: Class, own: _Field, data: Value, span: Span) -> Value:
    """Absent if the data lacks it."""
    key, configuration = _alias(m, kind, own, "validation_alias", span), _configuration(m, kind)
    found = member(m, data, key, own.name.span or span)
    by_name = any(m.decided(configuration.get(name, FALSE)) for name in ("populate_by_name", "validate_by_name"))
    if by_name and known_text(key) != own.name.value:
        return fallback(m, found, lambda: member(m, data, own.name, span), "absent")
    return found


def _value(m: Machine, kind: Class, own: _Field, data: Value, span: Span) -> Value:
    found = _read(m, kind, own, data, span)
    checked = m.each(found, lambda each: each if is_absent(each) else _checked(m, each, _types(m, own), span))
    default = _default(m, own, span)
    if default is ABSENT:
        return required(m, checked, "pydantic.ValidationError", span)
    return or_default(m, checked, default)


def _types(m: Machine, own: _Field) -> Sequence[Value]:
    """The alternatives of a union. An annotation may name what is defined later, or never."""
    outer, m.scope = m.scope, own.scope
    names = [node.name for node in ir.walk(own.annotation) if type(node) is ir.Name]
    is_defined = all(m.scope.find(name) or hasattr(builtins, name) for name in names)
    wanted = m.run(own.annotation) if is_defined else Unknown()
    if (name := known_text(wanted)) is not None:
        wanted = m.get(cell) if (cell := m.scope.find(name)) else Unknown()
    m.scope = outer
    return wanted.items if type(wanted) is List else [wanted]


def _checked(m: Machine, value: Value, types: Sequence[Value], span: Span) -> Value:
    models = [each for each in types if type(each) is Class and each.style == "model"]
    names = {each.name.removeprefix("typing.").lower() for each in types if type(each) is External}
    own = type_name(m, value)
    if "any" in names or class_of(m, value) in types or (is_none(value) and any(map(is_none, types))):
        return value
    if len(models) == 1 and own in ("dict", None) and "dict" not in names:
        return _validate(m, models[0], value, span)
    if own in ("str", "int", "bool", "float") and own in names:
        return value
    if models or any(type(each) is Class for each in types):
        return foreign_call(m, unknown_module(), Arguments([value], {}, span), "the type of a field is not followed")
    if own in ("NoneType", "dict", "list") and names and names <= {*_SIMPLE} - {own}:
        return fail(m, "pydantic.ValidationError", span)
    if own not in names:  # it may be refused, or converted
        m.risk()
        return m.derive(value) if m.host.is_exact and "literal" not in names else value
    return value


def _validate(m: Machine, kind: Class, data: Value, span: Span) -> Value:
    """An optional field of the hook's input is read only when the script uses it."""
    content = m.look(data)
    is_input = type(content) is Input or (type(content) is Object and type(content.rest) is Input)
    if is_input or known_text(_configuration(m, kind).get("extra", ABSENT)) == "forbid":
        m.risk()
    fields = {
        name: _value(m, kind, own, data, span)
        for name, own in kind.fields.items()
        if not is_input
        or (field(m, own.declared, "default") if type(own.declared) is Native else own.declared) is ABSENT
    }
    made = new_instance(kind, {**fields, _DATA: data})
    if known_text(_configuration(m, kind).get("extra", ABSENT)) == "allow" and type(made.initial) is Object:
        made.initial = Object(made.initial.fields, None, Unknown(content.sources))
    return made


@METHODS("model_field.__get__")
def _read_late(m: Machine, described: Value, a: Arguments) -> Value:
    instance, kind = a.get(0), a.get(1)
    if instance is kind or type(kind) is not Class:
        return ABSENT
    return _value(m, kind, kind.fields[wording(field(m, described, "name"))], field(m, instance, _DATA), a.span)


def _dumped(m: Machine, value: Value, a: Arguments, depth: int = _MAX_DEPTH) -> Value:
    def dump(each: Value) -> Value:
        kind, content = class_of(m, each), m.look(each)
        if depth and type_name(m, each) == "list" and type(content) is List:
            return Cell(List([_dumped(m, item, a, depth - 1) for item in content.items], content.filled))
        if not depth or type(kind) is not Class or kind.style != "model":
            return each
        by_alias = m.decided(a.keywords.get("by_alias", _configuration(m, kind).get("serialize_by_alias", FALSE)))
        fields, keys = {}, {}
        for name, own in kind.fields.items():
            key = _alias(m, kind, own, "serialization_alias", a.span) if by_alias else own.name
            inner = _dumped(m, find_attribute(m, each, name, a.span), a, depth - 1)
            if is_set(m, a, "exclude_none"):
                inner = for_arms(m, inner, lambda arm: ABSENT if is_none(arm) else arm)
            if is_set(m, a, "exclude_unset") and is_absent(_read(m, kind, own, field(m, each, _DATA), a.span)):
                inner = ABSENT
            fields[wording(key)], keys[wording(key)] = inner, span_of(key) or a.span
        return Cell(Object(fields, keys, content.rest if type(content) is Object else None, a.span))

    return m.each(value, dump)


@METHODS("model_dump dict", prefix="pydantic.BaseModel.")
def _dump(m: Machine, instance: Value, a: Arguments) -> Value:
    if a.keywords.keys() - {"by_alias", "exclude_none", "exclude_unset", "mode", "indent"}:
        return m.derive(instance, kind="object")
    return _dumped(m, instance, a)


@METHODS("model_dump_json json", prefix="pydantic.BaseModel.")
def _dump_json(m: Machine, instance: Value, a: Arguments) -> Value:
    is_indented = "indent" in a.keywords
    layout = {"indent": a.keywords["indent"]} if is_indented else {"separators": List([Const(","), Const(":")])}
    options = layout | {"ensure_ascii": FALSE, "default": External("<field>")}
    return dumps(m, Arguments([_dump(m, instance, a)], options, a.span))


@FUNCTIONS("<field>")
def _as_json(m: Machine, a: Arguments) -> Value:
    value = a.get(0)
    return field(m, value, "value") if style_of(m, value) == "enum" else m.derive(value, kind="string")


@METHODS("model_validate parse_obj", prefix="pydantic.BaseModel.")
def _from_data(m: Machine, holder: Value, a: Arguments) -> Value:
    kind = holder if type(holder) is Class else class_of(m, holder)
    return _validate(m, kind, a.get(0), a.span) if type(kind) is Class else unknown_module()


@METHODS("model_validate_json parse_raw", prefix="pydantic.BaseModel.")
def _from_json(m: Machine, holder: Value, a: Arguments) -> Value:
    def parse() -> Value:
        return loads(m, Arguments([a.get(0)], {}, a.span))

    if known_text(bare_text(m, a.get(0))) is None:
        return _from_data(m, holder, Arguments([parse()], {}, a.span))
    data = attempt(m, parse, External("ValueError"), lambda: fail(m, "pydantic.ValidationError", a.span), a.span)
    return _from_data(m, holder, Arguments([data], {}, a.span))


def _to_camel(name: str) -> str:
    if not re.fullmatch(r"[a-z]+(?:_[a-z]+)*", name):
        raise NotKnown
    return re.sub(r"_([a-z])", lambda found: found[1].upper(), name)


FUNCTIONS.add("pydantic.ConfigDict", lambda m, a: FUNCTIONS["dict"](m, a))
FUNCTIONS.add("pydantic.alias_generators.to_camel", lambda m, a: computed(m, _to_camel, a, "string"))
METHODS.add("pydantic.BaseModel.__getattr__", lambda m, own, a: unknown_module())
