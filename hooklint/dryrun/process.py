"""Starts one command hook as the client does. This is the only code in hooklint that executes a project's."""

from __future__ import annotations

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any, NamedTuple

MAX_OUTPUT_BYTES = 4 * 2**20
_LAST_WORDS = 0.2  # seconds for a finished hook's streams to close; its background children may hold them open


class Execution(NamedTuple):
    """`failure` says why there is no status."""

    status: int | None
    stdout: str = ""
    stderr: str = ""
    seconds: float = 0.0
    failure: str = ""


class Launcher:
    """Knows every running hook, so that an interrupt can end them all."""

    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()

    def stop_all(self) -> None:
        for process in list(self._running):
            _kill_group(process)

    def execute(self, words: list[str], stdin: bytes, cwd: str, env: dict[str, str], timeout: float) -> Execution:
        started = time.monotonic()
        try:
            process, streams = _start(words, cwd, env)
        except (OSError, ValueError) as error:
            return Execution(None, failure=f"it cannot start: {getattr(error, 'strerror', None) or error}")
        self._running.add(process)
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
        return Execution(128 - status if status and status < 0 else status, stdout, stderr, seconds, failure)


def shell_words(command: str, shell: str | None) -> list[str]:
    if shell == "powershell":
        return [shutil.which("pwsh") or "powershell", "-NoProfile", "-Command", command]
    return [shutil.which("bash") or "bash" if sys.platform == "win32" else "/bin/sh", "-c", command]


def _start(words: list[str], cwd: str, env: dict[str, str]) -> tuple[subprocess.Popen[bytes], list[Any]]:
    if sys.platform == "win32":
        pipe = subprocess.PIPE
        process = subprocess.Popen(words, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0)
        return process, [process.stdin, process.stdout, process.stderr]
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
            into += chunk[: max(MAX_OUTPUT_BYTES - len(into), 0)]


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)
