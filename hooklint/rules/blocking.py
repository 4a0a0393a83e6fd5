"""Refusals that do not refuse."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.edits import Edit, Repair
from hooklint.core.source import Span
from hooklint.rules.intent import (
    ANNOUNCEMENT,
    INSTRUCTION,
    REFUSAL,
    SOFTENED,
    TROUBLE,
    all_tests,
    awaited_argument,
    code_of,
    comments_at,
    deciding_site,
    last_test,
    words_of,
)
from hooklint.rules.registry import Problem, family
from hooklint.rules.rewrites import enclosing_function
from hooklint.scripts.analysis import Analysis, Ending, Launch, Outcome, Tag, World, reads, span_of, wording

rule = family("Exit status")
_MINIFIED = 400  # characters in a line


def _effect_of_exit_2(analysis: Analysis) -> str:
    event = analysis.event
    if event.exit2 == "feedback":
        return f"the model never sees this: only exit 2 sends it stderr on {event.name}"
    return f"{event.action} goes ahead anyway: only exit 2 blocks {event.name}"


def _means_to_object(analysis: Analysis, outcome: Outcome, ending: Ending) -> bool:
    said, comment, test = words_of(outcome.said(ending.cause)), comments_at(ending.span), last_test(ending.cause)
    after_failure = Tag.FAILURE in all_tests(ending.cause) and Tag.COMMAND not in test
    in_handler = after_failure and not re.match(ANNOUNCEMENT, said)
    if Tag.AVAILABLE in test or in_handler or re.search(SOFTENED, comment):
        return False
    if any(reply.plain(place) in ("block", "deny") for reply in outcome.stdout.replies for place in reply.places()):
        return True
    if re.search(REFUSAL, re.sub(r"(?i)permission denied|connection refused", "", said)):
        return not re.search(r"(?i)\bcontinuing\b|non-?blocking|not block|\bwould\b", said)
    if ending.how != "exit" or re.search(SOFTENED, said):
        return False
    if re.search(r"(?i)\b(?:block|deny|reject|prevent)", comment):
        return True
    if re.search(TROUBLE, said) and not (
        Tag.JUDGED in test and re.search(INSTRUCTION, said) and Tag.COMMAND not in test
    ):
        return False
    if Tag.JUDGED in test and Tag.COMMAND not in test:
        return bool(said) or analysis.event.exit2 == "block"
    if not test:  # the status was worked out before the exit
        return bool(re.search(r"(?i)\bfix\b.* before\b|must be fixed", said))
    if Tag.COMMAND in test:
        line = ending.span.line.text
        clue = said or (line if len(line) < _MINIFIED else "")
        is_check = re.search(r"(?i)test|lint|check|tsc|build|valid|verif|ruff|mypy|clippy|errors?\b", clue)
        return bool(is_check and (analysis.event.exit2 != "feedback" or said))
    return bool(reads(test, "file") and re.search(INSTRUCTION, said) and analysis.event.exit2 != "feedback")


@rule("warning")
def exit_1_does_not_block(analysis: Analysis) -> Iterator[Problem]:
    """A refusal, or feedback for the model, ends with a status other than 0 or 2.

    Only exit 2 blocks, and only then does the model read stderr. Any other failure is a notice for the user, and the
    action goes ahead. Usage errors, missing tools, crash handlers and deliberate warnings are left alone.

    Bad (script on PreToolUse Bash):
        if jq -r .tool_input.command | grep -q 'push --force'; then
          echo "Blocked: force pushes rewrite history" >&2
          exit 1
        fi
    Good:
        if jq -r .tool_input.command | grep -q 'push --force'; then
          echo "Blocked: force pushes rewrite history" >&2
          exit 2
        fi
    """
    if analysis.event.exit2 == "ignored" or analysis.hook.is_async:
        return
    if awaited_argument(analysis):  # mending that fault must not uncover this one
        analysis = Analysis(analysis.hook, World(gives_arguments=True))
    meant: dict[Span, list[tuple[Outcome, Ending, bool]]] = {}
    for outcome in analysis.outcomes:
        if outcome.status in (0, 2) or outcome.verdict.decision or outcome.stdout.may_hold_reply or outcome.is_guess:
            continue
        if lost := _test_never_reached(outcome):
            cure = "add `|| status=$?` to the command, and test that"
            yield Problem(
                lost, f"`set -e` ends the script here, before `$?` is tested, so {_effect_of_exit_2(analysis)}", cure
            )
        elif (
            (outcome.status or getattr(outcome.status_value, "truthy", False))
            and (ending := _deliberate_ending(outcome))
            and ending.how in ("exit", "throw")
        ):
            literal = span_of(ending.status) or ending.span
            meant.setdefault(literal, []).append((outcome, ending, _means_to_object(analysis, outcome, ending)))
    for literal, uses in meant.items():
        for outcome, ending, _ in [use for use in uses if use[2]][:1]:
            is_inside = literal.source is ending.span.source and ending.span.start <= literal.start < ending.span.end
            is_sure = all(use[2] for use in uses) and not outcome.stdout.replies
            repair = _exit_2(analysis, literal, ending) if is_sure else None
            cure = "use exit 2" if ending.how == "exit" else "print the reason to stderr and exit 2"
            cure += ", and print the reason to stderr" * bool(
                (outcome.stdout.texts or outcome.stdout.replies) and not outcome.stderr.texts
            )
            yield Problem(ending.span if is_inside else literal, _effect_of_exit_2(analysis), cure, repair)


def _deliberate_ending(outcome: Outcome) -> Ending | None:
    """A shell function's `return 1` after a message counts as an exit, if the script ends with it."""
    ending, literal = outcome.ending, span_of(outcome.status_value)
    if ending and literal and ending.how == "return" and outcome.said(ending.cause):
        return Ending("exit", ending.status, literal, ending.cause)
    return ending


