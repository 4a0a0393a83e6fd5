"""Hooks that keep a turn from ever ending."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.edits import Edit, Repair
from hooklint.core.source import Span
from hooklint.rules.intent import all_tests, code_of, deciding_site
from hooklint.rules.registry import Problem, family
from hooklint.rules.rewrites import imports
from hooklint.scripts.analysis import Analysis
from hooklint.scripts.domain.values import SKIPPED, UNFOLLOWED, Question, Sources, known_text, reads, wording

rule = family("Exit status")
_WORKS_ON_FILES = r"test|lint|check|build|\b(?:git|make|tsc|ruff|mypy|cargo|go|prettier|black|ls|find|diff|cmp)\b"


@rule("warning")
def missing_stop_guard(analysis: Analysis) -> Iterator[Problem]:
    """A Stop or SubagentStop hook can continue the turn, and has no working test of `stop_hook_active`.

    If the model cannot satisfy the hook, that costs eight more model requests, and a tool call in between starts the
    count again. Loops that a marker, a counter or a state file bounds are left alone.

    Bad (script on Stop):
        npm test >&2 || exit 2
    Good:
        [ "$(jq -r .stop_hook_active)" = true ] && exit 0
        npm test >&2 || exit 2
    """
    event, field = analysis.event, analysis.event.loop_guard
    if not field or analysis.hook.is_async or analysis.hook.data.get("once"):
        return
    if _may_test_unseen(analysis, field):
        return
    for outcome in analysis.usual:
        answer = outcome.facts.get(analysis.host.looping, -1)
        site = deciding_site(outcome) if outcome.verdict.decision == "continue" and answer & Question.OTHER else None
        if site is None:
            continue
        tests = all_tests(site[1])
        if any(UNFOLLOWED in write.value.sources for write in outcome.writes):
            continue  # what ran before may have made the test
        is_tested = any(read.name == (field,) for read in reads(tests, "input"))
        if (is_tested and answer & Question.FALSY) or UNFOLLOWED in tests or _is_bounded(analysis, tests):
            continue
        is_read = _tries_to_test(analysis, field)
        flaw = f"its test of `{field}` does not stop that" if is_read else f"it never tests `{field}`"
        limit = event.bundle.client["limits"]["stopBlocks"]
        message = f"this can block every stop in a row, for {limit} or more model requests: {flaw}"
        yield Problem(
            site[0],
            message,
            f"exit 0 first when the input's `{field}` is true",
            None if is_read else _guard(analysis, field),
        )
        return


def _may_test_unseen(analysis: Analysis, field: str) -> bool:
    """The code names the field, and neither this registration nor one for another event is seen to read it."""
    hook, scripts = analysis.hook, [source for source in analysis.trace.scripts.values() if field in source.text]
    is_named = any(re.search(rf"[.\"']{field}", code_of(source)) for source in scripts)
    if analysis.reads_of("input", field) or not is_named:
        return False
    guarded = (other for other in hook.siblings if other.event.loop_guard and other.event is not hook.event)
    sibling = next((other for other in guarded if other.words and other.summary == hook.summary), None)
    return not (sibling and analysis.is_complete and Analysis(sibling).reads_of("input", field))


def _tries_to_test(analysis: Analysis, field: str) -> bool:
    own = analysis.reads_of("input", field)
    return any(read in analysis.trace.tested or re.search(r"\bif\b", read.span.line.text) for read in own)


def _is_bounded(analysis: Analysis, tests: Sources) -> bool:
    """Whether the decision rests on something that the hook itself changes, or on the conversation so far."""
    if analysis.trace.remarks("lock"):
        return True
    is_untraced = tests <= {SKIPPED} and any(not outcome.verdict.decision for outcome in analysis.usual)
    if any(
        read.name == ("transcript_path",) for read in reads(analysis.trace.reads if is_untraced else tests, "input")
    ):
        texts = (source.text for source in analysis.trace.scripts.values())
        if any(re.search("user|tool_use", text) for text in texts):
            return True
    consulted = {read.name[0] for read in reads(tests, "file")}
    for path in analysis.trace.changed if consulted else ():
        name = known_text(path)
        if (
            name in consulted
            or (name is None and ("" in consulted or "\u2026" in wording(path)[-1:]))
            or (name and any(each and name.startswith(each) for each in consulted))
        ):
            return True
    return False


def _guard(analysis: Analysis, field: str) -> Repair | None:
    """Inserts the test right after the input is stored, or at the very start if it is never read."""
    trace, hook = analysis.trace, analysis.hook
    grep = f"""grep -Eq '"{field}" *: *true'"""
    title = f"Exit early when `{field}` is true"

    def after(span: Span, *lines: str) -> Repair:
        return Repair(title, [Edit(span.line.after, "".join(f"\n{span.indent}{line}" for line in lines))])

    if not trace.reads_stdin:
        script = trace.scripts.get(trace.launches[0].real or "") if trace.launches else None
        is_alone = script and "shell" in script.parsed and not re.search(r"[;|&]", hook.summary)
        header = re.match(r"#!.*(?:\n#.*)*", script.text) if script and is_alone else None
        may_need_input = any(not re.search(_WORKS_ON_FILES, span.text) for span, _ in trace.remarks("inherits-stdin"))
        if not analysis.is_complete or may_need_input or (hook.is_exec_form and not header):  # grep would use it up
            return None
        if script and header:
            return after(Span(script, header.end() - 1, header.end()), f"if {grep}; then exit 0; fi")
        return Repair(title, [Edit(hook.words[0].whole.before, f"if {grep}; then exit 0; fi; ")])
    for span in (remark.span for remark in trace.remarks("read")):
        if span.source.path in trace.scripts and (
            stored := re.fullmatch(r'\s*(\w+)="?\$\(cat(?: -)?\)"?\s*', span.line.text)
        ):
            return after(span, f"""if printf '%s' "${stored[1]}" | {grep}; then exit 0; fi""")
    for span in (remark.span for remark in trace.remarks("payload")):
        is_statement = re.fullmatch(
            rf"\s*(?:(?:const|let|var) )?{re.escape(span.text)}(?:: [\w\[\], ]+)? = .*\);?\s*", span.line.text
        )
        if is_statement and "python" in span.source.parsed and imports(span, "sys"):
            return after(
                span, f'if {span.text}.get("{field}"):', ("\t" if "\t" in span.indent else "    ") + "sys.exit(0)"
            )
        if is_statement and "javascript" in span.source.parsed:
            return after(span, f"if ({span.text}.{field}) process.exit(0);")
    for read in analysis.reads_of("input", field):
        if re.fullmatch(rf"\s*const \{{[^}}:]*\b{field}\b[^}}:]*\}} = .*\);?\s*", read.span.line.text):
            return after(read.span, f"if ({field}) process.exit(0);")
    return None
