"""Files, handlers and settings that the client does not read as they were meant."""
