"""jq's operations on partly known values. Where all is known, the functions of functions.py decide."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import one_of
from hooklint.scripts.domain.effects import Operator
from hooklint.scripts.domain.origins import NOTHING, Sources
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    MISSING,
    TRUE,
    Choice,
    Const,
    Input,
    Json,
    List,
    Object,
    Pattern,
    Text,
    Unknown,
    Value,
    concat,
    constant,
    known_text,
    parts_of,
    sources_of,
)
from hooklint.scripts.interpreter.comparisons import judge, negate
from hooklint.scripts.interpreter.environment import variable
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import combine, freeze, input_field, length
from hooklint.scripts.interpreter.operations import joined_lists, parse_json
from hooklint.scripts.languages.jq import data, functions
from hooklint.scripts.languages.jq.data import Data, Failed, NotCovered
from hooklint.scripts.languages.jq.streams import NO_OUTPUT, Output, Stream, failure, merged, one
from hooklint.scripts.library import patterns
from hooklint.scripts.library.known import NotKnown, plain
from hooklint.scripts.library.regexes import Undecided

ENVIRONMENT = Unknown(kind="object", truthy=True)
_MAX_COMBINATIONS = 64


def kind(value: Value) -> str | None:
    """What `may_be_null` has this kind only when it is there."""
    if type(value) is Const:
        return "null" if value.value is MISSING else data.kind_of(value.value)
    if isinstance(value, Unknown):
        return "number" if value.kind == "integer" else value.kind
    return {Text: "string", Json: "string", List: "array", Object: "object"}.get(type(value))


def may_be_null(value: Value) -> bool:
    """A field of the input or a variable of the environment, of which the analysis only asks whether it is set."""
    if not isinstance(value, Unknown) or value.truthy:
        return False
    return type(value) is not Unknown or value.kind is None


def as_string(m: Machine, text: Value) -> Value:
    """Text from the shell is a string, even when it is empty."""
    return m.map(text, lambda each: Text((each,)) if isinstance(each, Unknown) else each)


def is_true(m: Machine, value: Value) -> Value:
    def test(each: Value) -> Value:
        if type(each) is Const:
            return Const(kind(each) != "null" and each.value is not False, None, each.sources)
        return m.truth(each) if may_be_null(each) or kind(each) in ("boolean", None) else TRUE

    return m.map(value, test)


def known(m: Machine, value: Value) -> Data:
    """Raises NotKnown."""
    return _without_missing(plain(m, value))


def _without_missing(content: Data) -> Data:
    if isinstance(content, dict):
        return {name: _without_missing(field) for name, field in content.items()}
    if isinstance(content, list):
        return [_without_missing(item) for item in content]
    return None if content is MISSING else content


def lifted(content: Data, sources: Sources = NOTHING) -> Value:
    if isinstance(content, dict):
        return Object({name: lifted(field, sources) for name, field in content.items()})
    if isinstance(content, list):
        return List(lifted(item, sources) for item in content)
    return Const(content, None, sources)


def for_each_arm(m: Machine, values: Sequence[Value], action: Callable[[list[Value]], Stream]) -> Stream:
    """`action` gets no choices, and must not branch."""
    values = [m.look(value) for value in values]
    if prod(value.size for value in values) > _MAX_COMBINATIONS:
        values = [m.derive(value) if type(value) is Choice else value for value in values]

    def spread(arms: list[Value]) -> Value:
        if len(arms) == len(values):
            return action(arms)
        return m.map(values[len(arms)], lambda arm: spread([*arms, arm]))

    return merged(m, spread([]))


# Reading parts


def index(m: Machine, holder: Value, key: Value, span: Span) -> Stream:
    name, holder_kind, key_kind = known_text(key), kind(holder), kind(key)
    if holder is ENVIRONMENT and name is not None:
        return one(m.map(variable(m, name, span), _bare))
    if holder_kind == "null" and key_kind in ("string", "number"):
        return one(Const(None, None, holder.sources | key.sources))
    if type(holder) is Object and name is not None:
        if name not in holder.fields and holder.rest:
            return for_each_arm(
                m, [holder.rest], lambda rest: one(index(m, rest[0], key, span).only or m.derive(*rest))
            )
        return one(holder.fields.get(name, Const(None, None, key.sources)))
    if type(holder) is List and holder.filled is None and type(key) is Const and type(key.value) is int:
        is_inside = -len(holder.items) <= key.value < len(holder.items)
        return one(holder.items[key.value] if is_inside else Const(None, None, holder.sources))
    fits = (holder_kind, key_kind) in (("object", "string"), ("array", "number"))
    if type(holder) is Input and name is not None:
        return one(input_field(m, holder, key, span), None if fits else holder.sources)
    is_sure = holder_kind and key_kind in ("string", "number", "boolean", "null")
    if is_sure and not fits and not may_be_null(holder) and not may_be_null(key):
        return failure(span)
    result = m.derive(holder, key)
    return one(result, None if fits else result.sources)


def sliced(m: Machine, holder: Value, start: Value, end: Value, span: Span) -> Stream:
    bounds = [each.value or 0 if kind(each) == "number" else None for each in (start, end) if type(each) is Const]
    is_plain = len(bounds) == 2 and {kind(start), kind(end)} <= {"null", "number"} and float not in map(type, bounds)
    text = known_text(holder)
    if kind(holder) == "null":
        return one(holder)
    if kind(holder) in ("boolean", "number", "object") and not may_be_null(holder):
        return failure(span)
    if is_plain and all(bound is None or type(bound) is int for bound in bounds):
        if text is not None:
            return one(Const(text[slice(*bounds)], None, holder.sources))
        if type(holder) is List and holder.filled is None:
            return one(List(holder.items[slice(*bounds)]))
    result = m.derive(holder, start, end, kind=kind(holder))
    return one(result, None if is_plain and kind(holder) in ("string", "array") else result.sources)


def iterate(m: Machine, holder: Value, span: Span) -> Stream:
    if type(holder) is List:
        if holder.filled is None:
            return Stream([Output(item) for item in holder.items])
        return Stream([Output(one_of(holder.items or [m.derive(holder)]), m.truth(holder.filled), is_many=True)])
    if type(holder) is Object and not holder.rest:
        present = [
            (field, m.map(field, lambda each: FALSE if each is ABSENT else TRUE)) for field in holder.fields.values()
        ]
        return Stream([Output(field, when) for field, when in present])
    is_container = kind(holder) in ("array", "object")
    if kind(holder) and not is_container:
        return failure(span)
    sample = Output(m.derive(holder), m.truth(m.derive(holder)), is_many=True)
    return Stream([sample], doubt=None if is_container else holder.sources)


def access(m: Machine, holder: Value, keys: Sequence[Value], span: Span, is_optional: bool = False) -> Stream:
    def read(values: list[Value]) -> Stream:
        if len(keys) == 2:
            stream = sliced(m, values[0], values[1], values[2], span)
        else:
            stream = index(m, values[0], values[1], span) if keys else iterate(m, values[0], span)
        if not is_optional:
            return stream
        if stream.stop is not ABSENT:
            return NO_OUTPUT
        if stream.doubt is None or not keys or type(values[0]) is Input:
            return Stream(stream.outputs)
        return Stream([Output(stream.outputs[0].value, m.truth(Unknown(stream.doubt)))])

    return for_each_arm(m, [holder, *keys], read)


# Functions


def call(m: Machine, name: str, values: Sequence[Value], span: Span) -> Stream:
    """`values` are the input and the arguments, or the two sides of an operator."""
    if name == "+" and all(_is_string(leaf) for value in values for leaf in m.leaves(value)):
        joined = concat(values)
        if any(known_text(part) for part in parts_of(joined)):
            return one(joined)
    return for_each_arm(m, values, lambda arms: _call(m, name, arms, span))


def _is_string(value: Value) -> bool:
    return kind(value) == "string"


def _call(m: Machine, name: str, values: list[Value], span: Span) -> Stream:
    function = functions.FUNCTIONS[name, len(values) - 1]
    refused = [value for at, value in enumerate(values) if not function.accepts(at, kind(value))]
    if any(kind(value) and not may_be_null(value) for value in refused):
        return failure(span)
    doubt = sources_of(refused) if refused else None
    try:
        if name in _TESTS and (answer := _TESTS[name](m, span, *values)):
            return one(answer, doubt)
        try:
            return one(lifted(function.compute(*(known(m, value) for value in values)), sources_of(values)))
        except NotKnown:
            if name in _PARTLY_KNOWN and (result := _PARTLY_KNOWN[name](m, span, *values)):
                return result if isinstance(result, Stream) else one(result, doubt)
            result = m.derive(*values, kind=function.gives)
            return one(result, doubt if function.is_total else result.sources)
    except Failed:
        return failure(span)
    except (NotCovered, Undecided, RecursionError):
        result = m.derive(*values, kind=function.gives)
        return one(result, result.sources)


# Tests go through the machine even where both sides are known, so that rules learn of them. None declines.

_Handler = Callable[..., Value | None]
_SCALARS = ("null", "boolean", "number", "string")


def _bare(value: Value) -> Value:
    if type(value) is Const and value.value is MISSING:
        return Const(None, None, value.sources)
    return value.parts[0] if type(value) is Text and len(value.parts) == 1 else value


def _comparison(name: str, operator: Operator, is_negated: bool) -> _Handler:
    decide = functions.FUNCTIONS[name, 1].compute

    def compare(m: Machine, span: Span, left: Value, right: Value) -> Value | None:
        kinds = (kind(left), kind(right))
        if any(type(side) in (List, Object) for side in (left, right)) and kinds[0] == kinds[1]:
            return None
        is_settled = all(kinds) and not may_be_null(left) and not may_be_null(right)
        if is_settled and kinds[0] != kinds[1] and not (constant(left) and constant(right)):
            ranks = [data.KINDS.index(each or "") for each in kinds]
            answer: Value = Const(decide(*ranks), None, left.sources | right.sources)
        elif any(isinstance(getattr(side, "value", None), data.Spelled) for side in (left, right)):
            return None
        else:
            answer = judge(m, operator, _bare(left), _bare(right), span, decide)
        return negate(m, span, answer) if is_negated else answer

    return compare


def _text_test(operator: Operator) -> _Handler:
    def test(m: Machine, span: Span, text: Value, part: Value) -> Value | None:
        is_plain = kind(text) in ("string", None) and _is_string(part) and "\0" not in (known_text(text) or "")
        return judge(m, operator, _bare(text), _bare(part), span) if is_plain else None

    return test


def _test(m: Machine, span: Span, text: Value, pattern: Value, flags: Value) -> Value | None:
    if not _is_string(pattern) or not (kind(flags) == "null" or known_text(flags) is not None):
        return None
    own_flags = functions.pattern_flags(known_text(flags))
    if known_text(pattern) is not None and known_text(text) is not None:
        functions.compiled(known_text(pattern), known_text(flags))
    place = getattr(pattern, "span", None) or span
    return patterns.matches(m, _bare(text), Pattern(_bare(pattern), "oniguruma", own_flags, place), span)


_TESTS: dict[str, _Handler] = {
    "==": _comparison("==", "equals", is_negated=False),
    "!=": _comparison("==", "equals", is_negated=True),
    "<": _comparison("<", "less", is_negated=False),
    ">=": _comparison("<", "less", is_negated=True),
    ">": _comparison(">", "greater", is_negated=False),
    "<=": _comparison(">", "greater", is_negated=True),
    "startswith": _text_test("prefix"),
    "endswith": _text_test("suffix"),
    "contains": _text_test("contains"),
    "test": _test,
}


def _plus(m: Machine, span: Span, left: Value, right: Value) -> Value | None:
    kinds = {kind(left), kind(right)}
    if "null" in kinds:
        return right if kind(left) == "null" else left
    if len(kinds - {None}) > 1:
        if may_be_null(left) or may_be_null(right):
            return None
        raise Failed
    doubt = left.sources | right.sources if None in kinds else None
    if "string" in kinds:
        return one(as_string(m, concat([left, right])), doubt)
    if "object" in kinds:
        return one(combine(m, left, right), doubt)
    if type(left) is List and type(right) is List:
        return joined_lists(m, left, right)
    return one(m.derive(left, right, kind=next(filter(None, kinds), None)), doubt)


def _to_string(m: Machine, span: Span, value: Value) -> Value:
    if kind(value) in ("array", "object"):
        return Json(value, span)
    if kind(value) in ("boolean", "number"):
        return Unknown(value.sources, "string", truthy=True)
    return Text((value,)) if may_be_null(value) else value


def _type(m: Machine, span: Span, value: Value) -> Value | None:
    name = Const(kind(value), None, value.sources)
    if not name.value:
        return None
    return m.choose(value, name, one_of([name, Const("null")])) if may_be_null(value) else name


def _has(m: Machine, span: Span, holder: Value, key: Value) -> Value | None:
    return judge(m, "contains", holder, _bare(key), span) if kind(holder) == "object" and _is_string(key) else None


def _join(m: Machine, span: Span, items: Value, separator: Value) -> Value | None:
    if type(items) is not List or not all(_is_string(leaf) for item in items.items for leaf in m.leaves(item)):
        return None
    if items.filled or not _is_string(separator):
        return m.derive(items, separator, kind="string")
    return as_string(m, concat([part for item in items.items for part in (separator, item)][1:]))


def _shell_word(m: Machine, span: Span, value: Value) -> Value | None:
    """To the shell that reads it, the unknown text in it is one word whatever it holds."""
    return concat([Const("'"), value, Const("'")]) if isinstance(_bare(value), Unknown) else None


def _from_json(m: Machine, span: Span, text: Value) -> Value:
    value = freeze(m, parse_json(m, _bare(text), span))
    return one(value, value.sources if type(value) is Unknown else None)


_PARTLY_KNOWN: dict[str, _Handler] = {
    "+": _plus,
    "tostring": _to_string,
    "tojson": lambda m, span, value: Json(_bare(value), span),
    "fromjson": _from_json,
    "type": _type,
    "length": lambda m, span, value: length(m, _bare(value)),
    "has": _has,
    "join": _join,
    "@sh": _shell_word,
}
