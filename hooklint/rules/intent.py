"""What a script's own words and tests say about what it means to do."""

from __future__ import annotations

import re
from typing import NamedTuple

from hooklint.core.source import Source, Span, per_source
from hooklint.scripts.analysis import (
    NOTHING,
    Analysis,
    Cause,
    Comparison,
    Const,
    Outcome,
    PatternTest,
    Read,
    Sources,
    Value,
    Write,
    known_text,
    reads,
    span_of,
    wording,
)

REFUSAL = (
    r"(?i)\b(?:block(?:ed|ing)|den(?:y|ied|ying)|refus\w+|reject\w*|forbid\w*|prohibit\w*|disallow\w*|violation"
    r"|not (?:allowed|permitted)|must not|may not|off[- ]limits|cannot (?:stop|finish|commit|edit|modify|write|push)"
    r"|bloque\w+|interdit\w*|blockiert|verboten)\b|\bBLOCK\b|[\U0001f6ab\u26d4\U0001f6d1]|禁止|阻止|拒绝|拒否|ブロック|차단"
)
ANNOUNCEMENT = (
    r"(?i)^\W*(?:[\w -]{1,24}[]:]\W*)?(?:\w+ )?(?:blocked|blocking|denied|refused|refusing|rejected)\b(?! by:| tasks)"
)
SOFTENED = (
    r"(?i)\bwarn\w*|\bcontinuing\b|non-?blocking|not block\w*|\bwould\b"
    r"|dry[- ]run|advisory|anyway|\bfyi\b|\bnote:|\u26a0"
)
TROUBLE = (
    r"(?i)\busage\b|not (?:found|installed|available|set|a git|running)|no such|is required|\brequires\b|\binstall\b"
    r"|invalid (?:json|input|arg|payload|event|hook)|unknown (?:arg|option"
    r"|event|command|mode|hook|action)|unexpected|unsupported"
    r"|(?:failed|unable) to|could ?n[o']t|cannot (?:find|read|open|parse|access|determine|locate)|permission denied"
    r"|\bno (?:\w+ ){0,2}(?:input|provided|given|specified|found|received)"
    r"|\bmissing\b|does not exist|timed? ?out|hook (?:\w+ )?(?:error|failed)"
)
INSTRUCTION = (
    r"(?i)\bClaude[,:]|\byou (?:must|should|need|have to|cannot|can't)|\b(?:please|before|first|instead)\b"
    r"|(?:^|[.:!\n])[^\w.:!\n]*+(?:fix|remove|run|use|add|update|write"
    r"|apply|remember|make sure|do not|don't|never|always)\b"
)
_EMPTY_DEFAULT = r""":?-(?:""|'')?\}|(?:\|\||\?\?|or) *(?:""|''|["']\{\}["'])"""


def words_of(writes: list[Write]) -> str:
    return "\n".join(wording(write.value) for write in writes)


def last_test(cause: Cause) -> Sources:
    while cause.earlier and not cause.tested:
        cause = cause.earlier
    return cause.sources


def all_tests(cause: Cause) -> Sources:
    return NOTHING.union(*(each.sources for each in cause.chain()))


def comments_at(span: Span) -> str:
    """The comment on a statement's line, and those just above it."""
    span = span.in_file()
    number = span.source.position(span.start)[0]
    lines = (span.source.line(each).text[:300] for each in range(max(number - 2, 1), number + 1))
    return " ".join(found[1] for line in lines if (found := re.search(r"(?:^|\s)(?:#|//)(.*)", line)))


@per_source
def code_of(source: Source) -> str:
    """The text without whole-line comments and docstrings."""
    return re.sub(r'(?m)^[ \t]*+(?:#|//|\*).*|"""[\s\S]*?"""', "", source.text)


def deciding_site(outcome: Outcome) -> tuple[Span, Cause] | None:
    """Where the script gives the verdict of this outcome."""
    verdict = outcome.verdict
    if verdict.reply and verdict.because not in ("status", "onFailure"):
        return verdict.reply.key_span(verdict.because), verdict.reply.write.cause
    ending = outcome.ending
    return (ending.span, ending.cause) if ending else None


def awaited_argument(analysis: Analysis) -> Read | None:
    """Where a script that never reads stdin takes the input from an argument that is not passed."""
    trace = analysis.trace
    for read in reads(trace.reads, "argument") if analysis.is_complete and not trace.reads_stdin else ():
        line = read.span.line.text if read.span.source.path in trace.scripts else "input"
        names_input = re.search(r"(?i)command|\bcmd|file|tool|input|json|prompt|payload|content|target|path", line)
        is_guard = analysis.event.has_tool and re.search(r"exit[ (]2", read.span.source.text)
        has_default = read in trace.defaulted and not re.search(_EMPTY_DEFAULT, line)
        if (names_input or is_guard) and not has_default and (read in trace.tested or read in trace.used):
            return read
    return None


class TextTest(NamedTuple):
    op: str  # that of a comparison, or `glob` or `regex`
    subject: Value
    literal: Const
    span: Span


def text_tests(analysis: Analysis) -> list[TextTest]:
    """The comparisons with a literal, and the tests against a known pattern."""
    tests = [TextTest(each.op, each.subject, each.literal, each.span) for each in analysis.trace.every(Comparison)]
    for each in analysis.trace.every(PatternTest):
        if (text := known_text(each.pattern.text)) is not None:
            op = "glob" if each.pattern.dialect in ("glob", "fnmatch") else "regex"
            tests.append(TextTest(op, each.subject, Const(text, span_of(each.pattern.text)), each.span))
    return tests
