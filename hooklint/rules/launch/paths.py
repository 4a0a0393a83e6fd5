"""Scripts that are not where the command looks for them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from hooklint.core.edits import Repair
from hooklint.core.text import code, nearest, respelling
from hooklint.project.hook import Hook
from hooklint.project.paths import is_native, is_users_own, is_within, relative
from hooklint.rules.helpers.checkers import builds_nothing
from hooklint.rules.launch.costs import cost_of_absence, cost_of_failure
from hooklint.rules.registry import Problem, family, replace
from hooklint.scripts.analysis import (
    VIRTUAL,
    Analysis,
    FileChange,
    FileTest,
    InstalledRun,
    Launch,
    ProgramRun,
    Tag,
    World,
    is_built,
    known_text,
    reads,
    wording,
)

rule = family("Launch")

_DRIVE = r"(?:(?:/mnt)?/[A-Za-z]|[A-Za-z]:)/"
_MAX_SIBLINGS = 200  # each missing script is compared with all of them


def shown_path(analysis: Analysis, launch: Launch) -> str:
    return code(analysis.host.shown(launch.path), 80)


def own_file_under_project(analysis: Analysis, launch: Launch) -> bool:
    """A plugin's hook seeks, in the user's project, a file that the plugin itself ships."""
    return launch.in_command and bool(analysis.host.plugins_own(launch.path))


@rule("error")
def missing_script(analysis: Analysis) -> Iterator[Problem]:
    """A script or a sourced library does not exist, or differs in letter case.

    A missing script lets everything through, except under `python3` or `sh`: they exit 2, which blocks everything.
    In a command, `$0` is the shell, so no path from it leads to the project.
    Paths behind an existence test, build outputs, ignored files and what the hook itself makes are left alone.
    It is a note in a folder that has only the client's files, if the repository keeps the script in another.

    Bad (command on PreToolUse Bash):
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/gaurd.sh
    Good:
        "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh
    """
    hook, host, files = analysis.hook, analysis.host, analysis.hook.project.files
    launches = analysis.trace.launches
    for launch in launches:
        if Tag.CWD not in launch.sources and own_file_under_project(analysis, launch):
            shown, cost = shown_path(analysis, launch), cost_of_absence(analysis, launch)
            message = f"{shown} is the plugin's file, but is sought in the user's project: {cost}"
            variable = launch.span.find("CLAUDE_PROJECT_DIR")
            yield Problem(
                launch.span,
                message,
                "start the path with `${CLAUDE_PLUGIN_ROOT}`",
                replace(variable, "CLAUDE_PLUGIN_ROOT") if variable != launch.span else None,
            )
        if launch.in_command and (problem := _outside_the_project(analysis, launch)):
            yield problem
        if not launch.real or Tag.GUESSED in launch.sources or not _must_exist(launch, hook):
            continue
        root = next((folder for folder in host.mounts.values() if is_within(launch.real, folder)), "")
        spelling = files.true_spelling(launch.real, root) if root else None
        if files.is_file(launch.real) and spelling in (None, launch.real):
            continue
        name = posixpath.basename(launch.path)
        has_fallback = any(
            posixpath.basename(other.path) == name
            and other.real != launch.real
            and (host.is_file(other.path) or (other.order < launch.order and _is_installed_copy(analysis, other)))
            for other in launches
        )
        is_tested_folder = spelling == launch.real and not launch.in_command and host.is_tested(launch.path)
        if has_fallback or is_tested_folder or (spelling is None and _may_be_made(analysis, launch)):
            continue
        cost = cost_of_absence(analysis, launch)
        if spelling and spelling != launch.real:
            wrong, right = next(
                pair for pair in zip(launch.real.split("/"), spelling.split("/"), strict=True) if pair[0] != pair[1]
            )
            place = launch.span.find(wrong)
            message = f"{shown_path(analysis, launch)} differs from the file in letter case: on Linux {cost}"
            yield Problem(
                launch.span, message, f"write {code(right)}", replace(place, right) if place.text == wrong else None
            )
        elif _has_lost_backslashes(launch):
            message = f"a POSIX shell runs this (on Windows, Git Bash), and drops the backslashes: {cost}"
            yield Problem(launch.span, message, "write the path with `/`")
        elif spelling is None and _is_assembled(launch, hook):
            message = f"{shown_path(analysis, launch)} is not in this folder: unless an installer brings it, {cost}"
            yield Problem(launch.span, message, "if sessions start here, mend the path", level="note")
        else:
            state = "is not a regular file" if spelling else "does not exist"
            state = "is a link to no file" if spelling and files.is_link(launch.real) else state
            state = f"cannot be reached ({obstacle})" if (obstacle := files.obstacle(launch.real)) else state
            yield Problem(launch.span, f"{shown_path(analysis, launch)} {state}: {cost}", _where_else(launch, hook))


def _has_lost_backslashes(launch: Launch) -> bool:
    last = re.search(r"(\w)\\([\w.-]+)$", launch.span.text)
    return last is not None and launch.path.endswith(last[1] + last[2])


def _is_assembled(launch: Launch, hook: Hook) -> bool:
    """The folder holds the client's files and no project, and the repository has the script in another subfolder."""
    project, repository = hook.project, hook.project.repository
    if not repository or not launch.real or project.is_plugin or project.root == project.top:
        return False
    name = relative(launch.real, project.root)
    is_bare = all(each.startswith(".") or each.endswith(".md") for each in project.files.names(project.root))
    return is_bare and repository.tracks_any(f"/{name}")


