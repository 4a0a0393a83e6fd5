"""The programs that tell of the machine, the time and the repository."""

from __future__ import annotations

import re

from hooklint.core.source import Span
from hooklint.scripts.domain.effects import Sleep
from hooklint.scripts.domain.origins import NOTHING, Tag
from hooklint.scripts.domain.process import Word
from hooklint.scripts.domain.values import FALSE, ZERO, Const, Unknown, Value, concat, known_text
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.interpreter.streams import write
from hooklint.scripts.languages.tools.common import TOOLS, Command, say, tool
from hooklint.scripts.languages.tools.exact.arguments import NotCovered, Syntax
from hooklint.scripts.launch.installed import run_installed
from hooklint.scripts.launch.options import may_fail

_LONGEST_SEQUENCE = 1000

TOOLS |= {"true": lambda *_: ZERO, "sync": lambda *_: ZERO, "false": lambda m, words, span: Const(1, span)}


def _say_something(m: Machine, command: Command, *tags: Tag) -> Value:
    text = m.derive(*(word.value for word in command.words), kind="string", tags=tags)
    text.truthy = True
    return say(m, text, command.span)


@tool("whoami hostname id uuidgen", Syntax("fgnrsu"))
def _name(m: Machine, command: Command) -> Value:
    return _say_something(m, command)


@tool("mktemp", Syntax("dqtu", "p"))
def _mktemp(m: Machine, command: Command) -> Value:
    """Without a template, the name lies in a folder, and so is no word such as `-`."""
    if command.operands or command.arguments.has("p"):
        return _say_something(m, command)
    folder, name = Unknown(kind="string"), Unknown(kind="string", truthy=True)
    return say(m, concat([folder, Const("/tmp."), name]), command.span)


@tool("date", Syntax("Rju", "dfrv", {"utc": "u", "date": "d", "iso-8601": "I", "rfc-3339": "I"}, attached="I"))
def _date(m: Machine, command: Command) -> Value:
    # GNU's and BSD's take other dates in different ways, so scripts try one way and then the other.
    fails = may_fail(m, frozenset([Tag.CLOCK])) if command.arguments.has("dfjrv") else FALSE
    return m.branch(fails, lambda: Const(1, command.span), lambda: _say_something(m, command, Tag.CLOCK), is_test=False)


@tool("uname", Syntax("amnoprsv"))
def _uname(m: Machine, command: Command) -> Value:
    if command.arguments.has("amnoprv"):
        return _say_something(m, command, Tag.PLATFORM)
    windows = concat([Const("MINGW64_NT-"), Unknown(frozenset([Tag.PLATFORM]), "string", truthy=True)])
    return say(m, m.host.by_platform(Const("Linux"), Const("Darwin"), windows), command.span)


@tool("seq", Syntax())
def _seq(m: Machine, command: Command) -> Value:
    if len(command.texts) not in (1, 2) or not all(re.fullmatch("[0-9]{1,9}", text) for text in command.texts):
        raise NotCovered
    first, last = [1, *map(int, command.texts)][-2:]
    if last - first > _LONGEST_SEQUENCE or (last < first and not m.host.is_exact):  # BSD's counts down
        raise NotCovered
    write(m, 1, Const("".join(f"{number}\n" for number in range(first, last + 1))), command.span)
    return ZERO


@tool("sleep", Syntax())
def _sleep(m: Machine, command: Command) -> Value:
    times = [re.fullmatch(r"(\d{1,6}(?:\.\d+)?|\.\d+)([smh]?)", text) for text in command.texts]
    seconds = sum(float(time[1]) * {"m": 60, "h": 3600}.get(time[2], 1) for time in times if time)
    if any(times) and not m.context.in_background:
        m.note(Sleep(command.span, seconds))
    return ZERO if times and all(times) else m.choose(may_fail(m, NOTHING), Const(1, command.span), ZERO)


def _git(m: Machine, words: list[Word], span: Span) -> Value:
    texts = [known_text(m.look(word.value)) for word in words]
    if texts[-2:] == ["rev-parse", "--show-toplevel"]:
        is_in_place = len(texts) == 2 and known_text(m.look(m.process.cwd)) in (m.host.root, m.host.repository_top)
        if not m.host.is_exact or (is_in_place and m.host.project.repository):
            return say(m, Const(m.host.repository_top), span)
    return run_installed(m, [Word(Const("git"), span), *words], span)


TOOLS["git"] = _git
