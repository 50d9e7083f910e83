"""Notes and sessions to search in."""

from lore_ls.sessions import writes
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.records import HERE, Draft
from lore_ls.workspace import search, sessions


class Shop:
    def __init__(self, repo, workspace):
        self.repo, self.workspace, self.store = repo, workspace, sessions.open_store(workspace)

    def note(self, id, title, body="", **keys):
        lines = "".join(f"{key}: {value}\n" for key, value in keys.items())
        self.repo.write(f".lore/notes/{id}.md", f"---\nid: {id}\n{lines}---\n# {title}\n\n{body}\n")
        self.workspace.expire_notes()

    def session(self, id, title, summary="", **fields):
        return writes.save(self.store, Draft(title=title, summary=summary, **fields), id)

    def hits(self, query, kind=None, limit=10, project=HERE, **only):
        return search.search(self.workspace, query, kind, None, limit, Filter(project=project, **only))

    def ids(self, query, **options):
        return [record.id for record in self.hits(query, **options).records]
