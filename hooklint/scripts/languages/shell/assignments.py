"""Assignments, to variables and to items of arrays."""

from __future__ import annotations

import re

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import PayloadStored
from hooklint.scripts.domain.process import INHERITED, Word
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    ZERO,
    Const,
    Json,
    List,
    Object,
    Unknown,
    Value,
    concat,
    known_text,
)
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import joined_lists, transform
from hooklint.scripts.languages.shell.arithmetic import calculate
from hooklint.scripts.languages.shell.arrays import as_list, is_array, item_at, with_item
from hooklint.scripts.languages.shell.fields import with_items
from hooklint.scripts.languages.shell.nodes import ARRAY, Arithmetic, Setting, WordNode
from hooklint.scripts.languages.shell.parameters import key_for
from hooklint.scripts.languages.shell.runtime import UNSEEN_VARIABLES, bashism, set_option
from hooklint.scripts.languages.shell.variables import assign, attributes, cell_for, lookup
from hooklint.scripts.languages.shell.words import expand_one, text_of


def scalar_of(m: Machine, setting: Setting) -> Value | None:
    """The right side, unless it is an array. A computed number stays one, so that a loop can tell that it grows."""
    word = setting.value
    if not isinstance(word, WordNode):
        return None
    if len(word.parts) == 1 and type(word.parts[0][0]) is Arithmetic:
        return m.run(word.parts[0][0])
    return expand_one(m, word, in_assignment=True)


def perform(m: Machine, setting: Setting, scalar: Value | None) -> None:
    name, span = setting.name, setting.span
    if scalar is None:
        assert isinstance(setting.value, list)
        _fill_array(m, setting, setting.value)
    elif setting.subscript:
        bashism(m, span, ARRAY)
        store(m, name, scalar, span, setting.appends, key_for(m, name, expand_one(m, setting.subscript), span))
    else:
        if setting.appends:
            bashism(m, span, "`+=`")
        store(m, name, scalar, span, setting.appends)


def store(m: Machine, name: str, value: Value, span: Span, appends: bool = False, key: Value | None = None) -> None:
    """Assigns text as the variable's attributes want it."""
    if type(value) is Json and is_payload(value):
        m.note(PayloadStored(span, is_text=True))
    cell, letters = cell_for(m, name), attributes(m, name)
    if key is None and is_array(m.state.get(cell)):
        key = Const("0") if "A" in letters else ZERO
    old = lookup(m, name, span) if appends or key else ABSENT
    before = text_of(m, m.map(old, lambda each: item_at(m, each, key or ZERO, span)), span) if appends else EMPTY
    if "i" in letters:
        added = [before, Const("+("), text_of(m, value, span), Const(")")]
        value = calculate(m, added if appends else [text_of(m, value, span)], span)
    elif appends:
        value = concat([before, text_of(m, value, span)])
    if "l" in letters or "u" in letters:
        value = transform(m, text_of(m, value, span), str.lower if "l" in letters else str.upper)
    assign(m, name, m.map(old, lambda each: with_item(m, each, key, value, span)) if key else value, span)


def store_at(m: Machine, target: Word, value: Value, appends: bool = False) -> None:
    """Assigns to the variable or the item that an argument names."""
    found = re.fullmatch(r"([A-Za-z_]\w*)(?:\[([^$]+)\])?", known_text(m.look(target.value)) or "", re.ASCII)
    if not found:
        unknown_target(m, target)
    elif any(map(is_array, m.leaves(value))):
        assign(m, found[1], value, target.span)
    else:
        key = key_for(m, found[1], Const(found[2]), target.span) if found[2] else None
        store(m, found[1], value, target.span, appends, key)


def unknown_target(m: Machine, target: Word) -> None:
    m.gap(target.span, "the name of the variable is computed")
    m.trace.used |= target.value.sources
    set_option(m, UNSEEN_VARIABLES)


def _fill_array(m: Machine, setting: Setting, elements: list[WordNode | Setting]) -> None:
    name, span = setting.name, setting.span
    is_keyed = "A" in attributes(m, name)
    words = [element for element in elements if isinstance(element, WordNode)]
    if len(words) == len(elements) and not is_keyed:
        with_items(m, words, lambda items: _add_items(m, name, items, span, setting.appends))
        return
    if not setting.appends:
        assign(m, name, Object({}) if is_keyed else List([]), span)
    for element in elements:
        if isinstance(element, Setting):
            key = key_for(m, name, expand_one(m, element.subscript), span)
            store(m, name, scalar_of(m, element) or EMPTY, span, element.appends, key)
        elif is_keyed:
            store(m, name, m.derive(expand_one(m, element), kind="string"), span, key=Unknown(kind="string"))
        else:
            with_items(m, [element], lambda items: _add_items(m, name, items, span, appends=True))


def _add_items(m: Machine, name: str, items: List, span: Span, appends: bool) -> Value:
    def longer(content: Value) -> Value:
        return joined_lists(m, List([]) if content is INHERITED else as_list(content), items)

    if not appends:
        assign(m, name, items, span)
    elif "n" in attributes(m, name):
        assign(m, name, m.map(lookup(m, name, span), longer), span)
    else:
        m.grow(cell_for(m, name), lambda content: m.map(content, longer))
    return ABSENT
