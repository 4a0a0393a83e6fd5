"""What a package.json says about how a script is run."""

from __future__ import annotations

from typing import Any, NamedTuple

from hooklint.scripts.disk import SCRIPT_SUFFIXES
from hooklint.scripts.machine import Machine
from hooklint.scripts.process import Word
from hooklint.scripts.values import known_text


class PackageScript(NamedTuple):
    folder: str
    command: str
    has_banner: bool  # on stdout


def manifest(m: Machine, folder: str) -> dict[str, Any] | None:
    path = f"{folder}/package.json"
    return m.host.project.read_data(m.host.real(path) or "") if m.host.is_file(path) else None


def package_script(m: Machine, program: str, words: list[Word]) -> PackageScript | None:
    """What `npm run NAME` starts, if that names a script file. Any option but these leaves it unknown."""
    if program != "npm":
        return None
    texts, folder = [known_text(word.value) for word in words], m.look(m.process.cwd)
    if "--prefix" in texts[:-1]:
        at = texts.index("--prefix")
        folder = m.look(m.resolve(words[at + 1].value))
        del texts[at : at + 2]
    rest = [text for text in texts if text not in ("-s", "--silent")]
    path = known_text(folder)
    scripts = (manifest(m, path) or {}).get("scripts") if path and len(rest) == 2 and rest[0] == "run" else None
    command = scripts.get(rest[1]) if isinstance(scripts, dict) else None
    if not path or not isinstance(command, str) or not any(word.endswith(SCRIPT_SUFFIXES) for word in command.split()):
        return None
    return PackageScript(path, command, rest == texts and not m.host.is_file(f"{path}/.npmrc"))
