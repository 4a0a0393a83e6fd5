"""Text that the shell expands on its way to a reader or to another interpreter."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from hooklint.core.edits import Edit, Repair
from hooklint.core.text import code
from hooklint.rules.helpers.evidence import arguments_of, encloses, program_of
from hooklint.rules.helpers.words import VALUE_COMMANDS
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import INTERPRETERS, Analysis, Backticks, Expansion, ProgramRun, Read, Value

rule = family("Launch")
# The interpreters in whose programs a `$` is at home, with the names in capitals that are their own.
_DOLLAR_NAMES = {
    **dict.fromkeys(("awk", "gawk"), r"\d|NF|NR"),
    **dict.fromkeys(("pwsh", "powershell"), r"_|LASTEXITCODE"),
    **dict.fromkeys(("perl", "ruby", "php"), r"_|\d|ENV|ARGV|_SERVER|_ENV"),
    "jq": r"ENV|ARGS",
    **dict.fromkeys(("node", "bun", "deno"), ""),
}
# How many values the options of awk and jq take.
_OPTION_VALUES = {"-v": 1, "-F": 1, "--arg": 2, "--argjson": 2, "--rawfile": 2, "--slurpfile": 2}


@rule("warning")
def shell_expands_text(analysis: Analysis) -> Iterator[Problem]:
    r"""The shell runs Markdown's backticks, or empties the variables of another language.

    That happens in double quotes, and in a here-document whose delimiter has no quotes. The command in a message such
    as "Run `npm publish` from CI" really runs, and its name is missing from the text.

    Bad (script on PreToolUse Bash):
        if grep -q 'npm install'; then echo "Use `pnpm install` here" >&2; exit 2; fi
    Good:
        if grep -q 'npm install'; then echo "Use \`pnpm install\` here" >&2; exit 2; fi
    """
    for quoted in analysis.effects(Backticks):
        command = " ".join(quoted.words)
        if not quoted.is_function and not re.match(VALUE_COMMANDS, f"{command} "):
            message = f"the shell runs {code(command)} here, and puts its output in the text"
            yield Problem(quoted.span, message, "put a backslash before each backtick", _escape_backticks(quoted))
    expansions = analysis.effects(Expansion)
    for run in analysis.trace.every(ProgramRun) if expansions else ():
        if lost := next((each for each in expansions if _is_meant_for(run, each, analysis)), None):
            message = f"the shell replaces {code('$' + lost.name)} before {code(program_of(run))} sees it"
            yield Problem(lost.span, message, "put a backslash before each `$` that is meant for that program")


def _is_meant_for(run: ProgramRun, expansion: Expansion, analysis: Analysis) -> bool:
    """The environment's own variables are written in capitals."""
    own_names, name = _DOLLAR_NAMES.get(program_of(run)), expansion.name
    if own_names is None or name in analysis.hook.project.env or not encloses(run.span, expansion.span):
        return False
    is_own_name = name != name.upper() or bool(re.fullmatch(own_names, name))
    origins = (each for word in _program_words(run) for each in word.sources if type(each) is Read)
    return is_own_name and any(read.name == (name,) for read in origins)


def _program_words(run: ProgramRun) -> Sequence[Value]:
    """The arguments that are code, and not data for it."""
    name, arguments = program_of(run), arguments_of(run)
    if name in INTERPRETERS:
        option = r"(?i)(?!-file)-\w{0,3}[ecpr]|-command|--eval"
        starts = (at for at, each in enumerate(arguments) if re.fullmatch(option, each))
        first = next(starts, len(arguments)) + 2
        return run.words[first:] if name in ("pwsh", "powershell") else run.words[first : first + 1]
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 1 + _OPTION_VALUES.get(arguments[at], 0)
    return run.words[at + 1 : at + 2]


def _escape_backticks(quoted: Backticks) -> Repair | None:
    span = quoted.span
    if not re.fullmatch(r"`[^`]*`", span.text):
        return None
    last = span.part(len(span.text) - 1, len(span.text))
    return Repair("Escape the backticks", [Edit(span.before, "\\"), Edit(last.before, "\\")])
