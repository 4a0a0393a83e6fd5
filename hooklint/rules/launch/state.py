"""Files that decide a verdict, and that the hook loses sight of."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.core.text import code
from hooklint.rules.helpers.evidence import field_in, follows_the_model, refusal_grounds, refusal_sites
from hooklint.rules.helpers.project_files import finds_file, looks_of, name_in_project, project_has
from hooklint.rules.helpers.words import FOLDER_MARKS
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    Tag,
    Value,
    known_text,
    leaves,
    parts_of,
    reads,
    span_of,
    wording,
)

rule = family("Launch")


@rule("warning", hardens=True)
def relative_state_path(analysis: Analysis) -> Iterator[Problem]:
    """The working directory stands for the project's root, for a file that decides the verdict.

    The working directory and the input's `cwd` follow the model's `cd`. The hook then finds no marker, policy or state
    file, and decides as if there were none. A search up the folders, and files that each package has, such as
    `package.json`, are left alone. It is a warning if the root has the file, or if it belongs in `.claude` and
    the hook refuses nothing without it. Otherwise it is a note, and so is a file that is not hidden under the input's
    own `cwd`.

    Bad (script on PreToolUse Bash):
        if [ -f .claude/freeze ]; then echo "The release is frozen" >&2; exit 2; fi
    Good:
        if [ -f "$CLAUDE_PROJECT_DIR/.claude/freeze" ]; then echo "The release is frozen" >&2; exit 2; fi
    """
    trace, looks = analysis.trace, looks_of(analysis)
    is_found_relatively = any(each.in_command and Tag.CWD in each.sources for each in trace.launches)
    if not looks or is_found_relatively or not follows_the_model(analysis.hook):
        return
    found_from_there = {each.real for each in trace.launches if Tag.CWD in each.sources}  # they run only in the root
    looks = [look for look in looks if look.span.source.path not in found_from_there]
    relative: dict[Span, tuple[str, Value]] = {}
    elsewhere: list[tuple[Span, str]] = []
    for look in looks:
        for path in leaves(look.path, {}):
            if name := _below_working_directory(path, analysis):
                relative.setdefault(look.span, (name, path))
            else:
                elsewhere.append((look.span, wording(path)))
    deciding = {read.span for read in reads(refusal_grounds(analysis), "file")} if relative else ()
    searches = {span for span, (name, _) in relative.items() if (span, f"{analysis.host.root}/{name}") in elsewhere}
    lost = [
        (span, name, path)
        for span, (name, path) in relative.items()
        if span in deciding
        and not any(place == span or other.endswith(f"/{name}") for place, other in elsewhere)
        and _belongs_to_the_root(name, analysis)
        and not (searches and _follows_a_search(analysis, span, searches))
    ]
    sure = [each for each in lost if _is_surely_missed(analysis, *each)]
    for span, name, path in (sure or lost)[:1]:
        message = f"{code(name)} is looked for in the working directory: after the model's `cd` it is not found"
        effect = "changes" if sure else "may change"
        cure = "work from the folder in the environment variable `CLAUDE_PROJECT_DIR`, for this path and the others"
        yield Problem(
            span_of(path) or span, f"{message}, and the verdict {effect}", cure, level=None if sure else "note"
        )


def _follows_a_search(analysis: Analysis, span: Span, searches: set[Span]) -> bool:
    """The hook has first looked for a mark in the working directory, and else in the root."""
    places = [look.span for look in sorted(looks_of(analysis), key=lambda look: look.order)]
    return not searches.isdisjoint(places[: places.index(span)])


def _is_surely_missed(analysis: Analysis, span: Span, name: str, path: Value) -> bool:
    """The root has the file, or it is the client's folder that should, and the hook refuses nothing without it."""
    may_follow_the_model = Tag.CWD not in path.sources and not name.startswith(".")
    if may_follow_the_model or "\u2026" in name:
        return False
    if project_has(analysis, name):
        return True
    needs = (any(finds_file(test, span) for test in site.passed()) for site in refusal_sites(analysis))
    return name.startswith(".claude/") and all(needs)


def _below_working_directory(path: Value, analysis: Analysis) -> str | None:
    """The rest of a path that starts with the working directory."""
    is_relative = Tag.CWD in path.sources if known_text(path) is not None else field_in(parts_of(path)[0]) == "cwd"
    return name_in_project(path, analysis) if is_relative else None


def _belongs_to_the_root(name: str, analysis: Analysis) -> bool:
    """A hidden name, or one that the root does have."""
    top = name.partition("/")[0]
    if top.strip(".\u2026") == "" or re.fullmatch(FOLDER_MARKS, top):
        return False
    return top.startswith(".") or project_has(analysis, top)
