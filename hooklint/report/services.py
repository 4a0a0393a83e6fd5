"""The formats of CI services."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from hooklint.core.finding import Finding
from hooklint.core.text import printable
from hooklint.engine.baseline import fingerprint
from hooklint.project.files import Files
from hooklint.project.landmarks import find_top
from hooklint.project.paths import absolute, is_within, relative
from hooklint.report.machine import dump
from hooklint.report.text import defused


class Checkout:
    """A service knows a file by its real path from the repository's root, wherever hooklint was started."""

    def __init__(self, files: Files, roots: Collection[str], named_by_service: Sequence[str]) -> None:
        self.files = files
        here = files.real(absolute("."))
        tops = {find_top(files.real(root), files) for root in roots}
        own = find_top(here, files)
        if own is None or (tops and not any(top and is_within(top, own) for top in tops)):
            own = tops.pop() if len(tops) == 1 else None
        named = (files.real(absolute(each)) for each in named_by_service if each)  # a download has no .git
        self.root = own or next((each for each in named if is_within(here, each)), here)

    def name(self, path: str) -> str:
        """Where a link leads out of the repository is not shown."""
        written = absolute(path)
        real = self.files.real(written)
        return relative(real if is_within(real, self.root) else written, self.root)


def as_github(findings: Sequence[Finding], checkout: Checkout) -> Iterator[str]:
    def escaped(text: str, also: str = "") -> str:
        return "".join(f"%{ord(each):02X}" if each in "%\r\n" + also else each for each in text)

    for each in findings:
        columns = f",col={each.column},endColumn={each.end_column}" if each.line == each.end_line else ""
        name = escaped(defused(printable(checkout.name(each.path))), ":,")
        where = f"file={name},line={each.line},endLine={each.end_line}{columns}"
        related = "".join(
            f"\n{printable(checkout.name(other.path))}:{other.line}: {other.message}" for other in each.related
        )
        body = escaped(defused(f"{each.message}{related}\nhelp: {each.help}"))
        yield f"::{'notice' if each.severity == 'note' else each.severity} {where},title={each.rule}::{body}"


def unique_fingerprints(findings: Sequence[Finding], checkout: Checkout) -> Iterator[str]:
    """Stable when lines move; equal findings in a file are numbered."""
    from hashlib import sha256

    seen = Counter[str]()
    for finding in findings:
        key = f"{checkout.name(finding.path)}\0{fingerprint(finding)}"
        seen[key] += 1
        yield sha256(f"{key}\0{seen[key]}".encode("utf-8", "replace")).hexdigest()[:32]


def as_gitlab(findings: Sequence[Finding], checkout: Checkout) -> str:
    severities = {"error": "critical", "warning": "major", "note": "info"}
    return dump(
        [
            {
                "description": f"{each.message} ({each.help})",
                "check_name": each.rule,
                "fingerprint": unique,
                "severity": severities[each.severity],
                "location": {"path": checkout.name(each.path), "lines": {"begin": each.line, "end": each.end_line}},
            }
            for each, unique in zip(findings, unique_fingerprints(findings, checkout), strict=True)
        ]
    )
