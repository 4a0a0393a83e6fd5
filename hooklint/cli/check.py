"""What `hooklint check` does once its arguments are read."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from hooklint import __version__
from hooklint.cli.console import as_text, complaint, emit, with_progress
from hooklint.cli.repeat import CHECKOUT_VARIABLES, Printout, Repeater, print_out
from hooklint.cli.streams import wants_colour
from hooklint.core.errors import MAX_CONFIG_BYTES, UsageError
from hooklint.core.source import Source
from hooklint.core.text import plural, printable
from hooklint.engine.baseline import write_baselines
from hooklint.engine.check import Report, check_target, combine, is_failure
from hooklint.engine.parallel import Job, are_apart, for_each_target
from hooklint.engine.studying import Pace
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.engine.workers import usable_cores
from hooklint.engine.writing import refuse_escape, write_atomically
from hooklint.project.files import Files
from hooklint.project.paths import absolute, shown
from hooklint.report import FORMATS, machine, text
from hooklint.report.ranking import statistics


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
    statistics: bool = False


def run_check(request: Request, repeater: Repeater | None) -> int:
    """Returns the exit status."""
    _refuse_conflicts(request)
    use_baseline = request.setup.use_baseline and not request.write_baseline
    store = repeater.store if repeater else None
    workspace = Workspace(request.setup._replace(use_baseline=use_baseline, store=store, pace=Pace(usable_cores())))
    observer = workspace.files.observer
    report, printout = observer.into({}, lambda: _check(request, workspace))
    print_out(printout)
    status = int(bool(report.diffs) if request.diff else report.fails and not request.write_baseline)
    writes = request.output_file or request.write_baseline or (not request.diff and (report.fixed or report.notices))
    if repeater and not writes and not request.stdin_filename:
        repeater.remember([observer.everything, *report.records], printout, status)
    return status


def _refuse_conflicts(request: Request) -> None:
    if request.diff and request.write_baseline:
        raise UsageError("--diff writes nothing, so it does not go with --write-baseline")
    if request.statistics and (request.diff or request.write_baseline or request.format not in FORMATS[:3]):
        raise UsageError("--statistics prints text or json, and goes with neither --diff nor --write-baseline")
    if request.stdin_filename and (request.paths or request.fix or request.diff or request.write_baseline):
        raise UsageError("--stdin-filename goes with no paths, fixes or --write-baseline")
    if request.output_file:
        refuse_escape(absolute(request.output_file), map(absolute, request.paths))


def _check(request: Request, workspace: Workspace) -> tuple[Report, Printout]:
    if request.stdin_filename:
        report = _check_stdin(request, workspace, absolute(request.stdin_filename))
        return report, _printout(report, request, workspace.files)
    targets = workspace.targets(request.paths, request.user)
    may_clash = request.fix and not request.diff and not are_apart(targets)
    reports = for_each_target(_job(request), workspace.setup, targets, side_by_side=not may_clash)
    report = combine(with_progress(reports, len(targets)))
    if not request.write_baseline:
        return report, _printout(report, request, workspace.files)
    for path, count in write_baselines(workspace, targets, report.findings, report.roots, report.examined):
        emit([f"Recorded {plural(count, 'finding')} in {printable(shown(path))}."])
    return report, []


def _job(request: Request) -> Job:
    carries_edits = request.format == "sarif" and not request.diff and not request.write_baseline
    if not (request.fix or request.diff or carries_edits):
        return check_target
    from hooklint.engine.fixer import check_with_tried_fixes, fix_target

    if request.fix or request.diff:
        return partial(fix_target, unsafe=request.unsafe_fixes, write=not request.diff, tries_rest=carries_edits)
    return check_with_tried_fixes


def _check_stdin(request: Request, workspace: Workspace, path: str) -> Report:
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


def _printout(report: Report, request: Request, files: Files) -> Printout:
    """An output file is written at once."""
    in_colour = wants_colour() and not request.output_file
    if request.diff:
        lines = [text.defused(line) for diff in report.diffs for line in diff.split("\n")[:-1]]
        remarks = [f"{plural(report.fixed, 'finding')} would be fixed."]
    else:
        lines, summary = (
            _in_format(report, request, files, text.Painter(in_colour)),
            text.summary(report, request.verbose),
        )
        lines += summary if request.format == "text" else []
        remarks = summary if _needs_summary_apart(report, request) else []
    printout = [(2, as_text(map(complaint, report.notices))), (1, as_text(lines, in_colour)), (2, as_text(remarks))]
    if request.output_file:
        write_atomically(absolute(request.output_file), printout.pop(1)[1].encode())
    return printout


def _needs_summary_apart(report: Report, request: Request) -> bool:
    name = request.format
    has_more_to_say = report.stale or (
        report.unchecked and (request.verbose or report.fails_unchecked or name == "gitlab")
    )
    return bool(request.output_file or name in ("concise", "github") or (has_more_to_say and name != "text"))


def _in_format(report: Report, request: Request, files: Files, paint: text.Painter) -> list[str]:
    name = request.format
    if request.statistics:
        counts = statistics(report.findings)
        return [machine.as_statistics(counts)] if name == "json" else text.statistics_table(counts)
    if name in ("text", "concise"):
        return text.render(report, name == "concise", paint)
    if name == "json":
        return [machine.as_json(report.findings, report.unchecked)]
    from hooklint.report import sarif, services

    checkout = services.Checkout(files, report.roots, [os.environ.get(each, "") for each in CHECKOUT_VARIABLES])
    if name == "sarif":
        return [sarif.as_sarif(report.findings, report.unchecked, checkout, __version__)]
    if name == "github":
        return list(services.as_github(report.findings, checkout))
    return [services.as_gitlab(report.findings, checkout)]
