"""Each of these ends under a 1 GB memory cap, with no traceback and with a finding that names the cause."""

import os

import pytest

from hooklint.engine.baseline import DEFAULT_NAME as BASELINE
from hooklint.scripts import python
from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD, Project, settings

resource = pytest.importorskip("resource")
SKILL = ".claude/skills/a/SKILL.md"
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
BRANCH = {
    ".sh": ('if [ -f "f{0}" ]; then\n', 'echo "{0}" >&2\n', "fi\n"),
    ".js": ("if (process.env.A{0}) {{\n", "console.error({0});\n", "}}\n"),
}


def capped(project):
    done = project.json("check", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)))
    return [each["rule"] for each in done["findings"]]


@pytest.mark.parametrize(
    ("name", "text", "rules"),
    [
        (SETTINGS, "[" * 100_000, ["limit-exceeded"]),
        (SETTINGS, '{"a":' * 200 + "1" + "}" * 200, ["limit-exceeded"]),
        (SETTINGS, " " * 9 * 2**20 + "{}", ["limit-exceeded"]),
        (
            SETTINGS,
            settings({"type": "command", "command": "date", "timeout": 0}).replace(": 0", ": " + "9" * 9000),
            ["timeout-units"],
        ),
        (SETTINGS, '{"cleanupPeriodDays": NaN}', ["invalid-json"]),
        (SETTINGS, settings("echo \ud800; python3 -c 'print(\"\ud800\")'", matcher="Bash\ud800"), ["dead-matcher"]),
        (SETTINGS, settings("date", matcher="(.*)*X"), ["limit-exceeded"]),
        (SETTINGS, settings("date", matcher="(" * 100_000), ["limit-exceeded"]),
        (SETTINGS, settings("date", matcher="(.|.)" * 40 + "X"), ["limit-exceeded"]),
        (SETTINGS, settings("echo " + "$(" * 50_000), ["limit-exceeded"]),
        (SETTINGS, settings("bash '/\0'"), []),
        (SKILL, f"---\n{BOMB}hooks: *a11\n---\n", ["limit-exceeded"]),
        (SKILL, "---\nhooks: &a [*a]\n---\n", ["limit-exceeded"]),
        (SKILL, "---\nhooks: " + "[" * 90_000 + "\n---\n", ["limit-exceeded"]),
    ],
    ids=range(14),
)
def test_configuration(project, name, text, rules):
    assert capped(project.write({name: text})) == rules


@pytest.mark.parametrize("suffix", [".sh", ".py", ".js"])
@pytest.mark.parametrize("text", ["x = " + "(" * 100_000 + "1" + ")" * 100_000, "#" * 2**21], ids=["nested", "huge"])
def test_script_past_a_limit(project, suffix, text):
    assert capped(project.script(text.replace("x = ", "") if suffix == ".sh" else text, suffix)) == ["limit-exceeded"]


@pytest.mark.parametrize("suffix", BRANCH)
@pytest.mark.parametrize("nested", [False, True])
def test_three_thousand_branches(project, suffix, nested):
    opening, body, closing = BRANCH[suffix]
    text = (
        "".join((opening + body + closing * (not nested)).format(n) for n in range(3000))
        + closing.format() * 3000 * nested
    )
    assert capped(project.script(text, suffix)) in ([["limit-exceeded"]] if nested else [[], ["limit-exceeded"]])


@pytest.mark.parametrize(
    "text",
    [
        '. "$0"\n',
        'bash "$0"\n',
        "f() { f; f; }\nf\n",
        "x=ab\n" + 'x="$x$x"\n' * 80 + 'echo "$x" >&2\n',
        'x=\'eval "$x"\'\neval "$x"\n',
    ],
    ids=range(5),
)
def test_a_script_that_feeds_on_itself(project, text):
    assert capped(project.script(text + WEAK_GUARD.replace("jq -r .tool_input.command", "date"))) in (
        [],
        ["exit-1-does-not-block"],
    )


@pytest.mark.parametrize(
    "make", [os.mkfifo, lambda path: os.symlink("/dev/zero", path), lambda path: os.symlink("hook.sh", path), os.mkdir]
)
def test_a_script_that_is_no_file(project, make):
    project.script("")
    os.unlink(".claude/hooks/hook.sh")
    make(".claude/hooks/hook.sh")
    assert capped(project) == ["missing-script"]


def test_settings_that_are_a_pipe(project):
    os.mkdir(".claude")
    os.mkfifo(SETTINGS)
    assert capped(project) == ["invalid-json"]


