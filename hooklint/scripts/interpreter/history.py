"""What the earlier calls of one function have done."""

from __future__ import annotations

from collections.abc import Hashable

from hooklint.core.record import record
from hooklint.scripts.domain.origins import Sources
from hooklint.scripts.domain.values import Cell, Value


@record
class Summary:
    """See summaries.py."""

    read: dict[Cell, Value]
    written: dict[Cell, Value]
    objects: dict[Cell, Value]  # those that the call made, with their content
    ending: Value  # a list: whether it throws, its result, and its exception
    given: Sources  # those of its arguments
    may_fail: bool


@record
class Activation:
    """A call that has not returned yet."""

    arguments: list[Value]
    forks: int  # the machine's count at its start
    is_general: bool  # it stands for every deeper call


class History:
    __slots__ = ("steps", "active", "summaries", "was_cut", "is_quiet")

    def __init__(self) -> None:
        self.steps = 0
        self.active: list[Activation] = []
        self.summaries: dict[Hashable, Summary] = {}
        self.was_cut = False  # a deeper call was left out, so what the outermost one changes is not exact
        self.is_quiet = True  # no call has done anything that a summary cannot repeat
