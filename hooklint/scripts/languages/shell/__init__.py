"""The front end for sh and bash."""

from hooklint.scripts.languages.shell.commands import main
from hooklint.scripts.languages.shell.parser import parse
from hooklint.scripts.languages.shell.tools import TOOLS

__all__ = ["TOOLS", "main", "parse"]
