"""Applies fixes in memory until none is left, and only then writes."""

from __future__ import annotations

import os
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import groupby

from hooklint.core.edits import apply_edits
from hooklint.core.errors import MAX_CONFIG_BYTES
from hooklint.core.finding import Finding, Fix
from hooklint.core.source import Source
from hooklint.engine.check import Report, check_target
from hooklint.engine.diff import unified_diff
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.engine.writing import write_atomically
from hooklint.project.files import Files, absolute, relative

_MAX_ROUNDS = 16
_TRIAL = 0.1  # the share of a round that a smaller batch counts as
# If a round of fixes brings more of these, the fixes were wrong.
_BREAKAGE = (
    "invalid-json",
    "invalid-frontmatter",
    "duplicate-key",
    "duplicate-handler",
    "script-syntax-error",
    "malformed-json-output",
    "competing-updated-input",
    "blanket-allow",
    "internal-error",
)


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """As many of the fixes as can be applied together; the others wait for the next round."""
    taken: dict[str, list[tuple[int, int]]] = {}
    chosen, real = [], cache(os.path.realpath)
    for fix in dict.fromkeys(fixes):
        places = [(taken.setdefault(real(each.path), []), each.start, each.end) for each in fix.replacements]
        if not any(_collides(*place) for place in places):
            chosen.append(fix)
            for ranges, start, end in places:
                insort(ranges, (start, end))
    return chosen


def _collides(ranges: list[tuple[int, int]], start: int, end: int) -> bool:
    index = bisect_left(ranges, (start, end))
    return any(
        other_start <= end and start <= other_end for other_start, other_end in ranges[max(index - 1, 0) : index + 1]
    )


class _Fixer:
    def __init__(self, setup: Setup, target: Target) -> None:
        self.setup = setup
        self.target = target
        self.originals: dict[str, Source] = {}
        self.names: dict[str, str] = {}
        self.files = Files()

    def check(self, overlay: dict[str, str], executable: set[str]) -> Report:
        self.files = Files()
        self.files.overlay, self.files.made_executable = overlay, executable
        return check_target(Workspace(self.setup, self.files), self.target)

    def name(self, path: str) -> str:
        """Links can give one file several paths; the first stands for all."""
        return self.names.setdefault(os.path.realpath(path), absolute(path))

    @property
    def edited(self) -> dict[str, str]:
        return {path: self.files.overlay[path] for path in self.originals if path in self.files.overlay}

    def apply(self, fixes: list[Fix]) -> Report:
        edits: dict[str, list[tuple[int, int, str]]] = {}
        for each in (each for fix in fixes for each in fix.replacements):
            edits.setdefault(self.name(each.path), []).append((each.start, each.end, each.text))
        overlay = dict(self.files.overlay)
        for path, changes in edits.items():
            source = self.files.read(path, MAX_CONFIG_BYTES)
            self.originals.setdefault(path, source)
            overlay[path] = overlay[os.path.realpath(path)] = apply_edits(source.text, changes)
        executable = {absolute(fix.make_executable) for fix in fixes if fix.make_executable}
        return self.check(overlay, self.files.made_executable | executable)

    def converge(self, unsafe: bool) -> tuple[Report, int]:
        """After a round that does harm, ever fewer fixes are tried at once, until the one to refuse is found."""
        report, fixed = self.check({}, set()), 0
        refused: dict[tuple[str, str, str], str] = {}
        batch: int | None = None
        rounds = 0.0
        while rounds < _MAX_ROUNDS:
            wanted = [
                each
                for each in report.findings
                if each.fix and (unsafe or each.fix.safe) and _identity(each) not in refused
            ]
            fixes = compatible(each.fix for each in wanted if each.fix)[:batch]
            if not fixes:
                break
            before, applied = self.files, set(fixes)
            after = self.apply(fixes)
            rounds += 1 if batch is None else _TRIAL
            if not (harm := _breakage(after.findings) - _breakage(report.findings)):
                report, fixed = after, fixed + sum(each.fix in applied for each in wanted)
                continue
            self.files, batch = before, len(fixes) // 2 or None
            if batch is None:
                refused |= {_identity(each): f"`{min(harm)[1]}`" for each in wanted if each.fix in applied}
        findings = (each._replace(fix=None) if _identity(each) in refused else each for each in report.findings)
        notices = (
            f"{each.path}:{each.line}: not fixed, since the fix would bring on {refused[_identity(each)]}"
            for each in report.findings
            if _identity(each) in refused
        )
        return report._replace(findings=tuple(findings), notices=tuple(notices)), fixed

    def write(self) -> list[str]:
        """Returns a notice for each file that was left as it is."""
        notices, edited, executable = [], self.edited, []
        for path in dict.fromkeys((*edited, *self.files.made_executable)):
            try:
                if reason := self.write_text(path) if path in edited else None:
                    notices.append(f"{relative(path, absolute('.'))}: not fixed, since {reason}")
                elif path in self.files.made_executable:
                    set_execute_bit(path)
                    executable.append(path)
            except OSError as error:
                notices.append(f"{relative(path, absolute('.'))}: not fixed, since {error.strerror}")
        mark_executable(executable, Workspace(self.setup))
        return notices

    def write_text(self, path: str) -> str | None:
        original = self.originals[path]
        if original.text.encode(original.encoding, "surrogateescape") != original.data:
            return "its encoding could not be kept"
        with open(path, "rb") as handle:
            if handle.read() != original.data:
                return "it changed in the meantime"
        write_atomically(path, self.files.overlay[path].encode(original.encoding, "surrogateescape"))
        return None

    def diffs(self) -> Iterable[str]:
        for path, text in self.edited.items():
            yield unified_diff(relative(path, absolute(".")), self.originals[path].text, text)
        for name in (relative(path, absolute(".")) for path in self.files.made_executable):
            yield f"diff --git a/{name} b/{name}\nold mode 100644\nnew mode 100755\n"


def _identity(finding: Finding) -> tuple[str, str, str]:
    return finding.path, finding.rule, finding.anchor


def _breakage(findings: Iterable[Finding]) -> Counter[tuple[str, str]]:
    return Counter((each.path, each.rule) for each in findings if each.rule in _BREAKAGE)


def set_execute_bit(path: str) -> None:
    mode = os.stat(path).st_mode
    os.chmod(path, mode | (mode & 0o444) >> 2)


def mark_executable(paths: list[str], workspace: Workspace) -> None:
    """In git's index."""
    for repository, own in groupby(sorted(paths), workspace.discovery.repository):
        if repository:
            repository.mark_executable(own)


def fix_target(setup: Setup, target: Target, unsafe: bool, write: bool) -> Report:
    """The findings are those that remain; without `write`, those that would."""
    fixer = _Fixer(setup, target)
    report, fixed = fixer.converge(unsafe)
    if not write:
        return report._replace(fixed=fixed, diffs=tuple(fixer.diffs()))
    if notices := fixer.write():
        return fixer.check({}, set())._replace(notices=tuple(notices))
    return report._replace(fixed=fixed)
