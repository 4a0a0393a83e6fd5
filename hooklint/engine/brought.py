"""The errors and warnings that one edit has brought."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from hooklint.core.errors import MAX_CONFIG_BYTES, LimitError, UsageError
from hooklint.core.finding import Finding
from hooklint.core.source import Source
from hooklint.engine.baseline import fingerprint
from hooklint.engine.check import surviving, with_room
from hooklint.engine.reach import Reach
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.project.files import Files
from hooklint.project.paths import config_folder, is_within


def brought_by_edit(reach: Reach, setup: Setup, former_text: Callable[[Source], str | None]) -> list[Finding]:
    """`former_text` gives the file as it was before the edit, or None if it is new. Raises OutOfTime."""
    now = Workspace(setup)
    observer = now.files.observer
    try:
        findings = observer.into({}, lambda: with_room(lambda: _findings(now, reach)))
    finally:
        now.memory.save()
    if not reach.includes_file(observer.everything) or not findings:
        return []
    before = now.viewing(_former_files(now.files, reach.path, former_text))
    try:
        return _without(findings, with_room(lambda: _findings(before, reach)))
    except UsageError:  # the edit has mended the options or the baseline, and so brought no fault
        return []


def _former_files(files: Files, path: str, former_text: Callable[[Source], str | None]) -> Files:
    try:
        text = former_text(files.read(path, MAX_CONFIG_BYTES))
    except (OSError, UnicodeError, LimitError):
        text = None
    return files.with_texts({files.real(path): text})


def _findings(workspace: Workspace, reach: Reach) -> list[Finding]:
    """Folders that `check` passes over, such as those of tests, count only if the session is in one."""
    roots = [
        root
        for root in reach.roots
        if (is_within(reach.folder, root) or workspace.discovery.is_reached(root))
        and not workspace.options_for(root).excludes(root + "/")
    ]
    projects = [project for root in roots for project in workspace.projects_rooted_at(root)]
    named = [reach.folder, *[config_folder()] * reach.is_in_config]
    inspections = workspace.inspect(workspace.with_user_settings(projects, named))
    pairs = surviving(workspace, inspections, Target(frozenset([*roots, *named]))).pairs
    return [finding for _, finding in pairs if finding.severity != "note"]


def _without(findings: list[Finding], old: list[Finding]) -> list[Finding]:
    """Each old finding accounts for one: first those under the same test, then any with the same text."""
    for length in (4, 3):
        spare = Counter(_identity(each)[:length] for each in old)
        wanted = Counter(_identity(each)[:length] for each in findings)
        findings, old = _beyond(findings, spare, length), _beyond(old, wanted, length)
    return findings


def _beyond(findings: list[Finding], allowance: Counter[tuple[str, ...]], length: int) -> list[Finding]:
    left = []
    for finding in findings:
        allowance[_identity(finding)[:length]] -= 1
        if allowance[_identity(finding)[:length]] < 0:
            left.append(finding)
    return left


def _identity(finding: Finding) -> tuple[str, ...]:
    return finding.path, finding.severity, fingerprint(finding), finding.context
