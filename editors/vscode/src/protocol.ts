// The server's commands, as docs/reference/interfaces.md defines them. Lines and columns count from 1.

import type { Range } from "vscode-languageclient";

export type NoteType = "note" | "ai-instruction" | "warning" | "todo" | "doc";
export type Scope = "personal" | "team" | "user";
export type Kind = NoteType | "claim";
export type Trouble = "broken" | "changed" | "lost";

/** Identifies a note. Worktrees share personal notes, so its URI alone does not. */
export interface NoteName {
  noteUri: string;
  root: string;
}

export interface Place {
  path: string;
  line: number | null;
  end_line: number | null;
  /** A glob that starts at `path`. */
  match?: string | null;
  symbol: string | null;
  placement: "line" | "symbol" | "path" | "lost";
  freshness: "fresh" | "changed" | "unknown";
}

/** A note at one of its places. Its `placement` and `freshness` are the worst among them all. */
export interface Note extends NoteName, Place {
  title: string;
  body: string;
  type: NoteType;
  scope: Scope;
  status: "open" | "resolved";
  uri: string;
  places: Place[];
  offers: Verb[];
  /** Why the note needs attention. */
  alarm: Trouble | null;
  /** Where open files break its rules, and the last commit does not. Only `list` sends it, if there are any. */
  broken?: { uri: string; line: number | null }[];
  claim: Claim | null;
  standing: { rivals: { title: string }[] } | null;
}

export interface Claim {
  category: string;
  adoption: "current" | "not_adopted";
  action: string | null;
  accepted: string | null;
  citations: { quote: string }[];
}

export interface InvalidFile extends NoteName {
  file: string;
  scope: Scope;
  line: number;
  cause: string;
}

export interface Query {
  groupBy: "state" | "file";
  types?: Kind[];
  text?: string;
}

export interface Group {
  /** A state, or a path. */
  key: string;
  label: string;
  root: string | null;
  /** The file or folder. */
  uri: string | null;
  attention: number;
  /** `record` and the members of `invalid` are indexes into the listing. */
  items: { record: number; place: number | null }[];
  invalid: number[];
}

export interface Listing {
  records: Note[];
  invalid: InvalidFile[];
  groups?: Group[];
  /** Both counts are from before filtering. */
  attention: number;
  total: number;
}

export interface Label {
  line: number;
  endLine?: number | null;
  text: string;
  record: Note;
}

/** The editor's selection as it is, from 0. The server decides which lines that means. */
export interface Cursor {
  uri: string;
  selection: Range;
}

export type Within = "file" | "project" | "note";

export interface Target {
  uri: string;
  line: number | null;
  record: Note | null;
  number: number;
  total: number;
}

/** A note that needs attention, and what can be done about it. */
export interface Step {
  title: string;
  message: string;
  uri: string;
  line: number | null;
  diff: string[];
  record: Note | null;
  choices: Choice[];
}

export interface Choice {
  verb: "verify" | "resolve" | "reattach" | "open" | "skip";
  title: string;
  command: string | null;
  arguments: object | null;
  needsPlace?: boolean;
}

export interface Move {
  from: string;
  to: string | null;
}

export type RuleKind = "require" | "forbid";
export type Change = "resolve" | "reopen" | "share" | "unshare" | "forget" | "accept";
export type Verb = Change | "open" | "verify" | "reattach" | "settle" | "edit";

type Named = { note: string; uri: string };
type Edit = { type: NoteType } | { removePlace: number } | (Cursor & ({ addPlace: true } | { rule: RuleKind }));

/** Each command's arguments and result. */
export interface Commands extends Record<Exclude<Change, "forget">, [Named, Note]> {
  add: [{ uri: string; selection?: Range; title?: string; type?: NoteType; scope: Scope; rule?: RuleKind }, unknown];
  edit: [Named & Edit, Note];
  forget: [Named | { note: string; onlyDraft: true }, unknown];
  reattach: [Named & Cursor & { place?: number }, Note];
  verify: [Named & { reason?: string }, Note];
  settle: [Named & { both: boolean }, Note];
  list: [Partial<Query & Cursor>, Listing];
  search: [{ query: string; limit: number }, { records: Note[]; total: number }];
  next: [Cursor & { within: Within; backwards: boolean; show: false }, { target: Target | null }];
  review: [Partial<Named> & { limit?: number }, { steps: Step[]; total: number }];
  scan: [{ uri: string }, unknown];
  labels: [{ uri: string }, { labels: Label[] }];
  hover: [{ uri: string; line: number; column: number }, { parts: { markdown: string; record: Note | null }[] }];
}

export const NOTES_CHANGED = "lore-ls/notesChanged";
export const NOTE_MOVED = "lore-ls/noteMoved";
