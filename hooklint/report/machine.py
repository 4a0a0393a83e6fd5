"""JSON for programs."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from hooklint.core.finding import Finding
from hooklint.core.unchecked import Unchecked
from hooklint.report.ranking import Count

_JSON_FIELDS = ("rule", "severity", "message", "help", "path", "line", "column", "end_line", "end_column")


def dump(data: Any) -> str:
    """JSON in which no text can be taken for a CI runner's command."""
    return json.dumps(data, indent=2).replace("##", "#\\u0023")


def as_json(findings: Sequence[Finding], unchecked: Sequence[Unchecked]) -> str:
    def entry(finding: Finding) -> dict[str, Any]:
        fix = finding.fix and {"title": finding.fix.title, "safe": finding.fix.safe}
        related = [each._asdict() for each in finding.related]
        return {name: getattr(finding, name) for name in _JSON_FIELDS} | {"related": related, "fix": fix}

    passed_over = [each._asdict() for each in unchecked]
    return dump({"version": 1, "findings": list(map(entry, findings)), "unchecked": passed_over})


def as_statistics(counts: Sequence[Count]) -> str:
    return dump({"version": 1, "statistics": [each._asdict() for each in counts]})
