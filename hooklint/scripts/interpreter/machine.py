"""The abstract machine: one current state that forks at an undecided test and merges again after it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from hooklint.core.errors import MAX_STEPS, LimitError
from hooklint.core.source import Span
from hooklint.scripts.client.host import EXPORTS, PROJECT, Host, is_absolute
from hooklint.scripts.domain.choices import choice, condense, consequences, leaves, narrow, settle, spread, yes_or_no
from hooklint.scripts.domain.process import NOWHERE, Process, Scope, Stream
from hooklint.scripts.domain.state import Ending, Mark, State, Write, join
from hooklint.scripts.domain.values import (
    ABSENT,
    CWD,
    EMPTY,
    EVENT_DATA,
    FAILURE,
    FALSE,
    JUDGED,
    NOTHING,
    TRUE,
    ZERO,
    Cell,
    Choice,
    Const,
    External,
    Input,
    Json,
    List,
    Object,
    Question,
    Sources,
    Text,
    Unknown,
    Value,
    Variable,
    concat,
    known_text,
    sources_of,
)
from hooklint.scripts.ir import Exit, Node

Thunk = Callable[[], Value]
End = tuple[State, Value]
_START_FOLDER = Const(PROJECT, None, frozenset([CWD]))
EVALUATORS: dict[type, Callable[[Machine, Any], Value]] = {}


def evaluates(kind: type) -> Callable[[Callable[[Machine, Any], Value]], Callable[[Machine, Any], Value]]:
    def register(function: Callable[[Machine, Any], Value]) -> Callable[[Machine, Any], Value]:
        EVALUATORS[kind] = function
        return function

    return register


def _is_failure(status: Value) -> bool:
    return bool(getattr(status, "value", False) or getattr(status, "truthy", False))


class Machine:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.trace = host.trace
        self.state = State()
        self.state.facts.update(host.facts)
        self.state.pinned = {host.tool: host.facts[host.tool], host.looping: -1}
        self.process = Process("shell", None, EMPTY, [], _START_FOLDER)
        span = host.hook.words[0].whole
        payload = Input(NOTHING, "object", truthy=True)
        payload.path = ()
        self.process.streams = {0: Stream("stdin", Json(payload, span)), 1: Stream("stdout"), 2: Stream("stderr")}
        self.scope: Scope = self.process.globals
        self.pending: dict[Exit, list[End]] = {"return": [], "break": [], "continue": [], "throw": [], "exit": []}
        self.steps = 0
        self.departures = 0  # how many paths have jumped away
        self.effects = 0  # how many writes to stdout, exits and reads of stdin there have been
        self.blind_writes = 0  # how many of those stand for code that was not followed
        self.logs = 0  # how many writes to stderr
        self.closures = 0  # how many have been made
        self.calls: list[object] = []
        self.costs: dict[object, Any] = {}
        self.side_effects: dict[object, frozenset[str] | None] = {}
        self.loops = 0
        self.in_try = False
        self.unarmed = False  # the current `try` has not met anything that can fail yet
        self.in_condition = False  # where `set -e` does not apply
        self.in_background = False

    def run(self, node: Node | None) -> Value:
        if type(node) is Const:
            return node
        if node is None or not self.state.alive:
            return ABSENT
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise LimitError(f"its analysis takes more than {MAX_STEPS:,} steps")
        return EVALUATORS[type(node)](self, node)

    # Values

    def look(self, value: Value) -> Value:
        """The present content of a mutable object."""
        if type(value) is Cell:
            value = self.state.store.get(value, value.initial)
        return settle(value, self.state.facts) if type(value) is Choice else value

    def map(self, value: Value, change: Callable[[Value], Value]) -> Value:
        """Applies `change`, which must not branch, to the content of each possible arm."""
        if type(value) is Cell:
            value = self.state.store.get(value, value.initial)
        if type(value) is not Choice:
            return change(value)
        self.steps += value.size // 4
        return spread(value, partial(self.map, change=change) if value.has_cells else change, self.state.facts)

    def leaves(self, value: Value) -> list[Value]:
        return leaves(value, self.state.facts) if type(value) is Choice else [value]

    def derive(self, *values: Value, kind: str | None = None, tags: Iterable[Any] = ()) -> Unknown:
        """Some value computed from these."""
        sources = sources_of(map(self.look, values))
        return Unknown(sources.union(tags) if tags else sources, kind)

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
            judges = type(value) is Unknown and EVENT_DATA in value.sources
            value.ask().judges |= judges
            return yes_or_no(value.ask(), ~Question.FALSY, value.sources | {JUDGED} if judges else value.sources)
        if type(value) is Text:
            if value.truth is None:
                value.truth = self.truth(value.parts[-1])
                for part in value.parts[-2::-1]:
                    value.truth = self.choose(self.truth(part), TRUE, value.truth)
            return self.truth(value.truth)
        if type(value) is External and value.name.count(".") > 1 and value.name not in self.process.library.functions:
            return yes_or_no(self.host.question(value.name), ~Question.FALSY, NOTHING)
        if self.process.language == "python":
            if type(value) is List:
                return self.truth(value.filled) if value.filled else TRUE if value.items else FALSE
            if type(value) is Object and not value.rest:
                result: Value = FALSE
                for field in value.fields.values():
                    result = self.choose(self.map(field, lambda v: FALSE if v is ABSENT else TRUE), TRUE, result)
                    if result is TRUE:
                        break
                return result
        return TRUE

    def choose(self, test: Value, yes: Value, no: Value) -> Value:
        """A conditional expression whose sides are already computed."""
        truth = self.truth(test)
        if type(truth) is Const:
            return yes if truth.value else no
        if type(truth) is Choice and truth.depth == 1 and truth.is_constant and truth.question not in self.state.facts:
            arms = [(mask, yes if side.value else no) for mask, side in truth.arms]  # type: ignore[attr-defined]
            return choice(truth.question, arms, truth.sources)  # the usual test, without the general walk
        return self.map(
            truth,
            lambda side: (
                (yes if side.value else no) if type(side) is Const else Unknown(side.sources | yes.sources | no.sources)
            ),
        )

    # Control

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
        return self.fan_out([(if_true, yes), (if_false, no)], truth.sources, is_test)

    def each(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Takes one path for each possible arm."""
        if type(value) is not Choice or type(value := settle(value, self.state.facts)) is not Choice:
            return action(value)
        arms = [(narrow(value.question, mask, self.state.facts), arm) for mask, arm in value.arms]
        paths = [(facts, lambda arm=arm: self.each(arm, action)) for facts, arm in arms if facts is not None]
        return self.fan_out(paths, value.sources, tested=False)

    def fan_out(self, paths: list[tuple[Any, Any]], sources: Sources, tested: bool = True) -> Value:
        start, mark, departures = self.state, self.state.mark(), self.departures
        ends = []
        self.steps += len(paths) * (1 + len(start.store) // 200)
        for path in paths:
            self.state = (start if path is paths[-1] else start.fork()).assume(path[0], sources, tested)
            value = path[1]() if self.state.alive else ABSENT
            ends.append((self.state, value))
        return self.join(mark, ends, self.departures > departures)

    def join(self, mark: Mark, ends: list[End], keep_cause: bool = True) -> Value:
        ends = [end for end in ends if end[0].alive]
        if len(ends) <= 1:
            self.state, value = ends[0] if ends else (State(alive=False), ABSENT)
            return value
        self.state, value = join(mark, ends, keep_cause, self.trace.alternatives)
        return value

    def leave(self, kind: Exit, value: Value = ABSENT) -> Value:
        if self.state.alive:
            self.pending[kind].append((self.state, value))
            self.state = State(False)
            self.departures += 1
        return ABSENT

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

    def until(self, kind: Exit, action: Thunk) -> Value:
        """Runs `action`, and goes on with the paths that ended it or left it by `kind`."""
        mark, departures = self.state.mark(), self.departures
        value, (caught,) = self.collect((kind,), action)
        return self.join(mark, [*caught, (self.state, value)], self.departures > departures) if caught else value

    def isolate(self, action: Thunk) -> Value:
        """Runs `action` as a child that always exits: only its use of the streams outlives it. Returns its status."""
        mark, store, departures = self.state.mark(), self.state.store.copy(), self.departures
        shared = [cell for stream in self.process.streams.values() for cell in (stream.buffer, stream.read_at)]
        _, (exits, *_) = self.collect(("exit", "throw", "return", "break", "continue"), action)
        for index, (state, _) in enumerate(exits, 1):
            own, state.store, state.journal = state.store, store if index == len(exits) else store.copy(), mark.journal
            for cell in shared:
                if cell in own:
                    state.set(cell, own[cell])
        self.departures = departures
        return self.join(mark, exits, keep_cause=False)

    @property
    def is_unheard(self) -> bool:
        """Whether nothing that runs here can reach the client."""
        return self.in_background and all(self.process.streams[at].kind not in ("stdout", "stderr") for at in (1, 2))

    def gap(self, span: Span, reason: str) -> None:
        """Notes code that is not followed, if the client could hear it."""
        if not self.is_unheard:
            self.trace.gap(span, reason)

    def risk(self) -> None:
        """Something here can raise an exception. One such path for each `try` is enough to reach its handlers."""
        if self.unarmed and self.state.alive:
            self.unarmed = False
            question, sources = Question(unusual=True), frozenset([FAILURE])
            failed = self.state.fork().assume({question: Question.OTHER}, sources)
            self.pending["throw"].append((failed, Unknown(sources)))
            self.state.assume({question: Question.FALSY}, NOTHING, tested=False)

    def exit(self, status: Value, span: Span, how: Any = "exit") -> Value:
        self.effects += how == "exit"
        if how == "errexit" or (how and status is not ZERO and any(map(_is_failure, self.leaves(status)))):
            self.state.record(Ending(how, status, span, self.state.cause))
        return self.leave("exit", status)

    # Streams, environment and paths

    def write(self, descriptor: int, text: Value, span: Span) -> Value:
        return self.write_to(self.process.streams.get(descriptor, NOWHERE), text, span)

    def write_to(self, stream: Stream, text: Value, span: Span) -> Value:
        if stream.kind in ("pipe", "file"):
            self.trace.diverted.add(span)
        if stream.kind == "stdout" or stream.kind == "stderr":
            self.effects += stream.kind == "stdout"
            self.logs += stream.kind == "stderr"
            self.state.record(Write(stream.kind, text, stream.joined_at or span, self.state.cause))
        elif stream.kind == "pipe":
            self.state.set(stream.buffer, concat([self.state.get(stream.buffer), text]))
        elif stream.kind == "file" and known_text(stream.buffer.initial) == EXPORTS:
            self.trace.exported.append(text)
        return ABSENT

    def _has_tested_arguments(self) -> bool:
        given = self.process.arguments.initial
        questions = (getattr(item, "question", None) for item in getattr(given, "items", ()))
        is_asked = any(question in self.state.facts for question in questions)
        return is_asked or any(each.sources & given.sources for each in self.state.cause.chain())

    def read_stdin(self, span: Span) -> Value:
        stream = self.process.streams.get(0, NOWHERE)
        if stream.kind != "stdin":
            return self.state.get(stream.buffer)
        self.effects += 1
        self.trace.remark("read", span)
        earlier = self.leaves(self.state.get(stream.read_at))
        is_second = self.state.alive and earlier and all(type(each) is Const and each.span for each in earlier)
        # A helper script that gets arguments often reads stdin only without them.
        if is_second and not (self.process.depth > 1 and self._has_tested_arguments()):
            self.trace.remark("second-read", span, getattr(earlier[0], "span", None))
        self.state.set(stream.read_at, Const("read", span))
        return stream.buffer.initial

    def read_input(self, span: Span) -> Value:
        """Stdin, for a Python or JavaScript program whose own text may have come from there."""
        if "stdin-is-program" in self.process.flags:
            self.trace.remark("stdin-is-program", span)
            return Unknown()
        return self.read_stdin(span)

    def set_trap(self, kind: str, action: Value) -> Value:
        """What runs at the program's end (`EXIT`), or after a failure that nothing handles (`ERR`)."""
        self.state.set(self.process.traps.setdefault(kind, Cell(ABSENT)), action)
        return action

    def variable(self, name: str, span: Span) -> Value:
        """An environment variable."""
        process: Process | None = self.process
        while process:
            if name in process.environment:
                return self.state.get(process.environment[name])
            process = process.parent
        if name == "PWD":
            return self.state.get(self.process.cwd)
        return self.host.variable(name, span, self.state.facts)

    def change_folder(self, path: Value) -> Value:
        self.state.set(self.process.cwd, self.resolve(path))
        return ABSENT

    def resolve(self, path: Value) -> Value:
        """The absolute form of a path that is known."""

        def against(cwd: Value, text: str, sources: Sources) -> Value:
            base = known_text(cwd)
            if base is None:
                return self.derive(cwd, path, kind="string")
            return Const(posixpath.normpath(f"{base}/{text}"), None, sources | cwd.sources)

        def absolute(each: Value) -> Value:
            text = known_text(each)
            if text is None or not text:
                return each
            if is_absolute(text):
                return Const(posixpath.normpath(text.replace("\\", "/")), None, each.sources)
            return self.map(self.process.cwd, lambda cwd: against(cwd, text, each.sources))

        return self.map(path, absolute)

    def fallback(self, value: Value, default: Thunk, only_null: bool = False) -> Value:
        """`value or default`. A variable of the user's own is taken to have its default, unless it is a switch."""
        looked = self.look(value)
        if not known_text(looked):
            self.trace.defaulted |= value.sources
        if type(looked) is Variable or type(looked) is Input:
            test = self.truth(looked)
            if type(test) is not Const:
                return self._default_of(looked, test, default)
        keep = self.map(value, self._is_present) if only_null else value
        result = self.branch(keep, lambda: value, default, is_test=False)
        stays_empty = type(looked) is Const and looked.sources and known_text(result) == ""
        return Const("", None, looked.sources | result.sources) if stays_empty else result

    def _default_of(self, value: Unknown, test: Value, default: Thunk) -> Value:
        sides: list[Value] = []

        def otherwise() -> Value:
            sides.append(default())
            return sides[0]

        merged = self.branch(test, lambda: value, otherwise, is_test=False)
        other = self.look(sides[0]) if sides else ABSENT
        is_blank = (type(other) is Object and not other.fields) or (type(other) is List and not other.items)
        if is_blank or (type(other) is Const and not other.value and not other.sources):
            return value
        is_switch = type(other) is Const and re.fullmatch(r"\w{1,12}", str(other.value))
        if type(value) is Variable and sides and not is_switch:
            return Const(other.value, other.span, other.sources | value.sources) if type(other) is Const else sides[0]
        return merged

    def _is_present(self, value: Value) -> Value:
        if type(value) is Const:
            return FALSE if value.value is None or value is ABSENT or value.value is ABSENT.value else TRUE
        return self._truth(value) if isinstance(value, Unknown) else TRUE
