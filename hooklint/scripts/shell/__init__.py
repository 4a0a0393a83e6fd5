"""The front end for sh and bash."""

from hooklint.scripts.shell.commands import main
from hooklint.scripts.shell.parser import parse

__all__ = ["main", "parse"]
