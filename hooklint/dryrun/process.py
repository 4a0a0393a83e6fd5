"""Starts one command hook as the client does. This is the only code in hooklint that executes a project's."""

from __future__ import annotations

import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

from hooklint.core.errors import MAX_HOOK_OUTPUT_BYTES, UsageError
from hooklint.core.programs import find_program

_POWERSHELL_FLAGS = ("-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command")
_POWERSHELL_ENDING = "\n; if (-not $?) { if ($LASTEXITCODE -eq 2) { exit 2 } }"
_LAST_WORDS = 0.2  # seconds for a finished hook's streams to close; its background children may hold them open


class Execution(NamedTuple):
    """`failure` says why there is no status."""

    status: int | None
    stdout: str = ""
    stderr: str = ""
    seconds: float = 0.0
    failure: str = ""
    cut: tuple[str, ...] = ()  # the streams that were longer than hooklint reads


class Launcher:
    """Knows every running hook, so that an interrupt can end them all."""

    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_stopped = False
        self._starting = threading.Lock()

    def stop_all(self) -> None:
        """Also those that wait for their turn."""
        with self._starting:
            self._is_stopped = True
        for process in list(self._running):
            _kill_group(process)

    def execute(self, words: list[str], stdin: bytes, cwd: str, env: dict[str, str], timeout: float) -> Execution:
        started = time.monotonic()
        try:
            with self._starting:
                if self._is_stopped:
                    return Execution(None, failure="it was interrupted")
                process, streams = _start(words, cwd, env)
                self._running.add(process)
        except (OSError, ValueError) as error:
            return Execution(None, failure=f"it cannot start: {getattr(error, 'strerror', None) or error}")
        output = bytearray(), bytearray()
        jobs: list[tuple[Any, Any]] = [
            (_feed, (streams[0], stdin)),
            *((_drain, pair) for pair in zip(streams[1:], output, strict=True)),
        ]
        threads = [threading.Thread(target=job, args=arguments, daemon=True) for job, arguments in jobs]
        for thread in threads:
            thread.start()
        status, failure = None, ""
        try:
            status = process.wait(min(timeout, 10**6))
        except subprocess.TimeoutExpired:
            _kill_group(process)
            process.wait()
            failure = f"it timed out after {timeout:g} s"
        seconds = time.monotonic() - started
        for thread in threads[1:]:
            thread.join(_LAST_WORDS)
        self._running.discard(process)
        stdout, stderr = (bytes(each).decode("utf-8", "replace") for each in output)
        named = zip(("stdout", "stderr"), output, strict=True)
        cut = tuple(name for name, data in named if len(data) > MAX_HOOK_OUTPUT_BYTES)
        return Execution(128 - status if status and status < 0 else status, stdout, stderr, seconds, failure, cut)


class _Signalled(BaseException):
    pass


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Hooks have sessions of their own, which no signal to hooklint reaches. So it cleans up first, and then obeys."""
    received: list[int] = []

    def unwind(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise _Signalled

    names = (
        ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK") if threading.current_thread() is threading.main_thread() else ()
    )
    known = (getattr(signal, name) for name in names if hasattr(signal, name))
    fatal = [number for number in known if signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in fatal:
            signal.signal(number, unwind)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def shell_words(command: str, shell: str | None, env: Mapping[str, str] = os.environ) -> list[str]:
    """`env` is the hook's. Raises UsageError on Windows if there is no shell at all."""
    if shell != "powershell" and (posix_shell := _git_bash(env) if os.name == "nt" else "/bin/sh"):
        return [posix_shell, "-c", command]
    program = find_program("pwsh") or find_program("powershell")
    if program is None and os.name == "nt":
        raise UsageError("neither Git Bash nor PowerShell was found; set CLAUDE_CODE_GIT_BASH_PATH")
    command = re.sub(r"\$\{(CLAUDE_(?:PROJECT_DIR|PLUGIN_ROOT|PLUGIN_DATA))\}", r"${env:\1}", command)
    return [program or "pwsh", *_POWERSHELL_FLAGS, command + _POWERSHELL_ENDING]


def _git_bash(env: Mapping[str, str]) -> str | None:
    named = env.get("CLAUDE_CODE_GIT_BASH_PATH", "")
    if os.path.isfile(named) and os.path.splitext(os.path.basename(named))[0].lower() in ("bash", "sh"):
        return os.path.abspath(named)
    return find_program("bash")


def _start(words: list[str], cwd: str, env: dict[str, str]) -> tuple[subprocess.Popen[bytes], list[Any]]:
    if sys.platform == "win32":
        from hooklint.dryrun.windows import Job

        job = Job(words, cwd, env)
        return job, [job.stdin, job.stdout, job.stderr]
    ours, theirs = zip(*(socket.socketpair() for _ in range(3)), strict=True)
    try:
        stdin, stdout, stderr = (each.fileno() for each in theirs)
        process = subprocess.Popen(
            words, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
        )
        return process, [
            each.makefile(mode, buffering=buffering)
            for each, mode, buffering in zip(ours, ("wb", "rb", "rb"), (None, 0, 0), strict=True)
        ]
    finally:
        for each in (*ours, *theirs):  # a socket stays open until its file is closed too
            each.close()


def _feed(stream: IO[bytes], data: bytes) -> None:
    with suppress(OSError), stream:
        stream.write(data)


def _drain(stream: IO[bytes], into: bytearray) -> None:
    with suppress(OSError), stream:
        while chunk := stream.read(65536):
            into += chunk[: max(MAX_HOOK_OUTPUT_BYTES + 1 - len(into), 0)]


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
