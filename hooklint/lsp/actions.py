"""Quick fixes, fix-all, and ignoring a finding."""

from __future__ import annotations

import json
from collections.abc import Iterator

from lsprotocol import types

from hooklint.core.edits import Edit
from hooklint.core.finding import Finding
from hooklint.core.secrets import mask_secrets
from hooklint.engine.inspection import Located
from hooklint.lsp.convert import Converter
from hooklint.lsp.offers import Offers
from hooklint.lsp.state import EditorState
from hooklint.project.paths import relative

MAKE_EXECUTABLE = "hooklint.makeExecutable"
FIX_ALL = "source.fixAll.hooklint"
_REASON = "Ignored from the editor"


def code_actions(
    state: EditorState, path: str, params: types.CodeActionParams, convert: Converter
) -> list[types.CodeAction]:
    """The gate analyses the project again, so it is asked only about what the editor wants."""
    actions: list[types.CodeAction] = []
    pairs = state.findings().get(path, [])
    if _is_wanted(types.CodeActionKind.QuickFix, params):
        for located, finding in pairs:
            place = convert.range(located.span)
            if place.start.line <= params.range.end.line and params.range.start.line <= place.end.line:
                actions += _quick_fixes(located, finding, state.offers(path), convert)
    has_safe_fixes = any(finding.fix and finding.fix.safe for _, finding in pairs)
    if has_safe_fixes and _is_wanted(FIX_ALL, params) and (edits := state.offers(path).for_file(path)):
        actions.append(types.CodeAction("Apply all safe hooklint fixes", FIX_ALL, edit=convert.workspace_edit(edits)))
    return actions


def _is_wanted(kind: types.CodeActionKind | str, params: types.CodeActionParams) -> bool:
    only = params.context.only
    return not only or any(f"{_kind(kind)}.".startswith(f"{_kind(each)}.") for each in only)


def _kind(kind: types.CodeActionKind | str | None) -> str:
    return str(getattr(kind, "value", kind))


def _quick_fixes(located: Located, finding: Finding, offers: Offers, convert: Converter) -> Iterator[types.CodeAction]:
    kind, diagnostic = types.CodeActionKind.QuickFix, convert.diagnostic(located, finding)
    if finding.fix and (offer := offers.for_finding(located)):
        # An editor applies a preferred fix without showing it, so that is for the safe ones alone.
        action = types.CodeAction(finding.fix.title, kind, [diagnostic], is_preferred=offer.is_safe)
        if offer.executable:
            action.command = types.Command(title=action.title, command=MAKE_EXECUTABLE, arguments=[offer.executable])
        else:
            action.edit = convert.workspace_edit(offer.edits)
        yield action
    if finding.rule != "unused-suppression":
        comment = _comment(located)
        if comment and offers.allows_comment(comment):
            edit = convert.workspace_edit([comment])
        else:
            edit = _suppression(located, convert)
        yield types.CodeAction(f"Ignore this finding ({finding.rule})", kind, [diagnostic], edit=edit)


def _comment(located: Located) -> Edit | None:
    """None where a new line could end up inside a string, or where comments do not exist."""
    span = located.span
    source, line = span.source, span.line
    is_frontmatter = (
        source.path.endswith(".md")
        and line.start > 0
        and any(f"{key}:" in line.text for key in ("command", "matcher", "if", "timeout"))
    )
    before = source.text[: line.start]
    is_code = (
        located.problem.span.source is source
        and not source.path.endswith((".json", ".md"))
        and not line.text.startswith("#!")
    )
    if (
        not (is_frontmatter or is_code)
        or before.rstrip("\r\n").endswith("\\")
        or before.count('"""') % 2
        or ("javascript" in source.parsed and before.count("`") % 2)
    ):
        return None
    mark = "//" if "javascript" in source.parsed else "#"
    return Edit(line.before, f"{span.indent}{mark} hooklint: ignore[{located.rule.name}]{source.newline}")


def _suppression(located: Located, convert: Converter) -> types.WorkspaceEdit:
    project, source = located.project, located.project.options.source
    folder = project.options.folder if source else project.repository.top if project.repository else project.root
    entry = {"rule": located.rule.name, "file": "/" + relative(located.span.source.path, folder)}
    for hook in located.hooks[:1] if len({each.summary for each in located.hooks}) == 1 else ():
        entry |= {"command": hook.summary} if mask_secrets(hook.summary) == hook.summary else {"event": hook.event.name}
    if not located.hooks and mask_secrets(located.span.text) == located.span.text:
        entry["text"] = located.span.text
    header = "[[tool.hooklint.suppress]]" if source and source.path.endswith("/pyproject.toml") else "[[suppress]]"
    lines = [
        header,
        *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in (entry | {"reason": _REASON}).items()),
        "",
    ]
    if source:
        return convert.workspace_edit([Edit(source.whole.after, source.newline.join(["", *lines]))])
    uri, start = convert.uri(f"{folder}/hooklint.toml"), types.Position(0, 0)
    content = types.TextEdit(types.Range(start, start), "\n".join(lines))
    written = types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=None), [content])
    return types.WorkspaceEdit(
        document_changes=[types.CreateFile(uri=uri, options=types.CreateFileOptions(ignore_if_exists=True)), written]
    )
