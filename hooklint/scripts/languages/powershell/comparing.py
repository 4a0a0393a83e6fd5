"""Comparisons. The right side takes the type of the left, and case is ignored unless the operator starts with `c`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.client.host import input_schema
from hooklint.scripts.domain.choices import has_items
from hooklint.scripts.domain.effects import Operator
from hooklint.scripts.domain.origins import reads
from hooklint.scripts.domain.values import FALSE, MISSING, Const, External, Input, List, Object, Unknown, Value
from hooklint.scripts.interpreter.comparisons import judge, negate, tainted
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.languages.powershell.conversions import Failure, items_of, plain_number, plain_text
from hooklint.scripts.languages.powershell.members import has_key
from hooklint.scripts.languages.powershell.regular import like, match_and_keep, regex
from hooklint.scripts.languages.powershell.runtime import TEXT, is_null
from hooklint.scripts.library.known import NotKnown
from hooklint.scripts.library.patterns import matches

Binary = Callable[[Machine, Span, Value, Value], Value]
ORDERS: dict[str, tuple[Operator, bool]] = {
    "eq": ("equals", False),
    "ne": ("equals", True),
    "gt": ("greater", False),
    "le": ("greater", True),
    "lt": ("less", False),
    "ge": ("less", True),
}


def _order(left: Any, right: Any, heeds_case: bool) -> int:
    """The sign of the difference, once the right side has the type of the left. Raises Failure or NotKnown."""
    left, right = (None if each is MISSING else each for each in (left, right))
    if left is None or right is None:
        if left is right:
            return 0
        other = right if left is None else left
        sign = -1 if type(other) in (int, float) and other < 0 else 1
        return sign if right is None else -sign
    if type(left) is str:
        right = plain_text(right)
        left, right = (left, right) if heeds_case else (left.lower(), right.lower())
    else:
        right = bool(right) if type(left) is bool else plain_number(right)
    return int(left > right) - int(left < right)


def _decide(op: Operator, heeds_case: bool, left: Any, right: Any) -> bool | None:
    is_by_culture = op != "equals" and type(left) is str and not re.fullmatch(r"[a-z\d]*", f"{left}{right}")
    try:
        sign = _order(left, right, heeds_case)
    except Failure:
        return False if op == "equals" else None
    except NotKnown:
        return None
    return None if is_by_culture else sign == {"equals": 0, "greater": 1, "less": -1}[op]


def _as_the_client_spells(m: Machine, literal: Value, other: Value) -> Value:
    """A word that is compared with a field of the input. The rules take comparisons to heed case."""
    fields = reads(other.sources, "input") if type(literal) is Const and not literal.sources else []
    if not fields or type(literal) is not Const or type(literal.value) is not str:
        return literal
    event = m.host.event
    listed = (input_schema(event, None, fields[0].name) or {}).get("enum", ())
    words = (*event.bundle.tools, *event.bundle.events, *event.matcher.get("values", ()), *listed)
    fitting = [word for word in map(str, words) if word.lower() == literal.value.lower()]
    return Const(fitting[0], literal.span) if fitting and literal.value not in fitting else literal


def compare(m: Machine, span: Span, left: Value, right: Value, op: Operator, heeds_case: bool = False) -> Value:
    for flag, other in ((m.look(right), left), (m.look(left), right)):
        is_open = type(m.look(other)) in (Unknown, Input)
        if op == "equals" and is_open and type(flag) is Const and flag.value is True:
            return m.truth(other)
    left = m.map(
        left, lambda each: each.fields.get(TEXT, each) if type(each) is Object and not is_null(right) else each
    )
    if not heeds_case:
        left, right = _as_the_client_spells(m, left, right), _as_the_client_spells(m, right, left)
    answer = judge(m, op, left, right, span, partial(_decide, op, heeds_case))
    if op != "equals" and type(answer) is not Const and m.host.is_exact:
        m.risk()  # the right side may be no number
    return answer


def _is_array(m: Machine, value: Value) -> bool:
    return any(type(m.look(leaf)) is List for leaf in m.leaves(m.look(value)))


def filtered(m: Machine, items: List, test: Callable[[Value], Value]) -> List:
    answers = [m.truth(test(item)) for item in items.items]
    decided = [m.decided(answer) for answer in answers]
    kept = [item for item, answer in zip(items.items, decided, strict=True) if answer is not False]
    if items.filled is None and None not in decided:
        return List(kept)
    return List(kept, m.choose(has_items(items), m.any_of(answers), FALSE))


def comparison_operator(name: str, heeds_case: bool) -> Binary:
    """With an array on the left, it gives the items that pass."""
    flags = "" if heeds_case else "i"

    def one(m: Machine, span: Span, left: Value, right: Value, is_alone: bool) -> Value:
        is_negated = name.startswith("not")
        if name in ORDERS:
            op, is_negated = ORDERS[name]
            answer = compare(m, span, left, right, op, heeds_case)
        elif name.endswith("like"):
            answer = like(m, span, left, right, flags)
        elif is_alone:
            answer = match_and_keep(m, span, left, right, flags)
        else:
            answer = matches(m, to_text(m, left, span), regex(m, right, flags, span), span)
        return negate(m, span, answer) if is_negated else answer

    def test(m: Machine, span: Span, left: Value, right: Value) -> Value:
        def of_arm(content: Value) -> Value:
            if type(content) is List:
                return filtered(m, content, lambda item: one(m, span, item, right, False))
            return one(m, span, content, right, False)

        return m.map(left, of_arm) if _is_array(m, left) else one(m, span, left, right, True)

    return test


def contains(m: Machine, span: Span, container: Value, item: Value, heeds_case: bool = False) -> Value:
    def test(content: Value) -> Value:
        if type(content) is External and content.name == "keys":
            return has_key(m, content.detail, item, span)
        items = items_of(m, content)
        found = m.any_of(compare(m, span, each, item, "equals", heeds_case) for each in items.items)
        if items.filled is not None:  # one of the samples need not be there
            found = m.choose(found, m.truth(m.derive(content, item, kind="boolean")), FALSE)
        return tainted(m.choose(has_items(items), found, FALSE), item, content)

    return m.map(container, test)


def membership_operator(name: str, heeds_case: bool) -> Binary:
    def test(m: Machine, span: Span, left: Value, right: Value) -> Value:
        container, item = (left, right) if name.endswith("contains") else (right, left)
        answer = contains(m, span, container, item, heeds_case)
        return negate(m, span, answer) if name.startswith("not") else answer

    return test
