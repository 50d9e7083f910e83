"""Compiles sessions and pull requests into claims, with a model. `run` is the entry point.

A source becomes `material`, `extraction` asks the model for claims and checks their citations, `places` finds the
code that each is about, and `merger` stores those that are new. `scan` makes claims with no model, and stores
them the same way.
"""
