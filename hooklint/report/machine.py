"""The formats for programs."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from hooklint.core.finding import Finding, Related, Replacement
from hooklint.core.text import printable
from hooklint.core.unchecked import Unchecked
from hooklint.engine.baseline import fingerprint
from hooklint.report.text import defused
from hooklint.rules import RULES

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


def as_github(findings: Sequence[Finding]) -> Iterator[str]:
    def escaped(text: str, also: str = "") -> str:
        return "".join(f"%{ord(each):02X}" if each in "%\r\n" + also else each for each in text)

    for each in findings:
        columns = f",col={each.column},endColumn={each.end_column}" if each.line == each.end_line else ""
        where = f"file={escaped(defused(printable(each.path)), ':,')},line={each.line},endLine={each.end_line}{columns}"
        related = "".join(f"\n{printable(other.path)}:{other.line}: {other.message}" for other in each.related)
        body = escaped(defused(f"{each.message}{related}\nhelp: {each.help}"))
        yield f"::{'notice' if each.severity == 'note' else each.severity} {where},title={each.rule}::{body}"


def _unique_fingerprints(findings: Sequence[Finding]) -> Iterator[str]:
    """Stable when lines move; equal findings in a file are numbered."""
    from hashlib import sha256

    seen = Counter[str]()
    for finding in findings:
        key = f"{finding.path}\0{fingerprint(finding)}"
        seen[key] += 1
        yield sha256(f"{key}\0{seen[key]}".encode("utf-8", "replace")).hexdigest()[:32]


def as_gitlab(findings: Sequence[Finding]) -> str:
    severities = {"error": "critical", "warning": "major", "note": "info"}
    return dump(
        [
            {
                "description": f"{each.message} ({each.help})",
                "check_name": each.rule,
                "fingerprint": unique,
                "severity": severities[each.severity],
                "location": {"path": each.path, "lines": {"begin": each.line, "end": each.end_line}},
            }
            for each, unique in zip(findings, _unique_fingerprints(findings), strict=True)
        ]
    )


def _artifact(path: str) -> dict[str, str]:
    from urllib.parse import quote

    return {"uri": quote(path, errors="surrogateescape")}


def _region(at: Finding | Related | Replacement) -> dict[str, int]:
    return {"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column}


def _location(at: Finding | Related) -> dict[str, Any]:
    return {"physicalLocation": {"artifactLocation": _artifact(at.path), "region": _region(at)}}


def _sarif_message(text: str) -> dict[str, str]:
    """In SARIF, square brackets make links."""
    return {"text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]") if "](" in text else text}


def _sarif_result(finding: Finding, unique: str) -> dict[str, Any]:
    result = {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": _sarif_message(f"{finding.message} (help: {finding.help})"),
        "locations": [_location(finding)],
        "relatedLocations": [
            {"id": at, "message": _sarif_message(each.message), **_location(each)}
            for at, each in enumerate(finding.related)
        ],
        "partialFingerprints": {"hooklint/v1": unique},
    }
    changes: dict[str, list[Any]] = {}
    for each in finding.fix.replacements if finding.fix and not finding.fix.shows_secret else ():
        changes.setdefault(each.path, []).append(
            {"deletedRegion": _region(each), "insertedContent": {"text": each.text}}
        )
    if finding.fix and changes:
        files = [{"artifactLocation": _artifact(path), "replacements": each} for path, each in changes.items()]
        result["fixes"] = [
            {
                "description": _sarif_message(finding.fix.title),
                "artifactChanges": files,
                "properties": {"safe": finding.fix.safe},
            }
        ]
    return result


def _sarif_notification(entry: Unchecked) -> dict[str, Any]:
    place = {"artifactLocation": _artifact(entry.path), "region": {"startLine": entry.line}}
    message = _sarif_message(f"unchecked: {entry.reason}")
    return {"level": "note", "message": message, "locations": [{"physicalLocation": place}]}


def as_sarif(findings: Sequence[Finding], unchecked: Sequence[Unchecked], version: str) -> str:
    rules = [
        {
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": " ".join(f"{rule.summary} {rule.explanation}".split())},
            "defaultConfiguration": {"level": rule.level, "enabled": rule.is_default},
            "properties": {"tags": [rule.family]},
        }
        for rule in RULES.values()
    ]
    run = {
        "tool": {"driver": {"name": "hooklint", "version": version, "rules": rules}},
        "invocations": [
            {"executionSuccessful": True, "toolExecutionNotifications": list(map(_sarif_notification, unchecked))}
        ],
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, findings, _unique_fingerprints(findings))),
    }
    return dump({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
