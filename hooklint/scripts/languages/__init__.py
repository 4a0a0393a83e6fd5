"""One package for each language. Each is loaded on first use, and gives its `LANGUAGE`."""

from __future__ import annotations

from functools import cache, partial
from importlib import import_module

from hooklint.scripts.domain.process import LanguageName
from hooklint.scripts.interpreter.machine import Language, Tool


@cache
def language_named(name: LanguageName) -> Language:
    language: Language = import_module(f"{__name__}.{name}").LANGUAGE
    return language


class Models:
    def language(self, name: LanguageName) -> Language:
        return language_named(name)

    def tool(self, name: str) -> Tool | None:
        program = name.lower().removesuffix(".exe")
        if program in ("pwsh", "powershell"):
            return partial(import_module(f"{__name__}.powershell.command_line").start_powershell, program)
        tools: dict[str, Tool] = import_module(f"{__name__}.tools").TOOLS
        return tools.get(name)
