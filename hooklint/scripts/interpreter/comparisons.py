"""Comparisons and pattern tests: decided where both sides are known, and else a question."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from hooklint.core.source import Span
from hooklint.project.matcher import parse_matcher
from hooklint.scripts.domain.choices import yes_or_no
from hooklint.scripts.domain.trace import Comparison
from hooklint.scripts.domain.values import (
    ARGUMENTS,
    COMMAND,
    EVENT_DATA,
    FALSE,
    JUDGED,
    MISSING,
    NOTHING,
    TRUE,
    Choice,
    Const,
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
    constant,
    identity,
    known_text,
    reads,
    sources_of,
    wording,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import member

MAX_GLOB = 500  # characters; fnmatch takes quadratic time to compile one


def _regex(text: str, pattern: str) -> bool | None:
    """Only short texts and tame patterns are tried, since a match cannot be interrupted."""
    plain = len(text) < 60 and "[:" not in pattern and not re.search(r"\\[AZ<>|(]", pattern)
    matcher = parse_matcher(pattern, False, True) if plain else None
    return matcher.matches(text) if matcher and matcher.kind == "regex" else None


def _glob(text: str, pattern: str) -> bool | None:
    return None if len(pattern) > MAX_GLOB or "(" in pattern or "[:" in pattern else fnmatchcase(text, pattern)


_TESTS: dict[str, Callable[[Any, Any], bool | None]] = {
    "equals": lambda a, b: a == b or (a in (None, MISSING) and b in (None, MISSING)),
    "less": operator.lt,
    "greater": operator.gt,
    "contains": operator.contains,
    "prefix": str.startswith,
    "suffix": str.endswith,
    "glob": _glob,
    "regex": _regex,
}


def negate(m: Machine, span: Span, value: Value) -> Value:
    return tainted(m.choose(value, FALSE, TRUE), value)


def tainted(result: Value, *operands: Value) -> Value:
    """A decided result still remembers what was looked at."""
    if type(result) is Const and (sources := sources_of(operands)):
        return Const(result.value, result.span, result.sources | sources)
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
    if type(subject) is not Choice and type(pattern) is not Choice:
        return _judge(m, op, subject, pattern, span)
    return m.map(subject, lambda one: m.map(pattern, lambda other: _judge(m, op, one, other, span)))


def _judge(m: Machine, op: str, subject: Value, pattern: Value, span: Span) -> Value:
    left, right = constant(subject), constant(pattern)
    if left and not (right and right.sources <= left.sources) and op in ("equals", "less", "greater"):
        op = {"less": "greater", "greater": "less"}.get(op, op)
        subject, pattern, left, right = pattern, subject, right, left
    if (right and subject.sources) or (right and type(subject) is Json):
        m.trace.comparisons.append(Comparison(op, subject, right, span))
    if left and right and (decided := _decide(op, left.value, right.value)) is not None:
        return tainted(TRUE if decided else FALSE, left, right)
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
        # The arguments are the same on every run. If we lost them on the way, no guess at a subcommand is safe.
        if ARGUMENTS in sources and not _varies(sources):
            subject.ask().unusual = subject.ask().is_guess = True
        return yes_or_no(subject.ask(), subject.ask().bit(right.value), sources)
    question = m.host.question((op, identity(subject), identity(pattern)))
    question.judges = JUDGED in sources
    return yes_or_no(question, ~Question.FALSY, sources)


def _is_given(value: Value) -> bool:
    """Whether it comes from the arguments or the environment, and not from the input."""
    is_outside = ARGUMENTS in value.sources or any(reads(value.sources, "env"))
    return is_outside and EVENT_DATA not in value.sources and not any(reads(value.sources, "input"))


def _varies(sources: Sources) -> bool:
    return COMMAND in sources or any(reads(sources, "input")) or any(reads(sources, "file"))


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
    if op == "equals" and type(subject) is Unknown and literal in m.host.bundle.events and not _is_given(subject):
        return TRUE if literal == m.host.event.name else FALSE  # the event's name, dug out in a way that we lost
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
            return m.map(member(m, container, item, span), m.truth if container.rest else _present)
        container = List([Const(name, container.keys.get(name)) for name in container.fields], container.rest)
    assert isinstance(container, List)
    if container.filled or len(container.items) > 24:
        return m.truth(m.derive(container, item))
    result: Value = FALSE
    for each in container.items:
        result = m.choose(judge(m, "equals", item, each, span), TRUE, result)
    return tainted(result, item, container)


def _present(value: Value) -> Value:
    return FALSE if type(value) is Const and value.value is MISSING else TRUE


def _is_payload(value: Value) -> bool:
    if type(value) is Text:
        return value.depth > 1 and any(map(_is_payload, value.parts))
    return type(value) is Json and type(value.value) is Input and not value.value.path


def mentioned_fields(m: Machine, subject: Value, program: Value, span: Span) -> Sources:
    """The input fields that a pattern or a sed program digs out of the raw JSON."""
    if not subject.depth or not any(map(_is_payload, m.leaves(subject))):
        return NOTHING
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
