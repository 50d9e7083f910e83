"""Names the note files that git holds apart and this disk cannot, since their names differ only in case or form."""

import os
from collections.abc import Iterator

from lore_ls.disk.roots import LORE
from lore_ls.git.commands import split_fields
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import Paths
from lore_ls.workspace.base import is_team_note


def describe_note_clashes(snap: Snapshot) -> Iterator[str]:
    if not any(os.path.isdir(snap.roots.top / base / LORE.upper()) for base in snap.listing.bases):
        return
    tracked = split_fields(snap.git.run("ls-files", "-z", "--", f":(glob)**/{LORE}/notes/*"))
    for group in Paths(tracked).list_namesakes():
        if is_team_note(group[0]):
            yield (
                f"This disk takes {' and '.join(map(snap.roots.display_path, group))} for one file, so just one of"
                " these notes is here; rename the others on Linux or on your code host."
            )
