"""Running script blocks and functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Read, Tag
from hooklint.scripts.domain.values import NULL, ZERO, Const, List, Object, Unknown, Value, known_text
from hooklint.scripts.interpreter.invoking import invoke
from hooklint.scripts.interpreter.loops import iterate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import CLASS
from hooklint.scripts.ir import Exit, Node
from hooklint.scripts.languages.powershell.binding import Argument, Call, bind_arguments, signature_of
from hooklint.scripts.languages.powershell.conversions import whole_number
from hooklint.scripts.languages.powershell.errors import cast_to, fail
from hooklint.scripts.languages.powershell.output import (
    as_one,
    collect,
    emit_result,
    unwrapped,
    written_items,
)
from hooklint.scripts.languages.powershell.runtime import (
    HASHTABLE,
    VOID,
    Parameter,
    ScriptBlock,
    is_null,
    or_null,
    powershell,
)
from hooklint.scripts.languages.powershell.variables import (
    NOT_PIPED,
    declare_type,
    store,
    with_item,
)

_NUMBERS = ("int", "int32", "long", "int64", "double")
_PREFERENCES_BY_PARAMETER = ("erroraction", "warningaction", "informationaction")


def run_inline(m: Machine, block: ScriptBlock, item: Value) -> Value:
    """In the current scope, as `ForEach-Object` does."""
    with with_item(m, item):
        return m.until("return", lambda: m.run(block.process or block.end))


def for_each_item(m: Machine, written: Value, visit: Callable[[Value], Value]) -> Value:
    """A pipeline is no loop: `break` and `continue` inside it are meant for one around it."""

    def body(item: Value) -> Value:
        kinds: tuple[Exit, ...] = ("break", "continue")
        _, jumps = m.collect(kinds, lambda: visit(item))
        for kind, ends in zip(kinds, jumps, strict=True):
            m.release(kind, [(state, Const((whole_number(m, levels) or 1) + 1)) for state, levels in ends])
        return VOID

    items = written_items(m, written)
    if items.filled is None and len(items.items) == 1:
        return visit(items.items[0])
    return iterate(m, items, body)


def call_block(m: Machine, block: ScriptBlock, arguments: Sequence[Argument], piped: Value | None, span: Span) -> Value:
    """In a scope of its own."""
    call = bind_arguments(signature_of(block), arguments, span, piped)
    if not _can_bind(m, block, call):
        return fail(m, span)
    names = list(call.named)

    def body(values: list[Value]) -> Value:
        call.named = dict(zip(names, values, strict=False))
        return run_block(m, block, call)

    # A summary of the call holds only for the same arguments, and the same place for its output.
    rest = [argument.as_value for argument in call.rest]
    passed = [*call.named.values(), *map(Const, names), *rest, piped or VOID, *powershell(m).sinks.values()]
    state = powershell(m)
    module, outer = state.modules.get(block.span.source), state.script_scope
    state.script_scope = module or outer
    invoke(m, block.function, module if module and module is not outer else m.scope, passed, body, span)
    state.script_scope = outer
    m.set(m.process.status, ZERO)
    return VOID


def _can_bind(m: Machine, block: ScriptBlock, call: Call) -> bool:
    """Whether the call may get past the checks of its arguments."""
    takes_rest = any(each.setting("valuefromremainingarguments") for each in block.parameters)
    if block.is_advanced and call.rest and not takes_rest:
        m.gap(call.span, "an argument fits no parameter")
    for parameter in block.parameters:
        given = call.named.get(parameter.name.lower())
        allows = any(name.startswith("allow") for name in parameter.attributes)
        if given and parameter.setting("mandatory") and not allows and parameter.kind not in ("bool", *_NUMBERS):
            content = m.look(given)
            if is_null(content) or (known_text(content) == "" and parameter.kind == "string"):
                return False
        if given and m.host.is_exact and not _is_valid(m, parameter, given):
            m.gap(call.span, "an argument may not pass its parameter's check")
    return True


def _is_valid(m: Machine, parameter: Parameter, given: Value) -> bool:
    text = known_text(m.look(given))
    for name, attribute in parameter.attributes.items():
        is_listed = (
            name == "validateset" and text is not None and text.lower() in map(str.lower, map(str, attribute.values))
        )
        if name.startswith("validate") and not is_listed and not (name.startswith("validatenotnull") and text):
            return False
    return True


def run_block(m: Machine, block: ScriptBlock, call: Call, from_command: bool = False) -> Value:
    """In the current scope. With `from_command`, the arguments are those that the hook's command gives."""
    _set_parameters(m, block, call, from_command)
    takers = [each for each in block.parameters if each.setting("valuefrompipeline")]
    piped = call.piped
    if piped is not None and block.is_advanced and not takers:
        m.gap(call.span, "no parameter takes what is piped in as it is")
    m.until("return", lambda: m.run(block.begin))

    def process(item: Value) -> Value:
        for parameter in takers:
            _set_parameter(m, parameter, item)
        if block.input_at:
            store(m, "input", List([item]))
        return run_inline(m, block, item) if block.process else VOID

    if piped is not None and (block.process or takers):
        for_each_item(m, piped, process)
    elif block.process:
        run_inline(m, block, NULL)
    if block.input_at and not block.process:
        store(m, "input", piped or (NOT_PIPED if from_command else VOID))
    return m.until("return", lambda: m.run(block.end))


