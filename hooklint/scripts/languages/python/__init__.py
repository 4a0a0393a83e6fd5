"""The front end for Python."""

from hooklint.scripts.languages.python.lower import parse
from hooklint.scripts.languages.python.modules import main

__all__ = ["main", "parse"]
