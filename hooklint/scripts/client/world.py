"""What an analysis may take for granted."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, Literal, NamedTuple

from hooklint.core.source import Span

Platform = Literal["linux", "macos", "windows"]
PLATFORMS: tuple[Platform, ...] = ("linux", "macos", "windows")


class World(NamedTuple):
    """By default: any input, on any platform, in a project that may lie anywhere and whose files come and go.

    With a `payload`, it is one run on this machine: paths are real, the project's files are as they are now, and of
    the user's own environment variables only those in `variables` are set.
    """

    payload: dict[str, Any] | None = None
    folder: str | None = None  # the project's, if the hook comes from elsewhere, such as a plugin
    variables: Collection[str] = ()
    platforms: tuple[Platform, ...] = PLATFORMS
    absent: Collection[tuple[str, ...]] = ()  # input fields that are supposed not to be there
    unset: Collection[str] = ()  # variables that are supposed not to be there, though the hook expects them
    tools: tuple[str, ...] = ()  # that are supposed to reach the hook, in place of its own
    missing: Collection[str] = ()  # programs that are supposed not to be installed
    max_outcomes: int = 1_000  # of a known run, whose open tests are unfolded in every combination
    gives_arguments: bool = False  # supposes a client that passes the input as arguments, as some authors do
    survives: Span | None = None  # supposes that `set -e` spares the command at this place
    lost: str | None = None  # supposes that a test does not find the script at this path
    pipefail: Span | None = None  # supposes that the pipeline at this place fails if any of its commands does
    failing: tuple[str, int] | None = None  # supposes that the script at this path ends at once, with this status
    failed_at: Span | None = None  # supposes that the `$?` at this place tells of a failure
