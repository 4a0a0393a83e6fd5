"""What the rules and the fixes make of PowerShell. None of this needs pwsh."""

import base64

import pytest

from hooklint.scripts.analysis import Analysis, World
from tests.engine.test_fixes import fix
from tests.projects import SETTINGS, handler
from tests.scripts.analyses import gaps, hooks_of, results

SCRIPT = ".claude/hooks/guard.ps1"
PATH = f'"$CLAUDE_PROJECT_DIR/{SCRIPT}"'
READ = "$j = [Console]::In.ReadToEnd() | ConvertFrom-Json\n"
BLOCK = "[Console]::Error.WriteLine('Blocked: no'); exit 2"
TESTS = "dotnet test *> $null\nif ($LASTEXITCODE -ne 0) { [Console]::Error.WriteLine('Fix the tests'); exit 2 }\n"
CONTEXT = "@{ hookSpecificOutput = @{ hookEventName = 'SessionStart'; additionalContext = $text } } | ConvertTo-Json"


def guard(body=BLOCK, read=READ):
    return f"{read}if ($j.tool_input.command -match 'rm') {{\n  {body}\n}}\n"


def register(project, text, command=f"pwsh -File {PATH}", event="PreToolUse", **fields):
    return project.write({SCRIPT: text, "notes.md": "one\ntwo\n"}).hook(handler(command, **fields), event=event)


def analysis_of(project, world=None):
    analysis = Analysis(hooks_of(project)[0], world)
    if analysis.crash:
        raise analysis.crash
    return analysis


@pytest.mark.parametrize(
    "read",
    [
        "$raw = $input | Out-String",
        '$raw = @($input) -join "`n"',
        "$raw = ''; foreach ($line in $input) { $raw += $line }",
        "$all = @(); while (($line = [Console]::ReadLine()) -ne $null) { $all += $line }; $raw = $all -join ''",
        "$raw = (New-Object IO.StreamReader([Console]::OpenStandardInput(), [Text.Encoding]::UTF8)).ReadToEnd()",
        "$b = [IO.MemoryStream]::new(); [Console]::OpenStandardInput().CopyTo($b)\n"
        "$raw = [Text.Encoding]::UTF8.GetString($b.ToArray())",
    ],
)
def test_every_form_of_the_input_is_followed(project, read):
    text = guard(read=f"{read}\n$j = $raw | ConvertFrom-Json\n")
    assert register(project, text).rules() == []
    assert gaps(analysis_of(project)) == []
    assert register(project, text.replace("tool_input", "toolInput")).rules() == ["unknown-input-field"]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (f"pwsh {PATH}", 2),
        (f"PowerShell.exe -NOP /ExecutionPolicy Bypass -wi Hidden --file {PATH}", 2),
        (f"powershell {PATH}", 1),
        (f"pwsh -Com {PATH}", 1),
        (f"pwsh -c '&' {PATH} '; exit $LASTEXITCODE'", 2),
        (f"pwsh -ec {base64.b64encode('exit 4'.encode('utf-16-le')).decode()}", 4),
    ],
)
def test_command_lines(project, command, status):
    analysis = analysis_of(register(project, "exit 2", command))
    assert (results(analysis), gaps(analysis)) == ({(status, "")}, [])


@pytest.mark.parametrize("ending", ["[Environment]::Exit(2)", "$Host.SetShouldExit(2); exit 2"])
def test_these_get_a_2_past_the_command_option(project, ending):
    analysis = analysis_of(register(project, ending, f"pwsh -Command {PATH}"))
    assert results(analysis) == {(2, "")}


@pytest.mark.parametrize(
    ("event", "text", "rules"),
    [
        ("Stop", READ + TESTS, ["missing-stop-guard"]),
        ("Stop", READ + "if ($j.Stop_Hook_Active -eq 'true') { return }\n" + TESTS, []),
        ("SessionStart", f"$text = 'a', 'b'\n{CONTEXT}", ["invalid-output"]),
        ("SessionStart", f"$text = Get-Content $env:CLAUDE_PROJECT_DIR/notes.md\n{CONTEXT}", ["invalid-output"]),
        ("SessionStart", f"$text = Get-Content -Raw $env:CLAUDE_PROJECT_DIR/notes.md\n{CONTEXT}", []),
        ("SessionStart", f"$text = 'a'; Get-Date\n{CONTEXT}", ["polluted-json"]),
        (
            "SessionStart",
            f"$b = [Text.StringBuilder]::new(); $b.Append('a'); $text = \"$b\"\n{CONTEXT}",
            ["polluted-json"],
        ),
        ("SessionEnd", "Start-Sleep -Seconds 5", ["session-end-over-budget"]),
        ("PreToolUse", READ + f"if ($j.tool_name -ceq 'bash') {{ {BLOCK} }}", ["dead-tool-check"]),
        ("PreToolUse", "class V { [string]$R; V($r) { $this.R = $r } }\n" + guard("exit 1"), ["exit-1-does-not-block"]),
        (
            "UserPromptSubmit",
            READ + "$hit = 'a1', 'b1', 'c1', 'd1' | Where-Object { $j.prompt -match $_ }\n"
            "if ($hit) { @{ decision = 'block'; reason = $hit } | ConvertTo-Json }",
            [],
        ),
    ],
)
def test_findings(project, event, text, rules):
    assert register(project, text, event=event).rules() == rules
    assert gaps(analysis_of(project)) == []


