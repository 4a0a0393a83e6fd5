"""Commands that are not expanded or split the way their author expects."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from hooklint.core.edits import Edit, Repair
from hooklint.core.source import Span
from hooklint.core.text import code
from hooklint.rules.helpers.advice import step
from hooklint.rules.helpers.evidence import consequence, inline_powershell
from hooklint.rules.registry import Problem, family, replace
from hooklint.scripts.analysis import (
    SCRIPT_SUFFIXES,
    Analysis,
    BadSubstitution,
    LiteralVariable,
    QuotedTilde,
    known_text,
    program_name,
    reads,
)

rule = family("Launch")
_PLACEHOLDER = r"\$\{([A-Z_]+)(:?-[^}]*)?\}|\$(?:env:)?([A-Z_]{3,})|^~(?=/)|\$\{tool_[\w.]+\}|\$\{(?:file\w*|command)\}"


def _from_stdin(analysis: Analysis, span: Span) -> str:
    return f"the input is JSON on stdin: {step('take', analysis, span)}"


def _has_inner_shell(analysis: Analysis) -> bool:
    return any(re.fullmatch(r"(?i)-\w*c|-e|--eval|-com\w*|/c", word.text) for word in analysis.hook.words[1:])


@rule("error")
def unexpanded_variable(analysis: Analysis) -> Iterator[Problem]:
    """A placeholder stays literal, or is empty, where it stands.

    Single quotes keep a variable literal, and any quotes keep `~`. Exec form replaces only the braced path variables.
    PowerShell needs `$env:NAME`, which no other shell knows.
    The plugin variables exist only in a plugin, `CLAUDE_SKILL_DIR` never does, and values under `env` are not expanded.

    Bad (command on PreToolUse Bash):
        bash '$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh'
    Good:
        bash "$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh"
    """
    hook, trace = analysis.hook, analysis.trace
    yield from _in_exec_form(analysis) if hook.is_exec_form else _in_shell_form(analysis)
    for literal in analysis.effects(LiteralVariable):
        span, name = literal.span, literal.name
        if analysis.language_at(span) == "powershell" and span.text in (f"${name}", f"${{{name}}}"):
            message = f"in PowerShell {code(span.text)} is a variable of the script's own, and so is empty"
            yield Problem(
                span, message, f"write `$env:{name}`", Repair("Add `env:`", [Edit(span.find(name).before, "env:")])
            )
            continue
        simple = re.fullmatch(r"""'[^'"`\\]*'""", span.text)
        repair = (
            Repair("Use double quotes", [Edit(span.part(at, at + 1), '"') for at in (0, len(span.text) - 1)])
            if simple
            else None
        )
        if "\\$" in span.text and not simple:
            yield Problem(span, f"the backslash keeps `${name}` from being expanded", "remove it")
        else:
            yield Problem(span, f"single quotes keep `${name}` from being expanded", "use double quotes", repair)
    tildes = [launch.span for launch in trace.launches if "/~/" in launch.path and not hook.is_exec_form]
    for span in [*tildes, *analysis.places(QuotedTilde)]:
        repair = replace(span.part(1, 2), "$HOME") if span.text.startswith('"~/') else None
        yield Problem(
            span,
            "quotes keep `~` from being expanded, so this path does not exist",
            "use `$HOME`, in double quotes",
            repair,
        )
    for word in (word for word in hook.words if "{{" in word.text or "%" in word.text):
        for found in re.finditer(r"\{\{\s*(?:tool|file|prompt|session|cwd)[\w. ]*\}\}|%CLAUDE_\w+%", word.text):
            name = found[0][1:-1]
            cure = (
                f"write `${{{name}}}`, in double quotes where a shell runs"
                if name in analysis.event.bundle.variables
                else _from_stdin(analysis, word.whole)
            )
            if found[0][0] == "{" or not re.search(r"(?i)\bcmd(?:\.exe)? ", hook.summary):
                yield Problem(Span(word, *found.span()), f"nothing replaces {code(found[0])}: it stays literal", cure)


