import json
import os

import pytest

import hooklint
from hooklint.engine.targets import Setup, Workspace
from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD, Project, settings

BROKEN = settings("date", matcher="bash")
SKILL = (
    "---\nname: a\ndescription: b\nhooks:\n  PreToolUse:\n    - matcher: bash\n"
    "      hooks:\n        - type: command\n          command: date\n---\n"
)
READ = {
    SETTINGS: BROKEN,
    ".claude/settings.local.json": BROKEN,
    ".claude/skills/a/SKILL.md": SKILL,
    ".claude/commands/sub/a.md": SKILL,
    ".claude/agents/a.md": SKILL,
    "packages/web/.claude/settings.json": BROKEN,
    "plugins/a/hooks/hooks.json": BROKEN,
    "plugins/a/extra.json": BROKEN,
    "plugins/a/skills/b/SKILL.md": SKILL,
    "plugins/bare/hooks/hooks.json": settings('cat "${CLAUDE_PLUGIN_ROOT}/x"', matcher="bash"),
}
LEFT_ALONE = {
    ".gitignore": "build/\nsettings.local.json\n",
    "plugins/a/.claude-plugin/plugin.json": json.dumps({"name": "a", "hooks": "./extra.json"}),
    "build/.claude/settings.json": BROKEN,
    "node_modules/x/.claude/settings.json": BROKEN,
    "tests/fixtures/x/.claude/settings.json": BROKEN,
    "templates/.claude/settings.json": BROKEN,
    "shop-fixtures/.claude/settings.json": BROKEN,
    ".backup/.claude/settings.json": BROKEN,
    ".cursor/hooks.json": BROKEN,
    ".gemini/settings.json": BROKEN,
    "other/hooks/hooks.json": '{"version": 1, "hooks": {"beforeShellExecution": [{"command": "x"}]}}',
}


def paths(*arguments, **options):
    return sorted(each.path for each in hooklint.check(arguments, **options))


@pytest.mark.parametrize("with_git", [True, False])
def test_what_is_read(project, with_git):
    project.write(READ | LEFT_ALONE)
    if with_git:
        project.commit()
    assert paths() == sorted(READ)


def test_a_sub_project_has_its_own_root(project):
    Project(project.root / "web").script(WEAK_GUARD)
    assert paths() == ["web/.claude/hooks/hook.sh"]


def test_arguments(project):
    project.write({".claude/hooks/a.sh": WEAK_GUARD, "tools/b.sh": WEAK_GUARD, "unrelated.py": "", "package.json": "{"})
    project.hook(f"{HOOKS}/a.sh", '"$CLAUDE_PROJECT_DIR"/tools/b.sh')
    both = [".claude/hooks/a.sh", "tools/b.sh"]
    assert paths(SETTINGS) == paths(project.root) == paths(".", ".claude") == paths(*both) == both
    assert paths("tools/b.sh") == paths(project.root / "tools") == ["tools/b.sh"]
    assert paths("unrelated.py", "package.json") == []


def test_a_script_argument_shows_faults_in_its_registration(project):
    project.write({".claude/hooks/a.sh": GUARD}).hook(
        "$CLAUDE_PROJECT_DIR/.claude/hooks/a.sh", "cat $CLAUDE_PROJECT_DIR/x"
    )
    assert [(each.rule, each.line) for each in hooklint.check(".claude/hooks/a.sh")] == [("unquoted-path-variable", 9)]


def test_home_is_read_only_when_asked(project):
    home = Project(project.root.parent / "home")
    home.write({".claude/hooks/a.sh": WEAK_GUARD}).hook("~/.claude/hooks/a.sh", "~/.claude/hooks/gone.sh")
    inside = Project(home.root / "work")
    assert paths() == paths(inside.root) == []
    expected = ["exit-1-does-not-block", "missing-script"]
    assert [each.rule for each in hooklint.check(user=True)] == expected
    assert [each.rule for each in hooklint.check(home.root / SETTINGS)] == expected


def test_dotfiles_as_user_settings(project):
    project.write({"claude/settings.json": settings("~/.claude/hooks/a.sh"), "claude/hooks/a.sh": WEAK_GUARD})
    assert paths() == []
    assert (
        paths("claude/settings.json")
        == paths(options={"user-settings": ["claude/settings.json"]})
        == ["claude/hooks/a.sh"]
    )


