"""Programs that start the rest of their line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import ABSENT, Const, Value, concat, parts_of, wording
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.launch.interpreters import INTERPRETERS, may_be_a_value, program_name


class Wrapper(NamedTuple):
    verb: str = ""  # a pattern for the one word that comes before the command
    valued: tuple[str, ...] = ()  # options that take a value
    plain: tuple[str, ...] | None = None  # options that take none, where any that is in neither list may take one


class Unwrapped(NamedTuple):
    command: list[Word]
    variables: dict[str, Value]
    clears_environment: bool
    folder: Value | None


_UV_OPTIONS = (
    "--with", "--with-requirements", "--with-editable", "--project", "--directory", "--python", "-p", "--group",
    "--extra", "--env-file", "--package", "--cache-dir", "--config-file",
)  # fmt: skip
_QUIET = ("--quiet", "-q")
_NPM_FLAGS = (*_QUIET, "--silent", "-s", "--yes", "-y", "--no-install", "--offline")
_LOCK_FLAGS = (*_QUIET, "--frozen", "--locked", "--no-install")
_UV_FLAGS = (*_QUIET, "--script", "-s", "--no-project", "--no-sync", "--frozen", "--locked", "--offline", "--isolated")
_TAKE_VARIABLES = ("env", "cross-env", "sudo")
WRAPPERS = {
    **dict.fromkeys(("nohup", "setsid", "time", "cross-env", "caffeinate", "command"), Wrapper()),
    "stdbuf": Wrapper("", ("-i", "-o", "-e")),
    "sudo": Wrapper("", ("-u", "-g")),
    "env": Wrapper("", ("-u", "--unset", "-C", "--chdir")),
    "nice": Wrapper("", ("-n",)),
    **dict.fromkeys(("timeout", "gtimeout"), Wrapper(r".*", ("-s", "--signal", "-k", "--kill-after"))),
    **dict.fromkeys(("npx", "bunx", "pnpx"), Wrapper("", ("-p", "--package", "--prefix"), _NPM_FLAGS)),
    **dict.fromkeys(("pnpm", "yarn", "npm"), Wrapper("exec|dlx", plain=_NPM_FLAGS)),
    **dict.fromkeys(("poetry", "pipenv", "pdm", "hatch", "pixi", "devbox"), Wrapper("run", plain=_LOCK_FLAGS)),
    **dict.fromkeys(("conda", "mamba", "micromamba"), Wrapper("run", ("-n", "--name", "-p", "--prefix", "--cwd"))),
    "mise": Wrapper("exec|x", plain=(*_QUIET, "--silent", "--yes", "-y", "--locked")),
    "uv": Wrapper("run", _UV_OPTIONS, _UV_FLAGS),
}


def unwrap(m: Machine, name: str, words: Sequence[Word]) -> Unwrapped | None:
    """None if the wrapper is used for something else, as in `npm install`."""
    verb, valued, plain = WRAPPERS[name]
    rest, variables = list(words), dict[str, Value]()
    clears, folder = False, None
    while rest:
        text = wording(rest[0].value)
        if text.startswith("-"):
            option, value = _take_option(m, rest, valued)
            is_open = plain is not None and value is None and text not in plain
            if is_open and rest and "/" in wording(rest[0].value) and may_be_a_value(text, rest[0]):
                return None
            clears |= name == "env" and text in ("-", "-i", "--ignore-environment")
            if value and option in ("--directory", "-C", "--chdir", "--cwd"):
                folder = value
            elif value and name == "env":
                variables[wording(value)] = ABSENT
        elif verb and re.fullmatch(verb, text):
            verb, rest = "", rest[1:]
        elif name in _TAKE_VARIABLES and (assigned := re.match(r"(\w+)=", text)):
            variables[assigned[1]] = without_start(m, rest.pop(0).value, assigned.end())
        else:
            break
    if not rest or (verb and program_name(wording(rest[0].value)) not in INTERPRETERS):
        return None
    return Unwrapped(rest, variables, clears, folder)


def _take_option(m: Machine, rest: list[Word], valued: tuple[str, ...]) -> tuple[str, Value | None]:
    """Removes the first option, with its value in any of the forms `-C x`, `-Cx` and `--chdir=x`."""
    word = rest.pop(0).value
    text = wording(word)
    if text in valued:
        return text, rest.pop(0).value if rest else None
    for option in valued:
        start = f"{option}=" if option.startswith("--") else option
        if text.startswith(start):
            return option, without_start(m, word, len(start))
    return text, None


def without_start(m: Machine, word: Value, count: int) -> Value:
    """The word without its first characters, which have to be known."""
    parts = list(parts_of(word))
    while count and parts and type(first := parts[0]) is Const:
        parts[:1] = [Const(first.value[count:], None, first.sources)] if len(first.value) > count else []
        count = max(count - len(first.value), 0)
    return m.derive(word, kind="string") if count else concat(parts)
