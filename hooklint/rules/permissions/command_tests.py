"""Everyday commands that a guard's own tests suggest it gets wrong. Each suspect then costs an evaluation."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.bundle import Json
from hooklint.core.source import Span
from hooklint.rules.helpers.evidence import arguments_of, field_in, program_of, refusal_grounds, refusal_sites
from hooklint.scripts.analysis import (
    Analysis,
    Comparison,
    InstalledRun,
    PatternTest,
    Question,
    known_text,
    reads,
    run_pattern,
    wording,
)

Test = Comparison | PatternTest
_ABOUT_CHANGES = {"add", "diff", "ls-files", "status"}
_OF_THE_INDEX = {"--cached", "--staged"}


def singled_out(analysis: Analysis) -> Iterator[list[str]]:
    """Each harmless command that some test tells from its likes, followed by those."""
    for row in analysis.event.bundle.permissions["harmless"]:
        tests = (test for test in _tests_about(analysis, row["word"]) if row["meantBy"] not in _text_of(test))
        if any(_holds(test, row["command"]) and not any(_holds(test, each) for each in row["likes"]) for test in tests):
            yield [row["command"], *row["likes"]]


def missed_chains(analysis: Analysis) -> Iterator[tuple[str, str, Span]]:
    """Each command that a refusal needs at the very start, with a chain that ends in it and the place of that test."""
    for row in analysis.event.bundle.permissions["chained"]:
        tests = _tests_about(analysis, row["word"])
        if all(field_in(test.subject) and _holds(test, row["chain"]) is False for test in tests):
            needed = (test for test in tests if _holds(test, row["command"]) and _leads_to_a_refusal(analysis, test))
            yield from [(row["command"], row["chain"], test.span) for test in needed][:1]


def early_looks(analysis: Analysis) -> Iterator[tuple[str, Span]]:
    """A chain that stages and commits, with the place where a refusal for it asks only what is staged already."""
    runs = (run for run in analysis.effects(InstalledRun) if program_of(run) == "git")
    looks = {run.span: words for run in runs if (words := set(arguments_of(run))) & _ABOUT_CHANGES}
    if not looks or not analysis.is_complete or not all(words & _OF_THE_INDEX for words in looks.values()):
        return
    deciding = {read.span for read in reads(refusal_grounds(analysis), "program")}
    place = next((span for span, words in looks.items() if span in deciding and "--quiet" not in words), None)
    for row in analysis.event.bundle.permissions["chained"]:
        if place and row.get("stages") and _takes_whole(analysis, row):
            yield row["chain"], place


def _takes_whole(analysis: Analysis, row: Json) -> bool:
    """Whether the guard picks out a chain's last command, and has no test that tells the chain from that."""
    is_picked = row["word"] in (analysis.hook.text("if") or "")
    is_picked |= any(_holds(test, row["chain"]) for test in _tests_about(analysis, row["word"]))
    return is_picked and all(
        _holds(test, row["chain"]) == _holds(test, row["command"]) for test in _tests_about(analysis, "")
    )


def _leads_to_a_refusal(analysis: Analysis, test: Test) -> bool:
    question = analysis.host.question(test.key)
    return any(not site.facts.get(question, -1) & Question.FALSY for site in refusal_sites(analysis))


def _tests_about(analysis: Analysis, word: str) -> list[Test]:
    """The tests of the call's command that have this word."""
    tests: list[Test] = [*analysis.trace.every(Comparison), *analysis.trace.every(PatternTest)]
    fields = {("tool_input", name) for name in analysis.event.bundle.input_roles["commands"]}
    named = (test for test in tests if word in _text_of(test))
    return [test for test in named if any(read.name in fields for read in reads(test.subject.sources, "input"))]


def _text_of(test: Test) -> str:
    return wording(test.pattern.text if isinstance(test, PatternTest) else test.literal)


def _holds(test: Test, command: str) -> bool | None:
    if isinstance(test, PatternTest):
        return run_pattern(test.pattern, command, test.anchoring)
    text = known_text(test.literal) or ""
    return {"equals": command == text, "prefix": command.startswith(text), "contains": text in command}.get(test.op)
