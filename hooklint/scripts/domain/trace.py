"""What the evaluator noticed on its way, on any path."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.values import Const, Read, Sources, Value

Start = Literal["direct", "interpreter", "source"]


class Launch(NamedTuple):
    """A script is started or sourced. `path` is virtual (see host.py); `real` is None outside the project."""

    path: str
    real: str | None
    span: Span
    how: Start
    program: str  # the interpreter's name
    sources: Sources
    in_command: bool  # started by the hook's command, not by a script
    is_tried: bool  # its failure is handled


class Comparison(NamedTuple):
    op: str
    subject: Value
    literal: Const
    span: Span


class Remark(NamedTuple):
    span: Span
    detail: Any = None


class Gap(NamedTuple):
    span: Span
    reason: str


class Trace:
    def __init__(self) -> None:
        self.reads: dict[Read, int] = {}  # with the mask of tools that can be current there
        self.tested: set[Any] = set()
        self.used: set[Any] = set()  # sources that reach a program, a path or a parser
        self.defaulted: set[Any] = set()
        self.alternatives: list[Sources] = []  # sources that stand in for each other
        self.comparisons: list[Comparison] = []
        self.launches: list[Launch] = []
        self.scripts: dict[str, Source] = {}
        self.gaps: list[Gap] = []
        self.probed: set[str] = set()  # paths behind an existence test
        self.changed: list[Value] = []  # paths of files written or removed
        self.exported: list[Value] = []  # text written for the Bash tool's environment
        self.diverted: set[Span] = set()  # writes that, on some call, go into a pipe or a file
        self.touched: set[str] = set()  # real paths that the result depends on
        self._remarks: dict[str, dict[Span, Remark]] = {}

    def remark(self, kind: str, span: Span, detail: Any = None) -> None:
        self._remarks.setdefault(kind, {}).setdefault(span, Remark(span, detail))

    def remarks(self, kind: str) -> list[Remark]:
        return list(self._remarks[kind].values()) if kind in self._remarks else []

    @property
    def reads_stdin(self) -> bool:
        return "read" in self._remarks

    def gap(self, span: Span, reason: str) -> None:
        self.gaps.append(Gap(span, reason))
