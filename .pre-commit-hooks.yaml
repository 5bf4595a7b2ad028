- id: pi-inspect
  name: pi-inspect check
  description: Hold AGENTS.md, CLAUDE.md and skills to the repository's policy.
  entry: pi-inspect check --since HEAD
  language: rust
  # Without a list, it would also run for the commit message and after a checkout.
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  # Any file can be a link's target or a snapshot; those that are in no stack are passed over.
  types: []
  types_or: [file, symlink]
  # One run for all files, so that a finding that stacks share is reported once.
  require_serial: true
  # Deleted files are not passed to a hook, and a commit may have no others.
  always_run: true
  # Warnings do not fail, and pre-commit hides what a passing hook prints.
  verbose: true
