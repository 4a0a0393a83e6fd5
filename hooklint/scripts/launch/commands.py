"""From a command's words to the script that runs, looking through wrappers and interpreters."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hooklint.core.source import Source, Span
from hooklint.project.paths import is_within
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.effects import FileRead, ProgramRun, SplitAgain, StrayOutput
from hooklint.scripts.domain.origins import Tag, reads
from hooklint.scripts.domain.process import Invocation, LanguageName, Word
from hooklint.scripts.domain.values import (
    ABSENT,
    NEWLINE,
    ZERO,
    Const,
    Unknown,
    Value,
    concat,
    known_text,
    parts_of,
    sources_of,
    wording,
)
from hooklint.scripts.interpreter.environment import exported, in_folder, resolve, variable, with_variables
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import is_unheard, may_be, read_stdin, unfollowed, write
from hooklint.scripts.launch.installed import Located, run_installed
from hooklint.scripts.launch.interpreters import (
    INTERPRETERS,
    SHELL,
    Interpreter,
    may_be_a_value,
    program_name,
    shebang_of,
    takes_program,
    takes_value,
)
from hooklint.scripts.launch.packages import PackageScript, package_script
from hooklint.scripts.launch.programs import embedded, locate, run_process, supposed_failure
from hooklint.scripts.launch.wrappers import WRAPPERS, unwrap
from hooklint.scripts.library.disk import SCRIPT_SUFFIXES
from hooklint.scripts.library.folders import names_in
from hooklint.scripts.library.paths import flatten

_IN_A_PACKAGE = r"/(?:node_modules|\.?venv|vendor/bin)/"
_IN_THE_SYSTEM = r"/(?:usr|bin|opt|sbin)/"


def start(m: Machine, words: Sequence[Word], span: Span, runner: str = "") -> Value:
    """Runs a program, and returns its exit status."""
    if not words:
        return ZERO

    def run(first: Value) -> Value:
        first = Const(first.name) if type(first) is Located else first
        return _start(m, [Word(first, words[0].span), *words[1:]], span, runner)

    return m.each(flatten(m, words[0].value), run)


def _start(m: Machine, words: list[Word], span: Span, runner: str) -> Value:
    context, values = m.context, [word.value for word in words]
    is_tried = context.in_condition or context.in_try
    folder, stdout = m.get(m.process.cwd), m.get(m.process.streams[1])
    m.note(ProgramRun(span, values, folder, exported(m), context.in_background, is_tried, stdout))
    text = known_text(words[0].value)
    if text is None:
        return _start_unknown(m, words, span)
    name = program_name(text)
    is_path = "/" in text and not re.match(r"@|\w\w+:", text)  # or else a package
    path = (known_text(m.look(resolve(m, words[0].value))) or "") if is_path else ""
    is_own = is_path and not re.search(_IN_A_PACKAGE, path)
    if is_own and m.host.is_file(path) and name in m.host.bundle.programs["generated"]:
        locate(m, words[0], "direct", "")
        status = supposed_failure(m)
        return Const(status, span) if status else run_installed(m, words, span)
    if is_own and m.host.real(path) and not runner:
        return run_file(m, Invocation("", words[0].value, words[1:]), words[0].span, span)
    if runner == "uv" and text.endswith(".py"):
        return run_file(m, Invocation("python", words[0].value, words[1:], runner=runner), words[0].span, span)
    if name in m.host.world.missing:
        write(m, 2, Const(f"{name}: command not found\n"), span)
        return Const(127)
    if tool := m.installed.tool(name):
        return tool(m, words[1:], span)
    if name == "go" and words[1:] and known_text(words[1].value) == "run":
        return m.choose(_interpret(m, name, words, span, runner), Const(1, span), ZERO)  # whatever the program gave
    if name == "run-parts" and len(words) == 2 and (scripts := _parts_in(m, words[1])) is not None:
        failed = m.any_of([start(m, [script], span) for script in scripts])
        return m.choose(failed, Const(1, span), ZERO)
    if name in INTERPRETERS:
        return _interpret(m, name, words, span, runner)
    if script := package_script(m, name, words[1:]):
        return _run_package_script(m, script, span)
    if name in WRAPPERS and (inner := unwrap(m, name, words[1:])):
        others = ABSENT if inner.clears_environment else None
        with with_variables(m, inner.variables, others), in_folder(m, inner.folder):
            return start(m, inner.command, span, name if WRAPPERS[name].verb == "run" else runner)
    if is_own and not _is_installed(m, name, path):
        return run_file(m, Invocation("", words[0].value, words[1:]), words[0].span, span)
    return run_installed(m, words, span)


def _is_installed(m: Machine, name: str, path: str) -> bool:
    """Any program of the system's, or a known one in the user's home."""
    is_the_users = is_within(path, m.host.home) and name in m.host.bundle.programs["ordinary"]
    return is_the_users or bool(re.match(_IN_THE_SYSTEM, path))


def _parts_in(m: Machine, folder: Word) -> list[Word] | None:
    """The executable files that `run-parts` starts. It passes over a name with a dot."""
    path, names = known_text(m.look(resolve(m, folder.value))), names_in(m, folder.value)
    if not path or not names:
        return None
    paths = [f"{path}/{name}" for name in names if re.fullmatch(r"[\w-]+", name, re.ASCII)]
    is_executable = m.host.project.files.is_executable
    runnable = [each for each in paths if m.host.is_file(each) and is_executable(m.host.real(each) or "")]
    return [Word(Const(each, None, folder.value.sources), folder.span) for each in runnable]


def _run_package_script(m: Machine, script: PackageScript, span: Span) -> Value:
    if script.has_banner:
        write(m, 1, concat([Const("> "), Unknown(kind="string"), NEWLINE]), span)
        m.note(StrayOutput(span, "add `--silent`, or npm prints a banner"))
    with in_folder(m, Const(script.folder)):
        return run_text(m, "shell", Const(script.command), Invocation("sh", Const("sh"), source="text"), span)


def _start_unknown(m: Machine, words: list[Word], span: Span) -> Value:
    """A variable in front of one of the project's scripts most likely holds its interpreter."""
    path = known_text(m.look(resolve(m, flatten(m, words[1].value)))) if words[1:] else None
    if path and path.endswith(SCRIPT_SUFFIXES) and (source := m.host.source(path)):
        m.gap(words[0].span, "the interpreter is computed, and is taken to be the script's usual one")
        return run_file(m, Invocation(shebang_of(source)[0], words[1].value, words[2:]), words[1].span, span)
    m.trace.used |= sources_of(word.value for word in words)
    status = unfollowed(m, words[0].span, "the program's name is computed")
    return m.derive(status, *(word.value for word in words), kind="number", tags=[Tag.COMMAND])


