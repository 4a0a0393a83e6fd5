"""The PowerShell models, held against pwsh. It starts slowly, so one process runs all the corners."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from hooklint.core.source import Source
from hooklint.scripts.analysis import Analysis, World, language_named
from hooklint.scripts.ir import ParseError
from tests.scripts.analyses import hooks_of, results
from tests.scripts.differential.harness import Program, _leaves_room, hold

pytestmark = pytest.mark.skipif(os.name == "nt" or not shutil.which("pwsh"), reason="needs pwsh on a POSIX system")

CORNERS = Path(__file__).with_name("powershell_corners.txt").read_text("utf-8").splitlines()[1:]
FILES = {
    "data.txt": "one\ntwo\n",
    "library.ps1": "function Get-Word { 'word' }\n$shared = 'shared'\n",
    "module.psm1": "function Get-Other { 'other' }\nExport-ModuleMember -Function Get-Other\n",
    "errs.psm1": "$calls = 0\nfunction Test-It { $script:calls++; Write-Error 'e'; $calls }\n",
    "stops.ps1": "$ErrorActionPreference = 'Stop'\nImport-Module ./errs.psm1\nTest-It; Test-It; \"[$calls]\"\n",
    "fails.ps1": "param([int]$Code)\nexit $Code\n",
}
DRIVER = """foreach ($name in $args) {
    $global:LASTEXITCODE = 0
    & "$PSScriptRoot/$name"
    $status = if ($?) { 0 } else { $LASTEXITCODE }
    "<<end>>$status"
}
"""
CLIENTS_LINE = "\n; if (-not $?) { if ($LASTEXITCODE -eq 2) { exit 2 } }"


def pwsh(root, *arguments):
    environment = {name: os.environ[name] for name in ("PATH", "HOME", "DOTNET_ROOT") if name in os.environ}
    command = ["pwsh", "-NoProfile", "-NonInteractive", *arguments]
    done = subprocess.run(command, cwd=root, env=environment, input="", capture_output=True, text=True, check=False)
    return done.returncode, done.stdout


def predicted(project):
    world = World(payload={"cwd": str(project.root)}, platforms=("linux",))
    analysis = Analysis(hooks_of(project)[0], world)
    if analysis.crash:
        raise analysis.crash
    return analysis


def hold_all(project, texts, least_exact):
    names = [f"case{number}.ps1" for number in range(len(texts))]
    project.write({**FILES, "driver.ps1": DRIVER, **dict(zip(names, texts, strict=True))})
    rest = pwsh(project.root, "-File", "driver.ps1", *names)[1]
    wrong, unknown = [], []
    for name, text in zip(names, texts, strict=True):
        stdout, _, rest = rest.partition("<<end>>")
        status, _, rest = rest.partition("\n")
        real = int(status), stdout
        analysis = predicted(project.hook(f"pwsh -File {name}"))
        if analysis.is_complete and results(analysis) == {real}:
            continue
        is_open = not analysis.is_complete or any(_leaves_room(outcome, *real) for outcome in analysis.outcomes)
        (unknown if is_open else wrong).append(f"{text}\n  predicted {results(analysis)}\n  but got    {real}")
    assert not wrong, "\n".join(wrong)
    assert 1 - len(unknown) / len(texts) >= least_exact, "\n".join(unknown)


def test_corners(project):
    hold_all(project, CORNERS, least_exact=0.97)


ATOMS = [
    "0",
    "1",
    "-2",
    "2.5",
    "''",
    "'a'",
    "'A b'",
    "'1'",
    "'10'",
    "$null",
    "$true",
    "$false",
    "@()",
    "@(1)",
    "@('a', 1)",
]
OPERATORS = ["+", "-", "*", "-eq", "-ne", "-ceq", "-gt", "-le", "-and", "-or", "-like", "-match", "-contains", "-in"]
OPERATORS += ["-join", "-split", "-replace", "??"]
FORMS = ["(-not {})", "([string]{})", "([bool]{})", "([int]{})", "@({})", "({}).Count", '"$({})"', "({} | % {{ $_ }})"]


def expression(chance, depth):
    if not depth:
        return f"({chance.choice(ATOMS)})"
    if chance.random() < 0.35:
        return chance.choice(FORMS).format(expression(chance, depth - 1))
    return f"({expression(chance, depth - 1)} {chance.choice(OPERATORS)} {expression(chance, chance.randrange(depth))})"


def test_generated_expressions(project):
    chance = random.Random(1)
    texts = [f'$v = {expression(chance, chance.choice([1, 1, 2]))}; "<$v>"; @($v).Count' for _ in range(200)]
    hold_all(project, texts, least_exact=0.75)


def test_the_input_and_uncaught_errors(project):
    texts = [
        "([Console]::In.ReadToEnd() | ConvertFrom-Json).Tool_Input.command; [Console]::In.ReadToEnd().Length",
        "($input | Out-String | ConvertFrom-Json).tool_input.command",
        "$input = [Console]::In.ReadToEnd(); $input.Length",
        "while ($null -ne ($line = [Console]::In.ReadLine())) { $line.Length }",
        "$ErrorActionPreference = 'Stop'; 'a'; Write-Error 'no'; exit 2",
        "'a'; throw 'no'",
    ]
    stdin = json.dumps({"tool_input": {"command": "ls"}}) + "\n"
    hold(project, [Program("pwsh", text, stdin=stdin) for text in texts], least_exact=1)


@pytest.mark.parametrize(
    "command",
    [
        "./fails.ps1 2",
        "./fails.ps1 3",
        "./fails.ps1 2; $x = 1",
        "./fails.ps1 2 | Out-Null",
        "'./fails.ps1'",
        "./stops.ps1",
        "pwsh -NoProfile -File stops.ps1",
    ],
)
def test_the_status_under_the_clients_own_command_line(project, command):
    analysis = predicted(project.write(FILES).hook({"type": "command", "command": command, "shell": "powershell"}))
    assert results(analysis) == {pwsh(project.root, "-Command", command + CLIENTS_LINE)}


def test_a_certain_syntax_error_is_one_for_pwsh_too(tmp_path):
    chance, texts = random.Random(1), list(CORNERS)
    for _ in range(1500):
        text = chance.choice(CORNERS)
        at = chance.randrange(len(text))
        texts.append(text[:at] + chance.choice(["", "", *"\"'(){}[]$@|;,.:-=&` \n"]) + text[at + chance.randrange(2) :])
    (tmp_path / "texts.json").write_text(json.dumps(texts))
    check = """foreach ($text in Get-Content -Raw texts.json | ConvertFrom-Json) {
        $faults = $null
        $null = [Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$faults)
        $faults.Count
    }"""
    counts = pwsh(tmp_path, "-Command", check)[1].split()
    accused = []
    for text, count in zip(texts, counts, strict=True):
        try:
            language_named("powershell").parse(Source("case.ps1", text))
        except ParseError as error:
            if count == "0" and (error.certain or text in CORNERS):
                accused.append(f"{error} at {error.span.start}: {text}")
    assert not accused, "\n".join(accused)
