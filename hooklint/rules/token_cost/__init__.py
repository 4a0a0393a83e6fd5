"""What hooks cost in tokens."""
