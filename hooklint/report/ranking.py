"""Which findings matter most, and which say the same."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from hooklint.core.finding import SEVERITIES, Finding, Severity
from hooklint.rules import RULES

_QUOTED = r"`[^`]*`"


class Count(NamedTuple):
    rule: str
    severity: Severity
    count: int  # type: ignore[assignment]
    fixable: int


def urgency(finding: Finding) -> tuple[int, bool]:
    """Within a level, what breaks a hook comes before what only hardens it."""
    return SEVERITIES.index(finding.severity), RULES[finding.rule].hardens


def repeats(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings whose words are the same apart from what they quote, the most urgent first."""
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for each in sorted(findings, key=urgency):
        groups.setdefault((each.rule, each.severity, re.sub(_QUOTED, "`", _words(each))), []).append(each)
    return list(groups.values())


def difference(first: Finding, other: Finding) -> str:
    """What a repeat quotes in place of the first one's."""
    pairs = zip(re.findall(_QUOTED, _words(first)), re.findall(_QUOTED, _words(other)), strict=False)
    return ", ".join(dict.fromkeys(own for usual, own in pairs if own != usual))


def _words(finding: Finding) -> str:
    return f"{finding.message}\n{finding.help}"


def statistics(findings: Iterable[Finding]) -> list[Count]:
    groups: dict[tuple[str, Severity], list[Finding]] = {}
    for each in findings:
        groups.setdefault((each.rule, each.severity), []).append(each)
    counts = (Count(*key, len(group), sum(each.fix is not None for each in group)) for key, group in groups.items())
    return sorted(counts, key=lambda each: (-each.count, each.rule, each.severity))
