"""Standard output and standard error, with no import that a run from the cache could not afford."""

from __future__ import annotations

import errno
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

_VIRTUAL_TERMINAL_PROCESSING = 0x4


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


def wants_colour() -> bool:
    is_wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return sys.stdout.isatty() and is_wanted and _enable_colours()


def write(text: str, stream: TextIO) -> None:
    """`text` has been through `as_text`. Raises OSError, as for a full disk, but not if the reader has gone away."""
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # so that the next flush does not fail too
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
            raise OSError(error.errno, error.strerror, "the output cannot be written") from None
