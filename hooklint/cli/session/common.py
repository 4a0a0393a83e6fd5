"""Output with credentials masked, and the files that a session goes without."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from hooklint.cli.console import emit
from hooklint.core.secrets import credentials_in, credentials_of, mask_secrets
from hooklint.core.text import printable
from hooklint.dryrun.session import Session
from hooklint.project.paths import absolute, relative
from hooklint.report import machine, text

_OWN_LIMIT = " (that limit is hooklint's own: the client may well run them)"


def credentials_for(*sessions: Session, env: Iterable[tuple[str, str]] = ()) -> frozenset[str]:
    """Those that hooks are given, by their configuration or our environment, and may print without a label."""
    sources = {each.document.source for session in sessions for each in session.contents}
    given = (*os.environ.items(), *env)
    variables = (f'{name}="{value}"' for name, value in given if name != "PWD")  # which is no password
    return credentials_of(sources).union(*map(credentials_in, variables))


def emit_masked(lines: Iterator[str] | list[str], credentials: Collection[str]) -> None:
    emit(text.defused(mask_secrets(line, credentials)) for line in lines)


def _masked(data: Any, credentials: Collection[str], key: str = "") -> Any:
    """A value's key may be the label that gives it away. Paths stay whole, so that a program can open them."""
    if isinstance(data, dict):
        return {mask_secrets(name): _masked(value, credentials, name) for name, value in data.items()}
    if isinstance(data, list | tuple):
        return [_masked(each, credentials, key) for each in data]
    if not isinstance(data, str) or key in ("path", "scripts", "cwd"):
        return data
    label = f'{key}: "'
    return mask_secrets(f'{label}{data}"', credentials)[len(label) : -1]


def masked_json(data: dict[str, Any], credentials: Collection[str]) -> str:
    return machine.dump({"version": 1, **_masked(data, credentials)})


def emit_json(data: dict[str, Any], credentials: Collection[str]) -> None:
    emit([masked_json(data, credentials)])


def skipped_files(session: Session) -> list[dict[str, str]]:
    documents = (each.document for each in session.unreadable())
    return [
        {
            "path": relative(each.source.path, absolute(".")),
            "reason": ("it cannot be read" if each.source.private else each.error.message)
            + _OWN_LIMIT * (each.error.cause == "limit"),
        }
        for each in documents
        if each.error
    ]


def skipped_lines(session: Session) -> Iterator[str]:
    return (
        printable(f"{each['path']} is skipped with all its hooks: {each['reason']}") for each in skipped_files(session)
    )


def shortened(words: str, limit: int = 44) -> str:
    words = " ".join(mask_secrets(words).split())
    return words if len(words) <= limit else words[: limit - 3] + "..."
