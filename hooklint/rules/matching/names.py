"""A script's tests of the tool's or the event's name that never hold."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.finding import Severity
from hooklint.core.source import Span
from hooklint.core.text import code, respelling
from hooklint.project.hook import Hook
from hooklint.rules.helpers.evidence import refusal_grounds
from hooklint.rules.helpers.sites import deeds_of, text_tests
from hooklint.rules.registry import Problem, Survey, family, replace
from hooklint.rules.study import Study, users_by_script
from hooklint.scripts.analysis import Analysis, Comparison, FileChange, Input, World, known_text, reads

rule = family("Matching")


def _name_tests(analysis: Analysis, field: str) -> Iterator[tuple[Span, str]]:
    """Where the script compares the tool's or the event's own name with a literal."""
    actual = (*analysis.hook.tools, analysis.event.name)
    for comparison in analysis.trace.every(Comparison):
        op, subject, literal = comparison.op, comparison.subject, comparison.literal
        is_name = subject.path == (field,) if type(subject) is Input else known_text(subject) in actual
        names = [read.name for read in reads(subject.sources, "input")] if is_name else []
        if (
            op == "equals"
            and (field,) in names
            and literal.span
            and isinstance(literal.value, str)
            and literal.value[:1].isalpha()
        ):
            yield literal.span.find(literal.value).in_file(), literal.value


@rule("warning")
def dead_tool_check(survey: Survey) -> Iterator[Problem]:
    """A script tests for a tool or an event that none of its registrations delivers.

    The input has a tool's present name, in its exact case: a matcher may say `Task`, but the script sees `Agent`. If
    the hook does the same whether or not the test holds, or decides on the event without it, this is a note.

    Bad (script on PreToolUse Bash):
        [ "$(jq -r .tool_name)" = bash ] || exit 0
        echo "No commands today" >&2
        exit 2
    Good:
        [ "$(jq -r .tool_name)" = Bash ] || exit 0
        echo "No commands today" >&2
        exit 2
    """
    bundle = survey.project.bundle
    for field, real in (("tool_name", bundle.tools), ("hook_event_name", bundle.events)):
        tests: dict[tuple[str, Study | None], dict[Span, tuple[str, Study]]] = {}
        for study in survey.studies:
            for span, name in (
                study.ask_all(_name_tests, field) if study.hook.event.has_tool or real is bundle.events else ()
            ):
                owner = None if span.source.path in study.outline.scripts else study
                tests.setdefault((span.source.path, owner), {}).setdefault(span, (name, study))
        users = users_by_script(survey.studies) if tests else {}
        for (path, owner), found in tests.items():
            hooks = [each.hook for each in ([owner] if owner else users[path])]
            delivered = {name for hook in hooks for name in (hook.tools if real is bundle.tools else [hook.event.name])}
            yield from _dead_tests(found, hooks, delivered, list(real))


def _dead_tests(
    found: dict[Span, tuple[str, Study]], hooks: list[Hook], delivered: set[str], real: list[str]
) -> Iterator[Problem]:
    bundle = hooks[0].event.bundle
    live = [
        span
        for span, (name, _) in found.items()
        if name in delivered or (name.startswith("mcp__") and any(hook.sees_other_tools for hook in hooks))
    ]
    serves_other_agents = live and any(
        name.islower() and "__" not in name and not respelling(name, real) for name, _ in found.values()
    )
    for span, (name, study) in found.items():
        if (serves_other_agents and name.islower()) or span in live or name in study.hook.project.options.extra_tools:
            continue
        meant = bundle.former_names.get(name) or respelling(name, real)
        if not meant and not live and not study.ask(_objects_anyway):
            meant = bundle.tool_table["lookAlikes"].get(name)
        if meant in delivered and not study.ask(_is_also_tested, meant):
            message = f"the name is never {code(name)}: the input says `{meant}`"
            is_harmless = study.ask(_acts_alike, name, meant) if meant in bundle.tools else study.ask(_answers, meant)
            level: Severity | None = "note" if is_harmless else None
            yield Problem(span, message, f"compare with `{meant}`", replace(span, meant), level, hook=study.hook)
        elif name in real and (len(hooks) == 1 and study.ask(_loses_a_refusal, name) if live else study.ask(_is_idle)):
            message = f"the name is never `{name}`: no registration of this script delivers it"
            yield Problem(span, message, "register the script for it, or remove the test", hook=study.hook)
            if not live:
                return


def _objects_anyway(analysis: Analysis) -> bool:
    """A guard that works although a test never holds keeps it for another agent."""
    return any(read.name[:1] == ("tool_input",) for read in reads(refusal_grounds(analysis), "input"))


def _is_also_tested(analysis: Analysis, name: str) -> bool:
    return any(name in re.findall(r"\w+", str(test.literal.value)) for test in text_tests(analysis))


def _acts_alike(analysis: Analysis, *names: str) -> bool:
    """Whether the hook objects, speaks and acts in the same places for either name."""
    one, other = (analysis.supposing(World(tools=(name,))) for name in names)
    kinds = max(deeds_of(analysis).main + 1, 2)  # what it writes to files counts only if that is all that it does
    return one.is_complete and other.is_complete and deeds_of(one)[:kinds] == deeds_of(other)[:kinds]


def _answers(analysis: Analysis, event: str) -> bool:
    """The hook answers on this event all the same, so the other spelling is that of another agent."""
    only_tells = analysis.event.exit2 != "block"
    verdicts = (each.verdict for each in analysis.usual)
    answers = (verdict.decision or (only_tells and verdict.reply and verdict.effects) for verdict in verdicts)
    return analysis.event.name == event and any(answers)


def _is_idle(analysis: Analysis) -> bool:
    acts = any(outcome.writes or outcome.status for outcome in analysis.usual) or analysis.trace.every(FileChange)
    return not acts and analysis.is_complete


def _loses_a_refusal(analysis: Analysis, name: str) -> bool:
    """Whether the test for this tool leads to a block of its own."""
    if name not in analysis.host.bundle.tools:
        return False
    delivered = analysis.supposing(World(tools=(name,)))
    return bool(deeds_of(delivered).objections - deeds_of(analysis).objections)
