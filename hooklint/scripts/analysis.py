"""Evaluates one registration."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from hooklint.core.errors import MAX_OUTCOMES, LimitError
from hooklint.core.source import Source, Span
from hooklint.project.hook import Hook
from hooklint.scripts.client.host import Host
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.trace import Trace
from hooklint.scripts.domain.values import Const, Read, Sources, Value, concat, reads, span_of
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.outcomes import Outcome, unfold
from hooklint.scripts.launch.commands import start
from hooklint.scripts.launch.programs import run_process


class Analysis:
    """A command hook with what it can do. With gaps, the outcomes are real but may not be all.

    `gives_arguments` supposes a client that passes the input as arguments, as some authors do.
    """

    def __init__(self, hook: Hook, gives_arguments: bool = False) -> None:
        self.hook = hook
        self.event = hook.event
        self.trace = Trace()
        self.host = Host(hook, self.trace, gives_arguments)
        self.outcomes: list[Outcome] = []
        self.crash: Exception | None = None
        place = hook.words[0].whole
        try:
            self._evaluate(place)
        except (LimitError, RecursionError, MemoryError) as limit:
            reason = str(limit) if isinstance(limit, LimitError) else "it nests more deeply than hooklint follows"
            self.trace.remark("limit", place, reason)
            self.trace.gap(place, reason)
        except Exception as error:  # one script must not end the whole run
            self.crash = error
            self.trace.gap(place, "hooklint failed on it")
        self.usual = [each for each in self.outcomes if not each.is_unusual]  # with no crash or special environment
        self.replies = [(outcome, reply) for outcome in self.usual for reply in outcome.stdout.replies]

    def _evaluate(self, place: Span) -> None:
        machine, hook = Machine(self.host), self.hook
        if hook.is_exec_form:
            status = start(machine, [Word(self._substituted(machine, word), word.whole) for word in hook.words], place)
        elif hook.text("shell") == "powershell":
            self.trace.gap(place, "PowerShell is not analysed")
            return
        else:
            status = run_process(machine, "shell", hook.words[0], Const("sh"), [], place, {"sh"})
        if machine.state.alive:
            self.outcomes, complete = unfold(hook, machine.state, status)
            if not complete:
                raise LimitError(f"it has more than {MAX_OUTCOMES} outcomes, or very long ones")

    def _substituted(self, machine: Machine, word: Source) -> Value:
        parts: list[Value] = []
        position = 0
        for found in re.finditer(r"\$\{(\w+)\}", word.text):
            if found[1] in self.hook.placeholders:
                parts.append(Const(word.text[position : found.start()], Span(word, position, found.start())))
                parts.append(machine.variable(found[1], Span(word, *found.span())))
                position = found.end()
        return concat([*parts, Const(word.text[position:], Span(word, position, len(word.text)))])

    def move_to(self, hook: Hook) -> None:
        """Makes this the analysis of an equal handler in a newer version of the file."""
        for old, new in zip(self.hook.words, hook.words, strict=True):
            old.follow(new)
        hook.words = self.hook.words
        self.hook = self.host.hook = hook
        self.host.project = hook.project
        vars(self).pop("_spans", None)

    @property
    def is_complete(self) -> bool:
        return not self.trace.gaps

    @cached_property
    def _spans(self) -> list[Span]:
        spans = [read.span for read in self.trace.reads]
        for outcome in self.outcomes:
            spans += (entry.span for entry in outcome.entries)
            spans += filter(None, (span_of(ending.status) for ending in outcome.endings))
            spans += (reply.key_span(place) for reply in outcome.stdout.replies for place in reply.places())
        return [span.in_file() for span in set(spans)]

    def depends_on(self, span: Span) -> bool:
        """Whether the text at a place in a file is part of what this hook reads, prints or exits with."""
        return any(
            each.source is span.source and each.start < span.end and span.start < each.end for each in self._spans
        )

    @cached_property
    def _reads_by_start(self) -> dict[tuple[str, ...], list[Read]]:
        found: dict[tuple[str, ...], list[Read]] = {}
        for read in (*reads(self.trace.reads, "input"), *reads(self.trace.reads, "env")):
            for length in range(len(read.name) + 1):
                found.setdefault((read.kind, *read.name[:length]), []).append(read)
        return found

    def reads_of(self, kind: Literal["input", "env"], *name: str) -> list[Read]:
        """The reads of a variable, or of an input field or anything inside it, in the order of the text."""
        return self._reads_by_start.get((kind, *name), [])

    @cached_property
    def alternatives(self) -> dict[object, list[Sources]]:
        """The fallback chains that each read stands in."""
        found: dict[object, list[Sources]] = {}
        for group in set(self.trace.alternatives):
            for member in group:
                found.setdefault(member, []).append(group)
        return found

    def tools_of(self, outcome: Outcome) -> tuple[str, ...]:
        return self.host.tools_in(outcome.facts.get(self.host.tool, -1))


def users_by_script(analyses: Iterable[Analysis]) -> dict[str, list[Analysis]]:
    users: dict[str, list[Analysis]] = {}
    for analysis in analyses:
        for path in analysis.trace.scripts:
            users.setdefault(path, []).append(analysis)
    return users
