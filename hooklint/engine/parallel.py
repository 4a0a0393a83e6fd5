"""Works through many targets, on all cores."""

from __future__ import annotations

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator

from hooklint.core.errors import UsageError
from hooklint.engine.check import Report, check_target
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.engine.writing import signals_held

Job = Callable[[Setup, Target], Report]
_WORTH_A_POOL = 6  # targets
_MAX_GARBAGE = 1_500_000  # objects


def check_afresh(setup: Setup, target: Target) -> Report:
    return check_target(Workspace(setup), target)


def are_apart(targets: list[Target]) -> bool:
    """Whether each is a repository, or the rest of a folder of them, so that no two can fix one file."""
    return all(target.apart or os.path.exists(f"{path}/.git") for target in targets for path in target.paths)


def _do(job: Job, setup: Setup, target: Target) -> Report:
    if gc.get_count()[0] > _MAX_GARBAGE:  # the command line has turned the collector off
        gc.collect()
    return job(setup, target)


def _end_with_parent() -> None:
    """However the parent ends, even by SIGKILL, its workers follow; one that is writing a file finishes that first."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers for all
    with signals_held():  # which the thread inherits, so that signals wait for the main one
        threading.Thread(target=watch, daemon=True).start()


def for_each_target(job: Job, setup: Setup, targets: list[Target], side_by_side: bool = True) -> Iterator[Report]:
    """Yields each target's report as it is done."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if cores < 2 or len(targets) < _WORTH_A_POOL or not side_by_side:
        yield from (_do(job, setup, target) for target in targets)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    setup = setup._replace(flags=dict(setup.flags))
    pool = ProcessPoolExecutor(min(cores, 8), initializer=_end_with_parent)
    waits = True
    try:
        yield from (done.result() for done in as_completed([pool.submit(_do, job, setup, each) for each in targets]))
    except BrokenExecutor:
        raise UsageError("a worker was ended from outside, perhaps for lack of memory") from None
    except KeyboardInterrupt:  # the process is about to end, and the workers with it
        waits = False
        raise
    finally:
        pool.shutdown(wait=waits, cancel_futures=True)
