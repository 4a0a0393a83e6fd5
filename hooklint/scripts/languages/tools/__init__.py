"""Models of the standard programs."""

from hooklint.scripts.languages.tools.programs import TOOLS

__all__ = ["TOOLS"]
