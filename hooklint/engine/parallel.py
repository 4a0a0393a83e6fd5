"""Checks many targets on all cores."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator

from hooklint.engine.check import Report, check_target
from hooklint.engine.targets import Setup, Target, Workspace

_WORTH_A_POOL = 6  # targets
_MAX_GARBAGE = 1_500_000  # objects


def collect_garbage() -> None:
    """For a process that has turned the collector off, between two pieces of work."""
    if gc.get_count()[0] > _MAX_GARBAGE:
        gc.collect()


def _check(setup: Setup, target: Target) -> Report:
    report = check_target(Workspace(setup), target)
    collect_garbage()
    return report


def check_all(workspace: Workspace, targets: list[Target]) -> Iterator[Report]:
    """Yields each target's report as it is done."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if cores < 2 or len(targets) < _WORTH_A_POOL:
        yield from (check_target(workspace, target) for target in targets)
        return
    from concurrent.futures import ProcessPoolExecutor, as_completed

    setup = workspace.setup._replace(flags=dict(workspace.setup.flags))
    pool = ProcessPoolExecutor(min(cores, 8))
    try:
        yield from (done.result() for done in as_completed([pool.submit(_check, setup, target) for target in targets]))
    finally:
        pool.shutdown(cancel_futures=True)