def test_worktrees_and_submodules(project):
    project.script(WEAK_GUARD).commit()
    project.git("worktree", "add", "-q", "../tree")
    outer = Project(project.root.parent / "outer").write({"README": ""}).commit()
    outer.git("submodule", "add", "-q", str(project.root), "module")
    assert paths("../tree") == ["../tree/.claude/hooks/hook.sh"]
    assert paths(outer.root) == ["../outer/module/.claude/hooks/hook.sh"]


def test_a_linked_claude_folder(project):
    elsewhere = Project(project.root.parent / "elsewhere").script(WEAK_GUARD)
    os.symlink(elsewhere.root / ".claude", ".claude")
    assert paths() == [".claude/hooks/hook.sh"]
    project.commit()
    assert paths() == [".claude/hooks/hook.sh"]


def test_one_broken_file_hides_nothing(project):
    project.script(WEAK_GUARD).write(
        {".claude/settings.local.json": b"\xff\xfe\x00", ".claude/agents/a.md": "---\nhooks: [\n---\n"}
    )
    assert project.rules() == ["invalid-frontmatter", "exit-1-does-not-block", "invalid-json"]


def test_a_stray_file_without_the_hooks_wrapper(project):
    stray = '{"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "date"}]}]}'
    assert project.write({".claude/hooks/hooks.json": stray}).rules() == ["misplaced-hooks"]


def test_many_files_of_one_project_are_checked_in_one_pass(project):
    names = [f".claude/hooks/{letter}.sh" for letter in "abcdefgh"]
    project.write(dict.fromkeys(names, WEAK_GUARD)).hook(*(f'"$CLAUDE_PROJECT_DIR"/{name}' for name in names))
    assert len(Workspace(Setup()).targets(project.root / name for name in names)) == 1
    assert [each["path"] for each in project.json("check", *names[:7])["findings"]] == names[:7]
    project.cli("check", "--fix", "--unsafe-fixes", *names[:7])
    assert [project.read(name) == WEAK_GUARD for name in names] == [False] * 7 + [True]


def test_many_repositories_are_fixed_side_by_side(project):
    repositories = [Project(project.root / letter).script(WEAK_GUARD).commit() for letter in "abcdefg"]
    assert project.cli("check", "--fix", "--unsafe-fixes").returncode == 0
    assert {each.read(".claude/hooks/hook.sh") for each in repositories} == {WEAK_GUARD.replace("exit 1", "exit 2")}


@pytest.mark.parametrize("before", ["", "description: " + "long " * 2000 + "\n"], ids=["first", "late"])
@pytest.mark.parametrize("key", ["hooks", '"hooks"'])
def test_hooks_are_found_wherever_they_stand_in_the_frontmatter(project, before, key):
    hooks = f"{key}:\n  Stopp:\n    - hooks: []\n"
    assert project.write({".claude/skills/a/SKILL.md": f"---\n{before}{hooks}---\n"}).rules() == ["unknown-event"]


@pytest.mark.parametrize("named", ["shared", "shared/guard.sh"])
def test_a_script_is_found_by_the_path_behind_its_link(project, named):
    project.write({"shared/guard.sh": WEAK_GUARD}).hook(f"{HOOKS}/guard.sh")
    (project.root / ".claude/hooks").symlink_to("../shared")
    assert [each["rule"] for each in project.json("check", named)["findings"]] == ["exit-1-does-not-block"]


@pytest.mark.parametrize(("broken", "named"), [("team.json", "team.json"), (SETTINGS, ".claude/hooks/hook.sh")])
def test_broken_json_never_passes_a_named_file(project, broken, named):
    project.script(WEAK_GUARD).write({broken: '{"hooks": {"Stop": []},}'})
    assert [each["rule"] for each in project.json("check", named)["findings"]] == ["invalid-json"]


@pytest.mark.parametrize("named", ["tsconfig.json", "README.md"])
def test_a_named_file_that_has_nothing_to_do_with_hooks(project, named):
    project.write({SETTINGS: "{,}", "README.md": "# Shop\n", "tsconfig.json": '// Aliases\n{"paths": {"hooks": []}}'})
    assert project.json("check", named)["findings"] == []


def test_an_untracked_project_in_a_skipped_folder_is_read_only_when_named(project):
    project.write({".gitignore": "copy/\n"}).commit()
    broken = settings("date", matcher="bash")
    project.write({f"tests/{name}/{SETTINGS}": broken for name in ("app", "copy")})
    assert project.rules() == []
    assert [each["path"] for each in project.json("check", "tests")["findings"]] == [f"tests/app/{SETTINGS}"]


