"""What `test` does once its arguments are read."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from hooklint.cli.console import as_text, emit
from hooklint.cli.session.common import credentials_for, masked_json
from hooklint.cli.session.running import run_data, run_lines
from hooklint.core.errors import UsageError
from hooklint.core.text import code, displayable, plural, printable, series
from hooklint.dryrun.runner import run_event
from hooklint.dryrun.session import Session
from hooklint.dryrun.testfile import DEFAULT_NAME, Case, read_cases
from hooklint.engine.writing import refuse_escape, write_atomically
from hooklint.project.paths import absolute, shown
from hooklint.report import text
from hooklint.report.junit import TestResult, as_junit


class TestRequest(NamedTuple):
    files: Sequence[str]
    project: str | None
    user: bool
    plugins: Sequence[str]
    managed: str | None
    format: str
    output_file: str | None
    filters: Sequence[str]

    def session(self, folder: str) -> Session:
        return Session(self.project or folder, self.user, self.plugins, self.managed)

    @property
    def paths(self) -> list[str]:
        named = self.files or [os.path.join(Session(self.project or ".").root, DEFAULT_NAME)]
        return [shown(absolute(path)) for path in named]


def write_first_tests(request: TestRequest) -> None:
    from hooklint.dryrun.starter import starter_file

    name, *others = request.paths
    path = absolute(name)
    if others or request.filters or request.output_file or request.format != "text":
        raise UsageError("--init writes one test file, and takes no --filter, --format or --output-file")
    if os.path.lexists(path):
        raise UsageError(f"{name} exists already; name another file")
    refuse_escape(path, [])
    content, count = starter_file(request.session(os.path.dirname(path)))
    write_atomically(path, content.encode())
    emit([f"Wrote {plural(count, 'test')} to {printable(name)}. Read them, then run `hooklint test`."])


def _planned(request: TestRequest) -> list[tuple[str, Session, Case]]:
    """Every file is read and checked before any hook runs."""
    planned = []
    for path in request.paths:
        cases, session = read_cases(path), request.session(os.path.dirname(absolute(path)))
        for case in cases:
            try:
                session.payload(case.call)
            except UsageError as error:
                raise UsageError(f"{case.name}: {error}") from None
            if not request.filters or any(each.casefold() in case.name.casefold() for each in request.filters):
                planned.append((path, session, case))
    if not planned:
        raise UsageError(f"no case has {series(map(code, request.filters), 'or')} in its name")
    return planned


def run_tests(request: TestRequest) -> int:
    """Returns the exit status."""
    if request.output_file:
        if request.format == "text":
            raise UsageError("--output-file needs --format json or junit")
        refuse_escape(absolute(request.output_file), [])
    planned = _planned(request)
    credentials = credentials_for(
        *{session for _, session, _ in planned}, env=[pair for *_, case in planned for pair in case.call.env]
    )
    shows_text = request.format == "text" or request.output_file
    entries, results = [], []
    for path, session, case in planned:
        started = time.monotonic()
        result = run_event(session, case.call)
        mismatches = case.mismatches(result)
        details = [*map(printable, mismatches), *filter(None, run_lines(session, result))] if mismatches else []
        if request.format == "json":
            run = run_data(session, result)
            entries.append({"name": case.name, "passed": not mismatches, "mismatches": mismatches, "run": run})
        name, *masked = (text.defused(displayable(line, credentials)) for line in (case.name, *details))
        results.append(TestResult(printable(path), name, time.monotonic() - started, masked))
        if shows_text:
            emit([f"{'FAILED' if mismatches else 'ok'}  {name}", *(f"    {line}" for line in masked)])
    failed = sum(bool(each.failure) for each in results)
    if shows_text:
        emit([f"{len(results) - failed} passed, {failed} failed"])
    if request.format != "text":
        document = as_junit(results) if request.format == "junit" else masked_json({"tests": entries}, credentials)
        if request.output_file:
            write_atomically(absolute(request.output_file), as_text([document]).encode())
        else:
            emit([document])
    return int(bool(failed))
