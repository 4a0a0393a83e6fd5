"""How the client starts a hook's command."""

from __future__ import annotations

import re

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.process import Invocation, Word
from hooklint.scripts.domain.values import Const, Value, concat
from hooklint.scripts.interpreter.environment import variable
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.launch.commands import start
from hooklint.scripts.launch.programs import run_process


def start_hook(m: Machine) -> Value:
    """Returns the exit status."""
    hook = m.host.hook
    place = hook.words[0].whole
    if hook.is_exec_form:
        return start(m, [Word(_substituted(m, word), word.whole) for word in hook.words], place)
    if hook.text("shell") == "powershell":
        return run_process(m, "powershell", hook.words[0], Invocation("pwsh", Const("pwsh"), source="text"), place)
    return run_process(m, "shell", hook.words[0], Invocation("sh", Const("/bin/sh"), source="text"), place)


def _substituted(m: Machine, word: Source) -> Value:
    parts: list[Value] = []
    position = 0
    for found in re.finditer(r"\$\{(\w+)\}", word.text):
        if found[1] in m.host.hook.placeholders:
            parts.append(Const(word.text[position : found.start()], Span(word, position, found.start())))
            parts.append(variable(m, found[1], Span(word, *found.span())))
            position = found.end()
    return concat([*parts, Const(word.text[position:], Span(word, position, len(word.text)))])
