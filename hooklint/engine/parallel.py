"""Works through many targets, on all cores."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterator
from functools import partial

from hooklint.engine import workers
from hooklint.engine.check import Report
from hooklint.engine.targets import Setup, Target, Workspace

Job = Callable[[Workspace, Target], Report]
_WORTH_A_POOL = 6  # targets
_MAX_GARBAGE = 1_500_000  # objects


def are_apart(targets: list[Target]) -> bool:
    """Whether each is a repository, or the rest of a folder of them, so that no two can fix one file."""
    return all(target.apart or os.path.exists(f"{path}/.git") for target in targets for path in target.paths)


def _do(job: Job, setup: Setup, target: Target) -> Report:
    if gc.get_count()[0] > _MAX_GARBAGE:  # the command line has turned the collector off
        gc.collect()
    workspace = Workspace(setup)
    observer = workspace.files.observer
    report = observer.into({}, lambda: job(workspace, target))
    return report._replace(records=(observer.everything,)) if setup.store else report


def for_each_target(job: Job, setup: Setup, targets: list[Target], side_by_side: bool = True) -> Iterator[Report]:
    """Yields each target's report as it is done."""
    cores = setup.pace.cores
    if cores < 2 or len(targets) < _WORTH_A_POOL or not side_by_side:
        return (_do(job, setup, target) for target in targets)
    # A worker takes on a helper for a large project, or one of those would keep all the others waiting.
    setup = setup._replace(flags=dict(setup.flags), pace=setup.pace._replace(cores=2))
    return workers.side_by_side(partial(_do, job, setup), targets, cores)
