"""Replies and messages that do not arrive."""
