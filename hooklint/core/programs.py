"""The one way in which hooklint finds and starts a program of its own choosing, such as git.

No such program may come from a project that is being checked. Hooks are started in `dryrun/process.py`.
"""

from __future__ import annotations

import os
import sys
import time

from hooklint.core.observation import note_mishap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

NAMES = ("git", "bash", "node")  # all that a check starts
# For the whole process: what one project supplies must not be started for another one either.
_distrusted: set[str] = set()


class ProgramError(OSError):
    """A program is missing, took too long, or refused. `strerror` says which."""

    def __init__(self, reason: str) -> None:
        super().__init__(0, reason)

    def __str__(self) -> str:
        return str(self.strerror)


class Answer:
    def __init__(self, status: int, stdout: bytes, stderr: bytes) -> None:
        self.status = status
        self.stdout = stdout
        self.stderr = stderr.decode("utf-8", "replace")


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


def find_program(name: str, search_path: list[str] | None = None) -> str | None:
    """An absolute path. `shutil.which` will not do: on Windows it looks in the current folder first."""
    folders = search_path or _search_path()
    if os.name != "nt":
        return _first_in(folders, name)
    return _first_in(_homes_of_bash() if name == "bash" else folders, f"{name}.exe")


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
    name, search_path = words[0], _search_path()
    program = find_program(name, search_path)
    if program is None:
        raise ProgramError(f"{name} is not installed")
    if env is None:
        env = {variable: os.environ[variable] for variable in ("HOME", "SYSTEMROOT") if variable in os.environ}
    command, env = [program, *words[1:]], {**env, "PATH": os.pathsep.join(search_path)}
    is_plain = not stdin and command[1:2] == ["-C"]  # git, which then picks its own folder
    try:
        return _spawn(command, env, seconds) if is_plain else _run(command, env, seconds, stdin)
    except (OSError, ValueError) as error:
        note_mishap()
        is_late = isinstance(error, TimeoutError)
        reason = f"did not answer within {seconds:g} seconds" if is_late else f"cannot be started: {error}"
        raise ProgramError(f"{name} {reason}") from None


def _run(command: list[str], env: dict[str, str], seconds: float, stdin: bytes) -> Answer:
    import subprocess

    folder = os.path.dirname(command[0])
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=folder, env=env, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    return Answer(done.returncode, done.stdout, done.stderr)


def _spawn(command: list[str], env: dict[str, str], seconds: float) -> Answer:
    """A run from the cache starts only `git ls-files`, and to import subprocess would nearly double its time."""
    import select

    if sys.platform != "linux":  # also tells the type checker
        return _run(command, env, seconds, b"")
    (output, output_end), (errors, errors_end) = os.pipe(), os.pipe()
    no_input = (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)
    streams = [(os.POSIX_SPAWN_DUP2, output_end, 1), (os.POSIX_SPAWN_DUP2, errors_end, 2), no_input]
    with open(output, "rb", buffering=0) as stdout, open(errors, "rb", buffering=0) as stderr:
        try:
            child = os.posix_spawn(command[0], command, env, file_actions=streams)
        finally:
            os.close(output_end)
            os.close(errors_end)
        received, unfinished = {output: bytearray(), errors: bytearray()}, {output, errors}
        waiting, deadline = select.poll(), time.monotonic() + seconds
        waiting.register(stdout)
        waiting.register(stderr)
        while unfinished and (ready := waiting.poll(max(deadline - time.monotonic(), 0) * 1000)):
            for stream, _ in ready:
                received[stream] += (part := os.read(stream, 2**16))
                if not part:
                    waiting.unregister(stream)
                    unfinished.remove(stream)
        if unfinished:
            os.kill(child, 9)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if unfinished:
            raise TimeoutError
        return Answer(status, bytes(received[output]), bytes(received[errors]))
