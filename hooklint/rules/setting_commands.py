"""Which rules about hooks also hold for the commands of `statusLine`, `apiKeyHelper` and their kin."""

from __future__ import annotations

from hooklint.project.setting_commands import SettingCommand
from hooklint.rules.registry import Problem, Rule

LAUNCH_RULES = frozenset([
    "missing-script", "script-not-executable", "relative-script-path", "unquoted-path-variable",
    "machine-specific-path", "untracked-script", "unexpanded-variable", "bad-shebang", "bashism-in-sh",
    "script-syntax-error", "module-type-mismatch", "unresolved-import",
])  # fmt: skip


def for_setting(rule: Rule, problem: Problem, command: SettingCommand) -> Problem | None:
    """The problem in words that fit. Its fix is never safe, since only hooks are compared before and after an edit."""
    is_in_command = problem.span.source in command.words
    if rule.name == "bashism-in-sh" and is_in_command and not command.event.facts.get("runsInSh"):
        return None  # which shell runs the others was not observed
    name = f"`{command.event.name}`"
    return problem._replace(
        message=problem.message.replace("the hook", name),
        help=problem.help.replace("the hook", name),
        repair=problem.repair and problem.repair._replace(safe=False),
    )
