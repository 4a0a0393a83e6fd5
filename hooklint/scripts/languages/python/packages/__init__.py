"""Models of the packages that hooks are commonly written with."""
