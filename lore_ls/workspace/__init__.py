"""Every operation on notes and claims, as a function that takes a `Workspace` and returns `records`."""
