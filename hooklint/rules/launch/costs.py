"""What becomes of a hook when one of its scripts cannot start."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.rules.helpers.evidence import consequence, refusal_sites
from hooklint.scripts.analysis import Analysis, FileTest, Launch, World, known_text

_SCRIPT_ALONE = "that script does not run"


def is_tested_first(analysis: Analysis, launch: Launch) -> bool:
    earlier = (test for test in analysis.trace.every(FileTest) if test.order < launch.order)
    return any(known_text(test.path) == launch.path for test in earlier)


def cost_of_absence(analysis: Analysis, launch: Launch) -> str:
    if launch.how == "source":
        return "that file is not loaded"
    if is_tested_first(analysis, launch):
        return "that script is skipped"
    return cost_of_failure(analysis, launch, 2 if launch.program in ("python", "sh", "dash") else 127)


def cost_of_failure(analysis: Analysis, launch: Launch, status: int) -> str:
    """The command may handle the status, or go on to other scripts."""
    if not launch.in_command:
        return _SCRIPT_ALONE
    failed = analysis.supposing(World(failing=(launch.path, status)))
    statuses = {outcome.status for outcome in failed.usual}
    has_other_work = any(other.path != launch.path for other in failed.trace.launches) or failed.replies
    if statuses == {2} or (len(statuses) == 1 and None not in statuses and not has_other_work):
        return _of_the_hook(analysis, statuses.pop() or 0)
    return _SCRIPT_ALONE


def cost_of_crash(analysis: Analysis, span: Span, status: int) -> str:
    """For a fault that stops the program which holds the span."""
    launches, path = analysis.trace.launches, span.source.path
    if path == analysis.hook.document.source.path:
        return _of_the_hook(analysis, status)
    launch = next((each for each in launches if each.real == path), None)
    if launch and launch.how == "source":
        return "the rest of this file is not loaded"
    return cost_of_failure(analysis, launch, status) if launch else "this module cannot be loaded"


def _of_the_hook(analysis: Analysis, status: int) -> str:
    may_refuse = not analysis.is_complete or analysis.can_object or bool(refusal_sites(analysis))
    return consequence(analysis.hook, status, may_refuse)
