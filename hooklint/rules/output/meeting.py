"""Whether two prints can be in one run, where the analysis has not tied their tests together."""

from __future__ import annotations

from collections.abc import Collection

from hooklint.rules.helpers.sites import Site
from hooklint.scripts.analysis import NO_CAUSE, Cause, Question, Read, Tag, Write


def can_meet(one: Write, other: Write) -> bool:
    """False if each has a test of its own on the same thing, as for two suffixes: those may exclude each other."""
    tests = _own_test(one, other), _own_test(other, one)
    subjects = ({each[:2] for each in test.sources if type(each) is Read} for test in tests)
    ends = [each for each in map(_ends_found, tests) if each]
    if ("", "") in ends or any(map(_only_needs_a_value, tests)) or set.isdisjoint(*subjects):
        return True
    return len(ends) == 2 and (_implies(*ends) or _implies(*reversed(ends)))


def _implies(ends: tuple[str, str], other: tuple[str, str]) -> bool:
    return ends[0].startswith(other[0]) and ends[1].endswith(other[1])


def _is_direct(test: Cause) -> bool:
    """And not a test of a flag or a count that other tests have set."""
    return not any(asked.implies for asked in test.learned)


def _ends_found(test: Cause) -> tuple[str, str] | None:
    found = (asked.ends for asked, mask in test.learned.items() if asked.ends and not mask & Question.FALSY)
    return next(found, None) if _is_direct(test) else None


def _only_needs_a_value(test: Cause) -> bool:
    """It shows no more than that a field of the input is not empty."""
    is_of_the_input = Tag.EVENT_DATA in test.sources and test.sources.isdisjoint({Tag.JUDGED, Tag.COMMAND})
    return is_of_the_input and _is_direct(test) and all(mask == ~Question.FALSY for mask in test.learned.values())


def _own_test(write: Write, other: Write) -> Cause:
    """The innermost test that leads to the one write, and not to the other."""
    known, shared = Site(other.span, other).facts.items(), set(map(id, other.cause.chain()))
    own = (test for test in write.cause.chain() if test.tested and id(test) not in shared)
    return next((test for test in own if not _is_among(test, known)), NO_CAUSE)


def _is_among(test: Cause, known: Collection[tuple[Question, int]]) -> bool:
    return bool(test.learned) and all(pair in known for pair in test.learned.items())
