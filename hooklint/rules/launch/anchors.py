"""Paths that work only from one folder, or on one machine."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.edits import Edit, Repair
from hooklint.core.finding import Severity
from hooklint.core.source import Span
from hooklint.core.text import code
from hooklint.project.hook import Hook
from hooklint.rules.helpers.evidence import is_nested_powershell
from hooklint.rules.helpers.project_files import finds_file
from hooklint.rules.helpers.rewrites import anchor_in_powershell
from hooklint.rules.helpers.words import FOLDER_MARKS
from hooklint.rules.launch.costs import cost_of_absence, is_optional
from hooklint.rules.launch.paths import own_file_under_project, shown_path
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import (
    Analysis,
    FileTest,
    FolderChange,
    Launch,
    ProgramRun,
    Read,
    SplitAgain,
    SplitPath,
    Tag,
    known_text,
    reads,
    wording,
)

rule = family("Launch")

_HOME_FOLDER = r"(?<![\w.~}$/-])(?:/mnt/\w|/\w(?=/Users)|[A-Za-z]:)?[/\\]{1,4}(?:Users|home)[/\\]+([\w.-]+)(?=[/\\])"
_OWN_CHECKOUT = r"""(?<![^\s"'])(?:~|\$HOME|[A-Za-z]:)?/(?!workspaces?/|app/)[^\s"'$]+/\.claude/([^\s"';]+)"""
_SHARED_ACCOUNTS = ("node", "vscode", "runner", "linuxbrew", "codespace", "gitpod", "Shared", "Public")


@rule("warning", hardens=True)
def relative_script_path(analysis: Analysis) -> Iterator[Problem]:
    """A script's path depends on the working directory.

    Hooks run wherever the model's last `cd` left the session. In a plugin a relative path never leads to the plugin's
    files, which is an error. On SessionStart it is a note, and so is a library whose absence a script handles.

    Bad (command on PreToolUse Bash):
        .claude/hooks/guard.sh
    Good:
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh
    """
    hook, host = analysis.hook, analysis.host
    starts_in_root = hook.event.facts.get("startsInRoot")
    is_pinned = hook.project.env.get(host.bundle.environment["pinsWorkingDirectory"], "0") not in ("0", "false", "")
    yield from () if starts_in_root or is_pinned else _from_the_nearest_repository(analysis)
    starts_relative = any(launch.in_command and Tag.CWD in launch.sources for launch in analysis.trace.launches)
    for launch in analysis.trace.launches:
        is_own_part = launch.how == "source" or ("/.claude/" in launch.path and not host.is_probed(launch.path))
        inherits_fault = starts_relative and any(
            move.order < launch.order for move in analysis.trace.every(FolderChange)
        )
        is_at_fault = launch.in_command or (is_own_part and _is_literal(launch) and not inherits_fault)
        if Tag.CWD not in launch.sources or not is_at_fault or _is_searched_for(analysis, launch):
            continue
        if not launch.in_command and _is_known_to_be_home(analysis, launch):
            continue
        if own_file_under_project(analysis, launch):
            shown, cost = shown_path(analysis, launch), cost_of_absence(analysis, launch)
            message = f"a plugin's hooks run in the user's project, where {shown} is not: {cost}"
            yield Problem(
                launch.span,
                message,
                "start the path with `${CLAUDE_PLUGIN_ROOT}`",
                _anchor(launch, analysis, "CLAUDE_PLUGIN_ROOT"),
                "error",
            )
        elif launch.real and host.is_file(launch.path) and not is_pinned and starts_in_root != "always":
            message = f"this path is relative: once the model has run `cd`, {cost_of_absence(analysis, launch)}"
            is_minor = launch.how == "source" and not launch.in_command and is_optional(analysis, launch)
            repair = _anchor(launch, analysis, "CLAUDE_PROJECT_DIR")
            level: Severity | None = "note" if starts_in_root or is_minor else None
            yield Problem(launch.span, message, _from_the_project(analysis, launch), repair, level)


def _from_the_project(analysis: Analysis, launch: Launch) -> str:
    if analysis.hook.is_exec_form and launch.span.source in analysis.hook.words:
        return "give the path from `${CLAUDE_PROJECT_DIR}`"
    if launch.in_command and is_nested_powershell(analysis, launch.span):
        return 'start it with `-File`, and give the path from `"${CLAUDE_PROJECT_DIR}"`'
    spellings = {"shell": '`"$CLAUDE_PROJECT_DIR"`', "powershell": "`$env:CLAUDE_PROJECT_DIR`"}
    start = spellings.get(analysis.language_at(launch.span), "the environment variable `CLAUDE_PROJECT_DIR`")
    return f"give the path from {start}"


def _from_the_nearest_repository(analysis: Analysis) -> Iterator[Problem]:
    """Inside a submodule, git names the submodule's top and not the project's."""
    project = analysis.hook.project
    runs = (run for run in analysis.effects(ProgramRun) if Tag.CWD in run.folder.sources)
    asks = [run.span for run in runs if list(map(wording, run.words)) == ["git", "rev-parse", "--show-toplevel"]]
    if not asks or project.is_plugin or not project.files.is_file(f"{project.top}/.gitmodules"):
        return
    for launch in (each for each in analysis.trace.launches if each.in_command and not reads(each.sources, "env")):
        if any(span.source is launch.span.source and span.start < launch.span.end for span in asks):
            cost = cost_of_absence(analysis, launch)
            message = f"once the model has run `cd` into a submodule, git names that one's top: {cost}"
            yield Problem(launch.span, message, _from_the_project(analysis, launch))


def _is_known_to_be_home(analysis: Analysis, launch: Launch) -> bool:
    """The script has found one of the root's own files by a relative path, so it is in the root."""
    relative = (test for test in analysis.trace.every(FileTest) if Tag.CWD in test.path.sources)
    paths = ((test.span, wording(test.path)) for test in relative)
    others = [span for span, path in paths if path != launch.path and not re.search(f"/(?:{FOLDER_MARKS})$", path)]
    return any(finds_file(cause, span) for cause in launch.cause.chain() for span in others)


