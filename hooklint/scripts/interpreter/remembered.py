"""Tests that can hold in several ways. Facts cannot say "this or that", so a question stands for the whole test."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator

from hooklint.scripts.domain.choices import learn, narrow
from hooklint.scripts.domain.values import Choice, Const, Facts, Question, Value


def recall(test: Value, named: Callable[[Hashable], Question]) -> tuple[Question, int, int]:
    """The question for a test, with its answers for true and false. The same test, or its negation, shares it."""
    first = _first_leaf(test)
    question = named(("test", _shape(test, first)))
    question.test = question.test or test
    is_negated = _first_leaf(question.test) != first
    return (question, Question.FALSY, Question.OTHER) if is_negated else (question, Question.OTHER, Question.FALSY)


def _first_leaf(test: Value) -> bool:
    while type(test) is Choice:
        test = test.arms[0][1]
    return type(test) is Const and bool(test.value)


def _shape(test: Value, first: bool) -> Hashable:
    if type(test) is Choice:
        return test.question, *((mask, _shape(arm, first)) for mask, arm in test.arms)
    return bool(test.value) == first if type(test) is Const else object()


def _way_to(test: Value, wanted: bool, facts: Facts, so_far: Facts) -> Facts | None:
    """Answers that agree with the facts and make the test go as wanted, if there are any."""
    if type(test) is not Choice:
        return so_far if type(test) is not Const or bool(test.value) == wanted else None
    for mask, arm in test.arms:
        if type(arm) is Const and bool(arm.value) != wanted:
            continue
        learned = narrow(test.question, mask, facts)
        if learned is not None and learn(learned, so_far) and (way := _way_to(arm, wanted, facts, learned)):
            return way
    return None


def _disagree(way: Facts, facts: Facts) -> bool:
    for question, mask in way.items():  # noqa: SIM110, a generator is twice as slow
        if not mask & facts.get(question, -1):
            return True
    return False


class Remembered:
    """The tests that have been met, by the questions which they ask."""

    def __init__(self) -> None:
        self.met: set[Question] = set()
        self.asking: dict[Question, list[Question]] = {}
        self.ways: dict[tuple[Question, int | None], Facts] = {}  # the last that was found, which mostly still holds

    def meet(self, learned: Facts) -> None:
        for question in learned:
            if question.test and question not in self.met:
                self.met.add(question)
                for asked in set(_questions_in(question.test)):
                    self.asking.setdefault(asked, []).append(question)

    def rule_out(self, learned: Facts, facts: Facts) -> bool:
        touched = {test for asked in learned for test in self.asking.get(asked, ()) if test in facts}
        touched.update(question for question in learned if question.test)
        if not touched:
            return False
        together = facts | {question: mask & facts.get(question, -1) for question, mask in learned.items()}
        return self.contradict(together, touched)

    def contradict(self, facts: Facts, questions: Iterable[Question]) -> bool:
        """Whether one of these tests was passed one way, and by the facts could only go the other."""
        for question in questions:
            if question.test and (answer := facts.get(question)) in (Question.OTHER, Question.FALSY):
                way = self.ways.get((question, answer))
                if way is None or _disagree(way, facts):
                    way = _way_to(question.test, answer == Question.OTHER, facts, {})
                    if way is None:
                        return True
                    self.ways[question, answer] = way
        return False


def _questions_in(test: Value) -> Iterator[Question]:
    if type(test) is Choice:
        yield test.question
        for _, arm in test.arms:
            yield from _questions_in(arm)
