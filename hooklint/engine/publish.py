"""Turns located problems into the plain findings that users see."""

from __future__ import annotations

import re

from hooklint.core.edits import Edit
from hooklint.core.finding import Finding, Fix, Related, Replacement
from hooklint.core.secrets import SECRET, credentials_of, mask_secrets
from hooklint.core.source import Span
from hooklint.core.text import displayable
from hooklint.engine.identity import anchor_of, context_of
from hooklint.engine.inspection import Located
from hooklint.project.paths import relative

_EXCERPT_WIDTH = 140
_LABEL_WIDTH = 200
_MAX_REGISTRATIONS = 5


def place(span: Span, cwd: str) -> tuple[str, int, int, int, int]:
    source = span.source
    return relative(source.path, cwd), *source.position(span.start), *source.position(span.end)


def _credentials(located: Located) -> frozenset[str]:
    """Those that the analysis may have carried away from their labels, into a message."""
    documents = [*located.project.settings, *(hook.document for hook in located.hooks[:_MAX_REGISTRATIONS])]
    sources = {located.span.source, *(each.source for each in documents)}
    return credentials_of(sources)


def related_spans(located: Located) -> list[tuple[Span, str]]:
    related = [] if _is_private(located) else [(each.in_file(), label) for each, label in located.problem.related]
    elsewhere = (hook for hook in located.hooks[:_MAX_REGISTRATIONS] if hook.document.source is not located.span.source)
    related += ((hook.span, f"registered here for {hook.label}") for hook in elsewhere)
    return [(span, displayable(label, _credentials(located))) for span, label in related if not span.source.private]


def _is_private(located: Located) -> bool:
    """Whether it rests on a file outside the project. Not even the words that a message quotes may come from there."""
    return located.span.source.private or any(hook.document.source.private for hook in located.hooks[:1])


def publish(located: Located, cwd: str) -> Finding:
    span, problem = located.span, located.problem
    message, cure, credentials = problem.message, problem.help, _credentials(located)
    if _is_private(located):
        what = "the file" if span.source.private else "its registration"
        message = f"{located.rule.summary[:-1]} ({what} lies outside the project, so it is not shown)"
        cure = "check that file by its own path"
    return Finding(
        located.rule.name,
        located.severity,
        displayable(message, credentials),
        displayable(cure, credentials),
        *place(span, cwd),
        tuple(Related(label, *place(each, cwd)) for each, label in related_spans(located)),
        _fix(located, cwd, credentials),
        *_excerpt(span, credentials),
        tuple(dict.fromkeys(hook.event.name for hook in located.hooks)),
        anchor_of(located),
        located.project.root,
        context_of(located),
    )


def _excerpt(span: Span, credentials: frozenset[str]) -> tuple[str, int]:
    line = span.line
    if span.source.private:
        return "", 1
    start = line.start if span.start - line.start < _EXCERPT_WIDTH - 40 else span.start - 40
    margin = min(start - line.start, 2000)  # a secret may begin before the window
    text = span.source.text[start - margin : min(line.end, start + _EXCERPT_WIDTH + 2000)]
    return mask_secrets(text, credentials)[margin : margin + _EXCERPT_WIDTH], start - line.start + 1


def _fix(located: Located, cwd: str, credentials: frozenset[str]) -> Fix | None:
    repair, edits = located.problem.repair, located.edits
    if not repair or edits is None:
        return None
    paths = [*(edit.span.source.path for edit in edits), *filter(None, [repair.make_executable])]
    if (
        _is_private(located)
        or not all(map(located.project.may_write, paths))
        or any(len(edit.text) > 19 and re.search(SECRET, edit.text) for edit in edits)
    ):
        return None
    replacements = tuple(Replacement(*place(span, cwd), text, span.start, span.end) for span, text in edits)
    shows_secret = any(_shows_secret(edit, credentials) for edit in edits)
    return Fix(
        displayable("Apply the fix" if shows_secret else repair.title, credentials),
        repair.safe,
        replacements,
        repair.make_executable and relative(repair.make_executable, cwd),
        shows_secret,
    )


def _shows_secret(edit: Edit, credentials: frozenset[str]) -> bool:
    """The new text is judged in its place, since the label that gives a credential away may stand before it."""
    text, start, end = edit.span.source.text, edit.span.start, edit.span.end
    before = text[max(start - _LABEL_WIDTH, 0) : start].rpartition("\n")[2]
    masked = mask_secrets(before + edit.text + text[end : end + _LABEL_WIDTH].partition("\n")[0], credentials)
    return not masked.startswith(edit.text, len(before))
