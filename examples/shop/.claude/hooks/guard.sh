#!/usr/bin/env bash
input=$(cat)

if grep -q 'push --force' <<<"$input"; then
  echo "Blocked: force pushes rewrite shared history" >&2
  exit 1
fi
