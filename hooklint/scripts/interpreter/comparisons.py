"""Comparisons: decided where both sides are known, and else a question."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL, VIRTUAL_FOLDER
from hooklint.scripts.domain.choices import has_items, yes_or_no
from hooklint.scripts.domain.effects import Comparison, Operator, RawSearch
from hooklint.scripts.domain.origins import NOTHING, Read, Sources, Tag, reads
from hooklint.scripts.domain.template import HOLE
from hooklint.scripts.domain.values import (
    FALSE,
    MISSING,
    TRUE,
    Choice,
    Const,
    Input,
    Json,
    List,
    Object,
    Question,
    Text,
    Unknown,
    Value,
    concat,
    constant,
    identity,
    known_text,
    sources_of,
    wording,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import field_of, is_present, member

Decide = Callable[[Any, Any], bool | None]  # None if it cannot tell
_MAX_PAIRS = 200
_MAX_MEMBERS = 24  # that an unknown value is compared with one by one
_MIRRORED: dict[Operator, Operator] = {"equals": "equals", "less": "greater", "greater": "less"}
_TESTS: dict[Operator, Decide] = {
    "equals": lambda a, b: a == b or (a in (None, MISSING) and b in (None, MISSING)),
    "less": operator.lt,
    "greater": operator.gt,
    "contains": operator.contains,
    "prefix": str.startswith,
    "suffix": str.endswith,
}


def negate(m: Machine, span: Span, value: Value) -> Value:
    return tainted(m.choose(value, FALSE, TRUE), value)


def tainted(result: Value, *operands: Value) -> Value:
    """A decided result still remembers what was looked at."""
    if type(result) is Const and (sources := sources_of(operands)):
        return Const(result.value, result.span, result.sources | sources)
    return result


def for_pairs(m: Machine, one: Value, other: Value, test: Callable[[Value, Value], Value]) -> Value:
    """A test of each arm of one value with each arm of another."""
    one, other = m.look(one), m.look(other)
    if type(one) is not Choice and type(other) is not Choice:
        return test(one, other)
    if one.size * other.size > _MAX_PAIRS:
        return m.truth(m.derive(one, other, kind="boolean"))
    return m.map(one, lambda left: m.map(other, partial(test, left)))


def judge(m: Machine, op: Operator, subject: Value, other: Value, span: Span, decide: Decide | None = None) -> Value:
    """Whether `subject` equals, contains or starts with `other`. `decide` replaces Python's meaning for constants."""
    test = decide or partial(_decide, op)
    return for_pairs(m, subject, _spelt_out(m, other), lambda left, right: _judge(m, op, left, right, span, test))


def _spelt_out(m: Machine, text: Value) -> Value:
    """Known text around one of several words, as a loop over a list leaves it, is one of several known texts."""
    if type(text) is not Text or text.known is not None:
        return text
    word, *others = (part for part in text.parts if known_text(part) is None)
    if others or type(word) is not Choice or any(known_text(each) is None for each in m.leaves(word)):
        return text
    return m.map(word, lambda arm: concat(arm if part is word else part for part in text.parts))


def _decide(op: Operator, left: Any, right: Any) -> bool | None:
    try:
        return _TESTS[op](left, right)
    except TypeError:
        return False if left in (None, MISSING) else None


def _judge(m: Machine, op: Operator, subject: Value, other: Value, span: Span, decide: Decide) -> Value:
    left, right = constant(subject), constant(other)
    if left and right:
        is_mirrored = op in _MIRRORED and not right.sources <= left.sources
        if left.sources or right.sources:
            m.note(
                Comparison(span, _MIRRORED[op], other, left) if is_mirrored else Comparison(span, op, subject, right)
            )
        answer = None if hides_the_answer(left.value, right.value, op) else decide(left.value, right.value)
        if answer is not None:
            return tainted(TRUE if answer else FALSE, left, right)
    elif left and op in _MIRRORED:
        return _judge(m, _MIRRORED[op], other, subject, span, lambda one, two: decide(two, one))
    elif right and (subject.sources or type(subject) is Json):
        m.note(Comparison(span, op, subject, right))
    if op == "equals" and type(subject) is List and type(other) is List:
        return _same_items(m, subject, other, span)
    if op == "contains" and type(subject) in (List, Object):
        return _holds(m, subject, other, span)
    if op == "contains" and type(subject) is Input and subject.kind == "object":
        found = member(m, subject, other, span)
        is_required = not subject.path and known_text(other) in m.host.event.input_schema["required"]
        return tainted(TRUE, found) if is_required else m.truth(found)
    if right and (decided := _against_constant(m, op, subject, right.value, decide)):
        return decided
    sources = test_sources(m, subject, other, span)
    if right and op == "equals" and isinstance(subject, Unknown):
        # The arguments are the same on every run. If we lost them on the way, no guess at a subcommand is safe.
        if Tag.ARGUMENTS in sources and not _varies(sources):
            subject.ask().unusual = subject.ask().is_guess = True
        subject.ask().compares |= Tag.JUDGED in sources
        return yes_or_no(subject.ask(), subject.ask().bit(right.value), sources)
    sought = known_text(other)
    ends = {"prefix": (sought, ""), "suffix": ("", sought)}.get(op) if sought else None
    return ask(m, (op, identity(subject), identity(other)), sources, ("", "") if op == "contains" else ends)


