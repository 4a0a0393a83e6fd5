"""Each small rule about scripts on further forms of its fault, and on what only looks like it."""

import pytest

from tests.projects import handler

PYTHON = "import json, os, re, subprocess, sys\nfrom pathlib import Path\nevent = json.load(sys.stdin)\n"
NODE = (
    'const fs = require("fs"), path = require("path"), child = require("child_process");\n'
    'const raw = fs.readFileSync(0, "utf8"), event = JSON.parse(raw);\n'
)
START = {".sh": "", ".py": PYTHON, ".js": NODE}


def count(project, rule, suffix, code, **registration):
    found = project.script(START[suffix] + code + "\n", suffix, **registration).rules(select=[rule, "internal-error"])
    assert set(found) <= {rule}
    return len(found)


@pytest.mark.parametrize(
    ("suffix", "code", "expected"),
    [
        (".sh", 'c=$(jq -r .tool_input.command); [[ $c =~ "^git push" ]] && exit 2', 1),
        (".sh", 'c=$(jq -r .tool_input.command); [[ $c =~ "dropdb|flushall" ]] && exit 2', 1),
        (".sh", "c=$(jq -r .tool_input.command); [[ $c =~ git\\s+push ]] && exit 2", 1),
        (".sh", 'c=$(jq -r .tool_input.command); [[ $c =~ "rm -rf *" ]] && exit 2', 0),
        (".sh", "jq -r .tool_input.command | grep -Fq 'dropdb|flushall' && exit 2", 1),
        (".sh", "jq -r .tool_input.file_path | grep -q '^src/' && exit 2", 1),
        (".sh", 'f=$(jq -r .tool_input.file_path); case ${f#"$PWD"/} in src/*) exit 2;; esac', 0),
        (".sh", 'f=$(jq -r .tool_input.file_path); case $(basename "$f") in .env) exit 2;; esac', 0),
        (".py", "import fnmatch\nif fnmatch.fnmatch(event['tool_input']['file_path'], 'src/*'): sys.exit(2)", 1),
        (".py", "if re.search('*.pem', event['tool_input']['file_path']): sys.exit(2)", 1),
        (".py", "if re.match('--force', event['tool_input']['command']): sys.exit(2)", 1),
        (".py", "if re.match('git push', event['tool_input']['command']): sys.exit(2)", 0),
        (".py", "if Path(event['tool_input']['file_path']).name == '.env': sys.exit(2)", 0),
        (".py", "if os.path.relpath(event['tool_input']['file_path']).startswith('src/'): sys.exit(2)", 0),
        (".js", 'if (new RegExp("\\bdropdb\\b").test(event.tool_input.command)) process.exit(2);', 1),
        (".js", 'if (path.relative(event.cwd, event.tool_input.file_path).startsWith("src/")) process.exit(2);', 0),
    ],
)
def test_dead_pattern(project, suffix, code, expected):
    assert count(project, "dead-pattern", suffix, code, matcher="Bash|Write") == expected


@pytest.mark.parametrize(
    ("suffix", "code", "expected"),
    [
        (".sh", 'grep -qF "$(jq -r .tool_input.command)" .claude/refused.txt && exit 2', 1),
        (".sh", '[ -f "$(pwd)/.claude/freeze" ] && exit 2', 1),
        (".sh", '[ -f "$(git rev-parse --show-toplevel)/.claude/freeze" ] && exit 2', 0),
        (".sh", '[ -f "${CLAUDE_PROJECT_DIR:-.}/.claude/freeze" ] && exit 2', 0),
        (".sh", "[ -f package.json ] && exit 2", 0),
        (".sh", "[ -f .claude/verbose ] && date >&2\ngrep -q publish && exit 2", 0),
        (".py", "if os.path.exists(os.path.join(os.getcwd(), '.claude', 'freeze')): sys.exit(2)", 1),
        (".py", "if (Path.cwd() / '.claude/freeze').exists(): sys.exit(2)", 1),
        (".py", "if (Path(event.get('cwd', '.')) / '.claude/freeze').exists(): sys.exit(2)", 1),
        (".js", 'if (fs.existsSync(path.join(event.cwd, ".claude", "freeze"))) process.exit(2);', 1),
        (".js", 'if (fs.existsSync(path.join(__dirname, "freeze"))) process.exit(2);', 0),
    ],
)
def test_relative_state_path(project, suffix, code, expected):
    assert count(project, "relative-state-path", suffix, code) == expected


