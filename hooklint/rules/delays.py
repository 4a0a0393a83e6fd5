"""Hooks that take more time than they get, or than they are worth."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import Analysis, InstalledRun, Sleep, wording

rule = family("Exit status")
_SLOW = (
    r"(?:npm|pnpm|yarn|cargo|go|make|gradle|mvn) (?:run|test|build|install"
    r"|check)|pytest|tsc\b|claude |git (?:push|pull|fetch)|docker"
)


@rule("note")
def session_end_over_budget(analysis: Analysis) -> Iterator[Problem]:
    """Slow work in the 1.5 seconds that SessionEnd hooks get.

    The hook is killed unless its `timeout` asks for more.

    Bad (handler on SessionEnd):
        {"type": "command", "command": "sleep 3; date >> ~/sessions.log"}
    Good:
        {"type": "command", "command": "sleep 3; date >> ~/sessions.log", "timeout": 10}
    """
    facts, hook = analysis.event.facts, analysis.hook
    if not facts.get("sharedBudget") or hook.timeout or hook.is_async:
        return
    slow = [sleep.span for sleep in analysis.effects(Sleep) if sleep.seconds >= facts["timeout"]]
    awaited = (run for run in analysis.effects(InstalledRun) if not run.in_background)
    slow += (run.span for run in awaited if re.match(_SLOW, " ".join(map(wording, run.words))))
    for span in slow[:1]:
        yield Problem(
            span,
            f"the client kills this hook after {facts['timeout']} seconds, before this is done",
            "give the handler a `timeout`",
        )