def _in_shell_form(analysis: Analysis) -> Iterator[Problem]:
    hook, trace, host = analysis.hook, analysis.trace, analysis.host
    for span in analysis.places(BadSubstitution):
        if "user_config." in span.text:
            yield Problem(
                span,
                "the client refuses `${user_config...}` in shell form",
                "use `args`, or `$CLAUDE_PLUGIN_OPTION_<KEY>`",
            )
        elif span.source in hook.words and re.match(r"\$\{\w+\.", span.text):
            yield Problem(
                span, f"the shell rejects {code(span.text)}: {consequence(hook, 2)}", _from_stdin(analysis, span)
            )
    never = host.bundle.environment["neverSet"]
    is_inline = inline_powershell(hook.summary) is not None
    for read in analysis.reads_of("env"):
        name, span = read.name[0], read.span
        if (
            name == "env"
            and span.source in hook.words
            and (meant := re.match(r":(\w+)", span.source.text[span.end :]))
            and (meant[1].startswith("CLAUDE_") or not is_inline)
        ):
            message = (
                f"a POSIX shell runs this command (on Windows, Git Bash), and there `$env{meant[0]}` is not a variable"
            )
            cure = f'write `${meant[1]}`, or add `"shell": "powershell"`'
            cure = 'add `"shell": "powershell"`, and give the code itself as the command' if is_inline else cure
            yield Problem(span, message, cure, level="warning")
        is_plugins = host.bundle.variables.get(name, {}).get("pluginOnly") and not hook.is_given(name)
        if (
            span.source.path != hook.document.source.path
            or name in hook.project.env
            or not (is_plugins or name in never)
        ):
            continue
        is_refused = is_plugins and span.text == f"${{{name}}}"
        if is_refused or not any(
            each.name == read.name for each in reads(trace.defaulted | trace.tested - trace.used, "env")
        ):
            what = "exists only in a plugin" if is_plugins else "is never set for hooks"
            cost = "the client refuses to start this hook" if is_refused else "it is empty"
            is_projects = not {"PLUGIN", "SKILL"} & set(name.split("_"))
            anchor = "CLAUDE_PLUGIN_ROOT" if hook.project.is_plugin and not is_projects else "CLAUDE_PROJECT_DIR"
            fallback = r"\|\| *\w+=|\bfor \w+ in " if read in trace.tested else r"-[efx] \S+ \]+ *\|\| *\w+="
            has_fallback = not is_refused and re.search(fallback, span.source.text)
            yield Problem(
                span,
                f"`{name}` {what}: {cost}",
                f"give the path from `${{{anchor}}}`",
                level="note" if has_fallback else None,
            )


def _in_exec_form(analysis: Analysis) -> Iterator[Problem]:
    hook, placeholders = analysis.hook, analysis.hook.placeholders
    for word in hook.words:
        for found in re.finditer(_PLACEHOLDER, word.text):
            name, span = found[1] or found[3], Span(word, *found.span())
            if (
                (found[1] in placeholders and not found[2])
                or _has_inner_shell(analysis)
                or program_name(hook.words[0].text) == "jq"
            ):
                continue
            message = f"with `args` no shell runs, so {code(found[0])} stays literal"
            if name in placeholders:
                yield Problem(span, message, f"write `${{{name}}}`", replace(span, f"${{{name}}}"))
            else:
                is_input = found[0][2:].islower()
                cure = "write the value out, or put the whole command line in `command`, without `args`"
                yield Problem(span, message, "read the JSON on stdin" if is_input else cure)


@rule("error")
def exec_form_misuse(analysis: Analysis) -> Iterator[Problem]:
    """Shell syntax, or several words, where no shell runs.

    With `args`, even an empty list, `command` is one program name and every argument is passed as it is.

    Bad (handler on PreToolUse Bash):
        {"type": "command", "command": "bash ${CLAUDE_PROJECT_DIR}/.claude/hooks/guard.sh", "args": []}
    Good:
        {"type": "command", "command": "bash", "args": ["${CLAUDE_PROJECT_DIR}/.claude/hooks/guard.sh"]}
    """
    hook = analysis.hook
    if not hook.is_exec_form:
        return
    command, *arguments = hook.words
    is_file = any(analysis.host.is_file(launch.path) for launch in analysis.trace.launches[:1])
    if re.search(r"^[\w.-]+\s+\S|\.\w{1,3}\s+\S|\s-\w|^[\"']", command.text) and not is_file:
        message = f"with `args`, all of `command` is taken for one program's name: {consequence(hook, 127)}"
        yield Problem(command.whole, message, "move the other words into `args`, without quotes")
    for word in arguments if program_name(command.text) not in ("find", "tr", "cut", "awk", "grep") else ():
        if re.fullmatch(r"\|\|?|&&|\d?>>?(?:&\d|/dev/null)?|<", word.text):
            yield Problem(
                word.whole,
                f"with `args` no shell runs, so {code(word.text)} is a plain argument",
                "drop `args`, and write one command line",
            )
            return
        if re.fullmatch(r"""(["'])\$\{CLAUDE_\w+\}\S*""", word.text) and not _has_inner_shell(analysis):
            yield Problem(
                word.whole, "with `args` no shell runs, so the quotes become part of the path", "remove the quotes"
            )


@rule("error")
def script_not_called(analysis: Analysis) -> Iterator[Problem]:
    """A script's path in quotes is all that PowerShell gets.

    To PowerShell that is a string, which it prints. The hook ends with status 0, and the script never runs.

    Bad (handler on PreToolUse Bash):
        {"type": "command", "shell": "powershell", "command": "\\"$env:CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh\\""}
    Good:
        {"type": "command", "shell": "powershell", "command": "& \\"$env:CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh\\""}
    """
    if len(analysis.outcomes) != 1 or analysis.trace.launches or len(analysis.outcomes[0].writes) != 1:
        return
    (write,) = analysis.outcomes[0].writes
    path = (known_text(write.value) or "").strip().replace("\\", "/")
    is_script = path.endswith(SCRIPT_SUFFIXES) and analysis.host.is_file(posixpath.join(analysis.host.root, path))
    is_whole_command = write.span.text == write.span.source.text.strip() and write.span.text[0] in "\"'"
    if is_script and is_whole_command and analysis.language_at(write.span) == "powershell":
        message = f"PowerShell only prints a path in quotes: {consequence(analysis.hook, 0)}"
        yield Problem(write.span, message, "put `&` in front", Repair("Add `&`", [Edit(write.span.before, "& ")]))
