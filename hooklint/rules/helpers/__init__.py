"""What several families ask of a hook, and the table of words."""
