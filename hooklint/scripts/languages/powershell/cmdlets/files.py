"""Cmdlets for paths and files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from hooklint.core.errors import LimitError
from hooklint.scripts.domain.choices import one_of
from hooklint.scripts.domain.effects import Change, FileKind
from hooklint.scripts.domain.values import ABSENT, Const, List, Object, Unknown, Value, known_text, span_of, wording
from hooklint.scripts.interpreter.environment import change_folder, export, resolve
from hooklint.scripts.interpreter.machine import Machine, Thunk
from hooklint.scripts.interpreter.streams import write_to
from hooklint.scripts.languages.powershell.binding import Call
from hooklint.scripts.languages.powershell.cmdlets.table import cmdlet
from hooklint.scripts.languages.powershell.conversions import as_boolean, as_path, items_of, lines_of
from hooklint.scripts.languages.powershell.dotnet.files import file_object
from hooklint.scripts.languages.powershell.dotnet.text import extension_of, stem_of
from hooklint.scripts.languages.powershell.errors import fail, report
from hooklint.scripts.languages.powershell.output import SEVERAL, shown, unwrapped
from hooklint.scripts.languages.powershell.runtime import VOID, is_null, powershell
from hooklint.scripts.languages.powershell.variables import environment_variable, location, write_variable
from hooklint.scripts.library import disk
from hooklint.scripts.library.known import compute
from hooklint.scripts.library.lists import extend
from hooklint.scripts.library.paths import join_path

_PATH = "path|literalpath|pspath|lp"


def _path(m: Machine, call: Call, name: str = "path") -> Value:
    return as_path(m, call.get(name) if name in call.named else call.input(name), call.span)


def _paths(m: Machine, call: Call) -> list[Value]:
    given = m.look(call.get("path"))
    return [as_path(m, item, call.span) for item in given.items] if type(given) is List else [_path(m, call)]


def _is_wildcard(path: Value) -> bool:
    return bool(re.search(r"[*?[]", wording(path)))


def _environment_name(path: Value) -> str | None:
    found = re.fullmatch(r"(?i)env:/?(\w+)", known_text(path) or "")
    return found[1] if found else None


@cmdlet("join-path", "path childpath ...", "additionalchildpath", "resolve")
def _join_path(m: Machine, call: Call) -> Value:
    first = call.get("path") if "path" in call.named else call.input("path")
    if is_null(m.look(first)) or known_text(m.look(first)) == "":
        return fail(m, call.span)
    more = [*items_of(m, call.get("additionalchildpath")).items, *(each.as_value for each in call.rest)]
    steps = [as_path(m, each, call.span) for each in (first, call.get("childpath"), *more)]
    path = m.map(join_path(m, call.span, *steps, restart=False), _single_slashes)
    return resolve(m, path) if call.has("resolve") else path


def _single_slashes(path: Value) -> Value:
    text = known_text(path)
    return path if text is None else Const(re.sub(r"(?<=.)//+", "/", text), span_of(path), path.sources)


@cmdlet("split-path", _PATH, switches="parent leaf leafbase extension resolve")
def _split_path(m: Machine, call: Call) -> Value:
    parts: dict[str, Callable[[str], str]] = {
        "leaf": posixpath.basename,
        "leafbase": stem_of,
        "extension": extension_of,
    }
    part = next((parts[name] for name in parts if call.has(name)), posixpath.dirname)
    return compute(m, lambda path: part(path.rstrip("/")), _path(m, call), kind="string")


@cmdlet("test-path", _PATH, "pathtype|type")
def _test_path(m: Machine, call: Call) -> Value:
    path = m.look(_path(m, call))
    if name := _environment_name(path):
        return as_boolean(m, environment_variable(m, name, call.span))
    if _is_wildcard(path) or re.match(r"\w\w+:", wording(path)):
        return m.truth(m.derive(disk.listing(m, path, call.span), kind="boolean"))
    kinds: dict[str, FileKind] = {"leaf": "file", "container": "folder"}
    return disk.exists(m, path, call.span, kinds.get(wording(call.get("pathtype")).lower(), "any"))


def _if_there(m: Machine, call: Call, path: Value, then: Thunk) -> Value:
    """In one known run a missing file is an error. Otherwise that is left to the supposed failures."""
    if m.host.is_exact and not _is_wildcard(path) and m.decided(disk.exists(m, path, call.span)) is False:
        return report(m, Unknown(kind="string"), call.span, call.named.get("erroraction"))
    return then()


@cmdlet("resolve-path rvpa convert-path", _PATH, switches="relative")
def _resolve_path(m: Machine, call: Call) -> Value:
    path = _path(m, call)
    if call.has("relative") or _is_wildcard(path):
        return disk.listing(m, path, call.span)
    if "erroraction" in call.named and not m.host.is_exact:
        return m.choose(disk.exists(m, path, call.span), location(resolve(m, path)), VOID)
    if not m.host.is_exact or known_text(m.look(path)) is None:
        m.risk()
    return _if_there(m, call, path, lambda: location(resolve(m, path)))


@cmdlet("get-content gc cat type", _PATH, "encoding totalcount|head|first tail|last readcount", "raw force")
def _get_content(m: Machine, call: Call) -> Value:
    path = _path(m, call)

    def content() -> Value:
        text = disk.read(m, path, call.span)
        if call.named.keys() & {"totalcount", "tail", "readcount"} or _is_wildcard(path):
            return m.derive(text)
        if not call.has("raw"):
            is_long = type(text) is Unknown and not m.host.is_exact and _has_several_lines(m, path)
            return List([m.derive(text, kind="string")], SEVERAL) if is_long else lines_of(m, text)
        return VOID if known_text(text) == "" else text

    return _if_there(m, call, path, content)


def _has_several_lines(m: Machine, path: Value) -> bool:
    """Of a document that the project ships. Other files may be state, which changes."""
    name = known_text(m.look(resolve(m, path))) or ""
    try:
        source = m.host.source(name) if name.endswith(".md") else None
    except LimitError:
        return True
    return source is not None and "\n" in source.text.strip()


def _put(m: Machine, call: Call, value: Value, appends: bool) -> Value:
    path = as_path(m, call.get("path"), call.span)
    file = disk.open_for_writing(m, path, call.span, "append" if appends else "write")
    write_to(m, file, shown(m, value, call.span), call.span)
    return value if call.has("passthru") else VOID


@cmdlet("set-content", f"{_PATH} value", "encoding", "nonewline force passthru")
def _set_content(m: Machine, call: Call) -> Value:
    return _put(m, call, call.input("value"), appends=False)


@cmdlet("add-content ac", f"{_PATH} value", "encoding", "nonewline force passthru")
def _add_content(m: Machine, call: Call) -> Value:
    return _put(m, call, call.input("value"), appends=True)


@cmdlet("out-file", "path|filepath|literalpath encoding", "inputobject width", "append nonewline force")
def _out_file(m: Machine, call: Call) -> Value:
    return _put(m, call, call.input("inputobject"), call.has("append"))


@cmdlet("tee-object tee", "path|filepath|literalpath", "variable inputobject encoding", "append")
def _tee(m: Machine, call: Call) -> Value:
    value = call.input("inputobject")
    if name := known_text(m.look(call.get("variable"))):
        write_variable(m, name, unwrapped(m, value))
    else:
        _put(m, call, value, call.has("append"))
    return value


@cmdlet("new-item ni mkdir md", "path", "itemtype|type name value|target", "force")
def _new_item(m: Machine, call: Call) -> Value:
    path = _path(m, call)
    if "name" in call.named:
        path = join_path(m, call.span, path if "path" in call.named else Const("."), call.get("name"))
    is_folder = not wording(call.get("itemtype")).lower().startswith("f")
    how: Change = "write" if call.has("force") or is_folder else "lock"
    return file_object(m, disk.change(m, path, call.span, how))


@cmdlet("remove-item ri rm del rmdir rd erase clear-content", _PATH, "filter include exclude", "force recurse confirm")
def _remove_item(m: Machine, call: Call) -> Value:
    for path in _paths(m, call):
        if name := _environment_name(path):
            export(m, name, ABSENT)
        else:
            disk.change(m, path, call.span, "remove")
    return VOID


@cmdlet("copy-item cp copy cpi", f"{_PATH} destination", "filter include exclude", "force recurse")
def _copy_item(m: Machine, call: Call) -> Value:
    disk.read(m, _path(m, call), call.span)
    disk.change(m, as_path(m, call.get("destination"), call.span), call.span)
    return VOID


@cmdlet("move-item mv move rename-item ren", f"{_PATH} destination|newname", switches="force")
def _move_item(m: Machine, call: Call) -> Value:
    disk.change(m, _path(m, call), call.span, "remove")
    disk.change(m, as_path(m, call.get("destination"), call.span), call.span)
    return VOID


@cmdlet("get-item gi", _PATH, switches="force")
def _get_item(m: Machine, call: Call) -> Value:
    path = _path(m, call)
    state = disk.listing(m, path, call.span)
    if "erroraction" in call.named or _is_wildcard(path) or re.match(r"\w\w+:", wording(path)):
        return state
    made = file_object(m, m.look(resolve(m, path)))
    return Object(made.fields, rest=state)


@cmdlet(
    "get-childitem gci ls dir get-filehash import-csv get-itemproperty get-acl",
    f"{_PATH} filter",
    "include exclude depth algorithm attributes",
    "recurse force file directory name hidden",
)
def _list(m: Machine, call: Call) -> Value:
    has_path = "path" in call.named or call.piped is not None
    return m.derive(*(disk.listing(m, path, call.span) for path in (_paths(m, call) if has_path else [Const(".")])))


@cmdlet("get-location gl pwd")
def _get_location(m: Machine, call: Call) -> Value:
    return location(m.get(m.process.cwd))


@cmdlet("set-location sl cd chdir", _PATH)
def _set_location(m: Machine, call: Call) -> Value:
    path = _path(m, call)
    if is_null(m.look(call.input("path"))):
        return VOID
    return _if_there(m, call, path, lambda: change_folder(m, path, call.span))


@cmdlet("push-location pushd", _PATH)
def _push_location(m: Machine, call: Call) -> Value:
    extend(m, powershell(m).folders, List([m.get(m.process.cwd)]))
    return _set_location(m, call)


@cmdlet("pop-location popd")
def _pop_location(m: Machine, call: Call) -> Value:
    folders = items_of(m, powershell(m).folders)
    if folders.items:
        is_known = folders.filled is None
        m.set(m.process.cwd, folders.items[-1] if is_known else one_of([*folders.items, m.get(m.process.cwd)]))
        m.set(powershell(m).folders, List(folders.items[:-1]) if is_known else folders)
    return VOID
