"""A cache must never change an answer."""

import json
import os
import re
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hooklint.cli import entry
from hooklint.core.observation import note_mishap
from hooklint.engine import store as storage
from hooklint.engine import studying
from hooklint.engine.store import Store, open_store
from hooklint.rules import study
from tests.needs import POSIX, require
from tests.projects import GUARD, HOOKS, REPOSITORY, SETTINGS, WEAK_GUARD, Project, group, handler

A, B, LIBRARY = (f".claude/hooks/{name}" for name in ("a.sh", "b.sh", "lib.sh"))
SOURCING = f"#!/bin/bash\nsource {HOOKS}/lib.sh\n"
SECRET = "correct-horse-battery"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/hooklint"


@pytest.fixture
def analysed(monkeypatch):
    """The scripts named by the commands that have been analysed."""
    names, real = [], study.Analysis
    monkeypatch.setattr(study, "Analysis", lambda hook: names.append(hook.summary.split("/")[-1]) or real(hook))
    return names


@pytest.fixture
def check(capsys):
    def run(*arguments):
        status = entry._run(["check", *arguments])
        return status, *capsys.readouterr()

    return run


def entries(cache):
    return [path for path in cache.rglob("*") if path.is_file()]


def stored(cache):
    assert entries(cache)
    return b"".join(zlib.decompress(path.read_bytes()[16:]) for path in entries(cache))


def imports(project, *arguments):
    done = project.cli(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def two_hooks(project):
    return project.write({A: WEAK_GUARD, B: SOURCING, LIBRARY: GUARD}).hook(f"{HOOKS}/a.sh", f"{HOOKS}/b.sh")


@pytest.mark.parametrize("arguments", [[], ["check", "--format", "sarif", "--fail-on", "note"], ["--fix"]])
def test_an_unchanged_project_needs_no_engine(project, cache, arguments):
    first = two_hooks(project).commit().cli(*arguments)
    project.write({"src/main.py": "print()\n"}).git("add", "-A")
    assert not {"hooklint.engine.check", "typing", "typer"} & imports(project, *arguments)
    again = project.cli(*arguments)
    assert (again.returncode, again.stdout, again.stderr) == (1, first.stdout, first.stderr)


def test_no_cache_neither_reads_nor_writes(project, cache):
    two_hooks(project).cli("--no-cache")
    assert not cache.exists()
    project.cli()
    assert "hooklint.engine.check" in imports(project, "--no-cache")


def test_only_the_hooks_that_reach_an_edited_script_are_analysed(project, cache, analysed, check):
    two_hooks(project).commit()
    check()
    assert analysed == ["a.sh", "b.sh"]
    project.write({LIBRARY: WEAK_GUARD})
    assert "2 findings" in check()[1]
    assert analysed[2:] == ["b.sh"]
    project.hook("date", f"{HOOKS}/a.sh", f"{HOOKS}/b.sh")
    result = check()
    assert analysed[3:] == ["date"]
    assert result == check("--no-cache")


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(project, cache, check):
    two_hooks(project)
    assert check()[0] == 1
    before = os.stat(A)
    project.write({A: GUARD})
    os.utime(A, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert check()[0] == 0


def test_another_hooklint_does_not_use_the_entries(project, cache, tmp_path):
    for name in ("hooklint", "schemas"):
        shutil.copytree(REPOSITORY / name, tmp_path / "copy" / name)
    env = {"PYTHONPATH": str(tmp_path / "copy")}
    assert "use exit 2" in two_hooks(project).cli(env=env).stdout
    rule = tmp_path / "copy/hooklint/rules/exit_status/blocking.py"
    rule.write_text(rule.read_text("utf-8").replace("use exit 2", "write exit 2"), "utf-8")
    assert "write exit 2" in project.cli(env=env).stdout


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:-3], lambda data: data[:20] + data[:20:-1]])
def test_a_spoilt_entry_is_absent(project, cache, check, spoil):
    two_hooks(project)
    first = check()
    assert entries(cache)
    for path in entries(cache):
        path.write_bytes(spoil(path.read_bytes()))
    assert check() == first


def test_a_cache_that_cannot_be_written_is_no_error(project, cache, check):
    two_hooks(project)
    cache.parent.write_text("a file in the folder's place")
    assert check() == check("--no-cache")


def test_runs_at_once(project, cache):
    expected = two_hooks(project).cli("--no-cache").stdout.encode()
    runs = [subprocess.Popen([sys.executable, "-m", "hooklint"], stdout=subprocess.PIPE) for _ in range(4)]
    assert [run.communicate()[0] for run in runs] == [expected] * 4
    assert project.cli().stdout.encode() == expected


