"""Unfolds the final state into outcomes: enough whole runs that each write and each status is in one.

That is not every combination, so the number of outcomes grows with the script's length and not with its paths. Only
the analysis of one known run, where few tests are open, unfolds them all.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import Any

from hooklint.core.errors import MAX_STEPS
from hooklint.project.hook import Hook
from hooklint.scripts.client.output import Outputs
from hooklint.scripts.client.verdict import Verdict
from hooklint.scripts.domain.choices import narrow
from hooklint.scripts.domain.effects import Ending, Entry, Fork, Write
from hooklint.scripts.domain.state import State
from hooklint.scripts.domain.values import (
    Cause,
    Choice,
    Const,
    Facts,
    Json,
    Object,
    Question,
    Text,
    Unknown,
    Value,
    concat,
    has_words,
    wording,
)
from hooklint.scripts.interpreter.remembered import Remembered

_CAREFUL_PICKS = 20_000  # after these, an outcome takes as many new arms as it can


class Outcome:
    """Under these facts: this stdout, this stderr, this status."""

    __slots__ = (
        "hook",
        "facts",
        "status_value",
        "status",
        "entries",
        "endings",
        "exits",
        "writes",
        "is_impossible",
        "is_unusual",
        "stdout",
        "stderr",
        "verdict",
    )

    def __init__(
        self, hook: Hook, facts: Facts, status: Value, entries: list[Write | Ending], read: Outputs, is_impossible: bool
    ) -> None:
        self.hook = hook
        self.facts = facts
        self.status_value = status
        self.status: int | None = (
            status.value % 256 if type(status) is Const and isinstance(status.value, int) else None
        )
        self.entries = entries
        self.endings: list[Ending] = []
        self.exits: list[Ending] = []  # of scripts that have failed, innermost first
        self.writes: list[Write] = []
        streams: dict[str, list[Write]] = {"stdout": [], "stderr": []}
        for entry in entries:
            if isinstance(entry, Write):
                self.writes.append(entry)
                streams[entry.channel].append(entry)
            else:
                (self.exits if entry.how == "ended" else self.endings).append(entry)
        self.is_impossible = is_impossible  # it is kept, since no other outcome may have its writes
        self.is_unusual = self.is_impossible or _is_unusual(facts)
        self.stdout, self.stderr = read[tuple(streams["stdout"])], read[tuple(streams["stderr"])]
        # As if the client waited for the hook; `async-cannot-block` deals with the difference.
        self.verdict = Verdict(hook, self.status, self.stdout, self.stderr, as_if_waited=True)

    @property
    def is_guess(self) -> bool:
        """Whether it cannot happen, or needs an argument that the command may not give."""
        guesses = (mask for question, mask in self.facts.items() if question.is_guess)
        return self.is_impossible or any(not mask & Question.FALSY for mask in guesses)

    @property
    def objects_on_stderr(self) -> bool:
        """Exit 2 with a reason works whatever is on stdout."""
        return self.status == 2 and self.hook.event.exit2 != "ignored" and bool(self.stderr.texts)

    @property
    def ending(self) -> Ending | None:
        """The place where the final status was first given."""
        return next((ending for ending in self.endings if _is_same_status(ending.status, self.status_value)), None)

    @property
    def has_failure(self) -> bool:
        """Whether some part of the hook gave a failing status, even if that is not the last word."""
        return any(
            getattr(each.status, "value", False) or getattr(each.status, "truthy", False) for each in self.endings
        )

    def said(self, cause: Cause) -> list[Write]:
        """The literal messages that belong to the decision last taken at `cause`, not earlier progress lines."""
        tested = list(islice((each for each in cause.chain() if each.tested), 2))
        written = [write for write in self.writes if has_words(wording(write.value))]
        for decision in tested:
            if under := [write for write in written if any(each is decision for each in write.cause.chain())]:
                return under
        return [] if tested else written


def _is_same_status(one: Value, other: Value) -> bool:
    """A merge keeps one of the constants that the same `exit` has given on several paths."""
    if type(one) is Const and type(other) is Const and one.span:
        return (one.span, one.value) == (other.span, other.value)
    return one is other


def _needs_unusual(question: Question, mask: int) -> bool:
    return question.unusual and not mask & Question.FALSY


def _is_unusual(facts: Facts) -> bool:
    return any(map(_needs_unusual, facts, facts.values()))


def _arms_within(holder: Choice | Fork, allowed: int) -> Sequence[tuple[int, Any]]:
    """The arms of a merge are numbered like its paths, so the one that is allowed needs no search."""
    arms: Sequence[tuple[int, Any]] = holder.arms
    one = arms[allowed.bit_length() - 1 : allowed.bit_length()]
    return one if one and one[0][0] == allowed else arms


class _Impossible(Exception):
    pass


class _Unfolder:
    def __init__(self, facts: Facts, is_exhaustive: bool) -> None:
        self.is_exhaustive = is_exhaustive
        # Each waiting arm: its key, how much of which earlier outcome's trail leads to it, and what it adds.
        self.pending: deque[tuple[Any, list[Facts], int, Facts]] = deque([(None, [facts], 1, {})])
        self.taken: set[Any] = set()
        self.queued: set[Any] = set()
        self.trail: list[Facts] = []
        self.facts: Facts = {}
        self.context: Any = None
        self.weights: dict[int, int] = {}
        self.picks = 0
        self.through: list[Cause] = []
        self.remembered = Remembered()
        self.remembered.meet(facts)

    def start_next(self) -> bool:
        """Sets out towards an arm that no outcome has taken yet, if there is one."""
        while self.pending:
            key, trail, length, learned = self.pending.popleft()
            if key not in self.taken:
                self.taken.add(key)
                self.trail, self.facts, self.context = trail[:length], {}, None
                for step in self.trail:
                    self.facts |= step
                self.follow(learned)
                return True
        return False

    def follow(self, learned: Facts) -> None:
        """The trail gets the facts as they then stand, so that it can be replayed without reasoning."""
        facts = self.facts
        for question in learned:
            facts[question] = learned[question] = learned[question] & facts.get(question, -1)
        self.trail.append(learned)
        self.remembered.meet(learned)

    def pick(self, holder: Choice | Fork, explore: bool, is_detail: bool = False) -> Any:
        """One possible arm, for a detail the first. With `explore`, the others wait for an outcome of their own."""
        self.picks += 1
        options, facts, question = [], self.facts, holder.question
        allowed = facts.get(question, -1)
        context = self.picks if self.is_exhaustive else self.context
        for mask, arm in _arms_within(holder, allowed):
            if mask & allowed and (learned := narrow(question, mask, facts)) is not None:
                options.append(((holder, mask, context), learned, arm))
        if not options:
            raise _Impossible
        if len(options) > 1:
            options.sort(key=(lambda option: _is_unusual(option[1])) if is_detail else self.rank)
            if self.picks <= _CAREFUL_PICKS:
                options = self.agreeing(options, explore) or options
            if explore:
                self.queue(options)
        key, learned, arm = options[0]
        self.taken.add(key)
        self.follow(learned)
        return arm

    def agreeing(self, options: list[tuple[Any, Facts, Any]], explore: bool) -> list[tuple[Any, Facts, Any]]:
        """The first that the remembered tests allow, and those after it that are still to be queued."""
        kept: list[tuple[Any, Facts, Any]] = []
        for option in options:
            is_of_use = not kept or (explore and option[0] not in self.queued)
            if is_of_use and not self.remembered.rule_out(option[1], self.facts):
                kept.append(option)
        return kept

    def queue(self, options: list[tuple[Any, Facts, Any]]) -> None:
        for key, learned, _ in options[1:]:
            if key not in self.queued:
                self.queued.add(key)
                self.pending.append((key, self.trail, len(self.trail), learned))

    def rank(self, option: tuple[Any, Facts, Any]) -> tuple[bool, int, int]:
        key, learned, arm = option
        if self.picks > _CAREFUL_PICKS:
            return _is_unusual(learned), key in self.taken, -self.weight(arm)
        return _is_unusual(learned), -self.weight(arm), key in self.taken

    def weight(self, arm: Any) -> int:
        """Arms that print are preferred, so that two writes which can meet do so in some outcome."""
        if not isinstance(arm, list):
            return int(type(arm) is not Const or bool(arm.value))
        if not arm:
            return 0
        if id(arm) not in self.weights:
            self.weights[id(arm)] = sum(
                max(self.weight(inner) for _, inner in entry.arms)
                if type(entry) is Fork
                else getattr(entry, "channel", "") == "stdout"
                for entry in arm
            )
        return self.weights[id(arm)]

    def value(self, value: Value, explore: bool, depth: int = 0) -> Value:
        """The value on this run. The causes of its choices are added to `through`, but not those of its wording."""
        while type(value) is Choice:
            whole, value = value, self.pick(value, explore, is_detail=bool(depth) and not explore)
            self.through.append(self.cause_of(whole))
        if type(value) is Text and value.known is None:
            known = len(self.through)
            parts = [self.value(part, explore and (self.is_exhaustive or not depth), depth) for part in value.parts]
            del self.through[known if depth else len(self.through) :]
            return concat(parts)
        if type(value) is Json:
            return Json(self.value(value.value, explore, depth + 1), value.span, value.is_json)
        if type(value) is Object and depth < 5:
            fields = {name: self.value(field, explore and depth < 4, depth + 1) for name, field in value.fields.items()}
            return Object(fields, value.keys, value.rest, value.span)
        return value

    def cause_of(self, picked: Choice) -> Cause:
        question, mask = picked.question, self.facts[picked.question]
        if question.causes:
            return question.causes[mask.bit_length() - 1]
        return Cause(None, 0, self.trail[-1], picked.sources, True)

    def status(self, value: Value) -> Value:
        if isinstance(value, Unknown) and value.question:
            mask = self.facts.get(value.question, -1)
            known = {Question.FALSY: 0} | {bit: option for option, bit in value.question.options.items()}
            return Const(known[mask], None, value.sources) if mask in known else value
        return value

    def entries(self, log: Sequence[Entry], into: list[Any]) -> list[Any]:
        for entry in log:
            if type(entry) is Fork:
                self.entries(self.pick(entry, explore=True), into)
            elif type(entry) is Write:
                self.through = []
                is_settled = not entry.value.depth
                value = entry.value if is_settled else self.value(entry.value, entry.channel == "stdout")
                into.append(entry.saying(value, self.through))
            elif type(entry) is Ending:
                self.through = []
                status = self.value(entry.status, True)
                into.append(Ending(entry.how, status, entry.span, entry.cause, entry.depth, self.through))
        return into


def unfold(hook: Hook, state: State, status: Value, is_exhaustive: bool, most: int) -> tuple[list[Outcome], bool]:
    """The outcomes, and whether those are all. `most` bounds the tries of an exhaustive unfolding."""
    unfolder, log, read = _Unfolder(dict(state.facts), is_exhaustive), state.entries(), Outputs()
    outcomes: list[Outcome] = []
    tries = 0
    while unfolder.start_next():
        tries += 1
        if unfolder.picks > MAX_STEPS or (is_exhaustive and tries > most):
            return outcomes, False
        try:
            unfolder.through = []
            final = unfolder.value(status, explore=True)
            unfolder.context = getattr(final, "value", None), _is_unusual(unfolder.facts)
            entries = unfolder.entries(log, [])
        except _Impossible:
            continue
        unfolder.through = []
        is_impossible = unfolder.remembered.contradict(unfolder.facts, unfolder.facts)
        outcomes.append(Outcome(hook, unfolder.facts, unfolder.status(final), entries, read, is_impossible))
    return outcomes, True
