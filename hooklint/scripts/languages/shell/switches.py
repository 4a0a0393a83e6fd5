"""`set`, `shopt` and `trap`: how the shell behaves."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Word, list_of_words
from hooklint.scripts.domain.values import ABSENT, FALSE, TRUE, ZERO, Const, Unknown, Value, known_text, wording
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import write
from hooklint.scripts.languages.shell.registry import builtin, leading_options
from hooklint.scripts.languages.shell.runtime import (
    bashism,
    complain,
    inexact,
    is_sh,
    needs_bash_4,
    option,
    set_option,
    shell,
)
from hooklint.scripts.launch.options import status_of

_LETTERS = {"e": "errexit", "u": "nounset", "C": "noclobber", "f": "noglob", "a": "allexport", "E": "errtrace"}
_NOT_MODELLED = frozenset(("n", "t", "k", "noexec", "onecmd", "keyword", "posix", "xpg_echo", "expand_aliases"))
_NEWER_OPTIONS = frozenset(("globstar", "lastpipe", "inherit_errexit"))


def apply_switches(m: Machine, texts: Sequence[str], span: Span) -> int:
    """Sets the options at the start of a command line, and tells how many words they take."""
    at = 0
    while at < len(texts) and re.fullmatch(r"[-+][a-zA-Z]+|--\w+", text := texts[at]):
        at += 1
        for letter in [text[2:]] if text[1] == "-" else text[1:]:
            name = _LETTERS.get(letter, letter)
            if letter in ("o", "O") and at < len(texts):
                name, at = texts[at], at + 1
            if name in ("pipefail", "errtrace"):
                _needs_bash(m, name, span)
            _switch(m, name, text[0] == "-", span)
    return at


def _needs_bash(m: Machine, name: str, span: Span) -> None:
    """To try an option alone in a tested subshell is the portable way to ask for it. dash ends that subshell."""
    if is_sh(m) and shell(m).lone_command == span and m.context.in_condition:
        fail = partial(m.exit, Const(2), span, "last")
        m.branch(m.host.by_platform(TRUE, FALSE, FALSE), fail, lambda: ZERO, is_test=False)
    bashism(m, span.find(name), f"`{name}` in `set`")


def _switch(m: Machine, name: str, is_on: bool, span: Span) -> None:
    if name in _NOT_MODELLED and is_on:
        inexact(m, span, f"the shell's option `{name}` is not followed")
    if name in _NEWER_OPTIONS and not m.context.in_condition:
        needs_bash_4(m, span.find(name), f"`shopt -s {name}`")
    set_option(m, name, is_on)


@builtin("set")
def _set(m: Machine, words: list[Word], span: Span) -> Value:
    texts = [known_text(m.look(word.value)) or "" for word in words]
    if texts in ([], ["-o"], ["+o"]) and not any(word.is_open for word in words):
        write(m, 1, Unknown(kind="string", truthy=True), span)
    count = apply_switches(m, texts, span)
    if texts[count : count + 1] == ["--"]:
        m.set(m.process.arguments, list_of_words(words[count + 1 :]))
    elif words[count:]:
        m.set(m.process.arguments, list_of_words(words[count:]))
    return ZERO


@builtin("shopt")
def _shopt(m: Machine, words: list[Word], span: Span) -> Value:
    options, names = leading_options(words)
    if "s" in options or "u" in options:
        for name in names:
            _switch(m, wording(name.value), "s" in options, span)
        return ZERO
    if "q" not in options:
        write(m, 1, Unknown(kind="string", truthy=True), span)
    is_on = option(m, wording(names[0].value)) if len(names) == 1 else Unknown()
    return status_of(m, is_on, span)


@builtin("trap")
def _trap(m: Machine, words: list[Word], span: Span) -> Value:
    options, operands = leading_options(words)
    if options or not operands:
        write(m, 1, Unknown(kind="string"), span)
        return ZERO
    resets = len(operands) == 1 or known_text(operands[0].value) in ("-", "")
    for word in operands[1:] or operands:
        signal = (known_text(word.value) or "").upper()
        if signal == "ERR" and bashism(m, word.span, "`ERR` in `trap`", is_modelled=True):
            return complain(m, span, 1)
        if signal == "RETURN":
            inexact(m, word.span, "this trap may run again later")
        if signal in ("EXIT", "0", "ERR", "RETURN"):
            m.set(m.process.traps["EXIT" if signal == "0" else signal], ABSENT if resets else operands[0].value)
        elif signal in ("DEBUG", "") and not resets:
            m.gap(word.span, "this trap is not followed")
    return ZERO
