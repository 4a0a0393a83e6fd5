"""Linter for Claude Code's settings, hooks and hook scripts."""

from hooklint.api import Review, check, review
from hooklint.core.errors import UsageError
from hooklint.core.finding import Finding, Fix, Related, Replacement
from hooklint.core.unchecked import Unchecked

__version__ = "0.1.0"
__all__ = [
    "Finding",
    "Fix",
    "Related",
    "Replacement",
    "Review",
    "Unchecked",
    "UsageError",
    "__version__",
    "check",
    "review",
]
