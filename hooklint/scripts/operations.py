"""Comparisons, text and JSON, shared by all languages."""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from hooklint.core.source import Span
from hooklint.project.matcher import parse_matcher
from hooklint.scripts import ir
from hooklint.scripts.choices import yes_or_no
from hooklint.scripts.machine import Machine
from hooklint.scripts.objects import CLASS, combine, freeze, member
from hooklint.scripts.process import Closure, Namespace, Scope
from hooklint.scripts.state import Ending
from hooklint.scripts.template import HOLE, parse_template
from hooklint.scripts.trace import Comparison
from hooklint.scripts.values import (
    ABSENT,
    EMPTY,
    EVENT_DATA,
    FALSE,
    JUDGED,
    MISSING,
    TRUE,
    Cell,
    Choice,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Question,
    Read,
    Sources,
    Text,
    Unknown,
    Value,
    concat,
    constant,
    identity,
    known_text,
    parts_of,
    wording,
)


def _regex(text: str, pattern: str) -> bool | None:
    """Only short texts and tame patterns are tried, since a match cannot be interrupted."""
    plain = len(text) < 60 and "[:" not in pattern and not re.search(r"\\[AZ<>|(]", pattern)
    matcher = parse_matcher(pattern, False, True) if plain else None
    return matcher.matches(text) if matcher and matcher.kind == "regex" else None


_TESTS: dict[str, Callable[[Any, Any], bool | None]] = {
    "equals": lambda a, b: a == b or (a in (None, MISSING) and b in (None, MISSING)),
    "less": operator.lt,
    "greater": operator.gt,
    "contains": operator.contains,
    "prefix": str.startswith,
    "suffix": str.endswith,
    "glob": lambda text, pattern: None if "(" in pattern or "[:" in pattern else fnmatchcase(text, pattern),
    "regex": _regex,
}


def negate(m: Machine, span: Span, value: Value) -> Value:
    return _tainted(m.choose(value, FALSE, TRUE), value)


def _tainted(result: Value, *operands: Value) -> Value:
    """A decided result still remembers what was looked at."""
    if type(result) is Const and any(operand.sources for operand in operands):
        return Const(result.value, result.span, result.sources.union(*(operand.sources for operand in operands)))
    return result


def judge(m: Machine, op: str, subject: Value, pattern: Value, span: Span) -> Value:
    """Whether `subject` equals, contains, starts with or matches `pattern`."""
    subject, pattern = m.look(subject), m.look(pattern)
    if op == "equals" and type(subject) is List and type(pattern) is List and not (subject.filled or pattern.filled):
        same: Value = TRUE if len(subject.items) == len(pattern.items) else FALSE
        for one, other in zip(subject.items[:8], pattern.items, strict=False):
            same = m.choose(same, judge(m, op, one, other, span), FALSE)
        return same
    if subject.size * pattern.size > 100:
        return m.truth(m.derive(subject, pattern))
    return m.map(subject, lambda one: m.map(pattern, lambda other: _judge(m, op, one, other, span)))


def _judge(m: Machine, op: str, subject: Value, pattern: Value, span: Span) -> Value:
    left, right = constant(subject), constant(pattern)
    if left and not (right and right.sources <= left.sources) and op in ("equals", "less", "greater"):
        op = {"less": "greater", "greater": "less"}.get(op, op)
        subject, pattern, left, right = pattern, subject, right, left
    if (right and subject.sources) or (right and type(subject) is Json):
        m.trace.comparisons.append(Comparison(op, subject, right, span))
    if left and right and (decided := _decide(op, left.value, right.value)) is not None:
        return _tainted(TRUE if decided else FALSE, left, right)
    if op == "contains" and type(subject) in (List, Object):
        return _holds(m, subject, pattern, span)
    if op == "contains" and type(subject) is Input and subject.kind == "object":
        return m.truth(member(m, subject, pattern, span))
    sources = subject.sources | pattern.sources | mentioned_fields(m, subject, pattern, span)
    if right and (decided_value := _against_constant(m, op, subject, right.value)):
        return decided_value
    if JUDGED not in sources and (EVENT_DATA in sources or _is_payload(subject)):
        sources |= {JUDGED}
    if right and op == "equals" and isinstance(subject, Unknown):
        return yes_or_no(subject.ask(), subject.ask().bit(right.value), sources)
    question = m.host.question((op, identity(subject), identity(pattern)))
    question.judges = JUDGED in sources
    return yes_or_no(question, ~Question.FALSY, sources)


