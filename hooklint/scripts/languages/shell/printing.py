"""`echo` and `printf`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import EchoOfJson
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    EMPTY,
    NEWLINE,
    SPACE,
    ZERO,
    Choice,
    Const,
    Json,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
)
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import may_be, write
from hooklint.scripts.languages.shell.arithmetic_syntax import integer
from hooklint.scripts.languages.shell.assignments import store_at
from hooklint.scripts.languages.shell.escapes import Style, unescape
from hooklint.scripts.languages.shell.registry import builtin, leading_options
from hooklint.scripts.languages.shell.runtime import bashism, complain, is_dash, is_sh, needs_bash_4
from hooklint.scripts.languages.shell.words import excerpt
from hooklint.scripts.library.known import NotKnown, compute
from hooklint.scripts.library.paths import flatten

_DIRECTIVE = r"(%[-+ #0']*(?:\*|\d+)?(?:\.(?:\*|\d*))?(?:\([^)]*\))?[hlL]*.?)"
_MAX_WIDTH = 10_000


def _unescaped(m: Machine, value: Value, style: Style) -> tuple[Value, bool]:
    """The text, and whether a `\\c` has cut it short."""
    parts: list[Value] = []
    for part in _coalesced(value):
        if type(part) is Choice:
            part = m.map(part, lambda each: _unescaped(m, each, style)[0])
        elif type(part) is Const and "\\" in part.value:
            text, is_cut = unescape(part.value, style)
            part = Const(text, part.span, part.sources, part.quoting)
            if is_cut:
                return concat([*parts, part]), True
        parts.append(part)
    return (concat(parts) if parts else value), False


def _coalesced(value: Value) -> list[Value]:
    """Joins a constant that may end within an escape to the one after it."""
    parts: list[Value] = []
    for part in parts_of(value):
        last = parts[-1] if parts else None
        if type(last) is Const and type(part) is Const and re.search(r"\\(?:[0-7xuU][\da-fA-F]*)?\Z", last.value[-9:]):
            parts[-1] = Const(last.value + part.value, last.span, last.sources | part.sources, last.quoting)
        else:
            parts.append(part)
    return parts


@builtin("echo")
def _echo(m: Machine, words: list[Word], span: Span) -> Value:
    values = [word.value for word in words]
    options = ""
    while values and re.fullmatch(r"-[neE]+", first := known_text(m.look(values[0])) or ""):
        options += first
        del values[0]
    text = _spaced(values)
    if not is_sh(m):
        is_decoded = options.rfind("e") > options.rfind("E")
        write(m, 1, _line(m, text, "echo" if is_decoded else None, "n" in options), span)
        return ZERO
    if not may_be(m, 1, "stderr"):
        if any(type(part) is Json for part in parts_of(text)):
            m.note(EchoOfJson(span.find("echo"), len(words) == 1))
        if "e" in options:
            bashism(m, span.find("echo -e"), "`echo -e`", is_modelled=True)
    if m.host.is_exact:
        line = _line_of_sh(m, [word.value for word in words], text, options)
    else:
        is_decoded = "e" in options or m.host.platforms_in(m.state.facts) != ["windows"]
        line = _line(m, text, "argument" if is_decoded else None, "n" in options)
    write(m, 1, line, span)
    return ZERO


def _line_of_sh(m: Machine, given: list[Value], text: Value, options: str) -> Value:
    """Dash knows only `-n`, the sh of macOS no option at all, and that of Git for Windows is bash's."""
    stays = bool(given) and known_text(given[0]) == "-n"
    return m.host.by_platform(
        _line(m, _spaced(given[stays:]), "dash echo", stays),
        _line(m, _spaced(given), "echo", stays=False),
        _line(m, text, "echo" if "e" in options else None, "n" in options),
    )


def _spaced(values: list[Value]) -> Value:
    return concat([part for value in values for part in (SPACE, value)][1:])


def _line(m: Machine, text: Value, style: Style | None, stays: bool) -> Value:
    text, is_cut = _unescaped(m, text, style) if style else (text, False)
    return text if stays or is_cut else concat([text, NEWLINE])


