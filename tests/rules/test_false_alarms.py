"""Shapes of working code, modelled on real repositories, that a rule could mistake for a fault."""

import json

import pytest

from tests.projects import HOOKS, INTERPRETERS, SETTINGS, group, settings

ALLOW = '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}'
READ_JS = 'const input = JSON.parse(require("fs").readFileSync(0, "utf8"));\n'
READ_PY = "import json, sys\nevent = json.load(sys.stdin)\n"
SCRIPTS = {
    "an allow list in a function": (
        ".sh",
        "PreToolUse",
        f"""command=$(jq -r .tool_input.command)
is_safe() {{ for known in ls pwd; do [[ "$1" == "$known"* ]] && return 0; done; return 1; }}
if is_safe "$command"; then echo '{ALLOW}'; fi
""",
    ),
    "a stdin reader that first asks whether the stream has ended": (
        ".js",
        "Stop",
        """const read = () => new Promise((resolve) => {
  if (process.stdin.readableEnded) return resolve("{}");
  let text = "";
  process.stdin.on("data", (chunk) => { text += chunk; });
  process.stdin.on("end", () => resolve(text));
});
read().then((text) => {
  if (JSON.parse(text).stop_hook_active) return;
  console.log(JSON.stringify({ decision: "block", reason: "Run the tests" }));
});
""",
    ),
    "another agent's event name on that agent's path": (
        ".py",
        "SessionStart",
        """import json, os
name = "BeforeAgent" if os.path.exists("/opt/other-agent") else "SessionStart"
print(json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": "Hello"}}))
""",
    ),
    "a variable that is assigned by a computed name": (
        ".sh",
        "PreToolUse",
        """set -u
input=$(cat)
take() { printf -v "$1" %s "$(jq -r "$2" <<<"$input")"; }
take command .tool_input.command
[[ "$command" == *publish* ]] && { echo Blocked >&2; exit 2; }
exit 0
""",
    ),
    "a branch behind a flag that is not passed": (
        ".py",
        "Stop",
        """import argparse, sys
parser = argparse.ArgumentParser()
parser.add_argument("--strict", action="store_true")
if parser.parse_args().strict:
    print("Not finished", file=sys.stderr)
    sys.exit(2)
""",
    ),
    "lines of a file, read after the input": (
        ".js",
        "PreToolUse",
        READ_JS
        + """const lines = require("readline").createInterface({ input: require("fs").createReadStream("log") });
lines.on("line", (line) => require("fs").appendFileSync("copy", line + input.cwd));
""",
    ),
    "a second field name as a fallback": (
        ".py",
        "PostToolUse",
        READ_PY
        + """if "tool_response" in event:
    result = event["tool_response"]
else:
    result = event.get("tool_output")
open("log", "a").write(str(result))
""",
    ),
    "a reply whose field a spread overrides": (
        ".js",
        "SessionStart",
        """const base = { hookEventName: "Other" };
const own = { hookEventName: "SessionStart", additionalContext: "Hello" };
console.log(JSON.stringify({ hookSpecificOutput: { ...base, ...own } }));
""",
    ),
    "a jq program with its own function": (
        ".sh",
        "SessionStart",
        """jq -n 'def reply(c): {hookSpecificOutput: {hookEventName: "SessionStart", additionalContext: c}};
  reply("Hello")'
""",
    ),
    "an environment variable as the fallback for an input field": (
        ".js",
        "SessionEnd",
        """let text = "";
process.stdin.on("data", (chunk) => { text += chunk.substring(0, 9000 - text.length); });
process.stdin.on("end", () => {
  if (JSON.parse(text).transcript_path || process.env.CLAUDE_TRANSCRIPT_PATH) process.exit(0);
});
""",
    ),
    "replies of tasks that are loaded by name": (
        ".py",
        "Stop",
        READ_PY
        + """import importlib
answer = importlib.import_module(open("task").read()).run(event)
reply = {}
if answer.get("decision") == "block":
    reply["decision"] = "block"
    reply["reason"] = answer["reason"]
print(json.dumps(reply))
""",
    ),
    "a mailbox that is emptied as it is delivered": (
        ".js",
        "Stop",
        """const fs = require("fs");
const mail = [];
for (const name of fs.readdirSync("inbox")) {
  mail.push(fs.readFileSync(`inbox/${name}`, "utf8"));
  fs.unlinkSync(`inbox/${name}`);
}
if (mail.length > 0) console.log(JSON.stringify({ decision: "block", reason: mail.join("") }));
""",
    ),
    "nulls that a recursive helper removes": (
        ".py",
        "PreToolUse",
        """import json
def prune(table):
    for key in list(table):
        if table[key] is None:
            del table[key]
        elif isinstance(table[key], dict):
            prune(table[key])
reply = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": None}}
prune(reply)
print(json.dumps(reply))
""",
    ),
    "an event name that is dug out with grep": (
        ".sh",
        "PreToolUse",
        """field() { echo "$1" | grep -oE "\\"$2\\": *\\"[^\\"]*" | sed 's/.*"//'; }
input=$(head -c 9000)
rest=$(wc -c)
[ "$(field "$input" hook_event_name)" = PreToolUse ] && exit 0
echo '{"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "Done"}}'
""",
    ),
    "a block that ends once the transcript shows a tool call": (
        ".py",
        "Stop",
        READ_PY
        + """if '"tool_use"' not in open(event["transcript_path"]).read():
    print(json.dumps({"decision": "block", "reason": "Run the review skill"}))
""",
    ),
    "a callback that only logs": (
        ".js",
        "Notification",
        'require("child_process").exec("say done", (error) => { if (error) console.error(error); });\n',
    ),
}


