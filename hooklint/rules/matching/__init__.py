"""Matchers, conditions and patterns that do not match."""
