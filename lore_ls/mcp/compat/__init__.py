"""Other programs' tools, under their names and arguments. `--tools` adds them to the default ones."""