def _interpret(m: Machine, name: str, words: list[Word], span: Span, runner: str) -> Value:
    interpreter, rest = INTERPRETERS[name], words[1:]
    program = "sh" if name == "dash" else name
    switches: list[str] = []
    folder: Value | None = None
    while rest and (text := wording(rest[0].value)) != "-":
        if text in interpreter.idle:
            return run_installed(m, words, span)
        if takes_program(interpreter, text) and rest[1:]:
            invocation = _of_text(interpreter, Invocation(program, Const("-c"), rest[2:], (*switches, text), "text"))
            return run_text(m, interpreter.language, rest[1].value, invocation._replace(runner=runner), span)
        if text == "-m" and interpreter.language == "python" and rest[1:]:
            return _run_module(m, words, rest[1:], span)
        if not text.startswith("-") and text not in interpreter.verbs:
            break
        count = 2 if takes_value(interpreter, text) else 1
        folder = rest[1].value if text == "--cwd" and rest[1:] else folder
        switches += [wording(word.value) for word in rest[:count]]
        rest = rest[count:]
    invocation = Invocation(program, Const(name), rest[1:], tuple(switches), runner=runner)
    if not rest or wording(rest[0].value) == "-" or (interpreter is SHELL and "-s" in switches):
        return _run_stdin(m, interpreter, words, invocation._replace(source="stdin"), span)
    with in_folder(m, folder):
        if not _names_a_script(m, invocation, rest[0]):
            return run_installed(m, words, span)
        return m.each(
            flatten(m, rest[0].value), lambda path: run_file(m, invocation._replace(script=path), rest[0].span, span)
        )


def _names_a_script(m: Machine, invocation: Invocation, word: Word) -> bool:
    """And not a package, a package's script or the value of an option."""
    program, last = invocation.program, "".join(invocation.switches[-1:])
    if program in ("bun", "deno", "go"):
        is_doubtful = may_be_a_value("-", word) or bool(re.match(r"\w\w+:", wording(word.value)))
    else:
        is_plain = re.fullmatch(INTERPRETERS[program].plain, last)
        is_doubtful = not is_plain and bool(known_text(word.value)) and may_be_a_value(last, word)
    if not is_doubtful:
        return True
    path = known_text(m.look(resolve(m, word.value))) or ""
    return any(map(m.host.is_file, INTERPRETERS[program].files_for(path)))


def _of_text(interpreter: Interpreter, invocation: Invocation) -> Invocation:
    """After `sh -c TEXT`, the next word is `$0`."""
    if interpreter is not SHELL:
        return invocation
    script = invocation.arguments[0].value if invocation.arguments else Const(invocation.program)
    return invocation._replace(script=script, arguments=invocation.arguments[1:])


