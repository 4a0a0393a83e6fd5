"""Whether a hook does the same in two drafts, which a safe fix must show.

Equal conduct is not enough, since the analysis may be blind in the same way twice. So the text of each edit must also
have been evaluated to something known, with no unread code before it, and no script may be able to tell that its own
path is spelled in a new way.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from hooklint.core.source import Source, Span
from hooklint.engine.gate.conduct import Conduct, Deeds
from hooklint.engine.gate.draft import Draft
from hooklint.engine.gate.own_path import may_see_own_path
from hooklint.engine.gate.places import Place, PlaceIndex
from hooklint.scripts.analysis import (
    Analysis,
    Choice,
    Const,
    FileChange,
    FileRead,
    FileTest,
    FolderChange,
    Launch,
    ProgramRun,
    Read,
    SplitAgain,
    SplitPath,
    Text,
    Value,
    known_text,
    parts_of,
    shebang_of,
)

UNSURE = "hooklint cannot show that the hook would do the same"


class Difference(NamedTuple):
    reason: str
    place: Place | None = None  # in the later draft
    is_doubt: bool = False


class _Use(NamedTuple):
    """Words that are given to a program or taken as a path."""

    place: Place
    values: list[Value]


class Comparison:
    def __init__(self, before: Draft, old: Analysis, after: Draft, new: Analysis) -> None:
        self.before, self.old = before, old
        self.after, self.new = after, new

    def differences(self, edits: Iterable[Place], own: set[Place]) -> Iterator[Difference]:
        """`edits` are all in the hook's text, by their new places. The analysis must have reached the `own` ones."""
        watchful = list(self._watchful_launches())
        for launch in watchful:
            yield Difference(
                "the script may notice that its own path is now absolute", self.after.place(launch.span), True
            )
        # Such a script is sure to pass on its path in the new spelling. What else changes decides about an unsafe fix.
        old, new = Conduct(self.old, bool(watchful)), Conduct(self.new, bool(watchful))
        yield from self._changed(old.starts(), new.starts(), "start other programs, or give them other arguments")
        yield from self._changed(old.file_uses(), new.file_uses(), "use other files")
        yield from self._changed(old.results(), new.results(), "print or exit in another way")
        if len(set(self.new.trace.gaps)) > len(set(self.old.trace.gaps)):
            yield Difference(UNSURE)
        yield from self._new_splits()
        for edit in edits:
            if not self._is_understood(edit, must_be_reached=edit in own):
                yield Difference(UNSURE, edit)
            elif self._follows_unread_code(edit):
                yield Difference("earlier code may change the folder, a variable or how words are split", edit, True)

    def _moved(self, span: Span) -> Place:
        return self.before.place(span).moved(self.after.shifts)

    def _changed(self, old: Deeds, new: Deeds, what: str) -> Iterator[Difference]:
        if list(old) == list(new):
            return
        places = [self.after.place(span) for deed, span in new.items() if deed not in old]
        places += (self._moved(span) for deed, span in old.items() if deed not in new)
        yield from (Difference(f"the hook would {what}", place) for place in places)
        if not places:
            yield Difference("the hook would do things in another order")

    def _new_splits(self) -> Iterator[Difference]:
        """The analysis supposes a folder without spaces, where a split does not show."""
        earlier = PlaceIndex((self._moved(span), span) for span in _splits(self.old))
        for place in map(self.after.place, _splits(self.new)):
            if not earlier.at(place):
                yield Difference("the hook would break in a folder with a space in its name", place)

    # The edited text

    @cached_property
    def _uses(self) -> PlaceIndex[_Use]:
        trace, place = self.new.trace, self.after.place
        uses = [_Use(place(run.span), list(run.words)) for run in trace.every(ProgramRun)]
        uses += (_Use(place(launch.span), [Const(launch.path)]) for launch in trace.launches)
        paths: tuple[FileTest | FileRead | FileChange | FolderChange, ...] = (
            *trace.every(FileTest),
            *trace.every(FileRead),
            *trace.every(FileChange),
            *trace.every(FolderChange),
        )
        uses += (_Use(place(each.span), [each.path]) for each in paths)
        return PlaceIndex((use.place, use) for use in uses)

    @cached_property
    def _reads(self) -> PlaceIndex[Read]:
        return PlaceIndex((self.after.place(read.span), read) for read in self.new.trace.reads if read.kind == "env")

    def _is_understood(self, edit: Place, must_be_reached: bool) -> bool:
        """Whether the edited text has a known value each time that it is evaluated."""
        reads, uses = set(self._reads.at(edit)), self._uses.at(edit)
        if not all(self._is_certain(read.name[0]) for read in reads):
            return False
        around = [use for use in uses if use.place.start <= edit.start and edit.end <= use.place.end] or uses
        if not around:  # as among the arguments of a function, which are seen only in what it does with them
            return self.new.is_complete if reads else not must_be_reached
        narrowest = min(use.place.end - use.place.start for use in around)
        for use in around:
            if use.place.end - use.place.start == narrowest and not all(map(_is_known, use.values)):
                from_edit = [
                    part for value in use.values for part in parts_of(value) if not reads.isdisjoint(part.sources)
                ]
                if not from_edit or not all(map(_is_known, from_edit)):
                    return False
        return True

    def _is_certain(self, variable: str) -> bool:
        """The analysis takes the user's own variable to be unset where it has a default. It may hold anything."""
        hook = self.new.hook
        return hook.is_given(variable) or variable in hook.project.env or variable in ("HOME", "PWD")

    # Code that was not read

    @cached_property
    def _unread(self) -> list[Place]:
        """Where anything may happen to a shell: at a gap that is not in a program of its own, such as an `eval`."""
        trace, place = self.new.trace, self.after.place
        runs = (run for run in trace.every(ProgramRun) if known_text(run.words[0]) is not None)
        children = PlaceIndex((place(run.span), run) for run in runs)
        gaps = {gap.span for gap in trace.gaps if self.new.language_at(gap.span) == "shell"}
        return [place(gap) for gap in gaps if not any(_is_in(gap, run.span) for run in children.at(place(gap)))]

    def _follows_unread_code(self, edit: Place) -> bool:
        """It may have changed the folder, or the variable that the edit uses."""
        if not self._unread:
            return False
        loads = [each for each in self.new.trace.launches if each.how == "source"]
        libraries = {self.after.files.real(each.real) for each in loads if each.real}
        places = (self.after.place(each.span) for each in loads)
        follows_a_load = any(place.path == edit.path and place.end < edit.start for place in places)
        for gap in self._unread:
            if gap.path == edit.path:
                if gap.start < edit.start:
                    return True
            elif edit.path in libraries or (follows_a_load and gap.path in libraries):
                return True
        return False

    # A script's own path

    @cached_property
    def _libraries(self) -> list[Source]:
        """The files that are loaded into a process, and do not only run as one."""
        launches = self.new.trace.launches
        programs = {each.real for each in launches} - {each.real for each in launches if each.how == "source"}
        return [source for path, source in self.new.trace.scripts.items() if path not in programs]

    def _watchful_launches(self) -> Iterator[Launch]:
        trace, earlier = self.new.trace, Conduct(self.old).spellings()
        for spelling, launch in Conduct(self.new).spellings().items():
            script = trace.scripts.get(launch.real or "")
            if spelling in earlier or script is None:
                continue
            language = trace.languages.get(script)
            program = "bash" if launch.how == "source" else launch.program or shebang_of(script)[0]
            sources = [
                script,
                *(each for each in self._libraries if language and trace.languages.get(each) == language),
            ]
            paths = {self.after.files.real(each.path) for each in sources}
            is_all = language is not None and not any(gap.path in paths for gap in self._unread)
            if may_see_own_path(program, sources, is_all):
                yield launch


def _is_in(inner: Span, outer: Span) -> bool:
    return inner.source is outer.source and outer.start <= inner.start and inner.end <= outer.end


def _splits(analysis: Analysis) -> list[Span]:
    return [*analysis.places(SplitPath), *analysis.places(SplitAgain)]


def _is_known(value: Value) -> bool:
    if isinstance(value, Choice):
        return all(_is_known(arm) for _, arm in value.arms)
    return all(map(_is_known, value.parts)) if isinstance(value, Text) else isinstance(value, Const)
