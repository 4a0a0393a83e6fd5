"""The front end for JavaScript and TypeScript."""

from hooklint.scripts.javascript.lower import parse
from hooklint.scripts.javascript.modules import main

__all__ = ["main", "parse"]
