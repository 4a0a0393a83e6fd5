"""Fields of the input whose JSON quotes are mishandled."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.core.text import code
from hooklint.rules.helpers.checkers import is_checker
from hooklint.rules.helpers.evidence import is_absolute_path, refusal_grounds
from hooklint.rules.helpers.project_files import looks_of
from hooklint.rules.helpers.sites import TextTest, text_tests
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import Analysis, InstalledRun, Json, RawSearch, Value, is_serialised_text, reads, wording

rule = family("Input")
_WORDS = r"(?:\w|\(\w+(?:\|\w+)*\))"
_NO_QUOTE = r"[\w/.-]"


@rule("warning")
def field_keeps_quotes(analysis: Analysis) -> Iterator[Problem]:
    """A text from the input is used with its JSON quotes around it.

    Without `-r`, jq prints a text in double quotes. It then equals no plain word, has no suffix and names no file. A
    search anywhere in the text, and a test that spells the quotes, are left alone.

    Bad (script on PreToolUse Write):
        case "$(jq .tool_input.file_path)" in *.lock) echo "Generated" >&2; exit 2;; esac
    Good:
        case "$(jq -r .tool_input.file_path)" in *.lock) echo "Generated" >&2; exit 2;; esac
    """
    reported: set[Span] = set()
    for field, place, cost in _misuses(analysis):
        if field.span not in reported:
            reported.add(field.span)
            message = f"this gives the field in double quotes, so it {cost}"
            cure = "add `-r` to jq" if analysis.language_at(field.span) == "shell" else "use the text as it is"
            yield Problem(field.span, message, cure, related=[(place, "used here")])


def _misuses(analysis: Analysis) -> Iterator[tuple[Json, Span, str]]:
    tests = [(field, test) for test in text_tests(analysis) if (field := _quoted(test.subject))]
    allowed_for = {field.span for field, test in tests if '"' in str(test.literal.value)}
    for field, test in tests:
        if field.span not in allowed_for and _needs_a_bare_end(test):
            yield field, test.span, f"never matches {code(test.literal.value, 40)}"
    paths = [(look.path, look.span) for look in looks_of(analysis)]
    runs = (run for run in analysis.trace.every(InstalledRun) if any(map(_quoted, run.words)) and is_checker(run))
    paths += ((word, run.span) for run in runs for word in run.words[1:])
    for path, place in paths:
        if (field := _quoted(path)) and is_absolute_path(field.value, analysis):
            yield field, place, "names no file"


def _quoted(value: Value) -> Json | None:
    return value if is_serialised_text(value) and value.is_json else None


def _needs_a_bare_end(test: TextTest) -> bool:
    """Whether the test wants something other than a quote at the start or at the end. A default may be bare."""
    text = test.literal.value
    if not isinstance(text, str) or not text or re.fullmatch(r"\^?(?:null|true|false|-?\d+)\$?", text):
        return False
    if test.op == "regex":
        is_one_branch = "|" not in re.sub(r"\([^()]*\)", "", text)
        return is_one_branch and bool(re.search(rf"^\^{_WORDS}(?![?*{{])|(?<!\\){_WORDS}\$$", text))
    if test.op == "glob":
        return bool(re.search(rf"^{_NO_QUOTE}|{_NO_QUOTE}$", text))
    return test.op in ("equals", "prefix", "suffix")


@rule("note")
def field_cut_at_quote(analysis: Analysis) -> Iterator[Problem]:
    """A guard digs a text out of the raw JSON with `[^"]*`, which ends at the first quote inside the text.

    The guard sees `cat \\` for `cat ".env"`, and nothing of what follows `git commit -m "..."`.

    Bad (script on PreToolUse Bash):
        command=$(grep -o '"command": *"[^"]*"')
        case "$command" in *publish*) echo "Use CI" >&2; exit 2;; esac
    Good:
        command=$(jq -r .tool_input.command)
        case "$command" in *publish*) echo "Use CI" >&2; exit 2;; esac
    """
    searches = analysis.effects(RawSearch) if analysis.event.is_guard else []
    if not searches:
        return
    roles = analysis.event.bundle.input_roles
    places = {each.span for each in searches}
    deciding = {read.span for read in reads(refusal_grounds(analysis), "input")}
    for name in (*roles["commands"], *roles["unbounded"], "new_string"):
        first = next((each for each in searches if f'"{name}"' in wording(each.program)), None)  # others are fallbacks
        is_parsed = any(read.name[-1:] == (name,) and read.span not in places for read in analysis.reads_of("input"))
        if first and first.span in deciding and not is_parsed and _ends_at_any_quote(wording(first.program), name):
            message = f"this cuts `{name}` off at its first double quote, so the guard never sees the rest"
            yield Problem(first.span, message, "parse the input as JSON, with `jq -r` for example")


def _ends_at_any_quote(pattern: str, field: str) -> bool:
    takes_all_but_quotes = re.search(rf'"{field}"[^"]{{0,60}}"(?:\\?\(|\\K)?\[\^"\](?:\*|\\?\+)', pattern)
    return bool(takes_all_but_quotes) and not re.search(r'\\"|\(\?<=', pattern)
