"""The rules, a module for each family. Importing a module registers its rules."""

# isort: off
# This is the order of the reference.
from hooklint.rules import (  # noqa: F401
    files,
    handlers,
    settings,
    setting_keys,
    setting_values,
    permission_rules,
    leaks,
    leaky_hooks,
    matchers,
    conditions,
    names,
    patterns,
    paths,
    state,
    children,
    quoting,
    commands,
    setting_variables,
    interpreters,
    blocking,
    masking,
    statuses,
    delays,
    refusals,
    stopping,
    replies,
    ignored_fields,
    stdout,
    approvals,
    fields,
    environment,
    streams,
    tokens,
    prompts,
    macos,
    windows,
    own,
)
from hooklint.rules.registry import RULES

__all__ = ["RULES"]
