// Notes' own tabs: one follows its note when that is moved from outside, and a draft goes when its tab is closed.

import { Disposable, type Tab, TabInputText, Uri, window } from "vscode";
import { isNoteFile, open } from "./cursor";
import type { Move } from "./protocol";
import type { Server } from "./server";

export function watchNoteTabs(server: Server): Disposable {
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
    server.onDidMoveNote((move) => follow(move).catch(server.logFailure)),
    window.tabGroups.onDidChangeTabs(({ closed }) => Promise.all(closed.map(discardDraft)).catch(server.logFailure)),
  );
}

function tabsOf(uri: Uri): Tab[] {
  return window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => input instanceof TabInputText && input.uri.toString() === uri.toString());
}
