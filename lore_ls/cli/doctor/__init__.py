"""`lore-ls doctor`."""

REINSTALL = "reinstall lore-ls, in an environment of its own"
