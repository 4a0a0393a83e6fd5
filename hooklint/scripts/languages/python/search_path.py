"""Where Python looks for modules."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from hooklint.core.source import Span
from hooklint.scripts.domain.process import INHERITED
from hooklint.scripts.domain.values import Const, List, Text, Unknown, Value, known_text, lasting, wording
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements
from hooklint.scripts.languages.python.attributes import library_name
from hooklint.scripts.languages.python.runtime import VARIABLES, singleton
from hooklint.scripts.languages.python.values import type_name
from hooklint.scripts.library.paths import flatten

LIBRARY_FOLDER = Const("/usr/lib/python3")  # stands in `sys.path` for the folders of Python and its packages


@VARIABLES("sys.path")
def search_path(m: Machine, span: Span) -> Value:
    def at_start() -> Value:
        process, given = m.process, m.look(m.process.environment["PYTHONPATH"])
        if given is INHERITED:
            given = Const(m.host.project.env.get("PYTHONPATH", ""))
        own = posixpath.dirname(process.globals.path) if process.invocation.source == "file" else ""
        is_safe = bool({"-I", "-P"} & {*process.invocation.switches})
        return lasting(List([*([] if is_safe else [Const(own)]), *_split_folders(m, given), LIBRARY_FOLDER]))

    return singleton(m, "sys.path", at_start)


def _split_folders(m: Machine, given: Value) -> list[Value]:
    texts = [wording(flatten(m, leaf), depth=1) for leaf in m.leaves(flatten(m, given))]
    return [Unknown() if "\u2026" in name else Const(name) for text in texts for name in text.split(":") if name]


def folders_in(m: Machine, listed: Value) -> list[str | None]:
    """None for one that is not known. Python passes over entries that are not text."""
    items = [
        leaf
        for item in elements(m, listed).items
        for leaf in m.leaves(flatten(m, item) if type(item) is Text else item)
    ]
    texts = [Const(".") if known_text(item) == "" else item for item in items if type_name(m, item) in ("str", None)]
    return [known_text(leaf) for text in texts for leaf in m.leaves(resolve(m, text))]


def _stem(m: Machine, folder: str, name: str) -> str:
    """A virtual folder also goes by its real name."""
    for top in (m.host.plugin, m.host.root):
        if folder == posixpath.dirname(top) and name == posixpath.basename(m.host.real(top) or ""):
            return top
    return posixpath.normpath(f"{folder}/{name.replace('.', '/')}")


def file_of(m: Machine, folders: Iterable[str | None], name: str) -> str | None:
    stems = [_stem(m, folder, name) for folder in folders if folder and folder != LIBRARY_FOLDER.value]
    return next(
        (path for stem in stems for path in (f"{stem}/__init__.py", f"{stem}.py") if m.host.is_file(path)), None
    )


def portions_of(m: Machine, folders: Iterable[str | None], name: str) -> list[str]:
    """The folders of a package that has no `__init__.py`."""
    stems = [_stem(m, folder, name) for folder in folders if folder]
    return [stem for stem in stems if (real := m.host.real(stem)) and m.host.project.files.is_folder(real)]


def module_file(m: Machine, name: str, span: Span) -> str | None:
    return file_of(m, folders_in(m, library_name(m, "sys.path", span)), name)
