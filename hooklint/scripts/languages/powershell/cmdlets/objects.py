"""Cmdlets that make objects, or work on those in a pipeline."""

from __future__ import annotations

import re

from hooklint.scripts.domain.choices import has_items, one_of
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import (
    FALSE,
    NULL,
    TRUE,
    Cell,
    Dialect,
    Input,
    List,
    Object,
    Pattern,
    Unknown,
    Value,
    constant,
    known_text,
    span_of,
)
from hooklint.scripts.interpreter.comparisons import negate
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import length, member
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.interpreter.widening import hand_over
from hooklint.scripts.languages.powershell.binding import Call
from hooklint.scripts.languages.powershell.blocks import keep_if, keep_where, run_for_each, run_inline
from hooklint.scripts.languages.powershell.cmdlets.table import cmdlet
from hooklint.scripts.languages.powershell.comparing import filtered
from hooklint.scripts.languages.powershell.conversions import (
    as_path,
    cast,
    items_of,
    lines_of,
    plain_text,
    whole_number,
)
from hooklint.scripts.languages.powershell.dotnet.calls import construct
from hooklint.scripts.languages.powershell.members import has_key, pair, set_key, spelling
from hooklint.scripts.languages.powershell.operators import binary_operator
from hooklint.scripts.languages.powershell.output import as_one, written_items
from hooklint.scripts.languages.powershell.runtime import (
    FILE,
    MATCH,
    OTHER,
    VOID,
    ScriptBlock,
    each_arm,
    is_void,
    kind_of,
    library_object,
    or_null,
    short_type,
)
from hooklint.scripts.library import disk
from hooklint.scripts.library.known import plain
from hooklint.scripts.library.patterns import matches

_COMPARISONS = ("eq", "ne", "gt", "ge", "lt", "le", "like", "match", "contains", "in")
_COMPARISONS_NEGATED = ("notlike", "notmatch", "notcontains", "notin")
_OPERATORS = [f"{case}{name}" for name in (*_COMPARISONS, *_COMPARISONS_NEGATED) for case in ("", "c", "i")]


def _unfollowed_block(m: Machine, call: Call) -> Value:
    return m.derive(call.piped or VOID, unfollowed(m, call.span, "the script block that this runs is computed"))


@cmdlet("foreach-object foreach %", "process|membername", "begin end inputobject")
def _for_each(m: Machine, call: Call) -> Value:
    written, action, span = call.input("inputobject"), m.look(call.get("process")), call.span
    if known_text(action) is not None:  # of an object a property, but of a string most likely a method
        is_property = all(type(m.look(item)) is Object for item in written_items(m, written).items)
        return member(m, written, action, span) if is_property else m.derive(written)
    if type(action) is not ScriptBlock:
        return _unfollowed_block(m, call)
    first, last = m.look(call.get("begin")), m.look(call.get("end"))
    if type(first) is ScriptBlock:
        run_inline(m, first, NULL)
    run_for_each(m, written, action, span)
    if type(last) is ScriptBlock:
        run_inline(m, last, NULL)
    return VOID


@cmdlet("where-object where ?", "property|filterscript value", "inputobject", " ".join([*_OPERATORS, "not"]))
def _where(m: Machine, call: Call) -> Value:
    written, subject, span = call.input("inputobject"), m.look(call.get("property")), call.span
    if type(subject) is ScriptBlock:
        keep_where(m, written, subject, span)
        return VOID
    if known_text(subject) is None:
        return _unfollowed_block(m, call)
    operator = next((name for name in _OPERATORS if call.has(name)), None)

    def test(item: Value) -> Value:
        value = or_null(m, member(m, item, subject, span))
        if operator:
            return binary_operator(f"-{operator}")(m, span, value, call.get("value"))
        return negate(m, span, value) if call.has("not") else value

    keep_if(m, written, test, span)
    return VOID


@cmdlet("select-object select", "property", "first last skip skiplast expandproperty inputobject index", "unique")
def _select(m: Machine, call: Call) -> Value:
    def select(written: Value) -> Value:
        items = written_items(m, written)
        if "expandproperty" in call.named:
            items = items_of(m, member(m, items, call.get("expandproperty"), call.span))
        elif "property" in call.named:
            items = List([_projected(m, item, call) for item in items.items], items.filled)
        return _some_of(m, _distinct(m, items, heeds_case=True) if call.has("unique") else items, call)

    return each_arm(m, call.input("inputobject"), select)


def _projected(m: Machine, item: Value, call: Call) -> Value:
    wanted = items_of(m, call.get("property"))
    fields = {}
    for key in wanted.items:
        name = known_text(spelling(m, m.look(item), key))
        if name is None or "*" in name or wanted.filled is not None:
            return m.derive(item)
        fields[name] = or_null(m, member(m, item, key, call.span))
    return Cell(Object(fields, None, None, call.span))


def _some_of(m: Machine, items: List, call: Call) -> Value:
    counts = {name: whole_number(m, call.named[name]) for name in ("first", "last", "skip") if name in call.named}
    is_odd = (
        None in counts.values() or (len(counts) > 1 and "last" in counts) or call.named.keys() & {"index", "skiplast"}
    )
    if items.filled is None and not is_odd:
        kept = items.items[counts.get("skip") :][: counts.get("first")]
        return List(kept[max(len(kept) - (counts["last"] or 0), 0) :] if "last" in counts else kept)
    if is_odd or "skip" in counts or 0 in counts.values():
        return List(items.items, m.choose(has_items(items), m.derive(items, kind="boolean"), FALSE))
    if 1 in counts.values() and items.items:
        return m.choose(has_items(items), one_of(items.items), VOID)
    return items


