"""A PowerShell process, from its start to its exit status."""

from __future__ import annotations

import re

from hooklint.core.source import Source
from hooklint.scripts.domain.effects import EarlyRead
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import NO_CAUSE, NULL, ZERO, Const, Unknown, Value, known_text
from hooklint.scripts.interpreter.machine import Machine, Program
from hooklint.scripts.interpreter.objects import fill_absent
from hooklint.scripts.interpreter.streams import read_stdin
from hooklint.scripts.languages.powershell.binding import Argument, bind_arguments, signature_of
from hooklint.scripts.languages.powershell.blocks import run_block
from hooklint.scripts.languages.powershell.conversions import lines_of
from hooklint.scripts.languages.powershell.runtime import VOID, powershell
from hooklint.scripts.languages.powershell.scripts import script_of
from hooklint.scripts.languages.powershell.variables import CALLED_AS, find, store
from hooklint.scripts.launch.termination import crash, run_to_exit

_PARAMETER = re.compile(r"-([A-Za-z_]\w*)(?::(.*))?", re.DOTALL)


def main(m: Machine, program: Program, source: Source) -> Value:
    block, invocation = script_of(m, program), m.process.invocation
    is_file, end = invocation.source == "file", source.whole.after
    if is_file:
        powershell(m).paths[source] = m.process.globals.path
        store(m, CALLED_AS, invocation.script)
    from_command = is_file and bool(m.process.parent and m.process.parent.in_command)

    def body() -> Value:
        # PowerShell reads all of stdin beforehand if the text mentions `$input`, and only then.
        piped = lines_of(m, read_stdin(m, block.input_at)) if block.input_at else None
        arguments = [_argument(word) for word in invocation.arguments]
        call = bind_arguments(signature_of(block), arguments, source.whole.before, piped)
        m.until("break", lambda: m.until("continue", lambda: run_block(m, block, call, from_command)))
        usual = ZERO if is_file else _status_of_command(m)
        m.set(m.process.status, fill_absent(m, m.get(powershell(m).promised_status), lambda: usual))
        return VOID

    run_to_exit(m, body, end, lambda error: crash(m, error, end))
    if not m.trace.reads_stdin:
        for span in powershell(m).empty_inputs:
            m.trace.add(EarlyRead(span), NO_CAUSE)
    return VOID


def _argument(word: Word) -> Argument:
    """After `-File`, each word is a parameter's name or plain text."""
    found = _PARAMETER.fullmatch(known_text(word.value) or "")
    if not found:
        return Argument(None, word.value, word.span, word.is_open)
    if found[2] is None:
        return Argument(found[1], None, word.span)
    return Argument(found[1], Const({"$true": True, "$false": False}.get(found[2].lower(), found[2])), word.span)


def _status_of_command(m: Machine) -> Value:
    """1 if the last statement has failed. The line that the client appends lets a 2 through."""
    status = m.get(m.process.status)
    passes_2 = m.process.depth == 1 and not m.host.hook.is_exec_form
    code = find(m, "lastexitcode", lambda: NULL)

    def failed(content: Value) -> Value:
        if type(content) is not Const:
            unknown = Unknown(content.sources, "number", truthy=True)
            return m.choose(content, unknown if passes_2 else Const(1, None, content.sources), ZERO)
        if content.value in (0, 1):
            is_stale_2 = content.value and passes_2 and getattr(m.look(code), "value", None) == 2
            return m.look(code) if is_stale_2 else content
        # The client takes a 3 as it takes a 1, and the rules find the `exit` by the very value that it gave.
        is_kept = passes_2 if content.value == 2 else not m.host.is_exact
        return content if is_kept else Const(1, content.span, content.sources)

    return m.map(status, failed)