def run_text(m: Machine, language: LanguageName | None, text: Value, invocation: Invocation, span: Span) -> Value:
    """Runs a program that is given as text."""
    if language is None:
        words = [Word(Const(invocation.program), span), Word(text, span), *invocation.arguments]
        return run_installed(m, words, span)

    def run(each: Value) -> Value:
        if not any(type(part) is Const for part in parts_of(each)):
            return unfollowed(m, span, "the program's text is computed")
        if language == "shell":
            _note_pasted_paths(m, each)
        source, holes = embedded(each, span)
        return run_process(m, language, source, invocation._replace(holes=holes), span)

    return m.each(text, run)


def _note_pasted_paths(m: Machine, text: Value) -> None:
    """A path that the outer shell has expanded is split again by the inner one."""
    before = ""
    for part in parts_of(text):
        is_bare = before.count('"') % 2 == before.count("'") % 2 == 0 and not before.endswith("=")
        if is_bare and (known_text(part) or "").startswith(VIRTUAL):
            for read in reads(part.sources, "env"):
                if read.name[0] in m.host.bundle.variables:
                    m.note(SplitAgain(read.span))
        before += known_text(part) or ""


def _run_stdin(m: Machine, interpreter: Interpreter, words: list[Word], invocation: Invocation, span: Span) -> Value:
    if may_be(m, 0, "stdin"):
        return run_installed(m, words, span)
    return run_text(m, interpreter.language, read_stdin(m, span), invocation, span)


def _run_module(m: Machine, command: list[Word], words: list[Word], span: Span) -> Value:
    stem = (known_text(words[0].value) or "?").replace(".", "/")
    folders = (known_text(m.look(variable(m, "PYTHONPATH", span))) or "").split(":")
    for name in (f"{folder or '.'}/{stem}{ending}" for folder in ("", *folders) for ending in (".py", "/__main__.py")):
        path = known_text(m.look(resolve(m, Const(name)))) or ""
        if m.host.is_file(path):
            script = Const(path, None, frozenset([Tag.GUESSED]))
            invocation = Invocation("python", script, words[1:], ("-m", wording(words[0].value)), "module")
            return run_file(m, invocation, words[0].span, span)
    is_tool = wording(words[0].value) in (*m.host.bundle.programs["ordinary"], "py_compile", "unittest", "json.tool")
    return run_installed(m, command if is_tool else words, span)


def run_file(m: Machine, invocation: Invocation, place: Span, span: Span) -> Value:
    """Runs the script that is named at `place`: through the invocation's program, or else directly."""
    program = invocation.program
    tries = len(m.trace.launches)
    source = locate(m, Word(invocation.script, place), "interpreter" if program else "direct", program)
    if len(m.trace.launches) > tries + 1:  # found where it was meant to be
        invocation = invocation._replace(script=Const(m.trace.launches[-1].path))
    if status := supposed_failure(m):
        return Const(status, span)
    if source is None:
        return unfollowed(m, span, None)
    if not m.host.is_exact and _rests_on_its_text(m, m.trace.launches[-1].path):
        return unfollowed(m, span, "whether this script is started depends on a test of its text")
    if not program:
        program, switches = shebang_of(source)
        if not program and re.match(":(?!:)", source.text):  # a label to cmd.exe, and a command to the shell
            program = "sh"
        invocation = invocation._replace(program="sh" if program == "dash" else program, switches=switches)
        _check_direct_start(m, source, place)
    language = INTERPRETERS[program].language if program in INTERPRETERS else None
    if is_unheard(m) and not m.host.is_exact:
        return Unknown()
    if language is None or "\0" in source.first_line.text:
        return unfollowed(m, place, "scripts in this language are not analysed")
    is_misread = source.encoding != "utf-8" and language != "powershell"
    if m.host.is_exact and (is_misread or (language == "shell" and "\r" in source.text)):
        m.gap(place, "the script's encoding or line ends may stop its interpreter")
    return run_process(m, language, source, invocation, span)


def _rests_on_its_text(m: Machine, path: str) -> bool:
    places = {each.span for each in m.trace.every(FileRead) if path in map(known_text, m.leaves(each.path))}
    tests = (cause.sources for cause in m.state.cause.chain() if cause.tested) if places else ()
    return any(read.span in places for sources in tests for read in reads(sources, "file"))


def _check_direct_start(m: Machine, source: Source, place: Span) -> None:
    """For the rules a script is analysed as it was meant, since its mode and first line have rules of their own."""
    is_usable = source.text.startswith("#!") and "\r" not in source.text[: source.first_line.end + 1]
    if m.host.is_exact and not (is_usable and m.host.project.files.is_executable(source.path)):
        m.gap(place, "the script is not executable, or has no usable shebang")
