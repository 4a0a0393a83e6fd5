"""Hooks that do not get the data they look for."""
