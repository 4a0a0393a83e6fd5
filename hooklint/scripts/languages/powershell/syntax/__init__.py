"""Our own parser, which lowers as it reads. Each layer is a subclass of the one before it."""
