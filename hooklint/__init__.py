"""Linter for Claude Code's settings, hooks and hook scripts."""

from hooklint.api import check
from hooklint.core.errors import UsageError
from hooklint.core.finding import Finding, Fix, Related, Replacement

__version__ = "0.1.0"
__all__ = ["Finding", "Fix", "Related", "Replacement", "UsageError", "__version__", "check"]
