"""What `hooklint check` does once its arguments are read."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from hooklint import __version__
from hooklint.cli.console import as_text, emit, painter, with_progress
from hooklint.core.errors import MAX_CONFIG_BYTES, UsageError
from hooklint.core.source import Source
from hooklint.core.text import displayable, plural, printable
from hooklint.engine.baseline import write_baselines
from hooklint.engine.check import Report, check_target, combine, is_failure
from hooklint.engine.parallel import are_apart, check_afresh, for_each_target
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.engine.writing import refuse_escape, write_atomically
from hooklint.project.paths import absolute, shown
from hooklint.report import machine, text


class Request(NamedTuple):
    paths: Sequence[str] = ()
    format: str = "text"
    setup: Setup = Setup()
    user: bool = False
    output_file: str | None = None
    stdin_filename: str | None = None
    fix: bool = False
    unsafe_fixes: bool = False
    diff: bool = False
    write_baseline: bool = False
    verbose: bool = False


def run_check(request: Request) -> int:
    """Returns the exit status."""
    if request.diff and request.write_baseline:
        raise UsageError("--diff writes nothing, so it does not go with --write-baseline")
    if request.output_file:
        refuse_escape(absolute(request.output_file), map(absolute, request.paths))
    workspace = Workspace(request.setup._replace(use_baseline=False) if request.write_baseline else request.setup)
    if request.stdin_filename:
        report = _check_stdin(request, workspace, absolute(request.stdin_filename))
    else:
        targets = workspace.targets(request.paths, request.user)
        carries_edits = request.format == "sarif" and not request.diff and not request.write_baseline
        if request.fix or request.diff:
            from hooklint.engine.fixer import fix_target

            fix = partial(fix_target, unsafe=request.unsafe_fixes, write=not request.diff, tries_rest=carries_edits)
            reports = for_each_target(fix, workspace.setup, targets, side_by_side=request.diff or are_apart(targets))
        elif carries_edits:
            from hooklint.engine.fixer import check_with_tried_fixes

            reports = for_each_target(check_with_tried_fixes, workspace.setup, targets)
        else:
            reports = for_each_target(check_afresh, workspace.setup, targets)
        report = combine(with_progress(reports, len(targets)))
        if request.write_baseline:
            for path, count in write_baselines(workspace, targets, report.findings, report.roots, report.examined):
                emit([f"Recorded {plural(count, 'finding')} in {printable(shown(path))}."])
            return 0
    emit((text.defused(f"hooklint: {displayable(notice)}") for notice in report.notices), sys.stderr)
    if request.diff:
        lines = [line for diff in report.diffs for line in diff.split("\n")[:-1]]
        _deliver(list(map(text.defused, lines)), request.output_file)
        emit([f"{plural(report.fixed, 'finding')} would be fixed."], sys.stderr)
        return int(bool(report.diffs))
    _print(report, request)
    return int(report.fails)


def _check_stdin(request: Request, workspace: Workspace, path: str) -> Report:
    if request.paths or request.fix or request.diff or request.write_baseline:
        raise UsageError("--stdin-filename goes with no paths, fixes or --write-baseline")
    try:
        workspace.files.overlay[path] = Source.decode(path, sys.stdin.buffer.read(MAX_CONFIG_BYTES + 1)).text
    except UnicodeError:
        raise UsageError("standard input is not text") from None
    report = check_target(workspace, Target.at(path))
    if request.format == "sarif":
        from hooklint.engine.fixer import with_tried_fixes

        report = with_tried_fixes(report, workspace, Target.at(path))
    own = tuple(finding for finding in report.findings if absolute(finding.path) == path)
    fails = any(is_failure(each, workspace.options_for(each.root)) for each in own)
    return report._replace(findings=own, fails=fails or report.fails_unchecked)


def _print(report: Report, request: Request) -> None:
    name, summary = request.format, text.summary(report, request.verbose)
    if name in ("text", "concise"):
        lines = text.render(report, name == "concise", text.Painter(False) if request.output_file else painter())
    elif name == "github":
        lines = list(machine.as_github(report.findings))
    elif name == "sarif":
        lines = [machine.as_sarif(report.findings, report.unchecked, __version__)]
    elif name == "json":
        lines = [machine.as_json(report.findings, report.unchecked)]
    else:
        lines = [machine.as_gitlab(report.findings)]
    _deliver(lines + summary if name == "text" else lines, request.output_file)
    has_more_to_say = report.unchecked and (request.verbose or report.fails_unchecked or name == "gitlab")
    if request.output_file or name in ("concise", "github") or (has_more_to_say and name != "text"):
        emit(summary, sys.stderr)


def _deliver(lines: list[str], output_file: str | None) -> None:
    if output_file is None:
        emit(lines)
    else:
        write_atomically(absolute(output_file), as_text(lines).encode())
