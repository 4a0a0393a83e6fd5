"""Hooks that do not start, or do not work, on Windows."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from hooklint.core.text import code
from hooklint.rules.helpers.audience import Lack, happens_on, reported
from hooklint.rules.helpers.evidence import encloses, is_absolute_path, literals_in, program_of, shebangs
from hooklint.rules.matching.pattern_flaws import GLOBS, PLAIN, alternatives
from hooklint.rules.matching.patterns import Search, searches
from hooklint.rules.registry import Problem, Survey, family
from hooklint.scripts.analysis import (
    INTERPRETERS,
    SCRIPT_SUFFIXES,
    Analysis,
    DefaultEncoding,
    ModuleImport,
    ProgramRun,
    ProgramTest,
    Tag,
    World,
    is_payload,
    known_text,
    program_name,
    wording,
)

rule = family("Platforms")


@rule("note")
def wrong_shell_on_windows(survey: Survey) -> Iterator[Problem]:
    """A command is written for another shell than the one that Windows gives it.

    Exec form starts only real executables: no script, and none of npm's `.cmd` shims. Without a `shell` field a command
    goes to Git Bash if that is installed, which knows no cmdlets. Otherwise it goes to PowerShell, where a quoted path
    is only a string.

    Bad (handler on SessionStart):
        {"type": "command", "command": "npx", "args": ["project-notes"]}
    Good:
        {"type": "command", "command": "npx project-notes"}
    """
    return reported(survey, "windows", _wrong_shell)


def _wrong_shell(analysis: Analysis) -> Iterator[Lack]:
    hook = analysis.hook
    span, shell = hook.words[0].whole, hook.text("shell")
    if hook.is_exec_form:
        if kind := _no_executable(analysis):
            cure = "make its interpreter the `command`, or use shell form"
            yield Lack("exec form", span, f"exec form cannot start {kind} on Windows, so the hook does not run", cure)
    elif shell is None and _is_powershell_code(analysis):
        message = "this is PowerShell code, but Git Bash runs it wherever that is installed"
        yield Lack("cmdlet", span, message, 'add `"shell": "powershell"`')
    elif shell is None and _starts_with_a_string(span.text):
        message = "on Windows without Git Bash, PowerShell takes this quoted path for a string, and starts nothing"
        yield Lack("quoted program", span, message, 'use exec form, or add `"shell": "bash"`')


def _no_executable(analysis: Analysis) -> str | None:
    command, facts = analysis.hook.words[0], analysis.event.bundle.platforms["windows"]
    if command.text in facts["npmShims"] or "node_modules/.bin/" in command.text:
        return "npm's `.cmd` shim"
    has_shebang = any(encloses(command.whole, launch.span) for launch, _, _ in shebangs(analysis))
    return "a script" if has_shebang or command.text.endswith((*SCRIPT_SUFFIXES, ".cmd", ".bat")) else None


def _is_powershell_code(analysis: Analysis) -> bool:
    command = analysis.hook.words[0]
    if command.text.startswith("& "):
        return True
    names = (wording(run.words[0]) for run in analysis.trace.every(ProgramRun) if run.span.source is command)
    script = "" if any(shebangs(analysis)) else r"|.*\.ps1"  # Git Bash follows a shebang
    return any(re.fullmatch(rf"[A-Z][a-z]+(?:[A-Z][a-z]+)?-[A-Z]\w+{script}", name) for name in names)


def _starts_with_a_string(command: str) -> bool:
    """A script for a POSIX shell needs Git Bash in any case."""
    found = re.match(r"""("[^"]*"|'[^']*')(\S*)""", command)
    if not found:
        return False
    path = found[1][1:-1] + found[2]
    suffix = posixpath.splitext(path)[1]
    is_path = "/" in path or "\\" in path
    return is_path and (suffix in (".exe", ".cmd", ".bat") or program_name(path) in INTERPRETERS)


@rule("note")
def interpreter_missing_on_windows(survey: Survey) -> Iterator[Problem]:
    """The hook needs `python3`, a name that the usual Python for Windows does not have.

    The installer gives `python` and `py`. `python3` is then a shortcut to the Store, which `command -v` finds and which
    runs nothing. A launcher that tries each name by running it is left alone.

    Bad (command on SessionStart):
        python3 -c 'print("Use pnpm.")'
    Good:
        python3 -c 'print("Use pnpm.")' || python -c 'print("Use pnpm.")'
    """
    return reported(survey, "windows", _python3_uses, has_one_cause=True)


