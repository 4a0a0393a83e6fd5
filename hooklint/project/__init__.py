"""Finding and loading a project's configuration."""
