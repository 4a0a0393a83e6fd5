"""What the client decides for a tool call: the layers of settings, rule matching, and the hooks' say in it."""