def _python3_uses(analysis: Analysis) -> Iterator[Lack]:
    name = analysis.event.bundle.platforms["windows"]["storeShortcut"]
    runs = [run for run in analysis.trace.every(ProgramRun) if happens_on("windows", run, analysis)]
    provided = {run.span for run in runs if "run" in map(known_text, run.words[1:2])}  # as by `uv run`
    uses = [run for run in runs if re.fullmatch(name, known_text(run.words[0]) or "") and run.span not in provided]
    places = [run.span for run in uses]
    for launch, line, words in shebangs(analysis):
        is_started_by_shell = not (launch.in_command and analysis.hook.is_exec_form)
        names_it = any(re.fullmatch(name, posixpath.basename(word)) for word in words)
        if names_it and is_started_by_shell and happens_on("windows", launch, analysis):
            places.append(line)
    others = analysis.event.bundle.platforms["windows"]["pythonNames"]
    first = next((run for run in runs if run in uses or known_text(run.words[0]) in others), None)
    is_fallback = bool(
        uses
        and first
        and first not in uses
        and first.is_tried
        and all(run.cause.depth > first.cause.depth for run in uses)
    )
    if places and not is_fallback and not (any(run.is_tried for run in uses) and _tries_another_python(analysis)):
        message = "on Windows `python3` is usually a shortcut to the Store, which runs nothing"
        yield Lack("python3", places[0], message, "try `python3`, `python` and `py` by running each, or use `uv run`")


def _tries_another_python(analysis: Analysis) -> bool:
    names = analysis.event.bundle.platforms["windows"]["pythonNames"]
    trace = analysis.supposing(World(platforms=("windows",), missing=("python",))).trace  # any version fails to run
    started = (known_text(run.words[0]) for run in trace.every(ProgramRun))
    return any(name in names for name in (*started, *(test.name for test in trace.every(ProgramTest))))


@rule("note")
def python_stdio_encoding(survey: Survey) -> Iterator[Problem]:
    """Python prints or looks for text that is outside the Windows code page.

    The client speaks UTF-8, but there Python before 3.15 uses the ANSI code page for pipes. Printing an arrow or an
    emoji then crashes the hook, and a word that is not ASCII is never found in the input. `json.dumps` escapes such
    characters, and `sys.stdin.buffer` and `reconfigure` avoid the code page.

    Bad (handler on SessionStart):
        {"type": "command", "command": "python", "args": ["-c", "print('npm \\u2192 pnpm')"]}
    Good:
        {"type": "command", "command": "python", "args": ["-X", "utf8", "-c", "print('npm \\u2192 pnpm')"]}
    """
    return reported(survey, "windows", _code_page_uses)


def _code_page_uses(analysis: Analysis) -> Iterator[Lack]:
    code_page = analysis.event.bundle.platforms["windows"]["codePage"]
    uses = [use for use in analysis.trace.every(DefaultEncoding) if happens_on("windows", use, analysis)]
    for write in (use for use in uses if use.direction == "write"):
        text = "".join(literal for literal in literals_in(write.text) if not literal.isascii())
        if lost := next((each for each in text if not each.encode(code_page, "ignore")), None):
            message = f"on Windows Python cannot print {code(lost)} (U+{ord(lost):04X}) in {code_page}, and crashes"
            yield Lack("write", write.span, message, 'call `sys.stdout.reconfigure(encoding="utf-8")` first')
            break
    read = next((use for use in uses if use.direction == "read"), None)
    for search in searches(analysis) if read else ():
        is_about_the_input = Tag.EVENT_DATA in search.subject.sources or is_payload(search.subject)
        is_word = any(each.isalpha() and not each.isascii() for each in search.text)
        if read and is_word and is_about_the_input and analysis.language_at(search.span) == "python":
            message = f"on Windows Python decodes the input as {code_page}, so {code(search.text, 30)} is never found"
            yield Lack("read", read.span, message, "read `sys.stdin.buffer`")
            break


