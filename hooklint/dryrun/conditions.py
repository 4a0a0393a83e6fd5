"""Whether a handler's `if` holds for one call."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from hooklint.core.bundle import Json
from hooklint.core.source import Source
from hooklint.project.files import absolute, is_within, relative
from hooklint.project.globs import glob_matcher
from hooklint.project.hook import Hook
from hooklint.scripts.analysis import Const
from hooklint.scripts.ir import ParseError
from hooklint.scripts.languages.shell.nodes import Command
from hooklint.scripts.languages.shell.parser import Parser


def condition_holds(hook: Hook, payload: Json, root: str) -> bool:
    rule, bundle = hook.condition, hook.event.bundle
    if not hook.text("if"):
        return True
    if (
        rule is None
        or not hook.event.facts.get("condition")
        or bundle.current_name(rule.tool) != payload.get("tool_name")
    ):
        return False
    facts = bundle.tools.get(payload["tool_name"], {}).get("pattern")
    if rule.pattern is None or rule.is_bare or not facts:
        return rule.is_bare
    subject = str(payload["tool_input"].get(facts["field"], ""))
    if facts["kind"] == "command":
        return _command_matches(rule.pattern, subject)
    return (
        _path_matches(rule.pattern, absolute(subject), root)
        if facts["kind"] == "path"
        else _wildcard(rule.pattern, subject)
    )


def _wildcard(pattern: str, text: str) -> bool:
    return fnmatchcase(text, re.sub(r"[?[]", r"[\g<0>]", pattern))


def _commands(node: Any) -> Iterator[Command]:
    if type(node) is Command:
        yield node
    fields = [getattr(node, name) for name in getattr(node, "__slots__", ())]
    for child in node if type(node) in (tuple, list) else fields:
        yield from _commands(child)


def _command_matches(pattern: str, line: str) -> bool:
    """Each simple command is matched alone. What the client cannot be sure of counts as a match."""
    try:
        commands = list(_commands(Parser(Source("", line), []).commands("")))
    except (ParseError, RecursionError):
        return True
    pattern = re.sub(r":\*$", " *", pattern)
    if len(pattern.removesuffix(" *").split()) > 1 and re.search(r"\$[\w({]|`", re.sub(r"'[^']*'", "", line)):
        return True
    for command in commands:
        parts = ((getattr(word, "parts", None), word.span.text) for word in command.words)
        text = " ".join(
            "".join(node.value for node, _ in each) if each and all(type(node) is Const for node, _ in each) else raw
            for each, raw in parts
        )
        if _wildcard(pattern, text) or pattern == f"{text} *":
            return True
    return False


def _path_matches(pattern: str, path: str, root: str) -> bool:
    if pattern.startswith(("//", "~/")):
        root, pattern = absolute(os.path.expanduser(pattern[0])), pattern[1:]
    try:
        return is_within(path, root) and glob_matcher((re.sub(r"^\./", "/", pattern),))(relative(path, root))
    except ValueError:
        return False
