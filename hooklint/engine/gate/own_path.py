"""Whether a script could tell that it was started by its absolute path, and no longer by a relative one.

The answer must hold for code that the analysis did not reach, so it is read off the text, and errs towards yes: every
way of getting at the path counts, unless it stands in a form whose result is the same for both.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from hooklint.core.source import Source


class _Forms(NamedTuple):
    looks: str  # at the path
    loads: str  # more code into the process
    harmless: tuple[str, ...] = ()


_SELF = r"""(?:\$0|\$\{0\}|\$BASH_SOURCE|\$\{BASH_SOURCE(?:\[0\])?(?::-(?:\$0|\$\{0\})?)?\})"""
_FOLDER = rf"""(?:\$\(\s*dirname (?:-- )?"{_SELF}"\s*\)|\$\{{(?:0|BASH_SOURCE(?:\[0\])?)%/\*\}})"""
_SHELL = _Forms(
    looks=r"\$\{?[#!]?0|\$\{!\w+\}|BASH_SOURCE|BASH_ARGV|\b(?:caller|eval)\b|/proc/\S*/cmdline",
    loads=r"(?:^|[\s;&|(])(?:source|\.)\s",
    harmless=(
        r"^[ \t]*#.*",
        rf"""\b(?:basename|realpath|readlink -[fe]) (?:-- )?"{_SELF}\"""",
        r"\$\{(?:0|BASH_SOURCE(?:\[0\])?)##\*/\}",
        rf"""(?:\bcd(?: -[PL])?(?: --)?|\bsource|(?<!\S)\.) "{_FOLDER}""",
        rf""""{_SELF}" [=!]?= "{_SELF}\"""",
        r"""\bawk(?: +(?:-\w+|-F ?'[^']*'|\w+="\$[A-Za-z_]\w*"))* +'[^']*'""",  # whose $0 is a line
    ),
)
# `__file__` is absolute either way.
_PYTHON = _Forms(
    looks=r"argv\b|/proc/\S*/cmdline",
    loads=r"\b(?:import|exec)\b",
    harmless=(r"^[ \t]*#.*", r"\bsys\.argv\[(?:[1-9]\d*|[1-9]\d*:\d*)\]", r"\blen\(sys\.argv\)", r"\bin sys\.argv\b"),
)
_RUBY = _Forms(
    looks=r"\$0|\$PROGRAM_NAME|__FILE__|\bcaller|\bargv0\b",
    loads=r"""\b(?:require_relative|load|eval)\b|\brequire\b(?! *\(?["']\w[\w/]*["'])""",
    harmless=(r"^[ \t]*#.*", r"__FILE__ == (?:\$0|\$PROGRAM_NAME)|(?:\$0|\$PROGRAM_NAME) == __FILE__"),
)
_PERL = _Forms(
    looks=r"\$\{?0|PROGRAM_NAME|__FILE__|\bcaller\b",
    loads=r"""\buse lib\b|@INC|\b(?:require|do|eval) *[("'$]""",
    harmless=(r"^[ \t]*#.*",),
)
_PHP = _Forms(looks=r"argv\b(?!\[[1-9])|\$_SERVER", loads=r"\b(?:require|include|eval)(?:_once)?\b")
_BY_PROGRAM = {
    **dict.fromkeys(("sh", "bash", "dash", "ksh"), _SHELL),
    "zsh": _SHELL._replace(looks=_SHELL.looks + r"|ZSH_ARGZERO|ZSH_SCRIPT|\$\{\(%\)"),
    **dict.fromkeys(("python", "py", "pypy"), _PYTHON),
    "ruby": _RUBY,
    "perl": _PERL,
    "php": _PHP,
}
_ALWAYS_ABSOLUTE = frozenset(["node", "nodejs", "bun", "deno", "tsx", "ts-node", "zx"])


def may_see_own_path(program: str, sources: list[Source], is_all: bool) -> bool:
    """`sources` are the script and its libraries. `is_all` says that it loads no others of the project's."""
    if program in _ALWAYS_ABSOLUTE:
        return False
    if program not in _BY_PROGRAM:
        return True
    forms = _BY_PROGRAM[program]
    for source in sources:
        key = f"own path in {program}"
        if key not in source.parsed:
            rest = re.sub("|".join(forms.harmless) or "^$", "", source.text, flags=re.MULTILINE)
            source.parsed[key] = (
                bool(re.search(forms.looks, rest)),
                bool(re.search(forms.loads, source.text, re.MULTILINE)),
            )
        looks, loads = source.parsed[key]
        if looks or (loads and not is_all):
            return True
    return False
