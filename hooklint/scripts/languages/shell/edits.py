"""How fixes are spelt in the shell."""

from __future__ import annotations

import re

from hooklint.core.edits import Edit
from hooklint.core.source import Embedded, Source, Span
from hooklint.scripts.domain.edits import Edits, lines_after


def _grep_for(field: str) -> str:
    return f"""grep -Eq '"{field}" *: *true'"""


class ShellEdits(Edits):
    def to_stderr(self, write: Span) -> list[Edit] | None:
        return [Edit(write.after, " >&2")] if re.match(r"echo\b|printf |cat ", write.text) else None

    def exit_if_set(self, stored: Span, field: str) -> list[Edit] | None:
        found = re.fullmatch(r'\s*(\w+)="?\$\(cat(?: -)?\)"?\s*', stored.line.text)
        if not found or isinstance(stored.source, Embedded):
            return None
        return lines_after(stored, f"""if printf '%s' "${found[1]}" | {_grep_for(field)}; then exit 0; fi""")

    def exit_first_if_set(self, program: Source, field: str) -> list[Edit] | None:
        test = f"if {_grep_for(field)}; then exit 0; fi"
        if isinstance(program, Embedded):
            return [Edit(program.whole.before, f"{test}; ")]
        header = re.match(r"#!.*(?:\n#.*)*", program.text)
        return lines_after(Span(program, header.end() - 1, header.end()), test) if header else None

    def use_descriptor(self, name: Span, descriptor: int) -> list[Edit] | None:
        before = name.source.text[max(name.start - 40, 0) : name.start]
        if redirect := re.search(r"(?<![&<>(])(>>?|<) *$", before):
            return [Edit(name.part(redirect.start() - len(before), len(name.text)), f"{redirect[1][0]}&{descriptor}")]
        if capture := re.search(r"(?<=\$\()< *$", before):
            return [Edit(name.part(capture.start() - len(before), len(name.text)), "cat")]
        return [Edit(name, "-")] if descriptor == 0 and before.endswith("cat ") else None