def _decide(op: str, left: Any, right: Any) -> bool | None:
    try:
        return _TESTS[op](left, right) if op in _TESTS else None
    except TypeError:
        return False if left in (None, MISSING) else None


def _against_constant(m: Machine, op: str, subject: Value, literal: Any) -> Value | None:
    if isinstance(subject, Unknown) and subject.question is m.host.tool:
        tool = m.host.tool
        answers = {bit: _decide(op, name, literal) for name, bit in tool.options.items()}
        if None in answers.values():
            return None
        mask = sum(bit for bit, answer in answers.items() if answer)
        other = op != "equals" or (
            literal and literal not in m.host.bundle.tools and literal not in m.host.bundle.former_names
        )
        rest = m.truth(m.derive(subject)) if other else FALSE
        return Choice(tool, ((mask, TRUE), (Question.OTHER, rest), (~mask & ~Question.OTHER, FALSE)), subject.sources)
    is_text = isinstance(subject, Unknown | Text)
    if op == "equals" and not literal:
        return m.choose(subject, FALSE, TRUE) if is_text else FALSE
    if op == "equals" and type(subject) in (Object, List):
        return FALSE
    if is_text and type(literal) is int and (op, literal) in (("greater", 0), ("less", 1)):
        return m.choose(subject, *((TRUE, FALSE) if op == "greater" else (FALSE, TRUE)))
    if op == "contains" and type(subject) is Text and isinstance(literal, str) and literal in wording(subject, 1):
        return TRUE
    return TRUE if op == "glob" and literal == "*" else None


def _holds(m: Machine, container: Value, item: Value, span: Span) -> Value:
    if type(container) is Object:
        if known_text(item) is not None:
            return m.map(member(m, container, item, span), lambda v: m.truth(v) if container.rest else _present(v))
        container = List([Const(name, container.keys.get(name)) for name in container.fields], container.rest)
    assert isinstance(container, List)
    if container.filled or len(container.items) > 24:
        return m.truth(m.derive(container, item))
    result: Value = FALSE
    for each in container.items:
        result = m.choose(judge(m, "equals", item, each, span), TRUE, result)
    return _tainted(result, item, container)


def _present(value: Value) -> Value:
    return FALSE if type(value) is Const and value.value is MISSING else TRUE


def _is_payload(value: Value) -> bool:
    return any(type(part) is Json and type(part.value) is Input for part in parts_of(value))


def mentioned_fields(m: Machine, subject: Value, program: Value, span: Span) -> Sources:
    """The input fields that a pattern or a sed program digs out of the raw JSON."""
    if not any(_is_payload(leaf) for leaf in m.leaves(subject)):
        return frozenset()
    words = set(re.findall(r"[a-z_]+", wording(program)))
    fields = [name for name in m.host.event.input_schema["properties"] if name in words] or ["tool_input"]
    known = (name for name in fields if name in m.host.event.input_schema["properties"])
    return frozenset([EVENT_DATA]).union(
        *(m.host.note_read(Read("input", (name,), span), m.state.facts) for name in known)
    )


def comparison(op: str, negated: bool = False, swapped: bool = False) -> Callable[..., Value]:
    def compare(m: Machine, span: Span, left: Value, right: Value) -> Value:
        result = judge(m, op, *((right, left) if swapped else (left, right)), span)
        return negate(m, span, result) if negated else result

    return compare


COMPARISONS = {
    "==": comparison("equals"),
    "!=": comparison("equals", negated=True),
    "<": comparison("less"),
    ">": comparison("greater"),
    "<=": comparison("greater", negated=True),
    ">=": comparison("less", negated=True),
    "in": comparison("contains", swapped=True),
    "not in": comparison("contains", negated=True, swapped=True),
}


