"""The abstract machine: one current state that forks at an undecided test and merges again after it.

A path that returns, throws or exits leaves the current state dead, and waits in `pending` for the code that collects
it. docs/architecture.md follows one script through.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, Protocol, TypeVar

from hooklint.core.errors import MAX_STEPS, LimitError
from hooklint.core.record import record
from hooklint.core.source import Source, Span
from hooklint.scripts.client.host import Host
from hooklint.scripts.domain.choices import consequences, narrow, settle
from hooklint.scripts.domain.edits import Edits
from hooklint.scripts.domain.effects import Effect, Ending, How
from hooklint.scripts.domain.origins import NOTHING, Sources, Tag
from hooklint.scripts.domain.process import Arguments, Invocation, LanguageName, Process, SharedCell, Stream, Word
from hooklint.scripts.domain.scopes import Scope
from hooklint.scripts.domain.state import Mark, State, changed_cells, join_states
from hooklint.scripts.domain.trace import Gap
from hooklint.scripts.domain.values import ABSENT, EMPTY, Cell, Choice, Const, Facts, List, Question, Unknown, Value
from hooklint.scripts.interpreter.history import History
from hooklint.scripts.interpreter.reasoning import Reasoner
from hooklint.scripts.interpreter.remembered import recall
from hooklint.scripts.ir import Exit, Function, Node

Thunk = Callable[[], Value]
End = tuple[State, Value]
_Evaluator = TypeVar("_Evaluator", bound=Callable[..., Value])
_EVALUATORS: dict[type[Node], Callable[[Machine, Any], Value]] = {}


def evaluates(kind: type[Node]) -> Callable[[_Evaluator], _Evaluator]:
    def register(function: _Evaluator) -> _Evaluator:
        _EVALUATORS[kind] = function
        return function

    return register


@record
class Program:
    body: Node
    notes: Sequence[Effect] = ()  # what the parser saw


class Language(Protocol):
    """All that differs between languages. A `content` is never a choice or a cell."""

    name: LanguageName
    nothing: Const  # what a function gives that returns no value
    syntax_error_status: int
    edits: Edits

    def parse(self, source: Source) -> Program:
        """Raises ParseError."""

    def main(self, m: Machine, program: Program, source: Source) -> Value:
        """Runs a whole process. Every path has to leave by `exit`."""

    def truth(self, m: Machine, content: Value) -> Value: ...

    def text(self, m: Machine, content: Value, span: Span) -> Value:
        """What is not text yet, as the language prints it."""

    def elements(self, m: Machine, content: Value) -> List:
        """What a loop gets from something that is not a list."""

    def lookup(self, m: Machine, name: str, span: Span) -> Value:
        """A name that no scope has."""

    def assign(self, m: Machine, name: str, value: Value, declare: bool) -> None: ...

    def member(self, m: Machine, holder: Value, content: Value, key: Value, span: Span) -> Value:
        """It must not branch or throw: a read that can do so is an operation of the language's own."""

    def set_member(self, m: Machine, holder: Value, key: Value, value: Value, span: Span) -> None: ...

    def call(self, m: Machine, callee: Value, arguments: Arguments) -> Value: ...

    def call_method(self, m: Machine, receiver: Value, name: str, arguments: Arguments) -> Value: ...

    def catches(self, m: Machine, kinds: Value | None, error: Value) -> bool | None:
        """Whether a handler takes an exception; None if it may."""


Tool = Callable[["Machine", list[Word], Span], Value]


class Installed(Protocol):
    """The languages and programs that we have models of. They stand above the machine, which is handed this."""

    def language(self, name: LanguageName) -> Language: ...

    def tool(self, name: str) -> Tool | None: ...


@record
class Context:
    """What surrounds the running code, within one process."""

    in_background: bool = False
    in_try: bool = False
    unarmed: bool = False  # nothing that can fail has been met yet, in the current `try`
    in_condition: bool = False  # where `set -e` does not apply
    loops: int = 0
    handling: Value | None = None  # the exception that a handler is dealing with