@pytest.mark.parametrize(
    ("suffix", "code", "expected"),
    [
        (".sh", "input=$(cat); INPUT=$input python3 -c 'pass'", 1),
        (".sh", 'input=$(cat); [ ${#input} -lt 100000 ] && notify "$input"', 0),
        (".sh", 'input=$(cat); jq .cwd <<< "$input"', 0),
        (".sh", 'notify "$(jq -r .tool_input.file_path)"', 0),
        (".py", "subprocess.run(['notify', json.dumps(event)])", 1),
        (".py", "subprocess.run(['notify'], env={**os.environ, 'EVENT': json.dumps(event)})", 1),
        (".js", 'child.spawnSync("notify", [raw]);', 1),
        (".js", 'child.spawnSync("notify", [], { input: raw });', 0),
    ],
)
def test_input_in_argv_or_env(project, suffix, code, expected):
    assert count(project, "input-in-argv-or-env", suffix, code, event="PostToolUse", matcher="Edit") == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("cat <<EOF\nRun `npm test` first.\nEOF", 1),
        ("cat <<'EOF'\nRun `npm test` first.\nEOF", 0),
        ('echo "See `docs/style.md` first."', 1),
        ('echo "Run `git status` first."', 1),
        ('echo "On `git branch --show-current`."', 0),
        ('name() { echo shop; }\necho "In `name`."', 0),
        ('ls | awk "{print $1}"', 1),
        ('node -e "const n = 1; console.log(\\`${n}\\`)"', 1),
        ('n=1; node -e "console.log($n)"', 0),
        ("node -e \"console.log('$HOME $MY_TEAM')\"", 0),
        ("node -e 'console.log(1)' \"$file\"", 0),
    ],
)
def test_shell_expands_text(project, code, expected):
    assert count(project, "shell-expands-text", ".sh", code, event="SessionStart") == expected


@pytest.mark.parametrize(
    ("suffix", "code", "expected"),
    [
        (".sh", '[ "$(jq .stop_hook_active)" = true ] && exit 0\nclaude -p "Review"', 1),
        (".sh", '[ -n "$IN_REVIEW" ] && exit 0\nclaude -p "Review"', 1),
        (".sh", 'mkdir /tmp/review.lock || exit 0\nclaude -p "Review"', 0),
        (".sh", 'cd /tmp && claude -p "Review"', 0),
        (".sh", """claude -p "Review" --settings '{"disableAllHooks": true}'""", 0),
        (".py", "if not os.getenv('IN'): subprocess.run(['claude', '-p', 'x'], env={**os.environ, 'IN': '1'})", 0),
        (
            ".py",
            "e = os.environ.copy()\ne['IN'] = '1'\nif not os.getenv('IN'): subprocess.run(['claude', '-p'], env=e)",
            0,
        ),
        (".js", 'child.spawn("claude", ["-p", "x"], { detached: true, stdio: "ignore" }).unref();', 1),
        (".js", 'if (!process.env.IN) child.execSync("claude -p x", { env: { ...process.env, IN: "1" } });', 0),
    ],
)
def test_hook_starts_itself(project, suffix, code, expected):
    assert count(project, "hook-starts-itself", suffix, code, event="Stop") == expected


@pytest.mark.parametrize(
    ("advice", "expected"),
    [
        ("Run ALLOW=1 git push", 1),
        ("Prefix the command with ALLOW=1", 1),
        ("Use `ALLOW=1 <command>`", 1),
        ("Ask the user to set ALLOW=1 in settings.json", 0),
        ("Start again with ALLOW=1 claude", 0),
    ],
)
def test_unreachable_bypass(project, advice, expected):
    test = '!process.env.ALLOW && event.tool_input.command.includes("push")'
    code = f'if ({test}) {{ console.error("{advice}"); process.exit(2); }}'
    assert count(project, "unreachable-bypass", ".js", code) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (handler("bash -lc 'format-file'"), 1),
        (handler("npx tsc --noEmit"), 1),
        (handler("uv run pytest -q"), 1),
        (handler("npm test", **{"async": True}), 0),
        (handler('npx eslint "$(jq -r .tool_input.file_path)"'), 0),
        (handler("case $(jq -r .tool_input.file_path) in *.ts) npx tsc;; esac"), 0),
    ],
)
def test_slow_hook_per_call(project, written, expected):
    project.hook(written, event="PostToolUse", matcher="Edit|Write")
    assert len(project.rules(select=["slow-hook-per-call"])) == expected
