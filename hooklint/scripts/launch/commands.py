"""From a command's words to the script that runs, looking through wrappers and interpreters."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hooklint.core.source import Source, Span
from hooklint.scripts.domain.process import Language, Word
from hooklint.scripts.domain.template import embed
from hooklint.scripts.domain.trace import Launch, Start
from hooklint.scripts.domain.values import (
    COMMAND,
    GUESSED,
    UNFOLLOWED,
    Cell,
    Const,
    Unknown,
    Value,
    known_text,
    parts_of,
    reads,
    wording,
)
from hooklint.scripts.interpreter.calls import unfollowed
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.launch.packages import PackageScript, package_script
from hooklint.scripts.launch.programs import front_end, run_process, script_source
from hooklint.scripts.library.paths import flatten


class Interpreter(NamedTuple):
    language: Language | None
    inline: tuple[str, ...] = ()  # options that are followed by a program
    valued: tuple[str, ...] = ()  # options that are followed by a value
    verbs: tuple[str, ...] = ()


_SHELL = Interpreter("shell", ("-c",), ("-o", "-O"))
_NODE = Interpreter(
    "javascript",
    ("-e", "--eval", "-p", "--print", "eval"),
    ("-r", "--require", "--import", "--loader", "--env-file", "--tsconfig", "--config", "--cwd", "--project"),
    ("run",),
)
_INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "dash", "zsh", "ksh"), _SHELL),
    **dict.fromkeys(("python", "py", "pypy"), Interpreter("python", ("-c",), ("-W", "-X"))),
    **dict.fromkeys(("node", "nodejs", "bun", "deno", "tsx", "ts-node", "zx"), _NODE),
    **dict.fromkeys(("ruby", "perl", "php", "lua", "osascript"), Interpreter(None, ("-e", "-r", "-ne", "-pe"))),
    **dict.fromkeys(("pwsh", "powershell"), Interpreter(None, ("-c", "-Command"), ("-ExecutionPolicy", "-ep"))),
    "go": Interpreter(None, verbs=("run",)),
}
# Programs that start the rest of their line: the words to drop after the name, and the options that take a value.
_UV_OPTIONS = ("--with", "--project", "--directory", "--python", "-p", "--group", "--extra", "--env-file", "--package")
_WRAPPERS: dict[str, tuple[str, tuple[str, ...]]] = {
    **dict.fromkeys(("nohup", "setsid", "time", "cross-env", "sudo", "caffeinate", "builtin", "command"), ("", ())),
    "env": ("", ("-u",)),
    "nice": ("", ("-n",)),
    "stdbuf": ("", ()),
    **dict.fromkeys(("timeout", "gtimeout"), (r".*", ("-s", "-k"))),
    **dict.fromkeys(("npx", "bunx", "pnpx"), ("", ("-p", "--package"))),
    **dict.fromkeys(("pnpm", "yarn", "npm"), ("exec|dlx", ())),
    **dict.fromkeys(("poetry", "pipenv", "pdm", "hatch", "pixi", "devbox"), ("run", ())),
    "mise": ("exec|x", ()),
    "uv": ("run", _UV_OPTIONS),
}
_INSTALLED = r"/(?:node_modules|\.?venv|vendor/bin)/"


def program_name(path: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")
    stem = name.rstrip("0123456789.")
    return stem if stem.endswith("python") else name


def start(m: Machine, words: Sequence[Word], span: Span) -> Value:
    """Runs a program, and returns its exit status."""
    if not words:
        return Const(0)
    return m.each(flatten(m, words[0].value), lambda first: _start(m, [Word(first, words[0].span), *words[1:]], span))


def _start(m: Machine, words: list[Word], span: Span) -> Value:
    text = known_text(words[0].value)
    if text is None:
        return _unknown_program(m, words, span)
    name = program_name(text)
    path = known_text(m.look(m.resolve(words[0].value))) or ""
    is_path = "/" in text and not text.startswith("@")  # or else an npm package
    if is_path and m.host.real(path) and not re.search(_INSTALLED, path):
        return run_file(m, words, None, span)
    if name in _INTERPRETERS:
        return _interpret(m, name, words[1:], span)
    if m.process.in_command and (script := package_script(m, name, words[1:])):
        return _run_package_script(m, script, span)
    if name in _WRAPPERS and (inner := _unwrap(m, name, words[1:])):
        if name == "uv" and (known_text(inner[0].value) or "").endswith(".py"):
            return run_file(m, inner, "python", span, {"environment"})
        return start(m, inner, span)
    if tool := front_end("shell").TOOLS.get(name):
        return tool(m, words[1:], span)  # type: ignore[no-any-return]
    if is_path and not re.search(_INSTALLED, path) and not re.match(r"/(?:usr|bin|opt|sbin)/", path):
        return run_file(m, words, None, span)
    return installed(m, words, span)


def _run_package_script(m: Machine, script: PackageScript, span: Span) -> Value:
    if script.has_banner:
        m.write(1, Const("> (npm's banner)\n"), span)
        m.trace.remark("stray-output", span, "add `--silent`, or npm prints a banner")
    outer, m.process.cwd = m.process.cwd, Cell(Const(script.folder))
    status = _run_text(m, "shell", Const(script.command), [], span, {"sh"})
    m.process.cwd = outer
    return status


def _unknown_program(m: Machine, words: list[Word], span: Span) -> Value:
    """A variable in front of a script or of `-c` is taken for its interpreter."""
    hint = words[0].span.text.lower()
    following = [wording(word.value) for word in words[1:3]]
    for name, mark in (("python", r"py\b|python"), ("node", r"node|bun")):
        if re.search(mark, hint) and not re.search(r"[/.]\w", hint) and following:
            return _interpret(m, name, words[1:], span)
    if len(parts_of(words[0].value)) > 1 or UNFOLLOWED in words[0].value.sources or "hook" in hint:
        m.gap(words[0].span, "the program's path is computed")
        return unfollowed(m, span)
    return installed(m, words, span)


def installed(m: Machine, words: Sequence[Word], span: Span) -> Value:
    """A program that is not the project's own."""
    result = m.derive(*(word.value for word in words), kind="number", tags=[COMMAND])
    m.trace.used |= result.sources
    stdin = m.process.streams.get(0)
    if stdin and stdin.kind != "stdin":
        result.sources |= m.look(stdin.buffer).sources
    elif stdin:
        m.trace.remark("inherits-stdin", span)
    if "incomplete" in m.process.flags or (m.process.in_command and any("hook" in wording(w.value) for w in words)):
        result.sources |= {UNFOLLOWED}
        m.gap(span, "an installed program or an unknown function answers")
    streams = m.process.streams  # what it says on stderr is not the hook's own word
    m.write(1, Unknown(result.sources, "string", raw=streams[1] is streams[2]), span)
    m.trace.remark("program", span, [wording(word.value) for word in words] if not m.in_background else [])
    return result


