"""Looking at values in the light of the current state. Nothing here forks it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import partial

from hooklint.scripts.client.host import Host
from hooklint.scripts.domain.choices import choice, condense, consequences, leaves, settle, spread, yes_or_no
from hooklint.scripts.domain.origins import NOTHING, Origin, Tag
from hooklint.scripts.domain.state import State
from hooklint.scripts.domain.values import (
    FALSE,
    MATCHED,
    TRUE,
    Cell,
    Choice,
    Const,
    Json,
    Question,
    Text,
    Unknown,
    Value,
    serials,
    sources_of,
)


class Watch:
    """Records what a stretch of code takes from the cells that were there before it."""

    __slots__ = ("start", "before", "read", "grown", "outer")

    def __init__(self, state: State, outer: Watch | None) -> None:
        self.start = next(serials)
        self.before = state.store.copy()
        self.read: dict[Cell, Value] = {}
        self.grown: dict[Cell, Value] = {}  # only added to, without a look at what was there
        self.outer = outer

    def is_older(self, cell: Cell) -> bool:
        return cell.serial < self.start

    def at_start(self, cell: Cell) -> Value:
        return self.before.get(cell, cell.initial)

    def see(self, cell: Cell, value: Value, into: dict[Cell, Value]) -> None:
        """A merged value may still be the old one on some path."""
        if cell.serial < self.start and cell not in into:
            old = self.at_start(cell)
            if value is old or value.depth:
                into[cell] = old


class Reasoner:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.trace = host.trace
        self.state = State()
        self.state.facts.update(host.facts)
        self.state.pinned = {**host.facts, MATCHED: -1}
        self.watch: Watch | None = None
        self.steps = 0

    def truth_of(self, content: Value) -> Value:
        """Of a list, an object or another value whose truth depends on the language."""
        raise NotImplementedError

    # Cells

    def get(self, cell: Cell) -> Value:
        value = self.state.store.get(cell, cell.initial)
        if self.watch:
            self.watch.see(cell, value, self.watch.read)
        return value

    def set(self, cell: Cell, value: Value) -> None:
        self.state.set(cell, value)

    def grow(self, cell: Cell, change: Callable[[Value], Value]) -> None:
        """Adds to a list or a text. In a loop that needs no further round, as a read and a write would."""
        value = self.state.get(cell)
        if self.watch:
            self.watch.see(cell, value, self.watch.grown)
        self.state.set(cell, change(value))

    def watching(self, action: Callable[[], object]) -> Watch:
        self.watch = watch = Watch(self.state, self.watch)
        action()
        self.watch = outer = watch.outer
        if outer:
            for cells, into in ((watch.read, outer.read), (watch.grown, outer.grown)):
                for cell, value in cells.items():
                    outer.see(cell, value, into)
        return watch

    # Values

    def look(self, value: Value) -> Value:
        """The present content of a mutable object, without the choices that the facts have decided."""
        if type(value) is Choice:
            value = settle(value, self.state.facts)
        if type(value) is Cell:
            return self.look(self.get(value))
        return value

    def map(self, value: Value, change: Callable[[Value], Value]) -> Value:
        """Applies `change`, which must not branch or throw, to the content of each possible arm."""
        if type(value) is Cell:
            value = self.get(value)
        if type(value) is not Choice:
            return change(value)
        self.steps += value.size // 4
        return spread(value, partial(self.map, change=change) if value.has_cells else change, self.state.facts)

    def leaves(self, value: Value) -> list[Value]:
        return leaves(value, self.state.facts) if type(value) is Choice else [value]

    def derive(self, *values: Value, kind: str | None = None, tags: Iterable[Origin] = ()) -> Unknown:
        """Some value computed from these. A text, a number or a truth value holds no code."""
        sources = sources_of(map(self._content, values))
        if kind in ("string", "number", "boolean") and Tag.CODE in sources:
            sources -= {Tag.CODE}
        return Unknown(sources.union(tags) if tags else sources, kind)

    def _content(self, value: Value) -> Value:
        value = self.look(value)
        return self.map(value, lambda each: each) if type(value) is Choice and value.has_cells else value

    def truth(self, value: Value) -> Value:
        """The value as a tree of choices between true and false."""
        if type(value) is Const or (type(value) is Choice and value.is_constant):
            return value
        truth = self.map(value, self._truth)
        return condense(truth, self.state.facts) if truth.size > 2 else truth

    def _truth(self, value: Value) -> Value:
        if type(value) is Const:
            return TRUE if value.value else FALSE
        if isinstance(value, Unknown):
            if value.truthy:
                return TRUE
            judges = type(value) is Unknown and Tag.EVENT_DATA in value.sources
            value.ask().judges |= judges
            return yes_or_no(value.ask(), ~Question.FALSY, value.sources | {Tag.JUDGED} if judges else value.sources)
        if type(value) is Text:
            if value.truth is None:
                self._find_truth(value)
            return self.truth(value.truth or FALSE)
        return TRUE if type(value) is Json else self.truth_of(value)

    def _find_truth(self, text: Text) -> None:
        """It is kept with the text, so it must not rest on this path's facts."""
        facts, self.state.facts = self.state.facts, {}
        text.truth = self.any_of(text.parts)
        self.state.facts = facts

    def any_of(self, tests: Iterable[Value]) -> Value:
        result: Value = FALSE
        for test in tests:
            result = self.truth(test) if result is FALSE else self.choose(result, TRUE, self.truth(test))
            if result is TRUE:
                break
        return result

    def choose(self, test: Value, yes: Value, no: Value) -> Value:
        """A conditional expression whose sides are already computed."""
        truth = self.truth(test)
        if type(truth) is Const:
            return yes if truth.value else no

        def side(answer: Value) -> Value:
            if type(answer) is Const:
                return yes if answer.value else no
            return Unknown(answer.sources | yes.sources | no.sources)

        if type(truth) is Choice and truth.depth == 1 and truth.question not in self.state.facts:  # the usual test
            return choice(truth.question, [(mask, side(arm)) for mask, arm in truth.arms], truth.sources)
        return self.map(truth, side)

    def presume(self, key: Hashable, likely: Value, otherwise: Value) -> Value:
        """A value that is the same on every run, and that we lost. No rule rests on its not being the likely one."""
        is_other = self.host.question(key, unusual=True)
        is_other.is_guess = True
        return self.choose(yes_or_no(is_other, Question.OTHER, NOTHING), otherwise, likely)

    def decided(self, test: Value) -> bool | None:
        """The answer to a test, if the facts leave only one."""
        if_true, if_false = consequences(self.truth(test), self.state.facts)
        return None if if_true is not None and if_false is not None else if_true is not None
