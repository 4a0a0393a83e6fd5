"""Work on several cores."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from hooklint.core.errors import UsageError
from hooklint.engine.writing import signals_held

Item = TypeVar("Item")
Result = TypeVar("Result")
_MAX_WORKERS = 8


def usable_cores() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MAX_WORKERS)


def _end_with_parent() -> None:
    """However the parent ends, even by SIGKILL, its workers follow; one that is writing a file finishes that first."""
    import threading
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers for all
    with signals_held():  # which the thread inherits, so that signals wait for the main one
        threading.Thread(target=watch, daemon=True).start()


def side_by_side(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, forks: bool = False
) -> Iterator[Result]:
    """Yields each result as it is done. With `forks`, the workers start with this process's memory."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork" if forks else None), _end_with_parent)
    waits = True
    try:
        yield from (done.result() for done in as_completed([pool.submit(work, each) for each in items]))
    except BrokenExecutor:
        raise UsageError("a worker was ended from outside, perhaps for lack of memory") from None
    except KeyboardInterrupt:  # the process is about to end, and the workers with it
        waits = False
        raise
    finally:
        pool.shutdown(wait=waits, cancel_futures=True)
