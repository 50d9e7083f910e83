"""Files as clients name them. One file has many URIs, and a client recognises only its own."""

import os
from pathlib import Path
from urllib.parse import quote

from pygls.uris import to_fs_path

from lore_ls.disk.roots import real
from lore_ls.errors import LoreError


def file_of(uri: str, follow_link: bool = True) -> Path | None:
    """The real path. None for what is no file of this machine, such as an untitled buffer."""
    try:
        path = to_fs_path(uri.replace("file://localhost/", "file:///", 1))
        if not path or not os.path.isabs(path) or (os.name != "nt" and path.startswith("//")):
            return None
        return real(Path(path)) if follow_link else real(Path(path).parent) / Path(path).name
    except (LoreError, ValueError):
        return None


class ClientUris:
    """How the client spells each file and folder that it has named, and so those inside them."""

    def __init__(self) -> None:
        self._uris: dict[Path, str] = {}
        self._derived: dict[Path, str] = {}
        """Of folders, from the nearest that the client has named."""

    def learn(self, uri: str) -> None:
        uri = uri.rstrip("/")
        if named := file_of(uri):
            self._uris[named], self._derived = uri, {}
            for folder in named.parents:
                uri = uri.rpartition("/")[0]
                if file_of(uri) != folder:
                    break
                self._uris.setdefault(folder, uri)

    def uri(self, file: Path) -> str:
        if file in self._uris or (folder := file.parent) == file:
            return self._uris.get(file) or file.as_uri()
        if folder not in self._derived:
            self._derived[folder] = self.uri(folder).removesuffix("/")
        return f"{self._derived[folder]}/{quote(os.fsencode(file.name))}"
