"""Whether a hook does the same in two drafts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hooklint.engine.gate.draft import Draft
from hooklint.engine.gate.places import Place
from hooklint.scripts.analysis import Analysis


class Difference(NamedTuple):
    reason: str
    place: Place | None = None  # in the later draft
    is_doubt: bool = False


def differences(before: Draft, old: Analysis, after: Draft, new: Analysis) -> Iterator[Difference]:
    if [each.path for each in old.trace.launches] != [each.path for each in new.trace.launches]:
        yield Difference("the hook would start other scripts")
    if _results(old) != _results(new):
        yield Difference("the hook would end in another way")


def _results(analysis: Analysis) -> set[object]:
    return {(outcome.status, outcome.verdict.decision) for outcome in analysis.outcomes}
