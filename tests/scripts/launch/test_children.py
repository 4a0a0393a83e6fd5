"""Hooks that work through child processes, npm and logging, and their faulty twins."""

import json

import pytest

from tests.projects import GUARD, HOOKS
from tests.rules.test_false_alarms import READ_PY

NODE = 'const { execFile, spawn } = require("child_process");\n'
REPLY = 'console.log(JSON.stringify({ systemMessage: "Hello" }));\n'
NPM_RUN = 'cd "$CLAUDE_PROJECT_DIR" && {}npm run guard'


@pytest.mark.parametrize(
    ("event", "text"),
    [
        (
            "PreToolUse",
            """const child = spawn("bash", [__dirname + "/guard.sh"], { stdio: "inherit" });
child.on("close", (code) => process.exit(code));
child.on("exit", () => clearTimeout(undefined));""",
        ),
        (
            "WorktreeCreate",
            """process.stdin.resume().on("end", () =>
  execFile("git", ["fetch"], () => execFile("git", ["worktree"], () =>
  execFile("npm", ["ci"], () => console.log("/tmp/tree")))));""",
        ),
        ("WorktreeCreate", 'spawn("git", ["worktree"]).stdout.on("end", () => console.log("/tmp/tree"));'),
        ("SessionEnd", 'spawn("npm", ["run", "backup"], { detached: true }).unref();'),
        ("PreToolUse", 'execFile(__dirname + "/optional.sh", (error) => {});'),
    ],
    ids=["two listeners", "nested callbacks", "the end of a stream", "a detached child", "an optional script"],
)
def test_a_working_child(project, event, text):
    assert project.write({".claude/hooks/guard.sh": GUARD}).script(NODE + text, ".js", event=event).rules() == []


def test_stdin_is_ready_when_another_file_waits_for_it(project):
    project.write({".claude/hooks/io.js": "exports.take = () => process.stdin.read();\n"})
    assert project.script('process.stdin.on("readable", require("./io.js").take);\n', ".js").rules() == []


@pytest.mark.parametrize(
    ("prefix", "scripts", "files", "rules"),
    [
        ("", {}, {}, ["polluted-json"]),
        ("npm_config_loglevel=silent ", {}, {}, []),
        ("", {}, {".npmrc": "loglevel=silent\n"}, []),
        ("", {"preguard": "make"}, {}, []),
    ],
)
def test_npm_is_followed_unless_something_else_has_a_say(project, prefix, scripts, files, rules):
    package = json.dumps({"scripts": {"guard": "node guard.js", **scripts}})
    assert (
        project.write({"package.json": package, "guard.js": REPLY, **files}).hook(NPM_RUN.format(prefix)).rules()
        == rules
    )


def test_npms_banner_is_no_reason(project):
    project.write({"package.json": json.dumps({"scripts": {"guard": "eslint index.js"}})})
    assert project.hook(NPM_RUN.format("") + " || exit 2").rules() == []


@pytest.mark.parametrize(
    "setup",
    [
        "log.addHandler(out)\nlog.addHandler(logging.StreamHandler())",
        'if event.get("agent_id"):\n    log.addHandler(out)\nlog.addHandler(logging.StreamHandler())',
    ],
)
def test_a_log_that_may_go_to_stderr(project, setup):
    start = "import logging\nlog = logging.getLogger()\nout = logging.StreamHandler(sys.stdout)\n"
    assert project.script(f'{READ_PY}{start}{setup}\nlog.error("No")\nsys.exit(2)\n', ".py").rules() == []


def test_a_relative_path_inside_python_gets_no_fix(project):
    text = 'import subprocess, sys\nsys.exit(subprocess.run("bash .claude/hooks/guard.sh", shell=True).returncode)\n'
    (finding,) = project.write({".claude/hooks/guard.sh": GUARD}).script(text, ".py").findings()
    assert (finding.rule, finding.fix) == ("relative-script-path", None)


def test_anchoring_a_sourced_file_is_unsafe(project):
    (finding,) = project.write({"lib.sh": "name=shop\n"}).script("source ./lib.sh\n").findings()
    assert (finding.rule, finding.fix.safe) == ("relative-script-path", False)


def test_a_relative_command_is_not_blamed_on_its_script(project):
    project.write({".claude/hooks/guard.sh": GUARD}).script('cd "$(dirname "$0")" && bash ./guard.sh\n')
    assert project.hook("bash .claude/hooks/hook.sh").rules() == ["relative-script-path"]


def test_two_replies_through_one_redirection(project):
    reply = """echo '{"systemMessage": "Hello"}' >&2\n"""
    assert project.write({".claude/hooks/two.sh": reply * 2}).hook(f"bash {HOOKS}/two.sh 2>&1").rules() == [
        "polluted-json"
    ]
