"""Scripts that are not where the command looks for them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from hooklint.core.edits import Edit, Repair
from hooklint.core.source import Span
from hooklint.core.text import code, nearest
from hooklint.project.files import is_native, is_users_own, is_within, relative
from hooklint.project.hook import Hook
from hooklint.rules.registry import Problem, family, replace
from hooklint.rules.rewrites import anchor_in_powershell
from hooklint.scripts.analysis import (
    VIRTUAL,
    Analysis,
    FileChange,
    FileTest,
    FolderChange,
    Launch,
    ProgramRun,
    Read,
    SplitAgain,
    SplitPath,
    Tag,
    is_built,
    known_text,
    reads,
    wording,
)

rule = family("Launch")

_HOME_FOLDER = r"(?<![\w.~}$/-])(?:/mnt/\w|/\w(?=/Users)|[A-Za-z]:)?[/\\]{1,4}(?:Users|home)[/\\]+([\w.-]+)(?=[/\\])"
_OWN_CHECKOUT = r"""(?<![^\s"'])(?:~|\$HOME|[A-Za-z]:)?/(?!workspaces?/|app/)[^\s"'$]+/\.claude/([^\s"';]+)"""
_MAX_SIBLINGS = 200  # each missing script is compared with all of them
_SHARED_ACCOUNTS = ("node", "vscode", "runner", "linuxbrew", "codespace", "gitpod", "Shared", "Public")


def consequence(hook: Hook, status: int) -> str:
    """What it costs when the hook fails to start with this status."""
    event = hook.event
    if event.exit2 == "block" and not hook.is_async and (status == 2 or hook.fails_closed):
        return f"the hook fails with exit {status} and blocks {event.action} every time"
    return "the hook never runs" + (", and allows everything" if event.is_guard and event.exit2 == "block" else "")


def _shown(analysis: Analysis, launch: Launch) -> str:
    return code(analysis.host.shown(launch.path), 80)


def _own_file_under_project(analysis: Analysis, launch: Launch) -> bool:
    """A plugin's hook seeks, in the user's project, a file that the plugin itself ships."""
    host = analysis.host
    sought = analysis.hook.project.is_plugin and is_within(launch.path, host.root) and not host.is_tested(launch.path)
    is_template = analysis.hook.document.source.path.endswith("/settings.json")  # to be copied into a project
    return (
        sought and not is_template and launch.in_command and host.is_file(host.plugin + launch.path[len(host.root) :])
    )


@rule("error")
def missing_script(analysis: Analysis) -> Iterator[Problem]:
    """A script or a sourced library does not exist, or differs in letter case.

    A missing script lets everything through, except under `python3` or `sh`: they exit 2, which blocks everything.
    Paths behind an existence test, build outputs and ignored files are left alone.

    Bad (command on PreToolUse Bash):
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/gaurd.sh
    Good:
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh
    """
    hook, host, files = analysis.hook, analysis.host, analysis.hook.project.files
    launches = analysis.trace.launches
    for launch in launches:
        if Tag.CWD not in launch.sources and _own_file_under_project(analysis, launch):
            shown, cost = _shown(analysis, launch), consequence(hook, 127)
            message = f"{shown} is the plugin's file, but is sought in the user's project: {cost}"
            variable = launch.span.find("CLAUDE_PROJECT_DIR")
            yield Problem(
                launch.span,
                message,
                "start the path with `${CLAUDE_PLUGIN_ROOT}`",
                replace(variable, "CLAUDE_PLUGIN_ROOT") if variable != launch.span else None,
            )
        if not launch.real and launch.in_command and (problem := _outside_the_project(analysis, launch)):
            yield problem
        if not launch.real or Tag.GUESSED in launch.sources or not _must_exist(launch, hook):
            continue
        root = next((folder for folder in host.mounts.values() if is_within(launch.real, folder)), "")
        spelling = files.true_spelling(launch.real, root) if root else None
        if files.is_file(launch.real) and spelling in (None, launch.real):
            continue
        name = posixpath.basename(launch.path)
        has_fallback = any(
            posixpath.basename(other.path) == name and other.real != launch.real and host.is_file(other.path)
            for other in launches
        )
        if has_fallback or (spelling is None and host.may_appear(launch.path)):
            continue
        status = 2 if launch.program in ("python", "sh", "dash") else 127
        cost = consequence(hook, status) if launch.in_command else "the script goes on without it, or fails"
        if spelling and spelling != launch.real:
            wrong, right = next(
                pair for pair in zip(launch.real.split("/"), spelling.split("/"), strict=True) if pair[0] != pair[1]
            )
            place = launch.span.find(wrong)
            message = f"{_shown(analysis, launch)} differs from the file in letter case: on Linux {cost}"
            yield Problem(
                launch.span, message, f"write {code(right)}", replace(place, right) if place.text == wrong else None
            )
        else:
            state = "is not a regular file" if spelling else "does not exist"
            state = f"cannot be reached ({files.obstacles[launch.real]})" if launch.real in files.obstacles else state
            yield Problem(launch.span, f"{_shown(analysis, launch)} {state}: {cost}", _where_else(launch, hook))


def _outside_the_project(analysis: Analysis, launch: Launch) -> Problem | None:
    """A plugin is installed without its surroundings. Personal settings are for this very machine."""
    hook, host = analysis.hook, analysis.host
    if host.is_probed(launch.path) or launch.is_tried or Tag.GUESSED in launch.sources or not _must_exist(launch, hook):
        return None
    cost = consequence(hook, 2 if launch.program in ("python", "sh") else 127)
    from_plugin = any(read.name == ("CLAUDE_PLUGIN_ROOT",) for read in reads(launch.sources, "env"))
    if hook.project.is_plugin and hook.plugin_root and from_plugin and not is_within(launch.path, host.plugin):
        message = f"this path leaves the plugin, and only the plugin's own folder is installed: {cost}"
        return Problem(launch.span, message, "move the script into the plugin")
    is_personal = hook.document.kind == "local" or is_users_own(hook.project.root)
    is_on_this_machine = is_personal and is_native(launch.path) and not launch.path.startswith(VIRTUAL)
    files = hook.project.files
    if is_on_this_machine and not files.may_exist(files.resolve(launch.path, hook.project.root)):
        message = f"{code(launch.path, 80)} does not exist on this machine: {cost}"
        return Problem(launch.span, message, "mend the path, or remove the hook")
    return None


def _must_exist(launch: Launch, hook: Hook) -> bool:
    if re.search(r"[$%*{]|/~/|[\"']", launch.path) or (hook.is_exec_form and " " in launch.path):
        return False  # another rule names the cause
    return launch.in_command or (not launch.is_tried and (launch.how == "source" or Tag.CWD not in launch.sources))


def _where_else(launch: Launch, hook: Hook) -> str:
    project = hook.project
    folder, name = posixpath.split(launch.real or "")
    for other in (f"{project.folder}/hooks", f"{folder}/lib", f"{project.root}/scripts", f"{project.root}/hooks"):
        if name in project.files.names(other) and other != folder:
            return f"did you mean {code(relative(f'{other}/{name}', project.root), 80)}?"
    siblings = project.files.names(folder)
    close = nearest(name, siblings - {name}, 0.7) if len(siblings) <= _MAX_SIBLINGS else None
    return f"did you mean {code(close)}?" if close else "mend the path, or remove the hook"


@rule("error")
def script_not_executable(analysis: Analysis) -> Iterator[Problem]:
    """A script is started directly, but lacks the execute bit on disk or in git's index.

    It fails with status 126, which blocks nothing. A script that is passed to an interpreter needs no such bit.

    Bad (command on PreToolUse Bash):
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/not-executable.sh
    Good:
        bash "$CLAUDE_PROJECT_DIR"/.claude/hooks/not-executable.sh
    """
    hook, project = analysis.hook, analysis.hook.project
    for launch in analysis.trace.launches:
        path = launch.real
        if launch.how != "direct" or not path or not project.files.is_file(path) or not project.may_read(path):
            continue
        if (
            is_within(launch.path, analysis.host.home) and not project.is_personal
        ):  # an installed copy, whose mode we do not know
            continue
        if _is_mode_handled(analysis, launch):
            continue
        if path.endswith((".cmd", ".bat", ".exe", ".ps1")) and not analysis.trace.scripts.get(
            path, launch.span.source
        ).text.startswith((":", "#!")):
            continue
        target = project.files.real(path)
        entry = project.repository.index_entry(target) if project.repository else []
        in_index = entry[:1] == ["100644"] and target not in project.files.made_executable
        on_disk = not project.files.is_executable(target)
        if on_disk or in_index:
            name = relative(path, project.root)
            where = "is not executable" if on_disk else "is not executable in git's index"
            cost = consequence(hook, 126) if launch.in_command else "it never runs"
            cure = f"run {code(('chmod +x ' if on_disk else 'git add --chmod=+x ') + name, 200)}"
            repair = Repair("Make the script executable", make_executable=target)
            yield Problem(
                launch.span,
                f"{_shown(analysis, launch)} {where}: {'' if on_disk else 'in a fresh clone '}{cost}",
                cure,
                repair,
            )


def _is_mode_handled(analysis: Analysis, launch: Launch) -> bool:
    """The hook tests whether the script is executable, or makes it so."""
    tested = (test.path for test in analysis.trace.every(FileTest) if test.kind == "executable")
    changed = (change.path for change in analysis.trace.every(FileChange) if change.how == "mode")
    return launch.path in map(known_text, tested) or any(
        known_text(path) in (None, launch.path) or "*" in wording(path) for path in changed
    )


@rule("warning")
def relative_script_path(analysis: Analysis) -> Iterator[Problem]:
    """A script's path depends on the working directory.

    Hooks run wherever the model's last `cd` left the session. In a plugin a relative path never leads to the plugin's
    files, which is an error. On SessionStart it is a note.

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
        if _own_file_under_project(analysis, launch):
            shown, cost = _shown(analysis, launch), consequence(hook, 127)
            message = f"a plugin's hooks run in the user's project, where {shown} is not: {cost}"
            yield Problem(
                launch.span,
                message,
                "start the path with `${CLAUDE_PLUGIN_ROOT}`",
                _anchor(launch, analysis, "CLAUDE_PLUGIN_ROOT"),
                "error",
            )
        elif launch.real and host.is_file(launch.path) and not is_pinned and starts_in_root != "always":
            cost = consequence(hook, 2 if launch.program in ("python", "sh") else 127)
            cost = cost if launch.in_command or launch.how == "source" else "that script is not found"
            message = f"this path is relative: once the model has run `cd`, {cost}"
            repair = _anchor(launch, analysis, "CLAUDE_PROJECT_DIR")
            is_powershell = analysis.language_at(launch.span) == "powershell"
            start = "$env:CLAUDE_PROJECT_DIR/" if is_powershell else '"$CLAUDE_PROJECT_DIR"/'
            yield Problem(
                launch.span,
                message,
                f"start the path with `{start}`",
                repair,
                "note" if starts_in_root else None,
            )


