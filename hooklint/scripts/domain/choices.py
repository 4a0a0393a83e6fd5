"""Reasoning about choices: which arms are still possible, what a test teaches, and how paths merge."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hooklint.scripts.domain.origins import NOTHING, Sources, Tag
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    MATCHED,
    TRUE,
    UNUSUAL,
    Cell,
    Choice,
    Const,
    Facts,
    List,
    Object,
    Question,
    Text,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
    sources_of,
)

MAX_CHOICE_SIZE = 24  # leaves, beyond those of the outermost question
_SMALL_TEST = 6
MAX_DEPTH = 40
MAX_SAMPLES = 32
Arms = Sequence[tuple[int, Value]]


def narrow(question: Question, mask: int, facts: Facts) -> Facts | None:
    """What is known once the answer is within `mask`; None if the facts rule that out."""
    if question in facts:
        mask &= facts[question]
    implies = question.implies
    if implies is None:
        return (_with_marks(question, mask) if not mask & Question.FALSY else {question: mask}) if mask else None
    shared, possible = None, 0
    while mask:
        index = mask.bit_length() - 1
        bit, path = 1 << index, implies[index]
        mask ^= bit
        for other in path:
            if other in facts and not facts[other] & path[other]:
                break
        else:
            shared, possible = {**path} if shared is None else in_both(shared, path), possible | bit
    if shared is not None:
        shared[question] = possible
    return shared


def _with_marks(question: Question, mask: int) -> Facts:
    """A truthy answer, and what it has in common with others of its kind, so that a merge of them keeps that."""
    learned = {question: mask}
    if question.judges or (question.compares and not mask & Question.OTHER):
        learned[MATCHED] = Question.OTHER
    if question.unusual:
        learned[UNUSUAL] = Question.OTHER
    return learned


def in_both(one: Facts, other: Facts) -> Facts:
    """What holds whichever of the two does."""
    shared = {}
    for question in one:
        if question in other:
            shared[question] = one[question] | other[question]
    return shared


def learn(facts: Facts, learned: Facts) -> bool:
    """Adds to `facts`; False on a contradiction."""
    for question, mask in learned.items():
        if question in facts:
            mask &= facts[question]
        facts[question] = mask
        if not mask:
            return False
    return True


def consequences(truth: Value, facts: Facts) -> tuple[Facts | None, Facts | None]:
    """What follows if a tree of constants is true, and if it is false; None for what cannot be."""
    if type(truth) is not Choice:
        if type(truth) is Const:
            return ({}, None) if truth.value else (None, {})
        return {}, {}
    if_true = if_false = None
    question = truth.question
    for mask, arm in truth.arms:
        learned = narrow(question, mask, facts)
        if learned is None:
            continue
        if type(arm) is Const:
            yes, no = (learned, None) if arm.value else (None, learned)
        else:
            yes, no = consequences(arm, facts)
            yes = yes if yes is not None and learn(yes, learned) else None
            no = no if no is not None and learn(no, learned) else None
        if yes is not None:
            if_true = yes if if_true is None else in_both(if_true, yes)
        if no is not None:
            if_false = no if if_false is None else in_both(if_false, no)
    return if_true, if_false


def condense(test: Value, facts: Facts) -> Value:
    """A large tree of two constants as one question whose answers imply what the tree's did."""
    if test.size <= _SMALL_TEST:
        return test
    outcomes = {bool(leaf.value): leaf for leaf in leaves(test, facts) if type(leaf) is Const}
    if_true, if_false = consequences(test, facts)
    if if_true is None or if_false is None or len(outcomes) < 2:
        return outcomes.get(if_true is not None, test)
    question = Question([if_true, if_false])
    question.test = test
    return Choice(question, ((Question.OTHER, outcomes[True]), (Question.FALSY, outcomes[False])), test.sources)