@pytest.mark.parametrize("variable", ["XDG_CACHE_HOME", "HOME"])
def test_no_cache_is_kept_in_the_project(project, monkeypatch, variable):
    require(POSIX)
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setenv(variable, str(project.root))
    two_hooks(project).commit().cli()
    assert project.git("status", "--porcelain") == ""


def test_a_folder_that_others_can_write_is_not_used(project, cache):
    require(POSIX)
    cache.mkdir(parents=True)
    assert open_store(["."])
    cache.chmod(0o777)
    assert open_store(["."]) is None


def test_it_holds_no_secret(project, cache, check):
    token = "glpat-" + "q8Zr4Tn1Wk7Vb2Xs9Lc5"
    script = f'#!/bin/bash\nDB_PASSWORD={SECRET}\necho "{{\\"additionalContext\\": \\"$DB_PASSWORD {token}\\"}}"\n'
    command = f"curl -H 'Key: {token}' -u bob:{SECRET} -d @$CLAUDE_PROJECT_DIR/x"
    project.write({A: script}).hook(f"{HOOKS}/a.sh", command, env={"DB_PASSWORD": SECRET})
    for name in ("text", "json", "sarif"):
        assert "misplaced-output-field" in check("--format", name)[1]
    assert not re.search(f"{SECRET}|{token}".encode(), stored(cache))


@pytest.mark.parametrize(
    "text",
    [
        'if [ -f "$TOKEN" ]; then source "$TOKEN"; fi\n',
        'PASSWORD=correcthorsebattery\n[[ $(jq -r .tool_input.content) == *"$PASSWORD"* ]] && exit 2\n',
    ],
)
def test_nor_one_that_a_hook_tests(project, cache, check, text):
    token = "glpat-" + "q8Zr4Tn1Wk7Vb2Xs9Lc5"
    project.write({A: text}).hook(f"bash {HOOKS}/a.sh", "date", matcher="Write", env={"TOKEN": token})
    check()
    assert not re.search(f"correcthorse|{token}".encode(), stored(cache))


def test_a_plugins_name_counts(project, cache, check):
    project.write({"core.py": "run = print\n", "hooks/guard.py": "from shop.core import run\n"})
    project.write(
        {"hooks/hooks.json": json.dumps({"hooks": {"Stop": [group('python3 "$CLAUDE_PLUGIN_ROOT"/hooks/guard.py')]}})}
    )
    for name, status in (("other", 0), ("shop", 1), ("other", 0)):
        project.write({".claude-plugin/plugin.json": json.dumps({"name": name})})
        assert check()[0] == status


def test_it_stays_bounded(cache, monkeypatch):
    monkeypatch.setattr(storage, "_FOLDERS", 2)
    monkeypatch.setattr(storage, "_FOLDER_BYTES", 5000)
    store = Store(str(cache))
    for number in range(100):
        store.save(number, os.urandom(1000))
    store.save("large", os.urandom(6000))
    assert sum(path.stat().st_size for path in entries(cache)) <= 10_000
    assert (len(store.load(99)), store.load(0), store.load("large")) == (1000, None, None)


def test_what_may_go_otherwise_next_time_is_not_kept(project, cache, check, monkeypatch):
    two_hooks(project)
    made, real = [], study.Analysis
    monkeypatch.setattr(study, "Analysis", lambda hook: made.append(note_mishap()) or real(hook))
    check()
    check()
    assert len(made) == 4


@pytest.mark.parametrize("is_apart", [False, True])
def test_dropped_analyses_and_workers_give_the_same_answer(project, cache, check, monkeypatch, is_apart):
    project.write({A: WEAK_GUARD, B: SOURCING, LIBRARY: TEXTS[3]})
    project.hook(*(f"{HOOKS}/{name}.sh {number}" for number in range(5) for name in "abc")).commit()
    expected = check("--no-cache", "--format", "json")
    monkeypatch.setattr(studying, "_KEPT_ALIVE", 4)
    monkeypatch.setattr(studying, "_WORTH_WORKERS", 0 if is_apart else 1000)
    assert check("--format", "json") == expected
    assert check("--format", "json", ".") == expected