def _is_installed_copy(analysis: Analysis, launch: Launch) -> bool:
    """The command first tries a script in the user's home, where we cannot look."""
    return launch.is_tried and is_within(launch.path, analysis.host.home) and analysis.host.may_appear(launch.path)


def _may_be_made(analysis: Analysis, launch: Launch) -> bool:
    """By a build or an installer, or by the hook itself: it has written the path, or handed it to a program."""
    trace, installed = analysis.trace, {run.span for run in analysis.effects(InstalledRun) if not builds_nothing(run)}
    made = [wording(each.path) for each in trace.every(FileChange) if each.order < launch.order and each.how != "mode"]
    for run in (run for run in trace.every(ProgramRun) if run.order < launch.order and run.span in installed):
        made += (posixpath.normpath(posixpath.join(wording(run.folder), wording(word))) for word in run.words[1:])
    below_the_root = (path for path in made if not is_within(analysis.host.root, path))
    return analysis.host.may_appear(launch.path) or any(is_within(launch.path, path) for path in below_the_root)


def _is_beside_the_shell(launch: Launch, hook: Hook) -> bool:
    """A path from the command's own `$0`. An inner shell can be given another."""
    is_from_the_shell = Tag.OWN_PATH in launch.sources and launch.span.source is hook.words[0]
    return is_from_the_shell and not launch.path.startswith(VIRTUAL) and "." in launch.path


