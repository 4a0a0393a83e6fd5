"""Where pygls departs from the protocol."""

from __future__ import annotations

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

from hooklint.lsp.positions import Lines


class Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls leaves a request with bad parameters unanswered, and the editor waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                error = types.ResponseError(types.ErrorCodes.InvalidParams, "The request's parameters are not valid")
                self._send_response(data["id"], error=error)
            raise

    def handle_message(self, message: Any) -> None:
        """pygls also ends a line at a form feed, U+0085 or U+2028, so it is given the whole text of each change."""
        if isinstance(message, types.DidChangeTextDocumentNotification):
            text = self._changed_text(message.params)
            message.params.content_changes = [types.TextDocumentContentChangeWholeDocument(text)]
        super().handle_message(message)

    def _changed_text(self, params: types.DidChangeTextDocumentParams) -> str:
        text = self.workspace.get_text_document(params.text_document.uri).source
        for change in params.content_changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                lines = Lines(text, self.workspace.position_codec)
                text = text[: lines.offset(change.range.start)] + change.text + text[lines.offset(change.range.end) :]
            else:
                text = change.text
        return text
