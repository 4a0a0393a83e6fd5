"""The front end for Python."""

from hooklint.scripts.python.lower import parse
from hooklint.scripts.python.modules import main

__all__ = ["main", "parse"]
