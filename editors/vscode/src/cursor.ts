// Where the user is, and taking them elsewhere.

import { commands, type Position, Range, type TextDocument, type TextDocumentShowOptions, Uri, window } from "vscode";
import type { Cursor } from "./protocol";

/** The documents that can have notes. */
export const SCHEMES = ["file", "vscode-notebook-cell"];

export function canHaveNotes({ uri }: TextDocument): boolean {
  return SCHEMES.includes(uri.scheme);
}

export function findCursor(): Cursor | undefined {
  const editor = window.activeTextEditor;
  if (!editor || !canHaveNotes(editor.document)) return undefined;
  const { start, end } = editor.selection;
  const plain = ({ line, character }: Position) => ({ line, character });
  return { uri: editor.document.uri.toString(), selection: { start: plain(start), end: plain(end) } };
}

export function cursor(): Cursor {
  const found = findCursor();
  if (!found) throw new Error("Put the cursor on a line of a saved file first.");
  return found;
}

export function isNoteFile({ path }: Uri): boolean {
  return /\/(\.lore\/(notes|local)|lore-ls\/notes)\/[^/]+\.md$/i.test(path);
}

export function isInNoteTab(): boolean {
  return window.activeTextEditor !== undefined && isNoteFile(window.activeTextEditor.document.uri);
}

/** Opens a tab. `showTextDocument` would keep the document open, with its problems, long after the tab closes. */
export async function open(uri: Uri, options: TextDocumentShowOptions = {}): Promise<unknown> {
  return commands.executeCommand("vscode.open", uri, options);
}

export async function openAt(uri: Uri, line: number | null): Promise<unknown> {
  const selection = line ? new Range(line - 1, 0, line - 1, 0) : undefined;
  return open(uri, { selection });
}
