"""The forms of `${...}` that cut or change a text."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import sampled
from hooklint.scripts.domain.values import EMPTY, Const, Json, List, Unknown, Value, known_text, sources_of, wording
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.shell.arithmetic import calculate
from hooklint.scripts.languages.shell.fields import is_path_field
from hooklint.scripts.languages.shell.nodes import Parameter, WordNode
from hooklint.scripts.languages.shell.runtime import inexact, needs_bash_4
from hooklint.scripts.languages.shell.variables import lookup
from hooklint.scripts.languages.shell.words import (
    case_flags,
    cut_at,
    expand_one,
    joined,
    pattern_text,
    pieces_of,
    require_extglob,
    text_of,
)
from hooklint.scripts.library.known import NotKnown, compute

_MAX_SEARCHED = 5000  # characters in which a pattern is tried at each place


def sliced(m: Machine, node: Parameter, value: Value) -> Value:
    span = node.span
    bounds = cut_at(node.operand or WordNode([], span), ":")
    start, size = (m.look(calculate(m, [expand_one(m, word)], span)) if word else None for word in bounds)
    if type(size) is Const and size.value < 0:
        needs_bash_4(m, span, "a negative length")
    is_known = type(start) is Const and (size is None or type(size) is Const)

    def cut(each: Value) -> Value:
        if type(each) is List:
            has_holes = node.subscript and m.look(lookup(m, node.name, span)) is not each
            if each.filled or has_holes or not is_known:
                return sampled(each.items, m.derive(each, kind="boolean"))
            items = each.items if node.subscript else (m.process.invocation.script, *each.items)
            return List(items[_range(m, len(items), start, size, span)])
        text = known_text(each := text_of(m, each, span))
        if text is None or not is_known or not text.isascii():
            is_one_character = type(size) is Const and size.value == 1  # taken to be looked at, as an escaper does
            is_raw = getattr(each, "raw", False) and not is_one_character
            return Unknown(sources_of([each, start or EMPTY, size or EMPTY]), "string", is_raw)
        return Const(text[_range(m, len(text), start, size, span)], None, each.sources)

    return m.map(value, cut)


def _range(m: Machine, total: int, start: Value | None, size: Value | None, span: Span) -> slice:
    assert type(start) is Const
    first = start.value + total if start.value < 0 else start.value
    if not 0 <= first <= total:
        return slice(0)
    if type(size) is not Const:
        return slice(first, None)
    last = first + size.value if size.value >= 0 else total + size.value
    if last < first:
        inexact(m, span, "this length is an error")
    return slice(first, max(first, last))


def editor(m: Machine, node: Parameter) -> Callable[[Value], Value]:
    """What the operator does to one text."""
    operator, span = node.operator, node.span
    operand = node.operand or WordNode([], span)
    if operator[0] in "^,@":
        letter = known_text(expand_one(m, operand))
        needs_bash_4(m, span, f"`${{name{operator}{letter if operator == '@' else ''}}}`")
        return partial(
            compute, m, partial(_converted, operator + (letter or "") if letter is not None else ""), kind="string"
        )
    replacement: Value = EMPTY
    if operator[0] == "/":
        operand, after = cut_at(operand, "/")
        replacement = _replacement(m, after)
    require_extglob(m, operand)
    pattern = pattern_text(m, pieces_of(m, operand), "glob", span)
    flags = case_flags(m) if operator[0] == "/" else ""

    def edit(text: Value) -> Value:
        if operator[0] == "#" and known_text(pattern) == "./" and is_path_field(m, text):
            return text
        if known_text(text) == "" and operator[0] != "/":
            return text
        if is_payload(text) and known_text(pattern) in ("\r", "\\\r"):  # JSON holds no bare control characters
            return text
        if operator[0] != "/" and (cut := _cut_from_any(operator, text, pattern)):
            return cut
        result = compute(m, partial(_edited, operator, flags), text, pattern, replacement, kind="string")
        return text if known_text(result) is not None and known_text(result) == known_text(text) else result

    return edit


def _cut_from_any(operator: str, text: Value, pattern: Value) -> Value | None:
    """What trimming does to a text that is not known. The input starts and ends with a brace."""
    spelling = known_text(pattern)
    if spelling == "":
        return text
    if spelling is None or type(text) is not Json or not is_payload(text):
        return None
    if re.fullmatch(r"(?:\\?[^!-~])+", spelling):
        return text
    all_but_blanks = r"\[[!^](?:\[:(?:space|blank):]|\\?\s)+]"
    takes_all = {"##": rf"\*{all_but_blanks}", "%%": rf"{all_but_blanks}\*"}.get(operator)
    return EMPTY if takes_all and re.fullmatch(takes_all, spelling) else None


def _replacement(m: Machine, word: WordNode | None) -> Value:
    if word is None:
        return EMPTY
    pieces = pieces_of(m, word)
    text = joined(m, pieces, word.span)
    is_special = any(piece.kind != "quoted" and re.search(r"&|\\\\", wording(piece.value)) for piece in pieces)
    return m.derive(text, kind="string") if is_special else text  # bash 5.2 gave those a meaning


_CONVERSIONS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("^^", "@U"), str.upper),
    **dict.fromkeys((",,", "@L"), str.lower),
    **dict.fromkeys(("^", "@u"), lambda text: text[:1].upper() + text[1:]),
    ",": lambda text: text[:1].lower() + text[1:],
}


def _converted(operator: str, text: str) -> str:
    if operator == "@Q" and text and text.isprintable() and text != "'":
        return "'" + text.replace("'", "'\\''") + "'"
    if operator not in _CONVERSIONS or not text.isascii():
        raise NotKnown
    return _CONVERSIONS[operator](text)


def _edited(operator: str, flags: str | None, text: str, pattern: str, replacement: str) -> str:
    """The text with what the pattern matches removed or replaced."""
    from hooklint.scripts.library.regexes import Regex, Undecided, compile_pattern  # loaded on first use

    compiled = None if flags is None else compile_pattern(pattern, "glob", flags)
    if not isinstance(compiled, Regex) or (len(text) > _MAX_SEARCHED and operator[0] != "/"):
        raise NotKnown
    sizes = range(len(text) + 1) if operator in ("#", "%") else range(len(text), -1, -1)
    try:
        if operator[-1] == "#":
            end = next((size for size in sizes if compiled.find(text[:size], "whole")), None)
            return text if end is None else replacement + text[end:]
        if operator[-1] == "%":
            start = next((len(text) - size for size in sizes if compiled.find(text, "whole", len(text) - size)), None)
            return text if start is None else text[:start] + replacement
        places = compiled.find_all(text) if pattern else []
    except Undecided:
        raise NotKnown from None
    if any(place.start == place.end for place in places) and text:
        raise NotKnown
    for place in reversed(places if operator == "//" else places[:1]):
        text = text[: place.start] + replacement + text[place.end :]
    return text
