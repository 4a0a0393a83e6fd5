"""What the commands about one session print: `list`, `decide`, `run` and `test`."""
