"""Tells from a function's text that it cannot speak to the client, so that a long script need not run it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from hooklint.scripts.domain.process import Closure, Namespace, Scope
from hooklint.scripts.domain.values import COMMAND, Read, Sources, Unknown, Value, constant
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.ir import Function

_RELEVANT_WORDS = (
    "exit", "Exit", "stdin", "readFileSync(0", "console.log", "console.info", ".stdout.write", "inherit", "/dev/std",
    "/dev/tty", "CLAUDE_TOOL", "CLAUDE_FILE", "tool_input", "tool_name", "stop_hook", "ecision", "hookSpecific",
    "additionalContext", "systemMessage", '"Task"', "'Task'", '"deny"', "'deny'", '"block"', "'block'", "nonlocal ",
    "sys.path", "chdir", "sys.argv", "process.argv",
)  # fmt: skip
# Apart, since the regex engine seeks a leading literal much faster than an alternation.
_RELEVANT_FORMS = (
    r"print\((?!.*stderr)", r"global (?<!\wglobal )", r"self\.\w+[( ]", r"this\.\w+[( ]", r"require\([^\"']",
    r"import\([^\"']",
)  # fmt: skip
_EFFECTS = {
    "writes": r"(?:[wW]rite\w*|appendFile\w*|unlink\w*|rename(?:Sync)?|touch|rmSync|dump)$",
    "reads": r"\b(?:read\w*|exists\w*|is_?file|open\w*|l?stat(?:Sync)?|listdir|glob)$",
}
_TELLTALES = {"stderr": "logs", "console.": "logs", "exec": "runs", "spawn": "runs", "subprocess": "runs"}
_WORTH_SKIPPING = 250  # characters, with all that the function calls
_LONG = "long"


@lru_cache(4096)
def _effects_of(called: str) -> list[str]:
    return [effect for effect, pattern in _EFFECTS.items() if re.search(pattern, called)]


def _scan(function: Function) -> tuple[set[str], list[list[str]], set[str]] | None:
    """A function's own effects, the dotted names that it calls and the names that it changes."""
    text = function.span.text
    if any(map(text.__contains__, _RELEVANT_WORDS)) or any(re.search(form, text) for form in _RELEVANT_FORMS):
        return None
    called = {name[::-1] for name in re.findall(r"\(\)?([\w$.]+)", text[::-1])}  # backwards, to lead with a literal
    changed = re.findall(r"\n[ \t]*+([\w$]++)(?:\.push\(|\.append\(|(?:\.\w+|\[.*?\])? [+|]?= )", text)
    effects = {effect for name in called for effect in _effects_of(name)}
    effects.update(effect for word, effect in _TELLTALES.items() if word in text)
    names = [name.split(".") for name in sorted(called) if name[0] != "." and name.count(".") < 2]
    return effects | {_LONG} if len(text) > _WORTH_SKIPPING else effects, names, set(changed)


def side_effects(m: Machine, closure: Closure, depth: int = 0) -> frozenset[str] | None:
    """All that a call may do; None if the function, or one that it calls, may matter."""
    function = closure.function
    if function not in m.side_effects:
        m.side_effects[function] = frozenset()  # for a call of itself
        m.side_effects[function] = _side_effects(m, closure, depth) if depth < 12 else None
    return m.side_effects[function]


def _side_effects(m: Machine, closure: Closure, depth: int) -> frozenset[str] | None:
    function, scope = closure.function, closure.scope
    scanned = function.span.source.parsed
    key = f"scan {function.span.start}"
    own = scanned[key] if key in scanned else scanned.setdefault(key, _scan(function))
    if own is None or any(scope.find(name) for name in own[2]):
        return None
    effects = set(own[0])
    for name, *inner in own[1]:
        callee = _value(m, scope, name)
        callee = _value(m, callee, inner[0]) or callee if inner and type(callee) is Namespace else callee
        found = side_effects(m, callee, depth + 1) if type(callee) is Closure else frozenset()
        if found is None or (callee is not None and callee.size > 1):
            return None
        effects |= found
    return frozenset(effects)


def _value(m: Machine, scope: Scope | Namespace, name: str) -> Value | None:
    cell = scope.find(name)
    return m.state.get(cell) if cell else None


def skip_if_irrelevant(m: Machine, closure: Closure, arguments: Sequence[Value]) -> Sources | None:
    """Leaves the traces that the call might, and returns what its result may rest on; None if it must be run."""
    if any(type(each) is Closure or getattr(each, "kind", "") == "object" for each in arguments):
        return None
    effects, span = side_effects(m, closure), closure.function.span
    if effects is None or _LONG not in effects:
        return None
    if effects == {_LONG} and all(map(constant, arguments)):  # one answer on every run, which a test may depend on
        return None
    m.risk()
    if "logs" in effects:
        m.write(2, Unknown(), span)
    if "writes" in effects:
        m.trace.changed.append(Unknown())
    return frozenset([Read("file", ("",), span)] * ("reads" in effects) + [COMMAND] * ("runs" in effects))
