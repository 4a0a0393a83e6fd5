"""The front end for jq."""

from hooklint.scripts.languages.jq.command import run_jq

__all__ = ["run_jq"]
