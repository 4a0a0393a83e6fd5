"""`re` and `fnmatch`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.origins import Sources
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    TRUE,
    ZERO,
    Anchoring,
    Cell,
    Const,
    List,
    Object,
    Pattern,
    Unknown,
    Value,
    concat,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.comparisons import tainted
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import elements, member
from hooklint.scripts.languages.python.calling import unmodelled_call
from hooklint.scripts.languages.python.errors import fail, required
from hooklint.scripts.languages.python.known import after_first, all_of, computed, known_or, with_first
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, PROPERTIES, VARIABLES, Body, Model
from hooklint.scripts.languages.python.subscripts import subscript
from hooklint.scripts.languages.python.values import (
    bare_text,
    container,
    field,
    is_absent,
    is_none,
    marked,
    type_name,
    underlying,
    usable,
)
from hooklint.scripts.library.common import Method
from hooklint.scripts.library.patterns import matches

_FLAGS = {"i": "I IGNORECASE", "m": "M MULTILINE", "s": "S DOTALL", "x": "X VERBOSE", "": "U UNICODE"}
_ANCHORINGS: dict[str, Anchoring] = {"search": "search", "match": "start", "fullmatch": "whole"}
_REFERENCE = r"\\(g<\w+>|[1-9]\d?|.)"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}


def _flag(name: str) -> Callable[[Machine, Span], Value]:
    return lambda m, span: Const(int(getattr(re, name)))


for _name in " ".join([*_FLAGS.values(), "A ASCII NOFLAG"]).split():
    VARIABLES.add(f"re.{_name}", _flag(_name))


def _letters(flags: object) -> str | None:
    if type(flags) is not int or flags & ~(re.I | re.M | re.S | re.X | re.U):
        return None
    return "".join(letter for letter in _FLAGS if letter and flags & getattr(re, letter.upper()))


def _patterns(m: Machine, given: Value, flags: Value, span: Span) -> Value:
    def make(text: Value, number: Value) -> Value:
        if type(text) is Pattern:
            return text
        letters = None if type_name(m, text) == "bytes" else _letters(0 if number is ABSENT else known_or(m, number))
        return Pattern(bare_text(m, text), "python", letters, span_of(text) or span)

    return m.map(flags, lambda number: m.map(usable(m, given), lambda text: make(text, number)))


def _runnable(m: Machine, pattern: Value, span: Span) -> Any:
    """The pattern as a `Regex`, or None. One that Python rejects raises its exception."""
    from hooklint.scripts.library.regexes import Invalid, compile_pattern  # slow to load

    source = known_text(pattern.text) if type(pattern) is Pattern else None
    if source is None or type(pattern) is not Pattern or pattern.flags is None:
        return None
    compiled = compile_pattern(source, "python", pattern.flags)
    if isinstance(compiled, Invalid):
        fail(m, "re.error", span)
        return None
    return compiled


def _found(m: Machine, pattern: Value, subject: Value, span: Span, anchoring: Anchoring | None) -> list[Value] | None:
    """The first match, or without an anchoring all of them. None if they are not known."""
    from hooklint.scripts.library.regexes import Undecided

    text = known_text(subject)
    regex = _runnable(m, pattern, span) if m.host.is_exact or text is not None else None
    if regex is None or text is None or VIRTUAL in text:
        if m.host.is_exact and regex is None:
            m.risk()
        return None
    try:
        matches = regex.find_all(text) if anchoring is None else filter(None, [regex.find(text, anchoring)])
    except Undecided:
        return None
    sources = subject.sources | pattern.sources
    return [_match(found, subject, sources) for found in matches]


def _match(found: Any, subject: Value, sources: Sources) -> Value:
    return marked(
        "Match",
        groups=List(Const(group, None, sources) for group in found.groups),
        names=Object({name: Const(number) for name, number in found.names.items()}),
        start=Const(found.start, None, sources),
        end=Const(found.end, None, sources),
        string=subject,
    )


def _is_found(m: Machine, patterns: Value, subject: Value, span: Span, anchoring: Anchoring = "search") -> Value:
    def test(pattern: Value) -> Value:
        if type(pattern) is not Pattern:
            return m.truth(m.derive(pattern, subject, kind="boolean"))
        return matches(m, bare_text(m, subject), pattern, span, anchoring)

    return m.map(patterns, test)


def _checked(m: Machine, subject: Value, span: Span) -> Value:
    subject = underlying(m, usable(m, subject))
    return (
        subject if type_name(m, subject) in ("str", "bytes", None) or is_absent(subject) else fail(m, "TypeError", span)
    )


def _searching(anchoring: Anchoring) -> Method:
    def search(m: Machine, pattern: Value, a: Arguments) -> Value:
        subject = _checked(m, a.get(0, "string"), a.span)
        if a.values[1:] or "pos" in a.keywords:
            return m.derive(pattern, *all_of(a))
        test = _is_found(m, pattern, subject, a.span, anchoring)
        found = _found(m, pattern, subject, a.span, anchoring) if type(pattern) is Pattern else None
        missing = Const(None, None, test.sources)
        if found is None:
            return m.choose(test, Unknown(test.sources, truthy=True), missing)
        return found[0] if found else missing

    return search


def _all_matches(m: Machine, pattern: Value, a: Arguments, convert: Body) -> List:
    subject = _checked(m, a.get(0, "string"), a.span)
    test = _is_found(m, pattern, subject, a.span)
    found = None if a.values[1:] else _found(m, pattern, subject, a.span, None)
    if found is None:
        return List([convert(Unknown(test.sources, truthy=True))], m.truth(test))
    made = List(map(convert, found))
    made.sources |= test.sources
    return made


@METHODS("Pattern.findall")
def _find_all(m: Machine, pattern: Value, a: Arguments) -> Value:
    def texts(match: Value) -> Value:
        if isinstance(match, Unknown):
            return m.derive(match)
        whole, *groups = (tainted(EMPTY, each) if is_none(each) else each for each in _groups(m, match))
        return List(groups) if groups[1:] else groups[0] if groups else whole

    return Cell(_all_matches(m, pattern, a, texts))


@METHODS("Pattern.finditer")
def _find_each(m: Machine, pattern: Value, a: Arguments) -> Value:
    return container("iterator", _all_matches(m, pattern, a, lambda match: match))


def _pieces(m: Machine, pattern: Value, subject: Value, limit: Value, span: Span, convert: Body) -> list[Value] | None:
    """The texts between the matches, with each match converted between them."""
    count, text = known_or(m, limit, "") or 0, known_text(subject)
    found = _found(m, pattern, subject, span, None)
    if found is None or text is None or (limit is not ABSENT and type(known_or(m, limit)) is not int):
        return None
    pieces: list[Value] = []
    position = 0
    for match in found[: count or None]:
        pieces += [Const(text[position : known_or(m, field(m, match, "start"))], None, match.sources), convert(match)]
        position = known_or(m, field(m, match, "end"))
    return [*pieces, Const(text[position:], None, subject.sources)]


@METHODS("Pattern.split")
def _split(m: Machine, pattern: Value, a: Arguments) -> Value:
    subject = _checked(m, a.get(0, "string"), a.span)
    pieces = _pieces(m, pattern, subject, a.get(1, "maxsplit"), a.span, lambda match: List(_groups(m, match)[1:]))
    if pieces is None:
        return Cell(List([m.derive(subject, pattern, kind="string")], TRUE))
    return Cell(List(item for piece in pieces for item in (piece.items if type(piece) is List else [piece])))


@METHODS("Pattern.sub")
def _substitute(m: Machine, pattern: Value, a: Arguments) -> Value:
    new, subject = a.get(0, "repl"), _checked(m, a.get(1, "string"), a.span)
    is_function = type_name(m, new) not in ("str", "bytes") and not isinstance(new, Unknown)

    def replacement(match: Value) -> Value:
        return callback(m, new, a.span, match) if is_function else _expanded(m, match, new, a.span)

    pieces = _pieces(m, pattern, subject, a.get(2, "count"), a.span, replacement)
    if pieces is not None:
        return concat(pieces)
    if is_function:
        return m.derive(unmodelled_call(m, Unknown(), Arguments([new, subject], {}, a.span)), kind="string")
    return m.derive(subject, new, pattern, kind="string")


def _expanded(m: Machine, match: Value, template: Value, span: Span) -> Value:
    text = known_text(template)
    if text is None:
        return m.derive(match, template, kind="string")
    parts: list[Value] = []
    for at, piece in enumerate(re.split(_REFERENCE, text)):
        name = piece.removeprefix("g<").removesuffix(">") if piece.startswith("g<") else piece
        if at % 2 == 0 or piece in _ESCAPES:
            parts.append(Const(_ESCAPES[piece] if at % 2 else piece, None, template.sources))
        elif piece.startswith("g<") or (piece.isdecimal() and piece != "0"):
            group = _group(m, match, Const(int(name) if name.isdecimal() else name), span)
            parts.append(EMPTY if is_none(group) else group)
        elif piece.isalnum():
            m.risk()
            parts.append(Unknown(kind="string"))
        else:
            parts.append(Const(f"\\{piece}"))
    return concat(parts)


def _function(method: Method, positional: int) -> Model:
    """`re.name(pattern, ...)`, whose flags come after so many arguments."""

    def run(m: Machine, a: Arguments) -> Value:
        patterns = _patterns(m, a.get(0, "pattern"), a.get(positional, "flags"), a.span)
        return _of_patterns(method)(m, patterns, Arguments(a.values[1:positional], a.keywords, a.span))

    return run


def _of_patterns(method: Method) -> Method:
    def run(m: Machine, patterns: Value, a: Arguments) -> Value:
        if not m.host.is_exact or not a.values:
            return method(m, patterns, a)
        return m.each(
            patterns, lambda one: m.each(a.get(0), lambda first: method(m, one, with_first(first, after_first(a))))
        )

    return run


@FUNCTIONS("re.compile")
def _compile(m: Machine, a: Arguments) -> Value:
    patterns = _patterns(m, a.get(0, "pattern"), a.get(1, "flags"), a.span)
    is_written = all(type(leaf) is Pattern and known_text(leaf.text) is not None for leaf in m.leaves(patterns))
    if (m.host.is_exact and _runnable(m, patterns, a.span) is None) or not is_written:
        m.risk()
    return patterns


for _name, _anchoring in _ANCHORINGS.items():
    METHODS.add(f"Pattern.{_name}", _of_patterns(_searching(_anchoring)))
for _name, _count in {
    "search": 2,
    "match": 2,
    "fullmatch": 2,
    "findall": 2,
    "finditer": 2,
    "split": 3,
    "sub": 4,
}.items():
    FUNCTIONS.add(f"re.{_name}", _function(METHODS[f"Pattern.{_name}"], _count))
FUNCTIONS.add("re.escape", lambda m, a: computed(m, re.escape, a, "string"))
PROPERTIES.add(
    "Pattern.pattern", lambda m, pattern, span: pattern.text if type(pattern) is Pattern else m.derive(pattern)
)


# Matches


def _groups(m: Machine, match: Value) -> tuple[Value, ...]:
    return elements(m, field(m, match, "groups")).items


def _group(m: Machine, match: Value, key: Value, span: Span) -> Value:
    if type_name(m, key) == "str":
        key = required(m, member(m, field(m, match, "names"), key, span), "IndexError", span)
    return subscript(m, span, field(m, match, "groups"), key)


@METHODS("Match.group Match.__getitem__")
def _some_groups(m: Machine, match: Value, a: Arguments) -> Value:
    found = [_group(m, match, key, a.span) for key in a.values or [ZERO]]
    return List(found) if found[1:] else found[0]


@METHODS("Match.groups")
def _all_groups(m: Machine, match: Value, a: Arguments) -> Value:
    found = elements(m, field(m, match, "groups"))
    return List([a.get(0, "default", each) if is_none(each) else each for each in found.items[1:]], found.filled)


@METHODS("Match.groupdict")
def _named_groups(m: Machine, match: Value, a: Arguments) -> Value:
    names = field(m, match, "names")
    if type(names) is not Object or all_of(a):
        return m.derive(match)
    return Cell(Object({name: _group(m, match, number, a.span) for name, number in names.fields.items()}))


def _offset(*names: str) -> Method:
    def get(m: Machine, match: Value, a: Arguments) -> Value:
        ends = [m.derive(match, kind="number") if known_or(m, a.get(0), 1) else field(m, match, name) for name in names]
        return List(ends) if ends[1:] else ends[0]

    return get


METHODS.add("Match.start", _offset("start"))
METHODS.add("Match.end", _offset("end"))
METHODS.add("Match.span", _offset("start", "end"))
PROPERTIES.add("Match.string", lambda m, match, span: field(m, match, "string"))


@FUNCTIONS("fnmatch.fnmatch fnmatch.fnmatchcase")
def _fnmatch(m: Machine, a: Arguments) -> Value:
    glob = bare_text(m, a.get(1, "pat"))
    return matches(
        m,
        bare_text(m, _checked(m, bare_text(m, a.get(0)), a.span)),
        Pattern(glob, "fnmatch", "", span_of(glob) or a.span),
        a.span,
        "whole",
    )
