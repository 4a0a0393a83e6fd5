"""The command lines of pwsh and powershell.exe. Their options ignore case, and may be cut short."""

from __future__ import annotations

import base64
import re
from typing import NamedTuple

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Invocation, Word
from hooklint.scripts.domain.values import SPACE, Const, Unknown, Value, concat, known_text, wording
from hooklint.scripts.interpreter.environment import in_folder, resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.languages.powershell.conversions import as_path
from hooklint.scripts.launch.commands import run_file, run_text
from hooklint.scripts.launch.installed import run_installed
from hooklint.scripts.launch.programs import locate


class Option(NamedTuple):
    name: str
    shortest: str
    alias: str = ""
    takes_value: bool = False


# In the order in which pwsh tries them.
_OPTIONS = (
    Option("version", "v"),
    Option("help", "h", "?"),
    Option("login", "l"),
    Option("noexit", "noe"),
    Option("noprofile", "nop"),
    Option("nologo", "nol"),
    Option("noninteractive", "noni"),
    Option("noprofileloadtime", "noprofileloadtime"),
    Option("interactive", "i"),
    Option("configurationfile", "configurationfile", takes_value=True),
    Option("configurationname", "config", takes_value=True),
    Option("custompipename", "cus", takes_value=True),
    Option("commandwithargs", "commandwithargs", "cwa"),
    Option("command", "c"),
    Option("windowstyle", "w", takes_value=True),
    Option("file", "f"),
    Option("outputformat", "o", "of", True),
    Option("inputformat", "inp", "if", True),
    Option("executionpolicy", "ex", "ep", True),
    Option("encodedcommand", "e", "ec"),
    Option("settingsfile", "settings", takes_value=True),
    Option("sta", "sta"),
    Option("mta", "mta"),
    Option("workingdirectory", "wo", "wd", True),
    Option("psconsolefile", "psc", takes_value=True),
)


def _option(word: Word) -> Option | None:
    found = re.fullmatch(r"(?:--?|/)([a-z?]+)", (known_text(word.value) or "").lower())
    if not found:
        return None
    written = found[1]
    fitting = (each for each in _OPTIONS if each.name.startswith(written) and written.startswith(each.shortest))
    return next(fitting, None) or next((each for each in _OPTIONS if each.alias == written), None)


def start_powershell(program: str, m: Machine, words: list[Word], span: Span) -> Value:
    """Returns the exit status. A word that is no option starts a file for pwsh, and a command for powershell.exe."""
    rest, mode = list(words), "file" if program == "pwsh" else "command"
    switches: list[str] = []
    folder = None
    while rest and (option := _option(rest[0])):
        del rest[0]
        if option.name in ("command", "file", "encodedcommand", "commandwithargs", "help"):
            mode = option.name
            break
        if option.name == "version" and program == "pwsh":
            mode = option.name
            break
        value = rest.pop(0).value if rest and (option.takes_value or option.name == "version") else None
        folder = as_path(m, value, span) if value and option.name == "workingdirectory" else folder
        switches.append(f"-{option.name}")
    if mode in ("help", "version"):
        return run_installed(m, [Word(Const(program), span), *words], span)
    if not rest or wording(rest[0].value).startswith("-"):
        return unfollowed(m, span, "PowerShell gets an option that is not known, or takes its commands from stdin")
    invocation = Invocation(program, Const(program), rest[1:], tuple(switches), "text")
    with in_folder(m, folder):
        if mode == "file":
            return m.each(as_path(m, rest[0].value, span), lambda path: _run_file(m, invocation, path, rest[0], span))
        if mode == "commandwithargs":
            return run_text(m, "powershell", rest[0].value, invocation, span)
        text = _decoded(rest[0].value) if mode == "encodedcommand" else _joined(rest)
        return run_text(m, "powershell", text, invocation._replace(arguments=()), span)


def _run_file(m: Machine, invocation: Invocation, path: Value, word: Word, span: Span) -> Value:
    """A POSIX shell eats bare backslashes. The script is then missing, but the rules see it as it was meant."""
    if "\\" in word.span.text and not m.host.is_exact and not _is_file(m, path):
        meant = Const(word.span.text.replace("\\", "/"), word.span, frozenset([Tag.GUESSED]))
        if _is_file(m, meant):
            locate(m, Word(path, word.span), "interpreter", invocation.program)
            path = meant
    return run_file(m, invocation._replace(script=path, source="file"), word.span, span)


def _is_file(m: Machine, path: Value) -> bool:
    return m.host.is_file(known_text(m.look(resolve(m, path))) or "")


def _joined(words: list[Word]) -> Value:
    return concat([part for word in words for part in (SPACE, word.value)][1:])


def _decoded(encoded: Value) -> Value:
    try:
        return Const(base64.b64decode(known_text(encoded) or "?", validate=True).decode("utf-16-le"))
    except ValueError:
        return Unknown(encoded.sources, "string")