@pytest.mark.parametrize("shape", SCRIPTS)
def test_working_script(project, shape):
    suffix, event, text = SCRIPTS[shape]
    assert project.script(text, suffix, event=event).failing() == []


def test_a_path_that_is_made_relative_before_it_is_compared(project):
    text = """path=$(jq -r .tool_input.file_path)
path=${path#"$CLAUDE_PROJECT_DIR"/}
if [[ "$path" == src/* ]]; then echo Blocked >&2; exit 2; fi
"""
    assert project.script(text, matcher="Edit|Write").failing() == []


def test_a_variable_that_the_settings_define(project):
    project.script('echo "$CLAUDE_TEAM_NAME" >> log\n', event="SessionStart", env={"CLAUDE_TEAM_NAME": "shop"})
    assert project.rules() == []


def test_a_null_that_a_library_returns_only_with_another(project):
    library = """exports.next = () => {
  const stage = require("fs").existsSync("stage") ? require("fs").readFileSync("stage", "utf8") : null;
  return { stage, prompt: require("fs").existsSync("stage") ? "Go on" : null };
};
"""
    text = """const { stage, prompt } = require("./stages").next();
console.log(JSON.stringify({ systemMessage: stage ? prompt : "Done" }));
"""
    assert project.write({".claude/hooks/stages.js": library}).script(text, ".js").failing() == []


def test_one_script_for_two_events(project):
    text = READ_PY + 'if event["hook_event_name"] == "UserPromptSubmit":\n    print(event["prompt"][:9])\n'
    hooks = {event: [group(f"python3 {HOOKS}/hook.py")] for event in ("UserPromptSubmit", "SessionEnd")}
    assert project.script(text, ".py").write({SETTINGS: json.dumps({"hooks": hooks})}).failing() == []


@pytest.mark.parametrize(
    "content",
    [
        {"permissions": {"allow": ["Read(C:\\Users\\me\\notes\\**)"]}},
        {"feedbackSurveyState": {"lastShownTime": 1}},
    ],
)
def test_settings_that_the_client_accepts(project, content):
    assert project.write({SETTINGS: json.dumps(content)}).failing() == []


def test_a_reply_is_not_blamed_for_a_wrong_registration(project):
    text = """echo '{"hookSpecificOutput": {"hookEventName": "Setup"}}'\n"""
    assert project.script(text, event="SessionStart", matcher="init").failing() == ["dead-matcher"]


def test_an_unset_variable_with_a_fallback_path(project):
    command = 'S="${CLAUDE_SKILL_DIR}/a.sh"; [ -f "$S" ] || S=$(ls "$HOME"/skills/*/a.sh | head -1); sh "$S"'
    assert project.hook(command).failing() == []