def settle(value: Value, facts: Facts) -> Value:
    """The value, without the outer choices that the facts have decided."""
    while type(value) is Choice:
        question, only = value.question, None
        allowed = facts.get(question, -1)
        for mask, arm in value.arms:
            if mask & allowed and (question.implies is None or narrow(question, mask, facts) is not None):
                if only is not None:
                    return value
                only = arm
        if only is None:
            break
        value = only
    return value


def leaves(value: Value, facts: Facts) -> list[Value]:
    if type(value) is not Choice:
        return [value]
    found: list[Value] = []
    allowed = facts.get(value.question, -1)
    for mask, arm in value.arms:
        if mask & allowed:
            found += leaves(arm, facts) if type(arm) is Choice else (arm,)
    return found


def spread(value: Choice, change: Callable[[Value], Value], facts: Facts) -> Value:
    """Applies `change`, which must not branch, to every arm that is not plainly ruled out."""
    allowed = facts.get(value.question, -1)
    arms = []
    is_same = True
    for mask, arm in value.arms:
        if not mask & allowed:
            is_same = False
            continue
        new = spread(arm, change, facts) if type(arm) is Choice else change(arm)
        arms.append((mask, new))
        if new is not arm:
            is_same = False
    if len(arms) <= 1:
        return arms[0][1] if arms else ABSENT
    return value if is_same else choice(value.question, arms, value.sources)


def without_false(value: Value) -> Value | None:
    """The value without its false constants; None if nothing else is in it."""
    if type(value) is not Choice:
        return None if type(value) is Const and not value.value else value
    arms = tuple((mask, kept) for mask, arm in value.arms if (kept := without_false(arm)) is not None)
    return Choice(value.question, arms, value.sources) if arms else None


def yes_or_no(question: Question, mask: int, sources: Sources) -> Value:
    return Choice(question, ((mask, TRUE), (~mask, FALSE)), sources)


def one_of(values: Sequence[Value]) -> Value:
    """Any of the values, such as the item of a loop."""
    if len(values) == 1:
        return values[0]
    question = Question([{}] * len(values))
    return choice(question, [(1 << index, value) for index, value in enumerate(values)], NOTHING)


def _same(one: Const, other: Const) -> bool:
    """Where a word or a number was written matters for findings."""
    is_equal = one.value == other.value and type(one.value) is type(other.value)
    return is_equal and (not one.value or one.value is True or one.span == other.span)


def choice(question: Question, arms: Arms, sources: Sources) -> Value:
    if len(arms) == 2:
        one, other = arms[0][1], arms[1][1]
        if one is other or (type(one) is Const and type(other) is Const and _same(one, other)):
            return one
    else:
        arms = _grouped(arms)
        if len(arms) == 1:
            return arms[0][1]
    made = Choice(question, tuple(arms), sources)
    if made.size - len(arms) > MAX_CHOICE_SIZE or made.depth > MAX_DEPTH:
        return _simplified(made)
    return made


def _grouped(arms: Arms) -> Arms:
    grouped: dict[object, tuple[int, Value]] = {}
    for mask, value in arms:
        key: object = value
        if type(value) is Const:
            key = (type(value.value), value.value, value.span if value.value and value.value is not True else None)
        earlier = grouped.get(key)
        grouped[key] = (mask | earlier[0], earlier[1]) if earlier else (mask, value)
    return list(grouped.values())


def _simplified(large: Choice) -> Value:
    """Forgets how the arms of inner choices depend on their tests, or else forgets the arms."""
    arms = []
    for mask, arm in large.arms:
        if arm.size > _SMALL_TEST:
            distinct = [leaf for _, leaf in _grouped([(0, leaf) for leaf in leaves(arm, {})])]
            truths = {bool(leaf.value) for leaf in distinct if type(leaf) is Const}
            is_test = len(distinct) == len(truths) == 2
            arm = condense(arm, {}) if is_test else _forgotten(arm)
        arms.append((mask, arm))
    made = Choice(large.question, tuple(arms), large.sources)
    return made if made.size - len(arms) <= 2 * MAX_CHOICE_SIZE and made.depth <= MAX_DEPTH else _forgotten(made)


