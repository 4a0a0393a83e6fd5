"""Scripts that their interpreter cannot start or load."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from hooklint.core.edits import Edit, Repair
from hooklint.core.source import Embedded, Source, Span
from hooklint.core.text import code
from hooklint.project.git import Repository
from hooklint.rules.helpers.evidence import first_launch, inline_powershell
from hooklint.rules.launch.costs import cost_of_crash, cost_of_failure, cost_of_late_crash
from hooklint.rules.registry import Problem, family, replace
from hooklint.scripts.analysis import (
    INTERPRETERS,
    Analysis,
    Bashism,
    EchoOfJson,
    ImportFault,
    ModuleTypeFault,
    ParsedPipe,
    ProgramRun,
    SyntaxFault,
    shebang_of,
)

rule = family("Launch")
_SHELLS = ("sh", "bash", "dash", "zsh", "source")


@rule("error")
def bad_shebang(analysis: Analysis) -> Iterator[Problem]:
    """CRLF line ends, a byte-order mark or a missing shebang stop a script.

    Without a usable first line, `sh` reads the file: Python and JavaScript then fail with exit 2, which blocks.
    Shells also choke on CRLF when they are named in the command; Python and Node do not.

    Bad (command on PreToolUse Bash):
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/no-shebang.py
    Good:
        python3 "$CLAUDE_PROJECT_DIR"/.claude/hooks/no-shebang.py
    """
    hook = analysis.hook
    misread = 127 if hook.is_exec_form else 2  # the status of a script that is not recognised
    for launch in analysis.trace.launches:
        source = analysis.trace.scripts.get(launch.real or "")
        if (
            not source
            or not source.text.strip()
            or "\0" in source.text[:1000]
            or source.path.endswith((".cmd", ".bat", ".ps1"))
        ):
            continue
        is_direct, program = launch.how == "direct", launch.program or shebang_of(source)[0]
        first, has_shebang = source.first_line, source.text.startswith("#!")
        needs_shebang = is_direct and (program not in _SHELLS or (hook.is_exec_form and launch.in_command))
        if source.encoding.startswith(("utf-16", "utf-32")):
            yield Problem(
                first,
                f"the script is saved as {source.encoding.upper()}, which its interpreter cannot read",
                "save it as UTF-8",
            )
        elif (
            source.text[first.end : first.end + 1] == "\r"
            and (program in _SHELLS or (is_direct and has_shebang))
            and _is_crlf_elsewhere_too(hook.project.repository, source.path)
        ):
            cost = (
                cost_of_failure(analysis, launch, 127)
                if is_direct and has_shebang
                else "the shell takes each carriage return for part of a word"
            )
            yield Problem(
                first,
                f"the script has CRLF line ends: {cost}",
                f"save it with LF, and add {code(_pattern_for(source.path) + ' text eol=lf', 120)} to .gitattributes",
            )
        elif is_direct and has_shebang and source.encoding == "utf-8-sig" and (needs_shebang or _has_bashisms(source)):
            yield Problem(
                first,
                f"a byte-order mark hides the shebang: {cost_of_failure(analysis, launch, misread)}",
                "save it as plain UTF-8",
            )
        elif has_shebang and source.encoding == "utf-8-sig" and program in _SHELLS and _is_disarmed_by_noise(analysis):
            message = 'after a byte-order mark the shebang fails with "No such file", so the client ignores exit 2'
            yield Problem(first, message, "save it as plain UTF-8")
        elif needs_shebang and not has_shebang:
            message = f"the script is started directly and has no shebang: {cost_of_failure(analysis, launch, misread)}"
            yield Problem(first, message, "start the file with a `#!` line, or name the interpreter in the command")


def _is_disarmed_by_noise(analysis: Analysis) -> bool:
    by_bash = any(launch.program == "bash" for launch in analysis.trace.launches)  # dash says "not found"
    refuses = any(outcome.status == 2 and not outcome.stdout.writes for outcome in analysis.usual)
    return by_bash and refuses and "exit2Unless" in analysis.event.facts


def _has_bashisms(source: Source) -> bool:
    return any(type(note) is Bashism for note in getattr(source.parsed.get("shell"), "notes", ()))


@rule("warning")
def bashism_in_sh(analysis: Analysis) -> Iterator[Problem]:
    """Syntax or behaviour of bash in a command or script that `/bin/sh` runs.

    Commands always run in `/bin/sh`, even with `"shell": "bash"`. On Debian and Ubuntu that is dash, where `[[` is a
    failed test, `<<<` is a syntax error that blocks, and `echo` rewrites the backslashes in JSON.

    Bad (command on PreToolUse Bash):
        if [[ "$(jq -r .tool_input.command)" == *publish* ]]; then echo 'Use CI' >&2; exit 2; fi
    Good:
        case "$(jq -r .tool_input.command)" in *publish*) echo 'Use CI' >&2; exit 2;; esac
    """
    trace, seen = analysis.trace, set()
    for bashism in analysis.effects(Bashism):
        span, what = bashism.span, bashism.what
        place = span.in_file()
        if place.source.path not in seen:
            seen.add(place.source.path)
            is_script = place.source.path in trace.scripts
            cure = (
                "run the script with bash" if is_script else "use POSIX syntax, or move the command into a bash script"
            )
            message = (
                f"{what} needs bash, but `/bin/sh` runs this: it fails where that is dash, as on Debian and Ubuntu"
            )
            if what.startswith("`&>"):
                message = f"`/bin/sh` runs this, and where that is dash, {what} only puts the command in the background"
                cure = cure if is_script else f"write `{what[2:-1]}FILE 2>&1`, and use POSIX syntax throughout"
            yield Problem(span, message, cure, _use_bash(analysis, place) if is_script else None)
    yield from (each for each in _echoes_of_json(analysis) if each.span.source.path not in seen)


def _echoes_of_json(analysis: Analysis) -> Iterator[Problem]:
    parsers = {span.in_file().line for span in analysis.places(ParsedPipe)}
    message = "in `/bin/sh`, `echo` rewrites the backslashes in this JSON, so input with a line end cannot be parsed"
    for echo in analysis.effects(EchoOfJson):
        if echo.span.in_file().line in parsers:
            repair = Repair("Use `printf`", [Edit(echo.span, "printf '%s\\n'")]) if echo.is_one_text else None
            yield Problem(echo.span, message, "use `printf '%s\\n'`", repair, is_habit=True)


def _use_bash(analysis: Analysis, place: Span) -> Repair | None:
    launch = next((each for each in analysis.trace.launches if each.real == place.source.path), None)
    if launch and launch.how == "direct" and place.source.first_line.text == "#!/bin/sh":
        return replace(place.source.first_line, "#!/usr/bin/env bash")
    named = launch and re.search(r"(?<![\w/.-])sh(?=\s+$)", launch.span.source.text[: launch.span.start])
    return replace(Span(launch.span.source, *named.span()), "bash") if launch and named else None


@rule("error")
def script_syntax_error(analysis: Analysis) -> Iterator[Problem]:
    """A script that its interpreter cannot parse.

    In a shell script that is exit 2, which blocks; in Python and JavaScript it lets everything through. A second parser
    must agree: `bash -n`, `node --check`, or a grammar for every Python version. None of them runs the script.

    Bad (script on PreToolUse Bash):
        if grep -q publish; then
          echo "Use CI" >&2; exit 2
    Good:
        if grep -q publish; then
          echo "Use CI" >&2; exit 2
        fi
    """
    for fault in analysis.effects(SyntaxFault):
        reason = code(fault.reason, 100)[1:-1]
        yield Problem(fault.span, f"syntax error ({reason}): {_cost_of(fault, analysis)}", _cure_for(fault, analysis))


def _cure_for(fault: SyntaxFault, analysis: Analysis) -> str:
    source = fault.span.source
    launch = first_launch(analysis, source.path)
    used = launch.program if launch else ""
    meant = shebang_of(source)[0] if source.text.startswith("#!") else ""
    if {used, meant} <= INTERPRETERS.keys() and INTERPRETERS[used].language != INTERPRETERS[meant].language:
        return f"the shebang names `{meant}`, but `{used}` reads the script: mend the command, or else the syntax"
    if source in analysis.hook.words and analysis.language_at(fault.span) == "shell":
        if re.match(r"& |\[[\w.]+\]::|\(?[A-Z][a-z]+-[A-Z]", source.text):
            return 'a POSIX shell (on Windows, Git Bash) reads this; for PowerShell, add `"shell": "powershell"`'
        if (inline := inline_powershell(source.text)) and inline[0] not in "\"'":
            return "a POSIX shell (on Windows, Git Bash) reads this first: put the PowerShell code in quotes"
    return "mend the syntax"


def _cost_of(fault: SyntaxFault, analysis: Analysis) -> str:
    source = fault.span.source
    is_part = source.path != analysis.hook.document.source.path or len(analysis.effects(ProgramRun)) > 1
    if isinstance(source, Embedded) and source not in analysis.hook.words and is_part:
        return "this embedded program never runs"
    if analysis.language_at(fault.span) == "shell" and not isinstance(source, Embedded):
        return cost_of_late_crash(analysis, fault.span, fault.status)  # a shell runs each command before it reads on
    return cost_of_crash(analysis, fault.span, fault.status)


@rule("error")
def module_type_mismatch(analysis: Analysis) -> Iterator[Problem]:
    """`require`, `module` or `__dirname` in an ES module, or `import` in CommonJS.

    A `.js` file takes its kind from the nearest package.json, so a hook that is copied into a project with
    `"type": "module"` stops working.

    Bad (.mjs script on SessionStart):
        console.log(require("node:os").platform());
    Good:
        import { platform } from "node:os";
        console.log(platform());
    """
    for fault in analysis.effects(ModuleTypeFault)[:1]:
        span, word, kind = fault.span, fault.word, fault.kind
        what = "an ES module" if kind == "module" else "CommonJS"
        cure = "use `import` and `import.meta`; or, if the file has neither, make it `.cjs`, also in the command"
        cure = (
            cure if kind == "module" else "use `require`; or, if the file has none, make it `.mjs`, also in the command"
        )
        is_rare = kind == "module" and any(test.tested for test in fault.cause.chain())
        crash = cost_of_late_crash if is_rare else cost_of_crash
        cost = "the rest of this `try` never runs" if fault.is_tried else crash(analysis, span, 1)
        yield Problem(span, f"Node loads this file as {what}, where `{word}` fails: {cost}", cure)


@rule("warning")
def unresolved_import(analysis: Analysis) -> Iterator[Problem]:
    """An import of the hook's own files cannot resolve.

    Third-party packages, build outputs and imports inside `try` are left alone.

    Bad (.mjs script on SessionStart):
        import { greeting } from "./helper";
        console.log(greeting);
    Good:
        import { greeting } from "./helper.mjs";
        console.log(greeting);
    """
    for fault in analysis.effects(ImportFault):
        if fault.path is None or not analysis.host.may_appear(fault.path):
            yield Problem(fault.span, f"{fault.reason}: the hook crashes here", fault.cure)


def _pattern_for(path: str) -> str:
    stem, suffix = os.path.splitext(os.path.basename(path))
    return f"*{suffix}" if suffix else stem


def _is_crlf_elsewhere_too(repository: Repository | None, path: str) -> bool:
    """On Windows git often adds the carriage returns at checkout, so only what teammates get counts."""
    return os.name != "nt" or bool(repository and repository.shares_crlf(path))
