"""SARIF 2.1.0, in the form that GitHub's code scanning asks for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from hooklint.core.errors import MAX_CONFIG_BYTES, LimitError
from hooklint.core.finding import Finding, Fix, Related, Replacement
from hooklint.core.unchecked import Unchecked
from hooklint.project.paths import absolute
from hooklint.report.machine import dump
from hooklint.report.services import Checkout, unique_fingerprints
from hooklint.rules import RULES
from hooklint.rules.registry import Rule

_MAX_DESCRIPTION = 1024  # characters
_HASHED_UNITS = 100


def as_sarif(findings: Sequence[Finding], unchecked: Sequence[Unchecked], checkout: Checkout, version: str) -> str:
    log = _Log(checkout)
    notifications = list(map(log.notification, unchecked))
    run = {
        "tool": {"driver": {"name": "hooklint", "version": version, "rules": list(map(_rule, RULES.values()))}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": list(map(log.result, findings, unique_fingerprints(findings, checkout))),
    }
    return dump({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    description = " ".join(f"{rule.summary} {rule.explanation}".split())
    page = "\n\n".join(
        filter(None, [rule.summary, rule.explanation, f"For examples, run `hooklint explain {rule.name}`."])
    )
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": description if len(description) <= _MAX_DESCRIPTION else rule.summary},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": rule.level, "enabled": rule.is_default},
        "properties": {"tags": [rule.family]},
    }


def _region(at: Finding | Related | Replacement) -> dict[str, int]:
    return {"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column}


def _escaped(text: str) -> str:
    return re.sub(r"[][\\]", r"\\\g<0>", text)


def _message(text: str, links: Sequence[str] = ()) -> dict[str, str]:
    """Square brackets make a link, here to the related location with that number."""
    own = _escaped(text) if links or "](" in text else text
    return {"text": "\n".join([own, *(f"[{_escaped(label)}]({number})" for number, label in enumerate(links, 1))])}


class LineHashes:
    """GitHub's `primaryLocationLineHash`: of the first 100 UTF-16 units from a line's start, without blanks.

    Its upload action works out the same, and warns of any other value.
    """

    def __init__(self, text: str) -> None:
        packed = re.sub(r"[ \t]", "", re.sub(r"\r\n?", "\n", text)) + "\uffff" + "\0" * _HASHED_UNITS
        starts = [0, *(found.end() for found in re.finditer("\n", packed))]
        self._windows = [packed[start : start + _HASHED_UNITS] for start in starts]
        seen = Counter[str]()
        self._occurrences = []
        for window in self._windows:
            seen[window] += 1
            self._occurrences.append(seen[window])

    def of_line(self, line: int) -> str:
        at, total = min(line, len(self._windows)) - 1, 0
        data = self._windows[at].encode("utf-16-le", "surrogatepass")
        for start in range(0, 2 * _HASHED_UNITS, 2):
            total = (total * 37 + int.from_bytes(data[start : start + 2], "little")) % 2**64
        return f"{total:x}:{self._occurrences[at]}"


class _Log:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._indexes = {name: index for index, name in enumerate(RULES)}
        self._hashes: dict[str, LineHashes | None] = {}

    def _artifact(self, path: str) -> dict[str, str]:
        return {"uri": quote(self.checkout.name(path), errors="surrogateescape")}

    def _location(self, at: Finding | Related) -> dict[str, Any]:
        return {"physicalLocation": {"artifactLocation": self._artifact(at.path), "region": _region(at)}}

    def _hashes_of(self, path: str) -> LineHashes | None:
        files = self.checkout.files
        if not files.lies_in(path, [self.checkout.root]):
            return None
        try:
            source = files.read(path, MAX_CONFIG_BYTES)
        except (OSError, UnicodeError, LimitError):
            return None
        return LineHashes("\ufeff" * (source.encoding == "utf-8-sig") + source.text)

    def result(self, finding: Finding, unique: str) -> dict[str, Any]:
        if finding.path not in self._hashes:
            self._hashes[finding.path] = self._hashes_of(absolute(finding.path))
        fingerprints = {"hooklint/v1": unique}
        if hashes := self._hashes[finding.path]:
            fingerprints["primaryLocationLineHash"] = hashes.of_line(finding.line)
        result = {
            "ruleId": finding.rule,
            "ruleIndex": self._indexes[finding.rule],
            "level": finding.severity,
            "message": _message(
                f"{finding.message} (help: {finding.help})", [each.message for each in finding.related]
            ),
            "locations": [self._location(finding)],
            "relatedLocations": [
                {"id": number, "message": _message(each.message), **self._location(each)}
                for number, each in enumerate(finding.related, 1)
            ],
            "partialFingerprints": fingerprints,
        }
        fix = finding.fix
        return result | {"fixes": [self._fix(fix)]} if fix and fix.replacements and not fix.shows_secret else result

    def _fix(self, fix: Fix) -> dict[str, Any]:
        changes: dict[str, list[Any]] = {}
        for each in fix.replacements:
            change = {"deletedRegion": _region(each), "insertedContent": {"text": each.text}}
            changes.setdefault(each.path, []).append(change)
        files = [{"artifactLocation": self._artifact(path), "replacements": each} for path, each in changes.items()]
        return {"description": _message(fix.title), "artifactChanges": files, "properties": {"safe": fix.safe}}

    def notification(self, entry: Unchecked) -> dict[str, Any]:
        place = {"artifactLocation": self._artifact(entry.path), "region": {"startLine": entry.line}}
        message = _message(f"unchecked: {entry.reason}")
        return {"level": "note", "message": message, "locations": [{"physicalLocation": place}]}
