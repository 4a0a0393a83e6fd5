"""Where an organisation's settings are. All of this is documented, and none of it was observed."""

from __future__ import annotations

import posixpath
import sys

from hooklint.project.files import Files
from hooklint.project.landmarks import DROP_INS, MANAGED

_SYSTEM_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}


def system_folder() -> str:
    return _SYSTEM_FOLDERS.get(sys.platform, "/etc/claude-code")


def has_managed_settings(folder: str, files: Files) -> bool:
    return files.exists(f"{folder}/{MANAGED}") or files.is_folder(f"{folder}/{DROP_INS}")


def managed_files(folder: str, files: Files) -> list[str]:
    """In the order in which they are merged."""
    names = sorted(name for name in files.names(f"{folder}/{DROP_INS}") if name.endswith(".json") and name[0] != ".")
    return [f"{folder}/{MANAGED}", *(f"{folder}/{DROP_INS}/{name}" for name in names)]


def managed_folder_of(path: str) -> str | None:
    """The folder of the policy that this file or drop-in folder is a part of."""
    folder, name = posixpath.split(path)
    if name in (MANAGED, DROP_INS):
        return folder
    return posixpath.dirname(folder) if folder.endswith(f"/{DROP_INS}") else None
