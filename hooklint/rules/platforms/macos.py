"""What hooks take for granted, and a stock Mac does not have."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from hooklint.core.text import code
from hooklint.rules.helpers.audience import Lack, happens_on, reported
from hooklint.rules.helpers.evidence import arguments_of, command_line, program_of, shebangs, tested_before
from hooklint.rules.registry import Problem, Survey, family
from hooklint.scripts.analysis import (
    Analysis,
    NeedsBash4,
    ProgramRun,
    ProgramTest,
    Tag,
    known_text,
    program_name,
)

rule = family("Platforms")
_GENERAL_TOOLS = ("python", "perl", "node", "ruby", "awk", "sed")


@rule("note")
def needs_bash_4(survey: Survey) -> Iterator[Problem]:
    """Something that the bash 3.2 of macOS lacks or misreads.

    Such are `declare -A`, `mapfile`, `${x,,}` and `|&`. Unless someone has installed another, `#!/usr/bin/env bash`
    finds that bash too. A script that tests the version, or names another bash, is left alone.

    Bad (script on SessionStart):
        echo "You are ${USER^^}."
    Good:
        echo "You are $(echo "$USER" | tr a-z A-Z)."
    """
    return reported(survey, "macos", _newer_syntax)


def _newer_syntax(analysis: Analysis) -> Iterator[Lack]:
    uses = analysis.effects(NeedsBash4)
    if not uses or _picks_another_shell(analysis):
        return
    version = analysis.event.bundle.platforms["macos"]["bash"]
    for use in uses:
        if happens_on("macos", use, analysis):
            message = f"macOS has bash {version}, which fails at {use.what}"
            yield Lack(use.what, use.span, message, f"write it for bash {version}, or test `BASH_VERSINFO` first")


def _picks_another_shell(analysis: Analysis) -> bool:
    system = analysis.event.bundle.platforms["macos"]["systemBash"]
    names = [known_text(run.words[0]) or "" for run in analysis.trace.every(ProgramRun)]
    names += (word for _, _, words in shebangs(analysis) for word in words)
    return any(program_name(name) in ("bash", "zsh", "ksh") and name not in system for name in names)


@rule("note")
def gnu_only_tool(survey: Survey) -> Iterator[Problem]:
    """A program or an option that macOS does not have.

    Its tools are BSD's: there is no `timeout`, `tac`, `grep -P`, `stat -c` or `date -d`, and `sed -i` needs a suffix. A
    use with a fallback, or behind a test of the platform or the tool, is left alone.

    Bad (script on SessionStart):
        echo "The notes have $(stat -c %s NOTES.md) bytes."
    Good:
        echo "The notes have $(stat -c %s NOTES.md 2> /dev/null || stat -f %z NOTES.md) bytes."
    """
    return reported(survey, "macos", _gnu_uses)


def _gnu_uses(analysis: Analysis) -> Iterator[Lack]:
    tools = analysis.event.bundle.platforms["macos"]["tools"]
    for run in analysis.trace.every(ProgramRun):
        name = program_of(run)
        tool = tools.get(name)
        if (
            tool
            and _is_lacking(run, tool)
            and happens_on("macos", run, analysis)
            and not _is_provided_for(run, analysis)
        ):
            option, _, detail = tool.get("lacks", "").partition(" ")
            what = f"{code(f'{name} {option}'.strip())} {detail}".strip()
            yield Lack(name, run.span, f"macOS has no {what}, so this command fails there", tool["instead"])


def _is_lacking(run: ProgramRun, tool: dict[str, Any]) -> bool:
    if "option" not in tool:
        return True
    arguments = arguments_of(run)
    for at, argument in enumerate(arguments[:1] if tool.get("isFirst") else arguments):
        if argument == "--":
            break
        if re.fullmatch(tool["option"], argument) and arguments[at - 1 : at] != ["-e"]:
            following = arguments[at + 1 : at + 2]
            return not (following and "unlessBefore" in tool and re.fullmatch(tool["unlessBefore"], following[0]))
    return False


def _is_provided_for(run: ProgramRun, analysis: Analysis) -> bool:
    """Whether the hook asks for the tool first, knows its form on macOS, or has another way where it fails."""
    name, trace = program_of(run), analysis.trace
    tool = analysis.event.bundle.platforms["macos"]["tools"][name]
    tested = tested_before(run.cause)
    asked_for = {test.name for test in trace.every(ProgramTest)}
    if f"g{name}" in asked_for or (name in asked_for and Tag.AVAILABLE in tested and "option" not in tool):
        return True
    if run.is_tried and analysis.language_at(run.span) != "shell":
        return True
    for other in trace.every(ProgramRun):
        is_probe = program_of(other) == name and "--version" in arguments_of(other)
        if is_probe or re.match(tool["native"], f"{command_line(other)} ") or _takes_over(other, run, tool):
            return True
    return False


def _takes_over(other: ProgramRun, run: ProgramRun, tool: dict[str, Any]) -> bool:
    """As in `grep -P ... || grep -E ...` and `timeout 5 make || make`."""
    if not run.is_tried or other.order <= run.order or other.cause is run.cause:
        return False
    first, second = run.span.in_file(), other.span.in_file()
    is_next = first.source is second.source and first.end <= second.start
    if not is_next or first.source.position(second.start)[0] - first.source.position(first.end)[0] > 1:
        return False
    if program_of(other) == program_of(run):
        return not _is_lacking(other, tool)
    return program_of(other) in (*_GENERAL_TOOLS, *arguments_of(run))
