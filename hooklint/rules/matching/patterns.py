"""Patterns in scripts that miss what they spell out."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from hooklint.core.edits import Edit, Repair
from hooklint.core.source import Span
from hooklint.core.text import code
from hooklint.rules.helpers.evidence import field_in, is_absolute_path, refusal_sites
from hooklint.rules.helpers.examples import example_of
from hooklint.rules.matching.pattern_flaws import GLOBS, PLAIN, POSIX, Flaw, alternatives, dialect_flaw
from hooklint.rules.registry import Problem, also, family
from hooklint.scripts.analysis import (
    Analysis,
    Anchoring,
    Comparison,
    Const,
    Dialect,
    Input,
    Json,
    Pattern,
    PatternTest,
    Read,
    RefusedOption,
    Tag,
    Value,
    is_payload,
    known_text,
    reads,
    rejection_of,
    run_pattern,
    span_of,
    wording,
)

rule = family("Matching")
_MAX_PATTERN_LENGTH = 2000
_RELATIVE_NAME = r"\.\w|\w[\w-]*+[./]"


class Search(NamedTuple):
    """A test of something unknown against known text. A plain comparison has the dialect `text`."""

    text: str
    dialect: Dialect | Literal["text"]
    anchoring: Anchoring
    subject: Value
    span: Span  # of the literal
    flags: str = ""
    is_tried: bool = False

    @property
    def is_anchored(self) -> bool:
        """At the start, by the function that runs it."""
        return self.anchoring != "search"


def searches(analysis: Analysis) -> Iterator[Search]:
    for each in analysis.trace.every(Comparison):
        text = known_text(each.literal)
        if text and each.op not in ("less", "greater") and known_text(each.subject) is None:
            anchoring: Anchoring = "start" if each.op in ("equals", "prefix") else "search"
            yield Search(text, "text", anchoring, each.subject, each.literal.span or each.span)
    for test in analysis.trace.every(PatternTest):
        text, pattern = known_text(test.pattern.text), test.pattern
        if text and known_text(test.subject) is None and pattern.flags is not None and "x" not in pattern.flags:
            place = (pattern.text.span if type(pattern.text) is Const else None) or pattern.span
            yield Search(text, pattern.dialect, test.anchoring, test.subject, place, pattern.flags, test.is_tried)


@rule("warning")
def dead_pattern(analysis: Analysis) -> Iterator[Problem]:
    r"""A pattern cannot match what it spells out, in the dialect that reads it.

    Plain `grep` takes `a|b` as text. `grep -E` and `=~` have no `\d`, `[^\s]` or `(?`, and quotes after `=~` make text
    of everything. A Python string that is not raw turns `\b` into a backspace. A glob is no regular expression, and
    `file_path` is absolute, so it never starts with `.env` or `src/`. `$` ends the text, also in `$HOME`, and raw JSON
    ends with a brace. grep takes `--force` for an option. A pattern that is also tried in a way that works is left
    alone. One that is neither about the call nor decides a refusal is a note.

    Bad (script on PreToolUse Bash):
        if jq -r .tool_input.command | grep -q 'npm publish|yarn publish'; then echo "Use CI" >&2; exit 2; fi
    Good:
        if jq -r .tool_input.command | grep -Eq 'npm publish|yarn publish'; then echo "Use CI" >&2; exit 2; fi
    """
    by_text: dict[str, list[Search]] = {}
    for search in searches(analysis):
        if len(search.text) <= _MAX_PATTERN_LENGTH:
            by_text.setdefault(search.text, []).append(search)
    reported: set[tuple[str, str]] = set()
    for tries in by_text.values():
        search = tries[0]
        is_about_the_call = Tag.EVENT_DATA in search.subject.sources or is_payload(search.subject)
        flaw = _flaw(search, analysis) if is_about_the_call or analysis.can_object else None
        if not flaw or not all(_flaw(other, analysis) for other in tries[1:]):
            continue
        if flaw is _NEVER_AT_THE_START and _has_twin(search, by_text, analysis):
            continue
        if flaw is _GLOB_AS_TEXT and _is_taken_apart(search.text, by_text):
            continue
        if flaw.missed and _is_found_anyway(search, flaw.missed, by_text):
            continue
        mistake = (search.span.source.path, flaw.what)
        if flaw.mended or mistake not in reported:  # one test is often run on a whole list
            reported.add(mistake)
            message = f"{code(search.text, 40)} misses what it spells out: {flaw.what}"
            decides = is_about_the_call or not search.subject.sources.isdisjoint(_read_to_refuse(analysis))
            is_minor = not decides or (search.is_tried and flaw == _rejected(search))  # a handler may make up for it
            yield Problem(search.span, message, flaw.cure, _repair(search, flaw), "note" if is_minor else None)


@also(dead_pattern)
def _taken_for_an_option(analysis: Analysis) -> Iterator[Problem]:
    for refused in analysis.trace.every(RefusedOption):
        word = code(wording(refused.word), 40)
        message = f"{refused.tool} takes {word} for an option, and fails without a search"
        yield Problem(span_of(refused.word) or refused.span, message, "if it is the pattern, put `-e` before it")


def _read_to_refuse(analysis: Analysis) -> set[Read]:
    """The files and programs that the last test before a refusal looks at."""
    tests = [site.last_test for site in refusal_sites(analysis)]
    return {read for test in tests for read in (*reads(test, "file"), *reads(test, "program"))}


_NEVER_AT_THE_START = Flaw(
    "it is tested at the start of an absolute path",
    "make the path relative to the project first; for a name in any folder, test the last part",
)
_GLOB_AS_TEXT = Flaw("a glob is compared as plain text", "use a test that takes a glob, without quotes in the shell")


def _flaw(search: Search, analysis: Analysis) -> Flaw | None:
    roles = analysis.event.bundle.input_roles
    fields = _fields_in(search)
    is_path = not fields.isdisjoint(roles["absolutePaths"]) and not reads(search.subject.sources, "file")
    if is_absolute_path(search.subject, analysis) and _starts_with_a_name(search):
        return _NEVER_AT_THE_START
    if field_in(search.subject) in roles["commands"] and _starts_with_an_option(search):
        return Flaw("it is tested at the start of a command, where no option stands", "search the whole command")
    if is_path and (flaw := _misread_glob(search)):
        return flaw
    if search.dialect in (*PLAIN, *GLOBS):  # in a file's content, a regular expression may be what is looked for
        is_code = not is_path and fields.isdisjoint(roles["commands"]) and field_in(search.subject) != "prompt"
        is_code &= not (search.dialect == "fixed" and re.fullmatch(r"\^.+\$", search.text))
        return None if is_code else dialect_flaw(search.text, search.dialect)
    return (
        _anchored_in_json(search)
        or _rejected(search)
        or dialect_flaw(search.text, search.dialect)
        or _lost_backslash(search)
    )


def _anchored_in_json(search: Search) -> Flaw | None:
    subject = search.subject
    if type(subject) is not Json or type(subject.value) is not Input or subject.value.kind != "object":
        return None
    starts_or_ends = r"\^(?:\\s[*+])?\w\w|.*(?:\w|\\\.|/)(?:\\b)?(?:\\s\*)?\$$"
    dead = next((each for each in alternatives(search.text, search.dialect) if re.match(starts_or_ends, each)), None)
    if not dead:
        return None
    what = f"it is tested on JSON, which starts and ends with a brace, so {code(dead, 40)} never matches"
    missed = json.dumps({"field": example_of("regex", dead)})
    return Flaw(what, "take the field out first, and test that", missed=missed)


def _rejected(search: Search) -> Flaw | None:
    """Only where no version of the program takes it."""
    if search.dialect in ("python", "javascript") and (
        reason := rejection_of(search.text, search.dialect, search.flags)
    ):
        return Flaw(f"it is no valid regular expression ({reason}), so the test raises an error", "mend its syntax")
    return None


def _starts_with_a_name(search: Search) -> bool:
    if search.dialect in (*PLAIN, *GLOBS):
        return search.is_anchored and bool(re.match(_RELATIVE_NAME, search.text.replace("\\", "")))
    start = r"\^?" if search.is_anchored else r"\^"
    branches = alternatives(search.text, search.dialect)
    name = r"\\\.\w|\w[\w-]*+(?:\\?/|\\\.)|\((?:\?:)?[\w|-]+\)\\?/"
    return all(re.match(f"{start}(?:{name})", branch) for branch in branches)


def _starts_with_an_option(search: Search) -> bool:
    is_regex = search.dialect not in (*PLAIN, *GLOBS)
    branches = alternatives(search.text, search.dialect) if is_regex else []
    return (
        search.is_anchored and is_regex and all(re.match(r"(?:\\s\+?| |\((?:\?:)?)?--?\w", each) for each in branches)
    )


def _has_twin(search: Search, by_text: dict[str, list[Search]], analysis: Analysis) -> bool:
    """`src/*` often stands beside `*/src/*`, or takes a relative path for granted that is then handled apart."""
    name = max(re.findall(r"[\w-]+", search.text), key=len)
    others = (other for text, tries in by_text.items() if name in text for other in tries)
    return any(_flaw(other, analysis) is None for other in others)


def _is_found_anyway(search: Search, missed: str, by_text: dict[str, list[Search]]) -> bool:
    """By a test of the same field that has one of its words, and so does not match by chance."""
    words = re.findall(r"[A-Za-z]{2,}", missed)
    others = (other for text, tries in by_text.items() if any(word in text for word in words) for other in tries)
    return any(_finds(other, missed) for other in others if _fields_in(other) >= _fields_in(search))


def _fields_in(search: Search) -> set[str]:
    return {read.name[-1] for read in reads(search.subject.sources, "input") if read.name}


def _finds(search: Search, text: str) -> bool | None:
    if search.dialect == "text":
        return text.startswith(search.text) if search.is_anchored else search.text in text
    pattern = Pattern(Const(search.text), search.dialect, search.flags, search.span)
    return run_pattern(pattern, text, search.anchoring)


def _is_taken_apart(glob: str, texts: Iterable[str]) -> bool:
    """The script handles the star itself: it tests for a star, or for what stands beside it."""
    stem = glob.strip("*/")
    return any(not text.strip("*/") if "*" in text else text.strip("/") == stem for text in texts)


def _misread_glob(search: Search) -> Flaw | None:
    text = search.text
    if search.dialect in GLOBS or not re.fullmatch(r"[\w./*-]+", text) or not re.search(r"(?<!\.)\*", text):
        return None
    if search.dialect in PLAIN:
        return _GLOB_AS_TEXT
    is_rejected = text.startswith("*") and search.dialect not in POSIX
    if is_rejected or _finds(search._replace(anchoring="search"), text.replace("*", "name")) is False:
        return Flaw("it is a glob, and is read as a regular expression", r"write `.*` for `*`, and `\.` for a dot")
    return None


def _lost_backslash(search: Search) -> Flaw | None:
    """The value cannot show this, only its literal: a JavaScript string or a bare shell word drops the backslash."""
    is_whole = search.span.text.strip("\"'`").replace("\\", "") == search.text.replace("\\", "")
    lost = re.search(r"(?<!\\)\\[sdw]" + ("" if is_whole else "[*+{]"), search.span.text)
    if lost and lost[0] not in search.text and lost[0][1:] in search.text:
        what = f"the backslash of `{lost[0][:2]}` is dropped before the pattern is read"
        return Flaw(what, "in a string, double it; after `=~`, use a variable that holds the pattern in single quotes")
    return None


def _repair(search: Search, flaw: Flaw) -> Repair | None:
    written = search.span.find(search.text)
    if flaw.mended and written.text == search.text:
        return Repair("Use POSIX classes", [Edit(written, flaw.mended)])
    return None
