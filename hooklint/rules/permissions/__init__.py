"""Permission rules and guards that let through what they should stop."""