def _test_never_reached(outcome: Outcome) -> Span | None:
    for ending in outcome.endings:
        rest = ending.span.source.text[ending.span.end : ending.span.end + 1500]
        tests_status = re.match(r"[^\n;|&]*(?:&\d)?[\n;](?:\s*#.*\n)*[^\n]*\$\?", rest)
        if ending.how == "errexit" and tests_status and re.search(r"exit 2\b|[\"']?(?:deny|block)\b", rest):
            return ending.span
    return None


def _exit_2(analysis: Analysis, literal: Span, ending: Ending) -> Repair | None:
    """A helper or a constant is only changed if its name, or all of its uses, say that it refuses."""
    if not literal.text.removeprefix("-").isdecimal():
        edits = analysis.edits_at(ending.span).exit_with_message(ending.span) if ending.how == "exit" else None
        return Repair("Print the reason and exit 2", edits) if edits else None
    constant = re.search(r"\b(\w++)\s*[:=]\s*$", literal.line.text[: literal.start - literal.line.start])
    name = constant[1] if constant and constant[1].isupper() else enclosing_function(literal)
    if name and not re.search(r"(?i)block|den[yi]|refus|reject|^main$", name):
        texts = [code_of(source) for source in analysis.trace.scripts.values()]
        uses = sum(len(re.findall(rf"(?<![\w-]){re.escape(name)}\b", text)) for text in texts) - 1
        causes = {
            id(each.cause)
            for outcome in analysis.outcomes
            for each in outcome.endings
            if each.how == "exit" and span_of(each.status) == literal
        }
        is_library = literal.source.path != next(iter(analysis.trace.scripts), literal.source.path)
        if uses > len(causes) or is_library:
            return None
    return Repair("Exit with 2", [Edit(literal, "2")])


