"""Models of the standard programs."""

from hooklint.scripts.languages.tools import files, filters, system, xargs
from hooklint.scripts.languages.tools.common import TOOLS

__all__ = ["TOOLS", "files", "filters", "system", "xargs"]
