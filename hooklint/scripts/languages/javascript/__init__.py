"""The front end for JavaScript and TypeScript."""

from hooklint.scripts.languages.javascript.lower import parse
from hooklint.scripts.languages.javascript.modules import main

__all__ = ["main", "parse"]
