"""What hooks will do: `list` reads them, and `run` and `test` execute them."""
