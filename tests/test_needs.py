import subprocess
import sys

import pytest

from tests.needs import DECLARED
from tests.projects import REPOSITORY


@pytest.mark.parametrize("start", DECLARED)
def test_a_declared_need_belongs_to_a_test(start):
    path, _, name = start.partition("[")[0].partition("::")
    assert (REPOSITORY / "tests" / path).exists()
    assert not name or f"def {name}(" in (REPOSITORY / "tests" / path).read_text("utf-8")


def test_starting_a_missing_program_skips():
    program = "import os, subprocess; from tests.needs import skip_at_first_use; os.environ['PATH'] = ''\n"
    program += "skip_at_first_use(); subprocess.run(['git'])"
    done = subprocess.run([sys.executable, "-c", program], cwd=REPOSITORY, capture_output=True, text=True)
    assert done.stderr.endswith("Skipped: needs git\n")
