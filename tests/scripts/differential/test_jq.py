import os
import random
import shutil

import pytest

from tests.scripts.differential import jq_programs
from tests.scripts.differential.harness import Program, corners, hold

pytestmark = pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")
SEED = int(os.environ.get("HOOKLINT_SEED", "0"))
COUNT = int(os.environ.get("HOOKLINT_CASES", "100"))

COMMANDS = r"""
    printf 'a\nb"c\n' | jq -R .
    printf 'a\nb' | jq -Rs .
    printf 'a\nb\n' | jq -Rrn '[inputs] | join("+")'
    echo '1 2 3' | jq -s add
    printf '' | jq -s -c .
    printf '' | jq .a
    echo '{"a":1} {"a":2}' | jq -n 'reduce inputs as $o (0; . + $o.a)'
    echo '"a" 1' | jq '. + 1'
    echo '1 "a"' | jq '. + 1'
    jq -nc '$ARGS' --arg a b --args c d
    jq -n --argjson a '{' 1
    jq -n --arg a
    jq -n '{a: [], b: {}, c: [1, {d: null}]}'
    jq -n '$undefined'
    jq -n 'nope(1)'
    jq -n 'def unused: nope; 1'
    jq -n '(1'
    jq -n '"a\qb"'
    jq -n '{"a\(1)": "\u007f\u00e9"}'
    jq -n '1, halt, 2'
    jq -n '{a: 1} | halt_error(1)'
    jq -ne 'empty'
    jq -ne '1, null'
    X=1 jq -nr 'env.X + $ENV.X'
    jq -nr '"a" | test("(")'
    jq -nc '1 | until(. > 9; . * 2)'
    eval "$(echo '{"a":"x y"}' | jq -r '@sh "v=\(.a)"')"; echo "$v"
    jq -r .name package.json
    jq -rf filter.jq package.json
    jq -nr --rawfile text package.json '$text'
    jq . absent.json
    jq -n 'if 1 then 2 end'
"""
FILES = {"package.json": '{"name": "a"}\n', "filter.jq": "# the name\n.name | length\n"}


def generated(value):
    chance = random.Random(SEED)
    commands = [jq_programs.command(chance, value) for _ in range(COUNT)]
    return [Program("bash", line, stdin=stdin) for line, stdin in commands]


def test_corners(project):
    hold(project, corners("jq"), 0.9)


def test_options_inputs_and_statuses(project):
    hold(project, [Program("bash", line, FILES) for line in COMMANDS.strip().splitlines()], 0.9)


def test_generated_programs(project):
    hold(project, generated("'a b'"), 0.9)


def test_generated_programs_on_a_value_that_is_not_known(project):
    programs = generated('"$(uname -m)"')
    planted = ".tool_name = $v | .list += [$v] | .tool_input.command = $v | .flag = ($v == .tool_name[1:]) | "
    unknown = [each._replace(text=each.text.replace(" '", f" '{planted}", 1)) for each in programs]
    hold(project, unknown[: COUNT // 2], 0)
