import json

import pytest

from hooklint import UsageError
from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD, Project, handler, settings

EXIT_1 = "exit-1-does-not-block"
SCRIPT = ".claude/hooks/hook.sh"


@pytest.fixture
def faulty(project):
    project.write({SCRIPT: WEAK_GUARD})
    return project.hook(handler(f"{HOOKS}/hook.sh", timeout=5000))


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ('select = ["timeout-units"]', ["timeout-units"]),
        ('ignore = ["timeout-units"]', [EXIT_1]),
        ('exclude = [".claude/hooks/"]', ["timeout-units"]),
        ('exclude = [".claude"]', []),
        ('[levels]\ntimeout-units = "off"', [EXIT_1]),
        (f'[per-file-ignores]\n"*.sh" = ["{EXIT_1}"]', ["timeout-units"]),
        (
            '[[suppress]]\nrule = "timeout-units"\nfile = "settings.json"\nevent = "PreToolUse"\nreason = "Slow"',
            [EXIT_1],
        ),
        (
            '[[suppress]]\nrule = "timeout-units"\nfile = "settings.json"\ncommand = "hook.sh"\nreason = "Slow"',
            [EXIT_1],
        ),
        (
            '[[suppress]]\nrule = "timeout-units"\nfile = "settings.json"\nevent = "Stop"\nreason = "Slow"',
            [EXIT_1, "timeout-units", "unused-suppression"],
        ),
    ],
)
def test_option(faulty, options, left):
    assert faulty.write({"hooklint.toml": options}).rules() == left


@pytest.mark.parametrize(("name", "header"), [(".hooklint.toml", ""), ("pyproject.toml", "[tool.hooklint]\n")])
def test_other_options_files(faulty, name, header):
    assert faulty.write({name: ("\ufeff" + header + 'ignore = ["timeout-units"]\r\n').encode()}).rules() == [EXIT_1]


def test_levels_and_fail_on(faulty):
    assert faulty.cli("check", "--fail-on", "error").returncode == 0
    faulty.write({"hooklint.toml": 'fail-on = "error"\n[levels]\ntimeout-units = "error"'})
    assert faulty.cli().returncode == 1
    assert faulty.cli("check", "--ignore", "timeout-units,dead-matcher").returncode == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("ignor = []", "did you mean `ignore`"),
        ('ignore = ["timeout-unit"]', "did you mean `timeout-units`"),
        ('ignore = "timeout-units"', "must be a list"),
        ('fail-on = "warn"', "`fail-on` must be"),
        ('client-version = "new"', "must look like"),
        ('[[suppress]]\nrule = "timeout-units"\nfile = "x"', "needs a `reason`"),
        ("ignore = [", "not valid TOML"),
    ],
)
def test_bad_option(faulty, options, words):
    with pytest.raises(UsageError, match=words):
        faulty.write({"hooklint.toml": options}).findings()


@pytest.mark.parametrize(
    ("text", "option", "name"),
    [
        (settings("date", event="Deployed"), "extra-events", "Deployed"),
        (settings("date", matcher="Teleport"), "extra-tools", "Teleport"),
    ],
)
def test_a_name_from_a_newer_client_is_no_dead_end(project, text, option, name):
    [finding] = project.write({SETTINGS: text}).findings()
    assert "2.1.358" in finding.message
    assert option in finding.help
    assert project.rules(**{option: [name]}) == []


def test_unknown_settings_are_not_errors(project):
    assert project.hook("date", settingFromTheFuture=1).rules() == []


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".sh", WEAK_GUARD.replace("exit 1", f"exit 1  # hooklint: ignore[{EXIT_1}]")),
        (".sh", WEAK_GUARD.replace("  exit 1", f"  # hooklint: ignore[{EXIT_1}] a notice\n  exit 1")),
        (".sh", WEAK_GUARD + f"# hooklint: ignore-file[{EXIT_1}]\n"),
        (".sh", '# hooklint: ignore[misplaced-output-field]\ncat <<EOF\n{\n"additionalContext": "x"\n}\nEOF\n'),
        (
            ".js",
            (
                "// hooklint: ignore[misplaced-output-field]\n"
                'console.log(JSON.stringify({\n  additionalContext: "x",\n}));\n'
            ),
        ),
    ],
)
def test_comment(project, suffix, text):
    assert project.script(text, suffix).rules() == []


def test_comment_in_frontmatter(project):
    text = (
        "---\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: "
        "date\n          timeout: 5000 # hooklint: ignore[timeout-units]\n---\n"
    )
    assert project.write({".claude/skills/a/SKILL.md": text}).rules() == []


def test_a_misspelt_comment_silences_nothing(project):
    found = project.script(WEAK_GUARD.replace("exit 1", "exit 1  # hooklint: ignore[exit-1-does-not-blok]")).findings()
    assert [each.rule for each in found] == [EXIT_1, "unused-suppression"]
    assert f"did you mean `{EXIT_1}`" in found[1].help


