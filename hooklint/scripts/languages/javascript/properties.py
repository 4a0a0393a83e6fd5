"""Reading, writing and listing the properties of values."""

from __future__ import annotations

from typing import Literal

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import has_items, settle
from hooklint.scripts.domain.effects import InputChanged
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    MISSING,
    TRUE,
    ZERO,
    Cell,
    Choice,
    Const,
    External,
    Input,
    List,
    Object,
    Pattern,
    Text,
    Unknown,
    Value,
    constant,
    known_text,
    lasting,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.comparisons import for_pairs, judge
from hooklint.scripts.interpreter.environment import export
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import (
    CLASS,
    each_span,
    field_of,
    input_field,
    is_present,
    item_of,
    length,
    member,
    update,
    with_member,
)
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.languages.javascript.errors import ERROR_TYPES, fail
from hooklint.scripts.languages.javascript.primitives import code_units, is_index, string_of
from hooklint.scripts.languages.javascript.runtime import LIBRARY, inexact, may_fail, node
from hooklint.scripts.languages.javascript.values import (
    HIDDEN,
    HOLDS_CODE,
    NO_PROTOTYPE,
    SETTER,
    SPARSE,
    Class,
    Count,
    Handle,
    is_nullish,
    is_undefined,
    kind_of,
    map_arms,
    no_value,
    without_arms,
    word_set,
)
from hooklint.scripts.library.common import environment_member
from hooklint.scripts.library.known import compute

# A link of a chain: `a.b`, `a?.b`, or one that comes after a `?.`.
Link = Literal["plain", "optional", "later"]
SKIPPED = Const(MISSING)  # a chain that `?.` has cut short
# All the methods that each kind has in some version, so that the call of another is sure to fail.
_OF_OBJECTS = "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf __proto__"
_OF_SEQUENCES = f"{_OF_OBJECTS} at concat includes indexOf lastIndexOf slice"
INHERITED_NAMES = {
    "object": word_set(_OF_OBJECTS),
    "boolean": word_set(_OF_OBJECTS),
    "number": word_set(f"{_OF_OBJECTS} toExponential toFixed toPrecision"),
    "regexp": word_set(f"{_OF_OBJECTS} compile exec test"),
    "function": word_set(f"{_OF_OBJECTS} apply bind call"),
    "string": word_set(
        f"""{_OF_SEQUENCES} anchor big blink bold charAt charCodeAt codePointAt endsWith fixed fontcolor fontsize
        isWellFormed italics link localeCompare match matchAll normalize padEnd padStart repeat replace
        replaceAll search small split startsWith strike sub substr substring sup toLocaleLowerCase
        toLocaleUpperCase toLowerCase toUpperCase toWellFormed trim trimEnd trimLeft trimRight trimStart"""
    ),
    "array": word_set(
        f"""{_OF_SEQUENCES} copyWithin entries every fill filter find findIndex findLast findLastIndex flat flatMap
        forEach join keys map pop push reduce reduceRight reverse shift some sort splice toReversed toSorted
        toSpliced unshift values with"""
    ),
}
_FLAGS = {"global": "g", "ignoreCase": "i", "multiline": "m", "dotAll": "s", "unicode": "u", "sticky": "y"}


def is_cut_short(m: Machine, holder: Value, link: Link) -> Value:
    if link == "optional":
        return map_arms(m, holder, lambda each: TRUE if is_nullish(each) else FALSE)
    return map_arms(m, holder, lambda each: TRUE if each is SKIPPED else FALSE) if link == "later" else FALSE


def require_object(m: Machine, holder: Value, span: Span) -> Value:
    """Throws for null and undefined. Gives the holder without them."""
    if type(holder) is Choice and is_nullish(holder := settle(holder, m.state.facts)) and not m.host.is_exact:
        m.risk()  # most likely a path that the script's own tests rule out
        return Unknown(holder.sources)
    if is_nullish(holder):
        m.trace.used |= holder.sources
        return fail(m, "TypeError", span)
    if type(holder) is Choice and any(map(is_nullish, m.leaves(holder))):
        if m.host.is_exact:
            m.branch(is_cut_short(m, holder, "optional"), lambda: fail(m, "TypeError", span), no_value, is_test=False)
        else:
            m.risk()
        return without_arms(holder, is_nullish)
    if m.host.is_exact and isinstance(holder, Unknown) and holder.kind is None and not m.decided(holder):
        may_fail(m)
    return holder


