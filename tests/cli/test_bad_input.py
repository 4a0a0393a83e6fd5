"""Each of these ends under a 1 GB memory cap, with no traceback and with a finding that names the cause."""

import os

import pytest

import hooklint
from hooklint.scripts.languages import python
from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD, settings

resource = pytest.importorskip("resource")
SKILL = ".claude/skills/a/SKILL.md"
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
BRANCH = {
    ".sh": ('if [ -f "f{0}" ]; then\n', 'echo "{0}" >&2\n', "fi\n"),
    ".ps1": ("if (Test-Path f{0}) {{\n", "[Console]::Error.WriteLine({0})\n", "}}\n"),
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


@pytest.mark.parametrize("suffix", [".sh", ".py", ".js", ".ps1"])
@pytest.mark.parametrize("text", ["x = " + "(" * 100_000 + "1" + ")" * 100_000, "#" * 2**21], ids=["nested", "huge"])
def test_script_past_a_limit(project, suffix, text):
    assert capped(project.script(text.replace("x = ", "") if suffix in (".sh", ".ps1") else text, suffix)) == [
        "limit-exceeded"
    ]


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
        ["limit-exceeded"],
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


def test_an_internal_error_is_reported_and_the_run_goes_on(project, monkeypatch):
    monkeypatch.setattr(type(python.LANGUAGE), "parse", lambda self, source: 1 / 0)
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
        (".sh", f"echo $(({'9' * 100_000}*2)) _hooklint_hole_{'9' * 9000}_ >&2\n", ["message-misses-model"]),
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


def test_settings_that_are_a_loop_of_links(project):
    os.mkdir(".claude")
    os.symlink("settings.json", SETTINGS)
    [finding] = project.findings()
    assert "symbolic links" in finding.message


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: os.symlink(path, path)])
def test_options_that_are_no_file(project, make):
    make("hooklint.toml")
    done = project.hook("date").cli("check")
    assert done.returncode == 2
    assert done.stderr.startswith("hooklint: hooklint.toml: ")


def test_unsaved_text_over_a_pipe(project):
    os.mkdir(".claude")
    os.mkfifo(SETTINGS)
    done = project.cli("check", "--stdin-filename", SETTINGS, input=settings("date", matcher="bash"), timeout=20)
    assert "dead-matcher" in done.stdout


@pytest.mark.parametrize("given", [{"options": {1: 1}}, {"unsaved": {".claude/agents/\0.md": ""}}])
def test_bad_arguments_to_the_api(project, given):
    with pytest.raises(hooklint.UsageError):
        hooklint.check(project.hook("date").root, **given)


DEEP = 20_000
EMBEDDED = {
    "jq": f"jq '{'[' * DEEP}.{']' * DEEP}'",
    "jq, a long chain": f"jq '{'.a | ' * DEEP}.'",
    "jq, a large range": "jq -n '[range(1e9)] | length'",
    "awk": f"echo 1 | awk '{{ print {'(' * DEEP}1{')' * DEEP} }}'",
    "awk, a wide field": "echo 1 | awk '{ printf \"%999999999s\", $1 }'",
    "sed": f"echo 1 | sed '{'{' * DEEP}p{'}' * DEEP}'",
    "arithmetic": f"echo $(( {'(' * DEEP}1{')' * DEEP} ))",
    "a huge power": "echo $(( 99999 ** 99999999999 ))",
    "a pattern": f"echo a | grep -E '{'(' * DEEP}a{')' * DEEP}'",
    "a huge repetition": "echo a | grep -E '((a{9999}){9999}){9999}'",
    "PowerShell, a large range": "pwsh -Command '(1..2000000000).Count; \"a\" * 2000000000'",
    "PowerShell, strings in strings": f"pwsh -Command '{chr(34) + '$(' * DEEP}'",
}


@pytest.mark.parametrize("name", EMBEDDED)
def test_a_program_inside_a_script(project, name):
    assert set(capped(project.script(f"{EMBEDDED[name]} >&2\n"))) <= {"limit-exceeded", "script-syntax-error"}


@pytest.mark.parametrize(
    "command", ["(" * DEEP, "a | " * DEEP + "a", "$(" * DEEP, "timeout 1 " * 9000 + "ls"], ids=range(4)
)
def test_a_call_to_decide(project, command):
    project.write({SETTINGS: '{"permissions": {"deny": ["Bash(rm *)"]}}'})
    assert project.json("decide", "Bash", command)["decision"] in ("ask", "allow", "unknown")
