"""Shows a mistake that a file makes again and again as one finding."""

from __future__ import annotations

from collections.abc import Hashable
from copy import copy

from hooklint.core.finding import SEVERITIES
from hooklint.engine.inspection import Located


def folded(problems: list[Located]) -> list[Located]:
    """For problems that suppressions have left, since a comment silences one place only."""
    alike: dict[Hashable, list[Located]] = {}
    for each in problems:
        mistake = each.project, each.rule.name, each.span.source.path, each.problem.message
        alike.setdefault(mistake if each.problem.is_habit else each, []).append(each)
    return [_as_one(same) if len(same) > 1 else same[0] for same in alike.values()]


def _as_one(same: list[Located]) -> Located:
    first, *others = sorted(same, key=lambda each: (SEVERITIES.index(each.severity), each.span.start))
    whole = copy(first)  # the original is kept for later passes
    whole.problem = first.problem._replace(related=[(other.span, "and here") for other in others])
    whole.hooks = list(dict.fromkeys(hook for each in (first, *others) for hook in each.hooks))
    whole.edits = [edit for each in same for edit in each.edits or ()] if all(each.edits for each in same) else None
    return whole
