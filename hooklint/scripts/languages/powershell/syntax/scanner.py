"""A position in PowerShell text, and the pieces that mean the same wherever they stand."""

from __future__ import annotations

import re

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.effects import SyntaxFault
from hooklint.scripts.ir import ParseError
from hooklint.scripts.languages.powershell.runtime import short_type

# PowerShell takes typographic quotes and dashes for the plain ones.
_PLAIN = str.maketrans("\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u2013\u2014\u2015", "''''\"\"\"---")
_BLANK = r"[^\S\r\n]+|\ufeff|`\r?\n|<#[\s\S]*?#>|#[^\r\n]*"
_BLANKS = re.compile(rf"(?:{_BLANK})*+")
_LINES = re.compile(rf"(?:[\r\n]+|{_BLANK})*+")
_SEPARATORS = re.compile(rf"(?:[\r\n;]+|{_BLANK})*+")
_TYPE_NAME = re.compile(r"\[\s*([^\W\d][\w.+`]*)")
_TYPE_ARGUMENTS = re.compile(r"[][\w.+`,= \t]*")
WORD_END = r"(?=[\s;|&(){},]|$)"


def token(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


class Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text.translate(_PLAIN)
        self.at = 0
        self.needs_7: Span | None = None  # the first operator that Windows PowerShell 5.1 lacks
        self.faults: list[SyntaxFault] = []  # certain errors, after which the parser could go on

    def span(self, start: int) -> Span:
        return Span(self.source, start, self.at)

    def error(self, message: str, start: int | None = None, certain: bool = False) -> ParseError:
        start = min(self.at if start is None else start, max(len(self.text) - 1, 0))
        return ParseError(Span(self.source, start, min(start + 1, len(self.text))), message, certain)

    @property
    def next(self) -> str:
        return self.text[self.at : self.at + 1]

    @property
    def is_stray(self) -> bool:
        """Whether PowerShell has no use for what stands here either. We do not read all that these few can start."""
        return not self.next or self.next not in "`&<>"

    def sees(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.at)

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def take(self, text: str) -> bool:
        is_there = self.text.startswith(text, self.at)
        if is_there:
            self.at += len(text)
        return is_there

    def blanks(self) -> None:
        self.match(_BLANKS)

    def lines(self) -> None:
        self.match(_LINES)

    def separators(self) -> None:
        self.match(_SEPARATORS)

    def ahead(self, pattern: re.Pattern[str], across_lines: bool = False) -> re.Match[str] | None:
        """Takes what comes after blank space. If it is something else, the position stays."""
        start = self.at
        self.match(_LINES if across_lines else _BLANKS)
        found = self.match(pattern)
        if not found:
            self.at = start
        return found

    def note_newer(self, operator: re.Match[str]) -> None:
        self.needs_7 = self.needs_7 or Span(self.source, *operator.span())

    def open(self, bracket: str) -> int:
        self.lines()
        if not self.take(bracket):
            raise self.error(f"`{bracket}` is missing", certain=self.is_stray)
        return self.at - 1

    def close(self, bracket: str, opened: int) -> None:
        self.lines()
        if self.take(bracket):
            return
        if not self.next:
            raise self.error(f"the closing `{bracket}` is missing", opened, certain=True)
        raise self.error(f"`{bracket}` is expected here", certain=self.is_stray)

    def type_name(self) -> str:
        """Reads `[Some.Type]`."""
        start = self.at
        if not self.match(_TYPE_NAME):
            raise self.error("a type's name is expected after `[`")
        rest, depth = self.sees(_TYPE_ARGUMENTS), 1
        for character in rest[0] if rest else "":
            self.at += 1
            depth += (character == "[") - (character == "]")
            if not depth:
                return short_type(self.text[start : self.at])
        raise self.error("this type's name does not end", start)
