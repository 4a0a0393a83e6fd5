"""What the model of Python tells the rules where the input is not known. The differential test covers known runs."""

import pytest

from hooklint.scripts.analysis import Analysis, World, known_text, wording
from hooklint.scripts.domain.effects import (
    DefaultEncoding,
    FileChange,
    ImportFault,
    InputChanged,
    LostOutput,
    ModuleImport,
    Sleep,
    StdinRead,
    SyntaxFault,
)
from tests.scripts.analyses import analyse, gaps, hooks_of, results

START = "import json, os, sys\nfrom pathlib import Path\n"
READ = "event = json.load(sys.stdin)\ncommand = event['tool_input']['command']\n"
CALL = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "rm x"}}


def run(project, text, **options):
    return analyse(project, START + text + "\n", ".py", **options)


def statuses(analysis):
    return {outcome.status for outcome in analysis.usual}


def decisions(analysis):
    return {outcome.verdict.decision for outcome in analysis.usual}


def fields(analysis):
    return {".".join(read.name) for read in analysis.reads_of("input")}


@pytest.mark.parametrize(
    "text",
    [
        "words = command.split()\nif words[0] == 'git' and words[1] == 'push': sys.exit(2)",
        "seen = set()\nfor word in command.split(): seen.add(word)\nif {'rm', '-r'} <= seen: sys.exit(2)",
        "settings = json.loads(Path('c.json').read_text())\nif not settings.get('enabled', True): sys.exit(2)",
        "def found():\n    for word in ('a', 'b', 'c', 'd', 'e'):\n        if word in command: yield word\n"
        "for word in found(): sys.exit(2)",
        "class Rule:\n    def __init__(self, word): self.word = word\n"
        "    def check(self, text): return 2 if self.word in text else 0\n"
        "for rule in [Rule(word) for word in 'abcdefgh']:\n    if code := rule.check(command): sys.exit(code)",
        "match event:\n    case {'tool_input': {'command': str(text)}} if 'rm' in text: sys.exit(2)",
    ],
)
def test_both_ways_are_found(project, text):
    analysis = run(project, READ + text)
    assert (statuses(analysis), gaps(analysis)) == ({0, 2}, [])


def test_an_error_on_an_arm_that_may_be_impossible_is_not_certain(project):
    assert statuses(run(project, READ + "import re\nprint(re.search('a', command).group(0))")) == {0}


def test_a_name_that_is_never_defined_is_a_certain_error(project):
    assert statuses(run(project, READ + "if 'rm' in command: exit_with(2)")) == {0, 1}


def test_a_swap_of_stdout_stays_on_its_path(project):
    text = READ + "if 'rm' in command:\n    sys.stdout = sys.stderr\n    print('a')\n    sys.exit(2)\nprint('b')"
    assert results(run(project, text)) == {(2, ""), (0, "b\n")}


def test_a_module_that_prints_is_loaded_on_each_path(project):
    project.write({".claude/hooks/noisy.py": "print('loaded')\n"})
    text = READ + "if 'rm' in command:\n    import noisy\n    sys.exit(2)\nimport noisy"
    assert results(run(project, text)) == {(2, "loaded\n"), (0, "loaded\n")}


@pytest.mark.parametrize(
    "text",
    [
        "import some_framework",
        "exec(Path('x').read_text())",
        "import importlib\nimportlib.import_module(command)",
        "import pprint\npprint.pprint(event)",
        "import csv\ncsv.writer(sys.stdout)",
        "import threading\nthreading.Thread(target=lambda: print('a')).start()",
        "class Meta(type): pass\nclass A(metaclass=Meta): pass",
    ],
)
def test_what_is_not_followed_is_a_gap(project, text):
    assert gaps(run(project, READ + text))


def test_a_quiet_package_is_no_gap(project):
    analysis = run(project, "import fcntl\ntry:\n    import yaml\n    yaml.safe_load('a')\nexcept ImportError: pass")
    imports = {each.name: each.is_tried for each in analysis.effects(ModuleImport)}
    assert (gaps(analysis), imports["fcntl"], imports["yaml"]) == ([], False, True)


@pytest.mark.parametrize(
    "text", ["'a' * 10**10", "9**9**9", "list(range(10**12))", "'a'.ljust(10**11)", "f'{1:9999999999}'"]
)
def test_huge_values_are_not_made(project, text):
    assert results(run(project, f"print({text})")) == {(0, None)}


def test_the_name_of_the_projects_folder_is_not_known(project):
    assert results(run(project, "print(Path(os.environ['CLAUDE_PROJECT_DIR']).name)")) == {(0, None)}


@pytest.mark.parametrize(
    ("text", "directions"),
    [
        ("print('\u2192')", ["write"]),
        ("print('plain', json.dumps('\u2192'))", []),
        ("print(json.dumps({'a': '\u2192'}, ensure_ascii=False))", ["write"]),
        ("sys.stdout.buffer.write('\u2192'.encode())", []),
        ("if sys.platform == 'win32': sys.stdout.reconfigure(encoding='utf-8')\nprint('\u2192')", []),
        ("import io\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')\nprint('\u2192')", []),
        ("json.load(sys.stdin)", ["read"]),
        ("json.loads(sys.stdin.buffer.read())", []),
    ],
)
def test_default_encoding(project, text, directions):
    assert [each.direction for each in run(project, text).effects(DefaultEncoding)] == directions


