"""Parsers that are not ours: tree-sitter, and real interpreters to confirm that a text is no program."""

from __future__ import annotations

import codecs
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from hooklint.core.programs import ProgramError, ask

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

codecs.register_error("hooklint-mask", lambda run: ("_" * (run.end - run.start), run.end))


def rejected_by(checker: list[str], text: str) -> str | None:
    """The complaint of a parse-only command; None if it accepts the text or is not installed."""
    try:
        answer = ask(checker, stdin=text.encode("utf-8", "replace"), seconds=2)
    except ProgramError:
        return None
    is_syntax = any(word in answer.stderr for word in ("syntax error", "SyntaxError", "unexpected EOF"))
    return answer.stderr if answer.status > 0 and is_syntax else None


@cache
def _parser(grammar: str) -> Parser:
    from tree_sitter import Language, Parser

    module = import_module(f"tree_sitter_{grammar}")
    return Parser(Language(module.language_typescript() if grammar == "typescript" else module.language()))


def parse_tree(grammar: str, text: str) -> Node:
    """Other characters than ASCII are masked, so that the tree's byte offsets are character offsets."""
    return _parser(grammar).parse(text.encode("ascii", "hooklint-mask")).root_node
