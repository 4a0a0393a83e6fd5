"""The skills, agents and other named things that a project defines, as settings refer to them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from hooklint.project.root import Root


class Definition(NamedTuple):
    """A Markdown file. `fields` has the top-level keys of its frontmatter, each with its text."""

    file_name: str
    fields: dict[str, str]

    @property
    def name(self) -> str:
        return self.fields.get("name") or self.file_name


def _definition(project: Root, path: str, file_name: str) -> Iterator[Definition]:
    if not (text := project.read_text(path)):
        return
    frontmatter = re.match(r"(?s)---\s*?\n(.*?)\n---", text)
    fields = re.findall(r"(?m)^([\w-]+):(.*(?:\n[ \t-].*)*)", frontmatter[1] if frontmatter else "")
    yield Definition(file_name, {key: value.strip().strip("\"'") for key, value in fields})


def definitions(project: Root, folder: str) -> list[Definition]:
    """Those in `agents`, `commands` or `output-styles`."""
    paths = project.markdown_files(f"{project.folder}/{folder}")
    return [each for path in paths for each in _definition(project, path, posixpath.basename(path)[:-3])]


def skills(project: Root) -> list[Definition]:
    """Commands are skills too."""
    folder = f"{project.folder}/skills"
    names = sorted(project.files.names(folder))
    found = [each for name in names for each in _definition(project, f"{folder}/{name}/SKILL.md", name)]
    return found + definitions(project, "commands")


def server_in_rules(name: str) -> str:
    """An MCP server's name as it stands in a tool's name."""
    return re.sub(r"[^\w-]", "_", name, flags=re.ASCII)
