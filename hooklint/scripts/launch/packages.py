"""What a package.json says about how a script is run."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import known_text
from hooklint.scripts.interpreter.environment import exported, resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.library.disk import SCRIPT_SUFFIXES


class PackageScript(NamedTuple):
    folder: str
    command: str
    has_banner: bool  # on stdout


def manifest(m: Machine, folder: str) -> dict[str, Any] | None:
    path = f"{folder}/package.json"
    return m.host.project.read_data(m.host.real(path) or "") if m.host.is_file(path) else None


def package_script(m: Machine, program: str, words: list[Word]) -> PackageScript | None:
    """What `npm run NAME` starts, if that mentions a script file and nothing else has a say."""
    if program != "npm" or not m.process.in_command:
        return None
    texts, folder = [known_text(word.value) for word in words], m.look(m.process.cwd)
    if "--prefix" in texts[:-1]:
        at = texts.index("--prefix")
        folder = m.look(resolve(m, words[at + 1].value))
        del texts[at : at + 2]
    rest = [text for text in texts if text not in ("-s", "--silent")]
    path = known_text(folder)
    if not path or len(rest) != 2 or rest[0] != "run" or _is_configured(m, path):
        return None
    scripts = (manifest(m, path) or {}).get("scripts")
    command = scripts.get(rest[1]) if isinstance(scripts, dict) and f"pre{rest[1]}" not in scripts else None
    if not isinstance(command, str) or not any(word.endswith(SCRIPT_SUFFIXES) for word in command.split()):
        return None
    return PackageScript(path, command, has_banner=rest == texts)


def _is_configured(m: Machine, folder: str) -> bool:
    """Whether npm may have another shell, or no banner."""
    variables = " ".join([*exported(m), *m.host.project.env]).lower()
    return m.host.is_file(f"{folder}/.npmrc") or bool(
        re.search(r"npm_config_(?:loglevel|script|userconfig)", variables)
    )
