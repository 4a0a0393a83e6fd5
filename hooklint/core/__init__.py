"""Source text, findings and the schema bundle."""
