"""Files as people really save them give the findings of the plain form, at the right columns."""

import json
import os
import subprocess
import sys

import pytest

from tests.projects import GUARD, HOOKS, SETTINGS, WEAK_GUARD, Project, handler, settings

COMMAND = "echo 'caf\u00e9 \U0001f600' >&2; bash $CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh"
DATA = json.loads(settings(handler(COMMAND, timeout=5000), matcher="Bash|write"))
FORMS = {
    "plain": json.dumps(DATA, indent=2, ensure_ascii=False),
    "escaped": json.dumps(DATA, indent=2).replace("/", "\\/"),
    "tabs": json.dumps(DATA, indent="\t", ensure_ascii=False),
    "minified": json.dumps(DATA, separators=(",", ":"), ensure_ascii=False),
    "crlf": json.dumps(DATA, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
}
PYTHON = (
    'import json, sys\nif "\u00e9" in json.load(sys.stdin)["tool_input"]["command"]:\n'
    '\tprint("\U0001f6ab Blocked", file=sys.stderr); sys.exit(1)\n'
)
JAVASCRIPT = (
    'const e = JSON.parse(require("fs").readFileSync(0));\n'
    'if (/\u00e9/.test(e.tool_input.command)) { console.error("\U0001f6ab Blocked"); process.exit(1) }\n'
)


def marked(text, finding):
    return text.split("\n")[finding.line - 1][finding.column - 1 : finding.end_column - 1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", FORMS)
def test_settings(project, form, encoding):
    project.write({SETTINGS: FORMS[form].encode(encoding), ".claude/hooks/hook.sh": GUARD})
    assert [marked(FORMS[form], each) for each in project.findings()] == ["write", "$CLAUDE_PROJECT_DIR", "5000"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_an_encoding_that_the_client_refuses_is_named(project, encoding):
    [finding] = project.write({SETTINGS: settings("date").encode(encoding)}).findings()
    assert (finding.rule, encoding.upper() in finding.message) == ("invalid-json", True)


@pytest.mark.parametrize("content", [b"", b" \n", b'{"model": "caf\xe9"}'])
def test_empty_or_latin_1_settings(project, content):
    assert project.write({SETTINGS: content}).findings() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("suffix", "text", "call"), [(".py", PYTHON, "sys.exit(1)"), (".js", JAVASCRIPT, "process.exit(1)")]
)
def test_scripts(project, suffix, text, call, newline, encoding):
    project.script(text.replace("\n", newline).encode(encoding), suffix)
    assert [marked(text, each) for each in project.findings()] == [call]


def test_a_crlf_shell_script_is_still_analysed(project):
    assert project.script(WEAK_GUARD.replace("\n", "\r\n")).rules() == ["bad-shebang", "exit-1-does-not-block"]


@pytest.mark.parametrize(
    "change",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("  ", "\t"),
    ],
)
def test_frontmatter(project, change):
    text = change(
        "---\ndescription: Use when: caf\u00e9\nargument-hint: [a] [b]\nhooks:\n  Stop:\n    - hooks:\n"
        "      - type: command\n        command: date\n        timeout: 5000\n---\n"
    )
    assert [marked(text, each) for each in project.write({".claude/skills/a/SKILL.md": text}).findings()] == ["5000"]


def test_spaces_and_other_letters_in_paths(project):
    inner = Project(project.root / "My Pr\u00f6ject [1]").write({".claude/hooks/g\u00fc ard.sh": WEAK_GUARD})
    inner.hook('"$CLAUDE_PROJECT_DIR/.claude/hooks/g\u00fc ard.sh"').commit()
    assert [each.path for each in project.findings()] == ["My Pr\u00f6ject [1]/.claude/hooks/g\u00fc ard.sh"]


@pytest.mark.parametrize(
    ("entry", "rules"),
    [
        ('powershell -NoProfile -ExecutionPolicy Bypass -File "$CLAUDE_PROJECT_DIR/.claude/hooks/a.ps1"', []),
        ('pwsh -File "$CLAUDE_PROJECT_DIR/.claude/hooks/gone.ps1"', ["missing-script"]),
        (handler('& "$env:CLAUDE_PROJECT_DIR\\.claude\\hooks\\a.ps1"', shell="powershell"), []),
        ('python.exe "$CLAUDE_PROJECT_DIR\\.claude\\hooks\\a.py"', ["exit-1-does-not-block"]),
        ("%CLAUDE_PROJECT_DIR%/.claude/hooks/a.ps1", ["unexpanded-variable"]),
        ('node "C:\\Users\\me\\hooks\\a.js"', ["machine-specific-path"]),
    ],
)
def test_windows_commands(project, entry, rules):
    project.write({".claude/hooks/a.ps1": "exit 0\r\n", ".claude/hooks/a.py": PYTHON}).hook(entry)
    assert project.failing() == rules


def test_a_read_only_tree(project):
    project.write({".claude/hooks/hook.sh": WEAK_GUARD}).hook(f"bash {HOOKS}/hook.sh")
    os.chmod(".claude/hooks/hook.sh", 0o444)
    done = project.cli("check", "--fix", "--unsafe-fixes")
    assert (done.returncode, project.read(".claude/hooks/hook.sh")) == (1, WEAK_GUARD)
    assert "read-only" in done.stderr


def test_without_a_git_program(project):
    project.script(WEAK_GUARD).commit()
    assert [each["rule"] for each in project.json("check", env={"PATH": ""})["findings"]] == ["exit-1-does-not-block"]


@pytest.mark.parametrize("header", [b"", b"# coding: latin-1\n", b"#!/bin/python3\n# -*- coding: latin-1 -*-\n"])
@pytest.mark.parametrize("line", [b"# refus\xe9\n", b"word = 'refus\xe9'\n", "word = 'refus\u00e9'\n".encode()])
def test_latin_1_is_reported_where_python_refuses_it(project, header, line):
    project.script(header + line, ".py")
    starts = subprocess.run([sys.executable, ".claude/hooks/hook.py"], capture_output=True).returncode == 0
    if sys.version_info >= (3, 14) and not header and line.startswith(b"#"):
        starts = False  # this Python overlooks it in a comment, but the hook may be run by an earlier one
    assert project.rules() == ([] if starts else ["script-syntax-error"])
