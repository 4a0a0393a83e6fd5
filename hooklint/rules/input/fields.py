"""Scripts that look for input fields which are not there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hooklint.core.bundle import Event
from hooklint.core.edits import Repair
from hooklint.core.finding import Severity
from hooklint.core.observation import digest
from hooklint.core.source import Span
from hooklint.core.text import code, respelling, series
from hooklint.project.hook import Hook
from hooklint.rules.helpers.input_names import Path, how_to_read, meant_field, what_is_sent, where_failures_go
from hooklint.rules.helpers.sites import deeds_of, is_stuck_in, text_tests
from hooklint.rules.registry import Problem, Survey, also, family, replace
from hooklint.rules.study import Study
from hooklint.scripts.analysis import (
    NOTHING,
    Analysis,
    FileText,
    Input,
    InputChanged,
    Question,
    Read,
    Sources,
    Tag,
    World,
    input_schema,
    reads,
    sources_of,
)

rule = family("Input")
Use = tuple[Span, Path]  # a place in a file where a field is read


def senders(analysis: Analysis, read: Read) -> list[str | None]:
    """The tools that can be current at a read; None stands for an event without tools, or a tool we do not know."""
    mask = analysis.trace.reads.get(read, -1)
    tools: list[str | None] = [*analysis.host.tools_in(mask)]
    return tools + [None] * (not tools or (analysis.hook.sees_other_tools and bool(mask & Question.OTHER)))


@lru_cache(4096)
def sends(event: Event, tools: tuple[str | None, ...], path: Path) -> bool:
    return any(input_schema(event, tool, path) is not None for tool in tools)


def is_sent(analysis: Analysis, read: Read, path: Path | None = None) -> bool:
    return sends(analysis.event, tuple(senders(analysis, read)), read.name if path is None else path)


def _beside(analysis: Analysis, own: list[Read]) -> list[Read]:
    """The input reads in the fallback chains that hold any of these."""
    groups = {group for read in own for group in analysis.alternatives.get(read, ())}
    return reads(NOTHING.union(*groups), "input")


def has_real_alternative(analysis: Analysis, read: Read) -> bool:
    """Whether the value, or the part that is at once taken of it, stands in a fallback chain with a real field."""
    below = analysis.reads_of("input", *read.name) if read.kind == "input" else ()
    parts = (each for each in below if each.name != read.name and each.span.line == read.span.line)
    return any(_is_backed(analysis, read, part) for part in (read, *parts))


def _is_backed(analysis: Analysis, read: Read, part: Read) -> bool:
    others = [other for other in _beside(analysis, [part]) if other.name != read.name[: len(other.name)]]
    names = {other.name for other in others if is_sent(analysis, other)} - {("tool_name",), ("hook_event_name",)}
    meant = meant_field(analysis.event, senders(analysis, read), read.name) if names and read.kind == "input" else None
    if meant:  # the session's id or folder may flow into the same variable, but does not stand in for the call's data
        names = {name for name in names if name == meant or name[0] not in analysis.event.common_input}
        return meant in names or (bool(names) and not _is_needed(analysis, read))
    return bool(names)


@rule("error")
def unknown_input_field(survey: Survey) -> Iterator[Problem]:
    """A script reads an input field that none of its events or tools sends.

    The value is always empty, so a guard that tests it never refuses. Fallback chains with one real field are left
    alone. A value that is only logged is a note, or a warning if the log has nothing else of the event. If only some
    of the matched tools lack every field that a guard reads, that is a warning, or a note for a tool that touches no
    file, and for NotebookEdit in a repository that has no notebook.

    Bad (script on PreToolUse Write):
        if jq -r .tool_input.path | grep -q '[.]lock$'; then echo "Generated" >&2; exit 2; fi
    Good:
        if jq -r .tool_input.file_path | grep -q '[.]lock$'; then echo "Generated" >&2; exit 2; fi
    """
    suspects: dict[Use, list[Study]] = {}
    for study in survey.studies:
        for use in study.ask(_uses).unsent:
            suspects.setdefault(use, []).append(study)
    sent = {use for study in survey.studies for use in study.ask(_uses).sent} if suspects else set()
    reported: set[tuple[Study, Path]] = set()
    for use, studies in suspects.items():
        study, path = studies[0], use[1]
        if (
            _hashed(use) in sent
            or (study, path) in reported
            or any(each.ask(_has_alternative, use) for each in studies)
        ):
            continue
        for problem, chain in study.ask_all(_with_chain, use):
            reported |= {(study, path), *((study, other[: len(path)]) for other in chain if not problem.level)}
            yield problem._replace(hook=study.hook, topic=path)


class _Uses(NamedTuple):
    sent: list[tuple[Span, bytes]]  # in scripts, which other hooks may share; also parts of what is itself not sent
    unsent: list[Use]


def _uses(analysis: Analysis) -> _Uses:
    uses, former = _Uses([], []), analysis.event.bundle.tool_table["formerFields"]
    for read in analysis.trace.reads:
        if read.kind != "input" or not read.name or read.name[-1] in former:
            continue
        span = read.span.in_file()
        if not is_sent(analysis, read) and is_sent(analysis, read, read.name[:-1]):
            uses.unsent.append((span, read.name))
        elif span.source is not analysis.hook.document.source:
            uses.sent.append(_hashed((span, read.name)))
    return uses._replace(unsent=_first_choices_first(uses.unsent))


def _first_choices_first(uses: list[Use]) -> list[Use]:
    """In the order of the run, but on one line in that of the text: a default is evaluated before what it is for."""
    lines: dict[Span, list[Use]] = {}
    for use in uses:
        lines.setdefault(use[0].line, []).append(use)
    return [use for line in lines.values() for use in sorted(line, key=lambda use: use[0].start)]


def _hashed(use: Use) -> tuple[Span, bytes]:
    """So the study of a sound hook holds no text, and need not be searched for credentials."""
    return use[0], digest(ascii(use[1]).encode())


def _read_at(analysis: Analysis, use: Use) -> Read:
    return next(read for read in analysis.reads_of("input", *use[1]) if (read.span.in_file(), read.name) == use)


def _has_alternative(analysis: Analysis, use: Use) -> bool:
    return has_real_alternative(analysis, _read_at(analysis, use))


def _with_chain(analysis: Analysis, use: Use) -> Iterator[tuple[Problem, list[Path]]]:
    """With the fields that stand in a fallback chain with this one."""
    read = _read_at(analysis, use)
    for problem in _never_sent(analysis, read, read.span):
        yield problem, [other.name for other in _beside(analysis, [read])]


@also(unknown_input_field)
def _in_placeholders(hook: Hook) -> Iterator[Problem]:
    """An `mcp_tool` handler's placeholder for such a field arrives as an empty string."""
    given = hook.data.get("input")
    if hook.type != "mcp_tool" or not isinstance(given, dict) or hook.sees_other_tools:
        return
    tools: list[str | None] = [*hook.tools] or [None]
    for source in (hook.string("input", name) for name, value in given.items() if isinstance(value, str)):
        for found in re.finditer(r"\$\{([a-z]\w*(?:\.\w+)*)\}", source.text):
            path = tuple(found[1].split("."))
            if path[0] != "user_config" and not sends(hook.event, tuple(tools), path):
                meant = meant_field(hook.event, tools, path)
                cure = f"write {code('.'.join(meant))}" if meant else "name a field of the input"
                yield Problem(
                    Span(source, *found.span(1)), f"the input has no {code(found[1])}, so this is empty", cure
                )


