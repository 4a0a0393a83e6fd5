"""Copies of values that are not tied to the originals, for another call or another round."""

from __future__ import annotations

from copy import copy

from hooklint.scripts.domain.origins import NOTHING, Sources
from hooklint.scripts.domain.values import ABSENT, Cell, Choice, List, Object, Question, Text, Unknown, Value, concat
from hooklint.scripts.interpreter.machine import Machine


class Renewal:
    """Copies values with new questions and new objects. What is the same on every call is kept."""

    def __init__(self, m: Machine, objects: dict[Cell, Value], old: Sources = NOTHING, new: Sources = NOTHING) -> None:
        self.pinned = m.state.pinned
        self.objects = objects  # the content of each object that is to be copied
        self.old, self.new = old, new  # the sources of the recorded call's arguments, and of this one's
        self.copies: dict[Value, Value] = {}
        self.questions: dict[Question, Question] = {}

    def __call__(self, value: Value) -> Value:
        if value not in self.copies:
            self.copies[value] = self.copy(value)
        return self.copies[value]

    def sources(self, value: Value) -> Sources:
        return value.sources - self.old | self.new if value.sources & self.old or not self.old else value.sources

    def copy(self, value: Value) -> Value:
        if type(value) is Unknown:
            made = copy(value)
            made.sources, made.question = self.sources(value), value.question and self.question(value.question)
            return made
        if type(value) is Choice:
            arms = tuple((mask, self(arm)) for mask, arm in value.arms)
            return Choice(self.question(value.question), arms, self.sources(value))
        if type(value) is Text:
            return concat(map(self, value.parts))
        if type(value) is List:
            return List(map(self, value.items), value.filled and self(value.filled))
        if type(value) is Object:
            fields = {name: self(field) for name, field in value.fields.items()}
            return Object(fields, value.keys, value.rest and self(value.rest), value.span)
        if type(value) is Cell and value in self.objects:
            self.copies[value] = cell = Cell(ABSENT)  # first, since an object may hold itself
            cell.initial, cell.label = self(self.objects[value]), value.label
            return cell
        return value

    def is_lasting(self, question: Question) -> bool:
        return question.unusual or question in self.pinned

    def question(self, old: Question) -> Question:
        if self.is_lasting(old):
            return old
        if old not in self.questions:
            self.questions[old] = made = copy(old)
            made.options, made.test = dict(old.options), None
            if old.implies is not None:
                made.implies = [{each: path[each] for each in filter(self.is_lasting, path)} for path in old.implies]
        return self.questions[old]


def another(m: Machine, value: Value) -> Value:
    """A value of the same shape, about which nothing has been learned."""
    return Renewal(m, {})(value)
