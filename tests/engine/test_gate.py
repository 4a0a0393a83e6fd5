"""The gate is given bad edits on purpose, since it must not rely on rules to propose good ones."""

import json
import os

import pytest

from hooklint.core.edits import Edit, Repair
from hooklint.engine.fixer import fix_target
from hooklint.engine.gate import keeper
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.project.paths import absolute
from hooklint.rules import RULES
from hooklint.rules.registry import Problem, Rule
from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD, handler, settings

SCRIPT = ".claude/hooks/hook.sh"
TOKEN = "ghp_" + "a1B2" * 9


def fix(project, unsafe=False):
    return fix_target(Workspace(Setup()), Target.at(absolute(project.root)), unsafe, write=True)


@pytest.fixture
def propose(project, monkeypatch):
    """Adds a rule that wants one text in a file replaced, and gives the report of fixing."""

    def run(name, old, new, safe=False):
        def check(analysis):
            source = analysis.hook.project.files.read(f"{absolute(project.root)}/{name}", 2**20)
            if old in source.text and (new not in source.text or new in old):
                span = source.whole.find(old)
                yield Problem(span, "made up", "replace it", Repair("Replace", [Edit(span, new)], safe))

        monkeypatch.setitem(RULES, "made-up", Rule("made-up", "Launch", "warning", True, "Analysis", check))
        return fix(project, unsafe=not safe)

    return run


TWO_REFUSALS = GUARD + 'if [ -n "$(git status --porcelain)" ]; then echo "Commit first" >&2; exit 2; fi\n'


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (SCRIPT, "  exit 2", "  exit 0"),
        (SCRIPT, "exit 2; fi", "true; fi"),
        (SETTINGS, "hook.sh", "other.sh"),
        (SETTINGS, "Bash|Monitor", "Bash"),
        (SETTINGS, "PreToolUse", "PostToolUse"),
        (SETTINGS, '"type"', '"async": true, "type"'),
        (SETTINGS, '"type"', '"if": "Bash(git *)", "type"'),
        (SETTINGS, '"permissions"', '"disableAllHooks": true, "permissions"'),
        (SETTINGS, "Write(content:SECRET*)", "Edit(content:SECRET*)"),
        (SETTINGS, "Bash(rm *)", "Bash(rm -r *)"),
        (SETTINGS, "Bash(git push *)", "Bash(git pull *)"),
        (SETTINGS, '"deny"', '"allow"'),
    ],
)
def test_no_fix_loses_a_refusal(project, propose, name, old, new):
    permissions = {"deny": ["Write(content:SECRET*)", "Bash(rm *)"], "ask": ["Bash(git push *)"]}
    project.script(TWO_REFUSALS, matcher="Bash|Monitor", permissions=permissions)
    before = project.write({".claude/hooks/other.sh": "true\n"}).read(name)
    report = propose(name, old, new)
    assert (report.fixed, project.read(name), len(report.notices)) == (0, before, 1)


def test_a_guard_in_another_language_must_still_be_started(project, propose):
    project.write({"guard.rb": "exit 2\n", "other.rb": ""}).hook('ruby "$CLAUDE_PROJECT_DIR"/guard.rb')
    assert propose(SETTINGS, "guard.rb", "other.rb").fixed == 0
    assert propose(SETTINGS, "guard.rb", "guard.rb >&2 || true").fixed == 0


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        (SETTINGS, "--strict", "--lax", "other arguments"),
        (SETTINGS, "MODE=a", "MODE=b", "other arguments"),
        (SETTINGS, "; MODE", "; cd docs; MODE", "other arguments"),
        (SETTINGS, '"timeout": 9', '"timeout": 8', "cannot show"),
        (SCRIPT, "> one.log", "> two.log", "other files"),
        (SCRIPT, "Blocked", "Refused", "print or exit"),
        (SCRIPT, "$branch", '"$branch"', "cannot show"),
        (SCRIPT, '"$CLAUDE_PROJECT_DIR"', "${CLAUDE_PROJECT_DIR}", "a space"),
    ],
)
def test_a_claim_of_safety_is_tested(project, propose, name, old, new, reason):
    text = GUARD + 'branch=$(git branch)\ngit -C "$CLAUDE_PROJECT_DIR" log > one.log\ngit show $branch >&2\n'
    project.write({SCRIPT: text}).hook(handler(f"true; MODE=a bash {HOOKS}/hook.sh --strict", timeout=9))
    report = propose(name, old, new, safe=True)
    assert report.fixed == 0
    assert reason in report.notices[0]