def test_nothing_outside_the_project_is_printed(project):
    outside = Project(project.root.parent / "outside")
    outside.write(
        {
            "a.sh": WEAK_GUARD.replace("exit 1", "exit 1 # private"),
            "b.json": "private {",
            "c.md": "---\nhooks:\n  private: [1]\n---\n",
        }
    )
    project.hook(f"bash {outside.root}/a.sh", 'bash "$CLAUDE_PROJECT_DIR/../outside/a.sh"', f"bash {HOOKS}/link.sh")
    project.write({".claude/hooks/x": "", ".claude/agents/x": ""})
    for target, link in (("a.sh", "hooks/link.sh"), ("b.json", "settings.local.json"), ("c.md", "agents/a.md")):
        os.symlink(outside.root / target, f".claude/{link}")
    for arguments in (["check", "-v"], ["check", "--format", "sarif"], ["check", "--diff", "--unsafe-fixes"], ["list"]):
        assert "private" not in project.cli(*arguments).stdout


def test_an_internal_error_is_reported_and_the_run_goes_on(project, monkeypatch):
    monkeypatch.setattr(python, "parse", lambda source: 1 / 0)
    project.write({".claude/hooks/a.py": "print()\n", ".claude/hooks/b.sh": GUARD})
    project.hook(f"python3 {HOOKS}/a.py", f"{HOOKS}/b.sh || true")
    assert project.rules() == ["internal-error", "masked-exit-code"]


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("x: &a {<<: *a}", ["limit-exceeded"]),
        ('x: "\\UFFFFFFFF"', ["invalid-frontmatter"]),
        ('x: "\\U00110000"', ["invalid-frontmatter"]),
        ("%YAML 1.3", ["invalid-frontmatter"]),
        ('x: !!float "."', []),
    ],
)
def test_odd_yaml(project, line, rules):
    assert capped(project.write({SKILL: f"---\n{line}\nhooks: {{}}\n---\n"})) == rules


@pytest.mark.parametrize(
    ("suffix", "text", "rules"),
    [
        (".sh", f"case $(date) in {'[' * 100_000}) ;; esac\n", []),
        (".sh", f"x=a; echo ${{x#{'[' * 100_000}}} >&2\n", []),
        (".sh", f"echo $(({'9' * 100_000}*2)) _hooklint_hole_{'9' * 9000}_ >&2\n", []),
        (".py", f"x = '{{{'9' * 9000}}}'.format(1)\n", []),
        (".py", "*print()\n", []),
        (".py", "import sys\nsys.exit(1e999)\n", []),
        (".js", "x = " + "[" * 100_000, ["limit-exceeded"]),
        (".ts", "x = " + "[" * 100_000, ["limit-exceeded"]),
    ],
    ids=range(8),
)
def test_odd_scripts(project, suffix, text, rules):
    assert capped(project.script(text, suffix)) == rules


def test_a_matchers_alternatives_share_one_budget(project):
    assert capped(project.hook("date", matcher="|".join([".*.*.*.*X"] * 300))) == ["limit-exceeded"]


@pytest.mark.parametrize(
    ("link", "text"),
    [
        ("package.json", '{"scripts": {"x": "bash ./private.sh"}}'),
        (".claude/settings.local.json", settings("./private.sh")),
        (".claude/agents/a.md", "---\nname: private\nhooks: {Stop: [{hooks: [{type: command, command: id}]}]}\n---\n"),
        (BASELINE, '{"version": 1, "findings": [{"path": "", "rule": "", "fingerprint": "", "count": "private"}]}'),
    ],
    ids=range(4),
)
def test_no_word_comes_from_a_linked_file_outside(project, link, text):
    outside = Project(project.root.parent / "outside").write({"file": text})
    project.hook("npm run x").write({".claude/agents/x": ""})
    os.symlink(outside.root / "file", link)
    for done in (project.cli("check", "-v"), project.cli("list"), project.cli("list", "--format", "json")):
        assert "private" not in done.stdout + done.stderr


def test_a_claude_folder_that_links_upwards_opens_nothing(project):
    above = Project(project.root.parent).write({"a.sh": WEAK_GUARD.replace("exit 1", "exit 1 # private")})
    above.write({"settings.json": settings('bash "$CLAUDE_PROJECT_DIR"/.claude/a.sh')})
    os.symlink("..", ".claude")
    assert "private" not in project.cli("check", "-v").stdout


@pytest.mark.parametrize("unit", ["\n", '\\"', "a", "!", "/", "_"])
def test_a_long_run_of_one_character(project, unit):
    run = unit * 100_000
    script = f"""if jq -r .tool_input.command | grep -q a; then echo 'No{run}' >&2; exit 1; fi
if [ -f a ]; then echo '{{{run}'"$(date)"; else echo 'Done{run}' >&2; fi
"""
    permissions = {"allow": [f"mcp{run}!", f"Read({'{' * 100_000})", f"Bash({'*' * 100_000})"]}
    project.write({".claude/hooks/a.sh": script}).hook(
        f"bash {HOOKS}/a.sh 'home{run}'", event="PostToolUse", matcher=f"Bash|{'A' * 100_000}", permissions=permissions
    )
    assert not {"internal-error", "limit-exceeded"} & set(capped(project))