def test_a_linked_claude_folder_without_settings(project):
    skill = SKILL.replace("matcher: bash", "matcher: Bash").replace("date", f"'bash {HOOKS}/a.sh'")
    outside = Project(project.root.parent / "dotfiles").write({"skills/a/SKILL.md": skill, "hooks/a.sh": WEAK_GUARD})
    os.symlink(outside.root, ".claude")
    assert project.rules() == ["exit-1-does-not-block"]


@pytest.mark.parametrize("folder", ["plugins/template-engine", "plugins/scaffold", "packages/test"])
def test_a_package_may_have_any_name(project, folder):
    project.write({f"{folder}/{SETTINGS}": BROKEN}).git("init", "-q")
    assert paths() == [f"{folder}/{SETTINGS}"]


@pytest.mark.parametrize("pattern", [".claude/", "**/.claude/*", "*.json"])
def test_the_ignored_settings_of_a_sub_project(project, pattern):
    project.write({f"app/{SETTINGS}": BROKEN, ".gitignore": pattern}).commit()
    assert paths() == [f"app/{SETTINGS}"]


def test_the_clients_own_folder_may_be_elsewhere(project, monkeypatch):
    Project(project.root.parent / "home").write({SETTINGS: BROKEN, "work/settings.json": BROKEN})
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(project.root.parent / "home/work"))
    assert paths() == []
    assert paths(user=True) == ["../home/work/settings.json"]
    assert [each["path"] for each in project.json("list", "--user")["hooks"]] == ["../home/work/settings.json"]


def marketplace(*entries):
    return {".claude-plugin/marketplace.json": json.dumps({"name": "m", "plugins": entries}, indent=2)}


def test_hooks_in_a_marketplace_run_from_their_plugin(project):
    hooks = json.loads(settings('bash "${CLAUDE_PLUGIN_ROOT}/a.sh"'))["hooks"]
    sources = ["./weak", "./right", {"source": "github", "repo": "a/b"}]
    project.write(marketplace(*({"name": "a", "source": source, "hooks": hooks} for source in sources)))
    project.write({"weak/a.sh": WEAK_GUARD, "right/a.sh": GUARD, "hooklint.toml": 'platforms = ["linux"]'})
    assert paths() == paths(".claude-plugin/marketplace.json") == paths("weak/a.sh") == ["weak/a.sh"]
    assert " in 3 hooks " in project.cli("check").stdout


def test_a_marketplace_makes_a_bare_folder_a_plugin(project):
    project.write(marketplace({"name": "a", "source": "./a"}, {"name": "b", "source": "./b", "skills": ["./one"]}))
    project.write({"a/skills/x/SKILL.md": SKILL, "b/one/SKILL.md": SKILL})
    assert paths() == ["a/skills/x/SKILL.md", "b/one/SKILL.md"]


def test_a_marketplace_may_repeat_the_file_that_loads_anyway(project):
    project.write(marketplace({"name": "a", "source": "./a", "hooks": "./hooks/hooks.json"}))
    assert project.write({"a/hooks/hooks.json": settings("true")}).rules() == []


@pytest.mark.parametrize("name", ["hooks/hooks.json", ".claude-plugin/marketplace.json"])
def test_broken_json_without_a_manifest(project, name):
    assert project.write({name: settings("date")[:-3]}).rules() == ["invalid-json"]


@pytest.mark.parametrize("manifest", ["gemini-extension.json", ".codex-plugin/plugin.json"])
def test_another_agents_plugin_is_left_alone(project, manifest):
    assert project.write({"hooks/hooks.json": BROKEN, manifest: "{}"}).rules() == []


def test_links_in_a_circle_are_followed_once(project):
    project.write({".claude/commands/v1.2/a/b/c/d/e.md": SKILL})
    for number in range(30):
        os.symlink(".", f".claude/commands/link{number}")
    assert paths() == [".claude/commands/v1.2/a/b/c/d/e.md"]


@pytest.mark.parametrize(
    ("name", "is_personal"), [("dotfiles", True), ("my.dotfiles", True), ("dotfiles-manager", False)]
)
def test_only_a_dotfiles_folder_is_personal(project, name, is_personal):
    assert Workspace(Setup()).project(f"{project.root}/{name}", "project").is_personal == is_personal
