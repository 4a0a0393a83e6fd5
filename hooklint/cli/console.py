"""All that the command line prints goes through here."""

from __future__ import annotations

import errno
import io
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

from hooklint.core.text import without_controls
from hooklint.report.text import OWN_COLOURS, Painter

_PATIENCE = 0.5  # seconds before a progress bar appears
_VIRTUAL_TERMINAL_PROCESSING = 0x4
Item = TypeVar("Item")


def prepare_streams() -> None:
    sys.stdout, sys.stderr = (each or open(os.devnull, "w") for each in (sys.stdout, sys.stderr))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if os.name == "nt" and not stream.isatty():  # where a pipe would get the ANSI code page and CRLF
                stream.reconfigure(encoding="utf-8", newline="\n")
            stream.reconfigure(errors="backslashreplace")


def _enable_colours() -> bool:
    """A Windows console shows colour codes as text until it is told to obey them. An old one, and NUL, refuse."""
    if sys.platform != "win32":
        return True
    import ctypes
    import msvcrt
    from ctypes import wintypes

    kernel, mode = ctypes.WinDLL("kernel32"), wintypes.DWORD()
    console = wintypes.HANDLE(msvcrt.get_osfhandle(sys.stdout.fileno()))
    is_console = kernel.GetConsoleMode(console, ctypes.byref(mode))
    return bool(is_console and kernel.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL_PROCESSING))


def painter() -> Painter:
    is_wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Painter(sys.stdout.isatty() and is_wanted and _enable_colours())


def as_text(lines: Iterable[str], in_colour: bool = False) -> str:
    """Whatever a format has let through, nothing here can steer a terminal."""
    text = "".join(f"{line}\n" for line in lines)
    if not in_colour:
        return without_controls(text)
    parts = re.split(f"({OWN_COLOURS})", text)
    parts[::2] = map(without_controls, parts[::2])
    return "".join(parts)


def emit(lines: Iterable[str], stream: TextIO | None = None) -> None:
    """A reader that has gone away, such as `head`, is no error. Raises OSError, as for a full disk."""
    stream = stream or sys.stdout
    try:
        stream.write(as_text(lines, stream.isatty()))
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # so that the next flush does not fail too
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
            raise OSError(error.errno, error.strerror, "the output cannot be written") from None


def with_progress(items: Iterable[Item], total: int) -> Iterator[Item]:
    started, width = time.monotonic(), 30
    bar = ""
    for done, item in enumerate(items, 1):
        if done < total and time.monotonic() - started > _PATIENCE and sys.stderr.isatty():
            bar = f"[{'#' * (width * done // total):{width}}] {done}/{total}"
            print(f"\r{bar}", end="", file=sys.stderr, flush=True)
        yield item
    if bar:
        print(f"\r{' ' * len(bar)}\r", end="", file=sys.stderr, flush=True)