@pytest.mark.parametrize(
    ("suffix", "arguments"),
    [
        (".js", "const [, ...words] = process.argv.slice(2);\nconst name = words[0];"),
        (".js", 'const name = require("minimist")(process.argv)._[3];'),
        (".py", "import json, sys\n_, _, *words = sys.argv\nname = words[0]"),
    ],
)
def test_a_subcommand_picks_the_event(project, suffix, arguments):
    clause = {
        ".js": 'if (name === "{}") console.log(JSON.stringify({}));',
        ".py": 'if name == "{}": print(json.dumps({}))',
    }
    replies = {
        word: json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": "Hello"}})
        for word, event in (("start", "SessionStart"), ("prompt", "UserPromptSubmit"))
    }
    project.script("\n".join([arguments, *(clause[suffix].format(*each) for each in replies.items())]), suffix)
    command = f"{INTERPRETERS[suffix]} {HOOKS}/hook{suffix} hook start"
    assert project.hook(command, event="SessionStart").failing() == []
    is_followed = "minimist" not in arguments
    assert project.hook(command, event="UserPromptSubmit").failing() == ["invalid-output"] * is_followed


def test_a_template_folder_with_a_suffix(project):
    assert project.write({f"template-de/{SETTINGS}": settings(f"{HOOKS}/absent.sh")}).rules() == []


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".js", "console.log(JSON.stringify({ reason: null }, (key, value) => value ?? undefined));"),
        (".js", "console.log = console.error;\nconsole.log('Blocked: no');\nprocess.exit(2);"),
        (".py", "import io, json, sys\nsys.stdin = io.StringIO(sys.stdin.read())\njson.load(sys.stdin)"),
        (".py", "import json\nr = {'reason': None}\nfor k in list(r):\n    del r[k.strip()]\nprint(json.dumps(r))"),
        (".sh", "shopt -s nocasematch\n[[ $(jq -r .tool_name) == bash ]] || exit 0\necho No >&2\nexit 2"),
        (".sh", 'while getopts m: o; do mode=$OPTARG; done\nif [ "$mode" = old ]; then echo Blocked >&2; exit 1; fi'),
        (
            ".js",
            READ_JS + "let v = input;\nfor (const k of where().split('.')) v = v[k];\nif (v.command) process.exit(2);",
        ),
        (
            ".js",
            READ_JS
            + (
                "const t = input.tool_input;\nfor (const c of [t.cmd, "
                "t.command, t.line, t.text]) if (c) process.exit(2);"
            ),
        ),
    ],
)
def test_less_common_idioms(project, suffix, text):
    project.script(text + "\n", suffix).hook(f"{INTERPRETERS[suffix]} {HOOKS}/hook{suffix} -m new")
    assert project.failing() == []


def test_another_agents_hooks_beside_a_plugin(project):
    hooks = {"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "./check.sh"}]}}
    assert project.write({".claude-plugin/plugin.json": '{"name": "a"}', "hooks.json": json.dumps(hooks)}).rules() == []


def test_a_helper_that_reads_stdin_only_without_arguments(project):
    project.write({".claude/hooks/one.sh": 'if [ -n "$1" ]; then ls "$1"; else cat; fi >> log\n'})
    assert project.script(f'bash {HOOKS}/one.sh "$(jq -r .cwd)"\n').failing() == []


def test_an_allow_list_late_in_a_long_script(project):
    filler = "".join(f"const step{n} = String({n});\n" for n in range(600))
    checks = "".join(f"  if (/danger{n}/.test(command)) return false;\n" for n in range(12))
    text = f"""{READ_JS}{filler}function isSafe(command) {{\n{checks}  return command.startsWith("ls ");\n}}
if (input.tool_input.command.includes("sudo")) {{ console.error("No"); process.exit(2); }}
if (isSafe(input.tool_input.command)) console.log('{ALLOW}');
"""
    assert project.script(text, ".js").failing() == []


def test_a_cached_reader_with_branches_reads_once(project):
    text = """import functools, json, sys
@functools.cache
def event():
    data = json.load(sys.stdin)
    if not data.get("cwd"):
        return {}
    return data
if event().get("tool_name") == "Bash" and "publish" in event()["tool_input"]["command"]:
    print("Use CI", file=sys.stderr)
    sys.exit(1)
"""
    assert project.script(text, ".py").failing() == ["exit-1-does-not-block"]


def test_a_search_that_has_just_succeeded(project):
    text = """set -e
file=$(jq -r '.tool_input.file_path // .tool_input.notebook_path')
for pattern in TODO FIXME; do
  if grep -q "$pattern" "$file"; then BETWEEN; found=$(grep -n "$pattern" "$file"); echo "$found" >&2; exit 2; fi
done
"""
    for between, rules in ((":", []), ('prettier -w "$file" >&2', ["accidental-exit-status"])):
        assert project.script(text.replace("BETWEEN", between), event="PostToolUse", matcher="Edit").rules() == rules