@rule("warning")
def refusal_exits_0(analysis: Analysis) -> Iterator[Problem]:
    """A guard announces that it has blocked, and then exits 0 with no decision.

    The action goes ahead, and neither the model nor the user sees the message.

    Bad (script on PreToolUse Bash):
        if jq -r .tool_input.command | grep -q 'rm -rf'; then
          echo "Blocked: no recursive deletes" >&2
        fi
    Good:
        if jq -r .tool_input.command | grep -q 'rm -rf'; then
          echo "Blocked: no recursive deletes" >&2
          exit 2
        fi
    """
    if analysis.event.exit2 != "block" or analysis.hook.is_async:
        return
    announced: dict[Span, bool] = {}
    for outcome in analysis.usual if any(each.status == 0 and each.writes for each in analysis.usual) else ():
        is_idle = (
            outcome.status == 0
            and not outcome.endings
            and not outcome.stdout.replies
            and not outcome.stdout.may_hold_reply
        )
        for write in (*outcome.stdout.texts, *outcome.stderr.texts):
            text = wording(write.value)
            if Tag.JUDGED in last_test(write.cause) and re.match(ANNOUNCEMENT, text) and not re.search(SOFTENED, text):
                announced[write.span] = announced.get(write.span, True) and is_idle
    for span in (span for span, is_idle in announced.items() if is_idle):
        yield Problem(
            span,
            f"the script says that it blocks, but exits 0: {analysis.event.action} goes ahead",
            "exit 2 after the message",
        )


@rule("error")
def masked_exit_code(analysis: Analysis) -> Iterator[Problem]:
    """An exit 2 is lost on its way to the client.

    It vanishes behind `|| true`, in a pipe, a subshell or `xargs`, in Python's bare `except:`, and when the value of
    `main()` is dropped.

    Bad (command on PreToolUse Bash):
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh || true
    Good:
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh
    """
    hook = analysis.hook
    if analysis.event.exit2 == "ignored" or hook.is_async:
        return
    refusals: dict[Span, list[tuple[Outcome, Ending]]] = {}
    for outcome in analysis.outcomes:
        for ending in outcome.endings:
            if getattr(ending.status, "value", 0) == 2 and ending.how in ("exit", "dropped"):
                refusals.setdefault(ending.span, []).append((outcome, ending))
    for span, uses in refusals.items():
        sure = [use for use in uses if not use[0].verdict.is_unsure]
        if not sure or any(outcome.status in (2, None) or outcome.verdict.decision for outcome, _ in uses):
            continue
        outcome, ending = sure[0]
        said = words_of(outcome.said(ending.cause) if ending.how == "exit" else outcome.writes)
        is_main = any(launch.in_command and launch.real == span.source.path for launch in analysis.trace.launches)
        is_refusal = re.search(REFUSAL, said) or (
            not re.search(TROUBLE, said) and (said or (is_main and Tag.JUDGED in last_test(ending.cause)))
        )
        if not is_refusal or Tag.FAILURE in last_test(ending.cause):
            continue
        message = f"exit 2 is lost, and the hook ends with {outcome.status}: {_effect_of_exit_2(analysis)}"
        launch = next((each for each in analysis.trace.launches if each.in_command), None)
        command = launch.span.source if launch else hook.words[0]
        mask = launch and re.compile(r"\|\|.*|[;|](?!\s*fi\s*$).*|(?<![>&])&\s*$").search(command.text, launch.span.end)
        mask = re.search(r"\bxargs\b", command.text) or mask
        if ending.how == "dropped":
            yield Problem(
                span,
                f"the 2 that this call returns is dropped: {_effect_of_exit_2(analysis)}",
                "pass the value to the exit function",
            )
        elif mask and span.source.path != hook.document.source.path:
            yield Problem(
                Span(command, *mask.span()),
                message,
                "let the script's status be the command's",
                related=[(span, "exit 2 is given here")],
            )
        elif child := next((each for each in analysis.trace.launches if _is_child(each, span)), None):
            cure = "pass its status on, with `|| exit $?`"
            yield Problem(child.span, message, cure, related=[(span, "exit 2 is given here")])
        else:
            yield Problem(
                span,
                message,
                "exit from the main process: not in a subshell or a pipe, nor under a handler that catches it",
            )


