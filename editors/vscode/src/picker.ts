// Quick picks of notes: searching them, and choosing the one that a command is for.

import { type QuickPickItem, QuickPickItemKind, ThemeIcon, window } from "vscode";
import { coalesce } from "./coalesce";
import { findCursor, isInNoteTab } from "./cursor";
import { distinct, fetchNotes } from "./listing";
import { icon, summary } from "./looks";
import { escapeIcons } from "./messages";
import { spell, stateOf } from "./places";
import type { Note, Place } from "./protocol";
import type { Server } from "./server";

interface Item extends QuickPickItem {
  note?: Note;
}

// More than anyone scrolls through, and quick to send at every keystroke.
const MAX_HITS = 100;
const BURST_MS = 60;
const DETAIL_CHARACTERS = 200;
export const UNFINISHED = "This tab is not a note yet. Give it a title, mend what is marked, and save it.";
const OPEN_NOTE = { iconPath: new ThemeIcon("go-to-file"), tooltip: "Open Note" };

/** The notes whose code covers the cursor, or the note whose own tab is active. */
export async function notesHere(server: Server): Promise<Note[]> {
  const here = findCursor();
  return here ? (await server.run("list", here)).records : [];
}

/** Returns the note that a command is for: the one that is here, and otherwise the one that the user picks. */
export async function chooseNote(server: Server, isOffered: (note: Note) => boolean): Promise<Note | undefined> {
  const here = await notesHere(server);
  const offered = here.filter(isOffered);
  if (offered.length) return offered.length === 1 ? offered[0] : pickAmong(offered, "Which of the notes here?");
  if (!isInNoteTab()) return pickNote(server, isOffered, "It applies to no note at the cursor. Which note?");
  throw new Error(here[0] ? `This command does not apply to “${here[0].title}”.` : UNFINISHED);
}

/** Asks for any note. Those that are adrift come first, then those at the cursor, then the file's. */
export async function pickNote(
  server: Server,
  isOffered: (note: Note) => boolean,
  question: string,
): Promise<Note | undefined> {
  const [notes, here] = await Promise.all([fetchNotes(server), notesHere(server)]);
  const file = findCursor()?.uri;
  const isHere = (note: Note) => here.some((one) => one.noteUri === note.noteUri);
  const rank = (note: Note) => [note.places.some(isAdrift), isHere(note), note.uri === file, true].indexOf(true);
  const offered = notes.filter(isOffered).sort((one, other) => rank(one) - rank(other));
  return pickAmong(offered, offered.length ? question : "This command applies to no note.");
}

/** Asks which note gets a rule. Returns null for a new one, which is the only choice where there are none. */
export async function pickNoteForRule(notes: Note[]): Promise<Note | null | undefined> {
  if (!notes.length) return null;
  const items: Item[] = [...notes.map(item), { label: "A new note", iconPath: new ThemeIcon("add") }];
  const chosen = await window.showQuickPick(items, { placeHolder: "Which note gets the rule?" });
  return chosen && (chosen.note ?? null);
}

/** Returns the index of the place to move: the only one, the only one that is adrift, or the user's pick. */
export async function choosePlaceToMove(note: Note): Promise<number | undefined> {
  const only = [note.places, note.places.filter(isAdrift)].find((some) => some.length === 1)?.[0];
  return only ? note.places.indexOf(only) : pickPlace(note, "Which place moves?");
}

export async function pickPlace(note: Note, placeHolder: string): Promise<number | undefined> {
  const items = note.places.map((place, index) => ({
    index,
    label: escapeIcons(spell(place) || "."),
    description: stateOf(place),
  }));
  return (await window.showQuickPick(items, { placeHolder }))?.index;
}

/** Searches as the user types. Returns the chosen note, and whether its own file is wanted and not its code. */
export async function search(server: Server): Promise<{ note: Note; wantsFile: boolean } | undefined> {
  await server.ready();
  const pick = window.createQuickPick<Item>();
  pick.placeholder = "Search notes";
  // Keeps the server's ranking. The editor honours this, though its published types lack it.
  Object.assign(pick, { sortByLabel: false });

  return new Promise((resolve) => {
    let answered: string | undefined;
    /** A query on which Enter was pressed before its rows were there. */
    let accepted: string | undefined;

    function choose(chosen: Item | undefined, wantsFile: boolean): void {
      if (!chosen?.note) return;
      resolve({ note: chosen.note, wantsFile });
      pick.hide();
    }

    function accept(): void {
      accepted = pick.value;
      const hits = answered === accepted ? pick.items.filter(({ note }) => note) : [];
      choose(hits.find((one) => pick.selectedItems.includes(one)) ?? hits[0], false);
    }

    async function fill(): Promise<void> {
      const query = pick.value;
      const items = await findItems(server, query.trim()).catch((error: Error) => [
        { label: error.message, alwaysShow: true },
      ]);
      if (pick.value !== query) return;
      Object.assign(pick, { items, busy: false });
      answered = query;
      if (accepted === query) accept();
    }

    const refill = coalesce(BURST_MS, fill, server.logFailure);
    const ask = () => {
      accepted = undefined;
      pick.busy = true;
      refill();
    };
    pick.onDidChangeValue(ask);
    pick.onDidAccept(accept);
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
    : await fetchNotes(server).then((notes) => ({ records: notes.slice(0, MAX_HITS), total: notes.length }));
  // The server matches stems and bodies, so the editor must not filter by label.
  const items: Item[] = distinct(records).map((note) => ({ ...item(note), alwaysShow: true, buttons: [OPEN_NOTE] }));
  if (!items.length) return [{ label: "No notes found", alwaysShow: true }];
  if (total <= records.length) return items;
  return [{ label: `${records.length} of ${total}`, kind: QuickPickItemKind.Separator }, ...items];
}

async function pickAmong(notes: Note[], placeHolder: string): Promise<Note | undefined> {
  return (await window.showQuickPick(notes.map(item), { placeHolder, matchOnDescription: true }))?.note;
}

function isAdrift({ placement }: Place): boolean {
  return placement === "lost" || placement === "symbol";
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
