"""The errors and warnings that one edit has brought."""

from __future__ import annotations

from collections.abc import Callable

from hooklint.core.errors import MAX_CONFIG_BYTES, LimitError, UsageError
from hooklint.core.finding import Finding
from hooklint.core.source import Source
from hooklint.engine.check import Survivors, surviving, with_room
from hooklint.engine.reach import Reach
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.project.files import Files
from hooklint.project.landmarks import find_top
from hooklint.project.paths import config_folder, is_within


def brought_by_edit(reach: Reach, setup: Setup, former_text: Callable[[Source], str | None]) -> list[Finding]:
    """`former_text` gives the file as it was before the edit, or None if it is new. Raises OutOfTime."""
    now = Workspace(setup)
    record = now.files.observer.everything
    try:
        findings = _findings(now, reach)
    except UsageError:  # bad options or a bad baseline, which matter only if the file does
        plain = Workspace(setup._replace(use_options=False, use_baseline=False), now.files)
        _findings(plain, reach)
        if reach.includes_file(record):
            raise
        return []
    if not reach.includes_file(record) or not findings:
        return []
    before = now.viewing(_former_files(now.files, reach.path, former_text))
    try:
        return _without(findings, _findings(before, reach))
    except UsageError:  # the edit has mended the options or the baseline, and so brought no fault
        return []


def _former_files(files: Files, path: str, former_text: Callable[[Source], str | None]) -> Files:
    try:
        text = former_text(files.read(path, MAX_CONFIG_BYTES))
    except (OSError, UnicodeError, LimitError):
        text = None
    return files.with_texts({files.real(path): text})


def _findings(workspace: Workspace, reach: Reach) -> list[Finding]:
    try:
        pairs = workspace.files.observer.into({}, lambda: with_room(lambda: _check(workspace, reach).pairs))
    finally:
        workspace.memory.save()
    return [finding for _, finding in pairs if finding.severity != "note"]


def _check(workspace: Workspace, reach: Reach) -> Survivors:
    """Folders that `check` passes over, such as those of tests, count only if the session is in one."""
    discovery, top = workspace.discovery, find_top(reach.folder, workspace.files)
    near = (root for root in reach.roots if is_within(reach.folder, root) or discovery.is_reached(root))
    found = sorted({*near, *(discovery.roots(top) if top else ())})  # outside a repository a search has no bound
    roots = [root for root in found if not workspace.options_for(root).excludes(root + "/")]
    projects = [project for root in roots for project in workspace.projects_rooted_at(root)]
    named = [reach.folder, *[config_folder()] * reach.is_in_config]
    inspections = workspace.inspect(workspace.with_user_settings(projects, named))
    return surviving(workspace, inspections, Target(frozenset([*roots, *named])))


def _without(findings: list[Finding], old: list[Finding]) -> list[Finding]:
    """Each old finding accounts for one on the same events: best under the same test, else by its text or its words."""
    likenesses: tuple[Callable[[Finding], object], ...] = (
        lambda each: (each.anchor, each.context),
        lambda each: each.anchor,
        lambda each: each.message,
    )
    for likeness in likenesses:
        spare: dict[object, list[Finding]] = {}
        for each in old:
            spare.setdefault((each.path, each.rule, each.severity, likeness(each)), []).append(each)
        findings = [
            each
            for each in findings
            if not _take(each, spare.get((each.path, each.rule, each.severity, likeness(each)), []))
        ]
        old = [each for alike in spare.values() for each in alike]
    return findings


def _take(finding: Finding, alike: list[Finding]) -> bool:
    index = next((at for at, each in enumerate(alike) if set(finding.events) <= set(each.events)), None)
    if index is not None:
        del alike[index]
    return index is not None
