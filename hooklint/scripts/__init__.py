"""What a hook's command does, found without running it. docs/architecture.md explains the method."""