def test_baseline_lets_only_new_findings_fail(faulty):
    assert faulty.cli("check", "--write-baseline").stdout == "Recorded 2 findings in .hooklint-baseline.json.\n"
    faulty.write({SCRIPT: WEAK_GUARD.replace("if jq", "\n\n# moved\nif jq").replace("from CI", "elsewhere")})
    faulty.write({SETTINGS: json.dumps(json.loads(faulty.read(SETTINGS)))})
    assert "2 in the baseline" in faulty.cli().stdout
    assert faulty.cli("check", "..", cwd=faulty.root / ".claude").returncode == 0
    assert len(faulty.json("check", "--no-baseline")["findings"]) == 2
    faulty.write(
        {
            SCRIPT: "input=$(cat)\n"
            + 'if [[ $input == *a* ]]; then\n  echo "Blocked" >&2\n  exit 1\nfi\n'
            + 'if [[ $input == *b* ]]; then\n  echo "Blocked" >&2\n  exit 1\nfi\n'
        }
    )
    assert faulty.failing().count(EXIT_1) == 2


def test_a_baseline_of_format_1_still_opens(faulty):
    entries = [
        {"path": SCRIPT, "rule": EXIT_1, "fingerprint": "cedf71a0fd493a73ec55", "count": 1},
        {"path": SETTINGS, "rule": "timeout-units", "fingerprint": "b5645b8e295ad412f783", "count": 1},
    ]
    faulty.write({"old.json": json.dumps({"version": 1, "findings": entries})})
    assert faulty.rules(baseline="old.json") == []


def test_a_partial_run_keeps_the_rest_of_the_baseline(faulty):
    faulty.cli("check", "--write-baseline")
    faulty.cli("check", "--write-baseline", ".claude/hooks")
    assert faulty.rules() == []


@pytest.mark.parametrize(("text", "words"), [('{"version": 2}', "version 1 only"), ("[", "not a hooklint baseline")])
def test_a_bad_baseline_is_refused_and_kept(faulty, text, words):
    done = faulty.write({".hooklint-baseline.json": text}).cli("check", "--write-baseline")
    assert (done.returncode, faulty.read(".hooklint-baseline.json")) == (2, text)
    assert words in done.stderr


def test_a_baseline_keeps_the_entries_of_rules_that_did_not_run(project):
    project.script(WEAK_GUARD).cli("check", "--write-baseline")
    project.cli("check", "--write-baseline", "--select", "dead-matcher")
    assert project.cli("check").returncode == 0


def test_a_comment_inside_a_string_is_no_suppression(project):
    quoted = WEAK_GUARD.replace("exit 1", 'echo "# hooklint: ignore[exit-1-does-not-block]" >&2; exit 1')
    assert project.script(quoted).rules() == ["exit-1-does-not-block"]


def test_a_pattern_may_start_with_a_dot_and_a_slash(project):
    assert project.script(WEAK_GUARD).rules(exclude=["./.claude/hooks/hook.sh"]) == []


def test_linked_options_from_elsewhere_are_not_echoed(project):
    project.write({"../elsewhere.toml": "PRIVATE_NAME = 1\n"})
    (project.root / "hooklint.toml").symlink_to("../elsewhere.toml")
    done = project.cli("check")
    assert done.returncode == 2
    assert "PRIVATE_NAME" not in done.stderr


def test_a_suppression_for_a_misspelt_event(project):
    entry = 'rule = "exit-1-does-not-block"\nfile = "**"\nreason = "Known"\nevent = "PreTooluse"\n'
    project.script(WEAK_GUARD).write({"hooklint.toml": f"[[suppress]]\n{entry}"})
    assert [each.help for each in project.findings()] == ["use exit 2", "mend the name; did you mean `PreToolUse`?"]


def test_each_repository_gets_the_baseline_that_it_reads(project):
    for name in ("a", "b", "a/inner"):
        Project(project.root / name).script(WEAK_GUARD).commit()
    Project(project.root / "clean").script(GUARD).commit()
    assert project.cli("check", "--write-baseline").stdout.count("Recorded 1 finding in") == 3
    assert project.cli("check").returncode == 0
    written = {path.parent.name for path in project.root.rglob(".hooklint-baseline.json")}
    assert written == {"a", "b", "inner"}


def test_the_users_baseline_stays_in_the_users_folder(project):
    home, work = Project(project.root / "home"), Project(project.root / "work").script(WEAK_GUARD).commit()
    home.hook("date", matcher="bash")
    work.cli("check", "--user", "--write-baseline", env={"HOME": str(home.root)})
    assert work.cli("check", "--user", env={"HOME": str(home.root)}).returncode == 0
    assert (home.root / ".claude/.hooklint-baseline.json").exists()


@pytest.mark.parametrize("arguments", [[SETTINGS], ["--baseline", "ci/accepted.json"]])
def test_a_baseline_is_written_where_it_is_read(project, arguments):
    project.script(WEAK_GUARD).cli("check", "--write-baseline", *arguments)
    assert project.cli("check", *arguments).returncode == 0


def test_exclude_takes_an_absolute_path(project):
    assert project.script(WEAK_GUARD).cli("check", "--exclude", project.root / ".claude/hooks/hook.sh").returncode == 0