@pytest.mark.parametrize(("flush", "lost"), [("", ["a\n"]), ("sys.stdout.flush()\n", [])])
def test_lost_output(project, flush, lost):
    analysis = run(project, f"print('a')\n{flush}os._exit(2)")
    assert [known_text(each.text) for each in analysis.effects(LostOutput)] == lost


def test_changes_of_files_have_their_kind(project):
    text = "Path('a').write_text('')\nopen('b', 'a')\nos.remove('c')\nos.chmod('d', 0)\nos.mkdir('e')"
    changes = [(wording(each.path)[-1], each.how) for each in run(project, text).effects(FileChange)]
    assert changes == [("a", "write"), ("b", "append"), ("c", "remove"), ("d", "mode"), ("e", "lock")]


def test_a_listed_file_keeps_its_folder(project):
    (change,) = run(project, "for each in Path('cache').glob('*'): each.unlink()").effects(FileChange)
    assert wording(change.path) == "cache/\u2026"


def test_flags_are_not_supposed_among_an_unknown_number_of_arguments(project):
    text = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--all', action='store_true')\n"
    text += "p.add_argument('files', nargs='*')\nif p.parse_args(os.listdir()).all: sys.exit(2)"
    analysis = run(project, text)
    assert statuses(analysis) == {0}
    assert gaps(analysis)


def test_other_effects(project):
    analysis = run(project, READ + "import time\ntime.sleep(3)\nevent['seen'] = 1\nsys.stdin.readline()")
    assert [each.seconds for each in analysis.effects(Sleep)] == [3]
    assert [each.name for each in analysis.effects(InputChanged)] == ["seen"]
    assert [each.earlier is not None for each in analysis.effects(StdinRead)] == [False, True]


def test_conflict_markers_are_a_certain_syntax_error(project):
    (fault,) = run(project, "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> main").effects(SyntaxFault)
    assert fault.span.text == "<<<<<<<"


@pytest.mark.parametrize(
    ("dependencies", "is_fault"), [("", True), ("'requests>=2'", True), ("'PyYAML'", False), ("'other'", False)]
)
def test_an_import_that_the_header_of_a_uv_script_lacks(project, dependencies, is_fault):
    text = f"#!/usr/bin/env -S uv run --script\n# /// script\n# dependencies = [{dependencies}]\n# ///\nimport yaml\n"
    project.write({"guard.py": text}).hook('uv run "$CLAUDE_PROJECT_DIR"/guard.py')
    assert bool(Analysis(hooks_of(project)[0]).effects(ImportFault)) == is_fault


CCHOOKS = """from cchooks import create_context, PreToolUseContext
c = create_context()
assert isinstance(c, PreToolUseContext)
if "rm" in c.tool_input.get("command", ""):
    c.output.deny("No", system_message="Stopped")
else:
    c.output.exit_success()"""


def test_cchooks(project):
    analysis = run(project, CCHOOKS)
    assert (decisions(analysis), statuses(analysis), gaps(analysis)) == ({"block", None}, {0}, [])
    assert "tool_input.command" in fields(analysis)


def test_cchooks_in_a_known_run(project):
    reply = (
        '{"continue": true, "suppressOutput": false, "systemMessage": "Stopped", "hookSpecificOutput": '
        '{"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No"}}\n'
    )
    assert {each for each in results(run(project, CCHOOKS, world=World(CALL))) if each[0] == 0} == {(0, reply)}


PYDANTIC = """from typing import Optional
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
class Arguments(BaseModel):
    line: str = Field(alias="command")
    unused: Optional[str] = None
class Event(BaseModel):
    tool_input: Arguments
class Specific(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)
    hook_event_name: str = "PreToolUse"
    permission_decision: str
    updated_input: dict | None = None
class Reply(BaseModel):
    specific: Specific = Field(serialization_alias="hookSpecificOutput")
if "rm" in Event.model_validate_json(sys.stdin.read()).tool_input.line:
    print(Reply(specific=Specific(permission_decision="deny")).model_dump_json(by_alias=True, exclude_none=True))"""


def test_pydantic(project):
    analysis = run(project, PYDANTIC)
    assert (decisions(analysis), gaps(analysis)) == ({"block", None}, [])
    assert fields(analysis) == {"tool_input", "tool_input.command"}


def test_pydantic_in_a_known_run(project):
    reply = '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}}\n'
    assert {each for each in results(run(project, PYDANTIC, world=World(CALL))) if each[0] == 0} == {(0, reply)}


def test_the_fields_of_a_dataclass_are_reads_of_the_input(project):
    text = "from dataclasses import dataclass\n@dataclass\nclass Event:\n    cwd: str\nEvent(**json.load(sys.stdin))"
    assert fields(run(project, text)) == {"cwd"}
