"""From a command to the process that runs it."""
