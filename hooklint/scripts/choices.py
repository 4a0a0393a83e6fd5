"""Reasoning about choices: which arms are still possible, what a test teaches, and how paths merge."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hooklint.scripts.values import (
    ABSENT,
    FALSE,
    NOTHING,
    TRUE,
    Choice,
    Const,
    Facts,
    List,
    Object,
    Question,
    Sources,
    Text,
    Unknown,
    Value,
    concat,
    parts_of,
    sources_of,
)

MAX_CHOICE_SIZE = 96
MAX_DEPTH = 40
MAX_SAMPLES = 32
Arms = Sequence[tuple[int, Value]]


def narrow(question: Question, mask: int, facts: Facts) -> Facts | None:
    """What is known once the answer is within `mask`; None if the facts rule that out."""
    mask &= facts.get(question, -1)
    if not mask:
        return None
    if question.implies is None:
        return {question: mask}
    paths = []
    while mask:
        bit = mask & -mask
        mask ^= bit
        if bit.bit_length() > len(question.implies):
            break
        implied = question.implies[bit.bit_length() - 1]
        for other, answers in implied.items():
            if not facts.get(other, -1) & answers:
                break
        else:
            paths.append({**implied, question: bit})
    return common(paths)


def common(alternatives: list[Facts]) -> Facts | None:
    """What holds whichever alternative does."""
    if len(alternatives) <= 1:
        return alternatives[0] if alternatives else None
    shared = alternatives[0]
    for facts in alternatives[1:]:
        shared = {question: mask | facts[question] for question, mask in shared.items() if question in facts}
    return shared


def learn(facts: Facts, learned: Facts) -> bool:
    """Adds to `facts`; False on a contradiction."""
    for question, mask in learned.items():
        facts[question] = mask = facts.get(question, -1) & mask
        if not mask:
            return False
    return True


def consequences(truth: Value, facts: Facts) -> tuple[Facts | None, Facts | None]:
    """What follows if a tree of constants is true, and if it is false; None for what cannot be."""
    if type(truth) is not Choice:
        if type(truth) is Const:
            return ({}, None) if truth.value else (None, {})
        return {}, {}
    sides: tuple[list[Facts], list[Facts]] = ([], [])
    for mask, arm in truth.arms:
        learned = narrow(truth.question, mask, facts)
        if learned is not None:
            for side, inner in zip(sides, consequences(arm, facts), strict=True):
                if inner is not None and learn(both := dict(learned), inner):
                    side.append(both)
    return common(sides[0]), common(sides[1])


def possible(choice: Choice, facts: Facts) -> list[tuple[int, Value]]:
    return [arm for arm in choice.arms if narrow(choice.question, arm[0], facts) is not None]


def settle(value: Value, facts: Facts) -> Value:
    """The value, without the outer choices that the facts have decided."""
    while type(value) is Choice:
        arms = possible(value, facts)
        if len(arms) != 1:
            break
        value = arms[0][1]
    return value


def leaves(value: Value, facts: Facts) -> list[Value]:
    if type(value) is not Choice:
        return [value]
    return [leaf for _, arm in possible(value, facts) for leaf in leaves(arm, facts)]


def spread(value: Value, change: Callable[[Value], Value], facts: Facts) -> Value:
    """Applies `change`, which must not branch, to every possible arm."""
    if type(value) is not Choice:
        return change(value)
    arms = [(mask, spread(arm, change, facts)) for mask, arm in possible(value, facts)]
    return choice(value.question, arms, value.sources if len(arms) > 1 else NOTHING) if arms else ABSENT


def yes_or_no(question: Question, mask: int, sources: Sources) -> Value:
    return Choice(question, ((mask, TRUE), (~mask, FALSE)), sources)


def one_of(values: Sequence[Value]) -> Value:
    """Any of the values, such as the item of a loop."""
    if len(values) == 1:
        return values[0]
    question = Question([{}] * len(values))
    return choice(question, [(1 << index, value) for index, value in enumerate(values)], NOTHING)


def choice(question: Question, arms: Arms, sources: Sources) -> Value:
    grouped: dict[object, tuple[int, Value]] = {}
    for mask, value in arms:
        key: object = value
        if type(value) is Const:  # where a word or a number was written matters for findings
            plain = not value.value or value.value is True
            key = (type(value.value), value.value, None if plain else value.span)
        earlier = grouped.get(key)
        grouped[key] = (mask | earlier[0], earlier[1]) if earlier else (mask, value)
    if len(grouped) == 1:
        return arms[0][1]
    made = Choice(question, tuple(grouped.values()), sources)
    return made if made.size <= MAX_CHOICE_SIZE and made.depth <= MAX_DEPTH else Unknown(made.sources)


def merge(question: Question, arms: Arms, sources: Sources) -> Value:
    """Like `choice`, but pushed inside objects, lists and text, so that a run of `if`s costs linear space."""
    first = arms[0][1]
    kind = type(first)
    if all(value is first for _, value in arms):
        return first
    if first.depth <= MAX_DEPTH and kind in (Object, List) and all(type(value) is kind for _, value in arms):
        objects = [(mask, value) for mask, value in arms if isinstance(value, Object)]
        lists = [(mask, value) for mask, value in arms if isinstance(value, List)]
        return _merge_objects(question, objects, sources) if objects else _merge_lists(question, lists, sources)
    if any(type(value) is Text for _, value in arms):
        texts = [parts_of(value) for _, value in arms]
        shared = next((at for at, row in enumerate(zip(*texts, strict=False)) if len(set(row)) > 1), min(map(len, texts)))
        if shared:
            tails = [(mask, concat(parts[shared:])) for (mask, _), parts in zip(arms, texts, strict=True)]
            return concat([*texts[0][:shared], choice(question, tails, sources)])
    return choice(question, arms, sources)


def _merge_objects(question: Question, arms: list[tuple[int, Object]], sources: Sources) -> Value:
    names = dict.fromkeys(name for _, value in arms for name in value.fields)
    if len(arms) * len(names) > 4000:
        return Unknown(sources | sources_of(value for _, value in arms), "object")
    if len({value.span for _, value in arms}) > 1:  # keep each literal's own key positions
        return choice(question, arms, sources)
    fields = {name: merge(question, [(mask, v.fields.get(name, ABSENT)) for mask, v in arms], sources) for name in names}
    keys = {name: span for _, value in arms for name, span in value.keys.items()}
    return Object(fields, keys, next((value.rest for _, value in arms if value.rest), None), arms[0][1].span)


def _merge_lists(question: Question, arms: list[tuple[int, List]], sources: Sources) -> Value:
    length = len(arms[0][1].items)
    if all(value.filled is None and len(value.items) == length for _, value in arms):
        return List(merge(question, [(mask, v.items[at]) for mask, v in arms], sources) for at in range(length))
    samples = list(dict.fromkeys(item for _, value in arms for item in value.items))
    if len(samples) > MAX_SAMPLES:
        samples[MAX_SAMPLES:] = [Unknown(sources_of(samples[MAX_SAMPLES:]))]
    filled = [(mask, value.filled or (TRUE if value.items else FALSE)) for mask, value in arms]
    return List(samples, choice(question, filled, sources))
