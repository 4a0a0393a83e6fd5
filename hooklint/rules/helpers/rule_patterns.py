"""Patterns in `Tool(pattern)` that are written in another syntax than the client's."""

from __future__ import annotations

import re
from typing import Literal

from hooklint.core.text import code
from hooklint.project.condition import outside_quotes
from hooklint.rules.helpers.flaws import Flaw, advice

Holder = Literal["rule", "handler"]  # of one pattern


def syntax_flaw(tool: str, pattern: str, kind: str, place: str) -> Flaw | None:
    """`kind` is what the pattern is compared with, and `place` a list of permissions or `if`."""
    holder: Holder = "handler" if place == "if" else "rule"
    if re.search(r"\)\s*(?:\|\|?|&&|,|or|and|OR|AND)?\s*[A-Z]\w+\(", pattern):
        what = "several rules are joined in one, which the client reads as a single pattern"
        return Flaw(what, f"write one {holder} each")
    if kind == "path" and (flaw := _path_flaw(tool, pattern, holder)):
        return flaw
    if kind == "command" and (flaw := _command_flaw(tool, pattern, holder) or _prefix_flaw(tool, pattern, place)):
        return flaw
    if re.match(r"(?:command|file_path):(?!\*)", pattern):
        return Flaw("a pattern takes no parameter name", "write the pattern alone")
    return None


def _path_flaw(tool: str, pattern: str, holder: Holder) -> Flaw | None:
    if re.search(r"\{[^{}]*,", pattern):
        return Flaw("braces are not expanded in a path pattern", f"write one {holder} for each alternative")
    if re.search(r"\$\{\w+\}|(?:^|/)\$(?:HOME|PWD|USER|TMPDIR|[A-Z]+_[A-Z_]+)(?:/|$)|^\$[A-Z]+/", pattern):
        cure = "start with `/` for the project's root, `~/` for the home folder, or `//` for an absolute path"
        return Flaw("variables are not expanded in a path pattern", cure)
    if drive := re.match(r"/{0,2}([A-Za-z]):[/\\]+", pattern):
        rest = re.sub(r"\\+", "/", pattern[drive.end() :])
        return advice(
            "paths are compared in POSIX form, without a drive's colon", f"{tool}(//{drive[1].lower()}/{rest})"
        )
    if re.search(r"\\\w|\w\\\*\*", pattern):
        return Flaw("path patterns take no backslashes", "use forward slashes")
    if re.search(r"\||^\^|\\\.|\w\$$", pattern):
        return Flaw("a path pattern is a glob, not a regular expression or a list", f"write one glob in each {holder}")
    return None


def _command_flaw(tool: str, pattern: str, holder: Holder) -> Flaw | None:
    names_dotfiles = re.match(r"(?:rm|cat|ls|cp|mv|chmod|source|git (?:add|checkout|restore))\b", pattern)
    joins_commands = re.search(r"^\^|^\.\*[^/ ]|\\s[+*]|\(\w+\|\w+\)", outside_quotes(pattern))
    spaced = tuple(f"{tool}({pattern.replace('*|', pipe)})" for pipe in ("* | ", "*| ") if "*|" in pattern)
    if joins_commands or (re.search(r" \.[*+]$", pattern) and not names_dotfiles):
        cure = f"use `*` as the only wildcard, in one {holder} each"
        return Flaw("a command pattern is not a regular expression", cure, spaced, has_fix=False)
    if re.search(r"\*\|\w", outside_quotes(pattern)):
        what = "`|` joins no alternatives, and a pipe is matched only with spaces around it"
        return Flaw(what, f"write one {holder} each, or ` | `", spaced, has_fix=False)
    if re.fullmatch(r"""(["']).*\1""", pattern):
        return Flaw("the quotes count as part of the command", "remove them")
    return None


def _prefix_flaw(tool: str, pattern: str, place: str) -> Flaw | None:
    """`:*` where it does not stand for "a space and anything"."""
    if re.fullmatch(r"git push (?:\S+ )*[\w*]\S* :\*", pattern):
        return Flaw("a final `:*` is no colon, so this misses the deletion of a branch", "end it with `:**`")
    removes_all = re.fullmatch(r"[^*]*\brm (?:[^*]*[ /.~])?\*:\*", pattern)  # where a literal star is meant
    if re.fullmatch(r"[^*]*\*.*:\*", pattern) and not removes_all:
        return _star_before_prefix(tool, pattern[:-2])
    if re.search(r"^(?:[\w.-]+|(?:git|gh|docker|kubectl) [a-z-]+):\* \S| :\*$", pattern):
        what = "`:*` works only straight after a fixed prefix, at the very end"
        # A star between spaces needs a word. One that follows the prefix at once also admits longer names.
        mended = pattern.replace(":* ", " * " if place == "allow" else "* ")
        return advice(what, f"{tool}({mended})") if mended != pattern else Flaw(what, "use a space and `*` instead")
    return None


def _star_before_prefix(tool: str, prefix: str) -> Flaw:
    """Beside another star a final ` *` needs text, and a star that follows a word at once admits longer words."""
    what = "before a final `:*`, a star matches only a literal `*`"
    if prefix.endswith("*"):
        return advice(what, f"{tool}({prefix}{'*' * prefix.endswith(':*')})")
    cure = f"write {code(f'{tool}({prefix})', 90)}, and the same with ` *` at its end"
    return Flaw(what, cure, (f"{tool}({prefix}*)",), has_fix=False)
