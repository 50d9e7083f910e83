- id: lore-ls-check
  name: lore-ls check
  description: Fail when a team note is lost or invalid, a rule is broken, or the code under an instruction or warning has changed.
  entry: lore-ls check --pre-commit
  language: python
  # Deleting a file can lose a note, and pre-commit passes no deleted files.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
