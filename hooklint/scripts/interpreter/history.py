"""What the earlier calls of one function have done."""

from __future__ import annotations

from collections.abc import Hashable

from hooklint.core.record import record
from hooklint.scripts.domain.values import Cell, Facts, Value


@record
class Summary:
    """A call that was silent: it holds wherever the same cells have the same content and no less is known."""

    read: dict[Cell, Value]
    facts: Facts
    written: dict[Cell, Value]
    result: Value


@record
class Activation:
    """A call that has not returned yet."""

    arguments: list[Value]
    forks: int  # the machine's count at its start
    is_general: bool  # it stands for every deeper call


class History:
    __slots__ = ("steps", "active", "summaries", "was_cut")

    def __init__(self) -> None:
        self.steps = 0
        self.active: list[Activation] = []
        self.summaries: dict[Hashable, Summary] = {}
        self.was_cut = False  # a deeper call was left out, so what the outermost one changes is not exact