@rule("note")
def posix_only_code(survey: Survey) -> Iterator[Problem]:
    """A module that Python lacks on Windows, or a test of the input's path that knows only `/`.

    On Windows `file_path` has backslashes, also under Git Bash. An import inside `try` or behind a test of the
    platform is left alone, and so is a path whose separators are replaced first.

    Bad (script on PreToolUse Write):
        path=$(jq -r .tool_input.file_path)
        if [[ $path == */vendor/* ]]; then echo "Vendored" >&2; exit 2; fi
    Good:
        path=$(jq -r .tool_input.file_path)
        if [[ ${path//\\\\//} == */vendor/* ]]; then echo "Vendored" >&2; exit 2; fi
    """
    return reported(survey, "windows", _posix_uses)


def _posix_uses(analysis: Analysis) -> Iterator[Lack]:
    unix_modules = analysis.event.bundle.platforms["windows"]["unixModules"]
    for each in analysis.effects(ModuleImport):
        is_python = each.name in unix_modules and analysis.language_at(each.span) == "python"
        if is_python and not each.is_tried and happens_on("windows", each, analysis):
            message = f"Python has no {code(each.name)} on Windows, so the hook crashes there"
            yield Lack("module", each.span, message, "import it inside `try`, and do without it there")
    tests = list(searches(analysis))
    for test in tests:
        if (
            _needs_a_slash(test)
            and is_absolute_path(test.subject, analysis)
            and not _has_other_form(test, tests, analysis)
        ):
            message = f"on Windows the path has backslashes, so {code(test.text, 40)} never matches"
            yield Lack("slash", test.span, message, "replace each `\\` in the path by `/` first")
            break


def _needs_a_slash(search: Search) -> bool:
    """A path from the root, such as /etc, is no path of Windows in any spelling."""
    is_plain = search.dialect in (*PLAIN, *GLOBS)
    if search.text.startswith("^") or (search.is_anchored and not search.text.startswith(("*", ".*"))):
        return False
    branches = [search.text] if is_plain else alternatives(search.text, search.dialect)
    return all(re.search(r"\w\\?/|/\\?\.?\w|\|\\?/\)|\(\\?/\|", branch) for branch in branches)


def _has_other_form(test: Search, tests: list[Search], analysis: Analysis) -> bool:
    """Whether the hook also looks for backslashes, or for the same name in a way that works."""
    name = max(re.findall(r"\w+", test.text), key=len, default=test.text)
    for other in tests:
        is_raw = is_absolute_path(other.subject, analysis)
        if is_raw and ("\\" if other.dialect in PLAIN else "\\\\") in other.text:
            return True
        if name in other.text and not (is_raw and (other.is_anchored or _needs_a_slash(other))):
            return True
    return False


@rule("note")
def guard_needs_unchecked_tool(survey: Survey) -> Iterator[Problem]:
    """A guard allows everything where `jq` is absent.

    Neither Windows nor Git for Windows has it. The guard's values are then empty, or it ends with status 127, and
    neither blocks. A guard that refuses without `jq`, or has another way to read its input, is left alone.

    Bad (script on PreToolUse Bash):
        if jq -r .tool_input.command | grep -q publish; then echo "Use CI" >&2; exit 2; fi
    Good:
        command -v jq > /dev/null || { echo "Install jq" >&2; exit 2; }
        if jq -r .tool_input.command | grep -q publish; then echo "Use CI" >&2; exit 2; fi
    """
    return reported(survey, "windows", _unchecked_tools, has_one_cause=True)


def _unchecked_tools(analysis: Analysis) -> Iterator[Lack]:
    missing = tuple(analysis.event.bundle.platforms["windows"]["missingTools"])
    if analysis.hook.is_async or not any(outcome.verdict.decision == "block" for outcome in analysis.usual):
        return
    runs = (run for run in analysis.trace.every(ProgramRun) if program_of(run) in missing)
    run = next((run for run in runs if happens_on("windows", run, analysis)), None)
    if run is None:
        return
    without = analysis.supposing(World(platforms=("windows",), missing=missing))
    if without.is_complete and not without.can_object_or_ask:
        name = program_of(run)
        message = f"Windows has no `{name}`, and without it this guard allows everything"
        yield Lack(name, run.span, message, f"exit 2 with a message unless `command -v {name}` finds it")
