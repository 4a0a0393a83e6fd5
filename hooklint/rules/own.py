"""Findings about hooklint's own run, so that nothing passes in silence."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.core.text import code
from hooklint.project.project import Project
from hooklint.rules.registry import Problem, also, family
from hooklint.scripts.analysis import Analysis

rule = family("hooklint itself")


@rule("warning")
def limit_exceeded(project: Project) -> Iterator[Problem]:
    """Input is past one of hooklint's limits, and was not checked in full.

    The message names the limit. For a script, which may simply be a large bundle, this is a note.

    Bad (group on PreToolUse):
        {"matcher": "(.*)*Edit", "hooks": [{"type": "command", "command": "date"}]}
    Good:
        {"matcher": ".*Edit", "hooks": [{"type": "command", "command": "date"}]}
    """
    for contents in project.contents:
        error = contents.document.error
        if error and error.cause == "limit":
            yield Problem(error.span, f"{error.message}, so hooklint does not check it", error.help)
        for group in contents.groups:
            if group.matcher.kind == "unchecked":
                message = (
                    "this matcher is past hooklint's limit on length and backtracking, "
                    "and may be slow in the client too"
                )
                yield Problem(
                    group.matcher_source.whole, message, "simplify it; avoid a repetition inside a repetition"
                )


@also(limit_exceeded)
def _in_scripts(analysis: Analysis) -> Iterator[Problem]:
    for span, reason, _ in [gap for gap in analysis.trace.gaps if gap.is_limit][:1]:
        message = f"this hook is not analysed in full: {reason}"
        yield Problem(span, message, "split the script, or ignore this note", level="note")


def crash_problem(error: Exception, span: Span) -> Problem:
    message = f"hooklint failed here with {type(error).__name__} {code(error)}, so some findings may be missing"
    return Problem(span, message, "this is a bug in hooklint: please report it with the file")


@rule("warning")
def internal_error(analysis: Analysis) -> Iterator[Problem]:
    """hooklint itself failed on one hook or file.

    Everything else is still checked.
    """
    if analysis.crash:
        yield crash_problem(analysis.crash, analysis.hook.span)


@rule("note")
def unused_suppression(suppressions: None) -> Iterator[Problem]:
    """A suppression silences nothing, or names no rule.

    Bad (script on SessionStart):
        echo "Use pnpm."  # hooklint: ignore[polluted-json]
    Good:
        echo "Use pnpm."
    """
    return iter(())  # reported by the engine, which alone knows what was silenced