def _from_the_nearest_repository(analysis: Analysis) -> Iterator[Problem]:
    """Inside a submodule, git names the submodule's top and not the project's."""
    project = analysis.hook.project
    runs = (run for run in analysis.effects(ProgramRun) if Tag.CWD in run.folder.sources)
    asks = [run.span for run in runs if list(map(wording, run.words)) == ["git", "rev-parse", "--show-toplevel"]]
    if not asks or project.is_plugin or not project.files.is_file(f"{project.top}/.gitmodules"):
        return
    for launch in (each for each in analysis.trace.launches if each.in_command and not reads(each.sources, "env")):
        if any(span.source is launch.span.source and span.start < launch.span.end for span in asks):
            cost = consequence(analysis.hook, 2 if launch.program in ("python", "sh") else 127)
            message = f"once the model has run `cd` into a submodule, git names that one's top: {cost}"
            yield Problem(launch.span, message, 'start the path with `"$CLAUDE_PROJECT_DIR"/`')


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


@rule("warning")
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
            yield Problem(span, message, "put it in double quotes", repair if is_one_path else None)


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
            anchor = "${CLAUDE_PLUGIN_ROOT}" if hook.project.is_plugin else "$CLAUDE_PROJECT_DIR"
            message = "this path is one person's own: on other machines it does not exist"
            yield Problem(
                Span(word, *found.span()),
                message,
                f"start from `{anchor}` or `$HOME`, or move the hook to settings.local.json",
            )
            return


