"""What the languages share: strings, paths, the disk and patterns."""
