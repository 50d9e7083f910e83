"""Finds where a rule matches in one file's text. It knows nothing of notes, places or git."""