@rule("warning")
def untracked_script(analysis: Analysis) -> Iterator[Problem]:
    """Committed settings run a script that git ignores.

    The hook works for its author and is missing in every clone. The examples assume that `.gitignore` has `*.local.sh`.

    Bad (command on PreToolUse Bash):
        bash "$CLAUDE_PROJECT_DIR"/.claude/hooks/mine.local.sh
    Good:
        f="$CLAUDE_PROJECT_DIR"/.claude/hooks/mine.local.sh; if [ -f "$f" ]; then bash "$f"; fi
    """
    hook, repository = analysis.hook, analysis.hook.project.repository
    for launch in analysis.trace.launches if repository and hook.document.kind != "local" else ():
        path = launch.real
        if (
            not path
            or not repository
            or is_built(launch.path)
            or analysis.host.is_probed(launch.path)
            or is_within(launch.path, analysis.host.home)
        ):
            continue
        is_needed = launch.in_command or (launch.how == "source" and not launch.is_tried)
        if is_needed and repository.index_entry(hook.document.source.path) and repository.ignores(path):
            message = (
                f"git ignores {_shown(analysis, launch)}: "
                f"in a fresh clone {consequence(hook, 2 if launch.program in ('python', 'sh') else 127)}"
            )
            yield Problem(launch.span, message, "commit the script, or move the hook to settings.local.json")
