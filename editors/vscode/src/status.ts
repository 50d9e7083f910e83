// The status bar's count of notes, and of those that need attention.

import { Disposable, StatusBarAlignment, window } from "vscode";
import type { LiveListing } from "./listing";

export function showStatus(listing: LiveListing): Disposable {
  const item = window.createStatusBarItem("notes", StatusBarAlignment.Left);
  item.name = "Lore Notes";
  item.command = "lore.notes.focus";

  function refresh(): void {
    const { total, attention } = listing.current;
    item.text = `$(comment) ${total} ${total === 1 ? "note" : "notes"}${attention ? `, ${attention} to check` : ""}`;
    item.tooltip = "Show the notes";
    if (total || attention) item.show();
    else item.hide();
  }

  return Disposable.from(item, listing.onDidChange(refresh));
}
