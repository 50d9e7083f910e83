"""`lore-ls demo`."""
