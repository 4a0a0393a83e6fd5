"""What can end a Stop hook's loop, apart from `stop_hook_active`. It must be something that the deciding tests read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from posixpath import basename

from hooklint.rules.helpers.evidence import command_line, is_of_the_transcript, members_of
from hooklint.rules.helpers.project_files import looks_of, name_in_project
from hooklint.rules.helpers.sites import Site, text_tests
from hooklint.scripts.analysis import (
    Analysis,
    Comparison,
    FileChange,
    FileText,
    Input,
    InstalledRun,
    KeyChange,
    Object,
    Outcome,
    Question,
    Sourced,
    Sources,
    Tag,
    Value,
    known_text,
    reads,
    wording,
)

_UNKNOWN_PATH = "\u2026"
_WHOLE_STATUS = r"git(?: -C \S+)? status(?: --porcelain| --short| -s)"
_ENTRY_TYPES = ("user", "human", "tool_use")  # of the transcript; the hook's own feedback starts a new user turn


def is_bounded(analysis: Analysis, outcome: Outcome, site: Site) -> bool:
    changes = [change for change in analysis.trace.every(FileChange) if change.how != "mode" and site.allows(change)]
    by_path: dict[str, list[FileChange]] = {}
    for change in changes:
        by_path.setdefault(wording(change.path), []).append(change)
    kept = {path: same for path, same in by_path.items() if path == _UNKNOWN_PATH or not _is_undone(same)}
    if any(change.how == "lock" for same in kept.values() for change in same):
        return True
    sourced = {_telling_part(wording(each.path)) for each in analysis.trace.every(Sourced)} - {_UNKNOWN_PATH}
    if not sourced.isdisjoint(map(_telling_part, by_path)):  # any variable may be its state
        return True
    consulted = _consulted_paths(analysis, site)
    own = {path for path in kept if any(_may_be_same(path, other) for other in consulted)}
    lasting = [change for change in changes if wording(change.path) in own]
    if lasting and not _only_records(analysis, site, lasting) and not _counts_up_to_blocking(analysis, site, lasting):
        return True
    if _needs_a_clean_tree(analysis, site) and any(_shows_in_git(analysis, same[-1]) for same in kept.values()):
        return True
    return _looks_at_the_turn(analysis, outcome, site)


def is_of_own_marker(analysis: Analysis, test: Sources) -> bool:
    """Whether a Stop hook's test looks only at files that the hook itself writes afterwards."""
    places = {read.span for read in reads(test, "file")}
    if not analysis.event.loop_guard or not places or not test.isdisjoint({Tag.COMMAND, Tag.UNFOLLOWED}):
        return False
    writes = [change for change in analysis.trace.every(FileChange) if change.how == "write"]
    first_written = {wording(change.path): change.order for change in reversed(writes)} | {_UNKNOWN_PATH: 0}
    looks = [look for look in looks_of(analysis) if look.span in places]
    return bool(looks) and all(look.order < first_written.get(wording(look.path), 0) for look in looks)


def _telling_part(path: str) -> str:
    """A name with a hole, such as the session's, is enough. Its folder is often a choice."""
    return basename(path) if _UNKNOWN_PATH in basename(path) else path


def _needs_a_clean_tree(analysis: Analysis, site: Site) -> bool:
    """The hook blocks only if `git status` prints nothing, about any file."""
    runs = (run for run in analysis.trace.every(InstalledRun) if re.fullmatch(_WHOLE_STATUS, command_line(run)))
    questions = (getattr(run.output, "question", None) for run in runs)
    return any(question and site.facts.get(question) == Question.FALSY for question in questions)


def _shows_in_git(analysis: Analysis, change: FileChange) -> bool:
    name, repository = name_in_project(change.path, analysis), analysis.hook.project.repository
    real = analysis.host.real(f"{analysis.host.root}/{name}") if name and not name.startswith(".git/") else None
    return bool(real and change.how != "remove" and not (repository and repository.ignores(real)))


def _consulted_paths(analysis: Analysis, site: Site) -> set[str]:
    places = {read.span for read in reads(site.tests, "file")}
    paths = [look.path for look in looks_of(analysis) if look.span in places and type(look.path) is not Input]
    runs = {read.span for read in reads(site.tests, "program")}  # a program may read the file that it is given
    given = (word for run in analysis.trace.every(InstalledRun) if run.span in runs for word in run.words[1:])
    return {*map(wording, paths), *(text for text in map(wording, given) if "/" in text)}


