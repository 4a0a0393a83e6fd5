# A hook's fault may come from any script, library or deleted file, so both hooks always check the whole project.
- id: hooklint
  name: hooklint
  description: Check Claude Code's settings, hooks and hook scripts.
  entry: hooklint check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: hooklint-fix
  name: hooklint (with safe fixes)
  description: Check Claude Code's settings, hooks and hook scripts, and apply the safe fixes.
  entry: hooklint check --fix
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