@pytest.mark.parametrize(
    ("command", "text", "is_safe"),
    [
        ("ruby hook", "puts 1 if __FILE__ == $0\n", True),
        ("ruby hook", "warn $0\n", False),
        ("ruby hook", "require_relative 'lib'\n", False),
        ("pwsh -File hook", "Get-Content $PSScriptRoot/list\n", True),
        ("pwsh -File hook", "Write-Error $MyInvocation.Line\n", False),
        ("bash hook", 'DIR="$(dirname "$0")"\ncd "$DIR/docs"\n', True),
        ("bash hook", 'DIR="$(dirname "$0")"\ncd "$DIR"\nexport DIR\n', False),
        ("lua hook", "print(1)\n", False),
        ("lua $CLAUDE_PROJECT_DIR/hook", "print(arg[0])\n", True),
        ("node hook", "require(process.env.TOOL)(process.argv[1]);\n", True),
        ("python3 hook", "import sys, tool\ntool.run(__file__, sys.argv[1:])\n", True),
        ("python3 hook", "import sys, tool\ntool.run(sys.argv)\n", False),
        ("bash hook", 'cd "$(dirname "$0")" && "$TOOL"\n', True),
        ("bash hook", 'echo "Usage: $0" >&2\n', False),
        ("bash hook", '. "$LIBRARY"\n', False),
        ("bash $CLAUDE_PROJECT_DIR/hook", '. "$LIBRARY"\n', True),
        ('. "$LIBRARY"; bash hook', "true\n", False),
    ],
)
def test_what_cannot_be_shown_is_not_safe(project, command, text, is_safe):
    project.write({"hook": text}).hook(command, event="SessionEnd")
    report = fix(project)
    assert report.fixed == is_safe
    assert [each.fix.safe for each in report.findings if each.fix] == ([] if is_safe else [False])
    assert fix(project, unsafe=True).fixed == (not is_safe)


def test_a_child_that_looks_at_its_own_path_holds_nothing_back(project):
    project.write({SCRIPT: "bash ./build\n", "build": 'echo "$0" >&2\n'}).hook(f"bash {SCRIPT}")
    assert fix(project).fixed == 1


@pytest.mark.parametrize(("start", "fixed"), [("", 1), (f". {HOOKS}/lib.sh; ", 0)])
def test_unread_code_in_a_library_counts_only_where_it_is_loaded(project, start, fixed):
    project.write({SCRIPT: f". {HOOKS}/lib.sh\n", ".claude/hooks/lib.sh": 'eval "$(tool env)"\n'})
    assert fix(project.hook(f"{start}bash $CLAUDE_PROJECT_DIR/{SCRIPT}")).fixed == fixed


def test_a_doubt_about_a_guard_holds_an_unsafe_fix_back_too(project):
    project.write({"guard.rb": "exit($0.start_with?('/') ? 0 : 2)\n"}).hook("ruby guard.rb")
    assert fix(project, unsafe=True).fixed == 0


@pytest.mark.parametrize(("old", "new"), [("Bash(rm *)", "Bash"), ("Blocked", "Refused")])
def test_a_harmless_edit_passes(project, propose, old, new):
    project.script(GUARD, permissions={"deny": ["Bash(rm *)"]})
    assert propose(SCRIPT if old in GUARD else SETTINGS, old, new).fixed == 1


@pytest.mark.parametrize("options", ["", 'ignore = ["missing-script"]', '[per-file-ignores]\n"*" = ["missing-script"]'])
def test_no_fix_brings_an_error_even_a_silenced_one(project, propose, options):
    project.script("true\n", event="SessionEnd").write({"hooklint.toml": options})
    assert "would bring on `missing-script`" in propose(SETTINGS, "hook.sh", "gone.sh").notices[0]


