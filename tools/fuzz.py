"""Fuzzes hooklint's parsers, front ends and rules with atheris. The input is checked, never executed.

usage: python -m tools.fuzz [-max_total_time=SECONDS] [libFuzzer's options]
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["hooklint"]):
    import hooklint
    import hooklint.api
    import hooklint.scripts.languages.javascript
    import hooklint.scripts.languages.jq.command
    import hooklint.scripts.languages.powershell
    import hooklint.scripts.languages.python
    import hooklint.scripts.languages.shell
    import hooklint.scripts.languages.tools

from tests.conformance.casefile import load
from tests.projects import HOOKS, REPOSITORY, SETTINGS, Project, settings

# The first byte of an input picks the file that the rest of it becomes.
_FILES = (
    SETTINGS,
    ".claude/skills/a/SKILL.md",
    *(f".claude/hooks/hook.{suffix}" for suffix in ("sh", "py", "js", "ps1")),
)
_COMMANDS = (
    f"bash {HOOKS}/hook.sh",
    f"python3 {HOOKS}/hook.py",
    f"node {HOOKS}/hook.js",
    f"pwsh -File {HOOKS}/hook.ps1",
)


def write_seeds(folder: Path) -> None:
    suffixes = {".json": 0, ".md": 1, ".sh": 2, ".py": 3, ".js": 4, ".mjs": 4, ".ps1": 5}
    for case in load([REPOSITORY / "tests/conformance/cases"]):
        for number, (name, content) in enumerate(case.data["files"].items()):
            if isinstance(content, str) and Path(name).suffix in suffixes and len(content) < 1500:
                (folder / f"{case.name.replace('/', '-')}-{number}").write_bytes(
                    bytes([suffixes[Path(name).suffix]]) + content.encode()
                )


def main() -> None:
    with tempfile.TemporaryDirectory() as seeds, tempfile.TemporaryDirectory() as root:
        write_seeds(Path(seeds))
        project = Project(Path(root)).write({SETTINGS: settings(*_COMMANDS)})

        def check_one(data: bytes) -> None:
            text = data[1:].decode("utf-8", "surrogateescape")
            for finding in hooklint.check(
                root, unsaved={project.root / _FILES[data[0] % len(_FILES) if data else 0]: text}
            ):
                if finding.rule == "internal-error":
                    raise AssertionError(finding.message)

        atheris.Setup([sys.argv[0], "-max_total_time=60", "-timeout=10", *sys.argv[1:], seeds], check_one)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
