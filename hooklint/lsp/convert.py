"""Between hooklint's paths and offsets, and the protocol's URIs and positions."""

from __future__ import annotations

import re
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from hooklint.core.edits import Edit
from hooklint.core.finding import Finding
from hooklint.core.source import Source, Span
from hooklint.engine.inspection import Located
from hooklint.engine.publish import related_spans
from hooklint.lsp.positions import Lines
from hooklint.project.paths import absolute

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


def file_name(uri: str) -> str | None:
    """VS Code writes a drive as `c%3A`, and Windows as `C:`."""
    name = to_fs_path(uri) if uri.startswith("file:") else None
    return name and re.sub(r"^[a-z]:", lambda drive: drive[0].upper(), name)


class Converter:
    def __init__(self) -> None:
        self.codec = PositionCodec()
        self._uris: dict[str, str] = {}  # as the editor spells them
        self.links: dict[str, str] = {}  # for an open file, the other path by which a hook names it
        self.marked: set[str] = set()  # open files whose text in the editor starts with a byte order mark

    def path(self, uri: str) -> str | None:
        name = file_name(uri)
        if not name:
            return None
        path = self.links.get(absolute(name), absolute(name))
        self._uris[path] = uri
        return path

    def uri(self, path: str) -> str:
        return self._uris.get(path) or Path(path).as_uri()

    def _lines(self, source: Source) -> tuple[Lines, int]:
        """With the length of the byte order mark that the editor's text has and the source lacks."""
        mark = "\ufeff" if source.path in self.marked else ""
        key = f"editor lines {mark}"
        if key not in source.parsed:
            source.parsed[key] = Lines(mark + source.text, self.codec)
        return source.parsed[key], len(mark)

    def range(self, span: Span) -> types.Range:
        lines, lead = self._lines(span.source)
        return types.Range(lines.position(span.start + lead), lines.position(span.end + lead))

    def offset(self, source: Source, position: types.Position) -> int:
        lines, lead = self._lines(source)
        return max(lines.offset(position) - lead, 0)

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.source.path), self.range(span))

    def diagnostic(self, located: Located, finding: Finding) -> types.Diagnostic:
        related = [
            types.DiagnosticRelatedInformation(self.location(span), label) for span, label in related_spans(located)
        ]
        message = f"{finding.message}\nhelp: {finding.help}"
        return types.Diagnostic(
            range=self.range(located.span),
            message=message,
            severity=_SEVERITIES[finding.severity],
            code=finding.rule,
            source="hooklint",
            related_information=related or None,
        )

    def workspace_edit(self, edits: list[Edit]) -> types.WorkspaceEdit:
        changes: dict[str, list[types.TextEdit]] = {}
        for span, text in edits:
            changes.setdefault(self.uri(span.source.path), []).append(types.TextEdit(self.range(span), text))
        return types.WorkspaceEdit(changes=changes)
