import json
from xml.etree import ElementTree

import pytest
import typer

from hooklint.cli.app import app
from hooklint.cli.entry import COMMANDS
from hooklint.core.bundle import default_bundle
from hooklint.report.glossary import explain
from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD, settings

TESTS = "hooklint-tests.toml"
CASES = """
[[test]]
name = "Publishing <is> refused"
calls = ["Bash npm publish"]
verdict = "block"

[[test]]
name = "listing is refused"
calls = ["Bash ls"]
verdict = "block"
"""


def test_check_is_the_default_command(project):
    project.hook("cat $CLAUDE_PROJECT_DIR/notes")
    assert project.cli(".").stdout == project.cli(SETTINGS).stdout == project.cli("check").stdout
    assert project.cli("--ignore", "unquoted-path-variable", ".").returncode == 0
    assert "does not exist" in project.cli("no/where").stderr
    assert "'check'" in project.cli("chekc").stderr
    assert "1 fixed" in project.cli("--fix").stdout
    assert set(COMMANDS) == set(typer.main.get_command(app).commands)


@pytest.mark.parametrize(
    "name, words",
    [
        ("Stop", "`stop_hook_active`"),
        ("pretooluse", "Can block"),
        ("permissions.deny", "refused"),
        ("defaultMode", "`acceptEdits`"),
        ("timeout", "Seconds"),
        ("allowManagedHooksOnly", "only managed settings"),
    ],
)
def test_explain(project, name, words):
    assert words in project.cli("explain", name).stdout


def test_every_event_and_setting_is_explained():
    bundle = default_bundle()
    for name in (*bundle.events, *bundle.settings):
        assert explain(name, bundle).startswith(f"**{name}**: ")


@pytest.mark.parametrize(
    "given, advice",
    [
        ("command=ls", "did you mean `tool_input.command`"),
        ("tool_input.cmd=ls", "did you mean `tool_input.command`"),
        ("toolInput.command=ls", "did you mean `tool_input.command`"),
        ("stdout=ok", "did you mean `tool_response.stdout`"),
        ("tool_input.zzz=1", "it has `tool_input.command`"),
    ],
)
def test_a_wrong_field_is_named(project, given, advice):
    assert advice in project.cli("run", "PostToolUse", "--tool", "Bash", "--set", given).stderr


def test_a_filter_picks_cases_by_name(project):
    project.script(GUARD).write({TESTS: CASES})
    assert project.cli("test", "-k", "publishing").stdout.endswith("1 passed, 0 failed\n")
    nothing = project.cli("test", "--filter", "deploy")
    assert (nothing.returncode, nothing.stderr) == (2, "hooklint: no case has `deploy` in its name\n")


def test_junit(project):
    done = project.script(GUARD).write({TESTS: CASES}).cli("test", "--format", "junit", "--output-file", "out.xml")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "1 passed, 1 failed")
    [suite] = ElementTree.fromstring(project.read("out.xml"))
    assert [suite.get(name) for name in ("name", "tests", "failures")] == [TESTS, "2", "1"]
    assert [(case.get("name"), [each.get("message") for each in case]) for case in suite] == [
        ("Publishing <is> refused: Bash npm publish", []),
        ("listing is refused: Bash ls", ["the verdict is proceed, not block"]),
    ]


def test_a_case_has_variables_of_its_own(project):
    project.script('echo "$STAGE $DB_PASSWORD"', event="SessionStart").hook(
        f"bash {HOOKS}/hook.sh", event="SessionStart", env={"STAGE": "usual"}
    )
    case = '[[test]]\nevent = "SessionStart"\nmodel-sees = "{}"\n'
    own = 'env = { STAGE = "special", DB_PASSWORD = "correct-horse" }\n'
    done = project.write({TESTS: case.format("special") + own + case.format("usual")}).cli("test", "--format", "json")
    assert done.returncode == 0
    assert "horse" not in done.stdout


@pytest.mark.parametrize("table", ["{ A = 1 }", '{ "A=B" = "" }', '{ CLAUDE_PROJECT_DIR = "/" }', '"A"'])
def test_bad_variables(project, table):
    done = project.write({TESTS: f'[[test]]\nevent = "Stop"\nloops = false\nenv = {table}'}).cli("test")
    assert done.returncode == 2
    assert f"{TESTS}, test 1" in done.stderr


def test_a_first_test_file_passes_until_a_guard_breaks(project):
    files = 'case "$(jq -r .tool_input.file_path)" in *.lock) echo No >&2; exit 2 ;; esac\n'
    marking = GUARD.replace("fi\n", 'fi\necho >> "$CLAUDE_PROJECT_DIR/ran"\n')
    project.write({".claude/hooks/a.sh": marking, ".claude/hooks/b.sh": files})
    project.hook(f"{HOOKS}/a.sh", f"bash {HOOKS}/b.sh", matcher="Bash|Write", permissions={"deny": ["Read(.env)"]})
    assert project.cli("test", "--init").returncode == 0
    assert not (project.root / "ran").exists()
    written = project.read(TESTS)
    assert all(call in written for call in ('"Bash publish"', '"x.lock"', '"Read .env"', '"Bash ls"'))
    assert project.cli("test").returncode == 0
    assert "exists already" in project.cli("test", "--init").stderr
    assert project.read(TESTS) == written
    assert project.write({".claude/hooks/a.sh": WEAK_GUARD}).cli("test").returncode == 1


def test_no_first_test_file_without_a_guard(project):
    assert project.hook("date").cli("test", "--init").returncode == 2
    assert not (project.root / TESTS).exists()


def test_a_marketplace_is_listed_plugin_by_plugin(project):
    plugins = [{"name": name, "source": f"./{name}"} for name in ("b", "a")]
    project.write({".claude-plugin/marketplace.json": json.dumps({"name": "m", "plugins": plugins})}).hook("date")
    hooks = json.loads(settings("date"))["hooks"] | json.loads(settings("true", event="Stop"))["hooks"]
    project.write({f"{name}/hooks/hooks.json": json.dumps({"hooks": hooks}) for name in "ab"})
    headings = [line.partition(" (")[0] for line in project.cli("list").stdout.splitlines() if line.endswith(")")]
    assert headings == ["PreToolUse", "Plugin a", "  PreToolUse", "  Stop", "Plugin b", "  PreToolUse", "  Stop"]
    assert [each["plugin"] for each in project.json("list")["hooks"]] == [None, "a", "b", "a", "b"]
