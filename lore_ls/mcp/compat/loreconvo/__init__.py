"""LoreConvo's tools, under its names and arguments."""
