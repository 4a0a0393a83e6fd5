"""A fix quotes project text too."""

import json

import pytest

from hooklint.report import FORMATS
from tests.projects import SETTINGS


def deny(rule):
    return {SETTINGS: json.dumps({"permissions": {"deny": [rule]}})}


@pytest.mark.parametrize("name", FORMATS)
def test_a_fix_shows_no_secret(project, name):
    project.write(deny('bash(curl -H "Authorization: Bearer swordfish":*)'))
    done = project.cli("check", "--format", name)
    assert done.returncode == 1
    assert "swordfish" not in done.stdout + done.stderr


def test_a_link_in_a_fix_is_not_live(project):
    [result] = json.loads(project.write(deny("bash(echo [a](b))")).cli("check", "--format", "sarif").stdout)["runs"][0][
        "results"
    ]
    assert r"\[a\](b)" in result["fixes"][0]["description"]["text"]


def test_a_credential_that_a_hook_passes_on_is_masked(project):
    project.script(
        'TOKEN=gooseberry\necho "{\\"decision\\": \\"$TOKEN $DB_PASSWORD\\"}"\n', env={"DB_PASSWORD": "marmalade"}
    )
    (message,) = [each.message for each in project.findings() if each.rule == "invalid-output"]
    assert '"********** *********"' in message


@pytest.mark.parametrize("format", ["text", "json"])
def test_a_run_masks_the_credentials_that_a_hook_is_given(project, format):
    project.hook('echo "$DB_PASSWORD and $API_TOKEN"', event="SessionStart", env={"DB_PASSWORD": "marmalade"})
    done = project.cli("run", "SessionStart", "--format", format, env={"API_TOKEN": "gooseberry"})
    assert "********* and **********" in done.stdout
    assert "marmalade" not in done.stdout
