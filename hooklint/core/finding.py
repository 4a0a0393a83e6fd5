"""What hooklint reports. These are plain data and part of the Python API."""

from __future__ import annotations

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Related(NamedTuple):
    """Another place that explains a finding."""

    message: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int


class Replacement(NamedTuple):
    """New text for a range of a file; `start` and `end` are the same range as character offsets."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str
    start: int
    end: int


class Fix(NamedTuple):
    title: str
    safe: bool
    replacements: tuple[Replacement, ...]
    make_executable: str | None
    shows_secret: bool = False  # its replacements hold a credential, so they must not be printed


class Finding(NamedTuple):
    """Paths are relative to the current folder. Lines and columns count characters from 1; the end is exclusive."""

    rule: str
    severity: Severity
    message: str
    help: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    related: tuple[Related, ...]
    fix: Fix | None
    excerpt: str  # the first line of the span, or a window of it, with secrets masked
    excerpt_column: int  # where the excerpt starts in its line
    events: tuple[str, ...]
    anchor: str  # what the finding is about, without positions or wording: the basis of fingerprints
    root: str  # of its project, as an absolute path
    context: str = ""  # what tells it from another finding with the same anchor
