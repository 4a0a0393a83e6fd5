"""Whether a script could tell that it was started by its absolute path, and no longer by a relative one.

The answer must hold for code that the analysis did not reach, so it is read off the text, and errs towards yes: every
way of getting at the path counts, unless it stands in a form whose result is the same for both.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from hooklint.core.source import Source
from hooklint.scripts.analysis import INTERPRETERS


class _Forms(NamedTuple):
    looks: str  # at the path
    loads: str  # more code into the process
    harmless: tuple[str, ...] = ()


_SELF = r"""(?:\$0|\$\{0\}|\$BASH_SOURCE|\$\{BASH_SOURCE(?:\[0\])?(?::-(?:\$0|\$\{0\})?)?\})"""
_FOLDER = rf"""(?:\$\(\s*dirname (?:-- )?"{_SELF}"\s*\)|\$\{{(?:0|BASH_SOURCE(?:\[0\])?)%/\*\}})"""
_SHELL = _Forms(
    looks=r"\$\{?[#!]?0|\$\{?_\b|\$\{!\w+\}|BASH_SOURCE|BASH_ARGV|/proc/\S*/cmdline|(?:^|[\s;&|(`])(?:caller|eval|ps)\b",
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
# `$PSScriptRoot` and `$PSCommandPath` are absolute either way.
_POWERSHELL = _Forms(
    looks=r"(?i)MyInvocation|CommandLine|Get-PSCallStack",
    loads=r"(?i)(?:^|[\s;{(])[.&] +[\"'$(.]|Import-Module|Invoke-Expression|\biex\b",
    harmless=(r"^[ \t]*#.*", r"(?i)\$MyInvocation\.MyCommand\.(?:Path|Name|Definition)\b"),
)
_BY_PROGRAM = {
    **dict.fromkeys(("sh", "bash", "dash", "ksh"), _SHELL),
    "zsh": _SHELL._replace(looks=_SHELL.looks + r"|ZSH_ARGZERO|ZSH_SCRIPT|\$\{\(%\)"),
    **{name: _PYTHON for name, each in INTERPRETERS.items() if each.language == "python"},
    **dict.fromkeys(("pwsh", "powershell"), _POWERSHELL),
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
    looks, loads = _search(_BY_PROGRAM[program], tuple(source.text for source in sources))
    return looks or (loads and not is_all)


@lru_cache(64)
def _search(forms: _Forms, texts: tuple[str, ...]) -> tuple[bool, bool]:
    """Whether the code looks at its path, and whether it loads more."""
    text = "\n".join(texts)
    rest = _with_folder_written_out(text) if forms is _SHELL else text
    for form in forms.harmless:
        rest = re.sub(form, "", rest, flags=re.MULTILINE)
    return bool(re.search(forms.looks, rest, re.MULTILINE)), bool(re.search(forms.loads, text, re.MULTILINE))


def _with_folder_written_out(text: str) -> str:
    """After `DIR="$(dirname "$0")"`, it is the uses of `DIR` that count, unless it may be passed on in another way."""
    for found in re.finditer(rf"""(?m)^[ \t]*(\w+)="?{_FOLDER}"?[ \t]*$""", text):
        written_out = re.sub(
            rf"\$(?:{found[1]}\b|\{{{found[1]}\}})", '$(dirname "$0")', text.replace(found[0] + "\n", "\n")
        )
        if not re.search(rf"\b{found[1]}\b|\bset -\w*a|allexport", written_out):
            text = written_out
    return text
