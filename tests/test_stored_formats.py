"""The files in stored/ are for examples/shop, as commit 1a1c068 read and wrote them. They must never be edited."""

import shutil

import pytest

from tests.needs import require
from tests.projects import REPOSITORY


@pytest.fixture
def shop(project):
    for folder in ("examples/shop", "tests/stored"):
        shutil.copytree(REPOSITORY / folder, project.root, dirs_exist_ok=True)
    return project


def test_options_and_a_baseline(shop):
    done = shop.cli("check", "--config", "options.toml")
    assert (done.returncode, done.stdout) == (
        0,
        "No findings in 4 hooks and 3 scripts; 1 suppressed; 4 in the baseline.\n",
    )


def test_a_test_file(shop):
    require("jq")
    assert shop.cli("test").stdout.endswith("1 passed, 3 failed\n")