def _never_sent(analysis: Analysis, read: Read, span: Span) -> Iterator[Problem]:
    trace, event, path = analysis.trace, analysis.event, read.name
    tools = senders(analysis, read)
    meant = meant_field(event, tools, path)
    if any(change.name in (path[-1], None) for change in trace.every(InputChanged)):
        return
    below = analysis.reads_of("input", *path)
    is_tested = any(other in trace.tested or other in trace.used for other in below)
    is_needed = is_tested and _is_needed(analysis, read)
    if meant and not is_needed and any(other.name == meant for other in analysis.reads_of("input", *meant)):
        return  # it also serves another agent
    sender = event.name if len(path) == 1 or None in tools else series(sorted(filter(None, tools))[:4], "or")
    message = f"{sender} never sends {code('.'.join(path))}"
    inner = [each.name[len(path) :] for each in below if len(each.name) > len(path)]
    parts = sorted(inner, key=len, reverse=True)
    offered = meant if meant and not _is_compared_otherwise(analysis, below, meant) else None
    cure = how_to_read(event, tools, path, offered, parts) if offered else where_failures_go(event, path[-1])
    cure = cure or what_is_sent(event, tools, path[:-1])
    is_missed = meant is not None and is_tested and _would_be_there(analysis, below, path, meant)
    is_missed &= not (meant == ("cwd",) and read in trace.defaulted)  # which is most often that very folder
    is_fault = is_needed or (is_missed and not _tells_agents_apart(analysis, below, meant))
    is_another_tools = any(input_schema(event, tool, path) for tool in event.bundle.tools) and len(path) > 1
    logged = sources_of(written.text for written in trace.every(FileText))
    is_logged = not logged.isdisjoint(below)
    is_worth_a_note = (
        (is_tested or is_logged) and not is_another_tools and not _is_one_of_several_guesses(analysis, below)
    )
    if not (is_fault or meant or is_worth_a_note) or _is_read_for_another_agent(analysis, read):
        return
    level: Severity | None = None
    if not is_fault:
        level = "warning" if meant and is_logged and _logs_nothing_else(analysis, logged) else "note"
    repair = _rename(analysis, span, path, offered) if offered and is_fault and len(below) == 1 else None
    yield Problem(span, message, cure, repair, level, hook=analysis.hook)


