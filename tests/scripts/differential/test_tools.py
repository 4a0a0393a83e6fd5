import os
import random
import shlex

import pytest

from tests.scripts.differential.harness import Program, hold
from tests.scripts.languages.tools import commands

pytestmark = pytest.mark.skipif(not commands.has_gnu_tools(), reason="the models are of GNU's programs")
SEED = int(os.environ.get("HOOKLINT_SEED", "0"))
COUNT = int(os.environ.get("HOOKLINT_CASES", "100"))

COMMANDS = r"""
    echo '  a   "b c" ' | xargs
    printf 'a b\nc\n' | xargs -I{} echo '<{}>'
    printf 'a b c' | xargs -n2 echo
    printf '' | xargs -r false
    echo a | xargs false
    printf 'a b\nc' | xargs -d '\n' -n1 basename
    echo a | xargs sh -c 'exit 255'
    basename /a/b.py .py; dirname a/b/ c
    seq 2 4; uname
    echo a | egrep 'a|b'; echo 'a.' | fgrep -c .
    echo a | grep -E '('
    echo a | grep -q --force; echo $?; echo a | grep -q -rf
    echo ':(){ a };:' | grep -E ':(){ .*};:|(?:a)'
    grep -q name notes.txt
    grep -c . notes.txt
    grep -qh two notes.txt notes.txt
    grep -q a absent.txt
    cat notes.txt - <<<three
    cat absent.txt
    sed -n 2p notes.txt; wc -l notes.txt; wc -l < notes.txt
    awk 'BEGIN { print 1 }'; cat
    echo aGk= | base64 -d; echo hi | base64
    rm absent.txt
    rm -f absent.txt
    mkdir -p made/below
    touch absent/file
    echo a | tee /dev/null
    basename "$(realpath -m sub/../x)"; basename "$(readlink -f notes.txt)"
    sed --version >/dev/null; cat
"""
FILES = {"notes.txt": "name: one\ntwo\n"}


def pipelines():
    chance = random.Random(SEED)
    for _ in range(COUNT):
        stages = [shlex.join(chance.choice(commands.GENERATORS)(chance)) for _ in range(chance.choice([1, 2, 2]))]
        yield " | ".join(stages), commands.text(chance)


def test_written_commands(project):
    hold(project, [Program("bash", line, FILES, "in\n") for line in COMMANDS.strip().splitlines()], 0.8)


def test_generated_pipelines(project):
    hold(project, [Program("bash", line, stdin=text) for line, text in pipelines()], 0.9)


def test_generated_pipelines_on_text_that_is_not_known(project):
    programs = [Program("bash", f"{{ uname -m; cat; }} | {line}", stdin=text) for line, text in pipelines()]
    hold(project, programs[: COUNT // 2], 0)
