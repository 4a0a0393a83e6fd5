"""What becomes of a hook when one of its scripts cannot start."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.rules.helpers.evidence import consequence, first_launch, refusal_sites
from hooklint.rules.helpers.sites import deeds_of
from hooklint.scripts.analysis import Analysis, FileChange, FileTest, InstalledRun, Launch, World, known_text

_SCRIPT_ALONE = "that script does not run"
_MAX_LAUNCHES = 30  # each failure costs another analysis, so a hook with more is told only of the script


def is_optional(analysis: Analysis, launch: Launch) -> bool:
    """Whether the hook allows for the file's absence, and does not refuse then."""
    earlier = (test for test in analysis.trace.every(FileTest) if test.order < launch.order)
    is_handled = launch.is_tried or any(known_text(test.path) == launch.path for test in earlier)
    is_weighed = is_handled and _has_few_scripts(analysis)
    return not _new_block(analysis, analysis.supposing(_without(launch))) if is_weighed else is_handled


def _has_few_scripts(analysis: Analysis) -> bool:
    return len(analysis.trace.launches) <= _MAX_LAUNCHES


def _without(launch: Launch) -> World:
    status = {"python": 2, "sh": 2, "dash": 2, "source": 1}.get(launch.program, 127)
    return World(lost=launch.path, failing=(launch.path, status))


def cost_of_absence(analysis: Analysis, launch: Launch) -> str:
    alone = "that file is not loaded" if launch.how == "source" else _SCRIPT_ALONE
    return _cost(analysis, launch, _without(launch)) or alone


def cost_of_failure(analysis: Analysis, launch: Launch, status: int) -> str:
    alone = "the rest of this file is not loaded" if launch.how == "source" else _SCRIPT_ALONE
    return _cost(analysis, launch, World(failing=(launch.path, status))) or alone


def cost_of_crash(analysis: Analysis, span: Span, status: int) -> str:
    """For a fault that stops the program which holds the span."""
    path = span.source.path
    if path == analysis.hook.document.source.path:
        return _of_the_hook(analysis, status)
    launch = first_launch(analysis, path)
    return cost_of_failure(analysis, launch, status) if launch else "this module cannot be loaded"


def cost_of_late_crash(analysis: Analysis, span: Span, status: int) -> str:
    """For a fault before which the script may have done its work."""
    launch = first_launch(analysis, span.source.path) if _has_few_scripts(analysis) else None
    if launch and launch.how == "source":
        return cost_of_failure(analysis, launch, status)
    blocks = launch and _new_block(analysis, analysis.supposing(World(failing=(launch.path, status))))
    return "a run that gets this far fails" + (f", and blocks {analysis.event.action}" if blocks else "")


def _cost(analysis: Analysis, launch: Launch, world: World) -> str | None:
    """None if the rest of the hook goes on."""
    if not _has_few_scripts(analysis):
        return None
    failed = analysis.supposing(world)
    statuses = {outcome.status for outcome in failed.usual}
    only = next(iter(statuses)) if len(statuses) == 1 else None
    if _new_block(analysis, failed):
        return _of_the_hook(analysis, 2) if only else f"the hook fails with exit 2 and blocks {analysis.event.action}"
    work = (*failed.trace.every(InstalledRun), *failed.trace.every(FileChange), *failed.replies)
    is_all = launch.in_command and not work and all(each.path == launch.path for each in failed.trace.launches)
    return _of_the_hook(analysis, only) if is_all and only is not None else None


def _new_block(analysis: Analysis, failed: Analysis) -> bool:
    """Whether every run then ends with 2, or some at a place where none did."""
    if analysis.event.exit2 != "block" or analysis.hook.is_async:
        return False
    blocks = [outcome for outcome in failed.usual if outcome.status == 2]
    if len(blocks) in (0, len(failed.usual)):
        return bool(blocks)
    return bool(deeds_of(failed).objections - deeds_of(analysis).objections)


def _of_the_hook(analysis: Analysis, status: int) -> str:
    may_refuse = not analysis.is_complete or analysis.can_object or bool(refusal_sites(analysis))
    return consequence(analysis.hook, status, may_refuse)
