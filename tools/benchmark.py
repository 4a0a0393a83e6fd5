"""Times hooklint beside agnix and skillsaw, and each of its own interfaces on small and large generated projects.

The peers are looked up on PATH. CORPUS is a folder of repositories; nothing in it is executed or changed.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import DEVNULL

import hooklint
from hooklint.report import FORMATS
from tests.lsp_client import Editor
from tests.projects import GUARD, HOOKS, SETTINGS, Project, group

HOOKLINT = str(Path(sys.executable).with_name("hooklint"))
AGNIX = ["agnix", "--target", "claude-code", "."]
SKILLSAW = ["skillsaw", "lint", "--no-custom-rules", "--no-plugins"]
# An installed package has its bytecode; a checkout has it only if it may be written.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
CACHE = tempfile.TemporaryDirectory()
ENVIRONMENT["XDG_CACHE_HOME"] = CACHE.name
Runner = Callable[[Sequence[object], Path, Path | None], tuple[float, float]]


def run(command: Sequence[object], folder: Path, stdin: Path | None = None) -> tuple[float, float]:
    """Milliseconds, and peak megabytes."""
    with open(stdin or os.devnull) as given:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=ENVIRONMENT, stdin=given, stdout=DEVNULL, stderr=DEVNULL
        )
    usage = os.wait4(process.pid, 0)[2]
    process.returncode = 0
    return (time.perf_counter() - started) * 1000, usage.ru_maxrss / 1024


def first_run(command: Sequence[object], folder: Path, stdin: Path | None = None) -> tuple[float, float]:
    """With an empty cache, which it fills."""
    shutil.rmtree(Path(CACHE.name, "hooklint"), ignore_errors=True)
    return run(command, folder, stdin)


def timed(
    command: Sequence[object], folder: Path, runs: int = 3, how: Runner = run, stdin: Path | None = None
) -> float:
    return median(how(command, folder, stdin)[0] for _ in range(runs))


def clocked(action: Callable[[], object], runs: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        action()
        return (time.perf_counter() - started) * 1000

    return median(once() for _ in range(runs))


def show(label: str, *figures: float, unit: str = "ms") -> None:
    print(f"{label:58}", *(f"{figure:9.2f} {unit}" for figure in figures), flush=True)


def generate(root: Path, hooks: int = 4, lines: int = 0, files: int = 0, own_scripts: int = 4) -> Project:
    """Distinct hooks over `own_scripts` scripts; every tenth hook has a fault with a fix."""
    filler = "".join(
        f'if [ -f "/tmp/flag{n}" ]; then\n  last=step{n}\n  logger "$last"\nfi\n' for n in range(lines // 4)
    )
    scripts = {f".claude/hooks/h{n}.sh": GUARD.replace("publish", f"word{n}") + filler for n in range(own_scripts)}
    groups = [
        group(f"{HOOKS if n % 10 else '$CLAUDE_PROJECT_DIR/.claude/hooks'}/h{n % own_scripts}.sh {n}", matcher="Bash")
        for n in range(hooks)
    ]
    sources = {f"src/p{n // 100}/m{n}.py": "" for n in range(files)}
    config = json.dumps({"hooks": {"PreToolUse": groups}}, indent=2)
    return Project(root).write({SETTINGS: config, **scripts, **sources}).commit()


def peers(corpus: Path) -> None:
    """Each repository is timed by all in turn, since a shared machine's speed drifts."""
    repositories = sorted(each for each in corpus.iterdir() if each.is_dir())
    times: dict[str, list[float]] = {"first run": [], "unchanged": [], "agnix": [], "skillsaw": [], "Python alone": []}
    for each in repositories:
        times["first run"].append(first_run([HOOKLINT], each)[0])
        times["unchanged"].append(timed([HOOKLINT], each))
        times["agnix"].append(timed(AGNIX, each))
        times["skillsaw"].append(run(SKILLSAW, each)[0])
        times["Python alone"].append(run([sys.executable, "-c", ""], each)[0])
    print(f"{len(repositories)} repositories, one process each{'median':>36}{'total':>13}{'slowest':>13}")
    for label, own in times.items():
        show(label, median(own), sum(own), max(own))
    together = first_run([HOOKLINT, *repositories], corpus)[0], timed([HOOKLINT, *repositories], corpus)
    show("all in one call: first run, and unchanged", *together)
    agnix, first = times["agnix"], times["first run"]
    show("unchanged, in total, to agnix (aim: 0.5)", sum(times["unchanged"]) / sum(agnix), unit="")
    show("first run, median, to skillsaw (aim: 0.25)", median(first) / median(times["skillsaw"]), unit="")
    show("all in one call, to agnix's total (aim: 0.5)", *(each / sum(agnix) for each in together), unit="")
    show("slowest first run, to agnix's median (aim: 50)", max(first) / median(agnix), unit="")
    print(f"{sum(each > 50 * median(agnix) for each in first)} repositories miss the last aim")


