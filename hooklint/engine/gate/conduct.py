"""What a hook does, as plain data that can be compared between two analyses."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_right
from collections.abc import Hashable, Iterator
from functools import cached_property

from hooklint.core.source import Span
from hooklint.scripts.analysis import (
    VIRTUAL,
    Analysis,
    Choice,
    Const,
    FileChange,
    FileRead,
    FileTest,
    FileText,
    FolderChange,
    Input,
    Json,
    Launch,
    List,
    Object,
    ProgramRun,
    Tag,
    Text,
    Value,
    known_text,
    program_name,
)

Deeds = dict[Hashable, Span]  # in their order, each with the place where it is first done
_PATH_TOOLS = ("dirname", "basename", "realpath", "readlink")  # what becomes of their results is compared instead


class Conduct:
    """With `is_loose`, a path in the project counts as the same whether it is spelled relative or absolute."""

    def __init__(self, analysis: Analysis, is_loose: bool = False) -> None:
        self.analysis = analysis
        self.trace = analysis.trace
        self.is_loose = is_loose
        self._shapes: dict[Value, Hashable] = {}

    def shape(self, value: Value) -> Hashable:
        """All unknown values have the same shape, so equal shapes show equality only where the edit plays no part."""
        if value not in self._shapes:
            self._shapes[value] = self._shape(value)
        return self._shapes[value]

    def _shape(self, value: Value) -> Hashable:
        if (text := known_text(value)) is not None:
            return self._spelling(text)
        if isinstance(value, Const):
            return repr(value.value)
        if isinstance(value, Text):
            return self._pieces(value)
        if isinstance(value, Choice):
            return frozenset(self.shape(arm) for _, arm in value.arms)
        if isinstance(value, Json):
            return ("json", self.shape(value.value))
        if isinstance(value, Object):
            return tuple((name, self.shape(field)) for name, field in value.fields.items())
        if isinstance(value, List):
            return tuple(map(self.shape, value.items))
        return ("input", value.path) if isinstance(value, Input) else None

    def _pieces(self, text: Text) -> Hashable:
        """Quotes move the borders between known pieces, so those are joined."""
        pieces: list[Hashable] = []
        known = ""
        for part in text.parts:
            if (own := known_text(part)) is None:
                pieces += [self._spelling(known), self.shape(part)]
                known = ""
            else:
                known += own
        return (*pieces, self._spelling(known))

    def _spelling(self, text: str) -> str:
        return re.sub(rf"{VIRTUAL}\d/project/|(?<![\w./])\./", "", text) if self.is_loose else text

    @cached_property
    def _program_texts(self) -> set[str]:
        return {source.text for source in self.trace.languages}

    def launch_by(self, run: ProgramRun) -> Launch | None:
        """The script that a run leads to, itself or through wrappers."""
        launches = self.trace.launches
        index = bisect_right(launches, run.order, key=lambda launch: launch.order)
        if index == len(launches):
            return None
        launch = launches[index]
        is_inside = launch.span.source is run.span.source and run.span.start <= launch.span.start < run.span.end
        hook = self.analysis.hook
        is_argument = hook.is_exec_form and run.span.source is hook.words[0] and launch.span.source in hook.words
        return launch if is_inside or is_argument else None

    def script_word(self, run: ProgramRun) -> int | None:
        """Which of a run's words names its script."""
        launch = self.launch_by(run)
        naming = (at for at, word in enumerate(run.words) if launch and _resolved(word, run) == launch.path)
        return next(naming, None)

    def _words(self, run: ProgramRun) -> Iterator[Hashable]:
        script = self.script_word(run)
        is_path_tool = program_name(known_text(run.words[0]) or "") in _PATH_TOOLS
        for index, word in enumerate(run.words):
            if index == script or (is_path_tool and index):
                yield _resolved(word, run) or self.shape(word)
            elif known_text(word) in self._program_texts:
                yield "a program, whose own deeds are compared"
            else:
                yield self.shape(word)

    def starts(self) -> Deeds:
        deeds: Deeds = {}
        for run in self.trace.every(ProgramRun):
            if known_text(run.words[0]) == "pwd":  # it only spells the folder, as an anchored path does
                continue
            variables = tuple((name, self.shape(value)) for name, value in run.environment.items())
            deeds.setdefault((tuple(self._words(run)), self.shape(run.folder), variables, run.in_background), run.span)
        for launch in self.trace.launches:
            deeds.setdefault((launch.path, launch.how, launch.program), launch.span)
        return deeds

    def file_uses(self) -> Deeds:
        deeds: Deeds = {}
        for test in self.trace.every(FileTest):
            deeds.setdefault((self.shape(test.path), "test", test.kind), test.span)
        for read in self.trace.every(FileRead):
            deeds.setdefault((self.shape(read.path), "read"), read.span)
        for change in self.trace.every(FileChange):
            deeds.setdefault((self.shape(change.path), change.how), change.span)
        for text in self.trace.every(FileText):
            deeds.setdefault((self.shape(text.path), "text", self.shape(text.text)), text.span)
        for move in self.trace.every(FolderChange):
            deeds.setdefault((self.shape(move.path), "enter"), move.span)
        return deeds

    def results(self) -> Deeds:
        deeds: Deeds = {}
        for outcome in self.analysis.outcomes:
            for write in outcome.writes:
                deeds.setdefault((write.channel, self.shape(write.value)), write.span)
            place = outcome.ending.span if outcome.ending else self.analysis.hook.span
            deeds.setdefault((outcome.status, outcome.verdict.decision, self.analysis.tools_of(outcome)), place)
        return deeds

    def spellings(self) -> dict[Hashable, Launch]:
        """Each launch, by its script and the way in which the script is given its own path."""
        found: dict[Hashable, Launch] = {}
        for run in self.trace.every(ProgramRun):
            launch, index = self.launch_by(run), self.script_word(run)
            if launch and index is not None:
                found[launch.path, known_text(run.words[index])] = launch
        spelled = set(found.values())
        for launch in self.trace.launches:
            if launch not in spelled and (launch.how == "source" or launch.in_command):
                found[launch.path, Tag.CWD in launch.sources] = launch
        return found


def _resolved(word: Value, run: ProgramRun) -> str | None:
    text, folder = known_text(word), known_text(run.folder)
    if not text or (folder is None and not text.startswith("/")):
        return None
    return posixpath.normpath(posixpath.join(folder or "/", text))
