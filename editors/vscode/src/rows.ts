// The sidebar's rows, worked out from a listing.

import path from "node:path";
import { Range, ThemeIcon, type TreeItem, TreeItemCollapsibleState, Uri } from "vscode";
import type { Answer } from "./listing";
import { colour, icon, summary, troubleOf, TYPES } from "./looks";
import { offeredActions } from "./offers";
import { isOnFolder, spell, stateOf, uriOf } from "./places";
import type { Group, InvalidFile, Note, Place } from "./protocol";

export interface Row extends TreeItem {
  note?: Note;
  /** The index of one of the note's places, in a row for that place. */
  place?: number;
  parent?: Row;
  /** Worked out when the row is first opened. */
  children?: () => Row[];
  /** In a group: whether it is worth opening for the notes on this file, or for the note in it. */
  holds?: (file: Uri) => boolean;
}

interface Member {
  note: Note;
  place?: number;
}

const TOOLTIP_CHARACTERS = 500;
const TOOLTIP_QUOTES = 3;
// A longer group starts closed, and a project's is divided by file.
const MAX_FLAT_ROWS = 200;
// With more notes than fit on a screen, the list of files starts closed, and opens at the active file.
const MAX_OPEN_NOTES = 25;
// These hold the notes of all projects, whatever the current folder.
const GROUPS_ABOVE = ["attention", "review"];
const GROUPS_BELOW = ["user"];
const { Collapsed, Expanded } = TreeItemCollapsibleState;

/** Builds the top rows. With a `folder`, the projects show only the notes on its files and those that it inherits. */
export function rows(listing: Answer, folder: Uri | undefined): Row[] {
  const { records, invalid, query, groups = [] } = listing;
  const isByFile = query.groupBy === "file";
  const roots = [...new Set([...records, ...invalid].map(({ root }) => root))].sort();
  const rootName = (root: string | null) => roots.length > 1 && root && nameOf(root);
  // The editor remembers by its id whether a row is open, and what a filter has found should start open.
  const prefix = JSON.stringify(query);

  function groupRow(group: Group): Row[] {
    const isShared = !isByFile && [...GROUPS_ABOVE, ...GROUPS_BELOW].includes(group.key);
    const members = group.items
      .map(({ record, place }) => ({ note: records[record]!, place: isByFile ? (place ?? undefined) : undefined }))
      .filter(({ note }) => !folder || isShared || troubleOf(note) || appliesToFolder(note, folder));
    const files = group.invalid.map((index) => invalid[index]!);
    const count = members.length + files.length;
    if (!count) return [];
    // A group that grows long closes again.
    const id = `${prefix} ${group.root} ${group.key} ${count > MAX_FLAT_ROWS}`;
    const children = () => [
      ...(isShared || isByFile || members.length <= MAX_FLAT_ROWS
        ? members.map((one) => noteRow(id, one, isShared && rootName(one.note.root)))
        : pathRows(id, members)),
      ...files.map((file) => invalidRow(id, file)),
    ];
    if (!isByFile) {
      const isResolved = group.key === "resolved";
      const row = { id, label: group.label, description: String(count), ...(!isResolved && holding(members)) };
      return [parentRow(row, count <= MAX_FLAT_ROWS && (!isResolved || Boolean(query.text)), children)];
    }
    const counts = group.attention ? `${group.attention} of ${count} to check` : String(count);
    const row = fileRow(id, group, counts, rootName(group.root));
    return [parentRow({ ...row, ...holding(members) }, records.length <= MAX_OPEN_NOTES, children)];
  }

  if (isByFile) return groups.flatMap(groupRow);
  const shared = (keys: string[]) => groups.filter(({ key }) => keys.includes(key)).flatMap(groupRow);
  const owned = groups.filter(({ key }) => !GROUPS_ABOVE.includes(key) && !GROUPS_BELOW.includes(key));
  const ownedBy = (root: string) => owned.filter((one) => one.root === root).flatMap(groupRow);
  const projects = roots.flatMap((root) => projectRow(root, ownedBy(root)));
  return [...shared(GROUPS_ABOVE), ...projects, ...shared(GROUPS_BELOW)];
}

/** Finds the row that stands for a file: its own, that of its first note, or that of the note which it is. */
export function findRow(among: Row[], file: Uri): Row | undefined {
  const found = among.find(isAbout(file)) ?? among.find((row) => row.holds?.(file));
  return found?.children && !isAbout(file)(found) ? findRow(found.children(), file) : found;
}

/** Compares `fsPath`, since `path` may have a drive's letter in either case. */
export function isAbout(file: Uri): (row: Row) => boolean {
  return ({ note, place, resourceUri }) => (note ? isIn({ note, place }, file) : resourceUri?.fsPath === file.fsPath);
}

