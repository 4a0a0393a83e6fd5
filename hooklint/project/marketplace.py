"""The entries of a marketplace, each of which names a plugin and may add hooks and skills to it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from hooklint.core.validation import KeyPath
from hooklint.project.document import Document
from hooklint.project.paths import absolute, is_within
from hooklint.project.shapes import numbered


class Listing(NamedTuple):
    """`folder` is None for a plugin that is fetched from elsewhere."""

    document: Document
    path: KeyPath
    data: dict[str, Any]
    folder: str | None


def listings(document: Document, root: str) -> Iterator[Listing]:
    metadata = document.data.get("metadata")
    base = metadata.get("pluginRoot") if isinstance(metadata, dict) else None
    for index, entry in numbered(document.data.get("plugins")):
        if isinstance(entry, dict):
            yield Listing(document, ("plugins", index), entry, _folder(root, base, entry.get("source")))


def _folder(root: str, base: object, source: object) -> str | None:
    if not isinstance(source, str):
        return None
    if isinstance(base, str) and not source.startswith("./"):
        source = os.path.join(base, source)
    folder = absolute(os.path.join(root, source))
    return folder if is_within(folder, root) and "\0" not in folder else None
