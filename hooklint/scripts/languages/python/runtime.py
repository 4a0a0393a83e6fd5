"""What a Python process keeps besides its variables."""

from __future__ import annotations

from collections.abc import Sequence

from hooklint.core.source import Span
from hooklint.scripts.domain.scopes import Namespace
from hooklint.scripts.library.common import Runtime


class PythonState:
    def __init__(self) -> None:
        self.modules: dict[str, Namespace] = {}
        self.search_path: list[str | None] = []
        self.log_levels: Sequence[str] = ()  # those of logging that reach `log_stream`
        self.log_stream = 2
        self.stdin_span: Span | None = None


python = Runtime(PythonState)
