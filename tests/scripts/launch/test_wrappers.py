"""Programs that start other programs, and what becomes of the status."""

import pytest

from tests.scripts.analyses import analyse, results

REFUSES = "#!/bin/sh\necho no\nexit 2\n"


@pytest.mark.parametrize(
    "wrapper", ["timeout --signal KILL 5", "env -i A=1", "stdbuf -o L", "bash -c 'exec bash \"$0\"'"]
)
def test_the_status_is_passed_on(project, wrapper):
    project.write({"check": REFUSES})
    assert results(analyse(project, f'{wrapper} "$CLAUDE_PROJECT_DIR/check"\n')) == {(2, "no\n")}


def test_run_parts_runs_every_part_and_ends_with_1(project):
    project.write({"parts/10-first": REFUSES, "parts/20-second": "#!/bin/sh\necho on\n", "parts/skipped.sh": REFUSES})
    assert results(analyse(project, 'run-parts "$CLAUDE_PROJECT_DIR/parts"\n')) == {(1, "no\non\n")}


def test_go_run_ends_with_0_or_1(project):
    project.write({"guard.go": "package main\n"})
    assert {status for status, _ in results(analyse(project, 'go run "$CLAUDE_PROJECT_DIR/guard.go"\n'))} == {0, 1}
