"""Imports and exports notes and sessions. `importer` and `exporter` are the entry points; most others are formats."""
