"""Starting a hook on Windows, which has no sockets for streams, no process groups and another search for programs."""

from __future__ import annotations

import ctypes
import errno
import os
import subprocess
import sys
import weakref
from ctypes import wintypes

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_PROCESS_ALL_ACCESS = 0x1FFFFF
_BATCH_SUFFIXES = (".cmd", ".bat")

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class Job(subprocess.Popen[bytes]):
    """A process with all that it starts. `taskkill /T` would miss those whose parent has ended, as is usual in bash."""

    def __init__(self, words: list[str], cwd: str, env: dict[str, str]) -> None:
        env = _without_doubles(env)
        path = next((value for name, value in env.items() if name.upper() == "PATH"), "")
        super().__init__(
            [_executable(words[0], cwd, path), *words[1:]],
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            creationflags=_CREATE_SUSPENDED,  # so that it starts nothing before it is in the job
        )
        self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        weakref.finalize(self, _kernel.CloseHandle, self._job)
        process = wintypes.HANDLE(_kernel.OpenProcess(_PROCESS_ALL_ACCESS, False, self.pid))
        _kernel.AssignProcessToJobObject(self._job, process)
        ctypes.WinDLL("ntdll").NtResumeProcess(process)
        _kernel.CloseHandle(process)

    def kill(self) -> None:
        _kernel.TerminateJobObject(self._job, 1)
        super().kill()  # in case the system refused the job


def _without_doubles(env: dict[str, str]) -> dict[str, str]:
    """`Path` and `PATH` are one variable, and the later one wins."""
    return dict({name.upper(): (name, value) for name, value in env.items()}.values())


def _executable(name: str, cwd: str, path: str) -> str:
    """Looks from the hook's folder and on the hook's PATH. The system would use ours, and try Python's folder first."""
    folders = [""] if os.path.dirname(name) else [each.strip('"') for each in path.split(os.pathsep) if each]
    places = [os.path.join(cwd, folder, name) for folder in folders]
    suffixes = ("", ".com", ".exe") if os.path.splitext(name)[1] else (".com", ".exe")
    program = _first_file(places, suffixes) or _first_file(places, _BATCH_SUFFIXES)
    if program is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
    if program.lower().endswith(_BATCH_SUFFIXES):  # which the system would hand to cmd.exe
        raise OSError(errno.ENOEXEC, "a batch file needs a shell, and with `args` the client uses none")
    return program


def _first_file(places: list[str], suffixes: tuple[str, ...]) -> str | None:
    return next(filter(os.path.isfile, (place + suffix for place in places for suffix in suffixes)), None)
