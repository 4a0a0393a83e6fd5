"""Running a program's text as a process, in whichever language."""

from __future__ import annotations

import re

from hooklint.core.errors import LimitError
from hooklint.core.source import Source, Span
from hooklint.scripts.client.host import VIRTUAL
from hooklint.scripts.domain.effects import Launch, Start, SyntaxFault
from hooklint.scripts.domain.origins import Tag, reads
from hooklint.scripts.domain.process import Invocation, LanguageName, Process, Word
from hooklint.scripts.domain.template import HOLE, embed
from hooklint.scripts.domain.values import Cell, Const, Value, constant, known_text, wording
from hooklint.scripts.interpreter.environment import resolve
from hooklint.scripts.interpreter.machine import Context, Machine, Program
from hooklint.scripts.interpreter.streams import unfollowed
from hooklint.scripts.ir import ParseError
from hooklint.scripts.launch.interpreters import INTERPRETERS

_MAX_PROCESS_DEPTH = 8


def load(m: Machine, source: Source, name: LanguageName) -> Program | None:
    """The lowered program; None, with a gap, if it cannot be parsed."""
    language = m.installed.language(name)
    m.trace.languages[source] = name
    if name not in source.parsed:
        try:
            source.parsed[name] = language.parse(source)
        except ParseError as error:
            source.parsed[name] = error
    program: Program | ParseError = source.parsed[name]
    if not isinstance(program, ParseError):
        return program
    m.gap(program.span, f"it cannot be parsed: {program}")
    if program.certain and HOLE not in source.text:
        m.note(SyntaxFault(program.span, str(program), language.syntax_error_status))
    return None


def embedded(text: Value, span: Span) -> tuple[Source, list[Value]]:
    """Like `embed`, but the same text at the same place is the same source, and so is parsed once."""
    source, holes = embed(text, span)
    return span.source.parsed.setdefault(f"{span.start}:{source.text}", source), holes


def script_source(m: Machine, path: str, span: Span) -> Source | None:
    """The text of a script or a library; None, with a gap, if it cannot be had."""
    try:
        source = m.host.source(path)
    except LimitError as limit:
        m.gap(span, str(limit), is_limit=True)
        return None
    if source is None:
        real = m.host.real(path)
        m.gap(span, (real and m.host.project.files.why_absent(real)) or "the file is not part of the project")
    else:
        m.trace.scripts[source.path] = source
    return source


def module_source(m: Machine, path: str, span: Span) -> Source | None:
    """An empty module is most likely filled in by a build, so nothing is concluded from what it lacks."""
    source = script_source(m, path, span)
    if source and not source.text and not path.endswith("/__init__.py") and not m.host.is_exact:
        m.gap(span, "the module is empty")
        return None
    return source


def locate(m: Machine, word: Word, how: Start, program: str) -> Source | None:
    """Notes that the script at `word` is wanted, and reads it."""
    resolved = m.look(resolve(m, word.value))
    path = known_text(resolved)
    m.trace.used |= resolved.sources
    if not path or _is_respelt(m, word.value, path):
        m.gap(word.span, "the script's path is computed")
        return None
    if how == "interpreter" and program in INTERPRETERS:
        path = next(filter(m.host.is_file, INTERPRETERS[program].files_for(path)), path)
    is_tried = m.context.in_condition or m.context.in_try
    m.note(Launch(word.span, path, m.host.real(path), how, program, resolved.sources, m.process.in_command, is_tried))
    if m.process.in_command and not (is_tried or m.host.is_exact or supposed_failure(m)) and (meant := _meant(m, path)):
        return locate(m, Word(Const(meant), word.span), how, program)
    return script_source(m, path, word.span)


def _meant(m: Machine, path: str) -> str | None:
    """The file behind a variable that has stayed literal, or a plugin's own file that is sought in the project.

    It is analysed now, so that mending the path uncovers no other fault.
    """
    host, rest = m.host, path.removeprefix(m.host.root)
    if rest == path or host.is_file(path) or host.is_tested(path):
        return None
    literal = re.match(r"/\$\{?CLAUDE_(PLUGIN_ROOT|PROJECT_DIR)\}?(?=/)", rest)
    if not literal:
        return host.plugins_own(path)
    meant = (host.plugin if literal[1] == "PLUGIN_ROOT" else host.root) + rest[literal.end() :]
    return meant if host.is_file(meant) else None


def _is_respelt(m: Machine, written: Value, path: str) -> bool:
    """A virtual folder has been taken apart letter by letter, which says nothing about the real one."""
    names = (read.name[0] for read in reads(written.sources, "env"))
    is_from_a_folder = any(name in m.host.bundle.variables and m.host.hook.is_given(name) for name in names)
    return is_from_a_folder and not m.host.is_exact and VIRTUAL not in wording(written) and not m.host.real(path)


def supposed_failure(m: Machine) -> int | None:
    """The status with which the script that was just located is supposed to fail."""
    failing, launches = m.host.world.failing, m.trace.launches
    return failing[1] if failing and launches and launches[-1].path == failing[0] else None


def run_process(m: Machine, name: LanguageName, source: Source, invocation: Invocation, span: Span) -> Value:
    """Returns the exit status."""
    program = load(m, source, name)
    if program is None:
        return unfollowed(m, span, None)
    if m.running.count(source) > 1 or m.process.depth >= _MAX_PROCESS_DEPTH:
        return unfollowed(m, span, "the script keeps starting itself, or processes nest too deeply")
    if type(script := constant(invocation.script)) is Const:
        invocation = invocation._replace(script=Const(script.value, script.span, script.sources | {Tag.OWN_PATH}))
    process = Process(invocation, m.process, Cell(m.get(m.process.cwd)))
    process.in_command &= source.path == m.host.hook.document.source.path
    if invocation.source in ("file", "module"):
        process.globals.path = known_text(m.look(resolve(m, invocation.script))) or ""
    outer = m.process, m.scope, m.context, m.language
    m.process, m.scope, m.language = process, process.globals, m.installed.language(name)
    m.context = Context(m.context.in_background, unarmed=m.host.is_exact)
    m.running.append(source)
    status = m.isolate(lambda: m.language.main(m, program, source))
    m.running.pop()
    if invocation.source in ("file", "module"):
        m.ending("ended", status, source.whole)
    m.process, m.scope, m.context, m.language = outer
    return status