def _unwrap(m: Machine, name: str, words: list[Word]) -> list[Word]:
    verb, valued = _WRAPPERS[name]
    rest = list(words)
    while rest:
        text = wording(rest[0].value)
        if text.startswith("-"):
            if text == "--directory" and len(rest) > 1:
                m.change_folder(rest[1].value)
            del rest[: 2 if text in valued else 1]
        elif verb and re.fullmatch(verb, text):
            verb, rest = "", rest[1:]
        elif assigned := re.match(r"(\w+)=", text):
            m.process.environment[assigned[1]] = Cell(m.derive(rest.pop(0).value))
        else:
            break
    return [] if verb and program_name(wording(rest[0].value) if rest else "") not in _INTERPRETERS else rest


def _interpret(m: Machine, name: str, words: list[Word], span: Span) -> Value:
    interpreter = _INTERPRETERS[name]
    flags, rest = _dialect(name), list(words)
    while rest and (text := wording(rest[0].value)) != "-":
        combined = interpreter is _SHELL and re.fullmatch(r"-[a-z]*c", text)
        if (text in interpreter.inline or combined) and len(rest) > 1:
            flags |= {"print"} if text in ("-p", "--print") else set()
            return _run_text(m, interpreter.language, rest[1].value, rest[2:], span, flags)
        if text == "-m" and len(rest) > 1:
            return _run_module(m, rest[1:], span)
        if text in ("-n", "--check", "--version", "-V", "-v") or not (
            text.startswith("-") or text in interpreter.verbs
        ):
            break
        flags |= {"errexit"} if interpreter is _SHELL and re.fullmatch(r"-[a-z]*e[a-z]*", text) else set()
        del rest[: 2 if text in interpreter.valued or (interpreter is _SHELL and text.endswith("o")) else 1]
    if not rest or wording(rest[0].value) == "-":
        return _run_stdin(m, interpreter.language, rest[1:], span, flags)
    is_package_script = name in ("bun", "deno", "go") and not re.search(r"\.\w+$", wording(rest[0].value))
    if is_package_script or wording(rest[0].value).startswith("-"):
        return installed(m, [Word(Const(name), span), *words], span)
    return m.each(
        flatten(m, rest[0].value), lambda path: run_file(m, [Word(path, rest[0].span), *rest[1:]], name, span, flags)
    )


def _dialect(name: str) -> set[str]:
    return {"sh" if name == "dash" else name}


