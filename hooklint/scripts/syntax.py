"""Parsers that are not ours: tree-sitter, and real interpreters to confirm that a text is no program."""

from __future__ import annotations

import codecs
import os
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

codecs.register_error("hooklint-mask", lambda run: ("_" * (run.end - run.start), run.end))


def rejected_by(checker: list[str], text: str) -> str | None:
    """The complaint of a parse-only command; None if it accepts the text or is not installed."""
    import shutil
    import subprocess

    # A relative entry of PATH, or Windows' search of the current folder, could find a program of the project's.
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    program = next(filter(None, (shutil.which(os.path.join(folder, checker[0])) for folder in folders)), None)
    if program is None or "system32" in program.lower():  # Windows' bash.exe only launches WSL
        return None
    environment = {name: os.environ[name] for name in ("PATH", "HOME", "SYSTEMROOT") if name in os.environ}
    try:
        done = subprocess.run(
            [program, *checker[1:]],
            input=text.encode("utf-8", "replace"),
            capture_output=True,
            cwd=os.path.dirname(program),
            env=environment,
            timeout=2,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    complaint = done.stderr.decode("utf-8", "replace")
    is_syntax = any(word in complaint for word in ("syntax error", "SyntaxError", "unexpected EOF"))
    return complaint if done.returncode > 0 and is_syntax else None


@cache
def _parser(grammar: str) -> Parser:
    from tree_sitter import Language, Parser

    module = import_module(f"tree_sitter_{grammar}")
    return Parser(Language(module.language_typescript() if grammar == "typescript" else module.language()))


def parse_tree(grammar: str, text: str) -> Node:
    """Other characters than ASCII are masked, so that the tree's byte offsets are character offsets."""
    return _parser(grammar).parse(text.encode("ascii", "hooklint-mask")).root_node
