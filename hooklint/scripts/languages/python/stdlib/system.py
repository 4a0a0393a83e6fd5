"""`sys`, and what `os` and others tell about the machine."""

from __future__ import annotations

from collections.abc import Callable

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import ProgramTest
from hooklint.scripts.domain.origins import Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.scopes import Closure
from hooklint.scripts.domain.values import (
    FALSE,
    NULL,
    Cell,
    Const,
    External,
    List,
    Object,
    Question,
    Unknown,
    Value,
    known_text,
    lasting,
)
from hooklint.scripts.interpreter.calls import callback
from hooklint.scripts.interpreter.environment import change_folder
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.objects import argument_list, elements
from hooklint.scripts.interpreter.streams import unfollowed, write, write_to
from hooklint.scripts.languages.python.errors import STATUS
from hooklint.scripts.languages.python.files import standard_file
from hooklint.scripts.languages.python.known import known_or
from hooklint.scripts.languages.python.printing import check_buffer
from hooklint.scripts.languages.python.runtime import (
    FUNCTIONS,
    METHODS,
    VARIABLES,
    does_nothing,
    invoke_method,
    python,
    singleton,
)
from hooklint.scripts.languages.python.statements import caught
from hooklint.scripts.languages.python.values import Native, bare_text, class_of, field, make_bytes, type_name
from hooklint.scripts.library import disk


def _constant(value: object) -> Callable[[Machine, Span], Value]:
    return lambda m, span: Const(value)


def _by_platform(*values: str) -> Callable[[Machine, object], Value]:
    return lambda m, _: m.host.by_platform(*map(Const, values))


@VARIABLES("sys.argv")
def _arguments(m: Machine, span: Span) -> Value:
    return singleton(m, "sys.argv", lambda: lasting(argument_list(m, [m.process.invocation.script], span)))


VARIABLES.add("sys.executable", _constant("python"))  # a name that no platform lacks
VARIABLES.add("sys.maxsize", _constant(2**63 - 1))
VARIABLES.add("sys.platform", _by_platform("linux", "darwin", "win32"))
VARIABLES.add("os.name", _by_platform("posix", "posix", "nt"))
VARIABLES.add("os.linesep", _by_platform("\n", "\n", "\r\n"))
VARIABLES.add("os.pathsep", _constant(":"))  # paths are held in their POSIX form
VARIABLES.add("os.sep os.path.sep", _constant("/"))
VARIABLES.add("os.curdir", _constant("."))
VARIABLES.add("os.pardir", _constant(".."))
VARIABLES.add("os.devnull", _constant("/dev/null"))
_ACCESS = {"F_OK": 0, "X_OK": 1, "W_OK": 2, "R_OK": 4}
_OPENING = {"O_RDONLY": 0, "O_WRONLY": 1, "O_RDWR": 2, "O_CREAT": 64, "O_EXCL": 128, "O_TRUNC": 512, "O_APPEND": 1024}
for _name, _number in (_ACCESS | _OPENING).items():
    VARIABLES.add(f"os.{_name}", _constant(_number))
VARIABLES.add("os.EX_OK", _constant(0))
VARIABLES.add("sys.version_info", lambda m, span: Native("version_info", major=Const(3)))
METHODS.add(
    "version_info.__getitem__", lambda m, _, a: Const(3) if known_or(m, a.get(0)) == 0 else Unknown(kind="number")
)
FUNCTIONS.add("platform.system", _by_platform("Linux", "Darwin", "Windows"))
FUNCTIONS.add("os.getenv", lambda m, a: METHODS["environ.get"](m, External("os.environ"), a))
FUNCTIONS.add("os.getcwd", lambda m, a: m.get(m.process.cwd))
FUNCTIONS.add(
    "os.getpid", lambda m, a: singleton(m, "pid", lambda: Unknown(frozenset([Tag.CLOCK]), "number", truthy=True))
)
FUNCTIONS.add("os.getppid os.getuid os.geteuid os.cpu_count", lambda m, a: Unknown(kind="number"))
FUNCTIONS.add("os.isatty", lambda m, a: FALSE)
FUNCTIONS.add("os.close os.fsync os.umask sys.setrecursionlimit signal.alarm", does_nothing)
FUNCTIONS.add(
    "select.select", lambda m, a: List([a.get(0), a.get(1), Cell(List([]))]) if _is_stdin(m, a.get(0)) else Unknown()
)


def _is_stdin(m: Machine, files: Value) -> bool:
    """The client has written the input before a hook can ask."""
    return [known_or(m, field(m, file, "descriptor")) for file in elements(m, files).items] == [0]


@FUNCTIONS("sys.exc_info")
def _exception_info(m: Machine, a: Arguments) -> Value:
    error = m.context.handling
    return List([NULL] * 3 if error is None else [class_of(m, error) or Unknown(), caught(m, error), Unknown()])


@FUNCTIONS("os.chdir")
def _change_folder(m: Machine, a: Arguments) -> Value:
    path = bare_text(m, a.get(0))
    if not m.host.is_exact or not m.decided(disk.exists(m, path, a.span, "folder")):
        m.risk()
    change_folder(m, path, a.span)
    return NULL


@FUNCTIONS("shutil.which")
def _which(m: Machine, a: Arguments) -> Value:
    def find(program: Value) -> Value:
        name = known_text(program)
        if name is None or "/" in name or a.keywords:
            return m.derive(program, tags=[Tag.AVAILABLE])
        m.note(ProgramTest(a.span, name))
        # The name serves as the path, but in one known run it could be printed.
        path = Unknown(kind="string", truthy=True) if m.host.is_exact else program
        return m.choose(m.host.has_program(name), path, NULL)

    return m.map(a.get(0), find)


@FUNCTIONS("os.write")
def _write(m: Machine, a: Arguments) -> Value:
    descriptor, text = known_or(m, a.get(0)), bare_text(m, a.get(1))
    if descriptor in (1, 2):
        check_buffer(m, a.span)
        write(m, descriptor, text, a.span)
    elif type_name(m, a.get(0)) == "descriptor":
        write_to(m, field(m, a.get(0), "stream"), text, a.span)
    else:
        m.gap(a.span, "it is not known where this is written")
    return Unknown(kind="number")


@FUNCTIONS("os.read")
def _read(m: Machine, a: Arguments) -> Value:
    if known_or(m, a.get(0)) != 0:
        return make_bytes(m.derive(a.get(0), kind="string"))
    return invoke_method(m, standard_file(m, 0, is_binary=True), "read", a.span, a.get(1))


@FUNCTIONS("os.kill")
def _kill(m: Machine, a: Arguments) -> Value:
    if a.get(0) is python(m).singletons.get("pid"):
        unfollowed(m, a.span, "the script sends itself a signal")
    m.risk()
    return NULL


@FUNCTIONS("signal.signal")
def _handle_signal(m: Machine, a: Arguments) -> Value:
    """A signal is like a failure that we suppose: it may come, but not as a rule."""

    def deliver() -> Value:
        return callback(m, a.get(1), a.span, Unknown(kind="number"), Unknown())

    if type(a.get(1)) is Closure:
        comes = Unknown(frozenset([Tag.FAILURE]))
        comes.question = Question(unusual=True)
        _, (thrown,) = m.collect(("throw",), lambda: m.branch(comes, deliver, does_nothing, is_test=False))
        m.release("throw", [end for end in thrown if type(end[1]) is Object and STATUS in end[1].fields])
    return Unknown()
