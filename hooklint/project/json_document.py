"""Reads JSON as strictly as the client does."""

from __future__ import annotations

import codecs
import json
import re
from typing import Any

from hooklint.core.errors import MAX_NESTING, LimitError
from hooklint.core.source import Source, Span, new_span
from hooklint.core.validation import KeyPath, describe
from hooklint.project.document import SETTINGS_KINDS, Document, Kind, Layout, Place, Unreadable
from hooklint.project.json_errors import STRING, explain

_TOO_DEEP = f"the file nests more than {MAX_NESTING} levels deep"


def load_json(source: Source, kind: Kind) -> Document:
    """Raises LimitError."""
    repeats = False

    def build(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        built = dict(pairs)
        repeats |= len(built) < len(pairs)
        return built

    def refuse(word: str) -> None:
        bare = (found for found in re.finditer(f"{STRING}|{word}", source.text) if found[0] == word)
        raise json.JSONDecodeError("Expecting value", source.text, next(bare).start())

    is_settings = kind in SETTINGS_KINDS
    error = _encoding_error(source, is_settings)
    if is_settings and not source.text.strip():
        return Document(source, kind, error=error)
    try:
        data = json.loads(source.text, object_pairs_hook=build, parse_constant=refuse, parse_int=_number)
    except json.JSONDecodeError as failure:
        return Document(source, kind, error=explain(source, failure))
    except RecursionError:
        raise LimitError(_TOO_DEEP) from None
    if is_too_deep(data):
        raise LimitError(_TOO_DEEP)
    if not isinstance(data, dict):
        message = f"the file holds {describe(data)}, not an object"
        error = Unreadable("json", source.first_line, message, "put the content inside `{` and `}`")
    return Document(source, kind, data, lambda: _layout(source), error, repeats)


def _number(digits: str) -> float:
    """Python refuses very long integers; JavaScript rounds them."""
    return int(digits) if len(digits) < 100 else float(digits)


def _encoding_error(source: Source, is_settings: bool) -> Unreadable | None:
    data = source.data or b""
    readable = source.encoding == "utf-8-sig" or (source.encoding == "utf-16" and data.startswith(codecs.BOM_UTF16_LE))
    if source.encoding == "utf-8" or (is_settings and readable):
        return None
    name = "UTF-8 with a byte-order mark" if source.encoding == "utf-8-sig" else source.encoding.upper()
    if data.startswith(codecs.BOM_UTF16_BE):
        name += "-BE"
    return Unreadable("json", source.first_line, f"the file is saved as {name}", "save it as plain UTF-8")


def is_too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        holders = [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]
        if not holders:
            return False
        level = [child for holder in holders for child in holder]
    return True


def _layout(source: Source) -> Layout:
    """Only called on valid JSON, and only when a finding needs a position."""
    layout = Layout({}, [])
    stack: list[tuple[KeyPath, Span | None, int, int]] = []
    path: KeyPath = ()
    key: Span | None = None
    count = 0
    for token in re.finditer(rf'({STRING})(\s*:)?|[][{{}}]|[^][{{}}\s,"]+', source.text):
        text, name, colon = token.group(0, 1, 2)
        start, end = token.span()
        if colon:
            key = new_span((source, start, start + len(name)))
            path = (*stack[-1][0], json.loads(name) if "\\" in name else name[1:-1])
            continue
        if text in "]}":
            path, key, start, count = stack.pop()
        elif key is None and stack:
            path = (*stack[-1][0], count)
            count += 1
        if text in "[{":
            stack.append((path, key, start, count))
            count = 0
        else:
            place = Place(key, new_span((source, start, end)))
            earlier = layout.places.get(path)
            if earlier and earlier.key and earlier.key.start > stack[-1][2] and key:
                layout.repeats.append((path, earlier, place))
            layout.places[path] = place
        key = None
    return layout
