"""What is in a folder of the project."""

from __future__ import annotations

from hooklint.project.paths import is_within
from hooklint.scripts.domain.values import Value, known_text
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine


def names_in(m: Machine, folder: Value) -> list[str] | None:
    """Sorted. None unless the folder is the project's and, in a known run, nothing may have changed it."""
    path = known_text(m.look(resolve(m, folder)))
    real = m.host.real(path) if path else None
    if not real or not m.host.may_read(real) or (m.host.is_exact and m.trace.world_changes):
        return None
    return sorted(m.host.project.files.names(real))


def is_folder(m: Machine, path: str) -> bool:
    """Whether it is one now, or lies on the way to the project or the plugin."""
    if any(is_within(root, path) for root in (m.host.root, m.host.plugin, m.host.home)):
        return True
    real = m.host.real(path)
    return real is not None and m.host.project.files.is_folder(real)
