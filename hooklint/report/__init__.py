"""Findings as text for people and for machines."""

FORMATS = ("text", "concise", "json", "github", "sarif", "gitlab")