def hides_the_answer(text: object, other: object, op: str) -> bool:
    """A virtual folder stands for any real one, so it cannot be compared with a real path, or searched for a name."""
    if type(text) is not str or type(other) is not str or (VIRTUAL in text) == (VIRTUAL in other):
        return False
    virtual, real = (text, other) if VIRTUAL in text else (other, text)
    if op == "contains":
        return virtual is text and other not in re.sub(VIRTUAL_FOLDER, "/", text)
    return op in ("equals", "prefix") and real.startswith("/") and len(real) > 1


def test_sources(m: Machine, subject: Value, other: Value, span: Span) -> Sources:
    sources = subject.sources | other.sources
    if mentioned := mentioned_fields(m, subject, other, span):
        sources = sources - {Tag.PAYLOAD} | mentioned
    is_whole = is_payload(subject) or (sources == {Tag.PAYLOAD} and any(map(str.isalpha, known_text(other) or "")))
    return sources | {Tag.JUDGED} if Tag.EVENT_DATA in sources or is_whole else sources


def ask(m: Machine, key: Hashable, sources: Sources, ends: tuple[str, str] | None = None) -> Value:
    """An open test. The same key gets the same answer on one path."""
    question = m.host.question(key)
    question.judges = Tag.JUDGED in sources
    question.unusual = question.judges and m.host.is_of_another_event(sources)
    question.ends = ends
    return yes_or_no(question, ~Question.FALSY, sources - {Tag.CODE} if Tag.CODE in sources else sources)


def _varies(sources: Sources) -> bool:
    return Tag.COMMAND in sources or any(reads(sources, "input")) or any(reads(sources, "file"))


def for_each_tool(m: Machine, name: Unknown, decide: Callable[[str], bool | None], for_others: Value) -> Value | None:
    """A test of the tool's name, answered for each tool that the bundle knows."""
    tool = m.host.tool
    answers = {bit: decide(each) for each, bit in tool.options.items()}
    if None in answers.values():
        return None
    mask = sum(bit for bit, answer in answers.items() if answer)
    return Choice(tool, ((mask, TRUE), (Question.OTHER, for_others), (~mask & ~Question.OTHER, FALSE)), name.sources)


def _against_constant(m: Machine, op: Operator, subject: Value, literal: Any, decide: Decide) -> Value | None:
    bundle = m.host.bundle
    if isinstance(subject, Unknown) and subject.question is m.host.tool:
        is_excluded = op == "equals" and (not literal or literal in bundle.tools or literal in bundle.former_names)
        for_others = FALSE if is_excluded else m.truth(m.derive(subject))
        return for_each_tool(m, subject, lambda name: decide(name, literal), for_others)
    is_text = isinstance(subject, Unknown | Text)
    if op == "equals" and type(subject) is Unknown and literal in bundle.events and not _is_given(subject):
        return _lost_event_name(m, subject, literal == m.host.event.name)
    if op in ("prefix", "contains") and isinstance(literal, str) and (lost := test_of_lost_event(m, subject, literal)):
        return lost
    if op == "equals" and not literal:
        return m.choose(subject, FALSE, TRUE) if is_text else FALSE
    if op == "equals" and type(subject) in (Object, List):
        return FALSE
    if is_text and type(literal) is int and (op, literal) in (("greater", 0), ("less", 1)):
        return m.choose(subject, *((TRUE, FALSE) if op == "greater" else (FALSE, TRUE)))
    if op == "prefix" and literal == "{" and type(subject) is Json and is_payload(subject):
        return TRUE
    if op == "equals" and type(subject) is Text and isinstance(literal, str):
        return FALSE if _has_a_word_besides(subject, literal) else None
    if op == "contains" and type(subject) is Text and isinstance(literal, str):
        return TRUE if any(literal in (known_text(part) or "") for part in subject.parts) else None
    return None


def _has_a_word_besides(text: Text, literal: str) -> bool:
    """Only words count: trimming or joining may yet drop a space, a slash, or all before an absolute path."""
    known = (known_text(part) or "" for part in text.parts)
    words = (word for each in known if VIRTUAL not in each for word in re.findall(r"\w+", each))
    return not literal.startswith("/") and any(word.lower() not in literal.lower() for word in words)


