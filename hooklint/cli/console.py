"""Writing to the terminal."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

from hooklint.report.text import Painter

_PATIENCE = 0.5  # seconds before a progress bar appears
Item = TypeVar("Item")


def painter() -> Painter:
    return Painter(sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb")


def emit(lines: Iterable[str], stream: TextIO | None = None) -> None:
    """A reader that has gone away, such as `head`, is no error."""
    stream = stream or sys.stdout
    try:
        stream.write("".join(f"{line}\n" for line in lines))
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def with_progress(items: Iterable[Item], total: int) -> Iterator[Item]:
    started, width = time.monotonic(), 30
    is_shown = False
    for done, item in enumerate(items, 1):
        if done < total and time.monotonic() - started > _PATIENCE and sys.stderr.isatty():
            is_shown = True
            print(f"\r[{'#' * (width * done // total):{width}}] {done}/{total}", end="", file=sys.stderr, flush=True)
        yield item
    if is_shown:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
