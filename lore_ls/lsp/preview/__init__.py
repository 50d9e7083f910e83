"""Answers for an edited text without the workspace: from its last exact view, and the edits since.

| Module | Job |
|---|---|
| `basis` | Keeps what a preview needs of an exact view. It alone runs on the worker thread. |
| `changed_lines` | Keeps which lines the edits have changed, and where the others have gone |
| `edited_members` | Cuts out and parses the members that they touched, and tells whether they may matter elsewhere |
| `preview` | Moves notes, violations and call sites, and has the edited notes judged |
| `updater` | Swaps in each new basis, and replays the edits that came meanwhile |
"""
