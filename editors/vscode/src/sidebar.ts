// The Notes view: its grouping, its filters, and following the active file.

import path from "node:path";
import { commands, Disposable, EventEmitter, type Memento, Uri, window, workspace } from "vscode";
import { isNoteFile } from "./cursor";
import type { LiveListing } from "./listing";
import { TYPES } from "./looks";
import { register } from "./messages";
import type { Kind, Query } from "./protocol";
import { findRow, isAbout, type Row, rows } from "./rows";
import type { Server } from "./server";

const FOLDER_ONLY = "lore.currentFolderOnly";
const GROUP_BY = "lore.groupBy";
const KINDS = { ...TYPES, claim: { name: "Claim", codicon: "quote" } };

export function showSidebar(server: Server, listing: LiveListing, memory: Memento): Disposable {
  const changed = new EventEmitter<void>();
  let top: Row[] = [];
  let currentFolder: Uri | undefined;
  /** The file whose row is still to be shown. */
  let wanted: Uri | undefined;
  /** The view's selection outlasts the rows of an earlier grouping. */
  let isRegrouped = false;
  const view = window.createTreeView<Row>("lore.notes", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (row) => row,
      getChildren: (row) => (row ? row.children?.() : top),
      getParent: (row) => row.parent,
    },
  });

  function refresh(): void {
    const { query, attention, total, isLoaded } = listing.current;
    const folder = memory.get(FOLDER_ONLY) ? currentFolder : undefined;
    const filters = [
      query.types?.map((kind) => KINDS[kind].name).join(", "),
      query.text && `“${query.text}”`,
      folder && `${path.basename(folder.fsPath)}/ and what needs attention`,
    ].filter(Boolean);
    top = rows(listing.current, folder);
    view.badge = { value: attention, tooltip: `Needs attention: ${attention}` };
    // A message would hide the text and the buttons of an empty view.
    view.message = top.length && filters.length ? `Only ${filters.join(" · ")}` : undefined;
    const context = {
      [FOLDER_ONLY]: memory.get(FOLDER_ONLY),
      [GROUP_BY]: query.groupBy,
      "lore.filtered": filters.length > 0,
      "lore.notesState": isLoaded && (total ? "some" : "none"),
    };
    for (const [key, value] of Object.entries(context)) void commands.executeCommand("setContext", key, value);
    changed.fire();
    showWanted();
  }

  function showWanted(): void {
    const file = wanted;
    if (!file || !view.visible || !listing.current.isLoaded || listing.current.query !== listing.query) return;
    wanted = undefined;
    // A click on a row opens its file, and should not select another row of that file.
    const isSelected = !isRegrouped && view.selection.some(isAbout(file));
    isRegrouped = false;
    if (isSelected || !workspace.getConfiguration("lore").get("followActiveFile")) return;
    const row = findRow(top, file);
    if (row) view.reveal(row, { expand: !row.note }).then(undefined, server.logFailure);
  }

  function followEditor(): void {
    wanted = window.activeNotebookEditor?.notebook.uri ?? window.activeTextEditor?.document.uri;
    // Opening a note from the view should not empty the view.
    if (wanted?.scheme === "file" && !isNoteFile(wanted)) currentFolder = Uri.joinPath(wanted, "..");
    if (memory.get(FOLDER_ONLY)) refresh();
    else showWanted();
  }

  async function group(groupBy: Query["groupBy"]): Promise<void> {
    listing.ask({ groupBy });
    isRegrouped = Boolean(view.selection.length);
    followEditor();
    await memory.update(GROUP_BY, groupBy);
  }

  async function limitToFolder(isOn: boolean): Promise<void> {
    await memory.update(FOLDER_ONLY, isOn);
    refresh();
  }

  void group(memory.get(GROUP_BY, "state"));
  return Disposable.from(
    view,
    listing.onDidChange(refresh),
    window.onDidChangeActiveTextEditor(followEditor),
    view.onDidChangeVisibility(followEditor),
    register("groupByFile", () => group("file")),
    register("groupByState", () => group("state")),
    register("showCurrentFolder", () => limitToFolder(true)),
    register("showAllFolders", () => limitToFolder(false)),
    register("filterByText", () => filterByText(listing)),
    register("filterByType", () => filterByType(listing)),
    register("clearFilters", () => {
      listing.ask({ text: undefined, types: undefined });
      return limitToFolder(false);
    }),
  );
}

/** Filters as the user types. Escape puts back the filter that there was. */
async function filterByText(listing: LiveListing): Promise<void> {
  const before = listing.query.text;
  const filter = (text?: string) => void listing.ask({ text: text?.trim() || undefined });
  await commands.executeCommand("lore.notes.focus");
  const placeHolder = "Words in a note's title, text, path or symbol";
  filter((await window.showInputBox({ placeHolder, value: before, validateInput: filter })) ?? before);
}

async function filterByType(listing: LiveListing): Promise<void> {
  const items = Object.entries(KINDS).map(([kind, { name, codicon }]) => ({
    type: kind as Kind,
    label: `$(${codicon}) ${name}`,
    picked: listing.query.types?.includes(kind as Kind),
  }));
  await commands.executeCommand("lore.notes.focus");
  const chosen = await window.showQuickPick(items, { canPickMany: true, placeHolder: "Show only these types" });
  if (chosen) listing.ask({ types: chosen.length ? chosen.map(({ type }) => type) : undefined });
}
