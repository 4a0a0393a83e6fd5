"""Hooks that work on one platform only."""
