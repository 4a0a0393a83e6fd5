"""Runs the rules on projects, then suppresses, fixes and counts."""
