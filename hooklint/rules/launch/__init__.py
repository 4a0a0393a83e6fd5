"""Hooks that do not start, or not in time."""
