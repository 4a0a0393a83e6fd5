"""From a file's text to a program, or to the reason why it is none."""

from __future__ import annotations

import re

from hooklint.core.errors import MAX_NESTING
from hooklint.core.source import Embedded, Source, Span
from hooklint.scripts.interpreter.machine import Program
from hooklint.scripts.ir import ParseError
from hooklint.scripts.languages.javascript.lower import Lowerer
from hooklint.scripts.languages.javascript.syntax import Tree
from hooklint.scripts.library.syntax import parse_tree, rejected_by

_CONFLICT = re.compile(r"(?m)^<{7} .*\n(?s:.*?)^={7}\r?\n(?s:.*?)^>{7} ")
_QUOTED = ("template_string", "comment")


def parse_program(source: Source) -> Program:
    is_typed = source.path.endswith((".ts", ".mts", ".cts", ".tsx")) and not isinstance(source, Embedded)
    root = parse_tree("typescript" if is_typed else "javascript", source.text)
    if root.has_error:
        raise _conflict(source, root) or _parse_error(source, root, is_typed)
    return Lowerer(source, is_typed).program(root)


def _conflict(source: Source, root: Tree) -> ParseError | None:
    """Markers that git has left in the code. No parser needs to confirm these."""
    for found in _CONFLICT.finditer(source.text):
        holder = root.descendant_for_byte_range(found.start(), found.start() + 1)
        if holder.type not in _QUOTED and getattr(holder.parent, "type", None) not in _QUOTED:
            return ParseError(Span(source, found.start(), found.start() + 7), "a merge conflict is not resolved", True)
    return None


def _parse_error(source: Source, node: Tree, is_typed: bool) -> ParseError:
    while inner := next((child for child in node.children if child.has_error or child.is_missing), None):
        node = inner
    span = Span(source, node.start_byte, node.end_byte)
    complaints = []
    for kind in () if is_typed else ("module", "commonjs"):
        complaints.append(rejected_by(["node", "--check", f"--input-type={kind}"], source.text))
        if complaints[-1] is None:
            break
    if not complaints or not all(complaints):
        if sum(map(source.text.count, "([{")) - sum(map(source.text.count, ")]}")) > MAX_NESTING:
            raise RecursionError
        return ParseError(span, "hooklint's grammar does not know this syntax", certain=False)
    complaint = complaints[0 if re.search(r"(?m)^(?:import|export)\b", source.text) else 1] or ""
    line = re.search(r"\[stdin\]:(\d+)", complaint)
    if line and source.position(span.start)[0] != int(line[1]):
        span = source.line(min(int(line[1]), len(source.line_starts)))
    reason = re.search(r"SyntaxError: (.*)", complaint)
    return ParseError(span, reason[1] if reason else "unexpected text", certain=True)
