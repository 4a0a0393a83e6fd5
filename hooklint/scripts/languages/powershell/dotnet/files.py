"""Files and folders."""

from __future__ import annotations

import posixpath

from hooklint.scripts.domain.effects import Change
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import Object, Value
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.operations import to_text
from hooklint.scripts.interpreter.streams import write_to
from hooklint.scripts.languages.powershell.conversions import as_array, as_path, lines_of
from hooklint.scripts.languages.powershell.dotnet.calls import METHODS, Static, static
from hooklint.scripts.languages.powershell.dotnet.text import extension_of
from hooklint.scripts.languages.powershell.runtime import FILE, VOID, library_object
from hooklint.scripts.library import disk
from hooklint.scripts.library.known import compute


def _path(m: Machine, arguments: Arguments, position: int = 0) -> Value:
    return as_path(m, arguments.get(position), arguments.span)


def _file_writer(how: Change) -> Static:
    def model(m: Machine, arguments: Arguments) -> Value:
        file = disk.open_for_writing(m, _path(m, arguments), arguments.span, how)
        return write_to(m, file, to_text(m, arguments.get(1), arguments.span), arguments.span)

    return model


@static("file.delete directory.delete")
def _delete(m: Machine, arguments: Arguments) -> Value:
    disk.change(m, _path(m, arguments), arguments.span, "remove")
    return VOID


@static("file.copy file.move file.replace file.writeallbytes")
def _put(m: Machine, arguments: Arguments) -> Value:
    disk.change(m, m.derive(*arguments.values, kind="string"), arguments.span)
    return VOID


@static("directory.createdirectory")
def _make_folder(m: Machine, arguments: Arguments) -> Value:
    return file_object(m, disk.change(m, _path(m, arguments), arguments.span))


def file_object(m: Machine, path: Value) -> Object:
    name = compute(m, posixpath.basename, path, kind="string")
    extension = compute(m, extension_of, path, kind="string")
    return library_object(FILE, path, FullName=path, Name=name, Extension=extension)


METHODS["path.getfullpath"] = lambda m, arguments: resolve(m, _path(m, arguments))
METHODS["file.exists"] = lambda m, arguments: disk.exists(m, _path(m, arguments), arguments.span, "file")
METHODS["directory.exists"] = lambda m, arguments: disk.exists(m, _path(m, arguments), arguments.span, "folder")
METHODS["file.readalltext"] = lambda m, arguments: disk.read(m, _path(m, arguments), arguments.span)
METHODS["file.readalllines"] = lambda m, arguments: as_array(m, lines_of(m, METHODS["file.readalltext"](m, arguments)))
METHODS |= dict.fromkeys(("file.writealltext", "file.writealllines"), _file_writer("write"))
METHODS |= dict.fromkeys(("file.appendalltext", "file.appendalllines"), _file_writer("append"))
