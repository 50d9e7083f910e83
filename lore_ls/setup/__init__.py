"""Registers lore-ls in the settings of coding agents and editors, and removes it again."""
