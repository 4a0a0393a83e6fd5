"""Backslash escapes, which `$'...'`, `printf` and `echo` each read in their own way."""

from __future__ import annotations

import re
import sys
from typing import Literal, NamedTuple

Style = Literal["string", "format", "argument", "echo", "dash format", "dash echo"]  # an `argument` is that of `%b`

_CHARACTERS = dict(zip("abeEfnrtv\\", "\a\b\x1b\x1b\f\n\r\t\v\\", strict=True))
_HEXADECIMAL = r"x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}"
_ESCAPES: dict[Style, str] = {
    "string": rf"""[abeEfnrtv\\'"?]|[0-7]{{1,3}}|{_HEXADECIMAL}|c[A-Za-z]""",
    "format": rf"""[abeEfnrtv\\'"?]|[0-7]{{1,3}}|{_HEXADECIMAL}""",
    "argument": rf"[abceEfnrtv\\]|0?[0-7]{{1,3}}|{_HEXADECIMAL}",
    "echo": rf"[abceEfnrtv\\]|0[0-7]{{0,3}}|{_HEXADECIMAL}",
    "dash format": r"[abefnrtv\\]|[0-7]{1,3}",
    "dash echo": r"[abcefnrtv\\]|0?[0-7]{1,3}",
}


class Unescaped(NamedTuple):
    text: str
    is_cut: bool = False  # by `\c`, after which nothing more is printed


def unescape(text: str, style: Style) -> Unescaped:
    if "\\" not in text:
        return Unescaped(text)
    plain, *rest = re.split(rf"\\({_ESCAPES[style]})", text)
    data = plain.encode(errors="replace")
    for escape, following in zip(rest[::2], rest[1::2], strict=True):
        if escape == "c":
            return Unescaped(data.decode(errors="replace"), is_cut=True)
        data += _bytes_of(escape) + following.encode(errors="replace")
    decoded = data.decode(errors="replace")
    return Unescaped(decoded.partition("\0")[0] if style == "string" else decoded)


def _bytes_of(escape: str) -> bytes:
    if escape[0].isdigit():
        return bytes([int(escape, 8) % 256])
    if escape[0] == "x":
        return bytes([int(escape[1:], 16)])
    if escape[0] in "uU":
        return chr(min(int(escape[1:], 16), sys.maxunicode)).encode(errors="replace")
    if escape[0] == "c":
        return bytes([ord(escape[1]) % 32])
    return _CHARACTERS.get(escape, escape).encode()
