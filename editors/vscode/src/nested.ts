// Projects below a workspace folder, as in a folder of clones. The server would not see one until a file of it is open.

import { Disposable, Uri, workspace } from "vscode";
import { DidChangeWorkspaceFoldersNotification } from "vscode-languageclient/node";
import { coalesce } from "./coalesce";
import type { Server } from "./server";

const NOTE_FILES = "**/.lore/{notes,local}/*.md";
// Each search walks the whole workspace, and a checkout creates many notes at once.
const BURST_MS = 500;

export function announceNestedProjects(server: Server): Disposable {
  let announced = new Set<string>();

  async function announce(): Promise<void> {
    if (!server.isRunning) return;
    const files = await workspace.findFiles(NOTE_FILES, "**/node_modules/**");
    const own = new Set(workspace.workspaceFolders?.map(({ uri }) => uri.toString()));
    const found = new Set(files.map(projectOf));
    const folders = (some: Set<string>, but: Set<string>) =>
      [...some].filter((uri) => !but.has(uri) && !own.has(uri)).map((uri) => ({ uri, name: uri }));
    const event = { added: folders(found, announced), removed: folders(announced, found) };
    announced = found;
    if (!event.added.length && !event.removed.length) return;
    await (await server.ready()).sendNotification(DidChangeWorkspaceFoldersNotification.type, { event });
  }

  const search = coalesce(BURST_MS, announce, server.logFailure);
  const watcher = workspace.createFileSystemWatcher(NOTE_FILES, false, true, true);
  return Disposable.from(
    watcher,
    watcher.onDidCreate((file) => announced.has(projectOf(file)) || search()),
    workspace.onDidChangeWorkspaceFolders(search),
    server.onDidChangeState(() => {
      announced = new Set();
      search();
    }),
  );
}

function projectOf(noteFile: Uri): string {
  return Uri.joinPath(noteFile, "../../..").toString();
}
