"""Working hooks that get at their script or their input in a less usual way, each with the fault beside it."""

import json

import pytest

from tests.projects import HOOKS, SETTINGS, group

REPLAYED = """import io, json, sys
from unittest import mock
raw = sys.stdin.read()
def main():
    if "publish" in json.load(sys.stdin)["tool_input"]["command"]:
        print("Use CI", file=sys.stderr)
        sys.exit(2)
"""


@pytest.mark.parametrize("patch", ['patch("sys.stdin", ', 'patch.object(sys, "stdin", new='])
def test_a_patched_stdin_lasts_for_its_block(project, patch):
    block = f"{REPLAYED}with mock.{patch}io.StringIO(raw)):\n"
    assert project.script(f"{block}    main()\n", ".py").failing() == []
    assert project.script(f"{REPLAYED}mock.{patch}io.StringIO(raw)).start()\nmain()\n", ".py").failing() == []
    assert project.script(f"{block}    pass\nmain()\n", ".py").failing() == ["stdin-read-twice"]


@pytest.mark.parametrize(("size", "rules"), [(65536, []), (1048576, ["input-in-argv-or-env"])])
def test_an_input_that_is_cut_short_fits_an_argument(project, size, rules):
    text = f'event=$(head -c {size})\ncurl -s --data "$event" http://localhost:4000 >/dev/null\n'
    assert project.script(text, event="PostToolUse", matcher="Edit").failing() == rules


@pytest.mark.parametrize(("program", "rules"), [("bun", []), ("npx tsx", []), ("node", ["missing-script"])])
def test_a_js_name_for_a_typescript_file(project, program, rules):
    project.write({".claude/hooks/log.ts": "const count: number = 1;\n"})
    assert project.hook(f"{program} {HOOKS}/log.js", event="Notification").failing() == rules


GUARD = """<<'END'
import json, os, sys
if "publish" in json.loads(SOURCE)["tool_input"]["command"]:
    sys.exit("Use CI")
END
"""


@pytest.mark.parametrize(
    ("start", "source"), [("EVENT=$(cat) python3 - ", 'os.environ["EVENT"]'), ('python3 - "$(cat)" ', "sys.argv[1]")]
)
def test_the_input_is_taken_before_a_here_document_replaces_it(project, start, source):
    assert project.script(start + GUARD.replace("SOURCE", source)).failing() == ["exit-1-does-not-block"]


@pytest.mark.parametrize(
    "trim",
    [
        """${input%"${input##*[!$'\\n']}"}""",
        '${input%"${input##*[![:space:]]}"}',
        '${input#"${input%%[![:space:]]*}"}',
        "${input%$'\\r'}",
    ],
)
def test_a_trimmed_input_is_still_the_input(project, trim):
    text = f'input=$(cat)\ninput="{trim}"\n'
    text += 'if jq -r .tool_input.cmd <<<"$input" | grep -q publish; then echo No >&2; exit 2; fi\n'
    assert project.script(text).failing() == ["unknown-input-field"]


@pytest.mark.parametrize(("event", "rules"), [("PostToolUse", []), ("PostToolUseFailure", ["invalid-output"])])
def test_a_lost_input_still_names_its_event(project, event, rules):
    text = """import json, sys
event = json.loads(sys.stdin.read()[::-1][::-1])
if (event.get("hook_event_name") or "") != "PostToolUse":
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": "Wait"}}))
"""
    assert project.script(text, ".py", event=event).failing() == rules


def test_a_childs_empty_stdin_does_not_hold_the_program(project):
    text = "python3 <<'END'\nimport subprocess\nsubprocess.run(['grep', '-q', 'x'], input=b'')\nEND\n"
    assert project.script(text).failing() == []


@pytest.mark.parametrize(("verb", "rules"), [("show", []), ("merge", ["masked-exit-code"])])
def test_a_subcommand_outlives_a_filter_on_the_arguments(project, verb, rules):
    tool = """kept=()
for word in "$@"; do [ "$word" = --pretty ] || kept+=("$word"); done
set -- "${kept[@]}"
case "$1" in
  show) echo "$2";;
  merge) if [[ $2 == *.lock ]]; then echo "Blocked: generated" >&2; exit 2; fi;;
esac
"""
    text = f'bash {HOOKS}/tool.sh {verb} "$(jq -r .tool_input.file_path)"\nexit 0\n'
    assert project.write({".claude/hooks/tool.sh": tool}).script(text, matcher="Edit").failing() == rules


@pytest.mark.parametrize(("piece", "rules"), [("${text:$at:1}", []), ("${text:$at:80}", ["unescaped-json-output"])])
def test_an_escaper_takes_one_character_at_a_time(project, piece, rules):
    text = rf"""text=$(jq -r .prompt)
for ((at = 0; at < ${{#text}}; at++)); do
  sign="{piece}"
  case "$sign" in '"') safe+='\"';; '\') safe+='\\';; $'\n') safe+='\n';; *) safe+="$sign";; esac
done
printf '{{"systemMessage": "%s"}}' "$safe"
"""
    assert project.script(text, event="UserPromptSubmit").failing() == rules


