"""`local`, `declare`, `export`, `readonly` and `unset`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import NOTHING
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    ABSENT,
    EMPTY,
    FALSE,
    TRUE,
    ZERO,
    Choice,
    Const,
    Object,
    Unknown,
    Value,
    Variable,
    known_text,
    wording,
)
from hooklint.scripts.interpreter.comparisons import ask
from hooklint.scripts.interpreter.environment import export, exported
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import is_present
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import write
from hooklint.scripts.languages.shell.arrays import with_item
from hooklint.scripts.languages.shell.assignments import perform, scalar_of, store, unknown_target
from hooklint.scripts.languages.shell.fields import with_fields
from hooklint.scripts.languages.shell.nodes import DECLARERS, Command, Setting, WordNode
from hooklint.scripts.languages.shell.parameters import key_for
from hooklint.scripts.languages.shell.registry import BASH_BUILTINS, BUILTINS, builtin, fatal_in_sh, leading_options
from hooklint.scripts.languages.shell.runtime import (
    UNSEEN_FUNCTIONS,
    bashism,
    complain,
    function_cell,
    needs_bash_4,
    option,
)
from hooklint.scripts.languages.shell.variables import (
    assign,
    attributes,
    cell_for,
    is_set,
    is_unassigned,
    lookup,
    make_local,
    set_attributes,
)
from hooklint.scripts.launch.options import status_of
from hooklint.scripts.launch.wrappers import without_start

_ATTRIBUTES = "aAilnrux"
_NEWER_OPTIONS = "Aglnu"


def run_declarer(m: Machine, node: Command) -> Value:
    """The right sides are expanded like assignments, and before any variable is declared."""
    name = node.name
    if name in BASH_BUILTINS and bashism(m, node.words[0].span, f"`{name}`", is_modelled=True):
        return complain(m, node.span, 127)
    settings = [(each, scalar_of(m, each)) for each in node.words[1:] if isinstance(each, Setting)]
    others = [each for each in node.words[1:] if isinstance(each, WordNode)]
    return with_fields(m, others, "arguments", lambda words: _declare(name, m, words, node.span, settings))


def _declare(
    command: str, m: Machine, words: list[Word], span: Span, settings: Sequence[tuple[Setting, Value | None]] = ()
) -> Value:
    added, removed = {"export": "x", "readonly": "r"}.get(command, ""), ""
    while words and re.fullmatch(r"[-+][a-zA-Z]+|--", text := known_text(words[0].value) or ""):
        added, removed = (added + text[1:], removed) if text[0] == "-" else (added, removed + text[1:])
        if command != "export" and (newer := [letter for letter in text if letter in _NEWER_OPTIONS]):
            needs_bash_4(m, span.find(command), f"`{command} -{newer[0]}`")
        words = words[1:]
    if command == "export" and "n" in added:
        added, removed = "", "x"
    if not {*added}.isdisjoint("fFp") or not (words or settings):
        return _describe(m, added, words, span)
    in_function = m.scope.function is not m.process.globals
    if command == "local" and not in_function:
        return fatal_in_sh(m, span, 1) if m.host.is_exact else _declare("declare", m, words, span, settings)
    is_local = in_function and command not in ("export", "readonly") and "g" not in added
    declaration = _Declaration(m, "".join(letter for letter in added if letter in _ATTRIBUTES), removed, is_local)
    for setting, scalar in settings:
        declaration.make(setting.name, setting.span, partial(perform, m, setting, scalar))
    for word in words:
        declaration.make_from(word)
    return ZERO


class _Declaration(NamedTuple):
    m: Machine
    added: str
    removed: str
    is_local: bool

    def make(self, name: str, span: Span, give_value: Callable[[], None] | None) -> None:
        m, added = self.m, self.added
        if self.is_local:
            make_local(m, name)
        elif give_value is None:
            inherited = lookup(m, name, span) if is_unassigned(m, name) else None
            if "x" in added and type(inherited) is not Variable and inherited is not None:
                m.set(cell_for(m, name), inherited)
        if added or self.removed:
            set_attributes(
                m, name, added.replace("n", "").replace("r", ""), self.removed + ("n" if "n" in added else "")
            )
        cell = cell_for(m, name)
        if "A" in added and type(m.look(cell)) is not Object:
            m.set(cell, Object({}))
        if give_value:
            give_value()
        if "n" in added or "r" in added:
            set_attributes(m, name, added)
        if "x" in added and (give_value or not is_unassigned(m, name)):
            m.set(cell, m.map(cell, lambda each: to_text(m, each, span) if _is_number(each) else each))
            export(m, name, cell)
        elif "x" in self.removed:
            export(m, name, ABSENT)

    def make_from(self, word: Word) -> None:
        """An argument that only expansion has made a name or an assignment."""
        m, value = self.m, self.m.look(word.value)
        found = re.match(r"([A-Za-z_]\w*)(=|\Z)", wording(value, 1), re.ASCII) if type(value) is not Choice else None
        if not found or word.is_open:
            unknown_target(m, word)
        else:
            given = partial(store, m, found[1], without_start(m, value, found.end()), word.span)
            self.make(found[1], word.span, given if found[2] else None)


def _is_number(value: Value) -> bool:
    return type(value) is Const and type(value.value) is int


def _describe(m: Machine, options: str, words: list[Word], span: Span) -> Value:
    """Prints definitions, and tells whether there are any."""
    if "x" in options and words:  # a function, for a child that will take it for a program
        return ZERO
    name = wording(words[0].value) if len(words) == 1 else ""
    found: Value = Unknown() if words else TRUE
    if name and "p" in options:
        found = is_set(m, name, lookup(m, name, span))
    elif name:
        found = is_function(m, name)
    write(m, 1, m.choose(found, Unknown(kind="string", truthy=True), EMPTY), span)
    return status_of(m, found, span)


def is_function(m: Machine, name: str) -> Value:
    cell = function_cell(m, name)
    is_defined = is_present(m, m.get(cell)) if cell else FALSE
    return m.choose(is_defined, TRUE, m.choose(option(m, UNSEEN_FUNCTIONS), ask(m, ("function", name), NOTHING), FALSE))


BUILTINS.update({name: partial(_declare, name) for name in DECLARERS})


@builtin("unset")
def _unset(m: Machine, words: list[Word], span: Span) -> Value:
    options, operands = leading_options(words)
    for word in operands:
        name = known_text(m.look(word.value)) or ""
        function = function_cell(m, name)
        if "f" in options or (function and "v" not in options and not m.scope.find(name)):
            if function:
                m.set(function, ABSENT)
        elif name.isidentifier():
            _forget(m, name, span)
        elif found := re.fullmatch(r"(\w+)\[(.+)\]", wording(word.value, 1)):
            _forget_item(m, found[1], Const(found[2]) if name and "$" not in name else m.derive(word.value), span)
        else:
            unknown_target(m, word)
    return ZERO


def _forget(m: Machine, name: str, span: Span) -> None:
    assign(m, name, ABSENT, span)
    if name in exported(m) or is_unassigned(m, name) or "x" in attributes(m, name):
        export(m, name, ABSENT)
    if attributes(m, name):
        set_attributes(m, name, "", "aAilux")


def _forget_item(m: Machine, name: str, subscript: Value, span: Span) -> None:
    key = key_for(m, name, subscript, span)
    assign(m, name, m.map(lookup(m, name, span), lambda each: with_item(m, each, key, ABSENT, span)), span)