def read_property(m: Machine, span: Span, holder: Value, key: Value, link: Link = "plain") -> Value:
    is_skipped = is_cut_short(m, holder, link)
    if is_skipped is TRUE:
        return Const(MISSING, None, holder.sources) if holder.sources and not m.host.is_exact else SKIPPED
    if link == "plain" or (link == "later" and m.host.is_exact and is_skipped is FALSE):
        holder = require_object(m, holder, span)
    if not m.state.alive:
        return ABSENT
    found = member(m, holder, key, span)
    if type(found) is Closure or type(found) is Choice:
        return with_getters_run(m, found, holder, span)
    return found


def is_getter(value: Value) -> bool:
    return type(value) is Closure and value.function.is_property


def with_getters_run(m: Machine, found: Value, this: Value, span: Span) -> Value:
    if Tag.CODE not in found.sources or not any(map(is_getter, m.leaves(found))):
        return found
    return m.each(found, lambda each: callback(m, tied(each, this), span) if is_getter(each) else each)


def tied(function: Value, this: Value) -> Value:
    """The function as a method of `this`."""
    if type(function) is Closure and function.function.binds_self and function.this is None:
        return Closure(function.function, function.scope, this)
    return function


def properties_of(m: Machine, holder: Value) -> Cell:
    """An object for the properties of a function, an array or a pattern."""
    table = node(m).properties
    if holder not in table:
        prototype: dict[str, Value] = {f"{HIDDEN}prototype": lasting(Object({}))} if type(holder) is Closure else {}
        table[holder] = lasting(Object(prototype))
    return table[holder]