def either(m: Machine, span: Span, left: ir.Node, right: ir.Node, only_null: bool = False) -> Value:
    return m.fallback(m.run(left), lambda: m.run(right), only_null)


def both(m: Machine, span: Span, left: ir.Node, right: ir.Node) -> Value:
    first = m.run(left)
    return m.branch(first, lambda: m.run(right), lambda: first if type(first) is Const else _falsy(first))


def _falsy(value: Value) -> Value:
    return Const(MISSING, None, value.sources) if isinstance(value, Unknown) else value


def opaque(m: Machine, span: Span, *values: Value) -> Value:
    return m.derive(*values)


def to_text(m: Machine, value: Value, span: Span) -> Value:
    """The value as the current language would print it."""
    language = m.process.language

    def convert(content: Value) -> Value:
        if type(content) is Const:
            plain = content.value
            if type(plain) is str:
                return content
            if plain is MISSING:
                return Const({"python": "None", "javascript": "undefined"}.get(language, ""), None, content.sources)
            return Const(str(plain) if language == "python" else json.dumps(plain), content.span, content.sources)
        if type(content) is Object and CLASS in content.fields:
            message = content.fields.get("message")
            return to_text(m, message, span) if message else m.derive(content, kind="string")
        if type(content) is Object or (type(content) is Input and content.kind == "object"):
            return Json(freeze(m, content), span, is_json=language in ("jq", "shell"))
        return content if isinstance(content, Text | Unknown | Json) else m.derive(content, kind="string")

    return value if type(value) is Text else m.map(value, convert)


def template(m: Machine, span: Span, *parts: Value) -> Value:
    return concat(to_text(m, part, span) for part in parts)


def literal_text(text: str, span: Span) -> ir.Node:
    """A string literal, which may hold values that a shell pasted into the program."""
    if HOLE not in text:
        return Const(text, span)
    pieces = re.split(rf"{HOLE}(\d+)_", text)
    parts = [ir.Form(pasted, (int(piece),), span) if at % 2 else Const(piece, span) for at, piece in enumerate(pieces)]
    return ir.Op(template, parts, span)


def pasted(m: Machine, span: Span, index: int) -> Value:
    return m.process.holes[index] if index < len(m.process.holes) else Unknown()


def add(m: Machine, span: Span, left: Value, right: Value) -> Value:
    first, second = m.look(left), m.look(right)
    samples = [m.look(leaf) for side in (first, second) for leaf in m.leaves(side)[:4]]
    if any(type(each) in (Text, Json) or known_text(each) is not None for each in samples):
        return template(m, span, first, second)
    if type(first) is List and type(second) is List:
        filled = (first.filled or second.filled) and m.choose(_filled(first), TRUE, _filled(second))
        return Cell(List((first.items + second.items)[:200], filled))
    if any(type(each) is Object for each in samples):
        return combine(m, first, second)
    if (
        type(first) is Const
        and type(second) is Const
        and not m.loops
        and type(first.value) is type(second.value) is int
    ):
        return Const(first.value + second.value, None, first.sources | second.sources)
    result = m.derive(first, second)
    result.truthy = type(second) is Const and type(second.value) is int and second.value > 0
    result.kind = "number" if result.truthy else None
    return result


def _filled(items: List) -> Value:
    return items.filled or (TRUE if items.items else FALSE)


def make_list(m: Machine, span: Span, *nodes: ir.Node) -> Value:
    from hooklint.scripts.evaluator import values_of

    return Cell(values_of(m, nodes))


def make_object(m: Machine, span: Span, *entries: tuple[ir.Node | None, ir.Node]) -> Value:
    """Each entry is a key and a value; without a key the value is spread."""
    made: Value = Object({}, None, None, span)
    fields: dict[str, Value] = {}
    keys: dict[str, Span] = {}
    for key_node, value_node in entries:
        key, value = m.look(m.run(key_node)), m.run(value_node)
        known = constant(key) if key_node is not None else None
        if known:
            fields[str(known.value)], keys[str(known.value)] = value, known.span or span
        else:
            made = combine(m, made, Object(fields, keys, None if key_node is None else m.derive(key, value)))
            made = combine(m, made, value) if key_node is None else made
            fields, keys = {}, {}
    return Cell(combine(m, made, Object(fields, keys)))


