"""Tool rules, `Tool` or `Tool(pattern)`, as used by permissions and by a handler's `if`."""

from __future__ import annotations

import re
from typing import NamedTuple

from hooklint.core.bundle import Bundle

INNER_PREFIX = "`:*` works only straight after a fixed prefix, at the very end"
STAR_BEFORE_PREFIX = "before a final `:*`, a star matches only a literal `*`"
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


def pattern_flaw(pattern: str, kind: str) -> tuple[str, str] | None:
    """Why a pattern misses what it was written for, and the cure."""
    if re.search(r"\)\s*(?:\|\|?|&&|,|or|and|OR|AND)?\s*[A-Z]\w+\(", pattern):
        return "several rules are joined in one, which the client reads as a single pattern", "write one rule each"
    if kind == "path":
        if re.search(r"\{[^{}]*,", pattern):
            return "braces are not expanded in a path pattern", "write one rule for each alternative"
        if re.search(r"\$\{\w+\}|(?:^|/)\$(?:HOME|PWD|USER|TMPDIR|[A-Z]+_[A-Z_]+)(?:/|$)|^\$[A-Z]+/", pattern):
            return (
                "variables are not expanded in a path pattern",
                "start with `/` for the project's root, `~/` for the home folder, or `//` for an absolute path",
            )
        if re.search(r"\\\w|\w\\\*\*", pattern):
            return "path patterns take no backslashes", "use forward slashes"
        if re.search(r"\||^\^|\\\.|\w\$$", pattern):
            return "a path pattern is a glob, not a regular expression or a list", "write one glob in each rule"
    if kind == "command":
        names_dotfiles = re.match(r"(?:rm|cat|ls|cp|mv|chmod|source|git (?:add|checkout|restore))\b", pattern)
        joins_commands = re.search(r"^\^|^\.\*[^/ ]|\\s[+*]|\(\w+\|\w+\)", outside_quotes(pattern))
        if joins_commands or (re.search(r" \.[*+]$", pattern) and not names_dotfiles):
            return "a command pattern is not a regular expression", "use `*` as the only wildcard, in one rule each"
        if re.search(r"\*\|\w", outside_quotes(pattern)):
            return (
                "`|` joins no alternatives, and a pipe is matched only with spaces around it",
                "write one rule each, or ` | `",
            )
        if re.fullmatch(r"""(["']).*\1""", pattern):
            return "the quotes count as part of the command", "remove them"
        if re.fullmatch(r"git push (?:\S+ )*[\w*]\S* :\*", pattern):
            return "a final `:*` is no colon, so this misses the deletion of a branch", "end it with `:**`"
        removes_all = re.fullmatch(r"[^*]*\brm (?:[^*]*[ /.~])?\*:\*", pattern)  # where a literal star is meant
        if re.fullmatch(r"[^*]*\*.*:\*", pattern) and not removes_all:
            return STAR_BEFORE_PREFIX, "leave out that colon"
        if re.search(r"^(?:[\w.-]+|(?:git|gh|docker|kubectl) [a-z-]+):\* \S| :\*$", pattern):
            return INNER_PREFIX, "use a space and `*` instead"
    if re.match(r"(?:command|file_path):(?!\*)", pattern):
        return "a pattern takes no parameter name", "write the pattern alone"
    return None
