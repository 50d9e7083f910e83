"""The `lore-ls hook` command. It runs around every tool call of a coding agent, so it imports as little as it can."""
