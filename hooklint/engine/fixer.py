"""`--fix` and `--diff`: what the gate lets through is written, or shown."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator

from hooklint.core.finding import Finding, Fix
from hooklint.core.programs import ProgramError
from hooklint.core.source import Source, per_source
from hooklint.core.text import printable
from hooklint.engine.check import Report, check_target, with_room
from hooklint.engine.diff import can_be_shown, file_diff, mode_diff
from hooklint.engine.gate.draft import Draft, Proposal
from hooklint.engine.gate.keeper import MAX_TRIALS, Hold, Keeper
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.engine.writing import signals_held, write_atomically
from hooklint.project.git import Repository
from hooklint.project.paths import shown

Key = tuple[str, int, int, str]  # of a finding: its path, line, column and rule
Failures = dict[str, str]  # by real path, why a file was not changed
_UNPRINTABLE = "a diff cannot hold a line here as it is, such as one with a secret; --fix makes the change"


def fix_target(workspace: Workspace, target: Target, unsafe: bool, write: bool, tries_rest: bool = False) -> Report:
    """The findings are those that remain. Without `write`, those that would. `tries_rest` tries their fixes too."""
    first = with_room(lambda: Draft(workspace, target, lambda each: each.projects(target)))
    keeper = Keeper(first, _why_unwritable if write else _why_unprintable)
    keeper.admit(unsafe)
    draft = keeper.draft
    holds = {_key(finding): hold for located, finding in draft.findings if (hold := keeper.hold(located))}
    notices = [_notice(path, line, hold) for (path, line, _, _), hold in holds.items()]
    failures = _write(draft) if write else {}
    notices += (f"{shown(path)}: not fixed, since {reason}" for path, reason in failures.items())
    # What is reported after a write is what the disk and git's index really hold.
    latest = draft.workspace
    if write and keeper.passed:
        latest = Workspace(workspace.setup)
    report = check_target(latest, target)
    if tries_rest:
        report = with_tried_fixes(report, latest, target)
    return report._replace(
        findings=tuple(_with_verdict(finding, holds.get(_key(finding))) for finding in report.findings),
        fixed=sum(len(proposal.findings) for proposal in keeper.passed if proposal.paths.isdisjoint(failures)),
        diffs=() if write else tuple(_diffs(draft, holds)),
        notices=tuple(notices),
    )


def check_with_tried_fixes(workspace: Workspace, target: Target) -> Report:
    return with_tried_fixes(check_target(workspace, target), workspace, target)


def with_tried_fixes(report: Report, workspace: Workspace, target: Target) -> Report:
    """For a format that carries the edits. Its reader may apply any one of them, so each must pass the gate alone."""
    if not any(finding.fix for finding in report.findings):
        return report
    draft = with_room(lambda: Draft(workspace, target, lambda each: each.projects(target)))
    passed: dict[Fix, Fix] = {}
    for proposal in with_room(lambda: draft.proposals)[:MAX_TRIALS]:
        if verdict := Keeper(draft).admit_one(proposal):
            fixes = (finding.fix for _, finding in proposal.findings if finding.fix)
            passed |= {fix: fix._replace(safe=verdict == "safe") for fix in fixes}
    findings = (each._replace(fix=passed.get(each.fix)) if each.fix else each for each in report.findings)
    return report._replace(findings=tuple(findings))


def _diffs(draft: Draft, holds: dict[Key, Hold]) -> Iterator[str]:
    for path, file in draft.edited.items():
        yield file_diff(shown(path), file.original, file.text)
    for path in sorted(draft.files.made_executable):
        yield mode_diff(shown(path))
    for (path, line, _, rule), hold in holds.items():
        if hold.reason == _UNPRINTABLE:
            yield f"# Left out: the fix for {rule} at {printable(path)}:{line}\n"


def _key(finding: Finding) -> Key:
    return finding.path, finding.line, finding.column, finding.rule


def _notice(path: str, line: int, hold: Hold) -> str:
    return f"{path}:{line}: not fixed{' without --unsafe-fixes' if hold.is_doubt else ''}, since {hold.reason}"


def _with_verdict(finding: Finding, hold: Hold | None) -> Finding:
    if hold is None or finding.fix is None:
        return finding
    return finding._replace(fix=finding.fix._replace(safe=False) if hold.is_doubt else None)


@per_source
def _keeps_its_encoding(source: Source) -> bool:
    return source.text.encode(source.encoding, "surrogateescape") == source.data


def _why_unwritable(draft: Draft, proposal: Proposal) -> str | None:
    """Asked before the trial, so that what is written is what was tried."""
    for path in {place.path for place, _ in proposal.edits} - draft.edited.keys():
        if draft.files.is_read_only(path):
            return "the file is read-only"
        if not _keeps_its_encoding(draft.sources[path]):
            return "the file's encoding could not be kept"
    return None


def _why_unprintable(draft: Draft, proposal: Proposal) -> str | None:
    if reason := _why_unwritable(draft, proposal):
        return reason
    is_shown = all(can_be_shown(draft.sources[place.path], place.start, place.end) for place, _ in proposal.edits)
    return None if is_shown else _UNPRINTABLE


def _write(draft: Draft) -> Failures:
    """The fixes were tried together, so none is written if a file has changed since."""
    paths = [*draft.edited, *sorted(draft.files.made_executable)]
    if stale := [path for path, file in draft.edited.items() if _bytes_of(path) != file.original.data]:
        others = dict.fromkeys(paths, f"{shown(stale[0])} changed in the meantime")
        return others | dict.fromkeys(stale, "it changed in the meantime")
    failures: Failures = {}
    with signals_held():
        for path, file in draft.edited.items():
            try:
                write_atomically(path, file.text.encode(file.original.encoding, "surrogateescape"))
            except OSError as error:
                failures[path] = str(error.strerror)
            except UnicodeError:
                failures[path] = "its encoding could not be kept"
    executable = sorted(draft.files.made_executable - failures.keys())
    return failures | make_executable(executable, draft.workspace.setup)


def _bytes_of(path: str) -> bytes | None:
    try:
        with open(path, "rb") as handle:
            return handle.read()
    except OSError:
        return None


def make_executable(paths: list[str], setup: Setup) -> Failures:
    """On disk and in git's index."""
    discovery = Workspace(setup).discovery
    failures: Failures = {}
    tracked: dict[Repository, list[str]] = {}
    for path in paths:
        try:
            mode = os.stat(path).st_mode
            os.chmod(path, mode | (mode & 0o444) >> 2)
        except OSError as error:
            failures[path] = str(error.strerror)
            continue
        if os.name != "nt" and not os.stat(path).st_mode & stat.S_IXUSR:
            failures[path] = "its file system keeps no execute bit"
        elif repository := discovery.repository(path):
            tracked.setdefault(repository, []).append(path)
    for repository, own in tracked.items():
        try:
            repository.mark_executable(own)
        except ProgramError as error:
            unchanged = filter(repository.lacks_execute_bit, own)
            failures |= dict.fromkeys(unchanged, f"git's index was not changed: {error}")
    return failures
