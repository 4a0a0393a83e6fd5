"""Gives the output of an earlier check again, if all that it depended on is as it was."""

from __future__ import annotations

import os
import sys

from hooklint.cli.streams import wants_colour, write
from hooklint.core.observation import BY_CHANCE, Record
from hooklint.engine.store import Store
from hooklint.project.dependencies import View
from hooklint.project.files import Files

Printout = list[tuple[int, str]]  # each text with its stream, 1 or 2
CHECKOUT_VARIABLES = ("GITHUB_WORKSPACE", "CI_PROJECT_DIR")  # in which a CI service names the repository's root


def print_out(printout: Printout) -> None:
    for stream, text in printout:
        write(text, sys.stdout if stream == 1 else sys.stderr)


class Repeater:
    def __init__(self, store: Store, arguments: list[str]) -> None:
        self.store = store
        self._key = (os.getcwd(), arguments, wants_colour(), [os.environ.get(name) for name in CHECKOUT_VARIABLES])

    def repeat(self) -> int | None:
        """The exit status, if there was such a run."""
        entry = self.store.load(self._key)
        if entry is None or not all(map(View(Files()).holds, entry["records"])):
            return None
        print_out(entry["printout"])
        return int(entry["status"])

    def remember(self, records: list[Record], printout: Printout, status: int) -> None:
        if not any(BY_CHANCE in record for record in records):
            self.store.save(self._key, {"records": records, "printout": printout, "status": status})
