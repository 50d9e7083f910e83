// The server's commands, as docs/reference/interfaces.md defines them. Lines and columns count from 1.

export type NoteType = "note" | "ai-instruction" | "warning" | "todo" | "doc";
export type Scope = "personal" | "team" | "user";
export type Trouble = "broken" | "changed" | "lost";

/** Identifies a note. Worktrees share personal notes, so its URI alone does not. */
export interface NoteName {
  noteUri: string;
  root: string;
}

export interface Place {
  path: string;
  line: number | null;
  /** A 0.1.0 server sends neither this key nor `match`. */
  end_line?: number | null;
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
  /** A 0.1.0 server does not send this key. */
  places?: Place[];
  /** Why the note needs attention. A 0.1.0 server does not send this key. */
  alarm?: Trouble | null;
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

export interface Listing {
  records: Note[];
  invalid: InvalidFile[];
}

export interface Label {
  line: number;
  text: string;
  record: Note;
}

export type Change = "resolve" | "reopen" | "share" | "unshare" | "forget" | "accept";

/** Each command's arguments and result. */
export interface Commands extends Record<Change, [{ note: string; uri: string }, Note]> {
  add: [{ uri: string; line?: number; endLine?: number; title?: string; type: NoteType; scope: Scope }, unknown];
  reattach: [{ note: string; uri: string; line: number; endLine?: number; place?: number }, Note];
  verify: [{ note: string; uri: string; reason?: string }, Note];
  settle: [{ note: string; uri: string; both: boolean }, Note];
  list: [object, Listing];
  search: [{ query: string; limit: number }, { records: Note[]; total: number }];
  labels: [{ uri: string }, { labels: Label[] }];
  hover: [{ uri: string; line: number; column: number }, { parts: { markdown: string; record: Note | null }[] }];
}

export const NOTES_CHANGED = "lore-ls/notesChanged";
