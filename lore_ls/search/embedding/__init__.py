"""Semantic search. These modules need the `semantic` extra, so they are imported only once it is turned on."""
