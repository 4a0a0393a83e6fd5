"""Linter for Claude Code's settings, hooks and hook scripts."""

TYPE_CHECKING = False
if TYPE_CHECKING:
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

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The engine is imported on first use, since a run from the cache does without it."""
        if name not in __all__:
            raise AttributeError(f"module 'hooklint' has no attribute {name!r}")
        import importlib

        return getattr(importlib.import_module("hooklint.api"), name)

    def __dir__() -> list[str]:
        return __all__
