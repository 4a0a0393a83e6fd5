import subprocess
import sys

import pytest

from tests.projects import GUARD, REPOSITORY, Project
from tools.mutate import exit_1, flatten, trials


def mutate(*arguments):
    command = [sys.executable, "-m", "tools.mutate", *map(str, arguments)]
    return subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("language", "text", "mutant"),
    [
        ("shell", "exit 2\n# exit 2\nexit 22\n", "exit 1\n# exit 2\nexit 22\n"),
        ("python", "sys.exit(2)\n    return 2 * n\n", "sys.exit(1)\n    return 2 * n\n"),
        ("shell", """echo '{"decision": "block"}'; exit 2""", """echo '{"decision": "block"}'; exit 2"""),
    ],
)
def test_exit_1_changes_only_a_status_that_blocks(language, text, mutant):
    assert exit_1(text, language) == mutant


def test_flatten_moves_the_nested_fields_up():
    assert flatten('{"hookSpecificOutput": {"a": {"b": 1}}}', "shell") == '{"a": {"b": 1}}'
    assert flatten('{"hookSpecificOutput": {"a": 1}}', "python") == '{**{"a": 1}}'


def test_faults_are_planted_without_touching_the_script(project):
    project.script(GUARD)
    results = {trial.mutation: trial.is_caught for trial in trials(project.root)}
    assert results == {"exit 1 for exit 2": True, "wrong input field": True}
    assert project.read(".claude/hooks/hook.sh") == GUARD


def test_a_miss_is_listed_and_fails_the_threshold(tmp_path):
    Project(tmp_path / "corpus/harmless").script("unused() { exit 2; }\n")
    done = mutate("--missed", "--min-caught", "0.5", tmp_path / "corpus")
    assert done.returncode == 1
    assert done.stdout.startswith("missed  exit 1 for exit 2: ")
    assert done.stdout.split()[-5:] == ["all", "0", "of", "1", "0%"]


def test_a_corpus_without_hooks_is_refused(tmp_path):
    done = mutate(tmp_path)
    assert done.returncode == 2
    assert "no repository" in done.stderr
