"""`test`, `eval`, `exec`, `wait` and the other small builtins."""

from __future__ import annotations

from hooklint.core.source import Span
from hooklint.scripts.domain.choices import MAX_SAMPLES, one_of
from hooklint.scripts.domain.effects import Predicate
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import (
    ABSENT,
    FALSE,
    SPACE,
    ZERO,
    Const,
    Unknown,
    Value,
    concat,
    known_text,
)
from hooklint.scripts.interpreter.environment import with_variables
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import unfollowed, write
from hooklint.scripts.languages.shell.arithmetic import calculate
from hooklint.scripts.languages.shell.conditions import run_test
from hooklint.scripts.languages.shell.processes import evaluate_text
from hooklint.scripts.languages.shell.registry import BUILTINS, builtin, leading_options
from hooklint.scripts.languages.shell.runtime import (
    complain,
    is_sh,
    lose_track,
    needs_bash_4,
    shell,
)
from hooklint.scripts.launch.commands import start
from hooklint.scripts.launch.options import status_of
from hooklint.scripts.library.paths import flatten

BUILTINS.update(dict.fromkeys((":", "true", "disown", "unalias"), lambda *_: ZERO))
BUILTINS["false"] = lambda m, words, span: Const(1, span)
BUILTINS["test"] = run_test


@builtin("[")
def _bracket(m: Machine, words: list[Word], span: Span) -> Value:
    if not words or known_text(words[-1].value) not in ("]", None):
        return complain(m, span, 2)
    return run_test(m, words[:-1], span)


@builtin("let")
def _let(m: Machine, words: list[Word], span: Span) -> Value:
    m.note(Predicate(span, "arithmetic"))
    results = [calculate(m, [word.value], word.span) for word in words]
    return status_of(m, results[-1] if results else FALSE, span)


@builtin("umask", "ulimit")
def _limits(m: Machine, words: list[Word], span: Span) -> Value:
    if not leading_options(words)[1]:
        write(m, 1, Unknown(kind="string", truthy=True), span)
    return ZERO


@builtin("alias")
def _alias(m: Machine, words: list[Word], span: Span) -> Value:
    """Bash expands none in a script."""
    return lose_track(m, span, "aliases are not followed") if is_sh(m) else ZERO


@builtin("coproc")
def _coproc(m: Machine, words: list[Word], span: Span) -> Value:
    needs_bash_4(m, span.find("coproc"), "`coproc`")
    return lose_track(m, span, "a coprocess is not followed")


@builtin("kill")
def _kill(m: Machine, words: list[Word], span: Span) -> Value:
    if any(word.value is shell(m).pid for word in words) and known_text(words[0].value) != "-0":
        m.gap(span, "the script sends itself a signal")
        if shell(m).in_subshell and not m.context.in_background:  # the way to end the whole script from there
            return m.exit(unfollowed(m, span, None), span, "last")
    return start(m, [Word(Const("kill"), span), *words], span)


@builtin("wait")
def _wait(m: Machine, words: list[Word], span: Span) -> Value:
    if "n" in leading_options(words)[0]:
        needs_bash_4(m, span, "`wait -n`")
    jobs = shell(m).jobs
    some_job = one_of(list(jobs.values())) if 0 < len(jobs) <= MAX_SAMPLES else Unknown(kind="number")
    return m.map(words[-1].value, lambda job: jobs.get(job, some_job)) if words else ZERO


@builtin("eval")
def _eval(m: Machine, words: list[Word], span: Span) -> Value:
    text = concat([part for word in words for part in (SPACE, word.value)][1:])
    return m.each(flatten(m, text), lambda each: evaluate_text(m, each, span))


@builtin("exec")
def _exec(m: Machine, words: list[Word], span: Span) -> Value:
    options, command = leading_options(words, "a")
    if not command:
        return ZERO
    with with_variables(m, {}, ABSENT if "c" in options else None):
        status = start(m, command, span)
    m.set(m.process.traps["EXIT"], ABSENT)
    return m.exit(status, span, "last")
