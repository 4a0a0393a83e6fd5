"""Variables in settings, where the client expands none."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.core.finding import Severity
from hooklint.core.source import Span
from hooklint.core.text import code
from hooklint.permissions.policy import strings_at
from hooklint.project.setting_commands import setting_commands
from hooklint.project.structure import Contents
from hooklint.rules.launch.commands import unexpanded_variable
from hooklint.rules.registry import Problem, also

# `${name}`, `$(command)`, `$NAME` at the start of a word, and `~/` at the start of a path.
_EXPANSION = r"\$\{[A-Za-z_][^}]*\}|\$\([a-z][^)]*\)|(?<![^\s:;=/,])\$[A-Z_][A-Z\d_]+\b|(?<![^:])~/"


@also(unexpanded_variable)
def variables_in_settings(contents: Contents) -> Iterator[Problem]:
    document, bundle = contents.document, contents.bundle
    if not document.is_settings or contents.unread:
        return
    variables = document.data.get("env")
    for name, value in variables.items() if isinstance(variables, dict) else ():
        if isinstance(value, str) and not _is_for_a_shell(name, value) and (found := re.search(_EXPANSION, value)):
            message = f"{code(found[0])} stays as it is written: values under `env` are not expanded"
            cure = "export it in the shell that starts the client; or, if it is no secret, write the value out"
            cure = "remove it: the variable is inherited" if value in (f"${name}", f"${{{name}}}") else cure
            level: Severity | None = "warning" if found[0] == "~/" else None  # which many programs expand themselves
            yield Problem(Span(document.string(("env", name)), *found.span()), message, cure, level=level)
    for name in bundle.permissions["settings"]["folderLists"]:
        for path, text in strings_at(document, *name.split(".")):
            if found := re.match(r"\$\{?[A-Z_]+\}?(?=/|$)", text):
                message = f"{code(found[0])} is not expanded in `{name}`, so this names no path"
                yield Problem(Span(document.string(path), *found.span()), message, "start with `~/` or `./`")
    for command in setting_commands(contents.project, document):
        for name in command.event.facts.get("lacks", ()):
            if found := re.search(rf"\$(?:{name}\b|\{{{name}\}})", command.words[0].text):
                message = f"`{command.event.name}` runs without `{name}`"
                yield Problem(Span(command.words[0], *found.span()), message, "give the path from the project's root")


def _is_for_a_shell(name: str, value: str) -> bool:
    """A comment, a template or a command line, which a shell expands when it uses the variable."""
    is_template = re.fullmatch(r"_.*|//.*|PS\d|BASH_ENV|ENV|.*(?:CMD|COMMAND|TEMPLATE|FORMAT|PROMPT).*", name)
    return bool(is_template or (re.match(r"[\w./-]+ ", value) and not re.match(r"(?i)bearer|basic|token", value)))