def _run_text(
    m: Machine, language: Language | None, text: Value, rest: list[Word], span: Span, flags: set[str]
) -> Value:
    if language is None:
        return installed(m, rest, span)

    def run(each: Value) -> Value:
        if not any(type(part) is Const for part in parts_of(each)):
            m.gap(span, "the program's text is computed")
            return unfollowed(m, span)
        if language == "shell":
            _note_pasted_paths(m, each)
        source, holes = embedded(each, span)
        arguments = [word.value for word in rest[language == "shell" :]]
        return run_process(m, language, source, Const("-c"), arguments, span, flags, holes)

    return m.each(text, run)


def _note_pasted_paths(m: Machine, text: Value) -> None:
    """A path that the outer shell has expanded is split again by the inner one."""
    before = ""
    for part in parts_of(text):
        if (
            (known_text(part) or "").startswith("/@/")
            and before.count('"') % 2 == before.count("'") % 2 == 0
            and not before.endswith("=")
        ):
            for read in reads(part.sources, "env"):
                if read.name[0] in m.host.bundle.variables:
                    m.trace.remark("split-again", read.span)
        before += known_text(part) or ""


def embedded(text: Value, span: Span) -> tuple[Source, list[Value]]:
    """Like `embed`, but the same text at the same place is the same source, and so is parsed once."""
    source, holes = embed(text, span)
    return span.source.parsed.setdefault(f"{span.start}:{source.text}", source), holes


def _run_stdin(m: Machine, language: Language | None, rest: list[Word], span: Span, flags: set[str]) -> Value:
    stream = m.process.streams.get(0)
    if stream is None or stream.kind == "stdin":
        return installed(m, rest, span)
    padding = [Word(Const("-"), span)] * (language == "shell")
    return _run_text(m, language, m.state.get(stream.buffer), padding + rest, span, flags | {"stdin-is-program"})


def _run_module(m: Machine, words: list[Word], span: Span) -> Value:
    stem = (known_text(words[0].value) or "?").replace(".", "/")
    for name in (f"{stem}.py", f"{stem}/__main__.py"):
        path = m.look(m.resolve(Const(name)))
        if m.host.is_file(known_text(path) or ""):
            return run_file(
                m,
                [Word(Const(known_text(path), None, frozenset([GUESSED])), words[0].span), *words[1:]],
                "python",
                span,
                {"python -m"},
            )
    return installed(m, words, span)


def locate(m: Machine, word: Word, how: Start, program: str) -> Source | None:
    """Notes that the script at `word` is wanted, and reads it."""
    resolved = m.look(m.resolve(word.value))
    path = known_text(resolved)
    m.trace.used |= resolved.sources
    if not path:
        m.gap(word.span, "the script's path is computed")
        return None
    if program in ("node", "bun", "tsx", "ts-node") and not m.host.is_file(path):
        path = next((path + end for end in (".js", ".ts", "/index.js") if m.host.is_file(path + end)), path)
    launch = Launch(
        path,
        m.host.real(path),
        word.span,
        how,
        program,
        resolved.sources,
        m.process.in_command,
        m.in_condition or m.in_try,
    )
    m.trace.launches.append(launch)
    return script_source(m, path, word.span)


def run_file(m: Machine, words: list[Word], program: str | None, span: Span, flags: set[str] | None = None) -> Value:
    """Runs a script through `program`, or else directly."""
    source = locate(m, words[0], "interpreter" if program else "direct", program or "")
    if source is None:
        return unfollowed(m, span)
    name = program or shebang_program(source)
    language = _INTERPRETERS[name].language if name in _INTERPRETERS else None
    if m.is_unheard:
        return Unknown()
    if language is None or "\0" in source.text[:1000]:
        m.gap(words[0].span, "scripts in this language are not analysed")
        return unfollowed(m, span)
    flags = (flags or set()) | _dialect(name)
    if not program and re.match(r"#!\S*sh +-\w*e", source.text):
        flags.add("errexit")
    script = words[0].value
    if "/" not in (known_text(script) or ""):
        script = Const(f"./{known_text(script)}", None, script.sources)
    return run_process(m, language, source, script, [word.value for word in words[1:]], span, flags)


@lru_cache(256)
def _named_in(shebang: str) -> str:
    names = [program_name(word) for word in shebang.split()]
    return next((name for name in names if name in _INTERPRETERS), "python" if "uv" in names else "")


def shebang_program(source: Source) -> str:
    """The interpreter that the author meant. Without a shebang that is sh, unless the file's name says otherwise."""
    if source.text.startswith("#!"):
        return _named_in(source.text[2:500].partition("\n")[0])
    suffix = posixpath.splitext(source.path)[1]
    if suffix in (".js", ".mjs", ".cjs", ".ts", ".mts"):
        return "node"
    return {".py": "python", ".sh": "sh", ".bash": "sh", "": "sh"}.get(suffix, "")