def serialise(m: Machine, value: Value, span: Span) -> Value:
    def convert(content: Value) -> Value:
        if type(content) is Const and type(content.value) is not str:
            return Const(
                json.dumps(content.value or None if content.value is MISSING else content.value), None, content.sources
            )
        return Json(content, span)

    return m.map(freeze(m, value), convert)


def parse_json(m: Machine, text: Value, span: Span) -> Value:
    def convert(content: Value) -> Value:
        parts = [part for part in parts_of(content) if (known_text(part) or "x").strip()]
        if len(parts) == 1 and type(parts[0]) is Json and parts[0].is_json:
            return thaw(parts[0].value)
        if len(parts) == 1 and type(parts[0]) is Choice:
            return parse_json(m, parts[0], span)
        m.trace.used |= content.sources
        parsed = parse_template(parts, span).value if parts and type(parts[0]) is Const else None
        if parsed is None:
            m.risk()
        return thaw(parsed) if parsed else m.derive(content)

    return m.map(text, convert)


def thaw(value: Value) -> Value:
    if type(value) is Object:
        return Cell(
            Object({name: thaw(field) for name, field in value.fields.items()}, value.keys, value.rest, value.span)
        )
    return Cell(value) if type(value) is List else value


def transform(m: Machine, value: Value, change: Callable[[str], Any], *others: Value) -> Value:
    """A string function, computed where the text is known."""

    def convert(content: Value) -> Value:
        text = known_text(content)
        if text is None:
            return m.derive(content, *others, kind="string")
        return Const(change(text), getattr(content, "span", None), content.sources)

    return m.map(value, convert)


def trim(m: Machine, value: Value, characters: str | None = None) -> Value:
    """Without blank space at both ends, or without `characters` at the end. Holes keep their identity."""

    def convert(content: Value) -> Value:
        if type(content) is Const and type(content.value) is not str:
            return content
        parts = list(parts_of(content))
        for at in (-1,) if characters else (-1, 0):
            while parts and type(part := parts[at]) is Const:
                text = part.value.rstrip(characters) if at else part.value.lstrip()
                if text:
                    parts[at] = part if text == part.value else Const(text, part.span, part.sources, part.quoting)
                    break
                del parts[at]
        if parts and type(parts[-1]) is Choice:
            parts[-1] = trim(m, parts[-1], characters)
        return concat(parts) if parts else _tainted(EMPTY, content)

    return m.map(value, convert)


def type_of(m: Machine, value: Value) -> Value:
    """The JSON Schema name of a value's type, where it is known."""

    def name(content: Value) -> Value:
        if type(content) is Const:
            names = {str: "string", bool: "boolean", int: "number", float: "number", type(None): "null"}
            return Const(names.get(type(content.value), "undefined"), None, content.sources)
        if isinstance(content, Unknown | External):
            kind = getattr(content, "kind", None)
            return Const(kind, None, content.sources) if kind else m.derive(content)
        return Const({Object: "object", List: "array", Text: "string", Json: "string"}.get(type(content), "function"))

    return m.map(value, name)


def nothing(m: Machine, *_: Any) -> Value:
    return ABSENT


def make_class(m: Machine, span: Span, name: str, bases: list[ir.Node], body: ir.Node) -> Value:
    parents = [m.run(base) for base in bases]
    outer, m.scope = m.scope, Scope(m.scope)
    m.run(body)
    made = Namespace(m.scope, name, parents)
    made.scope.parent, m.scope = None, outer
    for cell in made.scope.names.values():  # methods do not see each other's names
        if type(cell.initial) is Closure and cell.initial.scope is made.scope:
            cell.initial.scope = outer
    return made


def discard(m: Machine, span: Span, value: Value) -> Value:
    """Notes a blocking status that a main function returns to nobody."""
    if m.scope.function is m.process.globals and any(getattr(leaf, "value", None) == 2 for leaf in m.leaves(value)):
        m.state.record(Ending("dropped", value, span, m.state.cause))
    return ABSENT
