"""Carriage returns count on Windows only if a checkout elsewhere gets them too."""

import pytest

from hooklint.core.observation import Observer
from hooklint.project.git import Repository
from tests.needs import WINDOWS, require
from tests.projects import GUARD

SCRIPT = ".claude/hooks/hook.sh"
CRLF = GUARD.replace("\n", "\r\n")
CHECKOUTS = pytest.mark.parametrize(
    ("attributes", "is_shared"), [("* -text", True), ("* text=auto", False), ("*.sh text eol=crlf", True)]
)


@CHECKOUTS
def test_git_says_what_others_get(project, attributes, is_shared):
    project.script(CRLF).write({".gitattributes": attributes}).commit().write({"untracked.sh": CRLF})
    top = project.root.as_posix()
    assert Repository(top, Observer()).shares_crlf(f"{top}/{SCRIPT}") is is_shared
    assert not Repository(top, Observer()).shares_crlf(f"{top}/untracked.sh")


@CHECKOUTS
def test_committed_crlf_is_reported_on_windows(project, attributes, is_shared):
    require(WINDOWS)
    project.script(CRLF).write({".gitattributes": attributes}).commit()
    assert ("bad-shebang" in project.rules()) is is_shared


@pytest.mark.parametrize("is_shared", [True, False])
def test_the_rule_goes_by_what_git_says(project, monkeypatch, is_shared):
    require(WINDOWS)
    monkeypatch.setattr(Repository, "shares_crlf", lambda *_: is_shared)
    assert ("bad-shebang" in project.script(CRLF).write({".git/HEAD": ""}).rules()) is is_shared