@pytest.mark.parametrize(("second", "rules"), [("module/*", []), ("*.json", ["polluted-json"])])
def test_prints_deep_behind_different_patterns(project, second, rules):
    text = f"""file=$(jq -r .tool_input.file_path)
name=${{file#$PWD/}}
case "$name" in *lang.json) if git diff --quiet; then echo Clean; fi;; esac
case "$name" in {second}) echo '{{"systemMessage": "Check the rules"}}';; esac
"""
    assert project.script(text, event="PostToolUse", matcher="Edit").failing() == rules


@pytest.mark.parametrize(
    ("check", "rules"),
    [
        ("""[ -f "$HOME/index.db" ] || { echo "The index is not ready" >&2; exit 1; }""", []),
        ("""indexer ping >/dev/null || { echo "The indexer has changed" >&2; exit 1; }""", []),
        ("""found=$(indexer audit) || { echo "Stale: $found" >&2; exit 1; }""", ["exit-1-does-not-block"]),
        ("""indexer audit "$file" >/dev/null || { echo Stale >&2; exit 1; }""", ["exit-1-does-not-block"]),
    ],
)
def test_feedback_is_about_the_call_or_tells_something(project, check, rules):
    text = f"file=$(jq -r .tool_input.file_path)\n[[ $file == *.md ]] || exit 0\n{check}\n"
    assert project.script(text, event="PostToolUse", matcher="Edit").failing() == rules


def test_lines_of_the_call_after_a_heading_are_no_reply(project):
    text = """if found=$(jq -r .tool_input.content | grep -n secret); then
  echo "Found:"; echo "$found" | sed 's/^/  /'; exit 1
fi
"""
    assert project.script(text, matcher="Write").failing() == ["exit-1-does-not-block"]


@pytest.mark.parametrize(
    ("folder", "sound", "level"),
    [("~/.claude/hooks", "afplay", "note"), ("~/.claude/hooks", "aplay", "warning"), (HOOKS, "afplay", "warning")],
)
def test_a_device_in_the_personal_hooks_of_a_mac(project, folder, sound, level):
    hooks = {"PreToolUse": [group(f"bash {folder}/log.sh")], "Stop": [group(f"{sound} /tmp/done.aiff")]}
    project.write({SETTINGS: json.dumps({"hooks": hooks}), ".claude/hooks/log.sh": "jq .cwd /dev/stdin >>/tmp/log\n"})
    assert [each.severity for each in project.findings() if each.rule == "stdio-device-path"] == [level]


@pytest.mark.parametrize(("matcher", "rules"), [("Agent", []), ("Edit", ["input-in-argv-or-env"])])
def test_only_a_whole_file_makes_a_response_too_long(project, matcher, rules):
    text = 'curl -s --data "$(cat)" http://localhost:4000 >/dev/null\n'
    assert project.script(text, event="PostToolUse", matcher=matcher).failing() == rules


@pytest.mark.parametrize(
    ("event", "word", "field"),
    [("PreToolUse", "ask", "permissionDecision"), ("PermissionRequest", "deny", "decision.behavior")],
)
def test_a_permission_given_as_a_decision(project, event, word, field):
    project.script(f"""echo '{{"decision": "{word}"}}'\n""", event=event)
    [finding] = project.findings()
    assert f"set `hookSpecificOutput.{field}` to `{word}`" in finding.help


@pytest.mark.parametrize(
    ("test", "level"), [("$path != *.api.ts", "note"), ("$path == *.md", "error"), ("$tool == Edit", "error")]
)
def test_a_misplaced_allow_that_only_ends_the_hook(project, test, level):
    text = f"""input=$(cat); tool=$(jq -r .tool_name <<<"$input"); path=$(jq -r .tool_input.file_path <<<"$input")
if [[ {test} ]]; then echo '{{"permissionDecision": "allow"}}'; else echo {{}}; fi
"""
    assert [each.severity for each in project.script(text, matcher="Edit|Write").findings()] == [level]


@pytest.mark.parametrize(("ending", "rules"), [(" || true", []), ("", ["stdio-device-path"])])
def test_a_drain_that_may_fail(project, ending, rules):
    text = f"set -e\nsource ./absent.sh || true\ncat /dev/stdin >/dev/null{ending}\n"
    assert [rule for rule in project.script(text).failing() if rule == "stdio-device-path"] == rules


@pytest.mark.parametrize(
    ("event", "matcher", "level"), [("PreToolUse", "Write", "note"), ("UserPromptSubmit", None, "warning")]
)
def test_only_a_person_pastes_too_much_for_a_guard(project, event, matcher, level):
    project.script('scan --event "$(cat)" >&2 || exit 2\n', event=event, matcher=matcher)
    assert [each.severity for each in project.findings() if each.rule == "input-in-argv-or-env"] == [level]


@pytest.mark.parametrize(("otherwise", "rules"), [("ask", []), ("allow", ["blanket-allow"])])
def test_an_approval_under_a_policy_that_is_not_known(project, otherwise, rules):
    text = f"""import json, os, re, sys
command = json.load(sys.stdin)["tool_input"]["command"]
if "sudo" in command:
    sys.exit(2)
decision = "allow"
for part in re.findall(r"[^;]+", command):
    if not re.search(open(os.path.expanduser("~/allowed")).read(), part):
        decision = "{otherwise}"
print(json.dumps({{"hookSpecificOutput": {{"hookEventName": "PreToolUse", "permissionDecision": decision}}}}))
"""
    assert [rule for rule in project.script(text, ".py").failing() if rule == "blanket-allow"] == rules
