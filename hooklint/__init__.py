"""Linter for Claude Code's settings, hooks and hook scripts."""

__version__ = "0.1.0"
