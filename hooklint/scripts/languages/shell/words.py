"""Variables, and the expansion of words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import one_of
from hooklint.scripts.domain.effects import SplitInput, SplitPath, StatusRead
from hooklint.scripts.domain.origins import reads
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    MISSING,
    SPACE,
    Cell,
    Choice,
    Const,
    Input,
    List,
    Unknown,
    Value,
    concat,
    known_text,
    lasting,
    parts_of,
)
from hooklint.scripts.interpreter.comparisons import COMPARISONS
from hooklint.scripts.interpreter.defaults import fallback
from hooklint.scripts.interpreter.environment import variable
from hooklint.scripts.interpreter.machine import Machine, evaluates
from hooklint.scripts.interpreter.objects import argument_list, length, member
from hooklint.scripts.interpreter.operations import add, joined_lists, to_text, transform
from hooklint.scripts.languages.shell.nodes import Arithmetic, Parameter, Setting, WordNode
from hooklint.scripts.languages.shell.runtime import is_sh, option, shell
from hooklint.scripts.library.lists import join_items

MAX_GLOB = 500  # characters; fnmatch takes quadratic time to compile one


def lookup(m: Machine, name: str, span: Span) -> Value:
    if cell := m.scope.find(name):
        return m.get(cell)
    if name == "?":
        m.note(StatusRead(span, m.get(m.process.status)))
        return m.get(m.process.status)
    if name == "0":
        return m.process.invocation.script
    if name == "BASH_SOURCE":
        return shell(m).sourced.get(span.source.path, m.process.invocation.script)
    if name in ("@", "*", "#") or name.isdigit():
        own = shell(m).in_function
        given = m.get(m.process.arguments) if own else argument_list(m, [], span)
        if name.isdigit():
            return member(m, given, Const(int(name[:6]) - 1), span)
        return length(m, given) if name == "#" else given
    if name in ("$", "!", "-", "_", "") or name.startswith(("BASH", "PIPESTATUS", "REPLY", "OPT", "IFS", "FUNCNAME")):
        return Unknown(truthy=name in ("$", "BASH_VERSION") and not is_sh(m))
    may_be_set = option(m, "incomplete") is not FALSE or option(m, "sourced-variables") is not FALSE
    if may_be_set and name not in m.host.bundle.variables and name not in ("HOME", "PWD"):
        return Unknown()
    return variable(m, name, span)


def cell_for(m: Machine, name: str, span: Span) -> Cell:
    cell = m.scope.find(name)
    if cell is None:
        inherited = m.host.hook.is_given(name) or name in m.host.project.env or name in ("HOME", "PATH")
        cell = m.process.globals.names[name] = lasting(variable(m, name, span) if inherited else ABSENT)
    return cell


def assign(m: Machine, name: str, value: Value, span: Span) -> None:
    m.set(cell_for(m, name, span), m.derive(value, kind="string") if name in shell(m).folded else value)


def setting_value(m: Machine, setting: Setting) -> Value:
    if isinstance(setting.value, list):
        new = expand_list(m, setting.value)
        old = m.look(lookup(m, setting.name, setting.span)) if setting.appends and m.scope.find(setting.name) else None
        if type(old) is not List:
            return new
        return joined_lists(m, old, new)
    value = expand_one(m, setting.value)
    return (
        concat([text_of(m, lookup(m, setting.name, setting.span), setting.span), value]) if setting.appends else value
    )


def text_of(m: Machine, value: Value, span: Span) -> Value:
    if type(value) is not List and type(value) is not Choice:
        return to_text(m, value, span)
    return m.map(value, lambda each: join_items(m, each, SPACE, span) if type(each) is List else to_text(m, each, span))


def _expand_parts(m: Machine, word: WordNode) -> list[tuple[Value, bool, object]]:
    parts: list[tuple[Value, bool, object]] = []
    for index, (node, quoted) in enumerate(word.parts):
        if type(node) is not Const:
            parts.append((m.run(node), quoted, node))
        elif index == 0 and not quoted and (node.value == "~" or node.value.startswith("~/")):
            parts.append((Const(m.host.home + node.value[1:]), True, node))
        else:
            parts.append((node, True, node))
    return parts


def expand_one(m: Machine, word: WordNode) -> Value:
    """A word where nothing is split: an assignment, a test, a redirection."""
    parts = _expand_parts(m, word)
    if len(parts) == 1:
        return text_of(m, parts[0][0], word.span)
    return concat([text_of(m, value, word.span) for value, _, _ in parts])


def expand(m: Machine, word: WordNode, is_printed: bool = False) -> list[Word]:
    """A word as a program's arguments. Splitting does no harm to one that `is_printed`."""
    if len(word.parts) == 1 and type(only := word.parts[0][0]) is Const and only.value[:1] != "~":
        return [Word(only, word.span)]
    fields: list[list[Value]] = [[]]
    for value, quoted, node in _expand_parts(m, word):
        value = m.look(value)
        if type(value) is List:
            spreads = type(node) is Parameter and "@" in (node.name, node.subscript)
            if spreads and not value.items:
                return []
            if spreads:
                items = [one_of(value.items)] if value.filled else value.items
                return [Word(text_of(m, item, word.span), word.span) for item in items]
        text = text_of(m, value, word.span)
        if quoted and len(word.parts) == 1:
            return [Word(text, word.span)]
        if quoted:
            fields[-1].append(text)
            continue
        if not is_printed:
            _note_unquoted(m, text, getattr(node, "span", word.span))
        for part in parts_of(text):
            first, *others = _split(part)
            fields[-1] += first
            fields += others
    return [Word(concat(field), word.span) for field in fields if field]


