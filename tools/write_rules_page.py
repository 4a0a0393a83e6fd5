"""Writes docs/rules.md from the rules' docstrings."""

from pathlib import Path

from hooklint.report.reference import rules_page

if __name__ == "__main__":
    (Path(__file__).parent.parent / "docs/rules.md").write_text(rules_page(), "utf-8", newline="\n")
