"""Positions as the protocol counts them: a line ends at LF, CRLF or CR, and at nothing else."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec


class Lines:
    def __init__(self, text: str, codec: PositionCodec) -> None:
        self.text = text
        self.codec = codec
        breaks = [found.span() for found in re.finditer(r"\r\n?|\n", text)]
        self._starts = [0, *(end for _, end in breaks)]
        self._ends = [*(start for start, _ in breaks), len(text)]
        self._columns: dict[int, list[int] | range] = {}

    def _columns_of(self, line: int) -> list[int] | range:
        """The editor's column of each character in a line, and of its end."""
        if line not in self._columns:
            text = self.text[self._starts[line] : self._ends[line]]
            widths = map(self.codec.client_num_units, text.encode("utf-8", "replace").decode())
            self._columns[line] = range(len(text) + 1) if text.isascii() else list(accumulate(widths, initial=0))
        return self._columns[line]

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        return types.Position(line, self._columns_of(line)[min(offset, self._ends[line]) - self._starts[line]])

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, means that end."""
        line = position.line
        if line >= len(self._starts):
            return len(self.text)
        return min(self._starts[line] + bisect_left(self._columns_of(line), position.character), self._ends[line])
