"""The platforms that a project's hooks are for, and how loudly a fault on one of them is reported."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from hooklint.core.finding import Severity
from hooklint.core.source import Span
from hooklint.project.hook import Hook
from hooklint.project.project import Project
from hooklint.rules.registry import Problem, Survey
from hooklint.scripts.analysis import PLATFORMS, Analysis, Effect, Platform, Tag, program_name


class Lack(NamedTuple):
    """What a hook needs and a platform does not have. Lacks with one `cause` are one note."""

    cause: str
    span: Span
    message: str
    help: str


def level_on(platform: Platform, project: Project) -> Severity | None:
    """A warning for a platform that the team names. If it names none, a note for one that is likely in use."""
    named = project.options.platforms
    if named is not None:
        return "warning" if platform in named else None
    is_likely = platform != "windows" or project.is_plugin or _is_used_on_windows(project)
    return "note" if is_likely else None


@lru_cache(1)
def _is_used_on_windows(project: Project) -> bool:
    facts = project.bundle.platforms["windows"]
    return any(name in project.env for name in facts["ownVariables"]) or any(map(_is_for_windows, project.hooks))


def _is_for_windows(hook: Hook) -> bool:
    facts = hook.event.bundle.platforms["windows"]
    if hook.text("shell") == "powershell" or facts["shellTool"] in hook.group.matcher.text:
        return True
    words = re.findall(r"[^\s\"']+", hook.summary.lower()) if hook.command else []
    if words and program_name(words[0]) in facts["ownPrograms"]:
        return True
    return any(word.endswith(tuple(facts["ownSuffixes"])) or re.match(r"[a-z]:[/\\]|\$env:", word) for word in words)


def may_run_on_linux(hook: Hook, project: Project) -> bool:
    """Not if the team rules that out, or if it is a script in the home folder of someone who uses a Mac."""
    if project.options.platforms is not None:
        return "linux" in project.options.platforms
    is_ones_own = project.scope == "user" or re.match(r"(?:\w+ )?\"?(?:~|\$\{?HOME\}?)\"?/", hook.summary)
    commands = (each.summary for each in project.hooks if each.command and "||" not in each.summary)
    programs = (program_name(word) for command in commands for word in command.split()[:1])
    return not is_ones_own or set(programs).isdisjoint(project.bundle.platforms["macos"]["ownPrograms"])


def reported(
    survey: Survey, platform: Platform, find: Callable[[Analysis], Iterable[Lack]], has_one_cause: bool = False
) -> Iterator[Problem]:
    """With `has_one_cause`, the search ends at the first note."""
    level = level_on(platform, survey.project)
    if level is None:
        return
    noted: set[str] = set()
    for study in survey.studies:
        for lack in study.ask_all(find):
            if lack.cause not in noted:
                yield Problem(lack.span, lack.message, lack.help, level=level, hook=study.hook)
            if level == "note":
                if has_one_cause:
                    return
                noted.add(lack.cause)


def happens_on(platform: Platform, effect: Effect, analysis: Analysis) -> bool:
    """Not where a test of the platform rules it out, or may do so."""
    host = analysis.host
    for cause in effect.cause.chain():
        possible = host.platforms_in(cause.learned)
        is_undecided = cause.tested and Tag.PLATFORM in cause.sources and len(possible) == len(PLATFORMS)
        if is_undecided or platform not in possible:
            return False
    return True