def _is_child(launch: Launch, span: Span) -> bool:
    return launch.real == span.source.path and launch.how != "source" and not launch.in_command


@rule("warning")
def event_cannot_block(analysis: Analysis) -> Iterator[Problem]:
    """An attempt to block on an event that cannot.

    PermissionRequest ignores exit 2, and so do SessionStart and the events that only report. After a tool has run,
    exit 2 is feedback; it is reported only if its message claims to prevent the call.

    Bad (script on SessionStart):
        [ -f .env ] || { echo "Refusing to start without .env" >&2; exit 2; }
    Good (script on UserPromptSubmit):
        [ -f .env ] || { echo "Refusing to start without .env" >&2; exit 2; }
    """
    event = analysis.event
    instead = event.facts.get("blockInstead")
    cure = f"register the guard on {instead}" if instead else "remove it, or use an event that can block"
    if field := event.field_for("permission"):
        cure = f"answer `deny` in `{field}`, or {cure}"
    claims = (
        r"(?i)refusing|prevent|will not be|^\W*(?:blocked|denied)\b|(?:is|was"
        r"|been) (?:blocked|denied)|not (?:allowed|permitted) to|ブロック|阻止|차단"
    )
    for outcome in analysis.usual if event.exit2 in ("ignored", "feedback") and not analysis.hook.rewakes else ():
        reply, ending = outcome.verdict.reply, outcome.ending
        if event.exit2 == "feedback":
            site = deciding_site(outcome) if outcome.verdict.objects else None
            test = last_test(site[1]) if site else frozenset()
            only_the_call = (
                Tag.JUDGED in test
                and Tag.COMMAND not in test
                and all(read.name[0] for read in reads(test, "file"))  # fixed files, and not the one just written
                and all(read.name[-1] in ("file_path", "command", "tool_name") for read in reads(test, "input"))
            )
            if site and only_the_call and outcome.verdict.reason and re.search(claims, wording(outcome.verdict.reason)):
                yield Problem(
                    site[0],
                    f"the tool has already run when {event.name} fires, so this prevents nothing",
                    cure,
                    unless_shared=True,
                )
        elif outcome.verdict.decision:
            continue
        elif reply and reply.plain("decision") == "block":
            yield Problem(
                reply.key_span("decision"),
                f"{event.name} ignores `decision`: nothing is blocked",
                cure,
                unless_shared=True,
            )
        elif outcome.status == 2 and ending and ending.how == "exit":
            said = words_of(outcome.said(ending.cause)) + comments_at(ending.span)
            if event.is_guard or re.search(REFUSAL + r"|\b(?:abort\w*|block|cannot (?:start|continue))\b", said):
                yield Problem(ending.span, f"exit 2 blocks nothing on {event.name}", cure, unless_shared=True)


@rule("warning")
def async_cannot_block(analysis: Analysis) -> Iterator[Problem]:
    """An async hook gives a verdict, but the action has already gone ahead.

    Bad (handler on PreToolUse Bash):
        {"type": "command", "command": "bash \\"$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh\\"", "async": true}
    Good:
        {"type": "command", "command": "bash \\"$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh\\""}
    """
    for outcome in analysis.usual if analysis.hook.is_async else ():
        verdict = outcome.verdict
        arrives_later = (verdict.decision == "feedback" and verdict.because == "status") or "Context" in verdict.because
        site = deciding_site(outcome) if (verdict.objects or verdict.decision == "ask") and not arrives_later else None
        if site and not analysis.event.facts.get("anyFailureBlocks"):
            message = "the client does not wait for an async hook, so its verdict is ignored"
            yield Problem(
                analysis.hook.key("async"), message, "remove `async`", related=[(site[0], "the verdict is given here")]
            )
            return
