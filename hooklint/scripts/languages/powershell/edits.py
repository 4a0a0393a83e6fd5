"""How fixes are spelt in PowerShell."""

from __future__ import annotations

import re

from hooklint.core.edits import Edit
from hooklint.core.source import Source, Span
from hooklint.scripts.domain.edits import Edits, lines_after

_STRING = r"""'(?:[^']|'')*'|"(?:[^"`$]|`.|\$\([^()]*\)|\$)*"|@'\s[\s\S]*\n'@|@"\s[\s\S]*\n"@"""
_VALUE = rf"{_STRING}|\$[\w:.]+|\([^()]*\)"
_COLOURS = r"(?:\s+-(?:Fore|Back)\w*\s+\w+)*"
_WRITE = re.compile(
    rf"(?i)(?:(?:Write-(?:Host|Output|Warning)|echo){_COLOURS}\s+(?:-(?:Object|Message|InputObject)\s+)?)?({_VALUE}){_COLOURS}"
)
_TO_STDERR = "[Console]::Error.WriteLine("


def _is_statement(span: Span) -> bool:
    """Whether a new statement can follow on its line, or below it."""
    return span.line.text.lstrip().startswith(span.text) and not span.line.text.rstrip().endswith(("|", "`", "(", "{"))


class PowerShellEdits(Edits):
    def to_stderr(self, write: Span) -> list[Edit] | None:
        if found := re.match(r"(?i)\[(?:System\.)?Console\]::(Out\.|)Write", write.text):
            return [Edit(write.part(*found.span(1)), "Error.")]
        found = _WRITE.fullmatch(write.text)
        if not found or re.search(r"(?i)\breturn\s+$", write.source.text[write.line.start : write.start]):
            return None
        start, end = found.span(1)
        return [Edit(write.part(0, start), _TO_STDERR), Edit(write.part(end, len(write.text)), ")")]

    def exit_with_message(self, call: Span) -> list[Edit] | None:
        """For a `throw`, or a `Write-Error` that stops the script."""
        stops = r"(?:\s+-E(?:rrorAction|A)\s+'?Stop'?)?"
        found = re.fullmatch(rf"(?i)(?:throw|Write-Error(?:\s+-Message)?)\s+({_STRING}){stops}", call.text)
        if not found:
            return None
        exits_next = re.compile(r"(?i)[\s;]*exit 2\b").match(call.source.text, call.end)
        closing = Edit(call.part(found.end(1), len(call.text)), ")" if exits_next else "); exit 2")
        return [Edit(call.part(0, found.start(1)), _TO_STDERR), closing]

    def serialise(self, write: Span) -> list[Edit] | None:
        is_value = re.fullmatch(r"(?i)(?:Write-Output |echo )?(?:\$\w+|(?:\[\w+\])?@\{[\s\S]*\})", write.text)
        return [Edit(write.after, " | ConvertTo-Json -Depth 10")] if is_value else None

    def exit_if_set(self, stored: Span, field: str) -> list[Edit] | None:
        line = stored.line.text
        if not re.search(r"(?i)ConvertFrom-Json", line):
            return None
        guard = f"if ({stored.text}.{field}) {{ exit 0 }}"
        if _is_statement(stored) and not re.search(r"[;{}]", line):
            return lines_after(stored, guard)
        found = re.compile(r"(?i)\s*=[^;{}\n#]*ConvertFrom-Json[^;{}\n#]*?(?=\s*[;}])").match(
            stored.source.text, stored.end
        )
        return [Edit(Span(stored.source, found.end(), found.end()), f"; {guard}")] if found else None

    def exit_first_if_set(self, program: Source, field: str) -> list[Edit] | None:
        """`param`, `using` and attributes have to come first, so a script that has them is left alone."""
        comments = re.match(r"(?:\s*(?:<#[\s\S]*?#>|#.*)[^\S\n]*\n)*", program.text)
        start = comments.end() if comments else 0
        if re.match(r"(?i)\s*(?:param\b|using\b|begin\b|process\b|\[\w+\()", program.text[start:]):
            return None
        guard = f"if (([Console]::In.ReadToEnd() | ConvertFrom-Json).{field}) {{ exit 0 }}"
        return [Edit(Span(program, start, start), guard + ("\n" if "\n" in program.text else "; "))]
