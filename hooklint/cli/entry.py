"""Starts the program. The cache is asked before the engine is imported, and plain arguments also go past typer."""

from __future__ import annotations

import gc
import os
import sys

from hooklint.cli.repeat import Repeater
from hooklint.cli.streams import prepare_streams, write
from hooklint.core.errors import UsageError
from hooklint.engine.store import open_store
from hooklint.report import FORMATS

COMMANDS = ("check", "decide", "explain", "hook", "list", "rules", "run", "schema", "server", "test")
_OWN_FLAGS = ("-h", "--help", "--version")


def _with_command(arguments: list[str]) -> list[str]:
    """`check` is meant unless another command is named. A bare word that is no path is taken for a misspelt one."""
    first = arguments[0] if arguments else "."
    is_word = first.isalpha() and not os.path.exists(first)
    return arguments if first in (*COMMANDS, *_OWN_FLAGS) or is_word else ["check", *arguments]


def _plain(arguments: list[str]) -> tuple[list[str], str | None]:
    """The words and the format. With any other flag there is no format, and typer has to read them."""
    words, name = arguments, "text"
    if "--format" in words[:-1]:
        at = words.index("--format")
        words, name = words[:at] + words[at + 2 :], words[at + 1]
    return words, None if any(word.startswith("-") for word in words) else name


def _run(arguments: list[str]) -> int:
    command, *rest = arguments = _with_command(arguments)
    repeater = None
    if command == "hook" and not any(flag in rest for flag in _OWN_FLAGS):
        from hooklint.cli.hook import run_hook

        return run_hook(rest)
    if command == "check":
        store = None if "--no-cache" in rest else open_store([".", *rest])
        repeater = Repeater(store, rest) if store else None
        if repeater and (status := repeater.repeat()) is not None:
            return status
        paths, name = _plain([each for each in rest if each not in ("--fix", "--no-cache")])
        if name in FORMATS:
            from hooklint.cli.check import Request, run_check

            return run_check(Request(paths, name, fix="--fix" in rest), repeater)
    words, name = _plain(rest)
    if command == "decide" and name in ("text", "json") and len(words) in (1, 2) and words[0]:
        from hooklint.cli.session.deciding import decide_plainly

        decide_plainly(words, name)
        return 0
    from hooklint.cli.app import app

    try:
        app(arguments, prog_name="hooklint", obj=repeater)
    except SystemExit as end:
        return int(end.code or 0)
    return 0


def _complain(error: Exception) -> None:
    from contextlib import suppress

    from hooklint.cli.console import complaint, emit

    with suppress(OSError):
        emit([complaint(error)], sys.stderr)


def main() -> None:
    gc.disable()  # the analysis allocates much and frees little; whatever runs for long collects by itself
    prepare_streams()
    try:
        status = _run(sys.argv[1:])
        if not sys.stdout.closed:  # the language server closes it
            write("", sys.stdout)
    except (UsageError, OSError) as error:
        _complain(error)
        status = 2
    except KeyboardInterrupt:
        status = 130
    os._exit(status)  # freeing every object first would take a tenth of the run
