"""Captures, resolves and checks anchors. It does no I/O: text goes in and a placement comes out. Start at `resolve`.

- The *noted line* is the line that a note was written on. Its *home* is the file that the note names.
- The *origin* is what git still has of the repository as it was then.
- A line's *key* is its text without layout. Its *words* are hashed, one character each; see `words`.
- A line's *scope* is the function, class or section that it is in or that it declares.
- A *twin* is a similar line that was already there, so the note must not move to it.
- A *copy* is new code that repeats the noted code while the original is still there; see `copies`.
- *Evidence* is a candidate line's named features. Their sum, weighted by `weights`, is the candidate's score.
"""
