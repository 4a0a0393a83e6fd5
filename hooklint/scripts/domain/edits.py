"""How each language spells the changes that fixes make."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.edits import Edit
from hooklint.core.source import Source, Span


class Edits:
    """Each gives None where it cannot be sure of the syntax. A language overrides those that it has."""

    def to_stderr(self, write: Span) -> list[Edit] | None:
        """Sends a write to stderr instead of stdout."""
        return None

    def exit_with_message(self, call: Span) -> list[Edit] | None:
        """Turns an exit with a text into that text on stderr, and exit 2."""
        return None

    def serialise(self, write: Span) -> list[Edit] | None:
        """Prints an object as JSON."""
        return None

    def exit_if_set(self, stored: Span, field: str) -> list[Edit] | None:
        """Exits 0 if a field of the input is true, right after the variable at `stored` has got the input."""
        return None

    def exit_if_variable(self, bound: Span, field: str) -> list[Edit] | None:
        """The same, where the field has been unpacked into a variable of its name."""
        return None

    def exit_first_if_set(self, program: Source, field: str) -> list[Edit] | None:
        """The same, at the start of a program that does not read its input."""
        return None

    def use_descriptor(self, name: Span, descriptor: int) -> list[Edit] | None:
        """Replaces a path such as /dev/stdin by the descriptor itself."""
        return None

    def read_deeper(self, key: Span, name: Span, path: Sequence[str]) -> list[Edit] | None:
        """Makes a read of the top-level field `name`, written at `key`, a read of the nested `path`."""
        is_dotted = key.source.text[key.start - 1 : key.start] == "."
        return [Edit(name, ".".join(path))] if is_dotted else None


def lines_after(span: Span, *lines: str) -> list[Edit]:
    """New lines below that of the span, indented like it."""
    return [Edit(span.line.after, "".join(f"\n{span.indent}{line}" for line in lines))]


def wrapped(value: Span, function: str) -> list[Edit]:
    return [Edit(value.before, f"{function}("), Edit(value.after, ")")]
