"""Models of Python's standard library. Each registers in the tables of `runtime` when it is loaded."""
