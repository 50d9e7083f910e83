name: lore-ls check
description: Check a change against the notes on its code, and report in annotations and the job summary.
branding:
  icon: bookmark
  color: purple

inputs:
  since:
    description: The commit or branch to compare with, or `none` to check everything. By default the event decides.
    default: ""
  paths:
    description: Limits the check to these files, folders or globs, one to a line.
    default: ""
  strict:
    description: With `true`, every changed note fails, whatever its type.
    default: "false"
  docs:
    description: With `true`, stale references in agents' instruction files fail too. By default `check.docs` decides.
    default: ""
  working-directory:
    description: The checkout, or a package in it.
    default: .
  extras:
    description: The extras of lore-ls to install, with commas between them.
    default: rules

outputs:
  report:
    description: The path of the Markdown report, which fits a comment.
    value: ${{ steps.check.outputs.report }}

# Inputs and the event's fields reach the scripts only as variables, so none can become a command.
runs:
  using: composite
  steps:
    - name: Install lore-ls
      shell: bash
      env:
        INPUT_EXTRAS: ${{ inputs.extras }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
    - name: Check the notes
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_DOCS: ${{ inputs.docs }}
        PUSH_BEFORE: ${{ github.event.before }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
