"""Pathname expansion."""

from __future__ import annotations

import re

from hooklint.core.source import Span
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import FALSE, Const, Pattern, Unknown, Value, known_text, wording
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.shell.runtime import option
from hooklint.scripts.library.disk import SCRIPT_SUFFIXES
from hooklint.scripts.library.folders import names_in
from hooklint.scripts.library.patterns import run_pattern

_WILD = r"(?s)(?:\\.|[^\\])*?(?:[*?]|\[.+\]|[@!+]\()"
_MAX_PATHS = 200


def is_wild(pattern: str) -> bool:
    return re.match(_WILD, pattern) is not None


def expand_glob(m: Machine, text: Value, pattern: Value, span: Span, is_listed: bool) -> list[Word]:
    """The words for a field that holds a pattern. One that `is_listed` is an item of a loop or an array.

    For the rules, files come and go, except for scripts. What does not look like a path is taken to match nothing.
    """
    known = known_text(pattern)
    if known is not None and (m.host.is_exact or (is_listed and known.endswith(SCRIPT_SUFFIXES))):
        paths = _matching(m, known, span)
        if paths:
            return [Word(Const(path, None, text.sources), span) for path in paths]
        if paths is not None and m.host.is_exact and (drops := m.decided(option(m, "nullglob"))) is not None:
            return [] if drops else [Word(text, span)]
    spelling = wording(pattern)
    if m.host.is_exact or is_listed or ("*" in spelling and "/" in spelling):
        return [Word(Unknown(text.sources, "string", truthy=True), span, is_open=True)]
    return [Word(text, span)]


def _matching(m: Machine, pattern: str, span: Span) -> list[str] | None:
    if any(option(m, name) is not FALSE for name in ("globstar", "nocaseglob", "failglob", "dotglob")):
        return None
    steps = pattern.split("/")
    first = next((at for at, step in enumerate(steps) if is_wild(step)), None)
    if first is None or "" in steps[first:]:
        return None
    paths = [re.sub(r"\\(.)", r"\1", "".join(f"{step}/" for step in steps[:first]))]
    for step in steps[first:]:
        found = [_entries(m, folder, Pattern(Const(step), "glob", "", span)) for folder in paths]
        if None in found or len(found) > _MAX_PATHS:
            return None
        paths = [f"{folder}{name}/" for folder, names in zip(paths, found, strict=True) for name in names or ()]
    paths = sorted(path[:-1] for path in paths)
    by_locale = sorted(paths, key=lambda path: re.sub(r"[\W_]", "", path).lower())
    return None if m.host.is_exact and paths != by_locale else paths


def _entries(m: Machine, folder: str, step: Pattern) -> list[str] | None:
    names, spelling = names_in(m, Const(folder or ".")), wording(step.text)
    if names is None or spelling in (".", "..", ".*"):  # whether that finds `..` depends on the version
        return None
    answers = {name: run_pattern(step, name, "whole") for name in names if name[0] != "." or spelling[0] == "."}
    return None if None in answers.values() else [name for name in answers if answers[name]]
