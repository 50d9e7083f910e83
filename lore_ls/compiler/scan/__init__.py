"""Proposes claims from what a repository already holds, with no model. `run` is the entry point.

| Source | Read by | Placed by |
|---|---|---|
| A revert and its reason | `revert_messages` | `reverts` |
| A keep-in-sync block or comment | `sync_blocks`, `sync_comments` | `sync_groups` |
| A paragraph about one symbol | `paragraphs` | `own_files` |

Each is read by rules, in English, and what is doubtful is left out: a person has to review every proposal.
"""