def scaling(scratch: Path) -> None:
    def measure(label: str, project: Project) -> None:
        os.sync()  # or the new files are written out during the measurement
        first, megabytes = first_run([HOOKLINT], project.root)
        show(f"{label} ({megabytes:.0f} MB)", first, timed([HOOKLINT], project.root))

    print(f"{'first run':>71}{'unchanged':>13}")
    sizes = {"hooks": (500, 5000), "lines": (200, 2000), "files": (5000, 50000)}
    for what, amounts in sizes.items():
        for amount in amounts:
            measure(f"{amount:,} {what}", generate(scratch / f"{what}{amount}", **{what: amount}))
    measure("5,000 hooks with a script each", generate(scratch / "scripts", hooks=5000, own_scripts=5000))
    commands = (f'jq -r .tool_input.command >> "$CLAUDE_PROJECT_DIR"/log{n}' for n in range(5000))
    measure("5,000 inline hooks", Project(scratch / "inline").hook(*commands))
    skill = "---\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: logger {}\n---\n"
    skills = {f".claude/skills/s{n}/SKILL.md": skill.format(n) for n in range(5000)}
    measure("5,000 hooks in a skill each", Project(scratch / "skills").write(skills))


def on_save(project: Project, name: str) -> tuple[float, float]:
    """From an edit to its diagnostics, and from saving that text to its own."""
    editor, text = Editor(project.root), project.read(name)
    editor.open(name)
    editor.rules(name)

    def until_published(action: Callable[[], object]) -> None:
        action()
        while editor.receive().get("params", {}).get("uri") != editor.uri(name):
            pass

    def edit_and_save(number: int) -> tuple[float, float]:
        edited = "\n" * number + text if name == SETTINGS else f"{text}# {number}\n"
        editing = clocked(lambda: until_published(lambda: editor.change(name, edited)), 1)
        project.write({name: edited})
        return editing, clocked(lambda: until_published(lambda: editor.tell("didSave", name)), 1)

    edits, saves = zip(*map(edit_and_save, range(1, 22)), strict=True)
    editor.close()
    project.write({name: text})
    return median(edits), median(saves)


def after_an_edit(project: Project, command: Sequence[object], name: str, how: Runner = run) -> float:
    """The edit turns any `exit 2` into `exit 1`. The command gets the client's payload for it."""
    text, payload = project.read(name), project.root.parent / "payload.json"
    call = {"tool_input": {"file_path": str(project.root / name)}, "tool_response": {"originalFile": text}}
    payload.write_text(json.dumps(call))
    run(command, project.root, payload)

    def once(number: int) -> float:
        project.write({name: f"{text.replace('exit 2', 'exit 1')}# {number}\n"})
        return how(command, project.root, payload)[0]

    figure = median(map(once, range(5)))
    project.write({name: text})
    return figure


def interfaces(scratch: Path) -> None:
    projects = [generate(scratch / "small"), generate(scratch / "large", hooks=200, own_scripts=200)]
    case, script = '[[test]]\nevent = "PreToolUse"\ntool = "Bash"\nverdict = "proceed"\n', ".claude/hooks/h1.sh"
    for project in projects:
        project.write({"hooklint-tests.toml": case, "main.py": ""})
    print(f"{'4 hooks':>71}{'200 hooks':>13}")
    formats = [f"check --format {name}" for name in FORMATS]
    checks = ["check --statistics", "check --diff", "check --baseline b.json --write-baseline"]
    others = [
        "list",
        "decide Bash ls",
        "run PreToolUse --tool Bash",
        "test",
        "rules",
        "explain Stop",
        "schema settings",
    ]
    for words in (*formats, *checks, *others):
        show(words, *(timed([HOOKLINT, *words.split()], each.root, how=first_run) for each in projects))
    show("check, unchanged", *(timed([HOOKLINT], each.root, 11) for each in projects))
    show("check, after one script's edit", *(after_an_edit(each, [HOOKLINT], script) for each in projects))
    show("hook, on a script's edit", *(after_an_edit(each, [HOOKLINT, "hook"], script) for each in projects))
    show("the same, first run", *(after_an_edit(each, [HOOKLINT, "hook"], script, first_run) for each in projects))
    show("hook, on an unrelated edit", *(after_an_edit(each, [HOOKLINT, "hook"], "main.py") for each in projects))
    show("hooklint.check()", *(clocked(partial(hooklint.check, each.root), 5) for each in projects))
    for what, name in (("a script", script), ("the settings", SETTINGS)):
        edits, saves = zip(*(on_save(each, name) for each in projects), strict=True)
        show(f"server: editing {what}", *edits)
        show(f"server: saving {what}", *saves)
    if shutil.which(AGNIX[0]):
        show("agnix, whole run", *(timed(AGNIX, each.root, 21) for each in projects))
    show("test --init", *(run([HOOKLINT, "test", "--init", "first.toml"], each.root)[0] for each in projects))
    show("check --fix", *(first_run([HOOKLINT, "--fix"], each.root)[0] for each in projects))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--only", choices=("peers", "scaling", "interfaces"))
    options = parser.parse_args()
    if options.corpus and options.only in (None, "peers"):
        if not all(shutil.which(each[0]) for each in (AGNIX, SKILLSAW)):
            parser.error("the comparison needs agnix and skillsaw on PATH")
        peers(options.corpus.resolve())
    for part in (scaling, interfaces):
        if options.only in (None, part.__name__):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))


if __name__ == "__main__":
    main()
