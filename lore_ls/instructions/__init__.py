"""The files that instruct coding agents, the code that they name, and which of those names have gone stale."""
