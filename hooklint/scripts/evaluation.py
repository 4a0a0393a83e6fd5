"""Evaluates one registration."""

from __future__ import annotations

from functools import cached_property
from typing import Literal, TypeVar

from hooklint.core.errors import LimitError
from hooklint.core.source import Embedded, Span
from hooklint.project.hook import Hook
from hooklint.scripts.client.host import Host
from hooklint.scripts.client.world import World
from hooklint.scripts.domain.edits import Edits
from hooklint.scripts.domain.effects import Effect
from hooklint.scripts.domain.origins import Read, Sources, reads
from hooklint.scripts.domain.process import LanguageName
from hooklint.scripts.domain.trace import Gap, Trace
from hooklint.scripts.domain.values import span_of
from hooklint.scripts.interpreter import calls, exceptions, loops, statements  # noqa: F401 (they give nodes meaning)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.outcomes import Outcome, unfold
from hooklint.scripts.languages import Models, language_named
from hooklint.scripts.launch.entry import start_hook

Kind = TypeVar("Kind", bound=Effect)


class Analysis:
    """A command hook with what it can do. With gaps, the outcomes are real but may not be all."""

    def __init__(self, hook: Hook, world: World | None = None) -> None:
        self.hook = hook
        self.event = hook.event
        self.trace = Trace()
        self.host = Host(hook, self.trace, world or World())
        self.outcomes: list[Outcome] = []
        self._suppositions: dict[World, Analysis] = {}
        self.crash: Exception | None = None
        place = hook.words[0].whole
        try:
            self._evaluate(place)
        except (LimitError, RecursionError, MemoryError) as limit:
            reason = str(limit) if isinstance(limit, LimitError) else "it nests more deeply than hooklint follows"
            self.trace.gaps.append(Gap(place, reason, is_limit=True))
        except Exception as error:  # one script must not end the whole run
            self.crash = error
            self.trace.gaps.append(Gap(place, "hooklint failed on it"))
        self.usual = [each for each in self.outcomes if not each.is_unusual]  # with no crash or special environment
        self.replies = [(outcome, reply) for outcome in self.usual for reply in outcome.stdout.replies]

    def _evaluate(self, place: Span) -> None:
        m = Machine(self.host, Models())
        status = start_hook(m)
        if m.state.alive:
            self.outcomes, is_all = unfold(self.hook, m.state, status, self.host.is_exact, self.host.world.max_outcomes)
            if not is_all:
                raise LimitError("it has too many outcomes, or very long ones")
        if not self.outcomes:
            self.trace.gaps.append(Gap(place, "no path was followed to its end"))

    def effects(self, kind: type[Kind]) -> list[Kind]:
        """The first effect of one kind at each place. `trace.every` has them all."""
        return self.trace.distinct(kind)

    def places(self, kind: type[Effect]) -> list[Span]:
        return [effect.span for effect in self.effects(kind)]

    def language_at(self, span: Span) -> LanguageName:
        """That of the innermost program which holds the span."""
        while span.source not in self.trace.languages and isinstance(span.source, Embedded):
            span = span.source.outer(span)[0]
        return self.trace.languages.get(span.source, "shell")

    def edits_at(self, span: Span) -> Edits:
        return language_named(self.language_at(span)).edits

    def supposing(self, world: World) -> Analysis:
        """The same hook in another world."""
        if world not in self._suppositions:
            self._suppositions[world] = Analysis(self.hook, world)
        return self._suppositions[world]

    @property
    def can_object(self) -> bool:
        return any(outcome.verdict.objects for outcome in self.outcomes)

    @property
    def can_object_or_ask(self) -> bool:
        return any(outcome.verdict.objects_or_asks for outcome in self.outcomes)

    @property
    def is_complete(self) -> bool:
        return not self.trace.gaps

    def telling_places(self) -> set[Span]:
        """Those in files whose text is part of what this hook reads, prints or exits with."""
        spans = [read.span for read in self.trace.reads]
        for outcome in self.outcomes:
            spans += (entry.span for entry in outcome.entries)
            spans += filter(None, (span_of(ending.status) for ending in outcome.endings))
            spans += (reply.key_span(place) for reply in outcome.stdout.replies for place in reply.places())
        return {span.in_file() for span in set(spans)}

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
