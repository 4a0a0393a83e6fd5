"""Files that decide a verdict, and that the hook loses sight of."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from hooklint.core.finding import Severity
from hooklint.core.source import Span
from hooklint.core.text import code
from hooklint.rules.helpers.evidence import field_in, follows_the_model, refusal_grounds
from hooklint.rules.helpers.words import FOLDER_MARKS
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    FileRead,
    FileTest,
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
    `package.json`, are left alone. A file that is not hidden, under the input's own `cwd`, is a note.

    Bad (script on PreToolUse Bash):
        if [ -f .claude/freeze ]; then echo "The release is frozen" >&2; exit 2; fi
    Good:
        if [ -f "$CLAUDE_PROJECT_DIR/.claude/freeze" ]; then echo "The release is frozen" >&2; exit 2; fi
    """
    trace = analysis.trace
    looks: list[FileTest | FileRead] = [*trace.every(FileTest), *trace.every(FileRead)]
    is_found_relatively = any(each.in_command and Tag.CWD in each.sources for each in trace.launches)
    if not looks or is_found_relatively or not follows_the_model(analysis.hook):
        return
    relative: dict[Span, tuple[str, Value]] = {}
    elsewhere: list[tuple[Span, str]] = []
    for look in looks:
        for path in leaves(look.path, {}):
            if name := _below_working_directory(path, analysis):
                relative.setdefault(look.span, (name, path))
            else:
                elsewhere.append((look.span, wording(path)))
    deciding = {read.span for read in reads(refusal_grounds(analysis), "file")} if relative else ()
    for span, (name, path) in relative.items():
        is_searched_for = any(place == span or other.endswith(f"/{name}") for place, other in elsewhere)
        if span in deciding and not is_searched_for and _belongs_to_the_root(name, analysis):
            message = f"{code(name)} is looked for in the working directory: after the model's `cd` it is not found"
            cure = "start the path with `CLAUDE_PROJECT_DIR`"
            is_asked_for = Tag.CWD not in path.sources and not name.startswith(
                "."
            )  # it may be meant to follow the model
            level: Severity | None = "note" if is_asked_for else None
            yield Problem(span_of(path) or span, f"{message}, and the verdict changes", cure, level=level)
            return


def _below_working_directory(path: Value, analysis: Analysis) -> str | None:
    """The rest of a path that starts with the working directory."""
    text, root = known_text(path), f"{analysis.host.root}/"
    if text is not None:
        return text.removeprefix(root) if Tag.CWD in path.sources and text.startswith(root) else None
    first, *rest = parts_of(path)
    tail = "".join(map(wording, rest))
    return posixpath.normpath(tail[1:]) if field_in(first) == "cwd" and tail.startswith("/") else None


def _belongs_to_the_root(name: str, analysis: Analysis) -> bool:
    """A hidden name, or one that the root does have."""
    top = name.partition("/")[0]
    if top.strip(".\u2026") == "" or re.fullmatch(FOLDER_MARKS, top):
        return False
    real = analysis.host.real(f"{analysis.host.root}/{top}")
    return top.startswith(".") or bool(real and analysis.hook.project.files.exists(real))
