"""Reads the frontmatter of skills, commands and agents as the client does, which is not strict YAML."""

from __future__ import annotations

import re
from typing import Any

from hooklint.core.edits import Edit, Repair
from hooklint.core.errors import MAX_FRONTMATTER_CHARACTERS, MAX_NESTING, MAX_YAML_NODES, LimitError
from hooklint.core.source import Quoting, Source, Span, rewrite
from hooklint.core.validation import KeyPath
from hooklint.project.document import Document, Kind, Layout, Place, Unreadable

_QUOTING: dict[str | None, Quoting] = {'"': "json", "'": "yaml-single", "|": "block", ">": "block"}
# After a failed parse the client quotes odd one-line values at the top level and turns leading tabs into spaces.
_REPAIRS = r"(?m)^(?!hooks:)([\w-]+:[ \t]+)(?![|>][+-]?\s*$)(?=.*(?:: |[][{}*&#!|>%@`]))([^\r\n]+)|^\t+"


def may_declare_hooks(head: bytes | None) -> bool:
    """A look at a file's first bytes, which settles it for nearly all of them. Without those, it may."""
    plain = head and re.match(rb"(?s)---\r?\n(|.*?\n)---\r?\n|[#\w<][^\0]", head)
    return not plain or bool(re.search(rb"""(?m)^["']?(?:hooks|[A-Z]\w+)["']?[ \t]*:""", plain[1] or b""))


def load_frontmatter(source: Source, kind: Kind, event_names: list[str]) -> Document | None:
    """None for a file that declares no hooks. Raises LimitError."""
    text = source.text
    opening = re.match(r"(\s*)---[ \t]*\r?\n", text)
    if re.match(r"---[ \t]*\r(?!\n)", text) and re.search(r"""\r["']?hooks["']?[ \t]*:""", text.split("\r---")[0]):
        message, cure = "the lines end in a carriage return alone", "save the file with LF or CRLF line ends"
        return Document(source, kind, error=Unreadable("frontmatter", Span(source, 0, 3), message, cure))
    if not opening:
        return None
    closing = re.compile(r"(?m)^---[ \t]*\r?$").search(text, opening.end())
    meant = Span(source, opening.end(), closing.start() if closing else len(text))
    head = meant.text if closing else re.split(r"\n[ \t\r]*\n(?=\S)", meant.text)[0]
    keys = re.finditer(r"""(?m)^["']?(\w+)["']?[ \t]*:""", head)
    declared = next((key for key in keys if key[1] == "hooks" or key[1] in event_names), None)
    if not declared:
        return None

    def unreadable(span: Span, message: str, cure: str, repair: Repair | None = None) -> Document:
        return Document(source, kind, error=Unreadable("frontmatter", span, message, cure, repair))

    dashes = Span(source, opening.end(1), opening.end(1) + 3)
    if source.encoding not in ("utf-8", "utf-8-sig"):
        return unreadable(dashes, f"the file is saved as {source.encoding.upper()}", "save it as UTF-8")
    if opening[1]:
        repair = Repair("Remove the blank space", [Edit(Span(source, 0, opening.end(1)), "")])
        return unreadable(dashes, "the frontmatter does not start on the first line", "start with `---`", repair)
    end = text.find("---", opening.end())
    if end < 0:
        return unreadable(dashes, "the frontmatter is never closed", "add a line `---` after it")
    if closing and end < closing.start():
        hooks_end = re.compile(r"(?m)^[^\s#-]|\Z").search(head, declared.end())
        if hooks_end and end - meant.start < hooks_end.start():
            message = "`---` ends the frontmatter even inside a line, which cuts off the hooks"
            return unreadable(Span(source, end, end + 3), message, "write it without three dashes in a row")
    if end - meant.start > MAX_FRONTMATTER_CHARACTERS:
        raise LimitError(f"the frontmatter is longer than {MAX_FRONTMATTER_CHARACTERS:,} characters")
    return _parse(Span(source, meant.start, end), kind)