def _is_compared_otherwise(analysis: Analysis, below: list[Read], meant: Path) -> bool:
    """The hook compares the value with words, and the field that its name suggests is never one of them."""
    event, schema = analysis.event, input_schema(analysis.event, None, meant) or {}
    values = event.bundle.events if meant == ("hook_event_name",) else schema.get("enum")
    tests = (
        each for each in text_tests(analysis) if each.op == "equals" and not each.subject.sources.isdisjoint(below)
    )
    words = [each.literal.value for each in tests if isinstance(each.literal.value, str) and each.literal.value]
    return bool(values and words) and not any(respelling(word, values or ()) for word in words)


def _logs_nothing_else(analysis: Analysis, logged: Sources) -> bool:
    """The hook's only work is a log, and nothing else of the event's own data gets into it."""
    general = (*analysis.event.common_input, "tool_name")
    data = (read for read in reads(logged, "input") if read.name and read.name[0] not in general)
    deeds = deeds_of(analysis)
    is_quiet = analysis.is_complete and not deeds.objections and not deeds.messages
    return is_quiet and Tag.PAYLOAD not in logged and not any(is_sent(analysis, read) for read in data)


def _would_be_there(analysis: Analysis, below: list[Read], path: Path, meant: Path) -> bool:
    """Whether the right name would give the hook anything that it takes from this field."""
    inner = [read for read in below if len(read.name) > len(path)]
    is_text = (input_schema(analysis.event, None, meant) or {}).get("type") == "string"  # and so has no parts
    return not inner or is_text or any(is_sent(analysis, read, (*meant, *read.name[len(path) :])) for read in inner)


def _tells_agents_apart(analysis: Analysis, below: list[Read], meant: Path | None) -> bool:
    """A hook that works without it only asks whether the field is there. Under the right name it always is."""
    is_respelt = meant == (respelling(below[0].name[0], analysis.event.input_schema["required"]),)
    compared = (each.subject for each in text_tests(analysis) if type(each.subject) is Input and each.literal.value)
    taken = analysis.trace.used.union(*(subject.sources for subject in compared))
    is_flag = meant == (analysis.event.loop_guard,)
    if not is_respelt or is_flag or len(below) > 1 or not taken.isdisjoint(below):
        return False
    is_guard = any(outcome.verdict.objects for outcome in analysis.usual)
    return is_guard or deeds_of(analysis) == deeds_of(analysis.supposing(World(absent=frozenset([below[0].name]))))


def _is_read_for_another_agent(analysis: Analysis, read: Read) -> bool:
    """Only behind a test that tells this client from another, by a field that it never sends."""
    tested = (each for each in analysis.reads_of("input") if len(each.name) == 1 and each in analysis.trace.tested)
    names = {each.name for each in tested if each.name != read.name[:1] and not is_sent(analysis, each)}
    meant = {name: meant_field(analysis.event, [None], name) for name in names}
    marks = frozenset(
        name
        for name, right in meant.items()
        if right and _tells_agents_apart(analysis, analysis.reads_of("input", *name), right)
    )
    return bool(marks) and read not in analysis.supposing(World(absent=marks)).trace.reads


def _is_needed(analysis: Analysis, read: Read) -> bool:
    """Whether, without this field and those that stand in for it, the hook never acts, or always objects."""
    never_sent = {each.name for each in analysis.reads_of("input") if each.name and not is_sent(analysis, each)}
    own = {each.name for each in (read, *_beside(analysis, [read]))} & never_sent
    return all(is_stuck_in(analysis, World(absent=frozenset(fields))) for fields in (never_sent, own))


def _is_one_of_several_guesses(analysis: Analysis, own: list[Read]) -> bool:
    """An author who tries several names knows that none may be there."""
    return any(other not in own for other in _beside(analysis, own))


def _rename(analysis: Analysis, span: Span, path: Path, meant: Path) -> Repair | None:
    word, before = span.find(path[-1]), span.source.text[max(span.start - 5, 0) : span.start]
    is_key = before.endswith((".", "[", ".get("))
    if word.text != path[-1] or not is_key or meant[-1] == "tool_response":
        return None
    if before.endswith(".") and re.search(
        rf"""(?m)(?:^|[{{,;])[ \t]*+["']?{re.escape(word.text)}["']?\??:""", span.source.text
    ):
        return None  # a schema or a class may declare the attribute, and would need the new name too
    if meant[:-1] == path[:-1]:
        return replace(word, meant[-1])
    edits = analysis.edits_at(span).read_deeper(span, word, meant) if len(path) == 1 else None
    return Repair(f"Read `{'.'.join(meant)}`", edits) if edits else None
