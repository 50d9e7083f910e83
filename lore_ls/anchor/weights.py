"""How much each kind of evidence adds to the log of the odds that a line is the noted one.

`python -m tests.benchmarks.fit` computes this table; docs/dev/benchmarks.md says from what.
"""

# The columns: the old text can be had; only the stored anchor; only Lore's keys.
_KNOWLEDGE = ("old text", "anchor", "snippet")
TABLE = {
    "base": (-11.1, -14.4, -7.5),
    "same text": (0.2, 1.1, 0.0),
    "like letters": (1.5, 3.1, 0.0),
    "like words": (0.5, 3.3, 3.1),
    "like pieces": (0.6, 1.4, 1.2),
    "holds its pieces": (1.9, 2.6, 0.9),
    "keeps rare words": (0.0, 3.1, 3.2),
    "same first word": (1.2, 1.2, 1.0),
    "stands out": (0.6, 2.1, 2.0),
    "a consistent rename": (0.6, 0.8, 0.0),
    "near": (0.9, 2.9, 0.0),
    "middle on one side": (1.4, 2.0, 0.0),
    "unbroken": (0.0, 1.5, 0.0),
    "neighbours in any order": (2.8, 2.9, 0.0),
    "like path": (1.7, 2.1, 3.6),
    "both outside any scope": (0.9, 1.3, 2.6),
    "declares a like body": (0.4, 2.3, 0.0),
    "same file name": (2.5, 2.8, 2.7),
    "its file is gone": (0.0, 1.0, 0.9),
    "lead": (4.2, 0.0, 0.0),
    "came from its file": (2.0, 0.0, 0.0),
    "declares the same name": (0.7, 0.0, 0.0),
    "far": (0.6, 0.0, 0.0),
    "keeps its rarest": (1.3, 0.0, 0.0),
    "like rest of body": (1.3, 0.0, 0.0),
    "nearly the same, in its scope": (1.4, 0.0, 0.0),
    "where a diff puts it": (0.8, 0.0, 0.0),
    "long and nearly the same": (0.1, 0.0, 0.0),
    "loses rare words": (-0.8, 0.0, -2.6),
    "length": (0.0, -1.9, 0.0),
    "fewer copies": (0.0, -2.6, 0.0),
    "part of a short line": (-1.3, -3.7, -3.2),
    "a part, though a whole line fits": (-2.0, -2.0, -0.2),
    "edited among strangers": (-0.4, -0.4, 0.0),
    "a stranger's short line": (0.0, 0.0, -0.6),
    "a short line under another header": (-1.5, -2.8, 0.0),
    "its scope is elsewhere": (0.0, -2.3, -2.5),
    "its scope stayed behind": (-1.3, -2.6, -2.6),
    "moved without its neighbours": (-1.2, -3.8, -0.8),
    "a far folder": (-3.0, -4.2, -4.1),
    "a folder of copies": (-1.9, -2.7, -2.6),
    "the file had the line before": (0.0, -6.6, 0.0),
    "a twin fits as well": (-0.2, -3.5, 0.0),
    "a twin fits better": (0.0, -4.6, 0.0),
    "its text was already there": (-2.0, 0.0, 0.0),
    "taken by another line": (-2.8, 0.0, 0.0),
}

WEIGHTS = {
    knows: {kind: row[column] for kind, row in TABLE.items() if row[column]} for column, knows in enumerate(_KNOWLEDGE)
}