TEXTS = [
    GUARD,
    WEAK_GUARD,
    SOURCING,
    '#!/bin/bash\ncase "$(jq -r .tool_input.command)" in *"rm -rf"*) echo No >&2; exit 2 ;; esac\n',
    '#!/bin/bash\n[ "$(jq -r .tool_name)" = Write ] || exit 0\necho No >&2\nexit 2\n',
    "#!/bin/bash\nif jq -r .tool_input.file_path | grep -q lock; then echo No >&2; exit 2; fi\n",
    f'#!/bin/bash\nfor f in {HOOKS}/more/*.sh; do bash "$f" || exit; done\n',
    '#!/bin/bash\necho "export STAGE=1" >> "$CLAUDE_ENV_FILE"\n',
    '#!/bin/bash\nif [ -n "$STAGE" ]; then echo No >&2; exit 2; fi\n',
    WEAK_GUARD.replace("exit 1", "exit 1  # hooklint: ignore[exit-1-does-not-block]"),
    GUARD.replace("\n", "\r\n"),
]
SCRIPTS = st.sampled_from([A, B, LIBRARY, ".claude/hooks/more/c.sh"])
COMMANDS = st.sampled_from([f"{HOOKS}/a.sh", f"bash {HOOKS}/b.sh", ".claude/hooks/a.sh", "npm run -s guard", "date"])
GROUPS = st.builds(group, COMMANDS.map(handler), matcher=st.sampled_from(["Bash", "Write", "bash"]))
CONFIGURATIONS = st.fixed_dictionaries(
    {"hooks": st.dictionaries(st.sampled_from(["PreToolUse", "Stop", "SessionStart"]), st.lists(GROUPS, max_size=3))},
    optional={
        "env": st.just({"STAGE": ""}),
        "permissions": st.sampled_from([{"allow": ["Bash"]}, {"allow": ["Bash"], "deny": ["Bash(rm -rf *)"]}]),
    },
).map(json.dumps)
OTHERS = {
    "hooklint.toml": ['ignore = ["exit-1-does-not-block"]', 'platforms = ["windows"]', 'exclude = ["sub/"]'],
    ".gitignore": ["*.sh", "sub/", "lib.sh"],
    "package.json": [json.dumps({"scripts": {"guard": f"bash {name}"}}) for name in (A, B)],
    ".claude/skills/s/SKILL.md": [
        "---\nname: s\n---\n",
        "---\nhooks:\n  Stopp: [{hooks: [{type: command, command: date}]}]\n---\n",
    ],
    ".zshrc": [""],
}
CONFIGURED = st.sampled_from([SETTINGS, ".claude/settings.local.json", f"sub/{SETTINGS}"])
EDITS = st.one_of(
    st.tuples(st.just("write"), SCRIPTS, st.sampled_from(TEXTS)),
    st.tuples(st.just("write"), CONFIGURED, CONFIGURATIONS),
    st.sampled_from([("write", name, text) for name, texts in OTHERS.items() for text in texts]),
    st.tuples(st.just("remove"), SCRIPTS | CONFIGURED | st.sampled_from(list(OTHERS))),
    st.tuples(st.just("mode"), SCRIPTS, st.sampled_from([0o644, 0o755])),
    st.tuples(st.just("link"), SCRIPTS, st.sampled_from(["lib.sh", "nowhere"])),
    st.sampled_from(
        [("git", "add", "-A"), ("git", "rm", "-rq", "--cached", "--ignore-unmatch", "-f", ".claude/hooks")]
    ),
    st.just(("baseline",)),
)


def make(project, check, kind, *details):
    if kind in ("git", "baseline"):
        project.git(*details) if details else check("--write-baseline")
        return
    path = Path(details[0])
    if kind != "mode":
        path.unlink(missing_ok=True)
    if kind == "write":
        project.write({details[0]: details[1]})
    elif kind == "mode" and path.exists():
        path.chmod(details[1])
    elif kind == "link" and os.name != "nt" and path.parent.exists():
        path.symlink_to(details[1])


@settings(max_examples=int(os.environ.get("HOOKLINT_EXAMPLES", "40")))
@given(st.lists(EDITS, min_size=4, max_size=10), CONFIGURATIONS, st.booleans())
def test_after_any_edits_cached_and_fresh_results_agree(
    tmp_path_factory, monkeypatch, cache, check, edits, configuration, is_repository
):
    project = Project(tmp_path_factory.mktemp("edited"))
    monkeypatch.chdir(project.root)
    project.write({SETTINGS: configuration, A: TEXTS[3], B: SOURCING, LIBRARY: WEAK_GUARD})
    if is_repository:
        project.commit()
    for edit in [("write", "README.md", ""), *edits]:
        if is_repository or edit[0] != "git":
            make(project, check, *edit)
            assert check("--format", "json") == check("--format", "json", "--no-cache")
