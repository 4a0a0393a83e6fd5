"""How fixes are spelt in Python."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hooklint.core.edits import Edit
from hooklint.core.source import Span
from hooklint.scripts.domain.edits import Edits, lines_after, wrapped


def _imports(span: Span, module: str) -> bool:
    return bool(re.search(rf"(?m)^import .*\b{module}\b", span.source.text))


class PythonEdits(Edits):
    def to_stderr(self, write: Span) -> list[Edit] | None:
        text = write.text
        if text.startswith("sys.stdout.write("):
            return [Edit(write.find("stdout"), "stderr")]
        if not re.fullmatch(r"print\([\s\S]*\)", text) or "file=" in text or not _imports(write, "sys"):
            return None
        inner = write.part(len("print("), len(text[:-1].rstrip()))
        if "#" in inner.text.rpartition("\n")[2] and "\n" in text:
            return None
        separator = " " if inner.text.endswith(",") else ", " if inner.text else ""
        return [Edit(inner.after, f"{separator}file=sys.stderr")]

    def exit_with_message(self, call: Span) -> list[Edit] | None:
        if call.line.text.strip() != call.text or not re.match(r"""sys\.exit\(f?["']""", call.text):
            return None
        name, end = call.part(0, len("sys.exit")), call.part(len(call.text) - 1, len(call.text))
        return [Edit(name, "print"), Edit(end, f", file=sys.stderr)\n{call.indent}sys.exit(2)")]

    def serialise(self, write: Span) -> list[Edit] | None:
        found = re.fullmatch(r"print\((\w+|\{[\s\S]*\})\)", write.text)
        return wrapped(write.part(*found.span(1)), "json.dumps") if found and _imports(write, "json") else None

    def exit_if_set(self, stored: Span, field: str) -> list[Edit] | None:
        is_statement = re.fullmatch(rf"\s*{re.escape(stored.text)}(?:: [\w\[\], ]+)? = .*\)\s*", stored.line.text)
        if not is_statement or not _imports(stored, "sys"):
            return None
        indent = "\t" if "\t" in stored.indent else "    "
        return lines_after(stored, f'if {stored.text}.get("{field}"):', f"{indent}sys.exit(0)")

    def use_descriptor(self, name: Span, descriptor: int) -> list[Edit] | None:
        is_argument = name.source.text[: name.start - 1].endswith("open(")
        return [Edit(name.part(-1, len(name.text) + 1), "0")] if descriptor == 0 and is_argument else None

    def read_deeper(self, key: Span, name: Span, path: Sequence[str]) -> list[Edit] | None:
        if not key.source.text[: key.start].endswith(".get("):
            return None
        quote = key.text[0]
        return [Edit(name, f"{quote}, {{}}).get({quote}".join(path))]
