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
from pathlib import Path
from statistics import median

import hooklint
from tests.lsp_client import Editor
from tests.projects import GUARD, HOOKS, SETTINGS, Project, group

HOOKLINT = str(Path(sys.executable).with_name("hooklint"))
AGNIX = ["agnix", "--target", "claude-code", "."]
SKILLSAW = ["skillsaw", "lint", "--no-custom-rules", "--no-plugins"]
# An installed package has its bytecode; a checkout has it only if it may be written.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def run(command: Sequence[str], folder: Path) -> tuple[float, float]:
    """Milliseconds, and peak megabytes."""
    started = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    usage = os.wait4(process.pid, 0)[2]
    process.returncode = 0
    return (time.perf_counter() - started) * 1000, usage.ru_maxrss / 1024


def timed(command: Sequence[str], folder: Path, runs: int = 3) -> float:
    return median(run(command, folder)[0] for _ in range(runs))


def clocked(action: Callable[[], object], runs: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        action()
        return (time.perf_counter() - started) * 1000

    return median(once() for _ in range(runs))


def show(label: str, *figures: float, unit: str = "ms") -> None:
    print(f"{label:58}", *(f"{figure:9.1f} {unit}" for figure in figures), flush=True)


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
    repositories = sorted(each for each in corpus.iterdir() if each.is_dir())
    print(f"{len(repositories)} repositories{'median':>53}{'total':>13}")
    commands = [[HOOKLINT, "check"], *(each for each in (AGNIX, SKILLSAW) if shutil.which(each[0]))]
    rows, together = [], []
    for number, each in enumerate(repositories):
        rows.append([timed(command, each, 1 if command is SKILLSAW else 3) for command in commands])
        if number % 12 == 0:  # spread over the run, since a shared machine's speed drifts
            together.append(run([HOOKLINT, "check", *map(str, repositories)], corpus)[0])
    for command, times in zip(commands, zip(*rows, strict=True), strict=True):
        show(f"{Path(command[0]).name}, one process each", median(times), sum(times))
    show("hooklint, all in one call (median and slowest)", median(together), max(together))
    show("the bare interpreter", timed([sys.executable, "-c", ""], corpus, 9))


def scaling(scratch: Path) -> None:
    def measure(label: str, project: Project) -> None:
        os.sync()  # or the new files are written out during the measurement
        show(f"{label} ({run([HOOKLINT], project.root)[1]:.0f} MB)", timed([HOOKLINT], project.root))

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


def on_save(project: Project, name: str) -> float:
    """From an edit and its save to the diagnostics of both."""
    editor, text = Editor(project.root), project.read(name)
    editor.open(name)
    editor.rules(name)

    def save() -> None:
        editor.change(name, "\n" * (editor.counter % 2) + text if name == SETTINGS else f"{text}# {editor.counter}\n")
        editor.tell("didSave", name)
        for _ in range(2):
            while editor.receive().get("params", {}).get("uri") != editor.uri(name):
                pass

    figure = clocked(save, 41)
    editor.close()
    return figure


def interfaces(scratch: Path) -> None:
    projects = [generate(scratch / "small"), generate(scratch / "large", hooks=200, own_scripts=200)]
    case = '[[test]]\nevent = "PreToolUse"\ntool = "Bash"\nverdict = "proceed"\n'
    for project in projects:
        project.write({"hooklint-tests.toml": case})
    print(f"{'4 hooks':>71}{'200 hooks':>13}")
    formats = [f"check --format {name}" for name in ("text", "concise", "json", "github", "sarif", "gitlab")]
    others = ["check --diff", "check --baseline b.json --write-baseline", "list", "run PreToolUse --tool Bash", "test"]
    for words in (*formats, *others, "decide Bash ls", "rules", "explain dead-matcher", "schema settings"):
        show(words, *(timed([HOOKLINT, *words.split()], project.root) for project in projects))
    show("hooklint.check()", *(clocked(lambda root=project.root: hooklint.check(root), 5) for project in projects))  # type: ignore[misc]
    show("server: saving a script", *(on_save(project, ".claude/hooks/h1.sh") for project in projects))
    show("server: saving the settings", *(on_save(project, SETTINGS) for project in projects))
    if shutil.which(AGNIX[0]):
        show("agnix, whole run", *(timed(AGNIX, project.root, 21) for project in projects))
    show("check --fix", *(timed([HOOKLINT, "check", "--fix"], project.root, 1) for project in projects))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--only", choices=("peers", "scaling", "interfaces"))
    options = parser.parse_args()
    if options.corpus and options.only in (None, "peers"):
        peers(options.corpus.resolve())
    for part in (scaling, interfaces):
        if options.only in (None, part.__name__):
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))


if __name__ == "__main__":
    main()