function isIn({ note, place }: Member, file: Uri): boolean {
  const places = note.places.filter((_, index) => index === (place ?? index));
  // Parsing a URI is too slow to do for every note.
  const isOn = (one: Place) => file.path.endsWith(one.path) && uriOf(note, one).fsPath === file.fsPath;
  return places.some(isOn) || (file.path.endsWith(".md") && Uri.parse(note.noteUri).fsPath === file.fsPath);
}

function holding(members: Member[]): Pick<Row, "holds"> {
  return { holds: (file) => members.some((one) => isIn(one, file)) };
}

function parentRow(item: Row, isOpen: boolean, build: () => Row[]): Row {
  let built: Row[] | undefined;
  const parent: Row = {
    ...item,
    collapsibleState: isOpen ? Expanded : Collapsed,
    children: () => (built ??= build().map((row) => Object.assign(row, { parent }))),
  };
  return parent;
}

function projectRow(root: string, groups: Row[]): Row[] {
  const item = { id: root, label: nameOf(root), tooltip: Uri.parse(root).fsPath, iconPath: new ThemeIcon("repo") };
  const holds = (file: Uri) => groups.some((group) => group.holds?.(file));
  return groups.length ? [parentRow({ ...item, holds }, true, () => groups)] : [];
}

function fileRow(id: string, { key, label, uri }: Group, counts: string, rootName: string | false | null): Row {
  const isFile = !isOnFolder({ path: key }) && uri !== null;
  const folder = isFile && path.posix.dirname(key).replace(/^\.$/, "");
  return {
    id,
    label: isFile ? path.posix.basename(key) : label,
    description: words(counts, folder, rootName),
    tooltip: label,
    resourceUri: isFile ? Uri.parse(uri) : undefined,
    iconPath: isFile ? ThemeIcon.File : new ThemeIcon("folder-opened"),
  };
}

function pathRows(id: string, members: Member[]): Row[] {
  const byPath = new Map<string, Member[]>();
  for (const one of members) {
    const some = byPath.get(one.note.path) ?? [];
    some.push(one);
    byPath.set(one.note.path, some);
  }
  return [...byPath].map(([label, some]) => {
    const item = { id: `${id} ${label}`, label, description: String(some.length), ...holding(some) };
    return parentRow(item, false, () => some.map((one) => noteRow(id, one)));
  });
}

/** Under a file, the row is for the one `place` that is in it. */
function noteRow(groupId: string, { note, place }: Member, rootName?: string | false | null): Row {
  const kind = note.claim ? `Claim · ${note.claim.category}` : TYPES[note.type].name;
  const facts = words(kind, note.scope, summary(note), note.symbol);
  const body = note.body.slice(0, TOOLTIP_CHARACTERS);
  const here = place === undefined ? undefined : note.places[place];
  const brief = (one: Place) => spell(isOnFolder(one) ? one : { ...one, path: path.posix.basename(one.path) });
  const inFile = (one: Place) => (one === here ? spell({ ...one, path: "." }).replace(/^:/, "line ") : "");
  const id = `${groupId} ${note.root} ${note.noteUri} ${place}`;
  const row = {
    note,
    place,
    id,
    label: note.title,
    description: words(summary(note, here ? inFile : brief), rootName),
    // A plain string, so it is never read as Markdown.
    tooltip: [note.title, body, ...claimDetails(note), facts].filter(Boolean).join("\n\n"),
    iconPath: icon(note),
    contextValue: [...offeredActions(note), troubleOf(note)].join(" "),
    command: { title: "Go to Noted Code", command: "lore.reveal", arguments: [{ note, place }] },
  };
  if (note.places.length === 1) return row;
  return parentRow(row, false, () => note.places.map((one, index) => placeRow(id, note, one, index)));
}

function placeRow(noteId: string, note: Note, place: Place, index: number): Row {
  return {
    note,
    place: index,
    id: `${noteId} ${index}`,
    label: spell(place) || ".",
    description: words(stateOf(place), place.symbol),
    contextValue: offeredActions(note)
      .filter((action) => action === "reveal" || action === "reattach" || action === "removePlace")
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

function invalidRow(groupId: string, { root, noteUri, file, line, cause }: InvalidFile): Row {
  const selection = new Range(line - 1, 0, line - 1, 0);
  return {
    id: `${groupId} ${root} ${noteUri}`,
    label: path.basename(file),
    description: `invalid · ${cause}`,
    tooltip: `${file}:${line}\n\n${cause}`,
    iconPath: new ThemeIcon("error", colour("lost")),
    command: { title: "Open Note", command: "vscode.open", arguments: [Uri.parse(noteUri), { selection }] },
  };
}

function appliesToFolder(note: Note, folder: Uri): boolean {
  return note.places.some((place) => {
    const noted = uriOf(note, place).fsPath;
    if (!isOnFolder(place)) return path.dirname(noted) === folder.fsPath;
    return path.join(folder.fsPath, path.sep).startsWith(path.join(noted, path.sep));
  });
}

function words(...parts: (string | number | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

function nameOf(root: string): string {
  return path.posix.basename(Uri.parse(root).path);
}