def _may_be_same(one: str, other: str) -> bool:
    """For a changed path and a consulted one. A folder that is listed counts as consulting what is in it."""
    if _UNKNOWN_PATH not in one + other:
        return one == other or one.startswith(f"{other}/")
    start, other_start = (text.partition(_UNKNOWN_PATH)[0] for text in (one, other))
    end, other_end = (text.rpartition(_UNKNOWN_PATH)[2] for text in (one, other))
    starts_alike = start.startswith(other_start) or other_start.startswith(start)
    return starts_alike and (end.endswith(other_end) or other_end.endswith(end) or one.startswith(f"{other}/"))


def _is_undone(same: list[FileChange]) -> bool:
    """The same run makes the file and removes it again, as with a lock or a temporary file."""
    if len(same) < 2 or same[-1].how != "remove" or same[0].how == "remove":
        return False
    return not any(cause.tested for cause in same[-1].cause.chain() if cause.depth > same[0].cause.depth)


def _texts_written(analysis: Analysis, site: Site, changes: list[FileChange]) -> list[Value]:
    paths = {wording(change.path) for change in changes}
    return [each.text for each in analysis.trace.every(FileText) if wording(each.path) in paths and site.allows(each)]


def _is_rewritten_from_itself(analysis: Analysis, site: Site, changes: list[FileChange]) -> bool:
    tested, texts = set(reads(site.tests, "file")), _texts_written(analysis, site, changes)
    is_plain = all(change.how == "write" for change in changes)
    return is_plain and bool(texts) and all(tested & text.sources for text in texts)


def _only_records(analysis: Analysis, site: Site, changes: list[FileChange]) -> bool:
    """The hook writes its state back, and has changed only fields that its decision does not read."""
    tested = {read.name[0] for read in reads(site.last_test, "key")}
    edits = [edit for edit in analysis.trace.every(KeyChange) if site.allows(edit)]
    if not tested or not edits or not all(edit.names for edit in edits):
        return False
    tested |= {read.name[0] for read in reads(site.tests, "key")}
    changed = {name for edit in edits for name in edit.names}
    changed.update(name for text in _texts_written(analysis, site, changes) for name in _laid_over(text))
    return tested.isdisjoint(changed) and _is_rewritten_from_itself(analysis, site, changes)


def _laid_over(value: Value) -> Iterator[str]:
    """The fields that a text spells out beside a copy of other data, as in `{...state, count}`."""
    if type(value) is Object and value.rest:
        yield from value.fields
    for member in members_of(value):
        yield from _laid_over(member)


def _counts_up_to_blocking(analysis: Analysis, site: Site, changes: list[FileChange]) -> bool:
    """The hook blocks once a count is high enough, and does not set it back."""
    counted = set(reads(site.tests, "file"))
    needs_high: list[bool] = []
    for test in analysis.trace.every(Comparison):
        sources = test.subject.sources
        if test.op in ("less", "greater") and counted & sources and Tag.CLOCK not in sources:
            answer = site.facts.get(analysis.host.question(test.key))
            if answer is not None:
                needs_high.append((answer == Question.FALSY) == (test.op == "less"))
    if not needs_high or not all(needs_high) or analysis.trace.every(KeyChange):
        return False
    texts = _texts_written(analysis, site, changes)
    is_reset = any(known_text(text) is not None and not text.sources & counted for text in texts[-1:])
    holds_more = any(wording(text).strip(f"{_UNKNOWN_PATH}0123456789 \n") for text in texts)  # than the count
    return all(change.how == "write" for change in changes) and bool(texts) and not is_reset and not holds_more


def _looks_at_the_turn(analysis: Analysis, outcome: Outcome, site: Site) -> bool:
    """The decision rests on the transcript's turns or tool calls, or on whether it holds the hook's own reason."""
    if not is_of_the_transcript(site.tests):
        return False
    said = outcome.verdict.reason or outcome.verdict.effects.get("context")
    reason = wording(said) if said else ""
    tests = [test for test in text_tests(analysis) if is_of_the_transcript(test.subject.sources)]
    for literal in (str(test.literal.value) for test in tests):
        if any(kind in literal for kind in _ENTRY_TYPES) or (len(literal) > 8 and literal in reason):
            return True
    return not tests  # it is read in a way that we do not follow
