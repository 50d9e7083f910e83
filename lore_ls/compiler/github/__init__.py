"""Reading pull requests through `gh`."""