def _forgotten(value: Value) -> Unknown:
    """A mutable object hides what it holds, which may be code."""
    holds_code = any(type(leaf) is Cell and Tag.CODE in leaf.initial.sources for leaf in leaves(value, {}))
    return Unknown(value.sources | {Tag.CODE} if holds_code else value.sources)


def merge(question: Question, arms: Arms, sources: Sources) -> Value:
    """Like `choice`, but pushed inside objects, lists and text, so that a run of `if`s costs linear space."""
    first = arms[0][1]
    kind = type(first)
    is_same = is_one_kind = True
    has_text = kind is Text
    for _, value in arms:
        if value is not first:
            is_same, is_one_kind, has_text = False, is_one_kind and type(value) is kind, has_text or type(value) is Text
    if is_same:
        return first
    if is_one_kind and (kind is Object or kind is List) and first.depth <= MAX_DEPTH:
        objects = [(mask, value) for mask, value in arms if isinstance(value, Object)]
        lists = [(mask, value) for mask, value in arms if isinstance(value, List)]
        return _merge_objects(question, objects, sources) if objects else _merge_lists(question, lists, sources)
    if has_text:
        texts = [parts_of(value) for _, value in arms]
        shared = next(
            (at for at, row in enumerate(zip(*texts, strict=False)) if len(set(row)) > 1), min(map(len, texts))
        )
        if shared:
            tails = [(mask, concat(parts[shared:])) for (mask, _), parts in zip(arms, texts, strict=True)]
            return concat([*texts[0][:shared], choice(question, tails, sources)])
    return choice(question, arms, sources)


def _merge_objects(question: Question, arms: list[tuple[int, Object]], sources: Sources) -> Value:
    names = dict.fromkeys(name for _, value in arms for name in value.fields)
    if len({value.span for _, value in arms}) > 1:  # keep each literal's own key positions
        return choice(question, arms, sources)
    if len(arms) * len(names) > 4000:
        return Unknown(sources | sources_of(value for _, value in arms), "object")
    fields = {
        name: merge(question, [(mask, v.fields.get(name, ABSENT)) for mask, v in arms], sources) for name in names
    }
    keys = {name: span for _, value in arms for name, span in value.keys.items()}
    return Object(fields, keys, next((value.rest for _, value in arms if value.rest), None), arms[0][1].span)


def _merge_lists(question: Question, arms: list[tuple[int, List]], sources: Sources) -> Value:
    length = len(arms[0][1].items)
    if all(value.filled is None and len(value.items) == length for _, value in arms):
        return List(merge(question, [(mask, v.items[at]) for mask, v in arms], sources) for at in range(length))
    samples = list(dict.fromkeys(item for _, value in arms for item in value.items))
    filled = [(mask, has_items(value)) for mask, value in arms]
    is_filled = choice(question, filled, sources)
    # As one question, so that two tests of the same list agree.
    merged = sampled(
        samples, condense(is_filled, {}) if type(is_filled) is Choice and is_filled.is_constant else is_filled
    )
    firsts = {known_text(v.items[0]) if v.items and (v.is_led or not v.filled) else None for _, v in arms}
    merged.is_led = len(firsts) == 1 and None not in firsts
    return merged


def sampled(items: Sequence[Value], filled: Value) -> List:
    """A list of unknown length. One unknown item stands for all that are too many to keep."""
    if len(items) > MAX_SAMPLES:
        items = [*items[: MAX_SAMPLES - 1], Unknown(sources_of(items[MAX_SAMPLES - 1 :]))]
    return List(items, filled)


def has_items(items: List) -> Value:
    return items.filled or (TRUE if items.items else FALSE)