def property_of(m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
    """Without running a getter."""
    if type(key) is List or type(key) is Object:
        key = to_text(m, key, span)
    if type(key) is Const and type(key.value) is not str and not (type(content) is List and type(key.value) is int):
        key = Const(string_of(key.value), key.span, key.sources)
    if type(content) is Object:
        return _of_object(m, content, key, span)
    if is_nullish(content):
        return Const(MISSING, None, content.sources) if content.sources else SKIPPED
    name = known_text(key)
    if name == "length" and kind_of(content) != "function" and not isinstance(content, External | Handle):
        return _length_of(m, content)
    if type(content) is Input:
        return m.derive(content, key) if name and is_index(name) else input_field(m, content, key, span)
    if type(content) is List and (name is None or is_index(name)):
        return item_at(m, content, Const(int(name)) if name else key, span)
    if type(content) is External:
        return _of_library(m, content, key, span)
    if name is None or isinstance(content, Unknown):
        return m.derive(content, key, node(m).properties.get(holder, ABSENT))
    if isinstance(content, Handle):
        added = member(m, node(m).properties.get(content, ABSENT), key, span)
        return content.attribute(m, name, span) if is_undefined(added) else added
    if kind_of(content) == "string" and is_index(name):
        return compute(m, lambda text: code_units(text)[int(name) : int(name) + 1] or MISSING, content, kind="string")
    return _of_builtin(m, holder if type(content) is List else content, content, name, span)


def _of_object(m: Machine, content: Object, key: Value, span: Span) -> Value:
    name, fields = known_text(key), content.fields
    if name is None:
        return field_of(m, enumerable(content), key, span) if CLASS not in fields else m.derive(content, key)
    if name in fields or HIDDEN + name in fields:
        return fields.get(name) or fields[HIDDEN + name]
    if CLASS in fields:
        return m.map(fields[CLASS], lambda kind: _inherited(m, content, kind, key, span))
    if name in INHERITED_NAMES["object"] and NO_PROTOTYPE not in fields:
        return External("Object" if name == "constructor" else f"Object.prototype.{name}")
    return field_of(m, content, key, span)


def _inherited(m: Machine, content: Object, kind: Value, key: Value, span: Span) -> Value:
    name = known_text(key)
    found: Value
    if name == "constructor":
        return kind
    if type(kind) is Class or type(kind) is Closure:
        found = member(m, prototype_of(m, kind, span), key, span)
    elif type(kind) is External and kind.name in ERROR_TYPES:
        found = Const(kind.name) if name == "name" else _of_object(m, Object({}), key, span)
    else:
        return m.derive(kind, content.rest or ABSENT)
    return field_of(m, content, key, span) if is_undefined(found) else found


def prototype_of(m: Machine, kind: Value, span: Span) -> Value:
    return member(m, kind, Const("prototype"), span)


def _of_library(m: Machine, content: External, key: Value, span: Span) -> Value:
    if content.name == "process.env":
        return environment_member(m, key, span)
    name = known_text(key)
    if name is None:
        return Unknown(key.sources | HOLDS_CODE)
    if name == "name" and content.name in ERROR_TYPES:
        return Const(content.name)
    dotted = f"{content.name}.{name}" if content.name else name
    if dotted in node(m).patched:
        return m.get(node(m).patched[dotted])
    attribute = LIBRARY.attributes.get(dotted)
    return attribute(m, span) if attribute else External(dotted, content.detail)


def _of_builtin(m: Machine, holder: Value, content: Value, name: str, span: Span) -> Value:
    kind = kind_of(content) or "object"
    if type(holder) is Choice:
        return m.derive(content, *(node(m).properties.get(leaf, ABSENT) for leaf in m.leaves(holder)))
    if name in INHERITED_NAMES[kind]:
        return External(kind.title() if name == "constructor" else f"{kind.title()}.prototype.{name}")
    if kind == "function" or holder in node(m).properties:
        found = member(m, properties_of(m, holder), Const(name), span)
        if not is_undefined(found):
            return found
    if type(content) is Class and (name == "name" or content.parent):
        return Const(content.name) if name == "name" else member(m, content.parent or ABSENT, Const(name), span)
    if type(content) is Pattern and name in _FLAGS and content.flags is not None:
        return Const(_FLAGS[name] in content.flags)
    if type(content) is Pattern:
        is_spelt = "/" not in (known_text(content.text) or "/").replace("\\/", "")
        return {"lastIndex": ZERO, "source": content.text if is_spelt else None}.get(name) or m.derive(content)
    return Unknown() if kind == "function" and name in ("name", "length") else ABSENT


def _length_of(m: Machine, content: Value) -> Value:
    if (text := known_text(content)) is not None:
        return Const(len(code_units(text)), None, content.sources)
    if type(content) is Const or type(content) is Pattern:
        return ABSENT
    if type(content) is Unknown and content.kind != "string":  # an empty array is true, unlike an empty string
        return Count(content.sources - HOLDS_CODE, "number")
    return length(m, content)


def item_at(m: Machine, content: List, index: Value, span: Span) -> Value:
    known = constant(index)
    if known and (type(known.value) is not int or known.value < 0):
        return ABSENT
    if content.filled is None and known:
        return item_of(m, content, index, span)
    # Two items that one sample stands for need not be equal.
    samples = [m.derive(each, index, kind=each.kind) if type(each) is Unknown else each for each in content.items]
    found = item_of(m, List(samples, has_items(content)), index, span)
    if isinstance(found, Unknown) or (known and known.value == 0):
        return found
    return m.choose(m.derive(index, has_items(content)), found, ABSENT)


def enumerable(content: Object) -> Object:
    """With the fields that a loop meets, in its order."""
    names = [name for name in content.fields if name != CLASS and not name.startswith(HIDDEN)]
    names.sort(key=lambda name: (0, int(name)) if is_index(name) else (1, 0))
    return Object({name: content.fields[name] for name in names}, content.keys, content.rest, content.span)


def as_object(m: Machine, content: Value) -> Value:
    """What a spread or `Object.entries` takes from a value."""
    if type(content) is Object:
        return enumerable(content)
    if type(content) is List and content.filled is None:
        return Object({str(index): item for index, item in enumerate(content.items)})
    if (text := known_text(content)) is not None:
        return Object({str(index): Const(unit) for index, unit in enumerate(code_units(text))})
    if type(content) is Const:
        return Object({})
    return content if isinstance(content, Unknown | External) else m.derive(content)


def has_property(m: Machine, holder: Value, key: Value, span: Span, only_own: bool = False) -> Value:
    key = to_text(m, key, span)

    def test(content: Value, name: Value) -> Value:
        text = known_text(name)
        if type(content) is Object and text is not None:
            if text in content.fields:
                return map_arms(m, content.fields[text], lambda field: FALSE if field is ABSENT else TRUE)
            if not content.rest:
                is_own = Const(HIDDEN + text in content.fields)
                return is_own if only_own else is_present(m, _of_object(m, content, name, span))
        if type(content) is External and content.name == "process.env":
            return m.choose(environment_member(m, name, span), TRUE, FALSE)
        if type(content) is Input:
            return m.truth(member(m, content, name, span))
        if type(content) is Object:
            return judge(m, "contains", enumerable(content), name, span)
        return m.derive(content, name, kind="boolean")

    return for_pairs(m, holder, key, test)


def write_property(m: Machine, holder: Value, key: Value, value: Value, span: Span) -> None:
    """ABSENT as the value deletes it."""
    key = m.look(key)
    m.each(require_object(m, holder, span), lambda each: _write(m, each, key, value, span))


def _write(m: Machine, holder: Value, key: Value, value: Value, span: Span) -> Value:
    content, place = m.look(holder), each_span(key, span)
    name = string_of(known.value) if (known := constant(key)) else None
    if holder in node(m).frozen:
        m.gap(span, "a frozen object is changed")
    elif type(holder) is Input:
        m.note(InputChanged(span, name))
    elif type(holder) is External:
        _patch(m, holder, name, value, span)
    elif type(content) is List and name == "length":
        update(m, holder, lambda items: _shortened(m, items, m.look(value)))
    elif type(content) is List and (name is None or is_index(name)):
        item = SPARSE if value is ABSENT else value
        update(m, holder, lambda items: with_member(m, items, Const(int(name)) if name else key, item, span))
    elif (
        type(content) is Object
        and name
        and type(setter := _of_object(m, content, Const(SETTER + name), span)) is Closure
    ):
        callback(m, tied(setter, holder), span, value)
    elif not isinstance(holder, Unknown | Const | Text):
        is_plain = type(holder) is Cell and type(content) is not List
        target, field = holder if is_plain else properties_of(m, holder), key if name is None else Const(name)
        update(m, target, lambda old: _with_field(m, old, field, value, place))
    elif Tag.CODE in value.sources:
        node(m).lost_callbacks += 1
        inexact(m, span, "a function is stored in an object that is not known")
    return ABSENT


def _with_field(m: Machine, content: Value, key: Value, value: Value, span: Span) -> Value:
    name = known_text(key)
    if type(content) is Object and name is not None:
        if HIDDEN + name in content.fields:
            return content.with_field(HIDDEN + name, value, span)
        if value is ABSENT and not content.rest:
            fields = {other: field for other, field in content.fields.items() if other != name}
            return Object(fields, content.keys, None, content.span)
    return with_member(m, content, key, value, span)


def _shortened(m: Machine, content: Value, size: Value) -> Value:
    if type(content) is not List or type(size) is not Const or type(size.value) is not int:
        return m.derive(content, size)
    if size.value == 0 or (content.filled is None and 0 < size.value <= len(content.items)):
        return List(content.items[: size.value])
    return List(content.items, TRUE)


def _patch(m: Machine, holder: External, name: str | None, value: Value, span: Span) -> None:
    dotted = f"{holder.name}.{name}" if holder.name else str(name)
    if holder.name == "process.env":
        if name:
            export(m, name, value if value is ABSENT else to_text(m, value, span))
        else:
            inexact(m, span, "the name of the variable is computed")
    elif setter := LIBRARY.functions.get(SETTER + dotted):
        setter(m, Arguments([value], {}, span))
    elif name is None or holder.name.endswith(".prototype"):
        m.gap(span, "the script changes the language's own objects")
    else:
        if dotted not in node(m).patched:
            node(m).patched[dotted] = lasting(_of_library(m, holder, Const(name), span))
        m.set(node(m).patched[dotted], value)