def _outside_the_project(analysis: Analysis, launch: Launch) -> Problem | None:
    """A plugin is installed without its surroundings. Personal settings are for this very machine."""
    hook, host = analysis.hook, analysis.host
    if launch.is_tried or host.is_probed(launch.path):
        return None
    if _is_beside_the_shell(launch, hook):
        message = f"in a command, `$0` is the shell and no file of the project: {cost_of_absence(analysis, launch)}"
        anchor = "${CLAUDE_PLUGIN_ROOT}" if hook.project.is_plugin else '"$CLAUDE_PROJECT_DIR"'
        return Problem(launch.span, message, f"start the path with `{anchor}/`")
    if launch.real or Tag.GUESSED in launch.sources or not _must_exist(launch, hook):
        return None
    from_plugin = any(read.name == ("CLAUDE_PLUGIN_ROOT",) for read in reads(launch.sources, "env"))
    if hook.project.is_plugin and hook.plugin_root and from_plugin and not is_within(launch.path, host.plugin):
        cost = cost_of_absence(analysis, launch)
        message = f"this path leaves the plugin, and only the plugin's own folder is installed: {cost}"
        return Problem(launch.span, message, "move the script into the plugin")
    is_personal = hook.document.kind == "local" or is_users_own(hook.project.root)
    is_on_this_machine = is_personal and is_native(launch.path) and not launch.path.startswith(VIRTUAL)
    files = hook.project.files
    if is_on_this_machine and not files.may_exist(files.resolve(launch.path, hook.project.root)):
        message = f"{code(launch.path, 80)} does not exist on this machine: {cost_of_absence(analysis, launch)}"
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
    others = sorted(siblings - {name}) if len(siblings) <= _MAX_SIBLINGS else []
    stem, suffix = posixpath.splitext(name)
    stems = {posixpath.splitext(other)[0]: other for other in others}
    close = nearest(name, [other for other in others if other.endswith(suffix)], 0.8)
    if not close and (twin := stems.get(respelling(stem, stems) or "")):
        return f"if {code(twin)} is meant, name it, and start it with its own interpreter"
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
    project = analysis.hook.project
    for launch in analysis.trace.launches:
        path = launch.real
        if launch.how != "direct" or not path or not project.files.is_file(path) or not project.may_read(path):
            continue
        is_installed_copy = is_within(launch.path, analysis.host.home) and not project.is_personal
        is_on_windows = launch.path != path and re.match(_DRIVE, launch.path)  # which has no such bit
        if is_installed_copy or is_on_windows or _is_mode_handled(analysis, launch):
            continue
        if path.endswith((".cmd", ".bat", ".exe", ".ps1")) and not analysis.trace.scripts.get(
            path, launch.span.source
        ).text.startswith((":", "#!")):
            continue
        target = project.files.real(path)
        in_index = bool(project.repository and project.repository.lacks_execute_bit(target))
        in_index &= target not in project.files.made_executable
        on_disk = not project.files.is_executable(target)
        if on_disk or in_index:
            name = relative(path, project.top if is_within(path, project.top) else project.root)
            where = "is not executable" if on_disk else "is not executable in git's index"
            cost = cost_of_failure(analysis, launch, 126)
            cure = f"run {code(('chmod +x ' if on_disk else 'git add --chmod=+x ') + name, 200)}"
            repair = Repair("Make the script executable", make_executable=target)
            yield Problem(
                launch.span,
                f"{shown_path(analysis, launch)} {where}: {'' if on_disk else 'in a fresh clone '}{cost}",
                cure,
                repair,
            )


def _is_mode_handled(analysis: Analysis, launch: Launch) -> bool:
    """The hook tests whether the script is executable, makes it so, or falls back on an interpreter."""
    if launch.is_tried:
        after = analysis.supposing(World(failing=(launch.path, 126))).trace.launches
        if any(other.path == launch.path and other.how == "interpreter" for other in after):
            return True
    tested = (test.path for test in analysis.trace.every(FileTest) if test.kind == "executable")
    changed = (change.path for change in analysis.trace.every(FileChange) if change.how == "mode")
    return launch.path in map(known_text, tested) or any(
        known_text(path) in (None, launch.path) or "*" in wording(path) for path in changed
    )


@rule("warning")
def untracked_script(analysis: Analysis) -> Iterator[Problem]:
    """Committed settings run a script that git ignores.

    The hook works for its author and is missing in every clone. It is a note if the repository has a copy for an
    installer to take. The examples assume that `.gitignore` has `*.local.sh`.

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
        if is_needed and repository.tracks(hook.document.source.path) and repository.ignores(path):
            shown, cost = shown_path(analysis, launch), cost_of_absence(analysis, launch)
            message = f"git ignores {shown}: in a fresh clone {cost}"
            is_installed = repository.tracks_any("/".join(("", *path.split("/")[-2:])))
            cure = "commit the script, or move the hook to settings.local.json"
            yield Problem(launch.span, message, cure, level="note" if is_installed else None)
