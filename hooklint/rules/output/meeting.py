"""Whether two prints can be in one run, where the analysis has not tied their tests together."""

from __future__ import annotations

from collections.abc import Collection
from itertools import product, starmap

from hooklint.rules.helpers.sites import Site, needs_a_match
from hooklint.scripts.analysis import NO_CAUSE, Cause, Question, Read, Tag, Write, reads


def can_meet(one: Write, other: Write) -> bool:
    """False if each has a test of its own on the same thing, as for two suffixes: those may exclude each other."""
    first, second = _own_tests(one, other), _own_tests(other, one)
    matches = (filter(_has_matched, own) for own in (first, second))
    return _agree(first[0], second[0]) and all(starmap(_agree, product(*matches)))


def must_meet(one: Write, other: Write) -> bool:
    """Whether each run that gets to one of them gets to the other."""
    return NO_CAUSE in (_own_tests(one, other)[0], _own_tests(other, one)[0])


def _has_matched(test: Cause) -> bool:
    """And in the input itself, not in a file that it names."""
    return needs_a_match(test.learned) and Tag.COMMAND not in test.sources and not reads(test.sources, "file")


def _agree(*tests: Cause) -> bool:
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


def _own_tests(write: Write, other: Write) -> list[Cause]:
    """The tests that lead to the one write, and not to the other, the innermost first."""
    known, shared = Site(other.span, other).facts.items(), set(map(id, other.cause.chain()))
    own = (test for test in write.cause.chain() if test.tested and id(test) not in shared)
    return [test for test in own if not _is_among(test, known)] or [NO_CAUSE]


def _is_among(test: Cause, known: Collection[tuple[Question, int]]) -> bool:
    return bool(test.learned) and all(pair in known for pair in test.learned.items())