class Machine(Reasoner):
    def __init__(self, host: Host, installed: Installed) -> None:
        super().__init__(host)
        self.installed = installed
        self.language = installed.language("shell")
        self.process = Process(Invocation("", EMPTY), None, Cell(host.start_folder))
        self.process.streams = self.process.streams.overlaid(
            {0: Stream("stdin", host.payload), 1: Stream("stdout"), 2: Stream("stderr")}
        )
        self.scope: Scope = self.process.globals
        self.context = Context()
        self.pending: dict[Exit, list[End]] = {"return": [], "break": [], "continue": [], "throw": [], "exit": []}
        self.departures = 0  # how many paths have jumped away and not been collected
        self.forks = 0
        self.closures = 0  # how many have been made
        self.running: list[Source] = []  # the programs and sourced files that have not ended yet
        self.calls: dict[Function, History] = {}
        self.written: dict[Hashable, Cell] = {}  # by path: a file's whole text, where this run has made it

    def run(self, node: Node | None) -> Value:
        if type(node) is Const:
            return node
        if node is None or not self.state.alive:
            return ABSENT
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise LimitError(f"its analysis takes more than {MAX_STEPS:,} steps")
        return _EVALUATORS[type(node)](self, node)

    def truth_of(self, content: Value) -> Value:
        return self.language.truth(self, content)

    def note(self, effect: Effect) -> None:
        if self.state.alive:
            self.trace.add(effect, self.state.cause)

    def gap(self, span: Span, reason: str, is_limit: bool = False) -> None:
        if self.state.alive:
            self.trace.gaps.append(Gap(span, reason, is_limit))

    # Forking and merging

    def branch(self, test: Value, yes: Thunk, no: Thunk, is_test: bool = True) -> Value:
        """`is_test` is false for a choice that the author did not write as a decision, such as a default."""
        truth = self.truth(test)
        if is_test:
            self.trace.tested |= test.sources
            self.trace.tested |= truth.sources
        if type(truth) is Const:
            return yes() if truth.value else no()
        if_true, if_false = consequences(truth, self.state.facts)
        if if_true is None or if_false is None:
            return no() if if_true is None else yes()
        if truth.depth > 1 and not self.host.is_exact:
            question, true, false = recall(truth, self.host.question)
            if (known := self.state.facts.get(question)) in (true, false):
                return yes() if known == true else no()
            if_true[question], if_false[question] = true, false
        return self._fan_out([(if_true, yes), (if_false, no)], truth.sources, is_test)

    def each(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Takes one path for each possible arm."""
        if type(value) is not Choice or type(value := settle(value, self.state.facts)) is not Choice:
            return action(value)
        arms = [(narrow(value.question, mask, self.state.facts), arm) for mask, arm in value.arms]
        paths = [(facts, partial(self.each, arm, action)) for facts, arm in arms if facts is not None]
        return self._fan_out(paths, value.sources, tested=False)

    def _fan_out(self, paths: Sequence[tuple[Facts, Thunk]], sources: Sources, tested: bool) -> Value:
        start, mark, departures = self.state, self.state.mark(), self.departures
        ends = []
        self.forks += 1
        self.steps += len(paths) * (1 + len(start.store) // 200)
        for path in paths:
            self.state = (start if path is paths[-1] else start.fork()).assume(path[0], sources, tested)
            value = path[1]() if self.state.alive else ABSENT
            ends.append((self.state, value))
        return self.join(mark, ends, self.departures > departures)

    def join(self, mark: Mark, ends: list[End], keep_cause: bool = True) -> Value:
        """Goes on with the merged states of `ends`, which were one at `mark`."""
        ends = [end for end in ends if end[0].alive]
        if len(ends) <= 1:
            self.state, value = ends[0] if ends else (State(alive=False), ABSENT)
            return value
        self.state, value = join_states(mark, ends, keep_cause, self.trace.alternatives)
        return value

    # Leaving

    def leave(self, kind: Exit, value: Value = ABSENT) -> Value:
        if self.state.alive:
            self.pending[kind].append((self.state, value))
            self.state = State(False)
            self.departures += 1
        return ABSENT

    def ending(self, how: How, status: Value, span: Span) -> None:
        """Logs where a status is given, unless it is plain success."""
        if how == "errexit" or any(type(leaf) is not Const or leaf.value for leaf in self.leaves(status)):
            self.state.record(Ending(how, status, span, self.state.cause, self.process.depth))

    def exit(self, status: Value, span: Span, how: How = "exit") -> Value:
        self.ending(how, status, span)
        return self.leave("exit", status)

    def risk(self) -> None:
        """Something here can raise an exception. One such path for each `try` is enough to reach its handlers."""
        if self.context.unarmed and self.state.alive:
            self.context.unarmed = False
            question, sources = Question(unusual=True), frozenset([Tag.FAILURE])
            failed = self.state.fork().assume({question: Question.OTHER}, sources)
            self.pending["throw"].append((failed, Unknown(sources)))
            self.departures += 1
            self.state.assume({question: Question.FALSY}, NOTHING, tested=False)

    def collect(self, kinds: tuple[Exit, ...], action: Thunk) -> tuple[Value, list[list[End]]]:
        """Runs `action`, and hands over the paths that left it in each of these ways."""
        pending, outer = self.pending, {**self.pending}
        for kind in kinds:
            pending[kind] = []
        value = action()
        caught = []
        for kind in kinds:
            caught.append(pending[kind])
            self.departures -= len(pending[kind])
            pending[kind] = outer[kind]
        return value, caught

    def release(self, kind: Exit, ends: list[End]) -> None:
        """Lets collected paths go on leaving."""
        self.pending[kind] += ends
        self.departures += len(ends)

    def until(self, kind: Exit, action: Thunk) -> Value:
        """Runs `action`, and goes on with the paths that ended it or left it by `kind`."""
        mark, departures = self.state.mark(), self.departures
        value, (caught,) = self.collect((kind,), action)
        return self.join(mark, [*caught, (self.state, value)], self.departures > departures) if caught else value

    def isolate(self, action: Thunk) -> Value:
        """Runs `action` as a child that always exits: only its use of the streams outlives it. Returns its status."""
        mark, store = self.state.mark(), self.state.store.copy()
        _, (exits, *_) = self.collect(("exit", "throw", "return", "break", "continue"), action)
        changed = changed_cells([state for state, _ in exits], mark)
        shared = [cell for cell in changed if type(cell) is SharedCell]
        for index, (state, _) in enumerate(exits, 1):
            own, state.store, state.journal = state.store, store if index == len(exits) else store.copy(), mark.journal
            for cell in shared:
                if cell in own:
                    state.set(cell, own[cell])
        return self.join(mark, exits, keep_cause=False)
