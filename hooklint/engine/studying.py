"""Gets through the hooks of a project that have not been studied: with little memory, and on all cores if it pays."""

from __future__ import annotations

import gc
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from hooklint.engine.memory import Packed, pack, unpack
from hooklint.engine.workers import side_by_side
from hooklint.rules.study import Study

_KEPT_ALIVE = 256  # analyses; of more hooks than that only the answers are kept
_WORTH_WORKERS = 0.2  # seconds, both spent and still expected
_SECONDS_A_TASK = 0.1


class Pace(NamedTuple):
    cores: int = 1
    deadline: float = float("inf")  # on the monotonic clock


class OutOfTime(Exception):
    """The deadline has passed. The studies that were finished can be kept."""


class Studying:
    """`examine` puts the first questions to one study. `rehearse` puts those that are likely to follow to several."""

    shared: Studying  # for the workers, which inherit it

    def __init__(
        self, studies: list[Study], examine: Callable[[Study], object], rehearse: Callable[[list[Study]], object]
    ) -> None:
        self.studies = studies
        self.examine = examine
        self.rehearse = rehearse

    def run(self, pace: Pace) -> None:
        """Several analyses are made before any is examined, so that git is asked about all their files at once."""
        started, total = time.monotonic(), len(self.studies)
        batch: list[Study] = []
        for done, study in enumerate(self.studies, 1):
            study.analyse()
            batch.append(study)
            now, left = time.monotonic(), total - done
            each, is_late = (now - started) / done, left and now > pace.deadline
            # Only on Linux is it safe to fork, and no other start would be quick enough.
            pays = min(done, left) * each > _WORTH_WORKERS and min(left, pace.cores) > 1 and sys.platform == "linux"
            if is_late or pays or not left or len(batch) == _KEPT_ALIVE:
                self._finish(batch, is_dropped=total > _KEPT_ALIVE or bool(is_late))
                batch = []
            if is_late:
                raise OutOfTime
            if pays:
                self._hand_out(done, min(int(_SECONDS_A_TASK / each) + 1, _KEPT_ALIVE), pace)
                return

    def _finish(self, batch: list[Study], is_dropped: bool) -> None:
        for study in batch:
            self.examine(study)
        if is_dropped:
            self.rehearse(batch)
            for study in batch:
                study.drop_analysis()
            gc.collect(0)  # what is young is mostly theirs, and the command line has turned the collector off

    def _hand_out(self, start: int, size: int, pace: Pace) -> None:
        Studying.shared, indexes = self, range(len(self.studies))
        tasks = [indexes[at : at + size] for at in indexes[start::size]]
        for task, results in side_by_side(_study_apart, tasks, pace.cores, forks=True):
            for index, packed in zip(task, results, strict=True):
                study = self.studies[index]
                if learnt := unpack(study.hook, packed):  # or else it is studied here after all
                    study.record, study.answers, study.sources = learnt.record, learnt.answers, learnt.sources
            if time.monotonic() > pace.deadline:
                raise OutOfTime


def _study_apart(task: range) -> tuple[range, list[Packed]]:
    shared = Studying.shared
    batch = [shared.studies[index] for index in task]
    for study in batch:
        study.analyse()
    shared._finish(batch, is_dropped=True)
    return task, list(map(pack, batch))
