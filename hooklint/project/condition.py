"""Tool rules, `Tool` or `Tool(pattern)`, as used by permissions and by a handler's `if`."""

from __future__ import annotations

import re
from typing import NamedTuple

from hooklint.core.bundle import Bundle

MCP_TOOL = r"mcp__(?=[\w-]+?__[\w-])[\w-]+"


class ToolRule(NamedTuple):
    tool: str
    pattern: str | None

    @property
    def is_bare(self) -> bool:
        return self.pattern in (None, "", "*")

    @property
    def parameter(self) -> tuple[str, str] | None:
        """The name and the value, if the pattern has the form `name:value`."""
        found = re.fullmatch(r"\s*([\w-]+)\s*:\s*(\S.*?)\s*", self.pattern or "", re.DOTALL)
        return (found[1], found[2]) if found else None


def parse_rule(text: str, bundle: Bundle) -> ToolRule | None:
    found = re.fullmatch(bundle.client["permissionRules"]["syntax"], text)
    return ToolRule(found[1], found[2]) if found else None


def unescape(pattern: str) -> str:
    """A pattern without the escapes of the rule around it."""
    return re.sub(r"\\([()\\])", r"\1", pattern)


def outside_quotes(pattern: str) -> str:
    """A command pattern with `_` for what closed quotes or a backslash keep from the shell."""
    return re.sub(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\[;|&<>'"]""", "_", pattern)


def pattern_kind(tool: str, bundle: Bundle) -> str | None:
    """What a pattern for this tool is compared with: a `command`, a `path` or plain `text`."""
    kind: str | None = bundle.tools.get(bundle.current_name(tool), {}).get("pattern", {}).get("kind")
    return kind
