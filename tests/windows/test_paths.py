"""Drive letters, backslashes and network shares."""

import json
import os
import string
import subprocess

import pytest

import hooklint
from hooklint.project.files import Files
from hooklint.project.paths import absolute, native
from tests.lsp_client import Editor
from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD, Project, handler, settings

EXIT_1 = "exit-1-does-not-block"
MANIFEST = ".claude-plugin/plugin.json"
SPELLINGS = {
    "native": str,
    "forward": lambda path: path.as_posix(),
    "small drive": lambda path: str(path)[0].lower() + str(path)[1:],
    "git bash": lambda path: f"/{path.drive[0].lower()}{path.as_posix()[2:]}",
}


@pytest.fixture(params=SPELLINGS)
def spell(request):
    return SPELLINGS[request.param]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"c:\a\..\b", "C:/b"),
        (r"\\?\c:\a", "C:/a"),
        (r"\\?\UNC\server\share\a", "//server/share/a"),
        (r"\\server\share\a", "//server/share/a"),
    ],
)
def test_a_path_has_one_spelling(path, expected):
    assert absolute(path) == expected


@pytest.mark.parametrize(
    ("path", "expected"), [("/c/a", "C:/a"), ("/d", "D:/"), (r"c:\a", "C:/a"), ("/cd/a", "/cd/a"), ("c/a", "c/a")]
)
def test_git_bash_paths(path, expected):
    assert native(path) == expected


@pytest.mark.parametrize("name", ["./..\\outside.json", "..\\outside.json", "{outside}", "\\{rootless}"])
def test_a_manifest_cannot_name_a_file_outside(project, name):
    text = settings("echo hidden-word", matcher="bash")
    outside = Project(project.root.parent).write({"outside.json": text}).root / "outside.json"
    name = name.format(outside=outside, rootless=str(outside)[3:])
    project.write({MANIFEST: json.dumps({"name": "a", "hooks": name})})
    assert "outside the plugin" in project.cli("check", "--verbose").stdout
    assert "hidden-word" not in project.cli("check", "--fix", "--unsafe-fixes").stdout
    assert outside.read_bytes() == text.encode()


def test_a_command_cannot_name_a_script_outside(project):
    outside = Project(project.root.parent).write({"outside.sh": WEAK_GUARD})
    project.hook(handler("bash", args=["${CLAUDE_PROJECT_DIR}/.claude\\..\\..\\outside.sh"]))
    assert "publish" not in project.cli("check", "--fix", "--unsafe-fixes").stdout
    assert outside.read("outside.sh") == WEAK_GUARD


