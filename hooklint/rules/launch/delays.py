"""Hooks that take more time than they get, or than they are worth."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.project.hook import Hook
from hooklint.rules.helpers.evidence import arguments_of, command_line, program_of, tested_before
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import Analysis, ProgramRun, Sleep, Tag, reads

rule = family("Launch")
_PROJECT_CHECK = (
    r"(?:npm|pnpm|yarn|bun)(?: -\S+)*(?: run)?(?: -\S+)* (?:test|build|lint|check|type-?check|tsc)(?::\S+)?"
    r"|(?:cargo|go|dotnet|mvn|gradlew?|make|swift|mix) (?:test|build|check|clippy|vet|lint|compile)"
    r"|(?:python -m )?(?:pytest|mypy|pyright)|(?:vue-)?tsc|jest|vitest|eslint|golangci-lint run"
)
_WHOLE_FOLDER = r"-.*|\.|\./\.\.\.|run|false|(?:src|tests?)/?|tsconfig.*\.json"
_OVER_THE_NETWORK = r"claude|docker|git (?:push|pull|fetch)|(?:npm|pnpm|yarn|cargo|go) (?:run|install)"


def _checks_the_project(run: ProgramRun) -> bool:
    line = command_line(run)
    found = re.match(rf"(?:{_PROJECT_CHECK})(?!\S)", line)
    arguments = line[found.end() :].split() if found else []
    is_idle = any(argument in ("--version", "-v", "--help") for argument in arguments[:1])
    return bool(found) and not is_idle and all(re.fullmatch(_WHOLE_FOLDER, argument) for argument in arguments)


def _is_login_shell(run: ProgramRun) -> bool:
    is_users = any(read.name == ("SHELL",) for read in reads(run.words[0].sources, "env"))
    if not is_users and program_of(run) not in ("sh", "bash", "zsh", "fish"):
        return False
    return any(re.fullmatch(r"--login|-[a-z]*[li][a-z]*", argument) for argument in arguments_of(run)[:2])


def _asks_the_registry(run: ProgramRun) -> bool:
    fetches = r"(?:npx|bunx|uvx)(?: -\S+)* \S+@(?:latest|alpha|beta|next)\b|npx (?:-y|--yes) |(?:pnpm|yarn) dlx "
    return bool(re.match(fetches, command_line(run)))


def _slow_work(run: ProgramRun) -> str | None:
    if _is_login_shell(run):
        return "a shell that loads the user's profile"
    if _asks_the_registry(run):
        return "a package that may be fetched from its registry"
    return "a check of the whole project" if _checks_the_project(run) else None


@rule("note")
def slow_hook_per_call(analysis: Analysis) -> Iterator[Problem]:
    """A login shell, a package download or a check of the whole project is awaited on every tool call.

    Each takes from a few tenths of a second to minutes, and a session makes hundreds of calls. A hook that is async, or
    narrowed by `if` or by a test of the call, is left alone.

    Bad (command on PostToolUse Edit):
        npx tsc --noEmit >&2 || exit 2
    Good (handler on PostToolUse Edit):
        {"type": "command", "if": "Edit(*.ts)", "command": "npx tsc --noEmit >&2 || exit 2"}
    """
    hook = analysis.hook
    if hook.event.facts["fires"] != "tool call" or hook.is_async or hook.rewakes or hook.text("if"):
        return
    if hook.event.has_tool and not any(hook.event.bundle.tools[tool].get("pattern") for tool in hook.tools):
        return  # the tools that work on files and commands are the frequent ones
    for run in analysis.trace.every(ProgramRun):
        work = None if run.in_background else _slow_work(run)
        if work and not _is_narrowed(run):
            message = f"each call that fires {hook.label} waits for {work}"
            yield Problem(run.span, message, "make the hook `async`, narrow it with `if`, or do this once on Stop")
            return


def _is_narrowed(run: ProgramRun) -> bool:
    """By a test of the call, or by a stamp that limits how often it runs."""
    return not tested_before(run.cause).isdisjoint([Tag.JUDGED, Tag.CLOCK, Tag.UNFOLLOWED])


@rule("note")
def session_end_over_budget(analysis: Analysis) -> Iterator[Problem]:
    """Slow work in the 1.5 seconds that SessionEnd hooks get.

    The hook is killed unless its `timeout` asks for more. A plugin's `timeout` cannot: there the work has to go into
    the background. `CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS` under `env` raises the limit for all.

    Bad (handler on SessionEnd):
        {"type": "command", "command": "sleep 3; date >> ~/sessions.log"}
    Good:
        {"type": "command", "command": "sleep 3; date >> ~/sessions.log", "timeout": 10}
    """
    facts, hook = analysis.event.facts, analysis.hook
    if not facts.get("sharedBudget") or hook.is_async or _has_more_time(hook):
        return
    slow = [sleep.span for sleep in analysis.effects(Sleep) if sleep.seconds >= facts["timeout"]]
    for run in analysis.trace.every(ProgramRun):
        is_remote = re.match(rf"(?:{_OVER_THE_NETWORK})(?!\S)", command_line(run))
        if not run.in_background and (is_remote or _asks_the_registry(run) or _checks_the_project(run)):
            slow.append(run.span)
    if slow:
        message = f"the client kills this hook after {facts['timeout']} seconds, before this is done"
        in_plugin = "do it in the background: a plugin's `timeout` does not raise the limit"
        yield Problem(slow[0], message, in_plugin if hook.project.is_plugin else "give the handler a `timeout`")


def _has_more_time(hook: Hook) -> bool:
    return not hook.project.is_plugin and bool(hook.timeout or hook.event.facts["budgetVariable"] in hook.project.env)
