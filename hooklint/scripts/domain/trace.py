"""What the evaluator noticed on its way, on any path."""

from __future__ import annotations

from typing import NamedTuple, TypeVar, cast

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.effects import Effect, FileChange, InstalledRun, Launch, StdinRead
from hooklint.scripts.domain.origins import Origin, Read, Sources
from hooklint.scripts.domain.process import LanguageName
from hooklint.scripts.domain.values import Cause

Kind = TypeVar("Kind", bound=Effect)


class Gap(NamedTuple):
    """A place where the analysis lost the thread. With `is_limit`, one of hooklint's own limits is the cause."""

    span: Span
    reason: str
    is_limit: bool = False


class Trace:
    def __init__(self) -> None:
        self.reads: dict[Read, int] = {}  # with the mask of tools that can be current there
        self.tested: set[Origin] = set()
        self.used: set[Origin] = set()  # those that reach a program, a path or a parser
        self.defaulted: set[Origin] = set()
        self.alternatives: list[Sources] = []  # origins that stand in for each other
        self.scripts: dict[str, Source] = {}
        self.languages: dict[Source, LanguageName] = {}  # of scripts, and of programs given as text
        self.gaps: list[Gap] = []
        self._effects: dict[type[Effect], list[Effect]] = {}
        self._count = 0

    def add(self, effect: Effect, cause: Cause) -> None:
        self._count += 1
        effect.cause, effect.order = cause, self._count
        self._effects.setdefault(type(effect), []).append(effect)

    def every(self, kind: type[Kind]) -> list[Kind]:
        """The effects of one kind, in order."""
        return cast("list[Kind]", self._effects.get(kind, []))

    def distinct(self, kind: type[Kind]) -> list[Kind]:
        """The first effect of one kind at each place."""
        found: dict[Span, Kind] = {}
        for effect in self.every(kind):
            found.setdefault(effect.span, effect)
        return list(found.values())

    @property
    def launches(self) -> list[Launch]:
        return self.every(Launch)

    @property
    def reads_stdin(self) -> bool:
        return StdinRead in self._effects

    @property
    def world_changes(self) -> int:
        """Goes up whenever the disk may have changed."""
        return len(self.every(FileChange)) + len(self.every(InstalledRun))
