// Quick picks of notes: searching them, and choosing the one that a command is for.

import { type QuickPickItem, QuickPickItemKind, ThemeIcon, window } from "vscode";
import { coalesce } from "./coalesce";
import { distinct, fetchListing } from "./listing";
import { icon, summary } from "./looks";
import { covers, placesOf, spell, stateOf, uriOf } from "./places";
import type { Note } from "./protocol";
import type { Server } from "./server";

interface Item extends QuickPickItem {
  note?: Note;
}

// More than anyone scrolls through, and quick to send at every keystroke.
const MAX_HITS = 100;
const BURST_MS = 60;
const DETAIL_CHARACTERS = 200;
const OPEN_NOTE = { iconPath: new ThemeIcon("go-to-file"), tooltip: "Open Note" };

/** Asks which note a command is for. The notes on the cursor's line come first. */
export async function pickNote(server: Server, isOffered: (note: Note) => boolean): Promise<Note | undefined> {
  const editor = window.activeTextEditor;
  const rank = (note: Note) => {
    const inFile = placesOf(note).filter((place) => uriOf(note, place).toString() === editor?.document.uri.toString());
    return !editor || !inFile.length ? 2 : inFile.some((one) => covers(one, editor.selection.active.line + 1)) ? 0 : 1;
  };
  const notes = (await fetchListing(server)).records.filter(isOffered).sort((one, other) => rank(one) - rank(other));
  const placeHolder = notes.length ? "Which note?" : "This command applies to no note.";
  return (await window.showQuickPick(notes.map(item), { placeHolder, matchOnDescription: true }))?.note;
}

/** Returns the index of the place to move: the only one, the only one that is adrift, or the one that the user picks. */
export async function pickPlace(note: Note): Promise<number | undefined> {
  const items = placesOf(note).map((place, index) => ({
    index,
    label: escapeIcons(spell(place) || "."),
    description: stateOf(place),
  }));
  const adrift = items.filter(({ description }) => description === "lost" || description === "line gone");
  const only = [items, adrift].find((some) => some.length === 1)?.[0];
  return (only ?? (await window.showQuickPick(items, { placeHolder: "Which place moves to the cursor?" })))?.index;
}

/** Searches as the user types. Returns the chosen note, and whether its own file is wanted and not its code. */
export async function search(server: Server): Promise<{ note: Note; wantsFile: boolean } | undefined> {
  await server.ready();
  const pick = window.createQuickPick<Item>();
  pick.placeholder = "Search notes";
  // Keeps the server's ranking. The editor honours this, though its published types lack it.
  Object.assign(pick, { sortByLabel: false });

  async function fill(): Promise<void> {
    const query = pick.value;
    const items = await findItems(server, query.trim()).catch((error: Error) => [
      { label: error.message, alwaysShow: true },
    ]);
    if (pick.value === query) Object.assign(pick, { items, busy: false });
  }

  const refill = coalesce(BURST_MS, fill, server.logFailure);
  const ask = () => {
    pick.busy = true;
    refill();
  };
  return new Promise((resolve) => {
    const choose = (chosen: Item | undefined, wantsFile: boolean) => {
      if (!chosen?.note) return;
      resolve({ note: chosen.note, wantsFile });
      pick.hide();
    };
    pick.onDidChangeValue(ask);
    pick.onDidAccept(() => choose(pick.selectedItems[0], false));
    pick.onDidTriggerItemButton((event) => choose(event.item, true));
    pick.onDidHide(() => {
      resolve(undefined);
      pick.dispose();
    });
    pick.show();
    ask();
  });
}

async function findItems(server: Server, query: string): Promise<Item[]> {
  const { records, total } = query
    ? await server.run("search", { query, limit: MAX_HITS })
    : await fetchListing(server).then(({ records }) => ({
        records: records.slice(0, MAX_HITS),
        total: records.length,
      }));
  // The server matches stems and bodies, so the editor must not filter by label.
  const items: Item[] = distinct(records).map((note) => ({ ...item(note), alwaysShow: true, buttons: [OPEN_NOTE] }));
  if (!items.length) return [{ label: "No notes found", alwaysShow: true }];
  if (total <= records.length) return items;
  return [{ label: `${records.length} of ${total}`, kind: QuickPickItemKind.Separator }, ...items];
}

function item(note: Note): Item {
  const detail = note.body.slice(0, DETAIL_CHARACTERS).replace(/\s+/g, " ");
  return {
    note,
    label: escapeIcons(note.title),
    description: summary(note),
    detail: escapeIcons(detail),
    iconPath: icon(note),
  };
}

/** Escapes icon syntax: a quick pick would draw the `$(pwd)` in a note about a shell script as an icon. */
function escapeIcons(text: string): string {
  return text.replace(/\$\([\w~-]+\)/g, "\\$&");
}
