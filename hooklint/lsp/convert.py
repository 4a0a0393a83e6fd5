"""Between hooklint's paths and offsets, and the protocol's URIs and positions."""

from __future__ import annotations

from itertools import accumulate

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from hooklint.core.edits import Edit
from hooklint.core.finding import Finding
from hooklint.core.source import Source, Span
from hooklint.engine.inspection import Located
from hooklint.engine.publish import related_spans
from hooklint.project.files import absolute

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class Converter:
    def __init__(self) -> None:
        self.codec = PositionCodec()
        self._uris: dict[str, str] = {}  # as the editor spells them
        self.links: dict[str, str] = {}  # for an open file, the other path by which a hook names it

    def path(self, uri: str) -> str | None:
        name = to_fs_path(uri) if uri.startswith("file:") else None
        if not name:
            return None
        path = self.links.get(absolute(name), absolute(name))
        self._uris[path] = uri
        return path

    def uri(self, path: str) -> str:
        return self._uris.get(path) or from_fs_path(path) or path

    def position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset)
        return types.Position(line - 1, column - 1 if source.text.isascii() else self._units(source, line)[column - 1])

    def _units(self, source: Source, line: int) -> list[int]:
        """The editor's column of each character in a line."""
        key = f"columns {line}"
        if key not in source.parsed:
            text = (source.line(line).text + "\r\n").encode("utf-8", "replace").decode()
            source.parsed[key] = list(accumulate(map(self.codec.client_num_units, text), initial=0))
        columns: list[int] = source.parsed[key]
        return columns

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.source, span.start), self.position(span.source, span.end))

    def offset(self, source: Source, position: types.Position) -> int:
        line = source.line(min(position.line + 1, len(source.line_starts)))
        inside = self.codec.position_from_client_units([line.text + "\n"], types.Position(0, position.character))
        return min(line.start + inside.character, line.end)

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