def _is_searched_for(analysis: Analysis, launch: Launch) -> bool:
    """Whether the hook has walked up from the working directory, testing for a file in each folder."""
    tested: dict[Span, set[str | None]] = {}
    for test in analysis.trace.every(FileTest):
        if test.order < launch.order and Tag.CWD in test.path.sources:
            tested.setdefault(test.span, set()).add(known_text(test.path))
    others = (other for other in analysis.trace.launches if other.span == launch.span and Tag.CWD in other.sources)
    return any(other.path != launch.path for other in others) or any(len(paths) > 1 for paths in tested.values())


def _is_literal(launch: Launch) -> bool:
    return not any(type(each) is Read or each is Tag.OWN_PATH for each in launch.sources)


def _anchor(launch: Launch, analysis: Analysis, variable: str) -> Repair | None:
    span, hook = launch.span, analysis.hook
    if analysis.language_at(span) == "powershell":
        return anchor_in_powershell(launch, variable)
    found = re.match(r"""(["']?)(\$PWD/|\$\{PWD\}/|\$\(pwd\)/|(?:\./)?(?=[\w.]))""", span.text)
    is_plain = launch.in_command or launch.how == "source"  # or else it may stand in another language's string
    moves = re.search(r"\b(?:cd|pushd) |--directory", span.source.text[: span.start])
    if not found or not is_plain or found[1] == "'" or moves:
        return None
    if span.source not in hook.words and launch.in_command and hook.is_exec_form:
        return None
    after_quote = {'"': f"${variable}/", "": f'"${variable}"/'}
    prefix = f"${{{variable}}}/" if hook.is_exec_form and launch.in_command else after_quote[found[1]]
    edits = [Edit(span.part(*found.span(2)), prefix)]
    path = re.escape(span.text[found.end() :].rstrip('"'))
    for test in re.finditer(rf'-[efrsx] ("?)((?:\./)?){path}(?![\w./-])', span.source.text[: span.start]):
        edits.append(Edit(Span(span.source, *test.span(2)), after_quote[test[1]]))  # or the test would skip the script
    is_safe = launch.in_command and not hook.project.is_plugin  # a script may also be run without the variable
    return Repair(f"Start the path with `{prefix}`", edits, is_safe)


@rule("warning", hardens=True)
def unquoted_path_variable(analysis: Analysis) -> Iterator[Problem]:
    """A path variable without quotes splits at a space.

    The hook works until someone clones the project into a folder such as `My Projects`. Braces do not help.

    Bad (command on PreToolUse Bash):
        $CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh
    Good:
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh
    """
    for span in analysis.places(SplitAgain):
        message = f"the inner shell gets {code(span.text)} without quotes: the command breaks if the path has a space"
        yield Problem(span, message, "put the inner command in single quotes, and the variable in double quotes")
    for split in analysis.effects(SplitPath):
        span, names = split.span, split.variables
        in_command = span.source.path == analysis.hook.document.source.path
        starts_script = names and any(launch.span[:2] == span[:2] for launch in analysis.trace.launches)
        if (split.is_direct and names) or starts_script or (in_command and (names or split.is_direct)):
            repair = Repair("Add double quotes", [Edit(span.before, '"'), Edit(span.after, '"')], safe=True)
            is_one_path = split.is_direct and not (names and '"' in span.text)
            message = f"{code(span.text)} is not quoted: the command breaks if the path has a space"
            cure = (
                "make the command a function, with the path in double quotes"
                if split.has_words
                else "put it in double quotes"
            )
            yield Problem(span, message, cure, repair if is_one_path else None)


@rule("warning")
def machine_specific_path(hook: Hook) -> Iterator[Problem]:
    """A shared file names one person's home folder.

    For everyone else the hook fails. Local settings, user settings and dotfiles are left alone.

    Bad (command on PreToolUse Bash):
        /Users/me/shop/.claude/hooks/guard.sh
    Good:
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh
    """
    for word in hook.words if hook.document.kind != "local" else ():
        found = re.search(_HOME_FOLDER, word.text) if "ome" in word.text or "Users" in word.text else None
        own = re.search(_OWN_CHECKOUT, word.text) if not found and "/.claude/" in word.text else None
        found = own if own and hook.project.files.is_file(f"{hook.project.folder}/{own[1]}") else found
        if found and found[1] not in _SHARED_ACCOUNTS and not hook.project.is_personal:
            anchor = "${CLAUDE_PLUGIN_ROOT}" if hook.project.is_plugin else "${CLAUDE_PROJECT_DIR}"
            message = "this path is one person's own: it does not fit other machines"
            cure = (
                f"start from `{anchor}`"
                + " or `$HOME`" * (not hook.is_exec_form)
                + ", or move the hook to settings.local.json" * (not hook.project.is_plugin)
            )
            yield Problem(Span(word, *found.span()), message, cure)
            return
