"""The Python API."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hooklint.core.errors import UsageError
from hooklint.core.finding import Finding, Fix, Related, Replacement
from hooklint.core.unchecked import Unchecked
from hooklint.engine.check import check_target, combine
from hooklint.engine.targets import Setup, Workspace
from hooklint.project.paths import absolute

__all__ = ["Finding", "Fix", "Related", "Replacement", "Review", "Unchecked", "UsageError", "check", "review"]
Path = str | os.PathLike[str]


class Review(NamedTuple):
    findings: list[Finding]
    unchecked: list[Unchecked]


def check(
    paths: Path | Iterable[Path] = (),
    *,
    user: bool = False,
    options: Mapping[str, Any] | None = None,
    unsaved: Mapping[Path, str] | None = None,
) -> list[Finding]:
    """The findings of `hooklint check` for these folders, configuration files or scripts.

    `options` has the keys of hooklint.toml and is laid over it. `unsaved` maps paths to text that replaces the disk's.
    Raises UsageError for a path that does not exist, or bad options.
    """
    return review(paths, user=user, options=options, unsaved=unsaved).findings


def review(
    paths: Path | Iterable[Path] = (),
    *,
    user: bool = False,
    options: Mapping[str, Any] | None = None,
    unsaved: Mapping[Path, str] | None = None,
) -> Review:
    """Like `check`, but also says what was passed over or not analysed in full."""
    workspace = Workspace(Setup(options or {}))
    workspace.files.overlay = {absolute(path): text for path, text in (unsaved or {}).items()}
    if any("\0" in path for path in workspace.files.overlay):
        raise UsageError("a path in `unsaved` has a NUL character")
    targets = workspace.targets([paths] if isinstance(paths, str | os.PathLike) else paths, user)
    report = combine(check_target(Workspace(workspace.setup, workspace.files), target) for target in targets)
    return Review(list(report.findings), list(report.unchecked))
