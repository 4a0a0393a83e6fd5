"""Which file an import names, and what kind of module that is."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from hooklint.project.json_errors import STRING
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.javascript.runtime import is_node
from hooklint.scripts.launch.packages import manifest

_ENDINGS = ("", ".js", ".json", ".ts", ".tsx", ".cjs", ".mjs", "/index.js", "/index.ts")


def _folders_above(m: Machine, path: str) -> Iterator[str]:
    while path.count("/") > 1 and m.host.real(path := posixpath.dirname(path)):
        yield path


def declared_type(m: Machine, path: str) -> str | None:
    """`module` or `commonjs`, if the file's name or the nearest package.json says so."""
    if path.endswith((".mjs", ".cjs")):
        return "module" if path.endswith(".mjs") else "commonjs"
    for folder in _folders_above(m, path):
        if (package := manifest(m, folder)) is not None:
            kind = package.get("type")
            return kind if isinstance(kind, str) else None
    return None


def find_file(m: Machine, stem: str) -> str | None:
    """Under any of the endings that one of the runtimes would try."""
    main = (manifest(m, stem) or {}).get("main")
    names = [stem + ending for ending in _ENDINGS]
    names += [re.sub(r"js$", "ts", stem), posixpath.normpath(f"{stem}/{main}")]
    return next(filter(m.host.is_file, names), None)


def _compiler_options(m: Machine, path: str) -> dict[str, Any]:
    source = m.host.source(path)
    text = re.sub(rf"(?s)({STRING})|//[^\n]*|/\*.*?\*/", lambda found: found[1] or "", source.text if source else "")
    try:
        options = json.loads(re.sub(rf"({STRING})|,(?=\s*[\]}}])", lambda found: found[1] or "", text))[
            "compilerOptions"
        ]
    except (ValueError, KeyError, TypeError):
        return {}
    return options if isinstance(options, dict) else {}


def aliased_file(m: Machine, name: str, importer: str) -> str | None:
    """By `imports` in the nearest package.json, or `paths` in the nearest tsconfig.json."""
    is_private = name.startswith("#")
    wanted = "package.json" if is_private else "tsconfig.json"
    folder = next((each for each in _folders_above(m, importer) if m.host.is_file(f"{each}/{wanted}")), None)
    if folder is None or (is_node(m) and not is_private):
        return None
    options = manifest(m, folder) or {} if is_private else _compiler_options(m, f"{folder}/{wanted}")
    aliases = options.get("imports" if is_private else "paths")
    for pattern, targets in aliases.items() if isinstance(aliases, dict) else ():
        if found := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)", 1), name):
            for target in targets if isinstance(targets, list) else [targets]:
                stem = f"{folder}/{options.get('baseUrl', '.')}/{target}".replace("*", "".join(found.groups()))
                if path := find_file(m, posixpath.normpath(stem)):
                    return path
    return None