@pytest.fixture
def shares_touched(monkeypatch):
    """Stands in for the network: no path on a share gets through to the system."""
    touched = []

    def guarded(real):
        def call(path=".", *arguments, **options):
            if str(path).replace("\\", "/").startswith("//"):
                touched.append(path)
                raise FileNotFoundError(path)
            return real(path, *arguments, **options)

        return call

    for name in ("stat", "lstat", "listdir", "scandir"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    for name in ("realpath", "lexists", "exists", "isdir", "isfile", "islink"):
        monkeypatch.setattr(os.path, name, guarded(getattr(os.path, name)))
    return touched


def test_only_the_projects_own_share_is_looked_at(shares_touched):
    files = Files()
    foreign = files.resolve(r"\\other.invalid\share\a", "//own.invalid/share/project")
    assert (files.may_exist(foreign), files.real(foreign), files.names(foreign)) == (True, foreign, frozenset())
    files.exists(files.resolve("a", "//own.invalid/share/project"))
    assert shares_touched == ["//own.invalid/share/project/a"]


def test_a_check_contacts_no_share_that_a_project_names(project, shares_touched):
    share = r"\\server.invalid\share"
    rules = {"additionalDirectories": [share], "deny": ["Read(.env)"], "allow": [f"Bash(cat {share}\\a)"]}
    local = settings(handler("bash", args=[f"{share}\\a.sh"]), permissions=rules)
    manifest = json.dumps({"name": "a", "hooks": f"{share}\\hooks.json", "skills": share})
    project.write({SETTINGS: local, ".claude/settings.local.json": local, MANIFEST: manifest}).findings()
    assert shares_touched == []


def test_a_mistake_in_the_options_is_named(project):
    done = project.script(GUARD).write({"hooklint.toml": "ignor = []\n"}).cli("check")
    assert "unknown option `ignor`" in done.stderr


@pytest.mark.parametrize("form", ["native", "forward", "small drive", "relative"])
def test_exclude_takes_a_path(project, form):
    Project(project.root / "old/app").script(WEAK_GUARD)
    pattern = "old\\app" if form == "relative" else SPELLINGS[form](project.root / "old/app")
    assert project.cli("check").returncode == 1
    assert project.cli("check", "--exclude", pattern).returncode == 0


def test_the_users_folder_is_known_in_any_case(project):
    home = Project(project.root.parent / "home").hook("bash ~/.claude/hooks/gone.sh")
    as_named = hooklint.check(home.root / ".claude")
    assert [each.rule for each in as_named] == ["missing-script"]
    assert [each.rule for each in hooklint.check(str(home.root / ".claude").lower())] == ["missing-script"]


def test_the_editors_spelling_of_a_drive(project, monkeypatch):
    home = Project(project.root.parent / "home").write({".claude/hooks/hook.sh": WEAK_GUARD})
    home.hook("bash ~/.claude/hooks/hook.sh", "bash .claude/hooks/of-each-project.sh")
    editor, drive = Editor(home.root), home.root.drive
    as_python = editor.uri
    monkeypatch.setattr(editor, "uri", lambda name: as_python(name).replace(drive, f"{drive[0].lower()}%3A", 1))
    editor.open(SETTINGS)
    editor.open(".claude/hooks/hook.sh")
    assert editor.rules(".claude/hooks/hook.sh") == [EXIT_1]
    assert "missing-script" not in editor.rules(SETTINGS)
    assert editor.close() == 0


def test_a_personal_hook_may_name_a_script_in_any_spelling(project, spell):
    outside = Project(project.root.parent / "tools").write({"guard.sh": GUARD})
    project.write({"guard.sh": WEAK_GUARD})

    def failing(path):
        return project.write({".claude/settings.local.json": settings(f"bash '{path}'")}).failing()

    assert failing(spell(outside.root / "guard.sh")) == []
    assert failing(spell(outside.root / "gone.sh")) == ["missing-script"]
    assert EXIT_1 in failing(spell(project.root / "guard.sh"))
    assert failing("/usr/bin/of-git-bash.sh") == []


def decision(project, *call):
    return project.json("decide", *call)["decision"]


def test_a_rule_names_a_drive_in_posix_form(project, spell):
    data = Project(project.root.parent / "data").write({"a": ""}).root
    rule = f"Read(/{SPELLINGS['git bash'](data)}/**)"
    project.write({".env": "", SETTINGS: json.dumps({"permissions": {"deny": [rule, "Read(./.env)"]}})})
    for path in (data / "a", project.root / ".env"):
        assert decision(project, "Bash", f"cat '{spell(path)}'") == "deny"
        assert decision(project, "Read", spell(path)) == "deny"
    assert decision(project, "Read", spell(project.root / "a")) == "allow"


def test_a_condition_holds_for_a_native_path(project):
    project.hook(handler("true", **{"if": "Edit(src/**)"}), matcher="Edit")
    for path, fires in (("src\\a", True), ("lib\\a", False)):
        listed = project.json("list", "PreToolUse", "--tool", "Edit", "--set", f"tool_input.file_path={path}")
        assert listed["hooks"][0]["fires"] is fires


def test_decide_does_not_guess_what_a_hook_makes_of_backslashes(project):
    name = "os.path.basename(json.load(sys.stdin)['tool_input']['file_path'])"
    project.script(f"import json, os, sys\nsys.exit(2 if {name} == '.env' else 0)\n", ".py", matcher="Read")
    assert decision(project, "Read", ".env") == "unknown"


def test_decide_follows_a_hook_from_script_to_script(project):
    project.write({".claude/hooks/lib.sh": "exit 2\n"})
    project.script(f'. "$(dirname "$0")/lib.sh"\n. {HOOKS}/gone.sh\n')
    assert decision(project, "Bash", "ls") == "deny"


@pytest.fixture
def drive(project):
    """The project as the root of a drive of its own."""
    letter = next(f"{each}:" for each in string.ascii_uppercase[10:] if not os.path.exists(f"{each}:/"))
    subprocess.run(["subst", letter, project.root], capture_output=True)
    if not os.path.isdir(f"{letter}/"):
        pytest.skip("needs a `subst` that works")
    yield f"{letter}/"
    subprocess.run(["subst", letter, "/d"], check=True)


def test_a_project_at_the_root_of_a_drive(project, drive):
    project.script(WEAK_GUARD).write({"hooklint.toml": "[levels]\nexit-1-does-not-block = 'error'\n"})
    findings = project.json("check", cwd=drive)["findings"]
    assert [(each["rule"], each["severity"], each["path"]) for each in findings] == [
        (EXIT_1, "error", ".claude/hooks/hook.sh")
    ]
