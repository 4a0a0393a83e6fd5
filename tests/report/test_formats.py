import json
import re

import pytest
from sarif_pydantic import Sarif

from hooklint.report import FORMATS
from tests.projects import HOOKS, SETTINGS, WEAK_GUARD, Project, handler, settings

SECRET = "glpat-" + "q8Zr4Tn1Wk7Vb2Xs9Lc5"


def test_sarif(project):
    project.script(WEAK_GUARD).cli("check", "--format", "sarif", "--output-file", "out.sarif")
    [run] = Sarif.model_validate_json(project.read("out.sarif")).runs
    [result] = run.results
    assert run.tool.driver.rules[result.rule_index].id == result.rule_id == "exit-1-does-not-block"
    raw = json.loads(project.read("out.sarif"))["runs"][0]["results"][0]
    assert raw["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"] == SETTINGS
    assert raw["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] == {"text": "2"}
    project.script("\n\n" + WEAK_GUARD)
    moved = json.loads(project.cli("check", "--format", "sarif").stdout)["runs"][0]["results"][0]
    assert moved["partialFingerprints"] == raw["partialFingerprints"]


def test_github(project):
    assert (
        project.script(WEAK_GUARD)
        .cli("check", "--format", "github")
        .stdout.startswith(
            "::warning file=.claude/hooks/hook.sh,line=4,endLine=4,col=3,endColumn=9,title=exit-1-does-not-block::the "
            "tool call"
        )
    )


def test_gitlab_fingerprints_are_unique(project):
    project.hook("cat $CLAUDE_PROJECT_DIR/a $CLAUDE_PROJECT_DIR/b")
    first, second = json.loads(project.cli("check", "--format", "gitlab").stdout)
    assert first["fingerprint"] != second["fingerprint"]
    assert (first["severity"], first["location"]) == ("major", {"path": SETTINGS, "lines": {"begin": 9, "end": 9}})


@pytest.mark.parametrize(
    "arguments", [*(["check", "--format", name] for name in FORMATS), ["check", "--diff", "--unsafe-fixes"], ["list"]]
)
def test_project_text_stays_text(project, arguments):
    hostile = "\x1b[31m\n::error::x\r\x9b\u202e ##[error]y"
    inner = Project(project.root / "::warning::a,b\n::error::c")
    inner.write({".claude/hooks/a.sh": WEAK_GUARD.replace("exit 1", "exit 1 # \x1b[2J ##[error]z")})
    inner.hook(f"{HOOKS}/a.sh", f'bash {HOOKS}/"{hostile}"', matcher="Bash|" + hostile)
    done = project.cli(*arguments, cwd=inner.root if arguments == ["list"] else project.root)
    output = done.stdout + done.stderr
    assert "a.sh" in output
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|##\\[", output)
    commands = re.findall(r"(?m)^\s*::\w.*", output)
    assert all(re.fullmatch(r"::\w+ file=[^:,]*(,\w+=[\w-]+)+::.*", line) for line in commands)
    assert bool(commands) == ("github" in arguments)


@pytest.mark.parametrize(
    "arguments",
    [*(["check", "--format", name] for name in FORMATS), ["check", "--diff"], ["list"], ["list", "--format", "json"]],
)
def test_a_secret_is_never_echoed(project, arguments):
    text = settings(
        handler(f"curl -H 'Key: {SECRET}' -d @$CLAUDE_PROJECT_DIR/x", timeout=5000),
        env={"DB_PASSWORD": "correct-horse-battery"},
    )
    done = project.write({SETTINGS: json.dumps(json.loads(text))}).cli(*arguments)
    assert done.stdout
    assert not re.search(f"{SECRET[6:14]}|{SECRET[-8:]}|horse", done.stdout + done.stderr)


@pytest.mark.parametrize("form", ["AWS_SECRET_ACCESS_KEY={} ./a.sh", "./a.sh --password {}", "./a.sh -u bob:{}"])
def test_a_labelled_secret_is_masked(project, form):
    output = project.hook(form.format("Zq9pw7Lk2x")).cli("check").stdout
    assert "*" * 10 in output
    assert "Zq9pw" not in output
