"""The formats for people."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from hooklint.core.finding import SEVERITIES, Finding
from hooklint.core.text import plural, printable
from hooklint.core.unchecked import Unchecked
from hooklint.engine.check import Report
from hooklint.project.paths import shown
from hooklint.report.ranking import Count, difference, repeats

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "frame": "34", "strong": "1", "help": "1;32"}
_PLACES_IN_A_LINE = 10
OWN_COLOURS = rf"\x1b\[(?:0|{'|'.join(_COLOURS.values())})m"


class Painter:
    def __init__(self, colour: bool) -> None:
        self.colour = colour

    def __call__(self, role: str, text: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if self.colour else text


def defused(line: str) -> str:
    """CI runners act on `::name::` at the start of a line, and on `##[name]` anywhere in it."""
    return (
        re.sub(r"^(\s*):(?=:(?!: ))", r"\1\\:", re.sub(r"##(?=(?:vso|teamcity)?\[)", "# #", line))
        if "::" in line or "##" in line
        else line
    )


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(each) else 2 if east_asian_width(each) in "WF" else 1 for each in text)


def _in_full(findings: list[Finding], paint: Painter) -> Iterator[str]:
    finding = findings[0]
    number = str(finding.line)
    margin = " " * len(number)
    yield paint(finding.severity, f"{finding.severity}[{finding.rule}]") + paint("strong", f": {finding.message}")
    yield f"{margin} {paint('frame', '-->')} {printable(finding.path)}:{finding.line}:{finding.column}"
    if finding.excerpt:
        start = finding.column - finding.excerpt_column
        end = finding.end_column - finding.excerpt_column if finding.end_line == finding.line else len(finding.excerpt)
        lead = "..." * (finding.excerpt_column > 1)
        marks = "^" * max(_width(_shown(finding.excerpt[start:end])), 1)
        yield paint("frame", f" {margin} |")
        yield f"{paint('frame', f' {number} |')} {lead}{_shown(finding.excerpt)}"
        yield (
            f"{paint('frame', f' {margin} |')} "
            f"{' ' * _width(lead + _shown(finding.excerpt[:start]))}{paint(finding.severity, marks)}"
        )
    for each in finding.related:
        yield f"{margin} {paint('frame', ':::')} {printable(each.path)}:{each.line}:{each.column}  {each.message}"
    yield f"{paint('help', 'help')}: {finding.help}"
    yield from (f"{paint('frame', 'also')}: {line}" for line in other_places(findings))
    yield ""


def other_places(findings: list[Finding]) -> Iterator[str]:
    """Of all but the first. The places in one file share a line if they quote the same."""
    positions: dict[tuple[str, str], list[str]] = {}
    for each in findings[1:]:
        positions.setdefault((each.path, difference(findings[0], each)), []).append(f"{each.line}:{each.column}")
    for (path, quoted), own in positions.items():
        for start in range(0, len(own), _PLACES_IN_A_LINE):
            yield f"{printable(path)}:{', '.join(own[start : start + _PLACES_IN_A_LINE])}  {quoted}".rstrip()


def _in_short(finding: Finding, paint: Painter) -> str:
    label = paint(finding.severity, f"{finding.severity}[{finding.rule}]")
    return f"{printable(finding.path)}:{finding.line}:{finding.column}: {label} {finding.message}"


def render(report: Report, concise: bool, paint: Painter) -> list[str]:
    if concise:
        return [defused(_in_short(finding, paint)) for finding in report.findings]
    return [defused(line) for group in repeats(report.findings) for line in _in_full(group, paint)]


def statistics_table(counts: list[Count]) -> list[str]:
    width = max((len(f"{each.count:,}") for each in counts), default=0)
    fixes = (f"{each.fixable:,} with a fix" if each.fixable else "" for each in counts)
    return table(
        [[f"{each.count:{width},}", each.severity, each.rule, fix] for each, fix in zip(counts, fixes, strict=True)]
    )


def _stale_lines(report: Report, verbose: bool) -> list[str]:
    if not report.stale:
        return []
    listed = [f"stale: {printable(f'{shown(path)}: {key.rule} in {key.path}')}" for path, key in sorted(report.stale)]
    entries = "1 baseline entry is" if len(listed) == 1 else f"{len(listed):,} baseline entries are"
    return [*map(defused, listed if verbose else ()), f"{entries} stale; --write-baseline drops what is mended."]


def unchecked_lines(entries: Iterable[Unchecked]) -> list[str]:
    return [defused(f"unchecked: {printable(each.path)}:{each.line}: {each.reason}") for each in entries]


def summary(report: Report, verbose: bool) -> list[str]:
    is_listed = verbose or report.fails_unchecked
    lines = unchecked_lines(report.unchecked) if is_listed else []
    if verbose and not report.hooks:  # so that one can see where they were sought
        lines += (defused(f"read: {printable(shown(path))}") for path in sorted(report.examined))
    lines += _stale_lines(report, verbose)
    fixes = Counter(finding.fix.safe for finding in report.findings if finding.fix)
    offers = [f"--fix can try {fixes[True]:,}"] * bool(fixes[True])
    offers += [f"--fix --unsafe-fixes can try {fixes.total():,}"] * bool(fixes[False])
    lines += ["; ".join(offers) + "."] * bool(offers)
    levels = Counter(finding.severity for finding in report.findings)
    counts = ", ".join(plural(levels[level], level) for level in SEVERITIES if levels[level])
    found = f"{plural(len(report.findings), 'finding')} ({counts})" if counts else "No findings"
    asides = ((report.fixed, "fixed"), (report.suppressed, "suppressed"), (report.baselined, "in the baseline"))
    aside = "".join(f"; {count:,} {label}" for count, label in asides if count)
    unchecked = ""
    if report.unchecked:
        unchecked = f"; {plural(len(report.unchecked), 'place')} unchecked" + ("" if is_listed else " (see --verbose)")
    if not report.hooks:
        verb = "loaded" if report.fails or report.unchecked else "found"
        return [*lines, f"{found}{aside}; no hooks were {verb}{unchecked}."]
    covered = f"{plural(len(report.hooks), 'hook')} and {plural(len(report.scripts), 'script')}"
    return [*lines, f"{found} in {covered}{aside}{unchecked}."]


def table(rows: list[list[str]], indent: str = "") -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    padded = ([cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)] for row in cells)
    return [defused(indent + "  ".join(row).rstrip()) for row in padded]
