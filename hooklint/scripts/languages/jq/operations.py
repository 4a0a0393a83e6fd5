"""jq's operations on partly known values. Where all is known, the functions of functions.py decide."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import one_of
from hooklint.scripts.domain.effects import Operator
from hooklint.scripts.domain.values import (
    Const,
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
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import combine, freeze, length
from hooklint.scripts.interpreter.operations import joined_lists, parse_json
from hooklint.scripts.languages.jq import data, functions
from hooklint.scripts.languages.jq.data import Failed, NotCovered
from hooklint.scripts.languages.jq.kinds import as_string, bare, for_each_arm, kind, known, lifted, may_be_null
from hooklint.scripts.languages.jq.matching import compiled, pattern_flags
from hooklint.scripts.languages.jq.streams import Stream, failure, one
from hooklint.scripts.library import patterns
from hooklint.scripts.library.known import NotKnown
from hooklint.scripts.library.regexes import Undecided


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
            answer = judge(m, operator, bare(left), bare(right), span, decide)
        return negate(m, span, answer) if is_negated else answer

    return compare


def _text_test(operator: Operator) -> _Handler:
    def test(m: Machine, span: Span, text: Value, part: Value) -> Value | None:
        is_plain = kind(text) in ("string", None) and _is_string(part) and "\0" not in (known_text(text) or "")
        return judge(m, operator, bare(text), bare(part), span) if is_plain else None

    return test


def _test(m: Machine, span: Span, text: Value, pattern: Value, flags: Value) -> Value | None:
    if not _is_string(pattern) or not (kind(flags) == "null" or known_text(flags) is not None):
        return None
    own_flags = pattern_flags(known_text(flags))
    if known_text(pattern) is not None and known_text(text) is not None:
        compiled(known_text(pattern), known_text(flags))
    place = getattr(pattern, "span", None) or span
    return patterns.matches(m, bare(text), Pattern(bare(pattern), "oniguruma", own_flags, place), span)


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
    return judge(m, "contains", holder, bare(key), span) if kind(holder) == "object" and _is_string(key) else None


def _join(m: Machine, span: Span, items: Value, separator: Value) -> Value | None:
    if type(items) is not List or not all(_is_string(leaf) for item in items.items for leaf in m.leaves(item)):
        return None
    if items.filled or not _is_string(separator):
        return m.derive(items, separator, kind="string")
    return as_string(m, concat([part for item in items.items for part in (separator, item)][1:]))


def _shell_word(m: Machine, span: Span, value: Value) -> Value | None:
    """To the shell that reads it, the unknown text in it is one word whatever it holds."""
    return concat([Const("'"), value, Const("'")]) if isinstance(bare(value), Unknown) else None


def _from_json(m: Machine, span: Span, text: Value) -> Value:
    value = freeze(m, parse_json(m, bare(text), span))
    return one(value, value.sources if type(value) is Unknown else None)


_PARTLY_KNOWN: dict[str, _Handler] = {
    "+": _plus,
    "tostring": _to_string,
    "tojson": lambda m, span, value: Json(bare(value), span),
    "fromjson": _from_json,
    "type": _type,
    "length": lambda m, span, value: length(m, bare(value)),
    "has": _has,
    "join": _join,
    "@sh": _shell_word,
}
