"""What is known at one point of a run, and how two such points become one again."""

from __future__ import annotations

from functools import reduce
from typing import Any

from hooklint.core.record import record
from hooklint.scripts.domain.choices import in_both, learn, merge
from hooklint.scripts.domain.effects import Entry, Fork, Write
from hooklint.scripts.domain.origins import NOTHING, Sources
from hooklint.scripts.domain.values import NO_CAUSE, UNUSUAL, ZERO, Cause, Cell, Choice, Facts, Object, Question, Value

_REMEMBERED_TESTS = 16
_MAX_PINNED = 32  # every merge looks at each of them


Chain = tuple[Any, Any, int]  # (earlier chain, item, length): cheap to share between states
_START: Chain = (None, None, 0)


@record
class Mark:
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
        self.cause = NO_CAUSE
        self.alive = alive
        self.pinned: Facts = {}  # questions whose answers are never forgotten, with those at the start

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

    def take(self, cell: Cell) -> Value:
        """The last read of a cell, which no merge then needs to look at."""
        return self.store.pop(cell, cell.initial)

    def record(self, entry: Entry) -> None:
        self.log = (self.log, entry, self.log[2] + 1)

    def assume(self, learned: Facts, sources: Sources, tested: bool = True) -> State:
        self.alive &= learn(self.facts, learned)
        for question in learned if len(self.pinned) < _MAX_PINNED else ():
            if question.prints:  # to forget that a reply was not printed would put it beside a later one
                self.pinned = {**self.pinned, question: -1}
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


def join_states(
    mark: Mark, ends: list[tuple[State, Value]], keep_cause: bool, alternatives: list[Sources]
) -> tuple[State, Value]:
    """Merges states that were one at `mark`. `keep_cause` says that other paths have left in the meantime.

    The sources of values that meet in one variable are added to `alternatives`.
    """
    implies: list[Facts] = []
    states: list[State] = []
    results: list[tuple[int, Value]] = []
    sources, has_log = NOTHING, False
    for state, value in ends:
        learned, causes = _learned_since(mark, state)
        results.append((1 << len(states), value))
        states.append(state)
        implies.append(learned)
        if causes is not sources and not causes <= sources:
            sources = sources | causes if sources else causes
        has_log = has_log or state.log is not mark.log
    question, merged = Question(implies), states[0]
    question.causes = [state.cause for state in states]
    value = _merged(question, results, sources, alternatives)
    journal = mark.journal
    for cell in changed_cells(states, mark):
        arms, bit, is_kept = [], 1, False
        for state in states:
            is_kept = is_kept or cell in state.store
            arms.append((bit, state.store.get(cell, cell.initial)))
            bit += bit
        if is_kept:
            merged.store[cell] = _merged(question, arms, sources, alternatives)
            journal = (journal, cell, journal[2] + 1)
    logs = [(1 << index, state.entries(mark.log)) for index, state in enumerate(states)] if has_log else None
    _widen_facts(mark, states)
    merged.journal, merged.log, merged.cause = journal, mark.log, mark.cause
    if logs:
        question.prints = any(_prints(entry) for _, log in logs for entry in log)
        merged.record(Fork(question, logs))
    shared = {}
    for asked, mask in reduce(in_both, implies).items():
        if asked in merged.facts and asked not in merged.pinned:
            shared[asked] = mask
    if shared or keep_cause:
        merged.assume(shared, sources if keep_cause else NOTHING, tested=False)
    return merged, value


def _prints(entry: Entry) -> bool:
    return entry.question.prints if type(entry) is Fork else type(entry) is Write and entry.channel == "stdout"


def _merged(question: Question, arms: list[tuple[int, Value]], sources: Sources, alternatives: list[Sources]) -> Value:
    origins: list[Sources] = []
    for _, value in arms:
        own = value.sources
        if own and type(value) is not Object and own not in origins and not _is_status(value):
            origins.append(own)
    if len(origins) > 1:
        alternatives.append(NOTHING.union(*origins))
    return merge(question, arms, sources)


def _widen_facts(mark: Mark, states: list[State]) -> None:
    """Leaves the first state with only the facts that hold in all."""
    first = states[0]
    questions: set[Question] = set()
    cause = first.cause
    while cause.depth > mark.cause.depth and cause.earlier:
        questions.update(cause.learned)
        cause = cause.earlier
    for question, at_start in first.pinned.items():
        if first.facts.get(question, at_start) != at_start:
            questions.add(question)
    for question in questions:
        mask = 0
        for state in states:
            mask |= state.facts.get(question, -1)
        if mask == -1:
            first.facts.pop(question, None)
        else:
            first.facts[question] = mask


def _is_status(value: Value) -> bool:
    for _, arm in value.arms if type(value) is Choice else ():  # noqa: SIM110 (a generator is twice as slow here)
        if arm is ZERO:
            return True
    return False


def _learned_since(mark: Mark, state: State) -> tuple[Facts, Sources]:
    """Only the latest tests are remembered, so that many exits in a row cost linear time."""
    learned: Facts = {}
    sources, facts, cause = NOTHING, state.facts, state.cause
    oldest = cause.depth - _REMEMBERED_TESTS
    while cause.depth > mark.cause.depth and cause.depth > oldest and cause.earlier:
        for question in cause.learned:
            if question in facts:
                learned[question] = facts[question]
        if cause.sources and cause.sources is not sources:
            sources = sources | cause.sources if sources else cause.sources
        cause = cause.earlier
    if cause.depth > mark.cause.depth and UNUSUAL in facts:  # an early test may be all that makes the path unusual
        learned[UNUSUAL] = facts[UNUSUAL]
    for question, at_start in state.pinned.items():
        if facts.get(question, at_start) != at_start:
            learned[question] = facts[question]
    return learned, sources


def changed_cells(states: list[State], mark: Mark) -> set[Cell]:
    cells: set[Cell] = set()
    seen: set[int] = set()  # many states share most of their journals
    start, is_many = mark.journal[2], len(states) > 2
    for state in states:
        chain = state.journal
        while chain[2] > start:
            if is_many:
                if id(chain) in seen:
                    break
                seen.add(id(chain))
            cells.add(chain[1])
            chain = chain[0]
    return cells
