"""What a JavaScript process keeps besides its variables."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts.domain.scopes import Namespace
from hooklint.scripts.domain.values import Cell, List, lasting
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.library.common import Runtime


class NodeState:
    def __init__(self) -> None:
        self.modules: dict[str, Namespace] = {}
        self.patched: dict[str, Cell] = {}  # what the script has put in the place of library functions
        self.deferred = lasting(List([]))
        self.has_waited = False  # the event loop has turned
        self.in_promise = False
        self.stdin_span: Span | None = None


node = Runtime(NodeState)


def is_node(m: Machine) -> bool:
    """And not Bun, Deno or a loader for TypeScript."""
    return m.process.invocation.program in ("node", "nodejs")
