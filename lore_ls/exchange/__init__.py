"""Bringing data in and taking it out. `importing.FORMATS` lists what can come in."""
