"""Starts the program. A plain check goes past typer, whose import takes longer than the check does."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress

from hooklint.cli.check import Request, run_check
from hooklint.cli.console import emit, prepare_streams
from hooklint.core.errors import UsageError
from hooklint.core.text import displayable
from hooklint.report import FORMATS
from hooklint.report.text import defused


def _plain_check(arguments: list[str]) -> Request | None:
    """`check` with paths and at most a format."""
    if arguments[:1] not in ([], ["check"]):
        return None
    paths, name = arguments[1:], "text"
    if "--format" in paths[:-1]:
        at = paths.index("--format")
        paths, name = paths[:at] + paths[at + 2 :], paths[at + 1]
    return Request(paths, name) if name in FORMATS and not any(path.startswith("-") for path in paths) else None


def _run(arguments: list[str]) -> int:
    if request := _plain_check(arguments):
        return run_check(request)
    from hooklint.cli.app import app

    try:
        app(arguments, prog_name="hooklint")
    except SystemExit as end:
        return int(end.code or 0)
    return 0


def main() -> None:
    gc.disable()  # the analysis allocates much and frees little; whatever runs for long collects by itself
    prepare_streams()
    try:
        status = _run(sys.argv[1:])
        if not sys.stdout.closed:  # the language server closes it
            emit([])
    except (UsageError, OSError) as error:
        reason = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        with suppress(OSError):
            emit([defused(f"hooklint: {displayable(str(reason))}")], sys.stderr)
        status = 2
    except KeyboardInterrupt:
        status = 130
    os._exit(status)  # freeing every object first would take a tenth of the run
