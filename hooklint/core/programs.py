"""The one way in which hooklint finds and starts a program of its own choosing, such as git.

No such program may come from a project that is being checked. Hooks are started in `dryrun/process.py`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

# For the whole process: what one project supplies must not be started for another one either.
_distrusted: set[str] = set()


class ProgramError(OSError):
    """A program is missing, took too long, or refused. `strerror` says which."""

    def __init__(self, reason: str) -> None:
        super().__init__(0, reason)

    def __str__(self) -> str:
        return str(self.strerror)


class Answer(NamedTuple):
    status: int
    stdout: bytes
    stderr: str


def distrust(folder: str) -> None:
    """Starts nothing from this folder from now on. The home folder and those above it hold the user's own programs."""
    real = _as_prefix(folder)
    if not _as_prefix(os.path.expanduser("~")).startswith(real):
        _distrusted.add(real)


def _as_prefix(path: str) -> str:
    return os.path.join(os.path.normcase(os.path.realpath(path)), "")


def _is_trusted(path: str) -> bool:
    return os.path.isabs(path) and not _as_prefix(path).startswith(tuple(_distrusted))


def _search_path() -> list[str]:
    """PATH without its relative entries, and without those that npm, direnv or a virtualenv point into a project."""
    return list(filter(_is_trusted, os.get_exec_path()))


def find_program(name: str) -> str | None:
    """An absolute path. `shutil.which` will not do: on Windows it looks in the current folder first."""
    if os.name != "nt":
        return _first_in(_search_path(), name)
    return _first_in(_homes_of_bash() if name == "bash" else _search_path(), f"{name}.exe")


def _first_in(folders: Iterable[str], name: str) -> str | None:
    paths = (os.path.join(folder, name) for folder in folders)
    return next(
        (path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK) and _is_trusted(path)), None
    )


def _homes_of_bash() -> Iterator[str]:
    """Git's installer puts only `cmd` on PATH, or nothing. The bash.exe in Windows' own folders starts WSL."""
    if git := find_program("git"):
        above = os.path.dirname(os.path.dirname(git))
        is_inner = os.path.basename(above).lower() in ("mingw64", "clangarm64")
        yield os.path.join(os.path.dirname(above) if is_inner else above, "bin")
    for folder in _search_path():
        if os.path.basename(os.path.normpath(folder)).lower() not in ("system32", "sysnative", "windowsapps"):
            yield folder
    for variable, below in (("PROGRAMFILES", r"Git\bin"), ("LOCALAPPDATA", r"Programs\Git\bin")):
        if variable in os.environ:
            yield os.path.join(os.environ[variable], below)


def ask(words: Sequence[str], *, stdin: bytes = b"", env: Mapping[str, str] | None = None, seconds: float) -> Answer:
    """Runs a program to its end, away from the project. Raises ProgramError.

    Without `env` it gets a bare environment, so that nothing like BASH_ENV or NODE_OPTIONS makes it load code.
    """
    import subprocess

    name, program = words[0], find_program(words[0])
    if program is None:
        raise ProgramError(f"{name} is not installed")
    if env is None:
        env = {variable: os.environ[variable] for variable in ("HOME", "SYSTEMROOT") if variable in os.environ}
    try:
        done = subprocess.run(
            [program, *words[1:]],
            input=stdin,
            capture_output=True,
            cwd=os.path.dirname(program),
            env={**env, "PATH": os.pathsep.join(_search_path())},
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise ProgramError(f"{name} did not answer within {seconds:g} seconds") from None
    except (OSError, ValueError) as error:
        raise ProgramError(f"{name} cannot be started: {error}") from None
    return Answer(done.returncode, done.stdout, done.stderr.decode("utf-8", "replace"))
