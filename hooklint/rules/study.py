"""What has been learnt about one hook, as plain data that outlives its analysis."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, cast

from hooklint.core.edits import Repair, in_files
from hooklint.core.errors import MAX_CONFIG_BYTES, LimitError
from hooklint.core.observation import BY_CHANCE, Record
from hooklint.core.source import Source, Span
from hooklint.project.hook import Hook
from hooklint.scripts.analysis import Analysis, Gap

Answer = TypeVar("Answer")
Given = TypeVarTuple("Given")


class Outline(NamedTuple):
    scripts: dict[str, Span]  # the files that the analysis entered, by their paths
    gaps: list[Gap]


class Study:
    """A rule that compares several hooks puts its questions here, and the analysis is made only for a new question.

    An answer may rest on the analysis, the question's arguments and `Root.circumstances`, but not on other hooks. It is
    made of tuples, lists, sets, tables, constants and spans. Its spans come back in files, and its hooks as None.
    """

    def __init__(self, hook: Hook) -> None:
        self.hook = hook
        self.start_over()

    def start_over(self) -> None:
        self.record: Record = {}
        self.answers: dict[Hashable, Any] = {}
        self.sources: dict[str, Source] = {}  # those that the answers have spans in
        self._analysis: Analysis | None = None

    def passed_to(self, hook: Hook) -> Study:
        """For an equal handler in another version of the project."""
        heir = Study(hook)
        heir.record, heir.answers, heir.sources = {**self.record}, {**self.answers}, {**self.sources}
        return heir

    def analyse(self) -> Analysis:
        if self._analysis is None:
            self._analysis = self.hook.project.files.observer.into(self.record, lambda: Analysis(self.hook))
        return self._analysis

    def drop_analysis(self) -> None:
        self._analysis = None

    def remember(self, key: Hashable, work: Callable[[], Answer]) -> Answer:
        if key not in self.answers:
            self.answers[key] = self.hook.project.files.observer.into(self.record, lambda: self._settled(work()))
        return cast("Answer", self.answers[key])

    def ask(self, question: Callable[[Analysis, *Given], Answer], *given: *Given) -> Answer:
        key = (question.__module__, question.__name__, given)
        if key in self.answers:
            return self.answers[key]  # type: ignore[no-any-return]
        return self.remember(key, lambda: question(self.analyse(), *given))

    def ask_all(self, question: Callable[[Analysis, *Given], Iterable[Answer]], *given: *Given) -> list[Answer]:
        key = (question.__module__, question.__name__, given)
        if key in self.answers:
            return self.answers[key]  # type: ignore[no-any-return]
        return self.remember(key, lambda: list(question(self.analyse(), *given)))

    def _settled(self, value: Any) -> Any:
        if type(value) is Span:
            value = value.in_file()
            if self.sources.get(value.source.path) is not value.source:
                self._rest_on(value.source)
            return value
        if type(value) is Repair:
            edits = in_files(value.edits)
            return None if edits is None else value._replace(edits=self._settled(edits))
        if isinstance(value, tuple | list | set | frozenset):
            return getattr(value, "_make", type(value))(map(self._settled, value))
        if isinstance(value, dict):
            return {self._settled(key): self._settled(each) for key, each in value.items()}
        return None if isinstance(value, Hook) else value

    def _rest_on(self, source: Source) -> None:
        self.sources[source.path] = source
        if not self.has_current_sources([source]):  # it is no file's text
            self.record[BY_CHANCE] = True

    def has_current_sources(self, sources: Iterable[Source]) -> bool:
        with suppress(OSError, UnicodeError, LimitError):
            return all(self.hook.project.files.read(each.path, MAX_CONFIG_BYTES) is each for each in sources)
        return False

    # What the engine itself asks

    @property
    def outline(self) -> Outline:
        return self.ask(_outline)

    def depends_on(self, span: Span) -> bool:
        """Whether the text at a place in a script is part of what this hook reads, prints or exits with."""
        return any(
            each.source is span.source and each.start < span.end and span.start < each.end for each in self.places
        )

    @property
    def places(self) -> list[Span]:
        return self.ask_all(_places_in_scripts)


def _outline(analysis: Analysis) -> Outline:
    last_at_each_place = {gap.span: gap for gap in analysis.trace.gaps}.values()
    scripts = {path: source.whole for path, source in analysis.trace.scripts.items()}
    return Outline(scripts, list(last_at_each_place))


def _places_in_scripts(analysis: Analysis) -> Iterable[Span]:
    return (span for span in analysis.telling_places() if span.source is not analysis.hook.document.source)


def users_by_script(studies: Iterable[Study]) -> dict[str, list[Study]]:
    users: dict[str, list[Study]] = {}
    for study in studies:
        for path in study.outline.scripts:
            users.setdefault(path, []).append(study)
    return users