def _split(part: Value) -> list[list[Value]]:
    pieces = re.split(r"\s+", part.value) if type(part) is Const else []
    return [[Const(piece, None, part.sources)] if piece else [] for piece in pieces] if len(pieces) > 1 else [[part]]


def _note_unquoted(m: Machine, value: Value, span: Span) -> None:
    if type(value) is Input and value.path[-1:] in (("file_path",), ("notebook_path",)):
        m.note(SplitInput(span))
    elif "/@/" in (known_text(value) or ""):
        names = [read.name[0] for read in reads(value.sources, "env") if read.name[0] in m.host.bundle.variables]
        m.note(SplitPath(span, names, any(name in span.text for name in (*names, "--show-toplevel"))))


def expand_list(m: Machine, words: Sequence[WordNode]) -> List:
    """The items of a `for` loop or an array. What a pattern or an unknown text gives is only sampled."""
    items: list[Value] = []
    exact = True
    for word in words:
        bare = [node for node, quoted in word.parts if not quoted]
        is_pattern = any(type(node) is Const and re.search(r"[*?{]", node.value) for node in bare)
        for value in (each.value for each in expand(m, word)):
            open_ended = (
                is_pattern or (bool(bare) and known_text(value) is None) or (value.size > 1 and "[@]" in word.span.text)
            )
            exact &= not open_ended
            items.append(m.derive(value, kind="string") if is_pattern else value)
    return List(items, None if exact else m.derive(*items))


@evaluates(Parameter)
def _parameter(m: Machine, node: Parameter) -> Value:
    value = lookup(m, node.name, node.span)
    operator = node.operator
    if node.subscript not in (None, "@", "*"):
        value = m.map(value, lambda each: _item(m, each, node))
    if not operator:
        return value

    def operand() -> Value:
        return expand_one(m, node.operand) if node.operand else EMPTY

    if operator == "length":
        return length(m, value)
    if type(m.look(value)) is List and operator[-1] in "-+":
        return value
    if operator[-1] in "-=":
        result = fallback(m, text_of(m, value, node.span), operand)
        if operator[-1] == "=":
            assign(m, node.name, result, node.span)
        return result
    if operator[-1] == "+":
        return m.branch(text_of(m, value, node.span), operand, lambda: EMPTY)
    if operator[-1] == "?":
        return value
    return _edit(m, text_of(m, value, node.span), operator, operand())


