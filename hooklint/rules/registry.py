"""What a rule is. Its one parameter's type says what it is run on, and its docstring is its documentation."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from hooklint.core.edits import Edit, Repair
from hooklint.core.finding import Severity
from hooklint.core.source import Span
from hooklint.project.hook import Hook
from hooklint.project.project import Project
from hooklint.rules.study import Study

FAMILIES = (
    "Configuration",
    "Permissions",
    "Matching",
    "Launch",
    "Exit status",
    "Output",
    "Input",
    "Token cost",
    "Platforms",
    "hooklint itself",
)


class Problem(NamedTuple):
    """`level` replaces the rule's own. With `unless_shared`, another registration of the same code excuses it."""

    span: Span
    message: str
    help: str
    repair: Repair | None = None
    level: Severity | None = None
    related: Sequence[tuple[Span, str]] = ()
    hook: Hook | None = None
    unless_shared: bool = False
    topic: Hashable = None  # tells apart problems of one rule at one place, which are otherwise shown as one
    is_habit: bool = False  # all in a file that have this message are shown as one


class Survey(NamedTuple):
    """A project with the study of each of its command hooks."""

    project: Project
    studies: list[Study]


class Example(NamedTuple):
    is_bad: bool
    place: str  # a file's path, or `script|command|handler|group on EVENT [MATCHER]`
    text: str


class Rule(NamedTuple):
    name: str
    family: str
    level: Severity
    is_default: bool
    subject: str
    check: Callable[[Any], Iterable[Problem]]
    further: tuple[Callable[[Any], Iterable[Problem]], ...] = ()  # checks of other subjects
    hardens: bool = False  # the hook works in the usual case

    @property
    def parts(self) -> list[Rule]:
        """One for each subject."""
        return [self, *(self._replace(subject=_subject_of(check), check=check) for check in self.further)]

    @property
    def _doc(self) -> str:
        from inspect import cleandoc

        return cleandoc(self.check.__doc__ or "") + "\n"

    @property
    def summary(self) -> str:
        return (self.check.__doc__ or "").partition("\n")[0]

    @property
    def explanation(self) -> str:
        return re.split(r"(?m)^Bad \(", self._doc.partition("\n")[2])[0].strip()

    @property
    def examples(self) -> list[Example]:
        found, place = [], ""
        for kind, named, body in re.findall(r"(?m)^(Bad|Good)(?: \((.*)\))?:\n((?:    .*\n|\n(?=    ))+)", self._doc):
            place = named or place
            found.append(Example(kind == "Bad", place, re.sub(r"(?m)^    ", "", body).rstrip() + "\n"))
        return found


RULES: dict[str, Rule] = {}
Check = TypeVar("Check", bound=Callable[..., Iterable[Problem]])


def _subject_of(check: Callable[..., object]) -> str:
    return str(next(iter(check.__annotations__.values())))


def _name_of(check: Callable[..., object]) -> str:
    return check.__name__.replace("_", "-")


def also(main: Callable[..., object]) -> Callable[[Check], Check]:
    """Adds a check of another subject to a rule."""

    def register(check: Check) -> Check:
        rule = RULES[_name_of(main)]
        RULES[rule.name] = rule._replace(further=(*rule.further, check))
        return check

    return register


def family(name: str) -> Callable[..., Callable[[Check], Check]]:
    """The decorator for one family's rules."""

    def rule(level: Literal["error", "warning", "note", "off"], hardens: bool = False) -> Callable[[Check], Check]:
        def register(check: Check) -> Check:
            subject, title = _subject_of(check), _name_of(check)
            severity = "warning" if level == "off" else level
            RULES[title] = Rule(title, name, severity, level != "off", subject, check, hardens=hardens)
            return check

        return register

    return rule


def replace(span: Span, text: str, safe: bool = False) -> Repair:
    return Repair(f"Replace with `{text}`", [Edit(span, text)], safe)
