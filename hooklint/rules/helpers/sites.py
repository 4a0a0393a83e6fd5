"""Where a hook decides, and which tests lead there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.rules.helpers.intent import words_of
from hooklint.scripts.analysis import (
    MATCHED,
    NO_CAUSE,
    NOTHING,
    Analysis,
    Cause,
    Comparison,
    Const,
    Effect,
    Ending,
    Facts,
    FileChange,
    InstalledRun,
    Outcome,
    PatternTest,
    Question,
    Read,
    Sources,
    Tag,
    Value,
    World,
    Write,
    known_text,
    span_of,
)


class Site:
    """A place that prints or exits, in one outcome. What it gives may have been decided elsewhere, as by a `return`."""

    def __init__(self, span: Span, entry: Write | Ending) -> None:
        self.span = span
        self.entry = entry
        self.causes: Sequence[Cause] = [entry.cause, *entry.through]

    def passed(self) -> Iterator[Cause]:
        """The tests on the way, the innermost first."""
        return (each for cause in reversed(self.causes) for each in cause.chain() if each.tested)

    @cached_property
    def deciding_cause(self) -> Cause:
        return next((cause for cause in reversed(self.causes) if cause.earlier), self.causes[0])

    @cached_property
    def innermost(self) -> Cause:
        return next(self.passed(), NO_CAUSE)

    @property
    def last_test(self) -> Sources:
        """What the innermost test looked at."""
        return self.innermost.sources

    @cached_property
    def tests(self) -> Sources:
        """What all the tests on the way looked at."""
        return NOTHING.union(*(each.sources for cause in self.causes for each in cause.chain()))

    @property
    def tests_unknown_field(self) -> bool:
        """Whether a test on the way looks at a part of the input that we have lost track of."""
        chains = (each.sources for cause in self.causes for each in cause.chain())
        return any(Tag.PAYLOAD in sources and Tag.COMMAND not in sources for sources in chains)

    @cached_property
    def facts(self) -> Facts:
        """What the tests on the way have shown."""
        facts: Facts = {}
        for cause in self.causes:
            for each in cause.chain():
                for question, mask in each.learned.items():
                    facts[question] = facts.get(question, -1) & mask or mask
        return facts

    def allows(self, effect: Effect) -> bool:
        """Whether the effect can happen on a run that gets here."""
        learned = (pair for cause in effect.cause.chain() for pair in cause.learned.items())
        return all(mask & self.facts.get(question, -1) for question, mask in learned)


def deciding_site(outcome: Outcome) -> Site | None:
    """Where the script gives the verdict of this outcome."""
    verdict = outcome.verdict
    if verdict.reply and verdict.because not in ("status", "onFailure"):
        return Site(verdict.reply.key_span(verdict.because), verdict.reply.write)
    ending = outcome.ending
    return Site(ending.span, ending) if ending else None


def message_at(outcome: Outcome, site: Site) -> str:
    """What the hook says about a decision: under the deciding test, or else under tests of the same things."""
    before = list(takewhile(lambda entry: entry is not site.entry, outcome.entries))
    own = outcome.said(site.deciding_cause) or outcome.said(site.causes[0])
    grounds = {each for each in site.last_test if type(each) is Read}
    writes = own or [write for write in outcome.writes if grounds & Site(write.span, write).last_test]
    # The status may be given first: Python prints an exit's message later, and Node goes on after `exitCode`.
    cause = site.entry.cause
    return words_of(write for write in writes if write.cause is cause or write.span == site.span or write in before)


def needs_a_match(facts: Facts) -> bool:
    """Whether the input had to match or equal something for these facts to hold."""
    return facts.get(MATCHED) == Question.OTHER


def matches_the_call(site: Site) -> bool:
    return Tag.JUDGED in site.tests and needs_a_match(site.facts)


def has_just_matched(site: Site) -> bool:
    """Whether the innermost test has found something in the call."""
    return Tag.JUDGED in site.last_test and needs_a_match(site.innermost.learned)


def follows_a_block(analysis: Analysis, facts: Facts) -> bool:
    """Whether these facts hold only once a hook has continued the turn."""
    return not facts.get(analysis.host.looping, -1) & Question.FALSY


class Deeds(NamedTuple):
    """The places where a hook does something, from what matters most to what matters least."""

    objections: frozenset[Span]
    messages: frozenset[Span]
    actions: frozenset[Span]

    @property
    def main(self) -> int:
        """The index of the most important kind that the hook has."""
        return next((index for index, places in enumerate(self) if places), len(self) - 1)


def deeds_of(analysis: Analysis) -> Deeds:
    objections, messages = set[Span](), set[Span]()
    for outcome in analysis.outcomes:
        if outcome.verdict.objects_or_asks and (site := deciding_site(outcome)):
            objections.add((span_of(outcome.status_value) or site.span).in_file())
        said = [*outcome.stdout.texts, *outcome.stderr.texts]
        said += [reply.write for reply in outcome.stdout.replies if outcome.verdict.effects]
        messages.update(write.span.in_file() for write in said)
    actions = (*analysis.places(InstalledRun), *analysis.places(FileChange))
    return Deeds(frozenset(objections), frozenset(messages), frozenset(span.in_file() for span in actions))


def is_stuck_in(analysis: Analysis, world: World) -> bool:
    """Whether the hook then never does its main work, or always objects or fails."""
    without = analysis.supposing(world)
    deeds = deeds_of(analysis)
    if deeds[deeds.main] and not deeds_of(without)[deeds.main]:
        return len(without.trace.gaps) <= len(analysis.trace.gaps)
    always_fails = bool(without.usual) and all(map(_objects_or_fails, without.usual))
    return always_fails and not all(map(_objects_or_fails, analysis.outcomes))


def _objects_or_fails(outcome: Outcome) -> bool:
    return outcome.verdict.objects or bool(outcome.status)


class TextTest(NamedTuple):
    op: str  # that of a comparison, or `glob` or `regex`
    subject: Value
    literal: Const
    span: Span


def text_tests(analysis: Analysis) -> list[TextTest]:
    """The comparisons with a literal, and the tests against a known pattern."""
    tests = [TextTest(each.op, each.subject, each.literal, each.span) for each in analysis.trace.every(Comparison)]
    for each in analysis.trace.every(PatternTest):
        if (text := known_text(each.pattern.text)) is not None:
            op = "glob" if each.pattern.dialect in ("glob", "fnmatch") else "regex"
            start = "^" if each.anchoring != "search" and op == "regex" and not text.startswith("^") else ""
            tests.append(TextTest(op, each.subject, Const(start + text, span_of(each.pattern.text)), each.span))
    return tests
