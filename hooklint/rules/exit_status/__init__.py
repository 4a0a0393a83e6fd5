"""Statuses that do not do what they were meant to."""
