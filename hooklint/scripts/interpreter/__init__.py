"""The abstract machine that runs every language."""