def test_of_lost_event(m: Machine, subject: Value, sought: str) -> Value | None:
    """A search for an event's name, in a text that was made from the input's. None for any other test."""
    if not any(read.name == ("hook_event_name",) for read in reads(subject.sources, "input")):
        return None
    named = m.host.bundle.events.keys() & re.findall(r"[A-Za-z]+", sought)
    return _lost_event_name(m, subject, False) if named and m.host.event.name not in named else None


def _lost_event_name(m: Machine, subject: Value, is_own: bool) -> Value:
    """Most likely the event's name, dug out in a way that we lost. No rule may rest on the other answer."""
    question = m.host.question(("event", identity(subject)), unusual=True)
    question.is_guess = True
    return yes_or_no(question, Question.FALSY if is_own else Question.OTHER, subject.sources)


def _is_given(value: Value) -> bool:
    """Whether it comes from the arguments or the environment, and not from the input."""
    is_outside = Tag.ARGUMENTS in value.sources or any(reads(value.sources, "env"))
    return is_outside and Tag.EVENT_DATA not in value.sources and not any(reads(value.sources, "input"))


def _same_items(m: Machine, one: List, other: List, span: Span) -> Value:
    if one.filled or other.filled:
        if not one.items or not other.items:
            return negate(m, span, m.any_of([has_items(one), has_items(other)]))
        return m.truth(m.derive(one, other, kind="boolean"))
    if len(one.items) != len(other.items):
        return FALSE
    pairs = zip(one.items, other.items, strict=True)
    return negate(m, span, m.any_of(negate(m, span, judge(m, "equals", *pair, span)) for pair in pairs))


def _holds(m: Machine, container: Value, item: Value, span: Span) -> Value:
    if type(container) is Object:
        if (name := known_text(item)) is not None:
            found = field_of(m, container, item, span)
            return is_present(m, found) if name in container.fields or not container.rest else m.truth(found)
        container = List([Const(name, container.keys.get(name)) for name in container.fields], container.rest)
    assert isinstance(container, List)
    if container.filled or (len(container.items) > _MAX_MEMBERS and not constant(item)):
        return m.choose(has_items(container), m.truth(m.derive(container, item, kind="boolean")), FALSE)
    return tainted(m.any_of(judge(m, "equals", item, each, span) for each in container.items), item, container)


def is_payload(value: Value) -> bool:
    """Whether the text holds the whole input."""
    if type(value) is Text:
        return value.depth > 1 and any(map(is_payload, value.parts))
    return type(value) is Json and type(value.value) is Input and not value.value.path


def specimen_for(m: Machine, subject: Value, program: str) -> str | None:
    """An input on which a pattern or a sed program does what it does on any, since it digs only for the event."""
    if type(subject) is not Json or not is_payload(subject) or _fields_named(m, program) != ["hook_event_name"]:
        return None
    words = set(re.findall(r"[A-Za-z_]{2,}", re.sub(r"\[\[:\w+:]]|\[[^]]*]|\\.", " ", program)))
    if words - {"hook_event_name", *m.host.bundle.events}:  # the rest of the input decides too
        return None
    return f'{{"cwd":"{HOLE}","hook_event_name":"{m.host.event.name}","{HOLE}":"{HOLE}"}}'


def _fields_named(m: Machine, program: str) -> list[str]:
    words = set(re.findall(r"[a-z_]+", program))
    return [name for name in m.host.event.input_schema["properties"] if name in words]


def mentioned_fields(m: Machine, subject: Value, program: Value, span: Span) -> Sources:
    """The input fields that a pattern or a sed program digs out of the raw JSON."""
    if not subject.depth or not any(map(is_payload, m.leaves(subject))):
        return NOTHING
    m.note(RawSearch(span, program))
    has_call = "tool_input" in m.host.event.input_schema["properties"]
    fields = _fields_named(m, wording(program)) or ["tool_input"] * has_call
    noted = (m.host.note_read(Read("input", (name,), span), m.state.facts) for name in fields)
    return frozenset([Tag.EVENT_DATA]).union(*noted)


def comparison(name: str, op: Operator, negated: bool = False, swapped: bool = False) -> Callable[..., Value]:
    def compare(m: Machine, span: Span, left: Value, right: Value) -> Value:
        result = judge(m, op, *((right, left) if swapped else (left, right)), span)
        return negate(m, span, result) if negated else result

    compare.__name__ = name
    return compare


COMPARISONS = {
    "==": comparison("==", "equals"),
    "!=": comparison("!=", "equals", negated=True),
    "<": comparison("<", "less"),
    ">": comparison(">", "greater"),
    "<=": comparison("<=", "greater", negated=True),
    ">=": comparison(">=", "less", negated=True),
    "in": comparison("in", "contains", swapped=True),
    "not in": comparison("not in", "contains", negated=True, swapped=True),
}
