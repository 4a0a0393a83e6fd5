"""The project's files that a hook looks at."""

from __future__ import annotations

import posixpath

from hooklint.core.source import Span
from hooklint.rules.helpers.evidence import field_in
from hooklint.scripts.analysis import (
    Analysis,
    Cause,
    FileRead,
    FileTest,
    Question,
    Value,
    parts_of,
    reads,
    wording,
)


def looks_of(analysis: Analysis) -> list[FileTest | FileRead]:
    return [*analysis.trace.every(FileTest), *analysis.trace.every(FileRead)]


def name_in_project(path: Value, analysis: Analysis) -> str | None:
    """The rest of a path that starts with the root or with the input's `cwd`. Its holes are ellipses."""
    first, *rest = parts_of(path) or (path,)
    text = (analysis.host.root if field_in(first) == "cwd" else wording(first)) + "".join(map(wording, rest))
    name = text.removeprefix(f"{analysis.host.root}/")
    return posixpath.normpath(name) if name != text else None


def project_has(analysis: Analysis, name: str) -> bool:
    real = analysis.host.real(f"{analysis.host.root}/{name}")
    return bool(real and analysis.hook.project.files.exists(real))


def finds_file(test: Cause, span: Span) -> bool:
    """Whether passing the test shows that the file which is looked for at this place is there."""
    is_there = any(question.is_state and not mask & Question.FALSY for question, mask in test.learned.items())
    return is_there and any(read.span == span for read in reads(test.sources, "file"))
