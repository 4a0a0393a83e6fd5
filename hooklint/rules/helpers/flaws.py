"""What is wrong with a permission rule, an `if` or a matcher."""

from __future__ import annotations

from typing import NamedTuple

from hooklint.core.text import code


class Flaw(NamedTuple):
    what: str
    cure: str
    twins: tuple[str, ...] = ()  # texts that would do the job, the best first
    is_unsure: bool = False
    has_fix: bool = True  # not if the rule as it stands may refuse something that its twin would not
    is_touch_up: bool = False  # the cure names a small change, and makes sense only beside the rule that has it


def advice(what: str, twin: str, cure: str = "write {}") -> Flaw:
    """A flaw that the author must mend."""
    return Flaw(what, cure.format(code(twin, 90)), (twin,), has_fix=False)
