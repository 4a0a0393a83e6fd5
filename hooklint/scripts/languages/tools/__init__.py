"""Models of the standard programs."""

from hooklint.scripts.languages.tools import files, filters, searches, system, xargs
from hooklint.scripts.languages.tools.common import TOOLS

__all__ = ["TOOLS", "files", "filters", "searches", "system", "xargs"]
