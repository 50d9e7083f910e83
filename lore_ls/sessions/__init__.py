"""The user's database of past sessions, and the capture of agents' transcripts into it.

This is a second facade beside `workspace`: front ends call it directly. They may use `store`, `records` and `filters`,
and the operations, which take a `Store`. A function that takes a `Transaction` is a part of one. Nothing is
re-exported here, so that a hook imports only what it uses.
"""
