"""The client's side of a hook: what it gives, and what it makes of the answer."""
