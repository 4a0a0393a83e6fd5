"""The rules, a folder for each family. Importing a module registers its rules."""

# ruff: noqa: F401
# isort: off
# This is the order of the reference.
from hooklint.rules.configuration import files, handler_keys, handlers, settings
from hooklint.rules.configuration import setting_keys, setting_values, setting_variables
from hooklint.rules.permissions import permission_rules, leaks, leaky_hooks, overbroad_hooks
from hooklint.rules.matching import matchers, conditions, names, patterns
from hooklint.rules.launch import paths, anchors, state, children, quoting, commands, interpreters, delays
from hooklint.rules.exit_status import blocking, announcements, masking, statuses, counts, refusals, stopping
from hooklint.rules.output import replies, unknown_fields, ignored_fields, stdout, unheard, approvals
from hooklint.rules.input import fields, blind_spots, values, quotes, transcript, environment, streams
from hooklint.rules.token_cost import tokens, prompts
from hooklint.rules.platforms import linux, macos, windows
from hooklint.rules import own
from hooklint.rules.registry import RULES

__all__ = ["RULES"]
