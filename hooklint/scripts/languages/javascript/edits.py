"""How fixes are spelt in JavaScript."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hooklint.core.edits import Edit
from hooklint.core.source import Span
from hooklint.scripts.domain.edits import Edits, lines_after, wrapped


class JavaScriptEdits(Edits):
    def to_stderr(self, write: Span) -> list[Edit] | None:
        if write.text.startswith("console.log("):
            return [Edit(write.find("log("), "error(")]
        return [Edit(write.find("stdout"), "stderr")] if write.text.startswith("process.stdout.write(") else None

    def serialise(self, write: Span) -> list[Edit] | None:
        found = re.fullmatch(r"console\.log\((\w+|\{[\s\S]*\})\)", write.text)
        return wrapped(write.part(*found.span(1)), "JSON.stringify") if found else None

    def exit_if_set(self, stored: Span, field: str) -> list[Edit] | None:
        statement = rf"\s*(?:(?:const|let|var) )?{re.escape(stored.text)}(?:: [\w\[\], ]+)? = .*\);?\s*"
        if not re.fullmatch(statement, stored.line.text):
            return None
        return lines_after(stored, f"if ({stored.text}.{field}) process.exit(0);")

    def exit_if_variable(self, bound: Span, field: str) -> list[Edit] | None:
        if not re.fullmatch(rf"\s*const \{{[^}}:]*\b{field}\b[^}}:]*\}} = .*\);?\s*", bound.line.text):
            return None
        return lines_after(bound, f"if ({field}) process.exit(0);")

    def use_descriptor(self, name: Span, descriptor: int) -> list[Edit] | None:
        is_argument = name.source.text[: name.start - 1].endswith("readFileSync(")
        return [Edit(name.part(-1, len(name.text) + 1), "0")] if descriptor == 0 and is_argument else None

    def read_deeper(self, key: Span, name: Span, path: Sequence[str]) -> list[Edit] | None:
        return [Edit(name, "?.".join(path))] if super().read_deeper(key, name, path) else None