def _set_parameters(m: Machine, block: ScriptBlock, call: Call, from_command: bool) -> None:
    rest = List([argument.as_value for argument in call.rest], Unknown() if call.is_open else None)
    if from_command:
        rest.sources |= {Tag.ARGUMENTS if rest.items else Read("argument", ("*",), block.span.before)}
    store(m, "args", rest)
    given = {each.name: call.named[each.name.lower()] for each in block.parameters if each.name.lower() in call.named}
    store(m, "psboundparameters", Object({**given, CLASS: HASHTABLE}, rest=Unknown() if call.is_open else None))
    for name in _PREFERENCES_BY_PARAMETER if block.is_advanced else ():
        if name in call.named:
            store(m, "erroractionpreference" if name == "erroraction" else f"{name[:-6]}preference", call.named[name])
    if block.is_advanced and call.has("verbose"):
        store(m, "verbosepreference", Const("Continue"))
    for parameter in block.parameters:
        if parameter.name in given:
            value = given[parameter.name]
        elif parameter.setting("valuefromremainingarguments"):
            value = rest
        elif call.is_open:
            value = Unknown()
        elif parameter.default and not _is_blank(parameter.default):
            value = m.run(parameter.default)
        else:
            value = _not_given(m, parameter, call, from_command)
        _set_parameter(m, parameter, value)


def _is_blank(default: Node) -> bool:
    return type(default) is Const and default.value in (None, "")


def _not_given(m: Machine, parameter: Parameter, call: Call, from_command: bool) -> Value:
    blank = parameter.default if type(parameter.default) is Const else NULL
    if parameter.kind == "switch" or (call.piped is not None and parameter.setting("valuefrompipeline")):
        return NULL
    is_mandatory = parameter.setting("mandatory")
    if is_mandatory and (m.host.is_exact or not from_command):
        m.gap(call.span, "a mandatory parameter is not given")
    if not from_command:
        return blank
    sources = m.host.note_read(Read("argument", (parameter.name,), parameter.span), m.state.facts)
    if is_mandatory:
        m.trace.used |= sources
    if m.host.world.gives_arguments:
        return Unknown(sources | {Tag.EVENT_DATA}, "string")
    return Const(blank.value, None, sources)


def _set_parameter(m: Machine, parameter: Parameter, value: Value) -> None:
    if parameter.kind:
        declare_type(m, parameter.name, parameter.kind)
        value = cast_to(m, parameter.span, value, Const(parameter.kind))
    store(m, parameter.name.lower(), or_null(m, value))


def run_for_each(m: Machine, written: Value, block: ScriptBlock, span: Span) -> Value:
    return for_each_item(m, written, partial(run_inline, m, block))


def keep_where(m: Machine, written: Value, block: ScriptBlock, span: Span) -> Value:
    return keep_if(m, written, lambda item: unwrapped(m, collect(m, lambda: run_inline(m, block, item))), span)


def keep_if(m: Machine, written: Value, test: Callable[[Value], Value], span: Span) -> Value:
    def visit(item: Value) -> Value:
        return m.branch(test(item), lambda: emit_result(m, span, as_one(m, item)), lambda: VOID)

    return for_each_item(m, written, visit)
