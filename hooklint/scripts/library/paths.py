"""Paths, which are modelled as their text."""

from __future__ import annotations

import os

from hooklint.core.source import Span
from hooklint.scripts.domain.values import Const, Text, Value, concat, known_text
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import to_text, transform


def join_path(m: Machine, span: Span, *steps: Value, restart: bool = True) -> Value:
    """With `restart`, an absolute step discards those before it."""
    parts: list[Value] = []
    for step in steps:
        text = to_text(m, step, span)
        written = known_text(text) or ""
        is_absolute = written.startswith("/") or (m.host.is_exact and os.path.isabs(written))  # or has a drive
        parts = [text] if not parts or (restart and is_absolute) else [*parts, Const("/"), text]
    return flatten(m, concat(parts))


def flatten(m: Machine, text: Value) -> Value:
    """Pulls one small choice out of a text, so that each arm is a whole path or word."""
    if type(text) is not Text or text.known is not None:
        return m.look(text)
    parts = [m.look(part) for part in text.parts]
    choices = [at for at, part in enumerate(parts) if part.size > 1]
    if len(parts) < 2 or not choices or len(choices) > 2 or any(parts[at].size > 8 for at in choices):
        return concat(parts) if len(parts) > 1 else m.look(text)
    at = choices[0]
    return m.map(parts[at], lambda arm: flatten(m, concat([*parts[:at], arm, *parts[at + 1 :]])))


def home_path(m: Machine, path: Value, span: Span) -> Value:
    return transform(m, path, lambda text: m.host.home + text[1:] if text == "~" or text.startswith("~/") else text)
