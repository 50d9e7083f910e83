// Notes' own tabs: one follows its note when that is moved or rewritten, and a draft goes when its tab is closed.

import { commands, Disposable, type Tab, TabInputText, type TextDocument, Uri, window, workspace } from "vscode";
import { isNoteFile, open } from "./cursor";
import type { Move } from "./protocol";
import type { Server } from "./server";

/** How long the editor gets to reload a rewritten note by itself. */
const RELOAD_DELAY_MS = 1000;

export function watchNoteTabs(server: Server): Disposable {
  const lastRead = new WeakMap<TextDocument, string>();
  let reloadTimer: NodeJS.Timeout | undefined;

  /** On Linux the editor's watcher misses a folder that is made together with its parent, as `.lore/notes` is. */
  async function reloadRewritten(): Promise<void> {
    for (const editor of window.visibleTextEditors.filter(({ document }) => isNoteFile(document.uri))) {
      const { document } = editor;
      // A note that is gone is left to `follow`.
      const saved = await workspace.fs.readFile(document.uri).then((bytes) => new TextDecoder().decode(bytes), () => "");
      if (!saved || document.isDirty || !editor.viewColumn || !window.visibleTextEditors.includes(editor)) continue;
      // The text of a note in another encoding always differs, and is reloaded once.
      const isNew = saved !== document.getText() && saved !== lastRead.get(document);
      lastRead.set(document, saved);
      // `vscode.open` drops `forceReload`, and Revert File would discard a key that is typed meanwhile.
      const how = [editor.viewColumn - 1, { forceReload: true, preserveFocus: true }];
      if (isNew) await commands.executeCommand("_workbench.open", document.uri, how);
    }
  }

  function reloadSoon(): void {
    clearTimeout(reloadTimer);
    reloadTimer = setTimeout(() => void reloadRewritten().catch(server.logFailure), RELOAD_DELAY_MS);
  }

  /** A tab with unsaved text stays. The server takes that text to the note when it is saved. */
  async function follow({ from, to }: Move): Promise<void> {
    for (const tab of tabsOf(Uri.parse(from)).filter(({ isDirty }) => !isDirty)) {
      const { isActive, isPreview: preview, group } = tab;
      const shown = group.activeTab?.input;
      const options = { viewColumn: group.viewColumn, preserveFocus: !(isActive && group.isActive), preview };
      if (to) await open(Uri.parse(to), options);
      if (to && !isActive && shown instanceof TabInputText) {
        await open(shown.uri, { viewColumn: group.viewColumn, preserveFocus: !group.isActive });
      }
    }
    await window.tabGroups.close(tabsOf(Uri.parse(from)).filter(({ isDirty }) => !isDirty), true);
  }

  // The editor tells the server of a closed document only once no extension holds it.
  async function discardDraft({ input }: Tab): Promise<void> {
    if (!(input instanceof TabInputText) || !isNoteFile(input.uri) || tabsOf(input.uri).length) return;
    if (server.isRunning) await server.run("forget", { note: input.uri.toString(), onlyDraft: true });
  }

  return Disposable.from(
    server.onDidChangeNotes(reloadSoon),
    new Disposable(() => clearTimeout(reloadTimer)),
    server.onDidMoveNote((move) => follow(move).catch(server.logFailure)),
    window.tabGroups.onDidChangeTabs(({ closed }) => Promise.all(closed.map(discardDraft)).catch(server.logFailure)),
  );
}

function tabsOf(uri: Uri): Tab[] {
  return window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => input instanceof TabInputText && input.uri.toString() === uri.toString());
}