def test_an_error_that_broken_json_hid_does_not_hold_its_repair_back(project):
    project.write({SETTINGS: settings(f"bash {HOOKS}/gone.sh") + "// a comment\n"})
    assert [each.rule for each in fix(project, unsafe=True).findings] == ["missing-script"]


def test_a_fix_that_leaves_its_finding_is_not_made(project, propose):
    project.script(GUARD)
    report = propose(SCRIPT, "publish", "publish")
    assert report.fixed == 0
    assert "would still stand" in report.notices[0]


def test_a_locked_index_is_no_success(project):
    project.write({SCRIPT: GUARD}).hook(f"{HOOKS}/hook.sh")
    os.chmod(SCRIPT, 0o644)
    report = fix(project.commit().write({".git/index.lock": ""}), unsafe=True)
    assert (report.fixed, report.fails) == (0, True)
    assert "git's index was not changed" in report.notices[0]


def test_a_read_only_file_holds_no_other_back(project):
    project.write({SCRIPT: WEAK_GUARD}).hook("bash .claude/hooks/hook.sh")
    os.chmod(SCRIPT, 0o555)
    report = fix(project, unsafe=True)
    assert (report.fixed, report.notices) == (1, (f"{SCRIPT}:4: not fixed, since the file is read-only",))


@pytest.mark.parametrize("folder", ["node_modules/kit", "vendor", "tools/.venv/bin"])
def test_a_dependency_is_not_edited(project, folder):
    project.write({f"{folder}/guard.sh": WEAK_GUARD}).hook(f'bash "$CLAUDE_PROJECT_DIR"/{folder}/guard.sh')
    assert fix(project, unsafe=True).fixed == 0
    assert project.read(f"{folder}/guard.sh") == WEAK_GUARD


@pytest.mark.parametrize(("distance", "is_shown"), [(0, False), (1, False), (2, True), (3, True)])
def test_a_diff_near_a_secret_applies(project, distance, is_shown):
    text = WEAK_GUARD.replace("exit 1\n", "exit 1" + "\n" * distance + f" # {TOKEN}\n")
    project.write({SCRIPT: text}).hook("bash .claude/hooks/hook.sh").commit()
    done = project.cli("check", "--diff", "--unsafe-fixes")
    assert TOKEN not in done.stdout
    assert ("a diff cannot hold" not in done.stderr) == is_shown
    project.write({"fix.patch": done.stdout}).git("apply", "fix.patch")
    assert project.read(SCRIPT) == (text.replace("exit 1", "exit 2") if is_shown else text)
    assert project.read(SETTINGS) == settings(f"bash {HOOKS}/hook.sh")


def test_a_diff_with_nothing_that_it_can_show_still_fails(project):
    done = project.script(GUARD).hook(f"bash .claude/hooks/hook.sh {TOKEN}").cli("check", "--diff")
    assert (done.returncode, done.stdout) == (1, f"# Left out: the fix for relative-script-path at {SETTINGS}:9\n")


def test_many_fixes_take_few_trials(project, monkeypatch):
    trials = []
    monkeypatch.setattr(keeper, "Trial", lambda *given, real=keeper.Trial: trials.append(1) or real(*given))
    joins = '. "$CLAUDE_PROJECT_DIR/$(dirname "$0")/hook.sh"\n'
    project.write({SCRIPT: GUARD, ".claude/hooks/joins.sh": joins})
    project.hook(*(handler(f"bash .claude/hooks/{'hook' if n % 3 else 'joins'}.sh {n}") for n in range(300)))
    report = fix(project)
    assert (report.fixed, len(report.notices), len(trials)) == (200, 100, 2)
    commands = [each["command"] for each in json.loads(project.read(SETTINGS))["hooks"]["PreToolUse"][0]["hooks"]]
    assert commands[:2] == ["bash .claude/hooks/joins.sh 0", f"bash {HOOKS}/hook.sh 1"]
