"""The shell where the input is not known: what it notes for the rules, and where it gives up."""

import subprocess

import pytest

from hooklint.scripts.domain import effects
from tests.projects import HOOKS
from tests.scripts.analyses import analyse, gaps, results

LINE = "line=$(jq -r .tool_input.command)\n"


def noted(project, text, kind, **options):
    return [effect.span.text for effect in analyse(project, text, **options).effects(kind)]


def in_sh(project, text):
    project.write({".claude/hooks/inner.sh": text})
    return analyse(project, f"sh {HOOKS}/inner.sh\n")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("declare -A seen", "declare"),
        ("mapfile -t all <<< a", "mapfile"),
        ('x=A; echo "${x,,}"', "${x,,}"),
        ("a=(1); echo ${a[-1]}", "${a[-1]}"),
        ("never() { true |& cat; }", "|&"),
        ("true &>> log", "&>>"),
        ("case a in a) ;;& esac", ";;&"),
        ("x=$(cat <<'E'\nit's\nE\n)", "'"),
    ],
)
def test_what_needs_bash_4(project, text, place):
    assert noted(project, text + "\n", effects.NeedsBash4) == [place]


@pytest.mark.parametrize(
    "text",
    [
        "if ((BASH_VERSINFO[0] >= 4)); then declare -A seen; fi",
        '[ "${BASH_VERSION%%.*}" -lt 4 ] && exit 0\ntrue |& cat',
        "[[ $OSTYPE == darwin* ]] || mapfile all",
        "never() { mapfile all; }",
        "x=$(cat <<'E'\nit's Ann's\nE\n)",
    ],
)
def test_what_bash_3_does_not_meet(project, text):
    assert noted(project, text + "\n", effects.NeedsBash4) == []


def test_a_bashism_behind_a_test_of_the_shell(project):
    assert [each.what for each in in_sh(project, "[[ a ]]\n").effects(effects.Bashism)] == ["`[[`"]
    assert not in_sh(project, '[ -n "$BASH_VERSION" ] || exec bash "$0"\na=(1)\n[[ a ]]\n').effects(effects.Bashism)


def test_a_syntax_fault_counts_only_where_the_shell_reads(project):
    assert noted(project, LINE + '[ "$line" ] && exit 0\nfi\n', effects.SyntaxFault) == ["fi"]
    analysis = analyse(project, "echo a\nexit 0\nnot ( shell\n")
    assert (results(analysis), gaps(analysis), analysis.effects(effects.SyntaxFault)) == ({(0, "a\n")}, [], [])


def test_a_nul_is_skipped(project):
    assert results(analyse(project, "true\necho a\0b\n")) == {(0, "ab\n")}


def test_backticks_amid_text(project):
    (found,) = analyse(project, 'echo "Run `cd src` first" "`date`"\n').effects(effects.Backticks)
    assert (found.span.text, found.words, found.is_function) == ("`cd src`", ["cd", "src"], True)


def test_expansions_of_what_was_never_assigned(project):
    assert noted(project, 'own=1; echo "$own $other $1 ${third:-}" $bare\n', effects.Expansion)[1:] == ["$other", "$1"]


@pytest.mark.parametrize("text", ["input=$(cat)", "export INPUT=$(cat)", "read -r input"])
def test_the_input_is_stored(project, text):
    assert len(noted(project, text + "\n", effects.PayloadStored)) == 1


def test_any_path_of_the_input_is_split(project):
    text = "book=$(jq -r .tool_input.notebook_path)\nblack $book\n"
    assert noted(project, text, effects.SplitInput, matcher="NotebookEdit") == ["$book"]


def test_an_unset_variable_of_the_user_is_the_usual_case(project):
    analysis = analyse(project, 'set -u\nSAFE=${SAFE:-}\necho "$SAFE" >&2\n[ "$SWITCH" = 1 ]\nexit 0\n')
    assert [(each.status, each.ending.how, each.ending.span.text) for each in analysis.usual] == [
        (1, "unset", "$SWITCH")
    ]
    assert {each.status for each in analysis.outcomes} == {0, 1}


def test_the_path_forks_where_a_choice_decides_the_words(project):
    text = LINE + 'flags=; [ "$line" ] && flags="-a -b"\ncount() { echo $#; }\ncount $flags\n'
    assert results(analyse(project, text)) == {(0, "0\n"), (0, "2\n")}


def test_a_loop_over_unknown_lines_may_run_or_not(project):
    text = LINE + 'while read -r each; do [[ $each == sudo* ]] && exit 2; done <<< "$line"\nexit 0\n'
    assert results(analyse(project, text)) == {(0, ""), (2, "")}


@pytest.mark.parametrize("command", ['export "$line"', "unset $line", 'read -r "$line" < file', 'eval "$line"'])
def test_a_computed_name_is_a_gap(project, command):
    assert gaps(analyse(project, f"{LINE}{command}\n"))


def test_a_sourced_file_is_known_by_what_it_holds(project):
    subprocess.run(["git", "init", "-q"], cwd=project.root, check=True)
    project.write({".gitignore": "mine\n", "mine": "export CODE=3\n", ".env": "exit 2\n"})
    assert results(analyse(project, '. "$CLAUDE_PROJECT_DIR/.env"\n')) == {(2, "")}
    analysis = analyse(project, '. "$CLAUDE_PROJECT_DIR/mine"\necho "$CODE"\n')
    assert (results(analysis), gaps(analysis)) == ({(0, None)}, [])


def test_scripts_are_found_by_a_pattern(project):
    project.write({"checks/a.sh": "echo a\n", "checks/b.sh": "exit 2\n"})
    text = 'for each in "$CLAUDE_PROJECT_DIR"/checks/*.sh; do bash "$each" || exit; done\n'
    assert results(analyse(project, text)) == {(2, "a\n")}


def test_a_program_is_started_from_where_it_was_found(project):
    project.write({"check.sh": "exit 2\n"})
    analysis = analyse(project, 'shell=$(command -v bash)\n"$shell" "$CLAUDE_PROJECT_DIR/check.sh"\n')
    assert (results(analysis), gaps(analysis)) == ({(2, "")}, [])


def test_an_item_of_a_list_that_was_counted_is_set(project):
    text = 'set -u\nmapfile -t all < <(ls)\n[ "$1" ] || mapfile -t all < <(ls -a)\nn=${#all[@]}\n'
    analysis = analyse(project, text + '[[ $n -eq 0 ]] && exit 0\necho "${all[0]}"\n')
    assert {each.status for each in analysis.outcomes} == {0}


def test_a_trap_at_the_return_of_a_function(project):
    analysis = analyse(project, "f() { local x=a; trap 'echo $x' RETURN; return 2; }\nf\n")
    assert (results(analysis), gaps(analysis)) == ({(2, "a\n")}, [])


def test_a_batch_file_that_is_also_a_shell_script(project):
    project.write({"run.cmd": ": <<'BATCH'\n@echo off\nexit /b\nBATCH\nexit 2\n"})
    assert results(analyse(project, '"$CLAUDE_PROJECT_DIR/run.cmd"\n')) == {(2, "")}