@builtin("printf")
def _printf(m: Machine, words: list[Word], span: Span) -> Value:
    options, operands = leading_options(words, "v")
    if "v" in options and bashism(m, span.find("-v"), "`printf -v`", is_modelled=True):
        return complain(m, span, 2)
    if not operands or options.keys() - {"v"}:
        return complain(m, span, 2)
    arguments = [word.value for word in operands[1:]]

    def run(layout: Value) -> Value:
        formatter = _Formatter(m, arguments, span)
        text = formatter.run(layout)
        if m.host.is_exact and (known_text(layout) is None or any(word.is_open for word in operands)):
            text = m.derive(text, *arguments, kind="string")
        if "v" in options:
            store_at(m, Word(options["v"], span), text)
        else:
            write(m, 1, text, span)
        return formatter.status

    return m.each(operands[0].value, run)


class _Formatter:
    def __init__(self, m: Machine, arguments: list[Value], span: Span) -> None:
        self.m = m
        self.waiting = arguments[::-1]
        self.span = span
        self.is_cut = False
        self.status: Value = ZERO

    def run(self, layout: Value) -> Value:
        """The layout is used again while arguments are left."""
        parts: list[Value] = []
        while True:
            before = len(self.waiting)
            for part in _coalesced(layout):
                parts += self.filled(part) if type(part) is Const else [self.literal(part)]
            if self.is_cut or len(self.waiting) in (0, before):
                return concat(parts)

    def literal(self, text: Value) -> Value:
        return EMPTY if self.is_cut else _unescaped(self.m, text, "dash format" if is_dash(self.m) else "format")[0]

    def filled(self, layout: Const) -> Iterator[Value]:
        position = 0
        for index, piece in enumerate(re.split(_DIRECTIVE, layout.value)):
            if index % 2 == 0:
                yield self.literal(excerpt(layout, position, position + len(piece)))
            elif not self.is_cut:
                yield excerpt(layout, position, position + 1) if piece == "%%" else self.directive(piece)
            position += len(piece)

    def argument(self) -> Value:
        return self.waiting.pop() if self.waiting else EMPTY

    def directive(self, spelling: str) -> Value:
        m, letter = self.m, spelling[-1]
        if letter not in "sbqcdiuxXofFeEgGT" or len(spelling) == 1:
            self.status = complain(m, self.span, 2 if is_dash(m) else 1)
            self.is_cut = m.host.is_exact
            return Const(spelling) if not self.is_cut else EMPTY
        if letter in "qT":
            bashism(m, self.span.find(spelling), f"`printf %{letter}`")
        if letter == "T":
            needs_bash_4(m, self.span.find(spelling), "`printf %(...)T`")
        sizes = [self.argument() for _ in range(spelling.count("*"))]
        value = self.argument()
        if letter == "b":
            value, self.is_cut = _unescaped(m, value, "dash echo" if is_dash(m) else "argument")
        if spelling in ("%s", "%b") or (spelling == "%d" and type(value) is Unknown and value.kind == "number"):
            return value
        result = compute(m, partial(_formatted, spelling), flatten(m, value), *sizes, kind="string")
        if m.host.is_exact and letter not in "sbqcT" and type(result) is Unknown:
            self.status = Unknown(kind="number")
        return result


def _formatted(spelling: str, text: str, *sizes: str) -> str:
    """Raises NotKnown for what depends on the locale or the version, and for errors."""
    for size in sizes:
        spelling = spelling.replace("*", size, 1)
    found = re.fullmatch(r"(%[-+ 0]*(\d*)(?:\.(\d*))?)[hlL]*([a-zA-Z])", spelling)
    if not found or not text.isascii() or max(int(found[2] or 0), int(found[3] or 0)) > _MAX_WIDTH:
        raise NotKnown
    layout, letter = found[1], found[4]
    if letter in "sb" or (letter == "c" and text):
        return f"{layout}s" % (text[0] if letter == "c" else text)
    if letter == "q" and text.isprintable():
        return f"{layout}s" % (re.sub(r"""[] !"$&'()*,;<>?[\\^`{|}]|^[#~]|(?<=[=:])~""", r"\\\g<0>", text) or "''")
    number = ord(text[1]) if text[:1] in ("'", '"') and text[1:] else None if "#" in text else integer(text or "0")
    if number is None or abs(number) >= 2**53 or letter not in "diuxXof" or (number < 0 and letter not in "dif"):
        raise NotKnown
    if found[3] is not None and letter != "f":
        raise NotKnown
    return f"{layout}{letter}" % number