def _parse(span: Span, kind: Kind) -> Document:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    def mend(found: re.Match[str]) -> str:
        return f'{found[1]}"text"' if found[1] else "  " * len(found[0])

    if re.search(rf"(?:[\[{{]\s*){{{MAX_NESTING}}}", span.text):
        raise LimitError(f"the frontmatter nests more than {MAX_NESTING} levels deep")
    unprintable = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]"
    text = rewrite(span, unprintable, lambda found: "?")
    failures = (YAMLError, ValueError, OverflowError, AssertionError)  # the last three for odd escapes and directives
    try:
        try:
            root = YAML(typ="safe", pure=True).compose(text.text)
        except failures:
            text = rewrite(text.whole, _REPAIRS, mend)
            root = YAML(typ="safe", pure=True).compose(text.text)
        builder = _Builder(text)
        data = builder.build(root, (), None) if root else None
    except failures as failure:
        mark = getattr(failure, "problem_mark", None)
        start = min(mark.index if mark else 0, len(text.text) - 1)
        message = f"the frontmatter is not YAML ({getattr(failure, 'problem', None) or 'unreadable text'})"
        cure = "put the whole value in single quotes, and check the indentation"
        at = Span(text, start, start + 1).in_file()
        return Document(span.source, kind, error=Unreadable("frontmatter", at, message, cure, _quote_value(at)))
    except RecursionError:
        raise LimitError(f"the frontmatter nests more than {MAX_NESTING} levels deep") from None
    return Document(span.source, kind, data, lambda: builder.layout, has_repeats=bool(builder.layout.repeats))


def _quote_value(at: Span) -> Repair | None:
    line = at.line
    field = re.fullmatch(r"""\s+(?:- )?(?:command|matcher|if): +(\S.*?)\s*""", line.text)
    if not field or re.fullmatch(r"""(["']).*\1""", field[1]):
        return None
    return Repair("Quote the value", [Edit(line.part(*field.span(1)), "'" + field[1].replace("'", "''") + "'")])


class _Builder:
    """Turns YAML nodes into JSON-like data, noting where each value stands."""

    def __init__(self, text: Source) -> None:
        self.text = text
        self.layout = Layout({}, [])
        self.nodes = 0

    def span(self, node: Any) -> Span:
        span = Span(self.text, node.start_mark.index, node.end_mark.index)
        return span.part(0, len(span.text.rstrip())).in_file()

    def build(self, node: Any, path: KeyPath, key: Span | None) -> Any:
        self.nodes += 1
        if self.nodes > MAX_YAML_NODES:
            raise LimitError(f"the frontmatter expands to more than {MAX_YAML_NODES:,} values")
        if len(path) > MAX_NESTING:
            raise LimitError(f"the frontmatter nests more than {MAX_NESTING} levels deep")
        quoting = _QUOTING.get(getattr(node, "style", None), "yaml-plain")
        self.layout.places[path] = Place(key, self.span(node), quoting)
        if node.id == "sequence":
            return [self.build(item, (*path, index), None) for index, item in enumerate(node.value)]
        return self.mapping(node, path) if node.id == "mapping" else _scalar(node)

    def mapping(self, node: Any, path: KeyPath) -> dict[str, Any]:
        built: dict[str, Any] = {}
        for name_node, value_node in node.value:
            name = name_node.value if name_node.id == "scalar" else "?"
            if name == "<<" and value_node.id == "mapping":
                built = self.build(value_node, path, None) | built
                continue
            inner = (*path, name)
            earlier = self.layout.places.get(inner) if name in built else None
            built[name] = self.build(value_node, inner, self.span(name_node))
            if earlier and earlier.value.start > self.span(node).start:
                self.layout.repeats.append((inner, earlier, self.layout.places[inner]))
        return built


def _scalar(node: Any) -> Any:
    kind, text = str(node.tag).rpartition(":")[2], node.value
    if kind in ("int", "float") and re.fullmatch(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?", text):
        return int(text) if text.isdecimal() and len(text) < 100 else float(text)
    return {"null": None, "bool": text.lower() == "true"}.get(kind, text)
