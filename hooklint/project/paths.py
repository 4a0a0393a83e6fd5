"""How hooklint spells a path."""

from __future__ import annotations

import os


def absolute(path: str | os.PathLike[str]) -> str:
    """The one spelling of a path that hooklint uses: absolute, with forward slashes, and in the disk's letter case.

    Windows hands on the current folder and arguments as they were typed, while git gives names as they are.
    """
    written = normal(path)
    if os.name != "nt" or share_of(written):
        return written
    on_disk = normal(os.path.realpath(written))
    return on_disk if on_disk.lower() == written.lower() else written


def normal(path: str | os.PathLike[str]) -> str:
    whole = os.path.abspath(path)
    if os.name != "nt":
        return whole
    import re

    whole = re.sub(r"^//\?/(?=\w:)|(?<=^//)\?/UNC/", "", whole.replace(os.sep, "/"))  # the form for long paths
    return whole[0].upper() + whole[1:]


def native(path: str) -> str:
    """A path from a hook or a command, as this system names it. On Windows, Git Bash's `/c/data` is `C:/data`."""
    if os.name != "nt":
        return path
    import re

    path = path.replace(os.sep, "/")
    drive = re.match(r"/([A-Za-z])(?:/|$)|([a-z]):/", path)
    return f"{(drive[1] or drive[2]).upper()}:/{path[drive.end() :]}" if drive else path


def is_native(path: str) -> bool:
    """Whether it is an absolute path of this system. On Windows only Git Bash knows where `/usr/bin` lies."""
    return os.path.isabs(native(path)) and (os.name != "nt" or bool(os.path.splitdrive(native(path))[0]))


def share_of(path: str) -> str:
    """The `//server/share` of a Windows network path; empty for any other."""
    return os.path.splitdrive(path)[0].lower() if path.startswith("//") else ""


def user_folder() -> str:
    return absolute(os.path.expanduser("~/.claude"))


def config_folder() -> str:
    """Where the client looks for the user's settings."""
    return absolute(os.environ.get("CLAUDE_CONFIG_DIR") or user_folder())


def is_users_own(folder: str) -> bool:
    return folder in (user_folder(), config_folder())


def is_within(path: str, folder: str) -> bool:
    end = len(folder)
    return path[:end] == folder and (path[end : end + 1] in "/" or folder[-1:] == "/")


def relative(path: str, folder: str) -> str:
    if path.startswith(folder + "/"):
        return path[len(folder) + 1 :]
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path


def shown(path: str) -> str:
    """A path as users see it: from the current folder."""
    return relative(path, absolute("."))


def ancestors(path: str) -> list[str]:
    """The path itself, then each folder above it."""
    parent = os.path.dirname(path)
    return [path] if parent == path else [path, *ancestors(parent)]
