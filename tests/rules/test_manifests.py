"""What stands under a manifest's `hooks`, and what the client loses by it."""

import json

import pytest

from tests.projects import handler

FAILS = "the whole plugin fails to load"


@pytest.mark.parametrize(
    ("hooks", "cost"),
    [
        (True, FAILS),
        ([[]], FAILS),
        ("./hooks/", FAILS),
        ("./hooks/tell.sh", FAILS),
        ([{"matcher": "Bash", "hooks": [handler("date")]}], FAILS),
        ([{"event": "Stop", "script": "hooks/tell.sh"}], "the client drops this handler"),
        ([handler("date")], "the client drops this handler"),
    ],
)
def test_one_mistake_is_one_finding(project, hooks, cost):
    manifest = json.dumps({"name": "tell", "hooks": hooks})
    project.write({".claude-plugin/plugin.json": manifest, "hooks/tell.sh": "date\n"})
    found = [(each.rule, each.message.rpartition(": ")[2]) for each in project.findings()]
    assert found == [("invalid-structure", cost)]
