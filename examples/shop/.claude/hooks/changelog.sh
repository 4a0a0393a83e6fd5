#!/usr/bin/env bash
if [ ! -f "$CLAUDE_PROJECT_DIR/CHANGELOG.md" ]; then
  echo "Write a changelog entry before you finish" >&2
  exit 2
fi