def _item(m: Machine, value: Value, node: Parameter) -> Value:
    index = node.subscript or ""
    if type(value) is List:
        return member(m, value, Const(int(index[:6])) if index.isdecimal() else Unknown(), node.span)
    return value if index == "0" else m.derive(value)


def _edit(m: Machine, value: Value, operator: str, operand: Value) -> Value:
    pattern = known_text(operand)
    if operator in (",,", "^^"):
        return transform(m, value, str.lower if operator == ",," else str.upper)
    if pattern == "./" and operator[0] == "#" and getattr(value, "path", ())[-1:] == ("file_path",):
        return value  # which is absolute
    if operator[0] not in "#%" or pattern is None or len(pattern) > MAX_GLOB or pattern.count("*") > 3:
        return m.derive(value, operand, kind="string")

    def strip(text: str) -> str:
        sizes = range(min(len(text), 400) + 1)
        for size in sizes if len(operator) == 1 else reversed(sizes):
            cut = size if operator[0] == "#" else len(text) - size
            removed, kept = (text[:cut], text[cut:]) if operator[0] == "#" else (text[cut:], text[:cut])
            if fnmatchcase(removed, pattern):
                return kept
        return text

    return transform(m, value, strip)


def number(m: Machine, value: Value) -> Value:
    def convert(each: Value) -> Value:
        text = known_text(each)
        if text is not None and re.fullmatch(r"\s*-?\d{1,18}\s*|", text, re.ASCII):
            return Const(int(text.strip() or 0), getattr(each, "span", None), each.sources)
        is_number = type(each) is Const and type(each.value) is int
        return each if is_number or isinstance(each, Unknown) else m.derive(each)

    return m.map(value, convert)


@evaluates(Arithmetic)
def _arithmetic(m: Machine, node: Arithmetic) -> Value:
    """Counting and one comparison are followed; other arithmetic gives some number."""
    inner = [m.run(part) for part in node.inner]
    if len(node.inner) == 1 and (whole := re.fullmatch(r"\s*\$\{#[^}]*\}\s*(?:(>|!=) *0\s*)?", node.text)):
        return number(m, inner[0]) if not whole[1] else m.truth(number(m, inner[0]))
    term = r"\$?\{?([A-Za-z_]\w*|\d{1,9})\}?"

    def operand(word: str) -> Value:
        value = (
            Const(int(word)) if word.isdecimal() else lookup(m, word, node.span) if m.scope.find(word) else Unknown()
        )
        return number(m, m.map(value, lambda each: Const(0) if getattr(each, "value", 0) is MISSING else each))

    if simple := re.fullmatch(rf"\s*{term}\s*(?:(\+|[<>]=?|[=!]=)\s*{term}\s*)?", node.text, re.ASCII):
        left, operator, right = simple.groups()
        if not operator:
            return operand(left)
        return (add if operator == "+" else COMPARISONS[operator])(m, node.span, operand(left), operand(right))
    names = [name for name in re.findall(r"[A-Za-z_]\w*", node.text) if m.scope.find(name)]
    result = m.derive(*inner, *(lookup(m, name, node.span) for name in names), kind="number")
    counted = re.fullmatch(r"\s*([A-Za-z_]\w*)\+\+\s*", node.text)
    before = operand(counted[1]) if counted else None
    for found in re.finditer(r"\b(\w++)\s*+(\+\+|--|[-+*/]?=(?!=))|(\+\+|--)(\w+)", node.text):
        grows = "+" in (found[2] or found[3])
        assign(m, found[1] or found[4], Unknown(result.sources, "number", truthy=grows), node.span)
    return before or result
