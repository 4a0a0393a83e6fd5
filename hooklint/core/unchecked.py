"""What hooklint passed over, or could not analyse in full. This is plain data and part of the Python API."""

from __future__ import annotations

from typing import NamedTuple


class Unchecked(NamedTuple):
    """`line` is 1 where a whole file or folder is meant. `path` is absolute until the engine publishes it."""

    path: str
    line: int
    reason: str
