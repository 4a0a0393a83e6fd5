"""All that the command line prints goes through here."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

from hooklint.cli.streams import wants_colour, write
from hooklint.core.text import displayable, without_controls
from hooklint.report.text import OWN_COLOURS, Painter, defused

_PATIENCE = 0.5  # seconds before a progress bar appears
Item = TypeVar("Item")


def as_text(lines: Iterable[str], in_colour: bool = False) -> str:
    """Whatever a format has let through, nothing here can steer a terminal."""
    text = "".join(f"{line}\n" for line in lines)
    if not in_colour:
        return without_controls(text)
    parts = re.split(f"({OWN_COLOURS})", text)
    parts[::2] = map(without_controls, parts[::2])
    return "".join(parts)


def painter() -> Painter:
    return Painter(wants_colour())


def emit(lines: Iterable[str], stream: TextIO | None = None) -> None:
    write(as_text(lines, stream is None and wants_colour()), stream or sys.stdout)


def complaint(error: Exception | str) -> str:
    reason = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
    return defused(f"hooklint: {displayable(str(reason))}")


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
