"""Whatever is passed over, or not analysed in full, is counted and can be listed."""

import json
import os

import pytest

import hooklint
from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD, Project, settings


def unchecked(*paths, **options):
    return {each.path: each.reason for each in hooklint.review(paths, **options).unchecked}


@pytest.fixture
def in_ruby(project):
    return project.write({".claude/hooks/a.rb": "#!/usr/bin/env ruby\nexit 1\n"}).hook(f"{HOOKS}/a.rb")


def test_a_clean_check_has_nothing_unchecked(project):
    project.script(GUARD).write({".cursor/hooks/hooks.json": "{}", ".claude/skills/a/SKILL.md": "# A\n"}).commit()
    assert project.cli("check", "--fail-on-unchecked").stdout == "No findings in 1 hook and 1 script.\n"
    assert unchecked(SETTINGS, ".claude/hooks/hook.sh", ".claude/skills/a/SKILL.md") == {}


def test_a_gap_shows_in_every_format(in_ruby):
    [entry] = in_ruby.json("check")["unchecked"]
    assert list(entry) == ["path", "line", "reason"]
    assert in_ruby.cli("check").stdout.endswith("; 1 place unchecked (see --verbose).\n")
    assert f"unchecked: {entry['path']}:{entry['line']}: {entry['reason']}\n" in in_ruby.cli("check", "-v").stdout
    assert entry["reason"] in in_ruby.cli("check", "--format", "sarif").stdout
    for name in ("concise", "github", "gitlab"):
        assert "1 place unchecked" in in_ruby.cli("check", "--format", name).stderr


def test_a_team_can_fail_on_it(in_ruby):
    assert in_ruby.cli("check").returncode == 0
    assert in_ruby.cli("check", "--fail-on-unchecked").returncode == 1
    done = in_ruby.write({"hooklint.toml": "fail-on-unchecked = true"}).cli("check")
    assert (done.returncode, done.stdout.startswith("unchecked: ")) == (1, True)


@pytest.mark.parametrize("with_git", [True, False])
def test_a_folder_that_is_passed_over(project, with_git):
    project.write({f"tests/app/{SETTINGS}": "{", "tests/hooklint.toml": "["})
    if with_git:
        project.git("init", "-q")
    assert "`tests`" in unchecked()["tests/app"]
    assert unchecked(options={"exclude": ["tests/"]}) == {}
    os.remove("tests/hooklint.toml")
    assert list(unchecked(".", "tests/app")) == [f"tests/app/{SETTINGS}"]


@pytest.mark.parametrize("name", ["new.sh", "README.md", "package.json"])
def test_a_named_file_that_belongs_to_no_hook(project, name):
    project.script(GUARD).write({name: "{}"})
    assert list(unchecked(name)) == [name]


def test_a_named_file_that_is_excluded(project):
    project.script(WEAK_GUARD)
    assert "exclude" in unchecked(SETTINGS, options={"exclude": [".claude/"]})[SETTINGS]


@pytest.mark.parametrize("paths", [[], ["."]])
def test_a_check_from_below_the_project(project, monkeypatch, paths):
    project.script(WEAK_GUARD).write({"src/a": ""}).commit()
    monkeypatch.chdir("src")
    assert list(unchecked(*paths)) == [".."]


@pytest.mark.parametrize("env", [{"PATH": ""}, {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}])
def test_git_gives_no_answer(project, env):
    [entry] = project.script(GUARD).commit().json("check", env=env)["unchecked"]
    assert (entry["path"], entry["reason"][:4]) == (".", "git ")


@pytest.mark.parametrize("link", [SETTINGS, ".claude"])
def test_a_link_to_nothing(project, link):
    (project.root / link).parent.mkdir(exist_ok=True)
    os.symlink("gone", link)
    assert "link to nothing" in unchecked()[SETTINGS]


def test_a_sparse_checkout_misses_no_script(project):
    Project(project.root / "app").script(WEAK_GUARD)
    project.write({"tools/a.sh": GUARD}).hook('"$CLAUDE_PROJECT_DIR"/tools/a.sh').commit()
    project.git("sparse-checkout", "set", ".claude")
    assert project.rules() == []
    assert sorted(unchecked()) == [SETTINGS, "app/.claude"]


def test_hooks_that_are_not_read(project):
    project.write({SETTINGS: "{,"})
    assert list(unchecked()) == [SETTINGS]
    project.write({SETTINGS: settings("date", event="Later")})
    assert "extra-events" in unchecked(options={"extra-events": ["Later"]})[SETTINGS]


def test_a_hooks_file_that_may_be_a_sample(project):
    project.write({"kit/hooks/hooks.json": settings("~/.claude/hooks/a.sh", matcher="bash")})
    assert (project.rules(), list(unchecked())) == ([], ["kit/hooks/hooks.json"])
    assert "dead-matcher" in [each.rule for each in hooklint.check("kit/hooks/hooks.json")]
    assert "nothing shows" not in str(unchecked("kit/hooks/hooks.json"))


def test_without_hooks_verbose_says_what_was_read(project):
    project.write({SETTINGS: json.dumps({"model": "x"})})
    assert project.cli("check", "-v").stdout == f"read: {SETTINGS}\nNo findings; no hooks were found.\n"


def test_another_programs_settings_are_named_in_vain(project):
    project.write({"appsettings.json": '{"Logging": {}}', "team-settings.json": '{"statusLine": 3}'})
    report = project.json("check", "appsettings.json", "team-settings.json")
    assert [each["path"] for each in report["unchecked"]] == ["appsettings.json"]
    assert [each["path"] for each in report["findings"]] == ["team-settings.json"]


@pytest.mark.parametrize("folder", ["vendor", "venv", "notes.md"])
def test_agents_are_read_in_a_folder_of_any_name(project, folder):
    hooks = {"PreToolUse": [{"matcher": "bash", "hooks": [{"type": "command", "command": "true"}]}]}
    project.write({f".claude/agents/{folder}/a.md": f"---\nname: a\ndescription: b\nhooks: {hooks}\n---\n"})
    assert project.rules() == ["dead-matcher"]


@pytest.mark.parametrize("command", ["awk -f guard.awk", "make guard", "cargo run", "npm run absent"])
def test_a_guard_in_code_that_is_not_analysed(project, command):
    project.write({"guard.awk": "/rm/ { exit 1 }\n", "package.json": "{}"}).hook(command)
    assert len(hooklint.review(project.root).unchecked) == 1
