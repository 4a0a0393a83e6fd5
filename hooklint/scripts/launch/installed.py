"""Programs that are not the project's own, and that have no model."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import InstalledRun
from hooklint.scripts.domain.origins import NOTHING, Read, Tag
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import ABSENT, EMPTY, Unknown, Value, known_text, wording
from hooklint.scripts.interpreter.comparisons import is_payload
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import (
    is_unheard,
    may_be,
    peek_stdin,
    read_stdin,
    stream_at,
    streams_at,
    write,
)
from hooklint.scripts.launch.interpreters import program_name
from hooklint.scripts.library.disk import SCRIPT_SUFFIXES, forget_written


class Located(Unknown):
    """The path at which a program was found, as `command -v` prints it."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        super().__init__(NOTHING, "string", truthy=True)
        self.name = name


def run_installed(m: Machine, words: Sequence[Word], span: Span) -> Value:
    """Its status and output are unknown. That is a gap where it may well answer for the hook."""
    values, name = [word.value for word in words], program_name(known_text(words[0].value) or "")
    has_client_stdin = any(stream.kind == "stdin" and m.get(stream.read_at) is ABSENT for stream in streams_at(m, 0))
    is_used_up = may_be(m, 0, "stdin") and not has_client_stdin and not m.host.is_exact
    given = EMPTY if is_used_up else peek_stdin(m)
    result = m.derive(*values, given, kind="number", tags=[Tag.COMMAND, Read("program", (name,), span)])
    m.trace.used |= m.derive(*values).sources
    gets_input = has_client_stdin or (may_be(m, 0, "pipe") and any(map(is_payload, m.leaves(given))))
    # Unless they are joined, what it says on stderr is not the hook's own word.
    is_joined = stream_at(m, 1) is stream_at(m, 2) or all(
        each.kind == "stdout" for number in (1, 2) for each in streams_at(m, number)
    )
    output = Unknown(kind="string", raw=is_joined)
    m.note(InstalledRun(span, values, m.context.in_background, has_client_stdin, output))
    forget_written(m, values[1:])
    if not is_unheard(m) and name not in m.host.bundle.programs["ordinary"]:
        reason = _reason_for_gap(m, words, gets_input)
        if reason:
            m.gap(span, reason)
            result.sources |= {Tag.UNFOLLOWED}
    elif gets_input and _is_the_hook(m) and _runs_the_projects_code(m, name, words):
        m.gap(span, "the project's own code runs here, and is not followed")
    if m.host.is_exact and may_be(m, 0, "stdin", "pipe") and known_text(given) != "":
        read_stdin(m, span, rest=m.derive(given, kind="string"))  # it may use up any part
    output.sources = result.sources
    write(m, 1, output, span)
    return result


def _reason_for_gap(m: Machine, words: Sequence[Word], gets_input: bool) -> str | None:
    if any(_is_script(m, word) for word in words[1:]):
        return "an installed program is given a script, which it may run"
    if gets_input and may_be(m, 1, "stdout", "pipe") and not m.context.in_condition:
        return "an installed program gets the input, and may answer for the hook"
    return None


def _is_the_hook(m: Machine) -> bool:
    """Whether the command hands both the input and the answer over to this program."""
    return m.process.in_command and may_be(m, 1, "stdout") and not m.context.in_condition and not is_unheard(m)


def _runs_the_projects_code(m: Machine, name: str, words: Sequence[Word]) -> bool:
    verbs = m.host.bundle.programs["runners"].get(name)
    return verbs is not None and (not verbs or any(wording(word.value) in verbs for word in words[1:3]))


def _is_script(m: Machine, word: Word) -> bool:
    text = known_text(word.value)
    if not text or not text.endswith(SCRIPT_SUFFIXES):
        return False
    return m.host.is_file(known_text(m.look(resolve(m, word.value))) or "")