def _distinct(m: Machine, items: List, heeds_case: bool) -> List:
    known = [constant(m.look(item)) for item in items.items]
    if items.filled is not None or None in known:
        return List(items.items, has_items(items))
    first: dict[str, Value] = {}
    for item in filter(None, known):
        text = plain_text(item.value)
        first.setdefault(text if heeds_case else text.lower(), item)
    return List(first.values())


@cmdlet("sort-object sort", "property", switches="descending unique casesensitive")
def _sort(m: Machine, call: Call) -> Value:
    """Only numbers and plain words have an order that no culture changes."""
    items = written_items(m, call.input("inputobject"))
    if call.has("unique"):
        items = _distinct(m, items, call.has("casesensitive"))
    keys = [getattr(m.look(item), "value", None) for item in items.items]
    is_plain = all(type(key) is int for key in keys) or all(
        type(key) is str and re.fullmatch(r"[a-z\d]*", key) for key in keys
    )
    if items.filled is None and len(keys) < 2:
        return items
    if items.filled is not None or "property" in call.named or not is_plain:
        return List(items.items, has_items(items))
    return List(sorted(items.items, key=lambda item: plain(m, item), reverse=call.has("descending")))


@cmdlet("measure-object measure", "property", switches="sum average maximum minimum line word character")
def _measure(m: Machine, call: Call) -> Value:
    items = written_items(m, call.input("inputobject"))
    counted = {} if call.named else {"Count": length(m, items)}
    return library_object(OTHER, m.derive(items, kind="string"), **counted)


@cmdlet(
    "select-string sls",
    "pattern path|literalpath",
    "inputobject encoding context",
    "simplematch casesensitive quiet notmatch allmatches list raw",
)
def _select_string(m: Machine, call: Call) -> Value:
    span, flags = call.span, "" if call.has("casesensitive") else "i"
    lines = call.input("inputobject")
    if "path" in call.named:
        lines = lines_of(m, disk.read(m, as_path(m, call.get("path"), span), span))
    elif any(kind_of(m.look(item)) is FILE for item in written_items(m, lines).items):
        lines = m.derive(lines)
    dialect: Dialect = "fixed" if call.has("simplematch") else "dotnet"
    texts = items_of(m, call.get("pattern")).items
    patterns = [Pattern(to_text(m, text, span), dialect, flags, span_of(text) or span) for text in texts]

    def test(line: Value) -> Value:
        answer = m.any_of(matches(m, to_text(m, line, span), pattern, span) for pattern in patterns)
        return negate(m, span, answer) if call.has("notmatch") else answer

    kept = filtered(m, written_items(m, lines), test)
    if call.has("quiet"):
        return m.choose(has_items(kept), TRUE, FALSE if "path" in call.named else VOID)
    if call.has("raw"):
        return kept
    hits = [to_text(m, line, span) for line in kept.items]
    found = [
        library_object(MATCH, m.derive(hit, kind="string") if "path" in call.named else hit, Line=hit) for hit in hits
    ]
    return List(found, kept.filled)


@cmdlet("new-object", "typename|comobject argumentlist|args", "property")
def _new_object(m: Machine, call: Call) -> Value:
    name = known_text(m.look(call.get("typename"))) or ""
    given = m.look(call.get("argumentlist"))
    values = list(given.items) if type(given) is List else [] if is_void(given) else [call.get("argumentlist")]
    if "property" in call.named and short_type(name) in ("psobject", "pscustomobject"):
        return cast(m, call.get("property"), "pscustomobject", call.span)
    return as_one(m, construct(m, short_type(name), Arguments(values, {}, call.span)))


@cmdlet(
    "add-member",
    "membertype|type name value",
    "notepropertyname notepropertyvalue notepropertymembers inputobject",
    "force passthru",
)
def _add_member(m: Machine, call: Call) -> Value:
    holder, kind = call.input("inputobject"), (known_text(m.look(call.get("membertype"))) or "").lower()
    if "notepropertyname" in call.named:
        set_key(m, holder, call.get("notepropertyname"), call.get("notepropertyvalue", NULL), call.span)
    elif kind == "noteproperty":
        set_key(m, holder, call.get("name"), call.get("value", NULL), call.span)
    elif kind and "name" in call.named and "value" not in call.named:  # the short form: a name and a value
        set_key(m, holder, call.get("membertype"), call.get("name"), call.span)
    else:
        hand_over(m, holder)
    return holder if call.has("passthru") else VOID


@cmdlet("get-member gm", "name", "membertype|type inputobject")
def _get_member(m: Machine, call: Call) -> Value:
    holder = call.input("inputobject")
    if "name" not in call.named or type(m.look(holder)) not in (Input, Object) or kind_of(m.look(holder)):
        return m.derive(holder)
    return m.choose(has_key(m, holder, call.get("name"), call.span), pair(call.get("name"), Unknown()), VOID)


@cmdlet("group-object group compare-object get-unique convertfrom-csv convertto-csv convertfrom-stringdata", "...")
def _rearrange(m: Machine, call: Call) -> Value:
    return m.derive(call.piped or VOID, *(each.as_value for each in call.rest))
