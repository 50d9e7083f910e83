"""Reads pull requests through `gh`."""
