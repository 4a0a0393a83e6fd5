"""The programs that run scripts, and how their command lines are read."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from hooklint.core.source import Source
from hooklint.scripts.domain.process import LanguageName, Word
from hooklint.scripts.domain.values import wording


class Interpreter(NamedTuple):
    language: LanguageName | None
    inline: tuple[str, ...] = ()  # options that are followed by a program
    valued: tuple[str, ...] = ()  # options that are followed by a value
    verbs: tuple[str, ...] = ()
    idle: tuple[str, ...] = ("--version", "--help")  # options with which no script runs
    endings: tuple[str, ...] = ()  # that it may add to a script's name
    plain: str = ""  # a pattern for the options that are known to take no value
    finds_typescript: bool = False  # `hook.js` may stand for `hook.ts`

    def files_for(self, path: str) -> list[str]:
        """Those that it tries for a script's name, in order."""
        typed = [re.sub(r"\.([cm]?)js$", r".\1ts", path)] * self.finds_typescript
        return [path, *typed, *(path + ending for ending in self.endings)]


SHELL = Interpreter("shell", ("-c",), ("-o", "-O", "+o"), idle=("-n", "--version", "--help"), plain=".*")
_PYTHON = Interpreter(
    "python",
    ("-c",),
    ("-W", "-X"),
    idle=("-V", "--version", "-h", "--help"),
    endings=("/__main__.py",),
    plain="-[BEIOPSqsu]+",
)
_NODE = Interpreter(
    "javascript",
    ("-e", "--eval", "-p", "--print", "eval"),
    ("-r", "--require", "--import", "--loader", "--env-file", "--tsconfig", "--config", "--cwd", "--project"),
    ("run",),
    ("--check", "-c", "-v", "--version", "--help"),
    (".js", ".ts", "/index.js"),
)
INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "dash", "zsh", "ksh"), SHELL),
    **dict.fromkeys(("python", "pythonw", "py", "pyw", "pypy"), _PYTHON),
    **dict.fromkeys(("node", "nodejs", "deno", "ts-node", "zx"), _NODE),
    **dict.fromkeys(("bun", "tsx"), _NODE._replace(finds_typescript=True)),
    **dict.fromkeys(("ruby", "perl", "php", "lua", "osascript"), Interpreter(None, ("-e", "-r", "-ne", "-pe"))),
    **dict.fromkeys(("pwsh", "powershell"), Interpreter("powershell")),  # whose command line is read by its own model
    "go": Interpreter(None, verbs=("run",)),
}
_BY_SUFFIX = {".py": "python", ".sh": "sh", ".bash": "sh", ".ps1": "pwsh", "": "sh"}
_BY_SUFFIX |= dict.fromkeys((".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"), "node")


def program_name(path: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")
    stem = name.rstrip("0123456789.")
    return stem if stem.endswith("python") else name


@lru_cache(256)
def _read_shebang(line: str) -> tuple[str, tuple[str, ...]]:
    words = line.split()
    for at, name in enumerate(map(program_name, words)):
        if name in INTERPRETERS:
            return name, tuple(words[at + 1 :])
    return ("python" if "uv" in map(program_name, words) else ""), ()


def shebang_of(source: Source) -> tuple[str, tuple[str, ...]]:
    """The interpreter that the author meant, and its options. Without a shebang the file's name decides."""
    if source.text.startswith("#!"):
        return _read_shebang(source.text[2:500].partition("\n")[0])
    return _BY_SUFFIX.get(posixpath.splitext(source.path)[1], ""), ()


def takes_program(interpreter: Interpreter, option: str) -> bool:
    bundled = {"shell": r"-[a-z]*c[a-z]*", "python": r"-[BEIOSsu]+c"}.get(interpreter.language or "")
    return option in interpreter.inline or bool(bundled and re.fullmatch(bundled, option))


def takes_value(interpreter: Interpreter, option: str) -> bool:
    return option in interpreter.valued or (interpreter is SHELL and bool(re.fullmatch(r"-[a-z]*o", option)))


def may_be_a_value(option: str, word: Word) -> bool:
    """Whether the word after an option that we do not know may belong to it, since it is not named like a program."""
    text = wording(word.value)
    is_program = re.search(r"\.(?:[cm]?[jt]sx?|py|sh|rb|pl|php|lua|go)$", text) or program_name(text) in INTERPRETERS
    return option.startswith("-") and option != "--" and "=" not in option and not is_program