def test_newer_operators_are_an_error_only_in_windows_powershell(project):
    assert register(project, "$a = $null ?? 1").rules() == []
    assert register(project, "$a = $null ?? 1", f"powershell -File {PATH}").rules() == ["script-syntax-error"]


def test_a_script_whose_backslashes_the_shell_eats_is_still_analysed(project):
    found = register(project, guard("exit 1"), "pwsh -File .claude\\hooks\\guard.ps1").rules()
    assert {"missing-script", "exit-1-does-not-block"} <= set(found)


@pytest.mark.parametrize(
    "text",
    [
        "Invoke-Mystery",
        "Invoke-Expression $env:CODE",
        "class V { static [void] Run() { exit 2 } }; [V]::Run()",
        "a --% b",
    ],
)
def test_what_is_not_followed_is_a_gap_and_no_finding(project, text):
    assert register(project, text).rules() == []
    assert gaps(analysis_of(project))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_script_as_windows_saves_it(project, encoding):
    register(project, "")
    (project.root / SCRIPT).write_bytes(guard("exit 1").replace("\n", "\r\n").encode(encoding))
    assert project.rules() == ["exit-1-does-not-block"]


@pytest.mark.parametrize(("command", "status"), [("RM -rf x", 2), ("ls", 0)])
def test_one_known_call_is_decided(project, command, status):
    world = World(payload={"tool_name": "Bash", "tool_input": {"command": command}})
    analysis = analysis_of(
        register(project, guard(), f'& "${{CLAUDE_PROJECT_DIR}}/{SCRIPT}"', shell="powershell"), world
    )
    assert (results(analysis), gaps(analysis)) == ({(status, "")}, [])


EVENT = "hookEventName = 'PreToolUse'"
DENY = "permissionDecision = 'deny'"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (BLOCK.replace("2", "1"), BLOCK),
        ("Write-Host 'Blocked: no' -ForegroundColor Red; exit 2", BLOCK),
        ("'Blocked: no'; exit 2", BLOCK),
        ("throw 'Blocked: no'", BLOCK),
        ("Write-Error 'Blocked: no' -ErrorAction Stop; exit 2", BLOCK),
        (f"@{{ {DENY} }} | ConvertTo-Json", f"@{{ hookSpecificOutput = @{{{EVENT}; {DENY}}} }} | ConvertTo-Json"),
        (
            f"@{{\nhookSpecificOutput = @{{ {EVENT} }}\n{DENY}\n}} | ConvertTo-Json",
            f"@{{\nhookSpecificOutput = @{{ {EVENT}; {DENY} }}\n}} | ConvertTo-Json",
        ),
        (
            f"$r = @{{}}; $r.{DENY}; $r | ConvertTo-Json",
            f"$r = @{{}}; $r.hookSpecificOutput = @{{{EVENT}; {DENY}}}; $r | ConvertTo-Json",
        ),
        (
            f"@{{ hookSpecificOutput = @{{ {DENY} }} }} | ConvertTo-Json",
            f"@{{ hookSpecificOutput = @{{ {EVENT}; {DENY} }} }} | ConvertTo-Json",
        ),
        (
            f"@{{ hookSpecificOutput = @{{ {EVENT}; {DENY} }} }}",
            f"@{{ hookSpecificOutput = @{{ {EVENT}; {DENY} }} }} | ConvertTo-Json -Depth 10",
        ),
    ],
)
def test_fixes(project, before, after):
    fix(register(project, guard(before)).root)
    assert project.read(SCRIPT) == guard(after)


def test_the_stop_guard_follows_the_read_of_the_input(project):
    fix(register(project, READ + TESTS, event="Stop").root)
    assert project.read(SCRIPT) == READ + "if ($j.stop_hook_active) { exit 0 }\n" + TESTS


@pytest.mark.parametrize("command", [".\\.claude\\hooks\\guard.ps1", f"& '{SCRIPT}'", f"& {PATH}"])
def test_paths_are_fixed_in_powershells_own_words(project, command):
    fix(register(project, guard(), command, shell="powershell").root)
    assert f'"& \\"$env:CLAUDE_PROJECT_DIR/{SCRIPT}\\""' in project.read(SETTINGS)
