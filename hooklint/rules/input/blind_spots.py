"""Guards that read none of the fields of a tool that their matcher names."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.text import code, series
from hooklint.project.condition import pattern_kind
from hooklint.project.hook import Hook
from hooklint.rules.helpers.input_names import counterparts
from hooklint.rules.helpers.sites import text_tests
from hooklint.rules.input.fields import is_sent, senders, sends, unknown_input_field
from hooklint.rules.registry import Problem, also
from hooklint.scripts.analysis import (
    Analysis,
    Comparison,
    Input,
    Json,
    PatternTest,
    Read,
    Tag,
    reads,
)


def _is_sent_by(analysis: Analysis, tools: tuple[str, ...], fields: list[Read]) -> bool:
    return any(sends(analysis.event, tools, read.name) for read in fields)


def _has_own_refusal(analysis: Analysis, tool: str, fields: list[Read]) -> bool:
    """Whether some refusal is only for tools that send none of the fields, and so cannot be meant to rest on them."""
    refused = (analysis.tools_of(outcome) for outcome in analysis.usual if outcome.verdict.objects)
    return any(tool in tools and not _is_sent_by(analysis, tools, fields) for tools in refused)


def _searches_all_arguments(analysis: Analysis) -> bool:
    subjects = (test.subject for test in text_tests(analysis) if test.op != "equals")
    made = (each for each in subjects if type(each) is not Input)
    return any(read.name == ("tool_input",) for each in made for read in reads(each.sources, "input"))


@also(unknown_input_field)
def _blind_spots(analysis: Analysis) -> Iterator[Problem]:
    hook, trace = analysis.hook, analysis.trace
    if (
        hook.group.matcher.kind != "list"
        or not 1 < len(hook.tools) < 10
        or not analysis.is_complete
        or hook.event.exit2 != "block"
    ):
        return
    arguments = [read for read in analysis.reads_of("input", "tool_input") if len(read.name) == 2]
    searched = [each.subject for each in trace.every(PatternTest)]
    searched += (each.subject for each in trace.every(Comparison) if each.literal.value)
    if any(type(each) is Json or Tag.PAYLOAD in each.sources for each in searched) or _searches_all_arguments(analysis):
        return
    guarded = {tool for each in analysis.outcomes if each.verdict.objects for tool in analysis.tools_of(each)}
    former = hook.event.bundle.former_names
    handled_by_old_name = {
        former.get(str(each.literal.value)) for each in trace.every(Comparison)
    }  # see dead-tool-check
    for tool in (tool for tool in hook.tools if tool in guarded and tool not in handled_by_old_name):
        reached = [
            read
            for read in arguments
            if tool in senders(analysis, read) and read in trace.tested and is_sent(analysis, read)
        ]
        reached.sort(key=lambda read: "path" not in read.name[1])
        if (
            reached
            and not _is_sent_by(analysis, (tool,), arguments)
            and not _has_own_refusal(analysis, tool, arguments)
        ):
            own = counterparts(hook.event.bundle, reached[0].name[1], tool)
            is_harmless = not (
                own or pattern_kind(tool, hook.event.bundle) or hook.event.bundle.tools[tool].get("changes")
            )
            message = (
                f"{tool} has no {code('.'.join(reached[0].name))}, "
                "so this guard cannot tell its calls apart, though the matcher names it"
            )
            yield Problem(
                reached[0].span,
                message,
                f"also read {series(map(code, own))}"
                if own
                else f"test {tool}'s own fields, or take it out of the matcher",
                level="note" if is_harmless or _has_nothing_to_edit(hook, tool) else "warning",
                hook=hook,
            )


def _has_nothing_to_edit(hook: Hook, tool: str) -> bool:
    project, suffix = hook.project, hook.event.bundle.tools[tool].get("onlyFor")
    repository = (
        project.repository if project.is_plugin or (project.scope == "project" and not project.is_personal) else None
    )
    return bool(suffix and repository and not repository.tracks_any(suffix))
