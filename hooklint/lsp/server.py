"""The protocol's requests and notifications."""

from __future__ import annotations

import asyncio
import gc
import json
import logging
from contextlib import suppress

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from hooklint import __version__
from hooklint.core.errors import UsageError
from hooklint.core.text import printable
from hooklint.engine.fixer import make_executable
from hooklint.lsp.actions import FIX_ALL, MAKE_EXECUTABLE, code_actions
from hooklint.lsp.assist import choices, meaning, scripts_at
from hooklint.lsp.convert import Converter
from hooklint.lsp.cursor import Cursor, locate
from hooklint.lsp.permission_rules import list_at, whole_string
from hooklint.lsp.protocol import Protocol
from hooklint.lsp.state import EditorState
from hooklint.project.document import Document
from hooklint.project.paths import shown
from hooklint.project.project import Project

_POLL_SECONDS = 1.0  # editors do not report a changed mode, and some report no changes on disk at all


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("hooklint", __version__, protocol_cls=Protocol)
        self.state = EditorState()
        self.convert = Converter()
        self.published: dict[str, object] = {}
        self.last_error = ""

    def update(self, uri: str, is_open: bool = True, look_at_disk: bool = True) -> None:
        path = self.convert.path(uri)
        if path and not (path.endswith(".toml") and not look_at_disk):  # half-typed options would be an error a key
            text = self.workspace.get_text_document(uri).source if is_open else None
            self.convert.marked.discard(path)
            if text and text.startswith("\ufeff"):
                self.convert.marked.add(path)
            self.state.set_text(path, text and text.removeprefix("\ufeff"))
            self.publish(path, look_at_disk)

    def publish(self, path: str | None = None, look_at_disk: bool = False) -> None:
        """Sends the diagnostics of `path`, and those of other files that have changed."""
        try:
            if path and not self.state.is_concerned(path):
                return
            if look_at_disk:
                self.state.notice_disk()
            findings = self.state.findings()
        except UsageError as error:
            if str(error) != self.last_error:
                self.complain(str(error))
            self.last_error = str(error)
            return
        self.last_error = ""
        for each in dict.fromkeys([*filter(None, [path]), *findings, *self.published]):
            pairs = findings.get(each, [])
            state = [(finding[:10], finding.excerpt) for _, finding in pairs]
            if each == path or state != self.published.get(each, []):
                self.published[each] = state
                diagnostics = [self.convert.diagnostic(*pair) for pair in pairs]
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(self.convert.uri(each), diagnostics)
                )

    def complain(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"hooklint: {message}"))

    def poll(self) -> None:
        asyncio.get_running_loop().call_later(_POLL_SECONDS, self.poll)
        if self.state.notice_disk():
            self.publish()

    def cursor(self, params: types.HoverParams | types.CompletionParams) -> tuple[Cursor, Project, Document] | None:
        path = self.convert.path(params.text_document.uri)
        found = self.state.document(path) if path and not self.last_error else None
        if found is None:
            return None
        inspection, document = found
        cursor = locate(document.source, self.convert.offset(document.source, params.position), document.is_frontmatter)
        return whole_string(cursor) if list_at(cursor, document) else cursor, inspection.project, document


server = Server()


@server.feature(types.INITIALIZED)
def _initialized(params: types.InitializedParams) -> None:
    server.convert.codec = server.workspace.position_codec
    server.poll()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    path = server.convert.path(params.text_document.uri)
    with suppress(UsageError):  # the update reports it
        if path and (link := server.state.link_to(path)):
            server.convert.links[path] = link
    server.update(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    server.update(params.text_document.uri, look_at_disk=False)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: types.DidSaveTextDocumentParams) -> None:
    server.update(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    server.update(params.text_document.uri, is_open=False)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
    for path in filter(None, (server.convert.path(change.uri) for change in params.changes)):
        server.state.changed(path)
    server.publish(look_at_disk=True)


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix, FIX_ALL])
)
def _code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    path = server.convert.path(params.text_document.uri)
    if path is None or server.last_error:
        return []
    server.publish(look_at_disk=True)  # the gate must judge the files as they are now
    return [] if server.last_error else code_actions(server.state, path, params, server.convert)


@server.command(MAKE_EXECUTABLE)
def _make_executable(path: str) -> None:
    offers = (
        server.state.offers(file).for_finding(located)
        for file, pairs in server.state.findings().items()
        for located, finding in pairs
        if finding.fix and finding.fix.make_executable
    )
    if any(offer and offer.executable == path for offer in offers):
        for reason in make_executable([path], server.state.workspace.setup).values():
            server.complain(printable(f"{shown(path)}: not fixed, since {reason}"))
        server.publish(look_at_disk=True)


def _markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=['"', "|"]))
def _completion(params: types.CompletionParams) -> list[types.CompletionItem]:
    found = server.cursor(params)
    if found is None:
        return []
    cursor, options = found[0], choices(*found)
    kind = types.CompletionItemKind.EnumMember if cursor.in_value else types.CompletionItemKind.Property
    place = server.convert.range(cursor.word)
    return [
        types.CompletionItem(
            name,
            kind=kind,
            documentation=_markdown(text) if text else None,
            text_edit=types.TextEdit(place, name if cursor.is_quoted else json.dumps(name)),
        )
        for name, text in options.items()
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    found = server.cursor(params)
    text = found and meaning(*found)
    return types.Hover(_markdown(text), server.convert.range(found[0].word)) if found and text else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(params: types.DefinitionParams) -> list[types.Location]:
    path = server.convert.path(params.text_document.uri)
    found = server.state.document(path) if path and not server.last_error else None
    scripts = scripts_at(*found, server.convert.offset(found[1].source, params.position)) if found else []
    top = types.Range(types.Position(0, 0), types.Position(0, 0))
    return [types.Location(server.convert.uri(script), top) for script in scripts]


def serve() -> None:
    gc.freeze()
    gc.enable()
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of every request that was cancelled too late
    server.start_io()
