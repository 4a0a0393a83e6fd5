"""The front end for sh and bash."""

from hooklint.scripts.shell.commands import main
from hooklint.scripts.shell.parser import parse
from hooklint.scripts.shell.tools import TOOLS

__all__ = ["TOOLS", "main", "parse"]
