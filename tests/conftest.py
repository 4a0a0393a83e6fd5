import os

import pytest
from hypothesis import HealthCheck, settings

from tests import needs
from tests.projects import Project

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("HOOKLINT_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
needs.skip_at_first_use()


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


def pytest_runtest_setup(item):
    needs.require_declared(item.nodeid)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project as the current folder, with an empty home beside it."""
    made = Project(tmp_path / "project")
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    monkeypatch.chdir(made.root)
    return made
