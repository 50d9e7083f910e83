// The sidebar's rows, worked out from a listing.

import path from "node:path";
import { Range, ThemeIcon, type TreeItem, TreeItemCollapsibleState, Uri } from "vscode";
import { colour, icon, reviewOf, summary, troubleOf, TYPES } from "./looks";
import { offeredActions } from "./offers";
import { isOnFolder, placesOf, spell, stateOf, uriOf } from "./places";
import type { InvalidFile, Listing, Note, Place } from "./protocol";

export interface Row extends TreeItem {
  note?: Note;
  /** The index of one of the note's places, in that place's row. */
  place?: number;
  /** Worked out when the row is opened. */
  children?: () => Row[];
}

const TOOLTIP_CHARACTERS = 500;
const TOOLTIP_QUOTES = 3;
// A longer group starts closed, and a project's is divided by file.
const MAX_FLAT_ROWS = 200;
const TROUBLES = ["broken", "lost", "changed"] as const;
const GROUPS = ["Team", "Personal", "Folders and repository", "Resolved"] as const;

/** Builds the top rows. With a `folder`, the projects show only the notes on its files and those that it inherits. */
export function rows({ records, invalid }: Listing, folder: Uri | undefined): Row[] {
  const hasSeveralRoots = new Set([...records, ...invalid].map(({ root }) => root)).size > 1;
  const withRootName = (row: Row, root: string) =>
    hasSeveralRoots ? { ...row, description: `${String(row.description)} · ${nameOf(root)}` } : row;
  const troubled = TROUBLES.flatMap((trouble) => records.filter((note) => troubleOf(note) === trouble));
  const attention = [
    ...troubled.map((note) => withRootName(noteRow(note), note.root)),
    ...invalid.map((file) => withRootName(invalidRow(file), file.root)),
  ];
  const waiting = records.filter((note) => !troubleOf(note) && reviewOf(note));
  const toReview = waiting.map((note) => withRootName(noteRow(note), note.root));
  const others = records.filter((note) => !troubleOf(note) && !reviewOf(note));
  const users = others.filter((note) => note.scope === "user");
  const owned = others.filter((note) => note.scope !== "user" && (!folder || appliesToFolder(note, folder)));
  const notesOf = (root: string) => owned.filter((note) => note.root === root);
  return [
    ...group("attention", "Needs attention", attention.length, () => attention),
    ...group("review", "To review", toReview.length, () => toReview),
    ...[...new Set(owned.map(({ root }) => root))].sort().map((root) => projectRow(root, notesOf(root))),
    ...group("user", "Every repository", users.length, () => users.map(noteRow)),
  ];
}

function projectRow(root: string, notes: Note[]): Row {
  return {
    id: root,
    label: nameOf(root),
    tooltip: Uri.parse(root).fsPath,
    iconPath: new ThemeIcon("repo"),
    collapsibleState: TreeItemCollapsibleState.Expanded,
    children: () =>
      GROUPS.flatMap((label) => {
        const id = `${root} ${label}`;
        const members = notes.filter((note) => groupOf(note) === label);
        const children = () => (members.length > MAX_FLAT_ROWS ? pathRows(id, members) : members.map(noteRow));
        return group(id, label, members.length, children);
      }),
  };
}

function pathRows(id: string, notes: Note[]): Row[] {
  const byPath = new Map<string, Note[]>();
  for (const note of notes) {
    const members = byPath.get(note.path) ?? [];
    members.push(note);
    byPath.set(note.path, members);
  }
  return [...byPath].map(([label, members]) => ({
    id: `${id} ${label}`,
    label,
    description: String(members.length),
    collapsibleState: TreeItemCollapsibleState.Collapsed,
    children: () => members.map(noteRow),
  }));
}

function groupOf(note: Note): (typeof GROUPS)[number] {
  if (note.status === "resolved") return "Resolved";
  if (isOnFolder(note)) return "Folders and repository";
  return note.scope === "team" ? "Team" : "Personal";
}

/** Returns the group's row, or none if it is empty. */
function group(id: string, label: string, count: number, children: () => Row[]): Row[] {
  const { Collapsed, Expanded } = TreeItemCollapsibleState;
  const collapsibleState = label === "Resolved" || count > MAX_FLAT_ROWS ? Collapsed : Expanded;
  return count ? [{ id, label, description: String(count), collapsibleState, children }] : [];
}

function noteRow(note: Note): Row {
  const kind = note.claim ? `Claim · ${note.claim.category}` : TYPES[note.type].name;
  const facts = [kind, note.scope, summary(note), note.symbol].filter(Boolean).join(" · ");
  const body = note.body.slice(0, TOOLTIP_CHARACTERS);
  return {
    note,
    id: `${note.root} ${note.noteUri}`,
    label: note.title,
    description: summary(note, (one) => spell(isOnFolder(one) ? one : { ...one, path: path.posix.basename(one.path) })),
    // A plain string, so it is never read as Markdown.
    tooltip: [note.title, body, ...claimDetails(note), facts].filter(Boolean).join("\n\n"),
    iconPath: icon(note),
    contextValue: [...offeredActions(note), troubleOf(note)].join(" "),
    command: { title: "Go to Noted Code", command: "lore.reveal", arguments: [{ note }] },
    ...(placesOf(note).length > 1 && {
      collapsibleState: TreeItemCollapsibleState.Collapsed,
      children: () => placesOf(note).map((place, index) => placeRow(note, place, index)),
    }),
  };
}

function placeRow(note: Note, place: Place, index: number): Row {
  return {
    note,
    place: index,
    id: `${note.root} ${note.noteUri} ${index}`,
    label: spell(place) || ".",
    description: [stateOf(place), place.symbol].filter(Boolean).join(" · "),
    contextValue: offeredActions(note)
      .filter((action) => action === "reveal" || action === "reattach")
      .join(" "),
    command: { title: "Go to Noted Code", command: "lore.reveal", arguments: [{ note, place: index }] },
  };
}

function claimDetails({ claim, standing }: Note): string[] {
  if (!claim) return [];
  return [
    claim.action ? `${claim.adoption === "current" ? "Do" : "Instead"}: ${claim.action}` : "",
    ...(standing?.rivals ?? []).map(({ title }) => `Conflicts with: ${title}`),
    ...claim.citations.slice(0, TOOLTIP_QUOTES).map(({ quote }) => `“${quote.slice(0, TOOLTIP_CHARACTERS)}”`),
  ];
}

function invalidRow({ root, noteUri, file, line, cause }: InvalidFile): Row {
  const selection = new Range(line - 1, 0, line - 1, 0);
  return {
    id: `${root} ${noteUri}`,
    label: path.basename(file),
    description: `invalid · ${cause}`,
    tooltip: `${file}:${line}\n\n${cause}`,
    iconPath: new ThemeIcon("error", colour("lost")),
    command: { title: "Open Note", command: "vscode.open", arguments: [Uri.parse(noteUri), { selection }] },
  };
}

function appliesToFolder(note: Note, folder: Uri): boolean {
  return placesOf(note).some((place) => {
    const noted = uriOf(note, place).fsPath;
    if (!isOnFolder(place)) return path.dirname(noted) === folder.fsPath;
    return path.join(folder.fsPath, path.sep).startsWith(path.join(noted, path.sep));
  });
}

function nameOf(root: string): string {
  return path.posix.basename(Uri.parse(root).path);
}
