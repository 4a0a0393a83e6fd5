"""The `hooklint` command."""

from hooklint.cli.entry import main

if __name__ == "__main__":
    main()
