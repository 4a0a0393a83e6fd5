"""One package for each language."""
