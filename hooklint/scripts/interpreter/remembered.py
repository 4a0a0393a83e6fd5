"""Tests that can hold in several ways. Facts cannot say "this or that", so a question stands for the whole test."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hooklint.scripts.domain.choices import consequences
from hooklint.scripts.domain.values import Choice, Facts, Question, Value


def remember(test: Value, if_true: Facts, if_false: Facts) -> None:
    question = Question()
    question.test = test
    if_true[question], if_false[question] = Question.OTHER, Question.FALSY


def contradicts(facts: Facts, questions: Iterable[Question]) -> bool:
    """Whether one of these tests was passed one way, and by the facts could only go the other."""
    for question in questions:
        if question.test and (answer := facts.get(question)) in (Question.OTHER, Question.FALSY):
            if_true, if_false = consequences(question.test, facts)
            if (if_true if answer == Question.OTHER else if_false) is None:
                return True
    return False


class Remembered:
    """The tests that have been met, by the questions which they ask."""

    def __init__(self) -> None:
        self.met: set[Question] = set()
        self.asking: dict[Question, list[Question]] = {}

    def meet(self, learned: Facts) -> None:
        for question in learned:
            if question.test and question not in self.met:
                self.met.add(question)
                for asked in set(_questions_in(question.test)):
                    self.asking.setdefault(asked, []).append(question)

    def rule_out(self, learned: Facts, facts: Facts) -> bool:
        touched = [test for asked in learned for test in self.asking.get(asked, ()) if test in facts]
        touched += (question for question in learned if question.test)
        if not touched:
            return False
        together = facts | {question: mask & facts.get(question, -1) for question, mask in learned.items()}
        return contradicts(together, set(touched))


def _questions_in(test: Value) -> Iterator[Question]:
    if type(test) is Choice:
        yield test.question
        for _, arm in test.arms:
            yield from _questions_in(arm)
