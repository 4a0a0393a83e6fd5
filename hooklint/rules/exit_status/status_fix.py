"""The fix that turns a failing status into 2."""

from __future__ import annotations

import re

from hooklint.core.edits import Edit, Repair
from hooklint.core.source import Source, Span, per_source
from hooklint.rules.helpers.rewrites import enclosing_function
from hooklint.scripts.analysis import Analysis, Ending, span_of


def exit_2(analysis: Analysis, literal: Span, ending: Ending) -> Repair | None:
    """A helper or a constant is only changed if its name, or all of its uses, say that it refuses."""
    if not literal.text.removeprefix("-").isdecimal():
        edits = analysis.edits_at(ending.span).exit_with_message(ending.span)
        return Repair("Print the reason and exit 2", edits) if edits else None
    constant = re.search(r"\b(\w++)\s*[:=]\s*$", literal.line.text[: literal.start - literal.line.start])
    name = constant[1] if constant and constant[1].isupper() else enclosing_function(literal)
    if name and not re.search(r"(?i)block|den[yi]|refus|reject|^main$", name):
        texts = [_code_of(source) for source in analysis.trace.scripts.values()]
        uses = sum(len(re.findall(rf"(?<![\w-]){re.escape(name)}\b", text)) for text in texts) - 1
        causes = {
            id(each.cause)
            for outcome in analysis.outcomes
            for each in outcome.endings
            if each.how in ("exit", "return") and span_of(each.status) == literal
        }
        is_library = literal.source.path != next(iter(analysis.trace.scripts), literal.source.path)
        if uses > len(causes) or is_library:
            return None
    return Repair("Exit with 2", [Edit(literal, "2")])


@per_source
def _code_of(source: Source) -> str:
    """The text without whole-line comments and docstrings."""
    return re.sub(r'(?m)^[ \t]*+(?:#|//|\*).*|"""[\s\S]*?"""', "", source.text)
