"""What is known at one point of a run, and how two such points become one again."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal, NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.choices import common, learn, merge
from hooklint.scripts.values import NOTHING, ZERO, Cell, Choice, Facts, Object, Question, Sources, Value

_REMEMBERED_TESTS = 16


class Cause(NamedTuple):
    """A test that the path has passed through, and the ones before it. A merge is not a `tested` cause."""

    earlier: Cause | None
    depth: int
    learned: Facts
    sources: Sources
    tested: bool

    def chain(self) -> list[Cause]:
        causes: list[Cause] = []
        cause: Cause | None = self
        while cause:
            causes.append(cause)
            cause = cause.earlier
        return causes


class Write(NamedTuple):
    channel: Literal["stdout", "stderr"]
    value: Value
    span: Span
    cause: Cause


class Ending(NamedTuple):
    """A process ends, or `dropped` a status that its main function returned. `last` is the end of its text."""

    how: Literal["exit", "errexit", "throw", "dropped", "last"]
    status: Value
    span: Span
    cause: Cause


class Fork(NamedTuple):
    """A part of the log that depends on the path taken."""

    question: Question
    arms: list[tuple[int, list[Entry]]]


Entry = Write | Ending | Fork
Chain = tuple[Any, Any, int]  # (earlier chain, item, length): cheap to share between states
_START: Chain = (None, None, 0)


class Mark(NamedTuple):
    journal: Chain
    log: Chain
    cause: Cause


class State:
    __slots__ = ("store", "facts", "journal", "log", "cause", "alive", "pinned")

    def __init__(self, alive: bool = True) -> None:
        self.store: dict[Cell, Value] = {}
        self.facts: Facts = {}
        self.journal = _START  # the cells written, so that a merge looks only at those
        self.log = _START
        self.cause = Cause(None, 0, {}, NOTHING, False)
        self.alive = alive
        self.pinned: tuple[Question, ...] = ()  # questions whose answers are never forgotten

    def fork(self) -> State:
        other = State.__new__(State)
        other.store, other.facts, other.alive = self.store.copy(), self.facts.copy(), self.alive
        other.journal, other.log, other.cause, other.pinned = self.journal, self.log, self.cause, self.pinned
        return other

    def mark(self) -> Mark:
        return Mark(self.journal, self.log, self.cause)

    def get(self, cell: Cell) -> Value:
        return self.store.get(cell, cell.initial)

    def set(self, cell: Cell, value: Value) -> None:
        if self.store.get(cell, cell.initial) is not value:
            self.store[cell] = value
            self.journal = (self.journal, cell, self.journal[2] + 1)

    def record(self, entry: Entry) -> None:
        self.log = (self.log, entry, self.log[2] + 1)

    def assume(self, learned: Facts, sources: Sources, tested: bool = True) -> State:
        self.alive &= learn(self.facts, learned)
        self.cause = Cause(self.cause, self.cause.depth + 1, learned, sources, tested)
        return self

    def entries(self, since: Chain = _START) -> list[Any]:
        return _items(self.log, since)[::-1]


def _items(chain: Chain, since: Chain) -> list[Any]:
    items = []
    while chain[2] > since[2]:
        items.append(chain[1])
        chain = chain[0]
    return items


def join(
    mark: Mark, ends: list[tuple[State, Value]], keep_cause: bool, alternatives: list[Sources]
) -> tuple[State, Value]:
    """Merges states that were one at `mark`. `keep_cause` says that other paths have left in the meantime.

    The sources of values that meet in one variable are added to `alternatives`.
    """
    states = [state for state, _ in ends]
    paths = [_learned_since(mark, state) for state in states]
    implies = [learned for learned, _ in paths]
    sources = NOTHING.union(*(causes for _, causes in paths))
    question = Question(implies)
    bits = [1 << index for index in range(len(states))]

    def merged_value(arms: list[tuple[int, Value]]) -> Value:
        origins = {
            value.sources for _, value in arms if value.sources and type(value) is not Object and not _is_status(value)
        }
        if len(origins) > 1:
            alternatives.append(NOTHING.union(*origins))
        return merge(question, arms, sources)

    value = merged_value([(bit, end[1]) for bit, end in zip(bits, ends, strict=True)])
    cells = changed_cells(states, mark)
    changes = [(cell, [(bit, each.get(cell)) for bit, each in zip(bits, states, strict=True)]) for cell in cells]
    logs = [(bit, each.entries(mark.log)) for bit, each in zip(bits, states, strict=True)]
    shared = common(implies) or {}

    merged = states[0]
    for asked in {*merged.pinned, *(asked for cause in _causes_since(mark, merged) for asked in cause.learned)}:
        masks = [each.facts.get(asked, -1) for each in states]
        merged.facts[asked] = _union(masks)
        if merged.facts[asked] == -1:
            del merged.facts[asked]
    merged.journal, merged.log, merged.cause = mark
    for cell, arms in changes:
        merged.store[cell] = merged_value(arms)
        merged.journal = (merged.journal, cell, merged.journal[2] + 1)
    if any(entries for _, entries in logs):
        merged.record(Fork(question, logs))
    shared = {asked: mask for asked, mask in shared.items() if asked in merged.facts and asked not in merged.pinned}
    if shared or keep_cause:
        merged.assume(shared, sources if keep_cause else NOTHING, tested=False)
    return merged, value


def _is_status(value: Value) -> bool:
    return type(value) is Choice and any(arm is ZERO for _, arm in value.arms)


def _causes_since(mark: Mark, state: State) -> Iterator[Cause]:
    cause: Cause | None = state.cause
    while cause and cause.depth > mark.cause.depth:
        yield cause
        cause = cause.earlier


def _learned_since(mark: Mark, state: State) -> tuple[Facts, Sources]:
    """Only the latest tests are remembered, so that many exits in a row cost linear time."""
    learned: Facts = {}
    sources = NOTHING
    for cause in islice(_causes_since(mark, state), _REMEMBERED_TESTS):
        learned |= cause.learned
        sources |= cause.sources
    facts = state.facts
    pinned = {question: facts[question] for question in state.pinned if question in facts}
    return {question: facts[question] for question in learned if question in facts} | pinned, sources


def changed_cells(states: list[State], mark: Mark) -> set[Cell]:
    cells: set[Cell] = set()
    seen: set[int] = set()
    for state in states:
        chain = state.journal
        while chain[2] > mark.journal[2] and id(chain) not in seen:
            seen.add(id(chain))
            cells.add(chain[1])
            chain = chain[0]
    return cells


def _union(masks: list[int]) -> int:
    total = 0
    for mask in masks:
        total |= mask
    return total
